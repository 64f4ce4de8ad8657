// A scriptable MCP server of one era, for any transport. It keeps all that it receives.

import { META, MODERN, spelled } from "./exact.mjs";

const tool = (annotations) => (name, rest) => ({ name, inputSchema: { type: "object" }, annotations, ...rest });
export const looks = tool({ readOnlyHint: true });
export const adds = tool({ destructiveHint: false });
export const changes = tool(undefined);
export const saying = (text) => ({ content: [{ type: "text", text }] });
/** A handler that leaves its request open. */
export const SILENCE = () => {};

const LISTS = {
  "tools/list": "tools",
  "prompts/list": "prompts",
  "resources/list": "resources",
  "resources/templates/list": "resourceTemplates",
};
const LEGACY_ONLY = ["initialize", "ping", "resources/subscribe", "resources/unsubscribe"];
const MODERN_ONLY = ["server/discover", "subscriptions/listen"];

export class StandIn {
  era = "legacy";
  tools = [looks("read"), adds("add"), changes("erase")];
  prompts = [{ name: "greet", arguments: [{ name: "who" }] }];
  resources = [{ name: "one", uri: "note://one" }];
  resourceTemplates = [{ name: "any", uriTemplate: "note://{id}" }];
  capabilities = {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
  };
  instructions;
  pageSize = Infinity;
  /** By a tool's name, or by method. Each is given the request, and returns a result, or nothing to give none. */
  on = {};
  /** Every message, with its `line`. A request also has `reply`, `fail`, `notify` and `ask`. */
  received = [];
  /** Breaches of the protocol, which fail the test. */
  complaints = [];
  /** Each legacy client that has finished its handshake. */
  #greeted = new Set();
  #questions = new Map();

  constructor(script) {
    Object.assign(this, script);
  }

  forget() {
    this.received.length = 0;
    this.#greeted.clear();
  }

  got(method) {
    return this.received.filter((message) => message.method === method);
  }

  /** The names of the tools that were called, in order. */
  get called() {
    return this.got("tools/call").map(({ params }) => params.name);
  }

  isCancelled({ id, peer, hasHungUp }) {
    if (this.era === "modern" && hasHungUp) return hasHungUp();
    return this.got("notifications/cancelled").some((it) => it.peer === peer && it.params.requestId === id);
  }

  /** The ways by which a client can now be told of a change to a list, or to the resource at `uri`. */
  audience(what, uri) {
    if (this.era === "legacy") return [...this.#greeted].filter((peer) => peer.send);
    const wants = (asked) => (uri ? asked.resourceSubscriptions?.includes(uri) : asked[`${what}ListChanged`]);
    return this.got("subscriptions/listen").filter((it) => wants(it.params.notifications) && !this.isCancelled(it));
  }

  announce(what, uri) {
    const method = `notifications/${what}/${uri ? "updated" : "list_changed"}`;
    for (const { id, send } of this.audience(what, uri)) {
      send(line({ method, params: { uri, _meta: id && { [`${META}subscriptionId`]: id } } }));
    }
  }

  /** A handler that puts `question` to the user, as its era does, and says what the answer was. */
  asking(question) {
    return async ({ params, ask }) => {
      if (this.era === "legacy") return saying(JSON.stringify(await ask("elicitation/create", question)));
      if (params.requestState === "asked") return saying(JSON.stringify(params.inputResponses.it));
      const inputRequests = { it: { method: "elicitation/create", params: question } };
      return { resultType: "input_required", inputRequests, requestState: "asked" };
    };
  }

  /** `route` has the client as `peer`, and `send`, which takes a line and whether it ends the request. */
  async receive(text, route) {
    const message = { ...JSON.parse(text), line: text, ...route };
    const { id, method, params, peer } = message;
    this.received.push(message);
    if (!method) return this.#questions.get(id)(message.result ?? message.error);
    if (method === "notifications/initialized") this.#greeted.add(peer);
    if (id === undefined) return;
    this.#equip(message);
    const handler = (method === "tools/call" && this.on[params.name]) || this.on[method];
    const result = await (handler ?? ((request) => this.usual(request)))(message);
    if (result) message.reply(result);
  }

  usual(request) {
    const { method, params, peer, fail } = request;
    const { capabilities, instructions } = this;
    const isModern = this.era === "modern";
    if ((isModern ? LEGACY_ONLY : MODERN_ONLY).includes(method)) return fail(-32601, "Method not found");
    const meta = params._meta ?? {};
    const isInEra = isModern
      ? meta[`${META}protocolVersion`] === MODERN && meta[`${META}clientCapabilities`]
      : !Object.keys(meta).some((key) => key.startsWith(META)) && (method === "initialize") !== this.#greeted.has(peer);
    if (!isInEra) this.complaints.push(`not ${this.era}: ${request.line}`);
    if (method in LISTS) return this.#page(LISTS[method], Number(params.cursor ?? 0));
    switch (method) {
      case "initialize":
        return { protocolVersion: params.protocolVersion, capabilities, instructions, serverInfo: { name: "x" } };
      case "server/discover":
        return { supportedVersions: [MODERN], capabilities, instructions };
      case "subscriptions/listen":
        return request.notify("notifications/subscriptions/acknowledged", { notifications: params.notifications });
      case "tools/call":
        return saying(`did ${params.name}`);
      case "prompts/get":
        return { messages: [{ role: "user", content: { type: "text", text: `Hello, ${params.arguments.who}` } }] };
      case "resources/read":
        if (!this.resources.some(({ uri }) => uri === params.uri)) return fail(isModern ? -32602 : -32002, "Not here");
        return { contents: [{ uri: params.uri, text: `from ${this.name}` }] };
      case "completion/complete":
        return { completion: { values: [`${params.argument.value}orld`] } };
      default:
        return {};
    }
  }

  #page(key, start) {
    const end = start + this.pageSize;
    return { [key]: this[key].slice(start, end), nextCursor: end < this[key].length ? String(end) : undefined };
  }

  #equip(request) {
    const { id, send } = request;
    const inEra = (result) =>
      this.era === "modern" && typeof result === "object" ? { resultType: "complete", ...result } : result;
    request.reply = (result) => void send(line({ id, result: inEra(result) }), true);
    request.fail = (code, message, data) => void send(line({ id, error: { code, message, data } }), true);
    request.notify = (method, params) => void send(line({ method, params }));
    request.ask = (method, params) => {
      const question = `question ${this.#questions.size}`;
      send(line({ id: question, method, params }));
      return new Promise((resolve) => this.#questions.set(question, resolve));
    };
  }
}

const line = (message) => spelled(JSON.stringify({ jsonrpc: "2.0", ...message }));
