// `keylend serve` on loopback, and those who call it.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text as textOf } from "node:stream/consumers";
import { cap } from "./caps.mjs";
import { ERAS } from "./lender.mjs";
import { KEYLEND, sql } from "./programs.mjs";
import { META, MODERN } from "./servers/exact.mjs";
import { Host } from "./servers/host.mjs";

export const CLIENTS = "/security/mcp/clients";
export const CAPABILITIES = "/security/mcp/capabilities";
export const CALL = "/security/mcp/call";
export const READING = ["resource:read", "data:read"];
export const WRITING = [...READING, "data:write"];

/** A refusal as "status code". */
export const verdict = ({ status, json }) => `${status} ${json?.error ?? ""}`.trim();

/** Whoever holds `token`, or a guest, at the server at `url`. */
export class Caller {
  constructor(url, token, more) {
    Object.assign(this, { url, token, ...more });
  }

  /**
   * Resolves with `status`, `headers`, `text` and `json`. A `body` that is a string is sent as it is, and `options` are
   * those of `http.request`: unlike `fetch`, it can send any header. `onHead` is called as soon as the answer begins.
   */
  async send(method, path, body, { headers, onHead, beforeBody, ...options } = {}) {
    const usual = { "content-type": "application/json", authorization: this.token && `Bearer ${this.token}` };
    headers = Object.fromEntries(Object.entries({ ...usual, ...headers }).filter(([, value]) => value !== undefined));
    const { request } = this.url.startsWith("https:") ? https : http;
    const sent = request(this.url + path, { method, headers, agent: false, ...options });
    sent.on("error", () => {});
    if (beforeBody) {
      // The server says "continue" once it has judged the head and wants the body.
      sent.setHeader("expect", "100-continue").flushHeaders();
      await once(sent, "continue").then(beforeBody);
    }
    sent.end(typeof body === "object" ? JSON.stringify(body) : body);
    const [response] = await once(sent, "response");
    onHead?.();
    const text = await textOf(response);
    const json = response.headers["content-type"] === "application/json" ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json };
  }

  get(path, options) {
    return this.send("GET", path, undefined, options);
  }

  post(path, body, options) {
    return this.send("POST", path, body, options);
  }

  /** One MCP request, in the version that Codex speaks. */
  rpc(method, params, { path = "/mcp", id = 1, headers, ...options } = {}) {
    headers = { accept: "application/json, text/event-stream", "mcp-protocol-version": "2025-06-18", ...headers };
    return this.post(path, { jsonrpc: "2.0", id, method, params }, { headers, ...options });
  }

  /** One MCP request in the modern era, with the headers that mirror it. */
  modern(method, params, { capabilities = {}, headers, ...options } = {}) {
    const _meta = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: capabilities };
    headers = { "mcp-protocol-version": MODERN, "mcp-method": method, "mcp-name": params?.name, ...headers };
    return this.rpc(method, { ...params, _meta }, { headers, ...options });
  }

  async tools(path) {
    return (await this.rpc("tools/list", {}, { path })).json.result.tools.map(({ name }) => name);
  }

  /** Over MCP. The result's text, or the protocol error as "code message". */
  async use(name, input, options) {
    const { result, error } = (await this.rpc("tools/call", { name, arguments: input }, options)).json;
    return error ? `${error.code} ${error.message}` : result.content[0].text;
  }

  /** Over the token API. */
  call(tool, input, options) {
    return this.post(CALL, { tool, arguments: input }, options);
  }

  query(query, more, options) {
    return this.call("db_run_query", { id: "shop", query, ...more }, options);
  }

  /** As a session. The new token's holder has its `id` and `client`. */
  async mint(caps = READING, more) {
    const { status, text, json } = await this.post(CLIENTS, { clientName: "Agent", caps, ...more });
    assert.equal(status, 201, text);
    return new Caller(this.url, json.token, { id: json.client.id, client: json.client });
  }
}

/** A running `keylend serve`. As a `Caller` it is a guest. */
export class Serving extends Caller {
  #child;
  #clients = [];
  stderr = "";

  /** In a new `Host`, made with `options`, that has the sample shop. Its memory and processor time are capped. */
  static async for(t, { flags, ...options } = {}) {
    const host = await Host.for(t, options);
    host.shop = (await host.must("source add sample")).path;
    const serving = await Serving.start(t, host, flags);
    cap(serving.pid);
    return serving;
  }

  /** In any scratch home, until the test `t` ends. With other `words`, any command that prints its URL first. */
  static async start(t, host, flags = [], words = ["serve"]) {
    const serving = Object.assign(new Serving(), { host, window: host.window });
    const child = spawn(KEYLEND, [...words, "--listen", "127.0.0.1:0", ...flags], { cwd: host.home, env: host.env });
    [serving.#child, serving.pid] = [child, child.pid];
    serving.exited = once(child, "exit").then(([status]) => status);
    child.stderr.on("data", (text) => (serving.stderr += text));
    host.closing?.(serving);
    t.after(() => serving.close());
    const failed = once(child, "close").then(() => Promise.reject(new Error(`It stopped: ${serving.stderr}`)));
    [serving.url] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
    return serving;
  }

  as(token, more) {
    return new Caller(this.url, token, more);
  }

  /** With a token from the server's own command line. */
  async agent(terms = "--preset read") {
    const { token, client } = await this.host.jsonAsync(`mcp clients create --name Agent ${terms}`);
    return this.as(token, { id: client.id });
  }

  async session(name = "Owner", terms = "") {
    const { token, id } = await this.host.jsonAsync(`sessions create --name ${name} ${terms}`.trim());
    return this.as(token, { id });
  }

  /** The official client, which has a token if it is given its holder. */
  async connect({ token } = {}, { era = "modern", path = "/mcp", capabilities } = {}) {
    const client = new Client(
      { name: "test", version: "1" },
      { versionNegotiation: { mode: ERAS[era] }, capabilities },
    );
    this.#clients.push(client);
    const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
    await client.connect(new StreamableHTTPClientTransport(new URL(path, this.url), { requestInit }));
    return client;
  }

  /** Another database, with orders of its own. */
  addDatabase(name) {
    sql(join(this.host.home, `${name}.db`), "CREATE TABLE orders (id INTEGER PRIMARY KEY)");
    return this.host.jsonAsync(`source add sqlite ${name}.db --name ${name}`);
  }

  /** Those of `ids` that the shop's orders really have. */
  orders(...ids) {
    return sql(this.host.shop, `SELECT id FROM orders WHERE id IN (${ids}) ORDER BY id`).map(({ id }) => id);
  }

  /** Resolves with the exit status. */
  stop(signal = "SIGTERM") {
    this.#child.kill(signal);
    return this.exited;
  }

  async close() {
    await Promise.all(this.#clients.splice(0).map((client) => client.close()));
    await this.stop("SIGKILL");
  }
}
