// An AI app of either era, which keeps each line that Keylend sends it as it was written.

import { createInterface } from "node:readline";
import { until } from "../../window/support/until.mjs";
import { DOCUMENT_TOOLS, Wire } from "../wire.mjs";
import { META, MODERN, spelled } from "./exact.mjs";

export class App extends Wire {
  lines = [];
  #era;
  #capabilities;
  #listens = 0;

  constructor(child, { era = "legacy", capabilities = {} }) {
    super(child);
    [this.#era, this.#capabilities] = [era, capabilities];
    createInterface(child.stdout).on("line", (line) => this.lines.push(line));
  }

  async greet() {
    if (this.#era === "modern") return (this.hello = await this.result("server/discover"));
    const clientInfo = { name: "app", version: "1" };
    const hello = { protocolVersion: "2025-11-25", capabilities: this.#capabilities, clientInfo };
    this.hello = await this.result("initialize", hello);
    this.notify("notifications/initialized");
  }

  write(text) {
    super.write(spelled(text));
  }

  request(method, params, id) {
    if (this.#era === "legacy") return super.request(method, params, id);
    const era = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: this.#capabilities };
    return super.request(method, { ...params, _meta: { ...era, ...params?._meta } }, id);
  }

  /** For a request whose answer may never come. */
  begin(method, params, id) {
    this.request(method, params, id).catch(() => {});
  }

  async result(method, params) {
    const { result, error } = await this.request(method, params);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** The names of the servers' tools. */
  async tools() {
    return (await super.tools()).filter((name) => !["keylend_whoami", ...DOCUMENT_TOOLS].includes(name));
  }

  async prompts() {
    return (await this.result("prompts/list")).prompts.map(({ name }) => name);
  }

  async uris() {
    return (await this.result("resources/list")).resources.map(({ uri }) => uri);
  }

  async read(uri) {
    return (await this.result("resources/read", { uri })).contents[0].text;
  }

  /** Every request or notification so far whose method ends so. */
  heard(ending) {
    return this.lines.map((line) => JSON.parse(line)).filter(({ method }) => method?.endsWith(ending));
  }

  hears(ending) {
    return until(ending, () => this.heard(ending).at(-1));
  }

  /** Asks to be told of changes to the lists, and to the resource at `uri`. Returns a function that undoes that. */
  async follow(uri) {
    if (this.#era === "legacy") {
      await this.result("resources/subscribe", { uri });
      return () => this.result("resources/unsubscribe", { uri });
    }
    const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const requestId = `listen ${++this.#listens}`;
    this.begin("subscriptions/listen", { notifications: { ...lists, resourceSubscriptions: [uri] } }, requestId);
    await until("the acknowledgement", () => this.heard("acknowledged").length === this.#listens);
    return () => this.notify("notifications/cancelled", { requestId });
  }

  /** Calls a tool that has one question, and gives `answer`. Returns the question and the tool's text. */
  async answering(name, answer) {
    const asked = this.heard("elicitation/create").length;
    const first = this.result("tools/call", { name });
    if (this.#era === "legacy") {
      const { id, params } = await until("the question", () => this.heard("elicitation/create")[asked]);
      this.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: await answer() })}\n`);
      return [params, (await first).content[0].text];
    }
    const { inputRequests, requestState } = await first;
    const [[key, { params }]] = Object.entries(inputRequests);
    const last = await this.result("tools/call", { name, requestState, inputResponses: { [key]: await answer() } });
    return [params, last.content[0].text];
  }
}
