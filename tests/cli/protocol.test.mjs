import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { test } from "node:test";
import { KEYLEND } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { DOCS_TOOLS, FIRST_ORDER, FIRST_ORDER_ANSWER, READ_TOOLS } from "../support/wire.mjs";

const MODERN = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

for (const [era, mode] of [
  ["legacy", "legacy"],
  ["modern", { pin: "2026-07-28" }],
  ["negotiated", "auto"],
]) {
  test(`one gate: the official client reads, and is refused, in the ${era} era`, async (t) => {
    const scratch = Scratch.for(t);
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const args = ["mcp", "--client", scratch.token().id];
    await client.connect(new StdioClientTransport({ command: KEYLEND, args, env: scratch.env }));
    const query = (query) => client.callTool({ name: "db_run_query", arguments: { id: "shop", query } });
    try {
      assert.deepEqual(
        (await client.listTools()).tools.map((tool) => tool.name),
        READ_TOOLS,
      );
      assert.equal((await query(FIRST_ORDER)).content[0].text, FIRST_ORDER_ANSWER);
      const refused = await query({ delete: { from: "orders" } });
      assert.equal(refused.isError, true);
      assert.match(refused.content[0].text, /^capability_missing:/);
      await assert.rejects(client.callTool({ name: "db_delete_database", arguments: { id: "shop" } }), {
        code: -32602,
      });
    } finally {
      await client.close();
    }
  });
}

test("each era gets its own result shape", async (t) => {
  const scratch = Scratch.for(t);
  const legacy = scratch.start("mcp");
  assert.equal((await legacy.shakeHands("2024-11-05")).protocolVersion, "2024-11-05");
  assert.deepEqual(Object.keys((await legacy.request("tools/list")).result), ["tools"]);
  assert.deepEqual((await legacy.request("ping")).result, {});

  const modern = scratch.start("mcp");
  assert.equal((await modern.request("tools/list")).error.code, -32602);
  const { result } = await modern.request("tools/list", { _meta: MODERN });
  assert.deepEqual([result.resultType, result.ttlMs, result.cacheScope], ["complete", 0, "private"]);
  const called = await modern.request("tools/call", { name: "keylend_whoami", _meta: MODERN });
  assert.equal(called.result._meta["io.modelcontextprotocol/serverInfo"].name, "keylend");
  const future = { ...MODERN, "io.modelcontextprotocol/protocolVersion": "2099-01-01" };
  assert.equal((await modern.request("tools/call", { name: "keylend_whoami", _meta: future })).error.code, -32022);
});

test("definitions suit every AI app, and their examples run", async (t) => {
  const scratch = Scratch.for(t);
  const { tools } = scratch.json("mcp --full --tools");
  assert.equal(tools.length, 17);
  for (const { name, inputSchema, annotations } of tools) {
    assert.match(name, /^[a-zA-Z0-9_-]{1,64}$/);
    assert.equal(inputSchema.type, "object");
    assert.ok(!["anyOf", "oneOf", "allOf"].some((key) => key in inputSchema));
    assert.equal("confirm" in inputSchema.properties, annotations.destructiveHint, name);
  }
  const server = await scratch.serve("mcp --full");
  const lines = tools.find((tool) => tool.name === "db_run_query").description.split("\n");
  const examples = lines.filter((line) => line.startsWith("{"));
  assert.equal(examples.length, 6);
  for (const example of examples) assert.match(await server.query(JSON.parse(example)), /^(\{|approval_unavailable:)/);
});

test("a bad line gets a clear error, and the next is served", async (t) => {
  const server = await Scratch.for(t).serve("mcp");
  const call = (params) => `{"jsonrpc":"2.0","id":"x","method":"tools/call","params":${params}}`;
  for (const [line, id, code, cause] of [
    ["not json", null, -32700, /Parse error/],
    ['{"jsonrpc":"2.0","id":1,"method":"pi', null, -32700, /Parse error/],
    [Buffer.from('{"jsonrpc":"2.0","id":1,"method":"\xff"}', "latin1"), null, -32700, /Parse error/],
    ['[{"jsonrpc":"2.0","id":1,"method":"ping"}]', null, -32600, /batches/],
    ["[".repeat(1e6), null, -32700, /Parse error/],
    ["7", null, -32600, /must be an object/],
    ['{"id":"x","method":"ping"}', "x", -32600, /"jsonrpc"/],
    ['{"jsonrpc":"2.0","id":"x"}', "x", -32600, /"method"/],
    ['{"jsonrpc":"2.0","id":null,"method":"ping"}', null, -32600, /"id"/],
    ['{"jsonrpc":"2.0","id":"x","method":"nothing/here"}', "x", -32601, /nothing\/here/],
    [call("{}"), "x", -32602, /name/],
    [call('{"name":"keylend_whoami","name":"db_run_query"}'), "x", -32602, /duplicate/],
    [call(`{"name":"${"x".repeat(40 << 20)}"}`), null, -32600, /16 MiB/],
  ]) {
    server.write(line);
    server.write("\n");
    const answer = await server.next();
    assert.deepEqual([answer.id, answer.error.code], [id, code], String(line).slice(0, 60));
    assert.match(answer.error.message, cause);
    assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  }

  const deep = `${'{"not":'.repeat(1e5)}{"id":1}${"}".repeat(1e5)}`;
  server.write(
    `${call(`{"name":"db_run_query","arguments":{"id":"shop","query":{"select":{"from":"orders","where":${deep}}}}}`)}\n`,
  );
  assert.match((await server.next()).result.content[0].text, /32 levels at most/);
  assert.equal(await server.end(), 0);
});

test("blank lines, a byte order mark, CRLF and stray answers do no harm", async (t) => {
  const server = Scratch.for(t).start("mcp");
  server.write('\n{"jsonrpc":"2.0","id":5,"result":{}}\r\n\uFEFF');
  await server.shakeHands();
  server.write('{"jsonrpc":"2.0","id":"last","method":"ping"}');
  const ended = server.end();
  assert.equal((await server.next()).id, "last");
  assert.equal(await ended, 0);
});

test("calls that are piped in are all answered before the server ends", (t) => {
  const scratch = Scratch.for(t);
  const params = { name: "db_run_query", arguments: { id: "shop", query: FIRST_ORDER }, _meta: MODERN };
  const lines = Array.from({ length: 500 }, (_, id) =>
    JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params }),
  );
  const answers = scratch
    .run("mcp", { input: lines.join("\n") })
    .stdout.trim()
    .split("\n")
    .map(JSON.parse);
  assert.equal(new Set(answers.map((answer) => answer.id)).size, 500);
  assert.ok(answers.every((answer) => answer.result.content[0].text === FIRST_ORDER_ANSWER));
  assert.equal(scratch.json("activity --limit 1000").filter((item) => item.tool).length, 500);
});

test("a cancelled read stops, and other calls are served meanwhile", async (t) => {
  const scratch = Scratch.for(t);
  const server = await scratch.serve("mcp");
  const joins = ["a", "b", "c", "d"].map((as) => ({ table: "orders", as, on: { "orders.status": `${as}.status` } }));
  const query = { select: { from: "orders", joins, aggregates: [{ fn: "count" }] } };
  const params = { name: "db_run_query", arguments: { id: "shop", query } };
  server.write(`${JSON.stringify({ jsonrpc: "2.0", id: "slow", method: "tools/call", params })}\n`);
  assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  server.notify("notifications/cancelled", { requestId: "slow" });
  await server.end();
  assert.equal(scratch.json("activity").filter((item) => item.outcome === "withdrawn").length, 1);
});

test("a change to the tool list is announced in both eras", async (t) => {
  const scratch = Scratch.for(t);
  const { id } = scratch.token("--preset docs");
  const legacy = await scratch.serve(`mcp --client ${id}`);
  assert.deepEqual(await legacy.tools(), DOCS_TOOLS);
  const modern = scratch.start(`mcp --client ${id}`);
  const params = { notifications: { toolsListChanged: true }, _meta: MODERN };
  modern.write(`${JSON.stringify({ jsonrpc: "2.0", id: "watch", method: "subscriptions/listen", params })}\n`);
  assert.equal((await modern.next()).method, "notifications/subscriptions/acknowledged");
  await modern.request("tools/list", { _meta: MODERN });

  scratch.json(`mcp clients edit ${id} --preset read`);
  for (const server of [legacy, modern]) assert.equal((await server.next()).method, "notifications/tools/list_changed");
  assert.deepEqual(await legacy.tools(), READ_TOOLS);
});
