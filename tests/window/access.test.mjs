import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { ALL_NOTES, notesOnStage, writeNotes } from "./support/notes.mjs";
import { Stage } from "./support/stage.mjs";
import { answerFileDialog } from "./support/steps.mjs";
import { until } from "./support/until.mjs";

const READ_NOTES = { select: { from: "notes" } };

test("a file chosen in the dialog is lent with custom, locked access, and stays put when it is removed", async (t) => {
  const stage = await Stage.for(t);
  const path = writeNotes(stage.home);
  const { main, desktop } = await stage.launch();

  await main.click("Set up Claude Desktop", "Choose a SQLite file…");
  await answerFileDialog(desktop);
  await main.shows("Choose some data to continue.");
  await main.click("Choose a SQLite file…");
  await answerFileDialog(desktop, path);
  await main.shows("Your file notes.db");
  await main.control("Tables of Notes");
  await main.click("Shop");
  await until("the sample", () => stage.json("source list").length === 2);
  await main.click("Lock to one database");
  await main.choose("Locked to", "Notes");
  await main.click("Docs only", "Custom", "Read the rows in your tables", "1 day", "Continue");
  await main.shows("Access ends tomorrow");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");

  const claude = await stage.startClaude();
  assert.deepEqual((await claude.tools()).sort(), [
    "db_list_engines",
    "db_run_query",
    "docs_page",
    "docs_pages",
    "docs_search",
    "keylend_whoami",
  ]);
  assert.equal(JSON.parse((await claude.query("notes", READ_NOTES)).text).rows.length, ALL_NOTES.length);
  await assert.rejects(claude.query("shop", { select: { from: "orders" } }), /No such tool/);

  await main.click("Data");
  await main.shows("Your file notes.db. Shared with Claude Desktop.");
  await main.click("Manage Notes", "Remove database", "Remove");
  await main.shows("Notes was removed");
  await assert.rejects(claude.query("notes", READ_NOTES), /No such tool/);
  assert.ok(existsSync(path));
});

test("editing, pausing and renewing apply to the very next call, and never rewrite the settings", async (t) => {
  const { stage, main, claude, remove, remaining } = await notesOnStage(t);
  const settings = readFileSync(stage.config, "utf8");

  await main.click("Edit", "Read my data", "Save");
  assert.doesNotMatch(await main.shows("Renewing gives it"), /Quit and reopen/);
  assert.equal((await remove(1)).isError, true);
  assert.deepEqual(remaining(), ALL_NOTES);

  await main.click("Edit", "Custom", "Create new databases", "Save");
  await main.shows("Quit and reopen Claude Desktop");
  assert.ok((await claude.tools()).includes("db_create_database"));

  for (const [pause, resume] of [
    ["Pause", "Resume"],
    ["Pause all", "Resume all"],
  ]) {
    await main.click(pause);
    await main.shows("Paused", "main header");
    assert.match((await claude.query("notes", READ_NOTES)).text, /^session_frozen:/);
    await main.click(resume);
    await main.shows("Connected", "main header");
    assert.equal((await claude.query("notes", READ_NOTES)).isError, false);
  }

  const end = () => Date.parse(stage.json("mcp clients list")[0].expiresAt);
  const before = end();
  await main.click("Renew");
  await main.shows("Renewed until");
  assert.ok(end() > before);
  assert.equal(readFileSync(stage.config, "utf8"), settings);
});

test("access that has ended says so, and renewing it needs no restart", async (t) => {
  const { stage, main, claude } = await notesOnStage(t);
  sql(join(stage.state, "state.db"), "UPDATE tokens SET renewed_at = renewed_at - 31 * 24 * 60 * 60 * 1000");
  await main.shows("This access has ended");
  assert.equal((await claude.query("notes", READ_NOTES)).isError, true);

  await main.click("Renew");
  await main.shows("Connected", "main header");
  assert.equal((await claude.query("notes", READ_NOTES)).isError, false);
});

test("a double click on Continue does not skip the summary", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.click("Set up Claude Desktop", "Docs only", "Continue");
  const stillOffered = await main.evaluate(
    async (connect) => {
      connect.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 }));
      await new Promise((resolve) => setTimeout(resolve));
      return connect.isConnected && !connect.disabled;
    },
    await main.shows("Ready to connect").then(() => main.control("Connect")),
  );
  assert.ok(stillOffered);
  assert.ok(!existsSync(stage.config));
});

test("another AI app's token is shown once, works as pasted, and is stored nowhere", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();

  await main.click("Set up another AI app");
  await main.type("Name", "Cursor");
  await main.click("Shop", "Continue", "Create access");
  await main.shows("This is shown only once");
  const entry = JSON.parse(await main.text("pre")).mcpServers.keylend;
  const token = entry.env.KEYLEND_TOKEN;
  await main.copy("Copy settings");
  await main.click("Done");
  await main.shows("Not connected yet", "main header");
  assert.ok(!(await main.evaluate(() => document.documentElement.outerHTML)).includes(token));

  const cursor = await stage.startClaude(entry);
  assert.equal((await cursor.query("shop", { select: { from: "orders" } })).isError, false);
  await main.shows("Connected", "main header");
  assert.deepEqual(stage.filesHolding(token), []);
});
