// An MCP server that takes next to no time itself. Its argument is how many tools it has.

import { createInterface } from "node:readline";

const property = (name) => [name, { type: "string", description: `The ${name} of the record that is looked for.` }];
const tool = (name) => ({
  name,
  description: `${name}: finds the records that match, and returns them newest first. `.repeat(4),
  inputSchema: { type: "object", properties: Object.fromEntries(["owner", "title", "state", "label"].map(property)) },
  annotations: { readOnlyHint: true },
});
const row = (_, id) => ({ id, status: "paid", total: id * 1.25, placed: "2027-01-04" });
const names = Array.from({ length: process.argv[2] }, (_, index) => ["small", "rows"][index] ?? `tool_${index}`);

const RESULTS = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "quick" } },
  "tools/list": { tools: names.map(tool) },
  small: { content: [{ type: "text", text: "ok" }] },
  rows: { content: [], structuredContent: { rows: Array.from({ length: 16_000 }, row) } },
};
const ready = new Map(Object.entries(RESULTS).map(([key, result]) => [key, `"result":${JSON.stringify(result)}`]));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const outcome = ready.get(params?.name ?? method) ?? '"error":{"code":-32601,"message":"No such method"}';
  if (id !== undefined) process.stdout.write(`{"jsonrpc":"2.0","id":${id},${outcome}}\n`);
}
