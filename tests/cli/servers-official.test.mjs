// The official servers, through Keylend, with the official clients.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, test } from "node:test";
import { KEYLEND } from "../support/programs.mjs";
import { Host } from "../support/servers/host.mjs";

const { resolve } = createRequire(import.meta.url);
const official = (name) => resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
const ME = { name: "test", version: "1" };
const capabilities = { elicitation: { form: {} } };
const v2 = (mode) => [new Client(ME, { capabilities, versionNegotiation: { mode } }), StdioClientTransport];

for (const [version, make, question] of [
  ["v1", () => [new ClientV1(ME, { capabilities }), TransportV1], ElicitRequestSchema],
  ["v2", () => v2({ pin: "2026-07-28" }), "elicitation/create"],
]) {
  /** Adds the server that `script` starts, with no prefix. `say` calls a tool, and returns all its text. */
  async function through(t, script, flags = []) {
    const host = await Host.for(t);
    const folder = join(host.home, "files");
    mkdirSync(folder);
    const way = [...flags.map((flag) => flag.replace("~", folder)), "--", process.execPath, ...script(folder)];
    const { server } = await host.must(["source", "add", "server", "--name", "official", "--prefix", "", ...way]);
    const { client: access } = await host.must("mcp clients create --name Agent --preset write");
    const [client, Transport] = make();
    host.closing(client);
    await client.connect(new Transport({ command: KEYLEND, args: ["mcp", "--client", access.id], env: host.env }));
    // Having listed them, the client checks each result against its tool's output schema.
    await client.listTools();
    const say = async (name, args = {}) =>
      (await client.callTool({ name, arguments: args })).content.map(({ text }) => text).join(" ");
    return { window: host.window, folder, server, client, say };
  }

  describe(`with the ${version} client`, { concurrency: 2 }, () => {
    test("filesystem: a write is refused, then approved, and the disk shows each", async (t) => {
      const { window, folder, server, say } = await through(t, (folder) => [official("filesystem"), folder]);
      assert.deepEqual([server.looks, server.adds, server.changes], [10, 1, 3]);
      const file = { path: join(folder, "note.txt"), content: "Dear Zoë,\r\n" };
      window.decide = () => "decline";
      assert.match(await say("write_file", file), /^declined:/);
      assert.ok(!existsSync(file.path));
      window.decide = () => "approve";
      await say("write_file", file);
      assert.equal(readFileSync(file.path, "utf8"), file.content);
      assert.equal(await say("read_text_file", { path: file.path }), file.content);
      assert.equal(window.prompts.length, 2);
    });

    test("memory: adding doesn't ask, and deleting does", async (t) => {
      const flags = ["--env", "MEMORY_FILE_PATH=~/memory.jsonl"];
      const { window, folder, say } = await through(t, () => [official("memory")], flags);
      const kept = () => [readFileSync(join(folder, "memory.jsonl"), "utf8").includes("Ann"), window.prompts.length];
      await say("create_entities", { entities: [{ name: "Ann", entityType: "person", observations: [] }] });
      assert.match(await say("read_graph"), /Ann/);
      assert.deepEqual(kept(), [true, 0]);
      await say("delete_entities", { entityNames: ["Ann"] });
      assert.deepEqual(kept(), [false, 1]);
    });

    test("everything: tools, prompts, resources, completion and questions", async (t) => {
      const { client, say } = await through(t, () => [official("everything"), "stdio"]);
      assert.match(client.getInstructions(), /From the server Official/);
      assert.equal(await say("echo", { message: "hi" }), "Echo: hi");
      assert.match(await say("get-structured-content", { location: "Chicago" }), /temperature/);
      const { messages } = await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
      assert.match(messages[0].content.text, /Oslo/);
      const ref = { type: "ref/prompt", name: "completable-prompt" };
      const { completion } = await client.complete({ ref, argument: { name: "department", value: "Eng" } });
      assert.deepEqual(completion.values, ["Engineering"]);
      const [{ uri }] = (await client.listResources()).resources;
      assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
      client.setRequestHandler(question, () => ({ action: "accept", content: { name: "Ann" } }));
      assert.match(await say("trigger-elicitation-request"), /Name: Ann/);
      assert.doesNotMatch(await say("keylend_whoami"), /withheld/);
    });

    test("a v2 server is spoken to in the modern era", async (t) => {
      const { say } = await through(t, () => [resolve("../support/servers/official-v2.mjs")]);
      assert.equal(await say("shout", { word: "hi" }), "HI in the modern era");
    });
  });
}
