// Adding spreadsheets: bad ones, many, large ones, and by dropping them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { layoutSeen } from "./support/databases.mjs";
import { dragPast, drop } from "./support/dragging.mjs";
import { writeNotes } from "./support/notes.mjs";
import { chooseFile, chooseFolder, connect, totalOf, workbook, write } from "./support/spreadsheets.mjs";
import { Stage } from "./support/stage.mjs";

const range = (count) => Array.from({ length: count }, (_, at) => at + 1);
const halfSaved = (stage) => readFileSync(workbook(stage)).subarray(0, 3000);
const sources = (stage) => stage.json("source list").map(({ title }) => title);

/** Runs in the page, so that however busy the test is, Cancel is pressed as soon as there is progress to see. */
function cancelOnProgress() {
  new MutationObserver((_, observer) => {
    const dialog = document.querySelector("dialog");
    if (!(dialog?.querySelector("progress")?.value > 0)) return;
    observer.disconnect();
    window.progressSeen = dialog.innerText;
    dialog.querySelector("button").click();
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}

test("what is not added", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.click("Data");

  await t.test("a workbook that can't be read gets a message that names the cause", async () => {
    for (const [path, cause] of [
      [workbook(stage, "Locked.xlsx"), /^Locked.xlsx can't be added: it is protected by a password/m],
      [write(stage, "Half.xlsx", halfSaved(stage)), /^Half.xlsx can't be added: .*only half saved/m],
    ]) {
      await chooseFile(stage, path);
      await main.shows(cause, "dialog");
      await main.click("Close");
      await main.dialogClosed();
    }
    assert.deepEqual(sources(stage), []);
  });

  await t.test("a million rows show their progress, and cancelling leaves nothing behind", async () => {
    const rows = range(1_000_000).map((n) => `${n},Item ${n % 97},31/03/2026,${n % 7},£2.50\n`);
    await main.evaluate(cancelOnProgress);
    await chooseFile(stage, write(stage, "Year.csv", `Receipt,Item,Day,Quantity,Price\n${rows.join("")}`));
    await main.shows("You cancelled, so Year.csv was not added");
    assert.match(await main.evaluate(() => window.progressSeen), /Reading Year.csv\s+\d+%\s+Cancel/);
    assert.deepEqual(sources(stage), []);
    assert.deepEqual(readdirSync(join(stage.state, "cache/spreadsheets")), []);
  });
});

test("a folder of 400 files, one bad and one of 100 columns", async (t) => {
  const stage = await Stage.for(t);
  for (const n of range(398))
    write(stage, `Till/day-${String(n).padStart(3, "0")}.csv`, `Item,Sold\nTea,${n}\nJam,1\n`);
  write(stage, "Till/wide.csv", `${range(100).map((n) => `Shelf ${n}`)}\n${range(100)}\n`);
  const folder = dirname(write(stage, "Till/Half.xlsx", halfSaved(stage)));
  const { main } = await stage.launch();

  await main.click("Set up Claude Desktop");
  await chooseFolder(stage, folder);
  await main.shows(/Half.xlsx can't be read\s+It is damaged, or was only half saved[^]*Table \d+ of 400/);
  await main.click("Next table");
  await main.shows(/Tea\s+2/, "tbody");

  await main.choose("Table", "wide");
  await main.type("Find a column", "shelf 9");
  await main.click("Untick all found");
  await main.shows(/Shelf 99\s+Hidden/, "thead");
  await main.click("Done");
  const claude = await connect(stage);
  assert.equal(await totalOf(claude, "Till", "day-*", "Sold"), (398 * 399) / 2 + 398);
  const { columns } = JSON.parse((await claude.query("Till", { select: { from: "wide" } })).text);
  assert.equal(columns.length, 89);
});

test("dropping", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.shows("Welcome to Keylend");

  await t.test("files that are dragged past are not added", async () => {
    await dragPast(stage, write(stage, "Private.csv", "Name\nAna\n"));
    assert.deepEqual(sources(stage), []);
  });

  await t.test("several are added at once, and what can't be is named", async () => {
    write(stage, "Till é/march.csv", "Item,Sold\nTea,3\n");
    const letter = write(stage, "Letter.pdf", "%PDF-1.7");
    await drop(stage, workbook(stage), letter, join(stage.home, "Till é"), writeNotes(stage.home));
    await main.shows("Letter.pdf can't be added: it is not a spreadsheet", "dialog");
    await main.click("Close");
    await main.shows("Earl Grey tea");
    await main.click("Next: Till");
    await main.shows(/Tea\s+3/, "tbody");
    assert.deepEqual(sources(stage), ["Stock", "Till é", "Notes"]);
  });

  await t.test("one that is dropped while access is chosen is ticked, and the choices are kept", async () => {
    await main.click("Add an AI app", "Set up Claude Desktop", "Notes");
    await drop(stage, join(stage.home, "Stock.xlsx"));
    await main.shows("Stock was added before");
    await main.click("Done");
    const claude = await connect(stage);
    assert.ok((await layoutSeen(claude, "Stock")).Items);
    assert.ok((await layoutSeen(claude, "notes")).notes);
  });
});
