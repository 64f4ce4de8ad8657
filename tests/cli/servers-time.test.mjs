// Hanging and backing off, on timers that the test moves on.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Host, saying, SILENCE, until } from "../support/servers/host.mjs";

async function timed(t, script) {
  const host = await Host.for(t);
  const [server, pass] = [await host.add(script), host.fakeTimers()];
  await host.add({ name: "mail" });
  const app = await host.app();
  await app.call("notes_read");
  /** Once the server has a call that it doesn't answer, resolves with that and with the `reply` to come. */
  const stall = async (tool) => {
    server.on[tool] = SILENCE;
    const reply = app.call(`notes_${tool}`);
    return { request: await until("the call", () => server.got("tools/call")[1]), reply };
  };
  return { server, app, pass, stall };
}

describe("a server, as time passes", { concurrency: 4 }, () => {
  test("one that goes silent is pinged, then stopped, and holds up no other", async (t) => {
    const { server, app, pass, stall } = await timed(t, { on: { ping: SILENCE } });
    const { reply } = await stall("read");
    await pass(16);
    await until("a ping", () => server.got("ping").length > 0);
    assert.equal(await app.call("mail_read"), "did read");
    await pass(30);
    assert.match(await reply, /^server_unavailable:.*within 45 seconds/);
    await until("it to be stopped", () => server.running.length === 0);
    assert.equal(await app.call("notes_add"), "did add");
  });

  test("one that goes silent during a change has 10 minutes", async (t) => {
    const { server, pass, stall } = await timed(t, { on: { ping: SILENCE } });
    const { reply } = await stall("add");
    await pass(300);
    await until("a ping", () => server.got("ping").length > 0);
    await pass(301);
    assert.match(await reply, /^outcome_unknown:.*within 600 seconds/);
    assert.deepEqual(server.called, ["read", "add"]);
  });

  test("one that answers pings may be slow", async (t) => {
    const { server, app, pass, stall } = await timed(t);
    const { request, reply } = await stall("read");
    for (const pings of [1, 2, 3]) {
      await pass(20);
      await until("a ping", () => server.got("ping").length >= pings);
      // Its answer to this comes after its answer to the ping.
      await app.call("notes_add");
    }
    request.reply(saying("at last"));
    assert.equal(await reply, "at last");
  });

  test("no call lasts over an hour, and the server is told", async (t) => {
    const { server, app, pass, stall } = await timed(t);
    const { request, reply } = await stall("add");
    for (let steps = 0; steps < 8; steps++) {
      await pass(451);
      assert.equal(await app.call("notes_read"), "did read");
    }
    assert.match(await reply, /^outcome_unknown:.*within 3600 seconds/);
    await until("it to be told", () => server.isCancelled(request));
  });

  test("one that never says hello is given up", async (t) => {
    const { server, app, pass } = await timed(t);
    server.on = { read: ({ peer }) => peer.order("exit", ""), initialize: SILENCE };
    await app.call("notes_read");
    const reply = app.call("notes_add");
    await until("the second start", () => server.got("initialize").length === 2);
    await pass(46);
    assert.match(await reply, /^server_unavailable:.*within 45 seconds/);
    await until("it to be stopped", () => server.running.length === 0);
  });

  test("one that keeps stopping is started ever more rarely, until it has answered", async (t) => {
    const { server, app, pass } = await timed(t);
    server.on.read = ({ peer }) => peer.order("exit", "Out of ink");
    for (let crashes = 0; crashes < 11; crashes++) {
      await pass(61);
      assert.match(await app.call("notes_read"), /Out of ink Try again/);
    }
    const starts = server.processes.length;
    const [, wait] = (await app.call("notes_read")).match(/Out of ink.* if you call after (\d+) seconds/);
    assert.deepEqual([wait <= 60, server.processes.length], [true, starts]);
    await pass(61);
    assert.equal(await app.call("notes_add"), "did add");
    await app.call("notes_read");
    assert.equal(await app.call("notes_add"), "did add");
  });
});
