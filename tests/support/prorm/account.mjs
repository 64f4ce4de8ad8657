// One account's resources, and the rules that both the API and the Worker apply to a tool call.

import { createHmac, randomBytes } from "node:crypto";
import { runQuery } from "./queries.mjs";
import { Refusal, Violation } from "./refusal.mjs";
import { ACCOUNT_TOOLS, USER_CAPS } from "./registry.mjs";

export const TEAM = "7c1d5a90-2f4b-4e8a-9b63-0d5e8f7a1c24";
export const BINDING_SECRET = "binding-secret-for-no-one";
const CONFIRM_WINDOW_MS = 120_000;

/** Twelve, of which every fourth is cancelled. */
const orders = () =>
  Array.from({ length: 12 }, (_, at) => ({
    id: at + 1,
    status: at % 4 === 3 ? "cancelled" : "paid",
    total: 10 + at * 5,
  }));

const summary = ({ id, name }) => ({ id, name });

export class Account {
  caps = [...USER_CAPS];
  tools = [...ACCOUNT_TOOLS];
  steppedUp = true;
  databases = [
    { id: "shop", name: "shop", tables: { orders: orders() } },
    { id: "blog", name: "blog", tables: { posts: [{ id: 1, title: "Hello" }] } },
  ];
  stores = [{ id: "cache", name: "cache" }];
  teams = [{ uuid: TEAM, name: "Design" }];
  /** Every confirmation token handed out. */
  confirmations = [];
  #key = randomBytes(32);

  /** `client` is a delegated token's row; without one, the caller is the session. */
  capsOf(client) {
    return client ? client.caps.filter((cap) => this.caps.includes(cap)) : this.caps;
  }

  toolsOf(client) {
    const [caps, lock] = [this.capsOf(client), client?.resource];
    return this.tools.filter(
      (tool) =>
        tool.needs.some((cap) => caps.includes(cap)) &&
        !tool.staff &&
        !(client && tool.stepUp) &&
        (!lock || tool.actsOn === lock.kind || tool.needs.includes("catalog:read")),
    );
  }

  /** Returns the arguments to run with, or throws the refusal. */
  admit(client, name, { confirm, ...args }) {
    const tool = this.toolsOf(client).find((one) => one.name === name);
    if (!tool || (client?.resource && tool.actsOn && args.id !== client.resource.id)) {
      throw new Refusal(404, "tool_not_found", `No such tool: ${name}`);
    }
    const forbidden = ["keylend_confirm", ...(name === "prorm_add_access_rule" ? ["force", "enforceNow"] : [])];
    const smuggled = forbidden.find((key) => key in args);
    if (smuggled) throw new Violation(`${name} was sent "${smuggled}"`);
    if (confirm !== undefined && !this.confirmations.includes(confirm)) {
      throw new Violation(`${name} was sent a confirmation that the service never issued`);
    }
    const missing = tool.takes.find((key) => !key.endsWith("?") && args[key] === undefined);
    if (missing) throw new Refusal(400, "invalid_arguments", `${missing} is required`);
    if (name === "prorm_run_query") {
      const needed = args.query.select ? "data:read" : "data:write";
      if (!this.capsOf(client).includes(needed)) throw new Refusal(403, "capability_missing", `needs ${needed}`);
    }
    if (tool.stepUp && !this.steppedUp) throw new Refusal(401, "step_up_required", "Run `prorm step-up`, then retry.");
    if (tool.destructive) this.#requireConfirmation(client, name, args, confirm);
    return args;
  }

  #requireConfirmation(client, tool, args, given) {
    const now = Math.floor(Date.now() / CONFIRM_WINDOW_MS);
    const [confirm, previous] = [now, now - 1].map((window) =>
      createHmac("sha256", this.#key)
        .update(JSON.stringify([client?.id, tool, args, window]))
        .digest("base64url")
        .slice(0, 32),
    );
    if (given === confirm || given === previous) return;
    this.confirmations.push(confirm);
    const message = `confirmation required: call again with confirm "${confirm}"`;
    throw new Refusal(428, "confirmation_required", message, { tool, confirm, expiresIn: 120 });
  }

  run(client, name, args) {
    const { actsOn } = this.tools.find((tool) => tool.name === name);
    const shelf = { database: this.databases, store: this.stores }[actsOn];
    const resource = shelf?.find(({ id }) => id === args.id);
    if (shelf && !resource) throw new Refusal(404, "not_found", `No such ${actsOn}: ${args.id}`);

    switch (name.replace("prorm_", "")) {
      case "whoami":
        return { email: "ada@example.test", caps: this.capsOf(client) };
      case "list_databases":
        return { databases: this.databases.map(summary) };
      case "list_stores":
        return { stores: this.stores.map(summary) };
      case "list_teams":
        return { teams: this.teams };
      case "get_database":
      case "get_store":
        return summary(resource);
      case "create_database":
        this.databases.push({ id: args.name, name: args.name, tables: {} });
        return summary(this.databases.at(-1));
      case "delete_database":
      case "delete_store":
        shelf.splice(shelf.indexOf(resource), 1);
        return { deleted: args.id };
      case "run_query":
        return runQuery(resource.tables, args.query);
      case "issue_passwordless_binding":
        // Stripping these is left to whoever relays the answer.
        return { ticket: "enrol-1", secret: BINDING_SECRET, binding: { id: "b1", secret: BINDING_SECRET } };
      default:
        return { ok: true, tool: name };
    }
  }
}
