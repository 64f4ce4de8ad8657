// Destructive calls over HTTP. Each test looks at what the database holds afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { Desk } from "../support/prorm/desk.mjs";
import { until } from "../support/servers/host.mjs";
import { CALL, Serving, verdict, WRITING } from "../support/serving.mjs";

const ASKED = "428 confirmation_required";
const deleting = (id) => ({ delete: { from: "orders", where: { id } } });
const input = (id, more) => ({ id: "shop", query: deleting(id), ...more });
const remove = (caller, id, confirm, options) => caller.query(deleting(id), { confirm }, options);

/** Leaves each prompt from now on unanswered. Returns a function that resolves with the next, and a way to answer it. */
function holding(window) {
  const held = [];
  window.decide = (prompt) => new Promise((answer) => held.push({ ...prompt, answer }));
  return () => until("a prompt", () => held.shift());
}

test("with no window a destructive call stays 428 and says why, until one is opened", async (t) => {
  const server = await Serving.for(t, { hasWindow: false });
  const agent = await server.agent("--preset write");
  let confirm;
  for (let tries = 0; tries < 3; tries += 1) {
    const answer = await remove(agent, 1, confirm);
    assert.equal(verdict(answer), ASKED);
    assert.match(answer.json.message, /no approval window could be shown.*open Keylend/);
    ({ confirm } = answer.json);
  }
  assert.match(await agent.use("db_run_query", input(1, { confirm })), /^confirmation required.*no approval window/);
  assert.equal(verdict(await agent.query({ insert: { into: "orders", rows: [{ id: 90_001 }] } })), "200");
  assert.deepEqual(server.orders(1, 90_001), [1, 90_001]);

  const window = await Desk.for(t, server.host.state);
  const asked = await remove(agent, 1, confirm);
  assert.equal(verdict(await remove(agent, 1, asked.json.confirm)), "200");
  assert.deepEqual([server.orders(1), window.prompts.length], [[], 1]);
});

test("with a window", async (t) => {
  const server = await Serving.for(t);
  const { host, window } = server;
  const session = await server.session("Ana");
  const [agent, other] = [await session.mint(WRITING), await session.mint(WRITING, { clientName: "Other" })];
  const nextPrompt = holding(window);
  const ask = async (id, caller = agent) => ({ ...(await remove(caller, id)).json, ...(await nextPrompt()) });
  const lastOutcome = async () => (await host.must("activity")).find(({ tool }) => tool).outcome;

  await t.test("the 428 is as documented, and only the repeat of an approved call runs", async () => {
    const { status, json } = await agent.call("prorm_run_query", input(1));
    const { confirm, message } = json;
    const documented = { error: "confirmation_required", message, tool: "prorm_run_query", confirm, expiresIn: 120 };
    assert.deepEqual([status, json], [428, documented]);
    assert.ok(message.startsWith(`confirmation required: call again with confirm "${confirm}"`));
    const { question, answer } = await nextPrompt();
    assert.match(question, /^Let Agent \(Ana\) delete 1 order/);
    const repeat = remove(agent, 1, confirm);
    await agent.tools();
    assert.deepEqual(server.orders(1), [1]);
    answer("approve");
    assert.deepEqual([verdict(await repeat), server.orders(1), window.prompts.length], ["200", [], 1]);
  });

  await t.test("a declined call is refused", async () => {
    const { confirm, answer } = await ask(2);
    answer("decline");
    assert.deepEqual([verdict(await remove(agent, 2, confirm)), server.orders(2)], ["403 declined", [2]]);
  });

  await t.test("a spent confirm asks afresh", async () => {
    const { confirm, answer } = await ask(3);
    answer("approve");
    assert.equal(verdict(await agent.post(CALL, { tool: "db_run_query", arguments: input(3), confirm })), "200");
    sql(host.shop, "INSERT INTO orders (id) VALUES (3)");
    const replay = await remove(agent, 3, confirm);
    assert.deepEqual([verdict(replay), server.orders(3)], [ASKED, [3]]);
    assert.notEqual(replay.json.confirm, confirm);
    (await nextPrompt()).answer("decline");
  });

  await t.test("an approval covers no other arguments, and no other token", async () => {
    const { confirm, answer } = await ask(4);
    answer("approve");
    for (const [caller, id] of [
      [agent, 5],
      [other, 4],
    ]) {
      assert.equal(verdict(await remove(caller, id, confirm)), ASKED);
      (await nextPrompt()).answer("decline");
    }
    const adding = await agent.query({ insert: { into: "orders", rows: [{ id: 90_001 }] } }, { confirm });
    assert.equal(verdict(adding), "409 confirmation_invalid");
    assert.deepEqual(server.orders(4, 5, 90_001), [4, 5]);
    assert.deepEqual([verdict(await remove(agent, 4, confirm)), server.orders(4, 5)], ["200", [5]]);
  });

  await t.test("a confirm that was never issued runs nothing", async () => {
    assert.equal(verdict(await remove(agent, 6, "q3VhZ0l5Yk5mTjB6d1lQeEpKbmVtcTRr")), ASKED);
    assert.deepEqual(server.orders(6), [6]);
    (await nextPrompt()).answer("decline");
  });

  await t.test("an approval does not outlast its session's right to write", async () => {
    const narrowed = await server.session("Bo", "--preset write");
    const caller = await narrowed.mint(WRITING);
    const { confirm, answer } = await ask(7, caller);
    const repeat = remove(caller, 7, confirm);
    await host.must(`mcp clients edit ${narrowed.id} --preset read`);
    answer("approve");
    assert.deepEqual([verdict(await repeat), server.orders(7)], ["403 capability_missing", [7]]);
  });

  for (const [at, era] of ["legacy", "modern"].entries()) {
    await t.test(`at /mcp the first call waits for the answer, even a session's, in the ${era} era`, async () => {
      const client = await server.connect(session, { era });
      for (const decision of ["decline", "approve"]) {
        const call = client.callTool({ name: "db_run_query", arguments: input(10 + at) });
        (await nextPrompt()).answer(decision);
        const isDeclined = decision === "decline";
        assert.deepEqual(
          [(await call).isError ?? false, server.orders(10 + at).length],
          [isDeclined, Number(isDeclined)],
        );
      }
    });

    await t.test(`a call that the official client cancels never runs, in the ${era} era`, async () => {
      const [client, stop] = [await server.connect(agent, { era }), new AbortController()];
      const call = client.callTool({ name: "db_run_query", arguments: input(12 + at) }, { signal: stop.signal });
      const { answer } = await nextPrompt();
      stop.abort();
      await assert.rejects(call);
      await until("it to be withdrawn", async () => (await lastOutcome()) === "withdrawn");
      answer("approve");
      assert.deepEqual(server.orders(12 + at), [12 + at]);
    });
  }

  await t.test("however a token is named, its prompt says whose it is", async () => {
    const { question, answer } = await ask(
      9,
      await session.mint(WRITING, { clientName: "Claude Desktop".padEnd(80, ".") }),
    );
    answer("decline");
    assert.match(question, /\(Ana\)/);
  });

  await t.test("hanging up cancels a call", async () => {
    const stop = new AbortController();
    const call = agent.use("db_run_query", input(14), { signal: stop.signal });
    const { answer } = await nextPrompt();
    stop.abort();
    await assert.rejects(call);
    await until("it to be withdrawn", async () => (await lastOutcome()) === "withdrawn");
    answer("approve");
    assert.deepEqual(server.orders(14), [14]);
  });

  await t.test("stopping takes down a prompt, and answers the call that was waiting", async () => {
    const call = agent.rpc("tools/call", { name: "db_run_query", arguments: input(15) });
    await nextPrompt();
    assert.equal(await server.stop(), 0);
    assert.match((await call).text, /cancelled/);
    assert.deepEqual([await lastOutcome(), server.orders(12, 13, 14, 15)], ["withdrawn", [12, 13, 14, 15]]);
  });
});
