// The remote MCP server: stateless JSON-RPC over POST.

import { bearerOf, isDelegated, requireSession } from "./api.mjs";
import { docsAnswer } from "./docs.mjs";
import { allowOnly, Refusal, Violation } from "./refusal.mjs";
import { describe } from "./registry.mjs";

const ENDPOINTS = {
  "/mcp": { docs: true, account: true },
  "/mcp/docs": { docs: true },
  "/mcp/account": { account: true },
};

const text = (words) => ({ type: "text", text: words });
const failure = (code, message) => ({ error: { code, message } });

/** `undefined` for a guest, and otherwise `{ client }`, where a session has no client. */
function principalOf(prorm, request) {
  if (request.authorization === undefined && request.headers.cookie === undefined) return undefined;
  if (request.path === "/mcp/docs") throw new Violation("a credential was sent to /mcp/docs");
  const token = bearerOf(request);
  if (isDelegated(token) && prorm.servesHostedAssistants) return { client: prorm.tokens.authenticate(token) };
  requireSession(prorm, request);
  return {};
}

function callAccountTool(prorm, { client }, { name, arguments: args = {} }) {
  try {
    return { result: { content: [text(JSON.stringify(prorm.perform(client, name, args)))] } };
  } catch (refusal) {
    if (!(refusal instanceof Refusal) || refusal instanceof Violation) throw refusal;
    const { error, message } = refusal.body;
    if (error === "tool_not_found") return failure(-32602, message);
    const words = {
      confirmation_required:
        `This will act for good (${name} ${JSON.stringify(args)}). ${message} — only once the user has agreed to ` +
        "this action. It is good for about 2 minutes, for exactly these arguments.",
      step_up_required: message,
    };
    return { result: { isError: true, content: [text(words[error] ?? `${error}: ${message}`)] } };
  }
}

function dispatch(prorm, serves, principal, { method, params = {} }) {
  const [docs, prompts] = serves.docs ? [prorm.docsTools, prorm.prompts] : [[], []];
  const hasAccount = serves.account && principal;
  const isNamed = ({ name }) => name === params.name;
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "prorm", version: "1" };
      return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {}, prompts: {} }, serverInfo } };
    }
    case "ping":
      return { result: {} };
    case "tools/list": {
      const account = hasAccount ? prorm.account.toolsOf(principal.client) : [];
      return { result: { tools: [...docs, ...account.map(describe)] } };
    }
    case "tools/call":
      if (docs.some(isNamed)) return { result: { content: [text(docsAnswer(params.name, params.arguments))] } };
      return hasAccount ? callAccountTool(prorm, principal, params) : failure(-32602, `No such tool: ${params.name}`);
    case "prompts/list":
      return { result: { prompts } };
    case "prompts/get":
      if (!prompts.some(isNamed)) return failure(-32602, `No such prompt: ${params.name}`);
      return { result: { messages: [{ role: "user", content: text(docsAnswer(params.name, params.arguments)) }] } };
    default:
      return failure(-32601, `No such method: ${method}`);
  }
}

export function answerAsWorker(prorm, request) {
  const { method, path, headers, body } = request;
  const serves = ENDPOINTS[path];
  // A general MCP client also looks for an event stream and for OAuth, which is no fault of its.
  if (!serves || method !== "POST") {
    const status = serves ? 405 : 404;
    throw prorm.servesHostedAssistants
      ? new Refusal(status, "not_found")
      : new Violation(`no ${method} ${path}`, status);
  }
  if (!["application/json", "text/event-stream"].every((type) => headers.accept?.includes(type))) {
    throw new Violation(`${path}: a client must accept both JSON and an event stream`, 406);
  }
  const principal = principalOf(prorm, request);
  allowOnly(["jsonrpc", "id", "method", "params"], body, path);
  if (body.jsonrpc !== "2.0") throw new Violation(`${path}: not JSON-RPC 2.0`);
  if (body.id === undefined) return { status: 202 };
  if (body.method === "tools/call") allowOnly(["name", "arguments", "_meta"], body.params, "tools/call");

  const reply = { jsonrpc: "2.0", id: body.id, ...dispatch(prorm, serves, principal, body) };
  if (!prorm.streams) return { body: reply };
  const log = { jsonrpc: "2.0", method: "notifications/message", params: { level: "debug", data: "working" } };
  const events = [log, reply].map((message) => `event: message\r\ndata: ${JSON.stringify(message)}\r\n\r\n`);
  return { headers: { "content-type": "text/event-stream" }, body: `: ready\r\n\r\n${events.join("")}` };
}
