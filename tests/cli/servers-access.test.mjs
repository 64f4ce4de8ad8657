// What a token reaches on a server.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { absent, ALL_TOOLS, changes, Host, until } from "../support/servers/host.mjs";

const GREET = { name: "notes_greet", arguments: { who: "Ann" } };
const argument = { name: "who", value: "" };

/** That the prompts and resources of "notes" are absent. */
async function assertNothingToRead(app) {
  assert.ok(!(await app.prompts()).includes(GREET.name) && !(await app.uris()).includes("note://one"));
  await assert.rejects(app.result("prompts/get", GREET), { code: -32602, message: "No such prompt: notes_greet" });
  await assert.rejects(app.read("note://one"));
  await assert.rejects(app.result("completion/complete", { ref: { name: GREET.name }, argument }), { code: -32602 });
}

describe("access to a server", { concurrency: 4 }, () => {
  test("fail closed: only a clear annotation makes a tool harmless", async (t) => {
    const claims = [
      ["looks", { readOnlyHint: true }],
      ["adds", { readOnlyHint: false, destructiveHint: false }],
      ["changes", { destructiveHint: true }],
      ["changes", { readOnlyHint: true, destructiveHint: true }],
      ["changes", { readOnlyHint: "true", destructiveHint: 0 }],
      ["changes", { idempotentHint: true }],
      ["changes", null],
    ];
    const tools = claims.map(([, annotations], at) => changes(`t${at}`, { annotations }));
    const { server, window, app } = await Host.serving(t, { tools });
    assert.deepEqual(
      server.added.tools.map(({ kind }) => kind),
      claims.map(([kind]) => kind),
    );
    window.decide = () => "decline";
    for (const name of await app.tools()) await app.call(name);
    assert.deepEqual([server.called, window.prompts.length], [["t0", "t1"], 5]);
  });

  test("hidden is absent: reading needs data:read, and the rest data:write", async (t) => {
    const host = await Host.for(t);
    const server = await host.add({ instructions: "Be brief." });
    const [docs, writer, reader] = await Promise.all(
      ["--preset docs", "--caps data:write", "--preset read"].map((terms) => host.app({ terms })),
    );
    for (const [app, listed] of [
      [docs, []],
      [writer, ["notes_add", "notes_erase"]],
      [reader, ["notes_read"]],
    ]) {
      assert.deepEqual(await app.tools(), listed);
      for (const name of [...ALL_TOOLS, "notes_other", "read"].filter((name) => !listed.includes(name))) {
        assert.equal(await app.call(name), absent(name));
      }
      assert.equal(app.hello.instructions.includes("Be brief."), app === reader);
      if (app === reader) continue;
      await assertNothingToRead(app);
      await assert.rejects(app.follow("note://one"), { message: "No such resource" });
    }
    assert.deepEqual(server.processes, []);
    assert.deepEqual([await reader.prompts(), await reader.read("note://one")], [[GREET.name], "from notes"]);
  });

  test("a tool that is switched off is absent for that token alone", async (t) => {
    const { host, server, app } = await Host.serving(t, {}, { terms: "--preset write --without notes_add" });
    assert.deepEqual(await (await host.app()).tools(), ALL_TOOLS);
    assert.equal(await app.call("notes_add"), absent("notes_add"));
    assert.match((await host.runAsync(`mcp clients edit ${app.id} --without add`)).stderr, /listed as “add”/);
    await host.must(`mcp clients edit ${app.id} --with notes_add --without notes_read`);
    assert.deepEqual([await app.call("notes_read"), await app.call("notes_add")], [absent("notes_read"), "did add"]);
    assert.deepEqual([await app.tools(), server.called], [["notes_add", "notes_erase"], ["add"]]);
    const { client } = await host.must("connect claude-desktop --preset write --without notes_erase");
    assert.deepEqual(await (await host.app({ id: client.id })).tools(), ["notes_read", "notes_add"]);
  });

  for (const terms of ["--resource mail", "--source mail"]) {
    test(`${terms} leaves nothing of another server`, async (t) => {
      const host = await Host.for(t);
      const notes = await host.add({ instructions: "Be brief." });
      await host.add({ name: "mail", resources: [{ name: "in", uri: "mail://in" }], resourceTemplates: [] });
      const app = await host.app({ terms: `--preset read ${terms}` });
      assert.deepEqual([await app.tools(), await app.read("mail://in")], [["mail_read"], "from mail"]);
      assert.equal(await app.call("notes_read"), absent("notes_read"));
      await assertNothingToRead(app);
      await assert.rejects(app.read("keylend://notes/note://one"));
      assert.deepEqual([notes.processes, app.hello.instructions.includes("Be brief.")], [[], false]);
    });
  }

  test("the command line makes a kind stricter for the next call, and never looser", async (t) => {
    const { host, server, window, app } = await Host.serving(t);
    const reader = await host.app({ terms: "--preset read" });
    assert.equal(await reader.call("notes_read"), "did read");
    await host.must("source kind notes read changes");
    for (const words of ["notes_read adds", "erase looks", "add looks"]) {
      assert.match((await host.runAsync(`source kind notes ${words}`)).stderr, /only in the Keylend window/);
    }
    window.decide = () => "decline";
    assert.equal(await reader.call("notes_read"), absent("notes_read"));
    assert.match(await app.call("notes_read"), /^declined:/);
    const { annotations } = (await app.result("tools/list")).tools.find(({ name }) => name === "notes_read");
    assert.deepEqual([annotations, server.called], [{ readOnlyHint: false, destructiveHint: true }, ["read"]]);
  });

  for (const [change, words, refusal] of [
    ["revoking", (id) => `mcp clients revoke ${id} --yes`, /^-32602 No such tool|^token_revoked:/],
    ["pausing", () => "pause", /^session_frozen:/],
    ["narrowing", (id) => `mcp clients edit ${id} --preset docs`, /^-32602 No such tool/],
    ["removing the server", () => "source remove notes", /^-32602 No such tool/],
  ]) {
    test(`${change} applies to the very next call, and to one that waits on a person`, async (t) => {
      const { host, server, window, app } = await Host.serving(t, {}, { capabilities: { elicitation: {} } });
      server.on.add = server.asking({ message: "Sure?" });
      await app.follow("note://one");
      let approve;
      window.decide = () => new Promise((resolve) => (approve = resolve));
      const waiting = app.call("notes_erase");
      await until("the prompt", () => approve);
      const [, answered] = await app.answering("notes_add", async () => {
        await host.must(words(app.id));
        return { action: "accept" };
      });
      assert.equal(answered, '{"action":"cancel"}');
      server.announce("resources", "note://one");
      approve("approve");
      assert.match(await waiting, refusal);
      assert.match(await app.call("notes_read"), refusal);
      await assert.rejects(app.read("note://one"));
      await assert.rejects(app.result("prompts/get", GREET));
      assert.deepEqual([server.called, await app.uris(), app.heard("resources/updated")], [["add"], [], []]);
      assert.deepEqual([server.got("resources/read"), server.got("prompts/get")], [[], []]);
    });
  }
});
