// The server that stands behind Keylend for the conformance suite. It speaks 2026-07-28 on stdio, and adds the name of
// each thing that it is asked for to the file that its argument names.

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fromTemplate, PROMPT_ARGUMENTS, PROMPTS, Refusal, RESOURCES, SCHEMAS, TEMPLATE, TOOLS } from "./offers.mjs";

const META = "io.modelcontextprotocol/";
const UNCACHED = { ttlMs: 0, cacheScope: "private" };

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const notify = (method, params) => send({ method, params });

/** What each open `subscriptions/listen` asked for, by its id. */
const listeners = new Map();
const tagged = (id) => ({ _meta: { [`${META}subscriptionId`]: id } });

function announce(list) {
  for (const [id, wanted] of listeners) {
    if (wanted[`${list}ListChanged`]) notify(`notifications/${list}/list_changed`, tagged(id));
  }
}

const described = (offers, more) =>
  Object.keys(offers).map((name) => ({ name, description: `The fixture's ${name}.`, ...more(name) }));

const named = (offers) => (params) => {
  if (!Object.hasOwn(offers, params.name)) throw new Refusal(-32602, `Unknown name: ${params.name}`);
  return offers[params.name]({ ...params, capabilities: params._meta[`${META}clientCapabilities`], notify, announce });
};

const METHODS = {
  "server/discover": () => ({
    ...UNCACHED,
    supportedVersions: ["2026-07-28"],
    capabilities: {
      tools: { listChanged: true },
      prompts: { listChanged: true },
      resources: { subscribe: true },
      completions: {},
      logging: {},
    },
    _meta: { [`${META}serverInfo`]: { name: "fixture", version: "1" } },
  }),
  "tools/list": () => ({
    ...UNCACHED,
    tools: described(TOOLS, (name) => ({
      inputSchema: SCHEMAS[name] ?? { type: "object", properties: {} },
      annotations: { readOnlyHint: true },
    })),
  }),
  "tools/call": named(TOOLS),
  "prompts/list": () => ({
    ...UNCACHED,
    prompts: described(PROMPTS, (name) => ({
      arguments: PROMPT_ARGUMENTS[name]?.map((name) => ({ name, required: true })),
    })),
  }),
  "prompts/get": named(PROMPTS),
  "resources/list": () => ({ ...UNCACHED, resources: described(RESOURCES, (uri) => ({ uri })) }),
  "resources/templates/list": () => ({ ...UNCACHED, resourceTemplates: [{ name: "data", uriTemplate: TEMPLATE }] }),
  "resources/read"({ uri }) {
    const content = RESOURCES[uri] ?? fromTemplate(uri);
    if (!content) throw new Refusal(-32602, "Resource not found", { uri });
    return { ...UNCACHED, contents: [{ uri, ...content }] };
  },
  "completion/complete": () => ({ completion: { values: ["paris", "park", "party"], total: 3, hasMore: false } }),
  "subscriptions/listen"({ notifications }, id) {
    listeners.set(id, notifications);
    notify("notifications/subscriptions/acknowledged", { notifications, ...tagged(id) });
    return new Promise(() => {});
  },
};

async function answer({ id, method, params = {} }) {
  try {
    if (!Object.hasOwn(METHODS, method)) throw new Refusal(-32601, "Method not found");
    appendFileSync(process.argv[2], `${params.name ?? params.uri ?? method}\n`);
    send({ id, result: { resultType: "complete", ...(await METHODS[method](params, id)) } });
  } catch (failure) {
    send({ id, error: failure.error ?? { code: -32603, message: failure.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.id !== undefined) answer(message);
  else if (message.method === "notifications/cancelled") listeners.delete(message.params.requestId);
}
