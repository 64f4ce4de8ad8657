// JSON-RPC by hand, for what the official client would refuse to send or would hide.

import { once } from "node:events";
import { createInterface } from "node:readline";

export class Wire {
  stderr = "";
  #child;
  #exit;
  #lastId = 0;
  #waiting = new Map();
  #others = [];
  #wake;

  constructor(child) {
    this.#child = child;
    this.pid = child.pid;
    this.#exit = once(child, "close").then(([status]) => status);
    child.stdin.on("error", () => {});
    child.stderr.on("data", (text) => (this.stderr += text));
    // Anything on stdout that is not JSON throws here, and so fails the test.
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(JSON.parse(line)));
  }

  #receive(message) {
    const resolve = this.#waiting.get(message.id);
    if (this.#waiting.delete(message.id)) return resolve(message);
    this.#others.push(message);
    this.#wake?.();
  }

  #unlessStopped(promise) {
    const stopped = () => Promise.reject(new Error(`The server stopped: ${this.stderr}`));
    this.stopped ??= this.#exit.then(stopped);
    return Promise.race([promise, this.stopped]);
  }

  write(text) {
    this.#child.stdin.write(text);
  }

  /** The next message that answers no request made here. */
  async next() {
    while (this.#others.length === 0) await this.#unlessStopped(new Promise((resolve) => (this.#wake = resolve)));
    return this.#others.shift();
  }

  notify(method, params) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", method, params })}\n`);
  }

  request(method, params, id = ++this.#lastId) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return this.#unlessStopped(new Promise((resolve) => this.#waiting.set(id, resolve)));
  }

  async shakeHands(protocolVersion = "2025-11-25") {
    const hello = { protocolVersion, capabilities: {}, clientInfo: { name: "wire", version: "1" } };
    const { result } = await this.request("initialize", hello);
    this.notify("notifications/initialized");
    return result;
  }

  async tools() {
    return (await this.request("tools/list")).result.tools.map((tool) => tool.name);
  }

  /** The result's text, or the protocol error as "code message". */
  async call(name, args) {
    const { result, error } = await this.request("tools/call", { name, arguments: args });
    return error ? `${error.code} ${error.message}` : result.content[0].text;
  }

  query(query, id = "shop") {
    return this.call("db_run_query", { id, query });
  }

  /** Resolves with the exit status. */
  end() {
    this.#child.stdin.end();
    return this.#exit;
  }

  kill(signal) {
    this.#child.kill(signal);
    return this.#exit;
  }
}

export const FIRST_ORDER = { select: { from: "orders", columns: ["id"], order: ["id"], limit: 1 } };
export const FIRST_ORDER_ANSWER = '{"columns":["id"],"rows":[[1]],"more":true}';
export const DELETE_CANCELLED = { delete: { from: "orders", where: { status: "cancelled" } } };
export const DOCUMENT_TOOLS = ["docs_search", "docs_pages", "docs_page"];
export const DOCS_TOOLS = ["keylend_whoami", "db_list_engines", ...DOCUMENT_TOOLS];
export const READ_TOOLS = [
  "keylend_whoami",
  "db_list_databases",
  "db_get_database",
  "db_run_query",
  "db_list_engines",
  "db_list_operations",
  "db_get_operation",
  ...DOCUMENT_TOOLS,
];
export const WRITE_TOOLS = READ_TOOLS.toSpliced(4, 0, "db_apply_changes");
export const OPERATE_TOOLS = ["db_update_database", "db_backup_database", "db_pause_database", "db_resume_database"];
