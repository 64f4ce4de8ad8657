// The names, schemas and URIs under which servers' offers are listed.

import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { changes, Host, looks, until } from "../support/servers/host.mjs";

const named = (...names) => ({ tools: names.map((name) => looks(name)) });
const link = (uri) => ({ content: [{ type: "resource_link", name: "link", uri }] });

describe("listing", { concurrency: 4 }, () => {
  test("names are portable and unique, and each reaches its own tool", async (t) => {
    const own = ["a.b", "a_b", "a/b", "読む", "書く", "", `${"x".repeat(80)}1`, `${"x".repeat(80)}2`, "y".repeat(55)];
    const { server, app } = await Host.serving(t, { name: "My notes!", ...named(...own) });
    const listed = await app.tools();
    for (const name of listed) {
      assert.match(name, /^My_notes_[a-zA-Z0-9_-]{0,55}$/);
      await app.call(name);
    }
    assert.deepEqual(server.called, own);
    assert.match(
      listed.join(" "),
      /^My_notes_a_b_[0-9a-f]{6} My_notes_a_b .* My_notes_x{48}_[0-9a-f]{6} My_notes_y{55}$/,
    );
  });

  test("a name, once given, stays", async (t) => {
    const host = await Host.for(t);
    await host.add({ name: "first", ...named("find") }, ["--prefix", ""]);
    const second = await host.add({ name: "second", ...named("find", "a.b") }, ["--prefix", ""]);
    const app = await host.app();
    const [plain, ...given] = await app.tools();
    assert.match([plain, ...given].join(" "), /^find find_[0-9a-f]{6} a_b$/);
    await host.must("source remove first");
    second.tools.unshift(looks("a_b"));
    await host.must(["source", "accept", "second", (await host.must("source review second")).withheld[0].id]);
    assert.deepEqual((await app.tools()).slice(0, 2), given);
    assert.deepEqual(await Promise.all(given.map((name) => app.call(name))), ["did find", "did a.b"]);
  });

  test("no server takes the name of one of Keylend's own tools", async (t) => {
    const host = await Host.for(t);
    const ours = ["keylend_whoami", "db_run_query", "prorm_run_query"];
    const server = await host.add(named(...ours), ["--prefix", ""]);
    for (const { name, listedName } of server.added.tools) assert.match(listedName, new RegExp(`^${name}_\\w{6}$`));
    assert.match(await (await host.app()).call("keylend_whoami"), /"state":"live"/);
  });

  test("every input schema is a plain object, and no sloppy definition spoils the list", async (t) => {
    const branch = (name, type = "string") => ({ properties: { [name]: { type } }, required: [name] });
    const schemas = [
      { allOf: [branch("a"), { $ref: "#/$defs/b" }], $defs: { b: branch("b") } },
      { ...branch("a"), anyOf: [branch("b"), branch("b", "number")], oneOf: [branch("c")] },
      { $ref: "#/$defs/loop", $defs: { loop: { ...branch("a"), allOf: [{ $ref: "#/$defs/loop" }] } } },
      { properties: [], required: true },
      { properties: { anything: true } },
      undefined,
    ];
    const sloppy = { description: null, annotations: { title: 7 }, outputSchema: { type: "array" }, icons: null };
    const tools = schemas.map((inputSchema, at) => changes(`t${at}`, { inputSchema, ...sloppy }));
    tools.push(looks("typed", { outputSchema: { type: "object", properties: { anything: true, nothing: false } } }));
    const prompts = [{ name: "greet", title: null, arguments: [{ name: "who", description: null, required: null }] }];
    const { app } = await Host.serving(t, { tools, prompts });
    assert.deepEqual((await app.result("prompts/list")).prompts, [
      { name: "notes_greet", arguments: [{ name: "who" }] },
    ]);
    const listed = ListToolsResultSchema.parse(await app.result("tools/list")).tools;
    const shapes = listed.filter(({ name }) => /^notes_t\d/.test(name)).map(({ inputSchema }) => inputSchema);
    assert.ok(shapes.every((schema) => !["allOf", "anyOf", "oneOf", "$ref"].some((key) => key in schema)));
    assert.deepEqual(
      shapes.map(({ properties, required = [] }) => `${Object.keys(properties)}; ${required}`),
      ["a,b,confirm; a,b", "a,b,c,confirm; a", "a,confirm; a", "confirm; ", "anything,confirm; ", "confirm; "],
    );
    assert.deepEqual(shapes[1].properties.b, { anyOf: [{ type: "string" }, { type: "number" }] });
  });

  test("where two servers use one scheme, the later one's URIs carry its name", async (t) => {
    const host = await Host.for(t);
    const [notes, mail] = [await host.add(), await host.add({ name: "mail", on: { read: () => link("note://one") } })];
    const [app, marked] = [await host.app(), "keylend://mail/note://one"];
    assert.deepEqual(await app.uris(), ["note://one", marked]);
    assert.equal(await app.read("note://one"), "from notes");
    assert.deepEqual((await app.result("resources/read", { uri: marked })).contents, [
      { uri: marked, text: "from mail" },
    ]);
    assert.deepEqual(await app.result("tools/call", { name: "mail_read" }), link(marked));
    const [, { uriTemplate }] = (await app.result("resources/templates/list")).resourceTemplates;
    await app.result("completion/complete", { ref: { uri: uriTemplate }, argument: { name: "id", value: "" } });
    assert.equal(mail.got("completion/complete")[0].params.ref.uri, "note://{id}");
    await app.follow(marked);
    mail.announce("resources", "note://one");
    assert.deepEqual(
      [(await app.hears("resources/updated")).params.uri, notes.got("resources/subscribe")],
      [marked, []],
    );
  });

  test("a URI that no server has listed finds the one that has it", async (t) => {
    const host = await Host.for(t);
    const [notes, mail] = [await host.add(), await host.add({ name: "mail" })];
    mail.resources.push({ name: "late", uri: "late://one" });
    assert.equal(await (await host.app()).read("late://one"), "from mail");
    await until("both to have been asked", () => notes.got("resources/read").length === 1);
  });
});
