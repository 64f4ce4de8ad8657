// Builds HTTP requests ahead of time, and has mcp-probe send them over 64 keep-alive connections.

import { execFile } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { PROBE } from "../compare/programs.mjs";

export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";
export const ACCEPTS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
const MODERN_META = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** The whole text of a POST. */
export function post(url, headers, body) {
  const { host, pathname } = new URL(url);
  const fields = Object.entries({ Host: host, ...headers, "Content-Length": Buffer.byteLength(body) });
  return `POST ${pathname} HTTP/1.1\r\n${fields.map((field) => `${field.join(": ")}\r\n`).join("")}\r\n${body}`;
}

/** `call` gives a tool's name, its arguments and its answer's text for a number, which differs from call to call. */
export function toolCall(index, call, version) {
  const [name, args, answer] = call(((index * 556_243) % 900_000) + 1);
  // All of one length, so that none is the start of another.
  const id = 100_000_000 + index;
  const params = { name, arguments: args, _meta: version === MODERN ? MODERN_META : undefined };
  const mirrored = version === MODERN && { "Mcp-Method": "tools/call", "Mcp-Name": name };
  return {
    headers: { ...ACCEPTS, "MCP-Protocol-Version": version, ...mirrored },
    body: JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params }),
    expected: [`"id":${id}`, answer],
  };
}

/** `build(index)` gives a whole request, then the texts that its answer must hold. */
export function writeRequests(file, count, build) {
  writeFileSync(file, "", { mode: 0o600 });
  for (let from = 0; from < count; from += 1000) {
    const line = (_, offset) => `${JSON.stringify(build(from + offset))}\n`;
    appendFileSync(file, Array.from({ length: Math.min(1000, count - from) }, line).join(""));
  }
  return file;
}

/** `options` are those of `mcp-probe load`. With `calls` no more than the file holds, no request is sent twice. */
export async function load(url, file, options) {
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  const { stdout } = await promisify(execFile)(PROBE, ["load", new URL(url).port, file, ...flags]);
  return JSON.parse(stdout);
}
