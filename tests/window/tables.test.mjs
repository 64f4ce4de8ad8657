// Ticking the tables and columns that an AI app may see.

import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { fileOnStage, layoutSeen } from "./support/databases.mjs";

const STAFF = `
  CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, pay INTEGER NOT NULL, bonus INTEGER AS (pay / 10));
  CREATE TABLE secrets (body TEXT);
  CREATE TABLE "__proto__" (id INTEGER);
  CREATE VIEW payroll AS SELECT name, pay FROM staff;`;

/** Rows move when the list arrives. */
const listed = (main) => main.shows(/\d tables? ticked/, "dialog");

async function save(main) {
  await main.dialogClosed();
  await main.click("Save");
  await main.shows("Renewing gives it");
}

test("ticked tables", async (t) => {
  const { main, claude, path } = await fileOnStage(t, STAFF);
  const seen = () => layoutSeen(claude, "work");
  const TICKED = { ["__proto__"]: ["id"], staff: ["id", "name"] };

  await t.test("say what a view, a computed column and a hidden required column mean", async () => {
    await main.click("Edit", "Tables of Work: All tables", "Only ticked tables", "Table payroll");
    await main.shows("A view shows whatever it was built from, even hidden tables and columns.", "dialog");
    await main.click("Table payroll", "Table __proto__", "Table staff", "Columns of staff", "Column pay of staff");
    const warned = await main.shows("can't add rows here, because a new row needs “pay”", "dialog");
    assert.match(warned, /A computed column shows whatever it was built from.*“bonus”/);
    await main.click("Column bonus of staff", "Done");
    await save(main);
  });

  await t.test("are all that the AI app sees, and are listed on its page", async () => {
    sql(path, "CREATE TABLE later (id INTEGER)");
    assert.deepEqual(await seen(), TICKED);
    await main.shows(/What it can see of Work\s+__proto__\s+All columns\s+staff\s+Only id, name/);
  });

  await t.test("survive an edit of something else, and a slip of the hand", async () => {
    await main.click("Edit", "Read my data");
    await save(main);
    assert.deepEqual(await seen(), TICKED);
    await main.click("Edit", "Work Your file", "Work Your file", "Tables of Work");
    await listed(main);
    await main.click("All tables", "Cancel");
    await main.dialogClosed();
    await main.click("Tables of Work");
    await listed(main);
    await main.click("Table staff", "Table staff", "Done");
    await save(main);
    assert.deepEqual(await seen(), TICKED);
  });

  await t.test("are kept while the database can't be reached", async () => {
    renameSync(path, `${path}.away`);
    await main.click("Edit", "Tables of Work");
    assert.match(await main.shows("Your ticks are kept", "dialog"), /staff\s+Only 2 columns/);
    await main.click("Done");
    await save(main);
    renameSync(`${path}.away`, path);
    assert.deepEqual(await seen(), TICKED);
  });

  await t.test("can be unticked once their table has gone", async () => {
    sql(path, 'DROP TABLE "__proto__"');
    await main.click("Edit", "Tables of Work");
    await main.shows(/__proto__\s+No longer there/, "dialog");
    await main.click("Table __proto__", "Done");
    await save(main);
    await main.shows(/What it can see of Work\s+staff/);
  });

  await t.test("are found among a thousand", async () => {
    const tables = Array.from({ length: 1000 }, (_, at) => `CREATE TABLE t${String(at).padStart(3, "0")} (a);`);
    sql(path, `BEGIN; ${tables.join("")} COMMIT`);
    await main.click("Edit", "Tables of Work", "Show all 1,004", "Tick all");
    await main.shows("1,004 tables ticked, including 1 view", "dialog");
    await main.click("Untick all");
    await main.paste("Search tables", "T99");
    await main.click("Tick all found", "Done");
    await save(main);
    assert.deepEqual(
      Object.keys(await seen()),
      [..."0123456789"].map((digit) => `t99${digit}`),
    );
  });

  await t.test("go with a database that is no longer shared", async () => {
    await main.click("Edit", "Shop");
    await main.control("Tables of Shop");
    await main.click("Work Your file");
    await save(main);
    assert.doesNotMatch(await main.text(), /What it can see/);
    assert.equal((await claude.query("work", { select: { from: "t990" } })).isError, true);
  });
});
