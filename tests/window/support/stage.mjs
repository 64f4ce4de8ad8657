// One person's computer: a scratch home with Claude Desktop's folder in it, a desktop, and Keylend.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DESKTOP_PROGRAM } from "../../support/programs.mjs";
import { Scratch } from "../../support/scratch.mjs";
import { Desktop } from "./desktop.mjs";
import { APPROVAL, ApprovalPage, MAIN, Page } from "./page.mjs";
import { WebDriver } from "./webdriver.mjs";

export class Stage extends Scratch {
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
    super();
    mkdirSync(dirname(this.config), { recursive: true });
    this.desktop = new Desktop({ ...this.env, ...env });
  }

  /** Opens the app under WebDriver. */
  async launch() {
    // A copy that starts while another is still ending hands over to it, and WebDriver then waits for ever.
    await this.main?.gone();
    this.#driver = await WebDriver.start(this.desktop, DESKTOP_PROGRAM, []);
    this.main = new Page(this.desktop, this.#driver, MAIN);
    this.approval = new ApprovalPage(this.desktop, this.#driver, APPROVAL);
    return this;
  }

  settings() {
    return JSON.parse(readFileSync(this.config, "utf8"));
  }

  /** Those of Keylend's own files that have this text in them. */
  filesHolding(text) {
    const files = readdirSync(this.state, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    return files.map((file) => join(file.parentPath, file.name)).filter((path) => readFileSync(path).includes(text));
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

  /** Ends the AI apps and the app that `launch` opened. */
  async quit() {
    await Promise.all(this.#clients.splice(0).map((client) => client.close()));
    await this.#driver?.stop();
  }

  async close() {
    await this.quit();
    await this.desktop.stop();
    await super.close();
  }
}
