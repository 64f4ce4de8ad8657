// A stand-in for prorm's API and remote MCP server, written from their documentation. It is strict: a request that a
// correct client would never make is a violation, and fails the test when it ends.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { Account } from "./account.mjs";
import { answerAsApi } from "./api.mjs";
import { DOCS_TOOLS, PROMPTS } from "./docs.mjs";
import { Origin } from "../origin.mjs";
import { Refusal, Violation } from "./refusal.mjs";
import { Tokens } from "./tokens.mjs";
import { answerAsWorker } from "./worker.mjs";

export const newSession = () => `eyJhbGciOiJIUzI1NiJ9.${randomBytes(24).toString("base64url")}.c2lnbmVk`;

/** Faults for `Prorm.fail`. Any other is an answer: `{ status, headers?, body? }`. */
export const HANG = Symbol("never answer");
export const DROP = Symbol("close the connection without acting");
export const ACT_THEN_DROP = Symbol("act, then close the connection");
export const refusal = (status, error, headers) => ({ status, headers, body: new Refusal(status, error).body });

export class Prorm {
  account = new Account();
  tokens = new Tokens(this.account);
  session = newSession();
  /** The bearers that are signed in. */
  sessions = [this.session];
  docsTools = [...DOCS_TOOLS];
  prompts = [...PROMPTS];
  /** Whether the Worker answers with an event stream instead of JSON. */
  streams = false;
  /** Whether the Worker takes delegated tokens, as it does from `mcp-remote`. Keylend must never send it one. */
  servesHostedAssistants = false;
  keepsRecords = true;

  /** Everything received: `{ origin, method, path, authorization, headers, text, body, rpc, tool, args, isOpen }`. */
  requests = [];
  /** The account tools that took effect: `{ tool, args, client }`. A session's have no client. */
  performed = [];
  violations = [];
  #faults = new Set();
  #origins = [];

  /** Closed, and checked for violations, when the test `t` ends. */
  static async for(t, options) {
    const prorm = await Prorm.start(options);
    t.after(() => prorm.close());
    // A hook that throws stops the later ones, so the check waits behind those that clean up.
    t.after(() => t.after(() => assert.deepEqual(prorm.violations, [])));
    return prorm;
  }

  /** `tls` is `{ key, cert }`. With `oneOrigin`, the API and the Worker share an address. */
  static async start({ tls, oneOrigin = false } = {}) {
    const prorm = new Prorm();
    for (const name of oneOrigin ? ["both"] : ["api", "mcp"]) {
      prorm.#origins.push(await Origin.open((incoming, out) => prorm.#receive(name, incoming, out), tls));
    }
    prorm.api = prorm.#origins[0].url;
    prorm.mcp = prorm.#origins.at(-1).url;
    return prorm;
  }

  /** Every delegated token's row, oldest first. A row's `token` is its secret. */
  get clients() {
    return this.tokens.clients;
  }

  /** The rows that are neither revoked nor expired. */
  get live() {
    return this.tokens.live;
  }

  /** A token made elsewhere, such as in the console: `{ token, client }`. */
  mint(terms) {
    return this.tokens.mint({ clientName: "Elsewhere", caps: ["resource:read", "data:read"], ...terms });
  }

  rows(database, table) {
    return this.account.databases.find(({ id }) => id === database).tables[table];
  }

  /** The requests that match: by a function, or by fields such as `{ method, path, rpc, tool }`. */
  received(match) {
    return this.requests.filter(matcher(match));
  }

  /** Meets the next `times` matching requests with `fault`. Returns a function that ends it. */
  fail(match, fault, times = Infinity) {
    const entry = { matches: matcher(match), fault, times };
    this.#faults.add(entry);
    return () => this.#faults.delete(entry);
  }

  /** Connections are refused until `goOnline`. */
  goOffline() {
    for (const origin of this.#origins) origin.goOffline();
  }

  async goOnline() {
    await Promise.all(this.#origins.map((origin) => origin.goOnline()));
  }

  close() {
    for (const origin of this.#origins) origin.close();
  }

  perform(client, tool, given) {
    if (typeof given !== "object" || given === null) throw new Violation(`${tool}: the arguments are not an object`);
    const args = this.account.admit(client, tool, given);
    const answer = this.account.run(client, tool, args);
    if (this.keepsRecords) this.performed.push({ tool, args, client });
    return answer;
  }

  #receive(origin, incoming, out) {
    let text = "";
    incoming.setEncoding("utf8");
    incoming.on("data", (chunk) => (text += chunk));
    incoming.on("end", () => {
      const request = describeRequest(origin, incoming, text);
      if (this.keepsRecords) this.requests.push(request);
      const fault = this.#faultFor(request);
      if (fault === HANG) return;
      if (fault === ACT_THEN_DROP) this.#answer(request);
      if (fault === ACT_THEN_DROP || fault === DROP) return void incoming.socket.destroy();
      send(out, fault ?? this.#answer(request));
    });
  }

  #faultFor(request) {
    for (const entry of this.#faults) {
      if (!entry.matches(request)) continue;
      if (--entry.times === 0) this.#faults.delete(entry);
      return entry.fault;
    }
  }

  #answer(request) {
    try {
      if (request.method === "POST" && !request.headers["content-type"]?.startsWith("application/json")) {
        throw new Violation(`${request.path}: the body is not declared as JSON`, 415);
      }
      return (request.origin === "mcp" ? answerAsWorker : answerAsApi)(this, request);
    } catch (error) {
      if (error instanceof Violation) this.violations.push(`${error.body.error}: ${error.message}`);
      if (!(error instanceof Refusal)) throw error;
      const headers = error.status === 401 ? { "www-authenticate": `Bearer error="${error.body.error}"` } : {};
      return { status: error.status, headers, body: error.body };
    }
  }
}

function describeRequest(origin, { method, url: path, headers, socket }, text) {
  if (origin === "both") origin = path.startsWith("/mcp") ? "mcp" : "api";
  const body = parse(text);
  const call = body?.method === "tools/call" ? body.params : body;
  const [rpc, tool, args] = [body?.method, call?.tool ?? call?.name, call?.arguments];
  const isOpen = () => !socket.destroyed;
  return { origin, method, path, authorization: headers.authorization, headers, text, body, rpc, tool, args, isOpen };
}

function parse(text) {
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    return text;
  }
}

function matcher(match) {
  if (typeof match === "function") return match;
  return (request) => Object.entries(match).every(([field, value]) => request[field] === value);
}

function send(out, { status = 200, headers, body = "" }) {
  const [type, text] = typeof body === "string" ? ["text/html", body] : ["application/json", JSON.stringify(body)];
  const about = text && { "content-type": type, "content-length": Buffer.byteLength(text) };
  out.writeHead(status, { ...about, ...headers }).end(text);
}
