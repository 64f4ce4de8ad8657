// A server made with the official v2 library, which speaks only the modern era.

import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function make({ era }) {
  const server = new McpServer({ name: "modern", version: "1" });
  const inputSchema = fromJsonSchema({ type: "object", properties: { word: { type: "string" } }, required: ["word"] });
  server.registerTool("shout", { inputSchema, annotations: { readOnlyHint: true } }, ({ word }) => ({
    content: [{ type: "text", text: `${word.toUpperCase()} in the ${era} era` }],
  }));
  return server;
}

serveStdio(make, { legacy: "reject" });
