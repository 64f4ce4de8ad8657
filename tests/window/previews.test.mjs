// The rows that the approval window shows, and taking a change back from History.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { approved, fileOnStage, PEOPLE } from "./support/databases.mjs";
import { until } from "./support/until.mjs";

const range = (count) => Array.from({ length: count }, (_, at) => at + 1);
const WIDE = `CREATE TABLE wide (id INTEGER PRIMARY KEY, ${range(60).map((n) => `column_${n} DEFAULT 'as it was'`)});
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1250) INSERT INTO wide (id) SELECT i FROM n;`;
const MANY = range(12).map(
  (n) => `CREATE TABLE list_${n} (id INTEGER PRIMARY KEY); INSERT INTO list_${n} VALUES (1), (2);`,
);

/** These run in the page. */
const idsShown = () => [...document.querySelectorAll("tbody td:first-child")].map((cell) => Number(cell.innerText));
function isInView(selector) {
  const { right, bottom } = document.querySelector(selector).getBoundingClientRect();
  return right <= innerWidth && bottom <= innerHeight;
}
const readRows = (id) =>
  window.__TAURI_INTERNALS__.invoke("listed_rows", { id, sample: 0, offset: 0 }).catch((problem) => problem.message);

test("previews and undo", async (t) => {
  const { main, approval, claude, path } = await fileOnStage(t, PEOPLE + WIDE + MANY.join(""));
  const people = () => sql(path, "SELECT * FROM people ORDER BY id");
  const inView = (selector) => until(`${selector} to be in view`, () => approval.evaluate(isInView, selector));
  const refuse = async (call) => {
    await approval.click("Don't allow");
    assert.match((await call).text, /^declined:/);
    await approval.gone();
  };

  await t.test("every affected row is one click away, a page at a time", async () => {
    const set = { column_60: "<b>new</b>\u202e" };
    const call = claude.query("work", { update: { table: "wide", set, where: { id: { lte: 1234 } } } });
    await approval.shows("as it was", "del");
    await approval.shows("<b>new</b>‹U+202E›", "ins");
    await inView("ins");
    assert.deepEqual(await approval.evaluate(idsShown), range(5));

    await approval.click("Show more columns");
    await approval.shows(/column_58[^]*1 column not shown/);

    await approval.click("Show all 1,234");
    await approval.shows("Rows 1–100 of 1,234");
    await until("the window to widen", () => approval.evaluate(() => innerWidth > 700));
    await approval.shows("<b>new</b>‹U+202E›", "ins");
    await approval.click("Next");
    await approval.shows("Rows 101–200 of 1,234");
    assert.deepEqual(await approval.evaluate(idsShown), range(200).slice(100));
    await approval.click("Last");
    await approval.shows("Rows 1,201–1,234 of 1,234");
    await approval.paste("Page", "7");
    await approval.press("Return");
    await approval.shows("Rows 601–700 of 1,234");
    for (const selector of [".destroy", "nav"]) await inView(selector);

    await approval.click("Back to the request");
    await approval.shows("You can undo this from History");
    await until("the window to narrow", () => approval.evaluate(() => innerWidth === 420));
    await refuse(call);
    assert.equal(await approval.evaluate(readRows, 1), "That request is no longer waiting.");
  });

  await t.test("many tables fold up under one question", async () => {
    const changes = range(12).map((n) => ({ delete: { from: `list_${n}`, where: { id: n === 12 ? 2 : 1 } } }));
    const call = claude.call("db_apply_changes", { id: "work", changes });
    await approval.shows("make 12 changes in Work");
    await approval.control("Make changes once");
    assert.deepEqual(await approval.evaluate(idsShown), [1, 1]);
    await inView(".destroy");
    await approval.evaluate(() => [...document.querySelectorAll("figcaption .all")].at(-1).click());
    await approval.shows("Rows 1–1 of 1");
    assert.deepEqual(await approval.evaluate(idsShown), [2]);
    await refuse(call);
  });

  await t.test("Undo asks first, and then puts the rows back", async () => {
    const before = people();
    await approved(approval, claude.query("work", { delete: { from: "people", where: { id: 2 } } }), "Delete once");
    await main.click("History", "Undo: Claude Desktop deleted", "Cancel");
    await main.dialogClosed();
    assert.equal(people().length, 2);
    await main.click("Undo: Claude Desktop deleted", "Undo change");
    await main.dialogClosed();
    await main.shows(/You undid this[^]*Undone/);
    assert.deepEqual(people(), before);
    assert.equal(await main.text(".entry > button"), "");
  });

  await t.test("Undo names the rows that have changed since, and overwrites none", async () => {
    await approved(
      approval,
      claude.query("work", { update: { table: "people", set: { city: "Oslo" }, where: { id: { gt: 0 } } } }),
      "Change once",
    );
    sql(path, "UPDATE people SET city = 'Rome' WHERE id < 3");
    const later = people();
    await main.click("Undo: Claude Desktop changed", "Undo change");
    await main.shows("Nothing was changed", "dialog");
    assert.equal(await main.evaluate(() => document.querySelectorAll("dialog li").length), 2);
    assert.deepEqual(people(), later);
  });
});
