// With no room, or no right to write, each thing is done whole or refused with the reason, and later works again.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../window/support/until.mjs";
import { Disk } from "./support/disk.mjs";
import { Dice, sized, Tally } from "./support/run.mjs";

const PAGE = 4096;
const SETTINGS = '{"mcpServers": {"mine": {"command": "mine"}}}\n';
const LIST = "id,name\n1,first\n2,second\n";
const ITEMS = "CREATE TABLE items (id INTEGER, name TEXT); INSERT INTO items VALUES (1, 'first'), (2, 'second')";
const ADD = { insert: { into: "items", rows: [{ id: 3, name: "third" }] } };
const REMOVE = { delete: { from: "items", where: { id: 1 } } };
const READ = { select: { from: "items", columns: ["name"], where: { id: 2 } } };
const SECOND = '{"columns":["name"],"rows":[["second"]],"more":false}';

class Office {
  #refusals = new Set();

  static async for(t) {
    const disk = await Disk.for(t);
    if (!disk) return;
    for (const folder of [".cursor", "data"]) mkdirSync(disk.path(folder));
    writeFileSync(disk.path(".cursor/mcp.json"), SETTINGS);
    writeFileSync(disk.path("data/items.csv"), LIST);
    disk.inside("sqlite3", join(disk.home, "data/stock.db"), ITEMS);
    disk.json(`source add sqlite ${disk.home}/data/stock.db`);
    disk.json(`source add spreadsheet ${disk.home}/data/items.csv --name list`);
    return Object.assign(new Office(), { disk, id: disk.token("--preset write").id, tally: new Tally() });
  }

  #text(name) {
    return readFileSync(this.disk.path(name), "utf8");
  }

  #sql(name, statement) {
    return this.disk.inside("sqlite3", "-cmd", ".timeout 5000", join(this.disk.home, name), statement);
  }

  /** Each job resolves with its refusal, if any, and a check for when the trouble is over, which also tidies up. */
  jobs() {
    const stock = () => this.#sql("data/stock.db", "SELECT * FROM items ORDER BY id");
    const list = () => this.#text("data/items.csv");
    return {
      "adding a row": (gate) => this.#change(gate, "stock", ADD, stock),
      "deleting a row": (gate) => this.#change(gate, "stock", REMOVE, stock),
      "deleting a line": (gate) => this.#change(gate, "list", REMOVE, list),
      undoing: (gate, begin) => this.#undo(gate, stock, begin),
      connecting: () => this.#connect(),
      pausing: (gate) => this.#pause(gate),
    };
  }

  async #change(gate, source, query, contents) {
    const [before, answer] = [contents(), await gate.query(query, source)];
    const isDone = answer.startsWith("{");
    const check = () => {
      assert.equal(contents() !== before, isDone, answer);
      const offered = this.disk.json("activity --limit 9").filter(({ undo }) => undo === "available");
      assert.equal(offered.length, isDone ? 1 : 0, `lines with Undo, after ${answer}`);
      if (isDone) this.disk.json(`undo ${offered[0].id} --yes`);
      assert.equal(contents(), before);
    };
    return { refusal: isDone ? undefined : answer, check };
  }

  async #undo(gate, contents, begin) {
    const before = contents();
    assert.match(await gate.query(REMOVE, "stock"), /"deleted":1/);
    const [after, [{ id }]] = [contents(), this.disk.json("activity --limit 1")];
    begin?.();
    const { status, stderr } = this.disk.run(`undo ${id} --yes`);
    const check = () => {
      assert.equal(contents(), status === 0 ? before : after, stderr);
      if (status !== 0) this.disk.json(`undo ${id} --yes`);
      assert.equal(contents(), before);
    };
    return { refusal: status === 0 ? undefined : stderr, check };
  }

  #connect() {
    const { status, stderr } = this.disk.run("connect cursor");
    const check = () => {
      assert.equal(this.#text(".cursor/mcp.json") !== SETTINGS, status === 0, `the settings, after: ${stderr}`);
      assert.equal(
        this.disk.json("mcp clients list").length,
        status === 0 || /access is saved/.test(stderr) ? 2 : 1,
        stderr,
      );
      this.disk.json("disconnect cursor");
      assert.equal(this.#text(".cursor/mcp.json"), SETTINGS);
    };
    return { refusal: status === 0 ? undefined : stderr, check };
  }

  #pause(gate) {
    const { status, stderr } = this.disk.run(`pause --client ${this.id}`);
    const check = async () => {
      assert.equal((await gate.query(READ, "stock")).startsWith("session_frozen:"), status === 0, stderr);
      this.disk.json(`resume --client ${this.id}`);
    };
    return { refusal: status === 0 ? undefined : stderr, check };
  }

  /** `trouble` starts it, and returns a function that ends it. */
  async endure(name, trouble) {
    const gate = await this.disk.serve(`mcp --client ${this.id}`);
    let relieve;
    const [job, begin] = [this.jobs()[name], () => (relieve = trouble())];
    // A job that has something to prepare begins the trouble itself.
    if (job.length < 2) begin();
    const { refusal, check } = await job(gate, begin);
    relieve();
    // A gate that could not write History tries again twice a second.
    await until("the gate to recover", async () => !(await gate.query(READ, "stock")).startsWith("state_unreadable:"));
    await check();
    this.tally.add(refusal ? "refused" : "done");
    if (refusal) {
      this.#refusals.add(refusal);
      const again = await this.jobs()[name](gate);
      assert.equal(again.refusal, undefined, `${name} still fails afterwards`);
      await again.check();
    }
    assert.equal(await gate.query(READ, "stock"), SECOND);
    await gate.end();
    return refusal;
  }

  /** That nothing is damaged, and that every refusal gave the `reason`. */
  assertSound(reason) {
    assert.ok(this.#refusals.size > 0, "the trouble was never met");
    for (const name of [".keylend/state.db", ".keylend/activity.db", "data/stock.db"]) {
      assert.equal(this.#sql(name, "PRAGMA integrity_check"), "ok");
    }
    assert.deepEqual(
      [...this.#refusals].filter((refusal) => !reason.test(refusal)),
      [],
    );
  }
}

for (const name of Object.keys(new Office().jobs())) {
  test(`a full disk: ${name}`, async (t) => {
    const [dice, office] = [Dice.for(t), await Office.for(t)];
    if (!office) return;
    // A little room lets the job get further before it runs out.
    for (let round = 0; round < sized(2, 25); round += 1) {
      const spare = ([0, 4][round] ?? dice.below(32)) * PAGE;
      await office.endure(name, () => office.disk.fill(spare));
    }
    t.diagnostic(`${office.tally}`);
    office.assertSound(/(is|may be) full|no space|no room/i);
  });
}

for (const [folder, names] of [
  [".keylend", ["deleting a row", "connecting"]],
  ["data", ["adding a row", "deleting a line"]],
  [".cursor", ["connecting"]],
]) {
  test(`a read-only folder: ${folder}`, async (t) => {
    const office = await Office.for(t);
    if (!office) return;
    for (const name of names) {
      assert.ok(await office.endure(name, () => office.disk.protect(folder)), `${name} was done`);
    }
    t.diagnostic(`${office.tally}`);
    office.assertSound(/read.only/i);
  });
}
