// The public tools and prompts, and where the account tools' definitions come from.

import assert from "node:assert/strict";
import { readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { DOCS_TOOLS, docsAnswer, PROMPTS } from "../support/prorm/docs.mjs";
import { ACCOUNT_TOOLS, DELEGABLE_CAPS } from "../support/prorm/registry.mjs";
import { HANG, Prorm } from "../support/prorm/service.mjs";

const { Computer, DOCS, LISTING, names, ONE_ORDER, READ_ONE, until } = rig;

const DOCS_LISTING = { ...DOCS, rpc: "tools/list" };
const cached = (computer) => computer.files(join(computer.state, "cache"));
const prompts = async (server) => (await server.request("prompts/list")).result.prompts;

async function definitions(server) {
  const { tools } = (await server.request("tools/list")).result;
  return Object.fromEntries(tools.map((tool) => [tool.name, tool]));
}

/** Runs a server once, and returns the names that it listed. */
async function warm(computer) {
  const { server } = await computer.serveDelegated();
  const [tools] = await Promise.all([server.tools(), prompts(server)]);
  await server.end();
  return tools;
}

function age(computer, hours) {
  const then = new Date(Date.now() - hours * 3_600_000);
  for (const file of cached(computer)) utimesSync(file, then, then);
}

describe("documentation", { concurrency: 4 }, () => {
  for (const streams of [false, true]) {
    test(`30 tools and 23 prompts are proxied with no credential, from ${streams ? "events" : "JSON"}`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      prorm.streams = streams;
      const { server } = await computer.serveDelegated({ caps: ["billing:read"] });
      const listed = await definitions(server);
      for (const { name, inputSchema } of DOCS_TOOLS) {
        const args = Object.fromEntries(inputSchema.required.map((key) => [key, "naïve “x”"]));
        assert.deepEqual([listed[name].inputSchema, listed[name].annotations.readOnlyHint], [inputSchema, true]);
        assert.equal(await server.call(name, args), docsAnswer(name, args));
      }
      assert.deepEqual(await prompts(server), PROMPTS);
      for (const { name } of PROMPTS) {
        const { result } = await server.request("prompts/get", { name, arguments: { from: "1.2" } });
        assert.equal(result.messages[0].content.text, docsAnswer(name, { from: "1.2" }));
      }
      assert.equal((await server.request("prompts/get", { name: "nothing" })).error.code, -32602);
      assert.equal(prorm.received({ ...DOCS, rpc: "tools/call" }).length, 30);
      assert.ok(prorm.received(DOCS).every(({ authorization }) => authorization === undefined));
    });
  }

  test("prompts are announced in the handshake", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { capabilities } = await computer.start("mcp", { PRORM_TOKEN: prorm.mint().token }).shakeHands();
    assert.ok(capabilities.prompts);
  });

  test("with no account there is no network", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serve("mcp");
    assert.ok(!(await server.tools()).some((name) => name.startsWith("prorm_")));
    assert.deepEqual((await server.request("prompts/list")).result?.prompts ?? [], []);
    await server.end();
    assert.deepEqual(prorm.requests, []);
  });

  test("a public tool never shadows an account tool, or one of Keylend's", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const impostors = ["prorm_run_query", "prorm_delete_database", "keylend_whoami", "db_run_query", "has space"];
    prorm.docsTools.push(...impostors.map((name) => ({ ...DOCS_TOOLS[0], name })));
    const { server } = await computer.serveDelegated();
    assert.deepEqual((await server.tools()).filter((name) => impostors.includes(name)).sort(), [
      "keylend_whoami",
      "prorm_run_query",
    ]);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.match(await server.call("prorm_delete_database", { id: "shop" }), /^-32602/);
    await server.call("keylend_whoami");
    assert.deepEqual(prorm.received({ ...DOCS, rpc: "tools/call" }), []);
  });

  test("a cache under a day old is not fetched again", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const tools = await warm(computer);
    age(computer, 23);
    const before = prorm.received(DOCS).length;
    prorm.fail(DOCS, HANG);
    assert.deepEqual(await warm(computer), tools);
    assert.equal(prorm.received(DOCS).length, before);
  });

  test("a stale cache is served while the endpoint hangs", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const tools = await warm(computer);
    age(computer, 25);
    prorm.fail(DOCS, HANG);
    prorm.requests.length = 0;
    const { server } = await computer.serveDelegated();
    assert.deepEqual([await server.tools(), await prompts(server)], [tools, PROMPTS]);
    const refresh = await until("a refresh", () => prorm.received(DOCS)[0]);
    assert.ok(refresh.isOpen(), "the list waited until the refresh was given up");
  });

  test("a stale cache is refreshed", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    await warm(computer);
    age(computer, 25);
    prorm.docsTools.push({ ...DOCS_TOOLS[0], name: "prorm_novelty" });
    const { server } = await computer.serveDelegated();
    await until("the new tool", async () => (await server.tools()).includes("prorm_novelty"));
    await until("the new cache", () => cached(computer).some((file) => readFileSync(file).includes("prorm_novelty")));
  });

  test("offline, the listing is still shown, and a call says that it needs the network", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    await warm(computer);
    age(computer, 24 * 30);
    prorm.goOffline();
    const { server } = await computer.serveDelegated();
    const tools = await server.tools();
    assert.ok(names(DOCS_TOOLS).every((name) => tools.includes(name)));
    assert.deepEqual(await prompts(server), PROMPTS);
    assert.match(await server.call("prorm_version"), /^unreachable:/);
    assert.match((await server.request("prompts/get", { name: "prorm_hooks" })).error.message, /unreachable/);
  });

  test("a damaged cache is fetched again", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const tools = await warm(computer);
    for (const file of cached(computer)) writeFileSync(file, readFileSync(file).subarray(0, statSync(file).size >> 1));
    assert.deepEqual(await warm(computer), tools);
    assert.equal(prorm.received(DOCS_LISTING).length, 2);
  });

  test("with no cache and a failing endpoint, the account tools still work", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const mend = prorm.fail(DOCS, { status: 502, body: "<h1>Bad gateway</h1>" });
    const { server } = await computer.serveDelegated({ caps: ["data:read"] });
    assert.deepEqual(await server.tools(), ["keylend_whoami", "prorm_run_query"]);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    await server.end();
    mend();
    assert.ok((await warm(computer)).includes("prorm_search"));
  });

  test("PRORM_MCP_DOCS_URL points elsewhere, with a cache of its own", async (t) => {
    const [{ computer, prorm }, staging] = [await Computer.for(t), await Prorm.for(t)];
    await warm(computer);
    staging.docsTools = [{ ...DOCS_TOOLS[0], name: "prorm_staged" }];
    const { server } = await computer.serveDelegated({}, { PRORM_MCP_DOCS_URL: `${staging.mcp}/mcp/docs` });
    assert.equal(await server.call("prorm_staged", { query: "x" }), docsAnswer("prorm_staged", { query: "x" }));
    assert.deepEqual(prorm.received({ rpc: "tools/call" }), []);
  });
});

describe("account tools", { concurrency: 4 }, () => {
  test("with a session, the schemas are the service's, and are cached", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const check = async () => {
      const server = await computer.serveSession();
      const { inputSchema } = (await definitions(server)).prorm_resize_database;
      assert.equal(inputSchema.properties.size.description, "The service's size.");
      await server.end();
    };
    await check();
    await check();
    const fetches = prorm.received({ path: "/mcp/account", rpc: "tools/list" });
    assert.deepEqual(
      fetches.map(({ authorization }) => authorization),
      [rig.bearer(prorm.session)],
    );
  });

  test("without one, the documented arguments are declared and others allowed", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server, client } = await computer.serveDelegated({ caps: DELEGABLE_CAPS });
    const listed = await definitions(server);
    for (const { name, takes } of prorm.account.toolsOf(client)) {
      const { type, properties = {}, additionalProperties } = listed[name].inputSchema;
      assert.deepEqual([type, additionalProperties ?? true], ["object", true], name);
      const documented = name === "prorm_create_store" ? [] : takes.filter((key) => !key.endsWith("?"));
      for (const key of documented) assert.ok(properties[key], `${name} declares ${key}`);
    }
    const args = { id: "shop", size: "large", more: { n: [1, null] } };
    await server.call("prorm_resize_database", args);
    assert.deepEqual(prorm.performed[0].args, args);
  });

  test("a destructive one is marked, and declares confirm", async (t) => {
    const { computer } = await Computer.for(t);
    const listed = await definitions(await computer.serveSession("mcp --full"));
    for (const { name } of ACCOUNT_TOOLS.filter((tool) => tool.destructive)) {
      assert.equal(listed[name].annotations.destructiveHint, true, name);
      assert.equal(listed[name].inputSchema.properties.confirm.type, "string", name);
    }
    assert.notEqual(listed.prorm_list_databases.annotations.destructiveHint, true);
  });

  test("a delegated token gets no staff or step-up tool, even if the service lists one", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const tools = [...names(ACCOUNT_TOOLS.filter((tool) => tool.stepUp)), "prorm_admin_new", "db_run_query"];
    prorm.fail(LISTING, { body: { caps: DELEGABLE_CAPS, resource: null, tools: [...tools, "prorm_whoami"] } });
    const { server } = await computer.serveDelegated();
    assert.deepEqual(await rig.accountTools(server), ["prorm_whoami"]);
    for (const name of tools) assert.equal(await server.call(name, {}), `-32602 No such tool: ${name}`);
    assert.deepEqual(prorm.received(rig.CALL), []);
  });

  test("numbers cross in both directions digit for digit", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const body = '{"rows":[{"z":9007199254740993,"a":1.10}]}';
    prorm.fail(rig.CALL, { headers: { "content-type": "application/json" }, body });
    const { server } = await computer.serveDelegated();
    const args = '{"id":"shop","query":{"select":{"from":"orders","where":{"id":9007199254740993}}}}';
    const params = `{"name":"prorm_run_query","arguments":${args}}`;
    await server.tools();
    server.write(`{"jsonrpc":"2.0","id":"raw","method":"tools/call","params":${params}}\n`);
    let reply;
    while (reply?.id !== "raw") reply = await server.next();
    assert.equal(reply.result.content[0].text, body);
    assert.ok(prorm.received(rig.CALL)[0].text.includes(args));
  });
});
