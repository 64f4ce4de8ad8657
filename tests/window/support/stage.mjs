// One person's computer: a scratch home with Claude Desktop's folder in it, a desktop, and Keylend.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Desktop } from "./desktop.mjs";
import { APPROVAL, MAIN, Page } from "./page.mjs";
import { WebDriver } from "./webdriver.mjs";

const BIN = resolve(process.env.KEYLEND_BIN_DIR ?? join(import.meta.dirname, "../../../target/debug"));
export const DESKTOP_PROGRAM = join(BIN, "keylend-desktop");

export function sql(path, statement) {
  return JSON.parse(
    execFileSync("sqlite3", ["-json", "-cmd", ".timeout 5000", path, statement], { encoding: "utf8" }) || "[]",
  );
}

export class Stage {
  #clients = [];
  #driver;

  /** Closed when the test `t` ends. */
  static async for(t) {
    const stage = new Stage();
    t.after(() => stage.close());
    await stage.desktop.start();
    return stage;
  }

  constructor(env = {}) {
    this.home = mkdtempSync(join(tmpdir(), "keylend-"));
    this.state = join(this.home, ".keylend");
    this.config = join(this.home, ".config/Claude/claude_desktop_config.json");
    mkdirSync(dirname(this.config), { recursive: true });
    this.desktop = new Desktop({ HOME: this.home, PATH: process.env.PATH, ...env });
  }

  /** Opens the app under WebDriver. */
  async launch() {
    this.#driver = await WebDriver.start(this.desktop, DESKTOP_PROGRAM, []);
    const [main, approval] = [MAIN, APPROVAL].map((title) => new Page(this.desktop, this.#driver, title));
    return Object.assign(this, { main, approval });
  }

  keylend(...args) {
    return this.desktop.run(join(BIN, "keylend"), ...args);
  }

  async json(...args) {
    return JSON.parse(await this.keylend(...args, "--json"));
  }

  settings() {
    return JSON.parse(readFileSync(this.config, "utf8"));
  }

  /** The official client, started from an entry with as bare an environment as an AI app gives: no display, no bus. */
  async startClaude({ command, args, env } = this.settings().mcpServers.keylend) {
    const client = new Client({ name: "claude-ai", version: "1.0.0" });
    this.#clients.push(client);
    await client.connect(
      new StdioClientTransport({ command, args, env: { HOME: this.home, ...env }, stderr: "ignore" }),
    );
    const call = async (name, args, options) => {
      const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 120_000, ...options });
      return { text: result.content[0].text, isError: result.isError === true };
    };
    return {
      call,
      query: (id, query, more, options) => call("db_run_query", { id, query, ...more }, options),
      tools: async () => (await client.listTools()).tools.map((tool) => tool.name),
      quit: () => client.close(),
    };
  }

  async close() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.desktop.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
