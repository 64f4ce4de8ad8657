// A scratch home with an approval desk, and AI apps whose answers are taken apart.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KEYLEND } from "./programs.mjs";
import { Desk } from "./prorm/desk.mjs";
import { Scratch } from "./scratch.mjs";

export const ERAS = { legacy: "legacy", modern: { pin: "2026-07-28" } };

export class Lender extends Scratch {
  #clients = [];

  /** With no source. Removed when the test `t` ends. */
  static async bare(t) {
    const lender = new this();
    lender.desk = await Desk.for(t, lender.state);
    t.after(() => lender.close());
    return lender;
  }

  /** Returns the file's whole path. */
  save(name, contents) {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  }

  /** The official client if an `era` is given, and otherwise a `Wire`. */
  async connect(args, era) {
    if (!era) {
      const wire = await this.serve(args);
      const call = async (name, input) => {
        const { result, error } = await wire.request("tools/call", { name, arguments: input });
        return result ?? { error };
      };
      return { wire, call, list: async () => (await wire.request("tools/list")).result.tools };
    }
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: ERAS[era] } });
    this.#clients.push(client);
    await client.connect(new StdioClientTransport({ command: KEYLEND, args, env: this.env, stderr: "ignore" }));
    // It checks results against the output schemas that it has seen.
    const { tools } = await client.listTools();
    return { call: (name, input) => client.callTool({ name, arguments: input }), list: async () => tools };
  }

  async close() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await super.close();
  }
}
