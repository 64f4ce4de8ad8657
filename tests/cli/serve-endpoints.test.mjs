// The MCP endpoints of `keylend serve`, and who is taken to be calling them.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { absent } from "../support/servers/host.mjs";
import { Serving, verdict } from "../support/serving.mjs";
import { DOCUMENT_TOOLS, FIRST_ORDER, FIRST_ORDER_ANSWER, READ_TOOLS } from "../support/wire.mjs";

const READ = ["db_run_query", { id: "shop", query: FIRST_ORDER }];
const hello = (protocolVersion) => ({ protocolVersion, capabilities: {}, clientInfo: { name: "codex", version: "1" } });

test("the endpoints", async (t) => {
  const server = await Serving.for(t);
  const agent = await server.agent();

  for (const era of ["legacy", "modern"]) {
    await t.test(`the official client lists and calls in the ${era} era`, async () => {
      const client = await server.connect(agent, { era });
      const names = (await client.listTools()).tools.map(({ name }) => name);
      assert.deepEqual(names, READ_TOOLS);
      assert.equal((await client.callTool({ name: READ[0], arguments: READ[1] })).content[0].text, FIRST_ORDER_ANSWER);
      await assert.rejects(client.callTool({ name: "db_delete_database" }), { code: -32602 });
    });
  }

  await t.test("each older version is answered as itself, and needs no session", async () => {
    for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
      const headers = { "mcp-protocol-version": undefined };
      const greeting = await agent.rpc("initialize", hello(version), { headers });
      assert.equal(greeting.json.result.protocolVersion, version);
      assert.equal(await agent.use(...READ, { headers: { "mcp-protocol-version": version } }), FIRST_ORDER_ANSWER);
    }
    assert.equal((await agent.post("/mcp", { jsonrpc: "2.0", method: "notifications/initialized" })).status, 202);
    assert.deepEqual((await agent.rpc("ping")).json.result, {});
  });

  await t.test("what is not a request that it can serve is refused", async () => {
    const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
    for (const body of ["", "{", JSON.stringify([ping])]) assert.equal((await agent.post("/mcp", body)).status, 400);
    const future = await agent.rpc("tools/list", {}, { headers: { "mcp-protocol-version": "2099-01-01" } });
    assert.equal(future.status, 400);
    assert.ok(future.json.error.data.supported.includes("2025-06-18"));
    assert.equal((await agent.post("/mcp", ping, { headers: { "content-type": "text/plain" } })).status, 415);
    assert.equal((await agent.get("/mcp")).status, 405);
    assert.equal(verdict(await agent.get("/sse")), "404 not_found");
  });

  await t.test("a modern request's headers have to agree with its body", async () => {
    const send = async (headers) =>
      (await agent.modern("tools/call", { name: READ[0], arguments: READ[1] }, { headers })).status;
    assert.equal(await send({}), 200);
    assert.equal(await send({ "mcp-name": "docs_search" }), 400);
    assert.equal(await send({ "mcp-method": undefined }), 400);
    assert.equal(await send({ "mcp-protocol-version": "2025-06-18" }), 400);
  });

  await t.test("/mcp/account has all but the documentation, and /mcp/docs nothing else", async () => {
    const [account, docs] = [{ path: "/mcp/account" }, { path: "/mcp/docs" }];
    assert.deepEqual([...(await agent.tools(account.path)), ...(await agent.tools(docs.path))], READ_TOOLS);
    assert.equal(await agent.use(...READ, account), FIRST_ORDER_ANSWER);
    assert.equal(await agent.use("docs_pages", {}, account), absent("docs_pages"));
    assert.equal(await agent.use(...READ, docs), absent("db_run_query"));
    assert.deepEqual(await server.tools(account.path), []);
  });

  await t.test("a credential that is not accepted gets 401, except where it is never looked at", async () => {
    const cases = [
      [`Bearer ${agent.token}x`, "token_invalid"],
      ["Bearer prorm_dt_other", "token_invalid"],
      ...["Bearer keylend_st_other", "Bearer guest", `Bearer ${agent.id}`].map((it) => [it, "unauthenticated"]),
      ...["", "Bearer", agent.token, `Basic ${agent.token}`].map((it) => [it, "unauthenticated"]),
      [[`Bearer ${agent.token}`, "Bearer other"], "unauthenticated"],
    ];
    for (const [authorization, code] of cases) {
      const list = (path) => server.rpc("tools/list", {}, { path, headers: { authorization } });
      for (const refusal of [await list("/mcp"), await list("/mcp/account")]) {
        assert.equal(verdict(refusal), `401 ${code}`, authorization);
        assert.equal(refusal.headers["www-authenticate"], `Bearer error="${code}"`);
      }
      assert.equal((await list("/mcp/docs")).json.result.tools.length, DOCUMENT_TOOLS.length);
    }
  });

  await t.test("a session has every tool, and is listed without its secret until it is revoked", async () => {
    const session = await server.session();
    assert.match(session.token, /^keylend_st_/);
    assert.ok((await session.tools()).includes("db_delete_database"));
    assert.equal(await session.use(...READ), FIRST_ORDER_ANSWER);
    const listed = await server.host.must("sessions list");
    assert.deepEqual([listed.length, listed[0].id], [1, session.id]);
    assert.equal((await server.host.runAsync(`sessions revoke ${agent.id} --yes`)).status, 1);
    await server.host.must(`sessions revoke ${session.id} --yes`);
    assert.equal(verdict(await session.rpc("tools/list")), "401 session_revoked");
    assert.deepEqual(await server.host.must("sessions list"), []);
    assert.ok(!server.host.files().some((path) => readFileSync(path).includes(session.token)));
  });

  await t.test("narrowing, pausing and revoking apply to the very next call", async () => {
    await server.host.must(`pause --client ${agent.id}`);
    assert.deepEqual(await agent.tools(), READ_TOOLS);
    assert.match(await agent.use(...READ), /paused/);
    await server.host.must(`resume --client ${agent.id}`);
    await server.host.must(`mcp clients edit ${agent.id} --preset docs`);
    assert.equal(await agent.use(...READ), absent("db_run_query"));
    await server.host.must(`mcp clients revoke ${agent.id} --yes`);
    assert.equal(verdict(await agent.rpc("tools/list")), "401 token_revoked");
  });
});

test("a guest", async (t) => {
  const guest = await Serving.for(t);
  const { host } = guest;
  const describe = async () => [(await guest.get("/")).json, (await guest.get("/health")).json];
  const before = await describe();
  for (const name of ["menu", "wages"]) {
    mkdirSync(join(host.home, name));
    writeFileSync(join(host.home, name, "page.md"), `# The ${name}\n\nZanzibar.\n`);
    await host.must(`source add documents ${name}`);
  }
  const notes = await host.add({ instructions: "Zanzibar" });
  const found = async (caller, path) => {
    const { results } = JSON.parse(await caller.use("docs_search", { query: "Zanzibar" }, { path }));
    return results.map(({ slug }) => slug).sort();
  };

  await t.test("is told of the built-in tools, and nothing of the owner's sources", async () => {
    assert.deepEqual(await describe(), before);
    const [{ tools }, health] = before;
    assert.deepEqual(health, { ok: true, status: "ok", tools });
    const described = (wanted) => tools.find(({ name }) => name === wanted);
    const deleting = { needs: ["resource:delete"], destructive: true, confirms: "always", stepUp: false };
    assert.deepEqual(described("db_delete_database"), { name: "db_delete_database", ...deleting });
    assert.deepEqual(described("db_run_query").needs, ["data:read", "data:write"]);
    assert.deepEqual([described("db_run_query").confirms, described("docs_page").confirms], ["sometimes", "never"]);
  });

  await t.test("gets the manual and no more", async () => {
    assert.deepEqual(await guest.tools(), DOCUMENT_TOOLS);
    assert.match(await guest.use("docs_page", { slug: "keylend/serving.md" }), /Serving over HTTP/);
    for (const tool of ["db_run_query", "keylend_whoami", "notes_read"])
      assert.equal(await guest.use(tool), absent(tool));
    for (const method of ["initialize", "tools/list", "prompts/list", "resources/list", "resources/templates/list"]) {
      const { text } = await guest.rpc(method, method === "initialize" ? hello("2025-06-18") : {});
      assert.doesNotMatch(text, /Zanzibar|wages|notes_|note:|greet/);
    }
    assert.ok((await guest.rpc("resources/read", { uri: "note://one" })).json.error);
    assert.deepEqual([await found(guest), notes.received], [[], []]);
  });

  await t.test("reads a folder for as long as it is public, and can't tell that there are others", async () => {
    const [agent, page] = [await guest.agent(), (slug) => guest.use("docs_page", { slug })];
    await host.must("source publish menu");
    assert.deepEqual(await found(agent), ["menu/page.md", "wages/page.md"]);
    assert.deepEqual([await found(guest), await found(agent, "/mcp/docs")], [["menu/page.md"], ["menu/page.md"]]);
    assert.equal(await page("wages/page.md"), (await page("pages/page.md")).replace("pages/", "wages/"));
    assert.doesNotMatch(await page("menu/../wages/page.md"), /Zanzibar/);
    await host.must("source unpublish menu");
    assert.deepEqual(await found(guest), []);
    assert.equal((await host.runAsync("source publish shop")).status, 1);
  });

  await t.test("is left out of History", async () => {
    await guest.stop();
    const calls = (await host.must("activity")).flatMap(({ tool }) => tool ?? []);
    assert.deepEqual(calls, ["docs_search"], "the one call that was made with a token");
  });
});
