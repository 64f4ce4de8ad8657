// A small MCP server for AI apps' settings to name. It tells what it was started with, without giving a key away.

import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

const tool = (name, readOnlyHint) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint } });
const tools = [tool("read", !process.argv.includes("--unmarked")), tool("erase", false)];
const key = createHash("sha256").update(process.env.NOTES_KEY ?? "");
const text = JSON.stringify({ key: key.digest("hex"), args: process.argv.slice(2) });

const RESULTS = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "n", version: "1" } },
  ping: {},
  "tools/list": { tools },
  "tools/call": { content: [{ type: "text", text }] },
};

export function answer(id, method) {
  const outcome = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: "Unknown" } };
  return JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
}

if (process.argv[1] === import.meta.filename) {
  createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (id !== undefined) console.log(answer(id, method));
  });
}
