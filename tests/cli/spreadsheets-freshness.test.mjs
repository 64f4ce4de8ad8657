// A query sees the last save, and only what has changed is read again.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, renameSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { HUMBLE, INSERT, ledger, Office, STAFF, succeeded, workbook } from "../support/spreadsheets/office.mjs";

const paying = (wage) => STAFF.replace("7771", wage);
const firstWage = async (agent) => (await agent.column("staff", "Wage"))[0];

for (const [what, alone] of [
  ["file", "staff.csv"],
  ["folder", ""],
]) {
  test(`${what}: each save is seen, in place or by renaming, however soon and at the same size`, async (t) => {
    const office = await Office.for(t, undefined, alone);
    const agent = await office.agent();
    for (let wage = 1000; wage < 1012; wage++) {
      office[wage % 3 ? "save" : "replace"]("staff.csv", paying(wage));
      assert.equal(await firstWage(agent), wage);
    }
    office.save("staff.csv", "Name,Phone\nAna,0123\n");
    assert.deepEqual(await agent.rows("staff", { columns: ["Phone"] }), [["0123"]]);
    office.save("staff.csv", STAFF);
    assert.equal((await agent.describe()).tables[0].rows, 3);
  });

  test(`${what}: one that is moved away says so, and works again when it is back`, async (t) => {
    const office = await Office.for(t, undefined, alone);
    const [agent, path] = [await office.agent(), office.path(alone)];
    await agent.rows("staff");
    renameSync(path, `${path}.away`);
    for (const answer of [
      await agent.select("staff"),
      await agent.query(INSERT),
      await agent.call("db_get_database"),
    ]) {
      assert.match(answer, new RegExp(`^database_missing:.*${what} has been moved or deleted`));
    }
    assert.equal(office.json("source list")[0].missing, true);
    renameSync(`${path}.away`, path);
    assert.equal(await firstWage(agent), 7771);
  });
}

test("a save is seen even if the file's time is put back", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  for (const wage of [1000, 1001, 1002]) {
    office.save("staff.csv", paying(wage));
    utimesSync(office.path("staff.csv"), 1e9, 1e9);
    assert.equal(await firstWage(agent), wage);
  }
});

test("files that are added, renamed and removed are followed, by name and by pattern", async (t) => {
  const office = await Office.for(t, { "day-1.csv": "Item,Sold\nTea,1\n" });
  const agent = await office.agent();
  assert.equal(await agent.total("day-*", "Sold"), 1);
  office.save("day-2.csv", "Item,Sold\nTea,20\n");
  assert.equal(await agent.total("day-*", "Sold"), 21);
  office.save("day-3.csv", "Item,Sold\nTea,300\n");
  assert.equal(await agent.total("day-3", "Sold"), 300);
  office.rename("day-2.csv", "old.csv");
  assert.match(await agent.select("day-2"), /^unknown_table:/);
  office.remove("day-1.csv");
  assert.deepEqual(await agent.tables(), ["day-3", "old"]);
  for (const name of office.listing()) office.remove(name);
  assert.match(await agent.select("old"), /^unknown_table:/);
  assert.deepEqual(await agent.tables(), []);
  office.save("day-4.csv", "Item,Sold\nTea,4000\n");
  assert.equal(await agent.total(["day-4"], "Sold"), 4000);
});

test("a save of a joined table is seen, and of one in a list", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "rents.csv": "City,Rent\nOslo,5\n" });
  const agent = await office.agent();
  const joined = { joins: [{ table: "rents", on: { "staff.City": "rents.City" } }], columns: ["Rent"] };
  assert.deepEqual(await agent.rows("staff", joined), [[5]]);
  office.save("rents.csv", "City,Rent\nOslo,6\n");
  assert.deepEqual(await agent.rows("staff", joined), [[6]]);
  office.save("staff.csv", "City,Rent\nFaro,1\n");
  assert.equal(await agent.total(["rents", "staff"], "Rent"), 7);
});

test("a broken file says why, shows no old rows, spares the others, and can be mended", async (t) => {
  const whole = workbook("stock.xlsx");
  const office = await Office.for(t, { "staff.csv": STAFF, "stock.xlsx": whole, "shut.ods": workbook("locked.ods") });
  const agent = await office.agent({ wrapper: HUMBLE });
  assert.match(await agent.select("shut"), /^table_unreadable:.*password/);
  for (const [spoil, cause] of [
    [() => office.save("stock.xlsx", whole.subarray(0, 5000)), /half saved/],
    [() => office.save("stock.xlsx", ""), /is empty/],
    [() => office.replace("stock.xlsx", workbook("locked.xlsx")), /password/],
    [() => chmodSync(office.path("stock.xlsx"), 0), /can't be opened/],
  ]) {
    spoil();
    assert.match(await agent.select("stock - Items"), new RegExp(`^table_unreadable:.*${cause.source}`));
    assert.equal(await firstWage(agent), 7771);
    assert.doesNotMatch(await agent.call("db_get_database"), /Wages/);
    office.replace("stock.xlsx", whole);
    assert.equal(await agent.total("stock - Items", "Count"), 14);
  }
  assert.match(succeeded(office.run("source tables shop")), /shut can't be read\. It is protected by a password/);
});

test("an unchanged file is not read again: at the next start, for its neighbour, or for a correction", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "other.csv": "A,B\nx,1\n" });
  // Reading the file again would wipe out this mark.
  sql(office.copy, "UPDATE staff SET Wage = 1");
  const first = await office.agent();
  assert.equal(await firstWage(first), 1);
  await first.kill();
  const second = await office.agent();
  office.save("other.csv", "A,B\nx,2\n");
  office.save("new.csv", "C,D\nx,2\n");
  assert.equal((await second.tables()).length, 3);
  await second.answer({ insert: { into: "other", rows: [{ A: "y", B: 3 }] } });
  office.correct("other", "--hide", "B");
  succeeded(office.add(""));
  assert.equal(await firstWage(second), 1);
  office.save("staff.csv", STAFF);
  assert.equal(await firstWage(second), 7771);
});

test("several servers at once all see each save", async (t) => {
  const office = await Office.for(t, { "sales.csv": ledger(10) });
  const agents = [await office.agent(), await office.agent(), await office.agent()];
  for (const count of [2000, 3, 1500, 4, 5]) {
    office.replace("sales.csv", ledger(count));
    const sums = await Promise.all([...agents, ...agents].map((agent) => agent.total("sales", "Id")));
    assert.deepEqual(sums, Array(6).fill((count * (count + 1)) / 2));
  }
});

const overwrite = (path, from) => writeFileSync(path, readFileSync(path).fill(0x55, from));
const SPOILERS = {
  deleted: (office) => rmSync(dirname(office.copy), { recursive: true }),
  emptied: (office) => truncateSync(office.copy),
  "cut short": (office) => truncateSync(office.copy, 10_000),
  overwritten: (office) => overwrite(office.copy, 0),
  "overwritten after its first page": (office) => overwrite(office.copy, 8192),
  "overwritten in the middle": (office) => writeFileSync(office.copy, readFileSync(office.copy).fill(7, 24576, 32768)),
};

for (const [how, spoil] of Object.entries(SPOILERS)) {
  test(`a copy that was ${how} is made again, for a read or a write`, async (t) => {
    const office = await Office.for(t, { "sales.csv": ledger(1500) });
    for (const [query, answer] of [
      [{ update: { table: "sales", set: { Price: 1.5 }, where: { Id: 7 } } }, { updated: 1 }],
      [{ select: { from: "sales", aggregates: [{ fn: "max", column: "Price", as: "top" }] } }, { rows: [[49.25]] }],
    ]) {
      for (const log of office.copies().filter((path) => path !== office.copy)) rmSync(log);
      spoil(office);
      const agent = await office.agent();
      const got = await agent.answer(query);
      assert.deepEqual(got, { ...got, ...answer });
      await agent.kill();
      succeeded(office.run("source tables shop"));
    }
  });
}

test("a copy that is deleted under running servers is made again", async (t) => {
  const office = await Office.for(t);
  const agents = [await office.agent(), await office.agent()];
  for (const wage of [1000, 1001]) {
    for (const agent of agents) await agent.rows("staff");
    SPOILERS.deleted(office);
    office.save("staff.csv", paying(wage));
    for (const agent of agents) assert.equal(await firstWage(agent), wage);
  }
  SPOILERS.deleted(office);
  assert.deepEqual(await agents[0].answer(INSERT), { inserted: 1 });
  assert.equal((await agents[1].rows("staff")).length, 4);
});

/** Keeps any load waiting, until the function that this returns is called. */
async function holdCopy(t, office) {
  const holder = spawn("sqlite3", ["-bail", "-cmd", ".timeout 5000", office.copy]);
  t.after(() => holder.kill());
  holder.stdin.write("BEGIN IMMEDIATE; SELECT 'held';\n");
  await once(holder.stdout, "data");
  return () => holder.stdin.end();
}

for (const [what, tool, args] of [
  ["a select", "db_run_query", { query: { select: { from: "sales", limit: 1 } } }],
  ["a look at the tables", "db_get_database", {}],
  ["an insert", "db_run_query", { query: { insert: { into: "sales", rows: [{ Id: 0, Item: "Tea" }] } } }],
  ["a delete", "db_run_query", { query: { delete: { from: "sales", where: { Id: 1 } } } }],
]) {
  test(`${what} reports progress while it waits for a long load`, async (t) => {
    const office = await Office.for(t, { "sales.csv": ledger(1) });
    const [agent, release, reports] = [await office.agent(), await holdCopy(t, office), []];
    office.save("sales.csv", ledger(what === "a select" ? 20_000 : 5));
    const onprogress = ({ progress, total }) => (reports.push([progress, total]), reports.length === 1 && release());
    assert.match(await agent.call(tool, args, { onprogress }), /^\{/);
    assert.ok(reports.length > 0);
    assert.ok(reports.every(([done, total], at) => done <= total && done > (reports[at - 1]?.[0] ?? -1)));
  });
}

test("other tables answer while one waits to be loaded, and a cancelled call spoils nothing", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "sales.csv": ledger(1) });
  const [agent, release, stop] = [await office.agent(), await holdCopy(t, office), new AbortController()];
  office.save("sales.csv", ledger(4));
  const query = { insert: { into: "sales", rows: [{ Id: 100 }] } };
  await assert.rejects(agent.query(query, { signal: stop.signal, onprogress: () => stop.abort() }));
  assert.equal(await firstWage(agent), 7771);
  release();
  assert.equal(await agent.total("sales", "Id"), 10);
  assert.equal(office.read("sales.csv"), ledger(4));
});
