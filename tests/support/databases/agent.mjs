// An AI app, played by the official MCP client.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { KEYLEND } from "../programs.mjs";

export class Agent {
  #client = new Client({ name: "agent", version: "1" });
  #closed = new Promise((resolve) => (this.#client.onclose = resolve));

  /** `wrapper` is a command that runs the rest of its arguments in its own place. */
  static async for(t, id, env, wrapper = []) {
    const [agent, [command, ...args]] = [new Agent(), [...wrapper, KEYLEND, "mcp", "--client", id]];
    const transport = new StdioClientTransport({ command, args, env, stderr: "ignore" });
    await agent.#client.connect(transport);
    Object.defineProperty(agent, "pid", { get: () => transport.pid });
    t.after(() => agent.kill());
    return agent;
  }

  /** The result's text. */
  async call(name, args, options) {
    return (await this.#client.callTool({ name, arguments: { id: "shop", ...args } }, options)).content[0].text;
  }

  query(query, options) {
    return this.call("db_run_query", { query }, options);
  }

  kill() {
    if (this.pid) process.kill(this.pid, "SIGKILL");
    return this.#closed;
  }
}
