// A scratch home with a folder of spreadsheets, an approval desk, and AI apps that use them as "shop".

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent } from "../databases/agent.mjs";
import { refused, succeeded } from "../databases/shop.mjs";
import { Desk } from "../prorm/desk.mjs";
import { Scratch } from "../scratch.mjs";

export { refused, succeeded };

export const STAFF = "Id,Name,City,Wage\n1,Ana,Porto,7771\n2,Bo,Oslo,7772\n3,Cy,Porto,7773\n";
export const INSERT = { insert: { into: "staff", rows: [{ Id: 4, Name: "Di" }] } };
export const UPDATE = { update: { table: "staff", set: { City: "Faro" }, where: { Id: 1 } } };
export const DELETE = { delete: { from: "staff", where: { City: "Porto" } } };

/** Root may read and write any file, unless it runs under this. */
const RIGHTS = "-dac_override,-dac_read_search";
export const HUMBLE = process.getuid() === 0 ? ["setpriv", `--bounding-set=${RIGHTS}`, `--inh-caps=${RIGHTS}`] : [];

/** The bytes of one of `files/`. */
export const workbook = (name) => readFileSync(join(import.meta.dirname, "files", name));

/** A CSV file of `count` rows, whose Ids run from 1. */
export function ledger(count) {
  const row = (_, at) => `${at + 1},Item ${at % 97},2026-03-${10 + (at % 19)},${at % 50}.25\n`;
  return `Id,Item,Day,Price\n${Array.from({ length: count }, row).join("")}`;
}

export class Office extends Scratch {
  #t;
  #agents = [];

  /** `files` maps names to contents. Keylend has not been told of them. */
  static async bare(t, files = {}) {
    const office = new Office();
    office.#t = t;
    office.folder = join(office.home, "books");
    mkdirSync(office.folder);
    for (const [name, contents] of Object.entries(files)) office.save(name, contents);
    office.desk = await Desk.for(t, office.state);
    t.after(async () => {
      await Promise.all(office.#agents.map((agent) => agent.kill()));
      await office.close();
    });
    return office;
  }

  /** With the folder added, or only the file `alone`. */
  static async for(t, files = { "staff.csv": STAFF }, alone = "") {
    const office = await Office.bare(t, files);
    succeeded(office.add(alone, "--name", "shop"));
    return office;
  }

  path(name) {
    return join(this.folder, name);
  }

  add(name, ...more) {
    return this.run(["source", "add", "spreadsheet", this.path(name), ...more]);
  }

  save(name, contents) {
    writeFileSync(this.path(name), contents);
  }

  /** As Excel saves: beside the file, and then over it. */
  replace(name, contents) {
    this.save("A1B2C3.tmp", contents);
    this.rename("A1B2C3.tmp", name);
  }

  rename(from, to) {
    renameSync(this.path(from), this.path(to));
  }

  remove(name) {
    rmSync(this.path(name));
  }

  read(name = "staff.csv", encoding = "utf8") {
    return readFileSync(this.path(name), encoding);
  }

  listing() {
    return readdirSync(this.folder).sort();
  }

  /** The paths of the private copies, with their logs. */
  copies() {
    const folder = join(this.state, "cache/spreadsheets");
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  }

  get copy() {
    return this.copies().find((path) => path.endsWith(".db"));
  }

  correct(table, ...options) {
    return this.json(["source", "correct", "shop", table, ...options])[0];
  }

  /** All share one token that may write, unless given the `terms` of another. */
  async agent({ terms, wrapper } = {}) {
    const id = terms ? this.token(terms).id : (this.id ??= this.token("--preset write").id);
    const agent = await Agent.for(this.#t, id, this.env, wrapper);
    this.#agents.push(agent);
    return new Reader(agent);
  }

  /** The lines of History that offer Undo, newest first. */
  async undoable() {
    return (await this.jsonAsync("activity")).filter(({ undo }) => undo === "available").map(({ id }) => id);
  }

  /** The newest change, unless given another. */
  async undo(id) {
    return this.runAsync(`undo ${id ?? (await this.undoable())[0]} --yes`);
  }
}

/** An agent, with its answers taken apart. */
class Reader {
  constructor(agent) {
    for (const method of ["call", "query", "kill"]) this[method] = agent[method].bind(agent);
  }

  /** The answer to a query that must succeed. */
  async answer(query, options) {
    return parsed(await this.query(query, options));
  }

  select(from, more) {
    return this.query({ select: { from, ...more } });
  }

  async rows(from, more) {
    return parsed(await this.select(from, more)).rows;
  }

  async column(from, name) {
    return (await this.rows(from, { columns: [name] })).flat();
  }

  async columns(from) {
    return parsed(await this.select(from)).columns;
  }

  async total(from, column) {
    return (await this.rows(from, { aggregates: [{ fn: "sum", column }] }))[0][0];
  }

  async describe(table) {
    return parsed(await this.call("db_get_database", { table }));
  }

  async tables() {
    return (await this.describe()).tables.map(({ name }) => name);
  }
}

function parsed(text) {
  assert.match(text, /^\{/);
  return JSON.parse(text);
}
