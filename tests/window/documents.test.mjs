// Folders of documents, and Keylend's own manual.

import assert from "node:assert/strict";
import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { chooseDocuments, MARKUP, writeHandbook } from "./support/documents.mjs";
import { drop } from "./support/dragging.mjs";
import { connect, write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";

const sources = (stage) => stage.json("source list").map(({ name }) => name);
const links = (main) => main.evaluate(() => document.querySelectorAll("main .card > button").length);

test("documents", async (t) => {
  const stage = await Stage.for(t);
  const folder = writeHandbook(stage);
  const { main } = await stage.launch();

  await t.test("the manual is there from the first run, to search and read but not to remove", async () => {
    await main.click("Data", "Read Keylend's manual");
    assert.doesNotMatch(await main.shows("using.md"), /Remove from Keylend/);
    await main.click("Search");
    await main.paste("Words to find", "undo a change");
    await main.shows("best first");
    await main.click("Using Keylend");
    await main.shows("# Using Keylend", "article");
    assert.deepEqual(sources(stage), []);
  });

  await t.test("a folder with nothing to read is refused", async () => {
    await main.click("Data");
    await chooseDocuments(stage, dirname(write(stage, "Photos/cat.jpg", "")));
    await main.shows("Photos can't be added: it has no Markdown or text files", "dialog");
    await main.click("Close");
    await main.dialogClosed();
  });

  await t.test("a folder's pages are listed, with those that have a problem", async () => {
    await chooseDocuments(stage, folder);
    assert.doesNotMatch(await main.shows(/Handbook was added[^]*4 pages/), /safe/);
    await main.click("Show which");
    await main.shows(/^1 page\s+menu[^]*UTF-8/im);
    await main.click("Show all pages");
  });

  await t.test("a page is read as text, never as markup", async () => {
    await main.click("Opening hours");
    await main.shows(MARKUP, "article");
    assert.equal(await main.evaluate(() => document.querySelectorAll("article img, article b").length), 0);
    await main.click("Back");
  });

  await t.test("a search finds a passage, and opens its page there", async () => {
    await main.click("Search");
    await main.type("Words to find", "unused");
    await main.shows(/1 passage[^]*Carrying over\s+Up to five unused days/);
    await main.click("Annual leave");
    await main.shows("Up to five unused days", "article mark");
    await main.click("Back");
    await main.holds("Words to find", "unused");
  });

  await t.test("Docs only lends the folder and no other data", async () => {
    await main.click("Add an AI app", "Set up Claude Desktop", "Docs only");
    await main.shows("it gets only Keylend's manual");
    await main.click("Handbook");
    const claude = await connect(stage);
    await main.shows("can read the documents in Handbook, and none of your other data.");
    const { results } = JSON.parse((await claude.call("docs_search", { query: "unused days" })).text);
    assert.equal(results[0].slug, "Handbook/leave.md");
    assert.ok(!(await claude.tools()).includes("db_run_query"));
    await main.click("Data", "Manage Handbook", "Sharing");
    await main.shows("Shared. It can search and read them.");
  });

  await t.test("a folder that has gone says so, and removing it leaves the files", async () => {
    renameSync(folder, `${folder} 2`);
    await main.touch();
    await main.shows("Its folder has been moved or deleted");
    renameSync(`${folder} 2`, folder);
    await main.touch();
    await main.control("Show folder");
    await main.click("Remove from Keylend", "Remove");
    await main.shows("Handbook was removed");
    assert.deepEqual(sources(stage), []);
    assert.ok(existsSync(join(folder, "returns.md")));
  });
});

test("a dropped folder", async (t) => {
  const stage = await Stage.for(t);
  for (let n = 1; n <= 1200; n += 1) write(stage, `Notes/${n % 7}/note-${n}.md`, `# Note ${n}\n\nNothing much.\n`);
  write(stage, "Notes/long.txt", `${"Line after line.\n".repeat(4000)}The very end.\n`);
  write(stage, "Notes/old/figures.csv", "Item,Sold\nTea,3\n");
  const { main } = await stage.launch();
  await main.shows("Welcome to Keylend");

  await t.test("with no spreadsheet at its top is documents, of which only the first are drawn", async () => {
    await drop(stage, join(stage.home, "Notes"));
    await main.shows("The first 200 of 1,201 pages");
    assert.equal(await links(main), 200);
    await main.type("Filter pages", "note-999");
    await main.shows(/^1 page\s+Note 999/m);
  });

  await t.test("has its long page shown in parts", async () => {
    await main.paste("Filter pages", "long.txt");
    await main.shows(/^1 page\s+long/im);
    await main.evaluate(() => document.querySelector("main .card > button").click());
    assert.doesNotMatch(await main.shows("Part 1 of 2"), /The very end/);
    await main.click("Next part");
    await main.shows("The very end.", "article");
  });

  await t.test("with one at its top is spreadsheets", async () => {
    write(stage, "Till/readme.md", "# Takings\n");
    await drop(stage, dirname(write(stage, "Till/march.csv", "Item,Sold\nTea,3\n")));
    await main.shows(/Tea\s+3/, "tbody");
  });
});
