// The stand-in on Streamable HTTP.

import { MODERN } from "./exact.mjs";
import { answer, Site } from "./site.mjs";
import { StandIn } from "./stand-in.mjs";

const SESSION = "mcp-session-id";

export class Hosted extends StandIn {
  site = new Site((request, response) => this.#serve(request, response));
  /** Legacy sessions, by id. Clearing it makes them expire. */
  sessions = new Map();
  #lastSession = 0;

  async open() {
    await this.site.open();
    this.url = `${this.site.origin}/mcp`;
    /** What `source add server` needs in order to reach it. */
    this.way = ["--url", this.url];
  }

  close() {
    this.site.close();
  }

  #serve({ method, headers, body }, response) {
    const message = body ? JSON.parse(body) : {};
    const peer =
      this.era === "modern" ? this.#checkMirroring(message, headers) : this.#peer(message, headers, response);
    if (!peer) return;
    if (method === "DELETE") return (this.sessions.delete(headers[SESSION]), answer(response, 200));
    if (method === "GET") return (peer.send = events(response));
    this.#require(/application\/json.*text\/event-stream/.test(headers.accept), "accepts both kinds of reply", headers);

    // A reply is plain JSON unless the script says `streams`, or something else has to go first.
    let stream;
    const send = (line, isLast) => {
      if (isLast && !stream && !this.streams) return response.setHeader("content-type", "application/json").end(line);
      (stream ??= events(response))(line);
      if (isLast) response.end();
    };
    this.receive(body, { peer, send, headers, response, hasHungUp: () => response.destroyed });
    if (message.id === undefined || !message.method) answer(response, 202);
  }

  #peer({ method }, headers, response) {
    if (method === "initialize") {
      const id = `session-${++this.#lastSession}`;
      response.setHeader(SESSION, id);
      return this.sessions.set(id, {}).get(id);
    }
    const error = { code: -32000, message: "Bad Request: No valid session ID provided" };
    const peer = this.sessions.get(headers[SESSION]);
    if (peer) this.#require(headers["mcp-protocol-version"] === "2025-11-25", "names its version", headers);
    else answer(response, headers[SESSION] ? (this.expiryStatus ?? 404) : 400, { jsonrpc: "2.0", id: null, error });
    return peer;
  }

  #checkMirroring({ method, params }, headers) {
    const name = headers["mcp-name"]?.replace(/^=\?base64\?(.*)\?=$/, (_, it) => Buffer.from(it, "base64").toString());
    const mirrored = [headers["mcp-protocol-version"], headers["mcp-method"], name, headers[SESSION]];
    const expected = [MODERN, method, params?.name ?? params?.uri, undefined];
    this.#require(String(mirrored) === String(expected), "mirrors its body", headers);
    return {};
  }

  #require(isMet, rule, headers) {
    if (!isMet) this.complaints.push(`a request ${rule}: ${JSON.stringify(headers)}`);
  }
}

/** Starts a stream of events. Returns a function that sends one, after any other `fields`. */
export function events(response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return (data, fields = "") => response.write(`: a comment\r\n${fields}event: message\r\ndata: ${data}\r\n\r\n`);
}
