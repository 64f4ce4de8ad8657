// A scratch home with a small shop on any engine, an approval desk, and the database's own view of its rows.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { until } from "../../window/support/until.mjs";
import { ENGINES } from "../engines/index.mjs";
import { mariadb } from "../engines/mariadb.mjs";
import { postgres } from "../engines/postgres.mjs";
import { Desk } from "../prorm/desk.mjs";
import { Scratch } from "../scratch.mjs";
import { Agent } from "./agent.mjs";
import { holding, sqliteShell } from "./locks.mjs";
import { Proxy } from "./proxy.mjs";

export { until };

export const SERVERS = ["postgres", "mariadb"];
export const ALL = ["sqlite", ...SERVERS];

export const TABLES = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, city VARCHAR(40));
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL, total INTEGER CHECK (total >= 0),
    FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE);
  INSERT INTO customers VALUES (1, 'Ana', 'Porto'), (2, 'Bo', 'Oslo'), (3, 'Cy', 'Porto');
  INSERT INTO orders VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30), (4, 3, 40);`;

export const READ = { select: { from: "customers", columns: ["name"], where: { id: 1 } } };
export const ANA = '{"columns":["name"],"rows":[["Ana"]],"more":false}';
export const DELETE = { delete: { from: "customers", where: { city: "Porto" } } };
export const UPDATE = { update: { table: "customers", set: { city: "Faro" }, where: { id: 1 } } };
export const INSERT = { insert: { into: "customers", rows: [{ id: 4, name: "Di" }] } };

/** Gives a function from an engine's name to a server that a file's tests share. */
export function sharedServers(options) {
  const started = {};
  after(() => Promise.all(Object.values(started).map(async (server) => (await server)?.close())));
  return (engine) => (started[engine] ??= ENGINES[engine]?.(options));
}

export class Shop extends Scratch {
  #t;

  /** Keylend has not been told of the database, and has no keychain. With no `server`, it is a SQLite file. */
  static async bare(t, server, setUp = TABLES) {
    const shop = new Shop();
    shop.#t = t;
    shop.server = await server;
    shop.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(shop.home, "no-bus")}`;
    shop.database = shop.server?.createDatabase(setUp) ?? file(join(shop.home, "shop.db"), setUp);
    shop.desk = await Desk.for(t, shop.state);
    shop.agents = [];
    t.after(async () => {
      await Promise.all(shop.agents.map((agent) => agent.kill()));
      await shop.close();
    });
    return shop;
  }

  /** With the database added as "shop", through `shop.proxy` if it is `proxied`. */
  static async for(t, server, { setUp, proxied } = {}) {
    const shop = await Shop.bare(t, server, setUp);
    if (proxied) shop.proxy = await Proxy.for(t, shop.server);
    await shop.addAs(shop.database);
    return shop;
  }

  url({ user = this.database.user, host = "127.0.0.1", port = (this.proxy ?? this.server).port } = {}) {
    return `${this.kind}://${user}@${host}:${port}/${this.database.name}`;
  }

  get kind() {
    return { postgres: "postgres", mariadb: "mysql" }[this.server?.engine] ?? "sqlite";
  }

  add(url, more = [], options = { input: this.database.password }) {
    return this.runAsync(["source", "add", this.kind, url, "--name", "shop", ...more], options);
  }

  async addAs({ user, password, path }) {
    if (password) this.env.SHOP_PASSWORD = password;
    succeeded(await (path ? this.add(path) : this.add(this.url({ user }), ["--password-env", "SHOP_PASSWORD"])));
  }

  async agent(wrapper) {
    this.id ??= this.token("--preset write").id;
    this.agents.push(await Agent.for(this.#t, this.id, this.env, wrapper));
    return this.agents.at(-1);
  }

  dump() {
    return this.database.dump();
  }

  /** The lines of History that offer Undo. */
  async undoable() {
    return (await this.jsonAsync("activity")).filter(({ undo }) => undo === "available").map(({ id }) => id);
  }

  undo(id) {
    return this.runAsync(`undo ${id} --yes`);
  }

  /** That the rows are as `before` with nothing to undo, or else that one undo makes them so. Returns which. */
  async settledTo(before) {
    const offered = await this.undoable();
    const wasChanged = this.dump() !== before;
    assert.equal(offered.length, wasChanged ? 1 : 0, `undo is ${wasChanged ? "owed" : "offered for nothing"}`);
    if (!wasChanged) return "untouched";
    succeeded(await this.undo(offered[0]));
    assert.equal(this.dump(), before);
    return "undone";
  }

  /** Waits for the server to finish with any transaction whose client has gone. */
  async quiet() {
    // On the other engines, its locks make whoever asks next wait.
    if (this.server?.engine !== "postgres") return;
    const open = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL";
    await until("the server to be quiet", () => this.database.adminSql(open) === "0");
  }

  /** Another program runs `sql`, and keeps its locks until the function that this returns is called. */
  holding(sql) {
    const { server, database } = this;
    if (!server) return holding(this.#t, sqliteShell(database.path), sql);
    const { args, ...client } = { postgres, mariadb }[server.engine].client(server, server.admin, database.name);
    const unbuffered = server.engine === "mariadb" ? ["--no-defaults", "-n", ...args.slice(1)] : args;
    return holding(this.#t, { ...client, args: unbuffered }, sql);
  }
}

function file(path, setUp) {
  const { program, args } = sqliteShell(path);
  const sql = (input) => execFileSync(program, args, { input }).toString();
  sql(setUp);
  return { path, sql, adminSql: sql, dump: () => sql(".dump --preserve-rowids") };
}

export function succeeded({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return stdout;
}

export function refused({ status, stderr }, message) {
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
}
