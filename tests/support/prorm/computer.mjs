// A scratch home with a stand-in to talk to, and no way to reach the real service or the real keychain.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Keyring } from "../keyring.mjs";
import { Scratch } from "../scratch.mjs";
import { Desk } from "./desk.mjs";
import { DOCS_TOOLS } from "./docs.mjs";
import { Prorm } from "./service.mjs";

export { until } from "../../window/support/until.mjs";

export const MINT = { method: "POST", path: "/security/mcp/clients" };
export const REVOKE = { method: "DELETE" };
export const LISTING = { path: "/security/mcp/capabilities" };
export const CALL = { path: "/security/mcp/call" };
export const DOCS = { path: "/mcp/docs" };

export const orders = (query) => ["prorm_run_query", { id: "shop", query }];
export const READ_ONE = orders({ select: { from: "orders", limit: 1 } });
export const ONE_ORDER = '{"rows":[{"id":1,"status":"paid","total":10}]}';
export const ADD_ONE = orders({ insert: { into: "orders", rows: [{ status: "new", total: 1 }] } });
export const DELETE_CANCELLED = orders({ delete: { from: "orders", where: { status: "cancelled" } } });

export const bearer = (token) => `Bearer ${token}`;
export const names = (things) => things.map(({ name }) => name).sort();
export const routes = (requests) => [...new Set(requests.map(({ method, path }) => `${method} ${path}`))].sort();

/** The sorted names of the account tools that a server lists. */
export async function accountTools(server) {
  const docs = names(DOCS_TOOLS);
  return (await server.tools()).filter((name) => name.startsWith("prorm_") && !docs.includes(name)).sort();
}

export class Computer extends Scratch {
  #t;

  /** With no account stored. `options` are those of `Prorm.start`. */
  static async for(t, options) {
    const computer = new Computer();
    t.after(() => computer.close());
    const prorm = await Prorm.for(t, options);
    Object.assign(computer, { prorm, computer });
    computer.#t = t;
    Object.assign(computer.env, {
      PRORM_API_URL: prorm.api,
      PRORM_MCP_URL: prorm.mcp,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(computer.home, "no-bus")}`,
    });
    return computer;
  }

  /** With an unlocked keychain. */
  static async withKeyring(t) {
    const computer = await Computer.for(t);
    computer.keyring = await Keyring.for(t);
    Object.assign(computer.env, computer.keyring.env);
    return computer;
  }

  /** With the stand-in's session stored as the account. */
  static async signedIn(t) {
    const computer = await Computer.withKeyring(t);
    const { status, stderr } = await computer.addAccount(computer.prorm.session);
    assert.equal(status, 0, stderr);
    return computer;
  }

  addAccount(input, { api, mcp } = this.prorm) {
    return this.runAsync(["source", "add", "prorm", "--api-url", api, "--mcp-url", mcp], { input });
  }

  /** Connects Claude Desktop. Returns the id of its access here, and the service's row for its token. */
  async connect(terms = "--preset read") {
    const { client } = await this.jsonAsync(`connect claude-desktop ${terms}`);
    return { id: client.id, row: this.prorm.clients.at(-1) };
  }

  /** A server on `PRORM_TOKEN`, which is a new delegated token with these terms. */
  async serveDelegated(terms, env) {
    const { token, client } = this.prorm.mint(terms);
    return { server: await this.serve("mcp", { PRORM_TOKEN: token, ...env }), token, client };
  }

  /** A server on `PRORM_TOKEN`, which is the session. */
  serveSession(words = "mcp", env = {}) {
    return this.serve(words, { PRORM_TOKEN: this.prorm.session, ...env });
  }

  /** The tokens in the keychain, sorted. */
  async keptTokens() {
    return (await this.keyring.secrets()).map((secret) => JSON.parse(secret).token).sort();
  }

  desk() {
    return Desk.for(this.#t, this.state);
  }

  /** For programs started from now on. Returns a function that sets their clock ahead, as a long sleep does. */
  fakeClock() {
    const file = join(this.home, "clock");
    const setAhead = (hours) => {
      writeFileSync(`${file}.new`, `+${hours}h`);
      renameSync(`${file}.new`, file);
    };
    setAhead(0);
    Object.assign(this.env, {
      // Not asked of `faketime`, which fails when a killed process with its pid has left a semaphore.
      LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
    });
    return setAhead;
  }

  files(folder = this.home) {
    const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  }

  /** That no credential of the service is in any file here, or in any of `texts`. */
  assertNoSecrets(...texts) {
    const secrets = [...this.prorm.sessions, ...this.prorm.clients.map(({ token }) => token)];
    const places = [...this.files().map((path) => [path, readFileSync(path)]), ...texts.map((text) => [text, text])];
    for (const [place, content] of places) {
      assert.ok(!secrets.some((secret) => content.includes(secret)), `a secret is in ${place}`);
    }
  }
}
