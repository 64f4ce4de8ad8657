// The app does no work while nobody uses it, and still keeps up with what happens elsewhere.

import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_PROGRAM, sql } from "../support/programs.mjs";
import { stop } from "./support/desktop.mjs";
import { ALL_NOTES, lendNotes } from "./support/notes.mjs";
import { APPROVAL } from "./support/page.mjs";
import { Stage } from "./support/stage.mjs";
import { approveWithPointer, openClaudeDesktop } from "./support/steps.mjs";
import { Tray } from "./support/tray.mjs";
import { until } from "./support/until.mjs";

const HOUR = 60 * 60 * 1000;
/** Longer than the gap between two looks. */
const QUIET_MS = 3000;
/** For the window to hear of an ending before it comes. */
const LEAD_MS = 4000;

/** Runs in the page. */
function countLooks() {
  const { fetch } = window;
  window.looks = 0;
  window.fetch = (url, options) => {
    if (String(url).endsWith("/overview")) window.looks += 1;
    return fetch(url, options);
  };
}

/** Runs in the page. */
function skipTwoDays() {
  const now = Date.now() + 48 * 60 * 60 * 1000;
  window.Date = class extends Date {
    static now = () => now;
    constructor(moment = now) {
      super(moment);
    }
  };
}

test("a window that is left alone", async (t) => {
  const stage = await Stage.for(t);
  stage.json("source add sample");
  stage.json("connect claude-desktop --days 1");
  const { main } = await stage.launch();
  await main.shows("Not connected yet", "main header");
  await main.evaluate(countLooks);
  const looks = () => main.evaluate(() => window.looks);
  const rest = () =>
    until("the window to stop looking", async () => {
      const before = await looks();
      await sleep(QUIET_MS);
      return (await looks()) === before;
    });

  await t.test("stops looking, and looks again when it is touched", async () => {
    await rest();
    const before = await looks();
    await main.touch();
    await until("a look", async () => (await looks()) > before);
    await rest();
  });

  await t.test("notices each save of an AI app's settings, in place, over the file or after deleting it", async () => {
    const replace = (text) => {
      writeFileSync(`${stage.config}.new`, text);
      renameSync(`${stage.config}.new`, stage.config);
    };
    const settings = readFileSync(stage.config);
    replace("{}");
    await main.shows("Needs repair", "main header");
    replace(settings);
    await main.shows("Not connected yet", "main header");
    rmSync(stage.config);
    await main.shows("Needs repair", "main header");
    writeFileSync(stage.config, settings);
    await main.shows("Not connected yet", "main header");
    writeFileSync(stage.config, "{}");
    await main.shows("Needs repair", "main header");
  });

  await t.test("warns of an ending, and then says that it has come", async () => {
    const endIn = (ms) =>
      sql(join(stage.state, "state.db"), `UPDATE tokens SET renewed_at = ${Date.now() + ms - 24 * HOUR}`);
    assert.equal(await main.text("aside"), "");
    endIn(HOUR + LEAD_MS);
    await main.shows("Claude Desktop's access ends", "aside");
    endIn(LEAD_MS);
    await main.shows("This access has ended");
  });

  await t.test("notices an AI app quitting when it has asked for that", async () => {
    const claudeDesktop = openClaudeDesktop(stage.desktop);
    await main.click("Keylend settings", "Disconnect everything…");
    await main.shows("Quit Claude Desktop first");
    await sleep(QUIET_MS);
    await stop(claudeDesktop);
    await main.shows(/^(?![^]*Quit Claude Desktop first)/);
    await rest();
  });

  await t.test("no longer calls an earlier day today", async () => {
    await main.click("History");
    await main.shows(/^(Today|Yesterday)$/i, "main h2");
    await rest();
    await main.evaluate(skipTwoDays);
    await main.touch();
    await main.shows(/\d/, "main h2");
  });
});

test("left in the tray, it lets the approval window go, and still asks", async (t) => {
  const stage = await Stage.for(t);
  const { desktop } = stage;
  const { remove, remaining } = await lendNotes(stage);
  const isLoaded = () => desktop.xdotool("search", "--name", `^${APPROVAL}$`).then(Boolean, () => false);
  const app = desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
  await new Tray(desktop).lists("Open Keylend", "Pause all AI access", "Pause Claude Desktop", "Quit Keylend");
  assert.equal((await approveWithPointer(desktop, remove(1))).isError, false);
  assert.equal(await isLoaded(), true);
  await until("it to be unloaded", async () => !(await isLoaded()));

  const call = remove(2);
  assert.equal(await desktop.pidOf(APPROVAL), app.pid);
  assert.equal((await approveWithPointer(desktop, call)).isError, false);
  assert.deepEqual(remaining(), ALL_NOTES.slice(2));
});
