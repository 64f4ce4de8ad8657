import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { notesOnStage } from "./support/notes.mjs";
import { answerFileDialog } from "./support/steps.mjs";

const read = (limit) => ({ select: { from: "notes", limit } });
const add = (body) => ({ insert: { into: "notes", rows: [{ body }] } });
const without = (words) => new RegExp(`^(?![^]*${words})`);

test("History folds a run of reads, unfolds it a page at a time, and keeps up with the AI app", async (t) => {
  const { main, claude } = await notesOnStage(t);
  await claude.query("notes", read(5));
  for (let count = 0; count < 60; count += 1) await claude.query("notes", read(2));

  await main.click("History");
  const folded = await main.shows("Claude Desktop looked things up in Notes 61 times.");
  assert.doesNotMatch(folded, /read 2 /);
  assert.match(folded, /for a year/);

  await main.click("Claude Desktop looked things up");
  assert.equal((await main.shows("Show more of these")).match(/read 2 /g).length, 50);
  await main.click("Show more of these");
  assert.equal((await main.shows("read 5 ")).match(/read 2 /g).length, 60);

  await claude.query("notes", read(3));
  await main.shows(/62 times[^]*read 3 [^]*read 5 /);

  for (let count = 0; count < 50; count += 1) await claude.query("notes", add("more"));
  await main.shows(without("looked things up"));
  await main.click("Show earlier");
  assert.doesNotMatch(await main.shows("62 times"), /Show earlier/);
});

test("History is filtered, searched and exported", async (t) => {
  const { stage, main, approval, desktop, claude, remove } = await notesOnStage(t);
  await claude.query("notes", read(4));
  await claude.query("notes", add("marmalade"));
  const refused = remove(1);
  await approval.click("Don't allow");
  await refused;
  await approval.gone();
  await main.click("Data", "Add an AI app", "Set up another AI app");
  await main.type("Name", "Helper");
  await main.click("Shop");
  await main.control("Tables of Shop");
  await main.click("Continue", "Create access");
  await main.shows("This is shown only once");
  const helper = await stage.startClaude(JSON.parse(await main.text("pre")).mcpServers.keylend);
  await helper.query("shop", { select: { from: "orders", limit: 7 } });
  await main.click("Done");
  // The page is laid out afresh once it learns of the first call, which would move the button from under a click.
  await main.shows("Last used");

  /** Waits for some lines to have gone, and returns the rest. */
  const lacks = (words) => main.shows(without(words), "main");

  await t.test("by app, starting from the app's own page", async () => {
    await main.click("Show its History");
    assert.doesNotMatch(await main.shows("Helper read 7 "), /Claude Desktop read/);
    await main.choose("Who", "You");
    assert.match(await lacks("Helper read"), /You gave Helper/);
    await main.choose("Who", "Everyone");
    await main.shows(/Helper read 7 [^]*Claude Desktop read 4 /);
  });

  await t.test("by source and outcome", async () => {
    await main.choose("Which data", "Notes");
    assert.match(await lacks("Helper read"), /Claude Desktop read 4 /);
    await main.choose("Outcome", "Refused");
    assert.match(await lacks("read 4 "), /You didn't let Claude Desktop delete/);
    await main.choose("Which data", "Shop");
    await main.shows("Nothing matches");
    await main.click("Show everything");
    await main.shows(/Helper read 7 [^]*Claude Desktop read 4 /);
  });

  await t.test("by the start of a word in a request", async () => {
    await main.type("Search History", "marmal");
    await main.shows(/^(?![^]*(read \d|didn't let|You gave))[^]*Claude Desktop added 1 /, "main");
  });

  await t.test("what is filtered is what is saved", async () => {
    const [csv, json] = ["lines.csv", "lines.json"].map((name) => join(stage.home, name));
    await main.click("Export…", "Save…");
    await answerFileDialog(desktop, csv, "Save History");
    await main.shows("lines.csv");
    assert.match(await main.text(), /Saved 1 line\b/);
    assert.match(readFileSync(csv, "utf8").trim(), /^.*sentence.*\r?\n.*marmalade.*$/);

    await main.click("Export…", "JSON", "Save…");
    await answerFileDialog(desktop, json, "Save History");
    await main.shows("lines.json");
    assert.deepEqual(
      JSON.parse(readFileSync(json, "utf8")).map(({ who, source }) => [who, source]),
      [["Claude Desktop", "notes"]],
    );
  });

  await t.test("when it can't be read, it says so and can be tried again", async () => {
    const activity = join(stage.state, "activity.db");
    sql(activity, "ALTER TABLE entries RENAME TO mislaid");
    await main.paste("Search History", "orders");
    await main.control("Try again");
    assert.doesNotMatch(await main.text("main"), /added 1 /);
    sql(activity, "ALTER TABLE mislaid RENAME TO entries");
    // The page may notice the repair by itself, and then the button has gone.
    await main.evaluate(() => document.querySelector("[role=alert] button:last-of-type")?.click());
    await main.shows("Helper read 7 ");
  });
});

test("a long export shows its progress, and cancelling it leaves no file", async (t) => {
  const { stage, main, desktop, claude } = await notesOnStage(t);
  await claude.query("notes", add("again"));
  await main.click("History");
  await main.shows("added 1 ");
  const activity = join(stage.state, "activity.db");
  const columns = sql(activity, "SELECT name FROM pragma_table_info('entries') WHERE name != 'id'");
  const names = columns.map(({ name }) => `"${name}"`).join();
  sql(
    activity,
    `WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 500000)
     INSERT INTO entries (${names}) SELECT ${names} FROM (SELECT * FROM entries ORDER BY id DESC LIMIT 1), copies`,
  );

  await main.click("Export…");
  // Pressed from within the page, the moment that there is progress, so that the export can't finish first.
  await main.evaluate(() => {
    const dialog = document.querySelector("dialog");
    new MutationObserver(() => {
      window.progress ??= dialog.querySelector("progress")?.ariaLabel;
      if (window.progress) dialog.querySelector("button[type=button]").click();
    }).observe(dialog, { childList: true, subtree: true });
  });
  const file = join(stage.home, "all.csv");
  await main.click("Save…");
  await answerFileDialog(desktop, file, "Save History");
  await main.dialogClosed();
  assert.equal(await main.evaluate(() => window.progress), "Saving History");
  assert.doesNotMatch(await main.text("main"), /Saved/);
  assert.ok(!existsSync(file));
});
