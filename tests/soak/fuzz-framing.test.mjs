// Damaged messages on stdio and over HTTP.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { test } from "node:test";
import { META, MODERN } from "../support/servers/exact.mjs";
import { CALL, CLIENTS, READING, Serving } from "../support/serving.mjs";
import { DELETE_CANCELLED, FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";
import { mutateMessage, mutateText, onOneLine } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz, parsed } from "./fuzz/run.mjs";
import { Shop, toolCall } from "./fuzz/shop.mjs";

const WORDS = ["id", "method", "params", "result", "error", "_meta", "cursor", "confirm", "requestState", "task"];
const _meta = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: {}, progressToken: 1 };
const hello = { protocolVersion: "2025-11-25", capabilities: { roots: {} }, clientInfo: { name: "a", version: "1" } };

function messages(id) {
  const request = (method, params) => ({ jsonrpc: "2.0", id, method, params });
  return [
    toolCall(id, FIRST_ORDER),
    toolCall(id, DELETE_CANCELLED),
    request("tools/call", { ...toolCall(id, FIRST_ORDER).params, _meta }),
    request("initialize", hello),
    request("server/discover", { _meta }),
    request("ping", {}),
    request("tools/list", { cursor: "0" }),
    request("prompts/get", { name: "a", arguments: { b: "c" } }),
    request("resources/read", { uri: "note://one" }),
    request("logging/setLevel", { level: "debug" }),
    request("completion/complete", { ref: { type: "ref/prompt", name: "a" }, argument: { name: "b", value: "" } }),
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0, reason: "late" } },
    { jsonrpc: "2.0", id: 0, result: { action: "accept" } },
  ];
}

test("stdio answers a damaged line, changes nothing, and serves the next", async (t) => {
  const shop = await Shop.for(t);
  const [wire, rows] = [await shop.agent(), shop.rows];
  const answer = async (isMeant) => {
    for (;;) {
      const message = await wire.next();
      assert.equal(message.jsonrpc, "2.0");
      if (isMeant(message)) return message.error ? `error ${message.error.code}` : "answered";
    }
  };
  const make = (random, round) => onOneLine(mutateMessage(random, random.pick(messages(`fuzz ${round}`)), WORDS));
  await fuzz(t, 120, make, async (line, round) => {
    const [message, id] = [parsed(line), `fuzz ${round}`];
    wire.write(Buffer.concat([line, Buffer.from("\n")]));
    let outcome = "owed no answer";
    if (message?.id === id && "method" in message) outcome = await answer((it) => it.id === id || it.id === null);
    else if (message === undefined && line[0] === 0x7b) outcome = await answer((it) => it.error);
    const { result } = await wire.request("tools/call", toolCall(0, FIRST_ORDER).params, `good ${round}`);
    assert.equal(result.content[0].text, FIRST_ORDER_ANSWER);
    assert.deepEqual(shop.rows, rows);
    assertCalm(wire.stderr);
    return outcome;
  });
  assert.equal(await wire.end(), 0);
  assertCalm(wire.stderr);
});

/** Resolves with whatever comes back. A request that is left incomplete gets no answer, so this soon hangs up. */
function exchange(url, bytes) {
  return new Promise((resolve) => {
    let answer = "";
    const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
    socket.on("data", (text) => (answer += text)).on("close", () => resolve(answer));
    socket.once("data", () => socket.end()).setTimeout(50, () => socket.end());
    socket.write(bytes);
  });
}

async function served(t) {
  const shop = await Shop.for(t);
  const [server, rows] = [await Serving.start(t, shop), shop.rows];
  const agent = server.as(shop.access.token);
  const assertWell = async () => {
    assert.equal(await agent.use("db_run_query", { id: "shop", query: FIRST_ORDER }), FIRST_ORDER_ANSWER);
    assert.deepEqual(shop.rows, rows);
    assertCalm(server.stderr);
  };
  await assertWell();
  return { server, agent, assertWell };
}

test("HTTP survives damaged heads and chunks", async (t) => {
  const { server, agent, assertWell } = await served(t);
  const words = ["Content-Length: 5\r\n", "Transfer-Encoding: chunked\r\n", "Expect: 100-continue\r\n", "GET", "%ff"];
  const make = (random) => {
    const body = JSON.stringify(toolCall(1, random.pick([FIRST_ORDER, DELETE_CANCELLED])));
    const lines = [
      `POST ${random.pick(["/mcp", "/mcp/account", "/mcp/docs", CALL])} HTTP/1.1`,
      `Host: ${new URL(server.url).host}`,
      `Origin: ${server.url}`,
      `Authorization: Bearer ${agent.token}`,
      "Content-Type: application/json; charset=utf-8",
      "Accept: application/json, text/event-stream;q=0.5",
      "MCP-Protocol-Version: 2025-06-18",
      "Mcp-Name: =?base64?ZGJfcnVuX3F1ZXJ5?=",
      ...random.pick([
        [`Content-Length: ${body.length}`, "", body],
        ["Transfer-Encoding: chunked", "", body.length.toString(16), body, "0", "", ""],
      ]),
    ];
    return mutateText(random, lines.join("\r\n"), words);
  };
  await fuzz(t, 60, make, async (bytes) => {
    const status = /^HTTP\/1\.[01] (\d+)/.exec(await exchange(server.url, bytes))?.[1] ?? "closed";
    assert.notEqual(status, "500");
    await assertWell();
    return status === "closed" ? status : `status ${status}`;
  });
});

test("HTTP answers a damaged body, changes nothing, and serves the next", async (t) => {
  const { server, agent, assertWell } = await served(t);
  const session = await server.session();
  const accept = "application/json, text/event-stream";
  const make = (random) => {
    const [path, message] = random.pick([
      ...messages(1).map((message) => ["/mcp", message]),
      [CALL, { tool: "db_run_query", arguments: { id: "shop", query: FIRST_ORDER } }],
      [CALL, { tool: "db_run_query", arguments: { id: "shop", query: DELETE_CANCELLED }, confirm: "a" }],
      [CLIENTS, { clientName: "Agent", caps: READING, expiresInDays: 7, resourceId: "shop" }],
    ]);
    const mirrored = { "mcp-protocol-version": MODERN, "mcp-method": message.method, "mcp-name": "db_run_query" };
    return { path, headers: message.params?._meta ? mirrored : {}, body: mutateMessage(random, message, WORDS) };
  };
  await fuzz(t, 60, make, async ({ path, headers, body }) => {
    const authorization = `Bearer ${(path === CLIENTS ? session : agent).token}`;
    headers = { ...headers, accept, authorization, "content-type": "application/json" };
    const answer = await fetch(server.url + path, { method: "POST", headers, body });
    const text = await answer.text();
    assert.ok(answer.status < 500, text);
    if (parsed(body) === undefined) assert.doesNotMatch(text, /rows|"token"/);
    await assertWell();
    return `status ${answer.status}`;
  });
});
