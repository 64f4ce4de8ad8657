// A server that crashes, prints rubbish or floods, and what is left running afterwards.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_TOOLS, exact, Host, looks, saying, SILENCE, until } from "../support/servers/host.mjs";

const crash = ({ peer }) => peer.order("exit", "Out of ink\n    at print (file.js:1:1)\n");
const MEBIBYTE = "x".repeat(2 ** 20);

/** With a second server, "mail", that stays well. */
async function withNeighbour(t, script) {
  const host = await Host.for(t);
  const [server, mail] = [await host.add(script), await host.add({ name: "mail" })];
  const app = await host.app();
  const assertUnaffected = async () =>
    assert.deepEqual([await app.call("mail_read"), mail.processes.length], ["did read", 1]);
  await assertUnaffected();
  return { host, server, app, assertUnaffected };
}

describe("a server's faults", { concurrency: 4 }, () => {
  test("listing starts no server, and calls that come together start one", async (t) => {
    const { host, server, app } = await Host.serving(t);
    assert.deepEqual([await app.tools(), await app.prompts()], [ALL_TOOLS, ["notes_greet"]]);
    await Promise.all([app.call("keylend_whoami"), host.must("mcp --tools"), host.must("source show notes")]);
    assert.deepEqual(server.processes, []);
    const answers = await Promise.all(Array.from({ length: 20 }, () => app.call("notes_read")));
    assert.deepEqual([answers, server.processes.length], [Array(20).fill("did read"), 1]);
  });

  test("a crash fails its open calls, leaves a change's outcome unknown, and is never a retry", async (t) => {
    const { host, server, app, assertUnaffected } = await withNeighbour(t, { on: { read: SILENCE, add: SILENCE } });
    const open = [app.call("notes_read"), app.call("notes_add")];
    await until("both calls", () => server.called.length === 2);
    server.on.erase = crash;
    const [read, ...changes] = await Promise.all([...open, app.call("notes_erase")]);
    assert.match(read, /^server_unavailable:.*It said: Out of ink Try/);
    for (const change of changes) assert.match(change, /^outcome_unknown:.*Out of ink.*not sent again/);
    assert.match(await app.call("keylend_whoami"), /failed when last used/);
    await assertUnaffected();
    server.on = {};
    assert.equal(await app.call("notes_read"), "did read");
    assert.deepEqual(server.called.sort(), ["add", "erase", "read", "read"]);
    assert.deepEqual(
      [await host.outcomes("notes_add"), await host.outcomes("notes_erase")],
      [["unknown"], ["unknown"]],
    );
  });

  test("a crash is explained even though its own child keeps the streams open", async (t) => {
    const { server, app } = await Host.serving(t);
    await app.call("notes_read");
    server.processes[0].order("startChild");
    await until("its child", () => server.running.length === 2);
    server.on.read = crash;
    assert.match(await app.call("notes_read"), /It said: Out of ink/);
    await until("its child to be stopped", () => server.running.length === 0);
  });

  test("a change is not begun again when its server stops during a question", async (t) => {
    const { server, app } = await Host.serving(t, { era: "modern" }, { capabilities: { elicitation: {} } });
    const ask = server.asking({ message: "Sure?" });
    server.on.add = (request) => (server.called.length === 1 ? ask(request) : saying("begun again"));
    const [, outcome] = await app.answering("notes_add", async () => {
      server.on.read = crash;
      await app.call("notes_read");
      return { action: "accept" };
    });
    assert.match(outcome, /^outcome_unknown:/);
    assert.deepEqual(server.called, ["add", "read"]);
  });

  test("rubbish is skipped, and an answer that is not a result fails its call", async (t) => {
    const { server, app } = await Host.serving(t);
    server.on.read = ({ id, send }) => {
      const stray = [`{"id":${id},"level":"info"}`, '{"id":999,"result":{}}', '{"method":"notifications/progress"}'];
      ["Listening…", "", "{", "[1]", "null", "\0", '{"method":7}', "[".repeat(1e5), ...stray].forEach(send);
      return saying("unharmed");
    };
    assert.equal(await app.call("notes_read"), "unharmed");
    for (const result of ["null", "7", "[]"]) {
      server.on.add = () => exact(result);
      assert.match(await app.call("notes_add"), /^outcome_unknown:.*not MCP/, result);
    }
    assert.equal(server.processes.length, 1);
  });

  test("only pings and questions that the app can show are passed on", async (t) => {
    const capabilities = { roots: {}, sampling: {}, elicitation: { form: {} } };
    const { server, app } = await Host.serving(t, {}, { capabilities });
    server.on.read = async ({ ask, notify }) => {
      notify("notifications/message", { level: "info", data: "hello" });
      const asked = ["ping", "roots/list", "sampling/createMessage", "elicitation/create"];
      const answers = await Promise.all(asked.map((method) => ask(method, { mode: "url" })));
      return saying(JSON.stringify(answers.map((answer) => answer.code ?? answer)));
    };
    assert.equal(await app.call("notes_read"), '[{},-32601,-32601,{"action":"cancel"}]');
    assert.deepEqual(
      [server.got("initialize")[0].params.capabilities, app.heard("")],
      [{ elicitation: { form: {} } }, []],
    );
  });

  for (const [stream, line] of [
    ["stdout", "noise"],
    ["stderr", "noise"],
    ["stdout", '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'],
  ]) {
    test(`a flood of ${line} on ${stream} holds nothing up`, async (t) => {
      const { server, app, assertUnaffected } = await withNeighbour(t);
      await app.call("notes_read");
      server.processes[0].order("flood", stream, `${line}\n`);
      assert.equal(await app.call("notes_read"), "did read");
      await assertUnaffected();
      assert.deepEqual([await app.end(), app.stderr.includes("noise")], [0, false]);
    });
  }

  test("progress is thinned after 1,000 notes", async (t) => {
    const { server, app } = await Host.serving(t);
    server.on.read = ({ peer, params }) => {
      const note = { method: "notifications/progress", params: { ...params._meta, progress: 1 } };
      peer.order("print", "stdout", `${JSON.stringify(note)}\n`, 10_000);
      return saying("done");
    };
    await app.result("tools/call", { name: "notes_read", _meta: { progressToken: 1 } });
    assert.equal(Math.floor(app.heard("progress").length / 1000), 1);
  });

  test("a flood of news about one resource is thinned, and buries no other", async (t) => {
    const { server, app } = await Host.serving(t);
    await app.follow("note://one");
    const news = (uri) => `${JSON.stringify({ method: "notifications/resources/updated", params: { uri } })}\n`;
    const others = Array.from({ length: 500 }, (_, at) => `note://${at}`);
    server.processes[0].order("print", "stdout", others.map(news).join("") + news("note://one").repeat(20_000));
    assert.equal(await app.call("notes_read"), "did read");
    const heard = () => app.heard("resources/updated").map(({ params }) => params.uri);
    await until("news of each", () => new Set(heard()).size === 501);
    assert.ok(heard().length < 2000, `${heard().length} notes`);
  });

  test("a question that the app can't show fails its call", async (t) => {
    const { server, app } = await Host.serving(t, { era: "modern" });
    server.on.read = server.asking({ message: "Sure?" });
    assert.match(await app.call("notes_read"), /^server_unavailable:.*has a question/);
    assert.deepEqual([server.called, app.heard("")], [["read"], []]);
  });

  test("a message over 64 MiB fails its call, and the next is served", async (t) => {
    const { server, app, assertUnaffected } = await withNeighbour(t);
    server.on.read = ({ peer }) => peer.order("print", "stdout", MEBIBYTE, 65);
    assert.match(await app.call("notes_read"), /^server_unavailable:.*limit of 64 MiB/);
    await assertUnaffected();
    server.on.read = () => saying(MEBIBYTE.repeat(3));
    assert.ok((await app.call("notes_read")) === MEBIBYTE.repeat(3));
  });

  test("a list over 16 MiB is refused", async (t) => {
    const host = await Host.for(t);
    const endless = ({ id }) => ({ tools: [looks("read", { description: MEBIBYTE })], nextCursor: `${id}` });
    const server = await host.standIn({ isHosted: true, on: { "tools/list": endless } });
    assert.match((await host.tryAdding(server.way)).stderr, /limit of 16 MiB/);
  });

  test("a server that is down costs the others no resources", async (t) => {
    const { server, app } = await withNeighbour(t);
    server.on.initialize = crash;
    assert.deepEqual(await app.uris(), ["keylend://mail/note://one"]);
  });

  for (const ending of ["its input ends", "SIGTERM", "SIGKILL"]) {
    test(`no process outlives Keylend after ${ending}, however stubborn`, async (t) => {
      const host = await Host.for(t);
      const [server, starting] = [await host.add(), await host.add({ name: "slow" })];
      const app = await host.app();
      await app.call("notes_read");
      starting.on.initialize = SILENCE;
      app.begin("tools/call", { name: "slow_read" }, "slow");
      await until("the slow start", () => starting.received.length > 0);
      app.notify("notifications/cancelled", { requestId: "slow" });
      for (const { order } of [...server.running, ...starting.running])
        ["beStubborn", "startChild"].map((it) => order(it));
      const running = () => server.running.length + starting.running.length;
      await until("their children", () => running() === 4);
      await (ending.startsWith("SIG") ? app.kill(ending) : app.end());
      await until("all to have gone", () => running() === 0);
    });
  }

  test("a server stops once its access is revoked", async (t) => {
    const { host, server, app } = await Host.serving(t);
    assert.equal(await app.call("notes_read"), "did read");
    await host.must(`mcp clients revoke ${app.id} --yes`);
    await until("it to stop", () => server.running.length === 0);
  });
});
