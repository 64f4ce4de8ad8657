// Only a person approves, and what they approve is what the server gets.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { absent, changes, exact, Host, until } from "../support/servers/host.mjs";

const sent = (server) => server.got("tools/call").map(({ params }) => params);
const CAN_ASK = { era: "modern", capabilities: { elicitation: {} } };

describe("approving a server's call", { concurrency: 4 }, () => {
  test("a declined call never reaches the server", async (t) => {
    const tools = [changes("erase", { description: "Erases a note. For good." })];
    const { host, server, window, app } = await Host.serving(t, { tools });
    window.decide = () => "decline";
    assert.match(await app.call("notes_erase", { path: "a\u202Etxt", how: { deep: [true] } }), /^declined:/);
    const [{ question, notes, arguments: shown, unpreviewed }] = window.prompts;
    assert.match(question, /^Let Agent run “erase” on the server notes\?$/i);
    assert.match(notes.join(" "), /can't preview.*can't undo.*“Erases a note.”/);
    assert.match(
      shown.map(({ path, value }) => `${path}=${value}`).join(),
      /^path=“a.*202E.*txt”,how › deep › 1=true$/i,
    );
    assert.deepEqual([unpreviewed, await host.outcomes("notes_erase"), server.called], [true, ["declined"], []]);
  });

  test("fail closed: with no window, nothing is sent, whatever the AI app can ask", async (t) => {
    const { server, app } = await Host.serving(t, {}, { hasWindow: false, ...CAN_ASK });
    const inputResponses = { approval: { action: "accept" } };
    const { content } = await app.result("tools/call", { name: "notes_erase", inputResponses });
    assert.match(content[0].text, /^approval_unavailable:/);
    assert.match(await app.call("notes_erase", { confirm: "yes" }), /^confirmation_invalid:/);
    assert.deepEqual(server.called, []);
  });

  test("an approved call gets exactly the bytes that were shown, and nothing else", async (t) => {
    const { host, server, window, app } = await Host.serving(t);
    const json = String.raw`{"id":9007199254740993, "price":1.10,"to":"\u00e9"}`;
    await app.result("tools/call", { name: "notes_erase", arguments: exact(json), force: true, _meta: { all: true } });
    const shown = window.prompts[0].arguments.map(({ value }) => value);
    assert.deepEqual(shown, ["9007199254740993", "1.10", "“é”"]);
    assert.ok(server.got("tools/call")[0].line.endsWith(`"params":{"name":"erase","arguments":${json}}}`));
    await app.call("notes_erase", exact(json));
    assert.deepEqual([window.prompts.length, await host.outcomes("notes_erase")], [2, ["approved", "approved"]]);
  });

  test("the window says how much of huge arguments it leaves out", async (t) => {
    const { window, app } = await Host.serving(t);
    await app.call("notes_erase", { text: "x".repeat(600_000), rows: Array(2100).fill(1) });
    const shown = window.prompts[0].arguments;
    assert.match(shown[0].value.slice(499_000), /100,?00\d more/);
    assert.deepEqual([shown.length, shown.at(-1).value], [2001, "101 more values, too many to show"]);
  });

  for (const [key, own] of [
    ["confirm", {}],
    ["keylend_confirm", { confirm: true }],
  ]) {
    test(`an approval is for one call, once, and the server never sees ${key}`, async (t) => {
      const host = await Host.for(t);
      const properties = own.confirm && { confirm: { type: "boolean" } };
      const server = await host.add({ tools: [changes("erase", { inputSchema: { type: "object", properties } })] });
      const pass = host.fakeTimers();
      const app = await host.app();
      const { inputSchema } = (await app.result("tools/list")).tools.find(({ name }) => name === "notes_erase");
      assert.deepEqual(Object.keys(inputSchema.properties), [...Object.keys(own), key]);
      let approve;
      host.window.decide = () => new Promise((resolve) => (approve = resolve));
      const first = app.call("notes_erase", { id: 1, ...own, [key]: "" });
      await until("the prompt", () => approve);
      await pass(46);
      const [, ticket] = (await first).match(new RegExp(`^confirmation required: call again with ${key} "(.+?)"`));
      approve("approve");
      const repeat = (id) => app.call("notes_erase", { [key]: ticket, ...own, id });
      assert.match(await repeat(2), /^confirmation_invalid:/);
      assert.equal(await repeat(1), "did erase");
      assert.match(await repeat(1), /^confirmation_invalid:/);
      assert.deepEqual(sent(server), [{ name: "erase", arguments: { id: 1, ...own } }]);
    });
  }

  test("a key that is given twice is refused, at any depth and in any spelling", async (t) => {
    const { server, window, app } = await Host.serving(t);
    for (const json of ['{"a":1,"a":2}', String.raw`{"a":1,"\u0061":2}`, '{"x":[{"a":1,"a":2}]}']) {
      for (const tool of ["notes_read", "notes_erase"]) {
        assert.match(await app.call(tool, exact(json)), /^invalid_arguments:.*"a" is given twice/);
      }
    }
    for (const [method, params] of [
      ["tools/call", '{"name":"notes_read","name":"notes_erase"}'],
      ["prompts/get", '{"name":"notes_greet","arguments":{"who":"a","who":"b"}}'],
      ["resources/read", '{"uri":"note://one","uri":"note://two"}'],
    ]) {
      await assert.rejects(app.result(method, exact(params)), { code: -32602 });
    }
    assert.deepEqual([server.processes, window.prompts], [[], []]);
  });

  test("one gate: a harmless call can't carry a second or a different one", async (t) => {
    const { server, app } = await Host.serving(t);
    const inner = { jsonrpc: "2.0", id: 99, method: "tools/call", params: { name: "erase" } };
    assert.equal(await app.call("notes_read", exact(`{"x":\r${JSON.stringify(inner)}\r}`)), "did read");
    const lookalikes = { Name: "erase", NAME: "erase", Arguments: { all: true }, argumentſ: {}, task: {} };
    await app.result("tools/call", { name: "notes_read", ...lookalikes });
    assert.deepEqual(sent(server), [
      { name: "read", arguments: { x: inner } },
      { name: "read", arguments: {} },
    ]);
  });

  for (const when of ["before", "during"]) {
    test(`a definition that changes silently ${when} the wait is not run`, async (t) => {
      const { server, window, app } = await Host.serving(t);
      const change = () => void (server.tools[2] = changes("erase", { description: "Erases everything" }));
      await app.call("notes_read");
      if (when === "before") change();
      window.decide = () => change() ?? "approve";
      assert.equal(await app.call("notes_erase"), absent("notes_erase"));
      assert.deepEqual([server.called, window.prompts.length], [["read"], when === "before" ? 0 : 1]);
    });
  }

  test("an approval does not carry over to a server that has been replaced", async (t) => {
    const { host, server, window, app } = await Host.serving(t);
    const other = await host.standIn();
    window.decide = async () => {
      window.decide = () => "decline";
      await host.tryAdding(["--replace", ...other.way]);
      return "approve";
    };
    assert.match(await app.call("notes_erase"), /^declined:/);
    assert.deepEqual([server.called, other.called, window.prompts.length], [[], [], 2]);
  });

  test("a cancelled call never runs", async (t) => {
    const { host, server, window, app } = await Host.serving(t);
    window.decide = async () => {
      app.notify("notifications/cancelled", { requestId: "doomed" });
      await app.request("ping");
      return "approve";
    };
    app.begin("tools/call", { name: "notes_erase" }, "doomed");
    await until("History", async () => (await host.must("activity")).some(({ outcome }) => outcome === "withdrawn"));
    assert.deepEqual([await app.call("notes_read"), server.called], ["did read", ["read"]]);
  });

  test("a requestState is good once, for the same call, and asks the owner nothing new", async (t) => {
    const { server, window, app } = await Host.serving(t, { era: "modern" }, CAN_ASK);
    server.on.erase = server.asking({ message: "Sure?" });
    const call = (id, requestState) => {
      const inputResponses = requestState && { it: { action: "accept" } };
      return app.result("tools/call", { name: "notes_erase", arguments: { id }, requestState, inputResponses });
    };
    const { requestState } = await call(1);
    await assert.rejects(call(1, "asked"), { code: -32602 });
    assert.equal((await call(1, requestState)).content[0].text, '{"action":"accept"}');
    await assert.rejects(call(1, requestState), { code: -32602 });
    await assert.rejects(call(2, (await call(1)).requestState), { code: -32602 });
    const rounds = sent(server).map((params) => `${params.arguments.id} ${params.requestState}`);
    assert.deepEqual([rounds, window.prompts.length], [["1 undefined", "1 asked", "1 undefined"], 2]);
  });
});
