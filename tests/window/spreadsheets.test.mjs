// A shop manager's journey: a workbook that Claude reads, and a CSV file that it corrects.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { approved, layoutSeen } from "./support/databases.mjs";
import { chooseFile, connect, rowsOf, totalOf, workbook, write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";

const without = (words) => new RegExp(`^(?![^]*(${words}))`);

test("a workbook", async (t) => {
  const stage = await Stage.for(t);
  const path = workbook(stage);
  const bytes = readFileSync(path);
  const { main } = await stage.launch();
  let claude;
  const seen = () => layoutSeen(claude, "Stock");
  const total = () => totalOf(claude, "Stock", "Items", "Quantity");
  const latest = () => rowsOf(claude, "Stock", { from: "Items", columns: ["Received"], order: [["Received", "desc"]] });

  await t.test("is added while choosing access, and shows its first rows and types", async () => {
    await main.click("Set up Claude Desktop", "Read and write data");
    await chooseFile(stage, path);
    const shown = await main.shows(/0041\s+Earl Grey tea\s+03\/04\/2026\s+24\s+2.5/);
    for (const words of ["Stock was added", "Read-only", "Wages (hidden)", "Left out as totals: row 10"])
      assert.ok(shown.includes(words), words);
    await main.shows(/Quantity\s+Numbers/, "thead");
    await main.click("Done");
    await main.shows("Stock stays read-only");
    await main.click("Tables of Stock", "Only ticked tables");
    assert.doesNotMatch(await main.shows(/Items[^]*Suppliers/, "dialog"), /Wages|SQLite/);
    await main.click("Cancel");
    await main.dialogClosed();
    claude = await connect(stage);
  });

  await t.test("is totalled correctly, without its hidden sheet", async () => {
    assert.equal(await total(), 110);
    assert.deepEqual(Object.keys(await seen()).sort(), ["Items", "Suppliers"]);
  });

  await t.test("has a page that asks its question, and is not worded as a database", async () => {
    await assert.rejects(latest, /column_unclear/);
    await main.click("Data", "Manage Stock");
    const shown = await main.shows("How should “Received” be read?");
    assert.match(shown, /Workbook, read-only/);
    assert.doesNotMatch(shown, /SQLite|database|back ?up/i);
    await main.click("Answer", "Dates, day first");
    await main.shows("2026-04-03", "tbody");
    assert.deepEqual((await latest())[0], ["2026-06-04"]);
  });

  await t.test("takes another type, asks again under Automatic, and can be kept as text", async () => {
    await main.choose("Type of Received", "Dates, month first (03/31/2026)");
    await main.shows("2026-03-04", "tbody");
    assert.deepEqual((await latest())[0], ["2026-06-05"]);
    await main.choose("Type of Received", "Automatic");
    await main.click("Keep as text");
    await main.shows(without("How should"));
    assert.deepEqual((await latest())[0], ["06/05/2026"]);
  });

  await t.test("hides columns, however quickly they are clicked", async () => {
    await main.evaluate(() => {
      for (const name of ["Cost", "Code"]) document.querySelector(`[aria-label="Show column ${name}"]`).click();
    });
    await main.shows(/Code\s+Hidden[^]*Cost\s+Hidden/, "thead");
    assert.deepEqual((await seen()).Items, ["Item", "Received", "Quantity"]);
  });

  await t.test("keeps every row when told to", async () => {
    await main.click("Keep every row");
    await main.shows("7 rows");
    assert.equal(await total(), 220);
  });

  await t.test("takes another header row, or none, and refuses one that isn't there", async () => {
    await main.click("Suppliers", "Change the headings", "Row 2", "Use this");
    await main.shows("Headings are in row 2");
    assert.deepEqual((await seen()).Suppliers, ["Hill Farm", "Otley"]);
    await main.click("Change the headings", "No headings", "Use this");
    await main.shows("3 rows");
    assert.deepEqual((await seen()).Suppliers, ["Column A", "Column B"]);

    const typeRow = async (number) => {
      await main.click("Change the headings");
      await main.paste("Or type its number", number);
      await main.press("Return");
    };
    await typeRow("99");
    await main.shows("couldn't be read that way");
    await typeRow("1");
    await main.shows("Headings are in row 1");
    assert.deepEqual((await seen()).Suppliers, ["Supplier", "Town"]);
  });

  await t.test("hides a table, and shows a hidden sheet, by keyboard too", async () => {
    await main.click("Show to AI apps");
    await main.shows("Suppliers (hidden)");
    await main.evaluate((tab) => tab.focus(), await main.control("Suppliers"));
    await main.press("Right");
    await main.shows("Hidden in the workbook");
    await main.press("Tab", "space");
    await main.shows(without("Wages \\(hidden"));
    assert.deepEqual(Object.keys(await seen()).sort(), ["Items", "Wages"]);
  });

  await t.test("is never written to, even when it is removed", async () => {
    assert.match((await claude.query("Stock", { delete: { from: "Wages" } })).text, /workbook/);
    await main.click("Done", "Remove from Keylend", "Remove");
    await main.shows("was removed");
    await main.click("Bin (1)", "Forget Stock");
    await main.shows("Your file stays where it is", "dialog");
    assert.deepEqual(readFileSync(path), bytes);
  });
});

test("a correction to a CSV file is approved, and undone", async (t) => {
  const stage = await Stage.for(t);
  const lines = (price) => `\ufeffReceipt;Item;Price\r\n1;"Thé";2,50\r\n2;Jam;${price}\r\n3;Honey;4,25\r\n`;
  const path = write(stage, "Till.csv", lines("17,55"));
  stage.json("source add sample");
  stage.json("connect claude-desktop --preset write");
  const claude = await stage.startClaude();
  const { main, approval } = await stage.launch();

  await main.click("Data");
  await chooseFile(stage, path);
  assert.doesNotMatch(await main.shows("Numbers, decimal comma"), /Read-only/);
  await main.click("Done", "Share with Claude Desktop");
  await main.shows("Shared with Claude Desktop");

  const call = claude.query("Till", { update: { table: "Till", set: { Price: 1.75 }, where: { Receipt: 2 } } });
  await approval.shows("1.75", "ins");
  assert.deepEqual(readFileSync(path), Buffer.from(lines("17,55")));
  await approved(approval, call, "Change once");
  assert.deepEqual(readFileSync(path), Buffer.from(lines("1,75")));
  assert.equal(await totalOf(claude, "Till", "Till", "Price"), 8.5);

  await main.click("History", "Undo: Claude Desktop changed", "Undo change");
  await main.shows("Undone");
  assert.deepEqual(readFileSync(path), Buffer.from(lines("17,55")));
});
