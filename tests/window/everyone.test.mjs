// The main journey with few clicks, with no pointer, and in another country.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { lendNotes } from "./support/notes.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

const MOST_TABS = 40;

/** Runs in the page. */
function focusedName() {
  const element = document.activeElement;
  const words = element.getAttribute("aria-label") ?? (element.labels?.[0] ?? element).innerText;
  return element === document.body ? "" : words.trim();
}

const focusRestsOn = (page, name) =>
  until(`the keyboard to be on "${name}"`, async () => (await page.evaluate(focusedName)).startsWith(name));

/** Reaches the control with Tab alone, and presses it. */
async function tabTo(page, name, key = "Tab") {
  await page.control(name);
  for (let tabs = 0; !(await page.evaluate(focusedName)).startsWith(name); tabs += 1) {
    assert.ok(tabs < MOST_TABS, `${key} never reached "${name}"`);
    await page.evaluate(() => {
      window.keyCameUp = false;
      addEventListener("keyup", () => (window.keyCameUp = true), { once: true });
    });
    await page.press(key);
    await until("the key to be taken", () => page.evaluate(() => window.keyCameUp));
  }
  await page.press("space");
}

test("first launch to a connected Claude Desktop takes at most five clicks and no typing", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.shows("Welcome to Keylend");
  await main.evaluate(() => {
    window.effort = { pointerdown: 0, keydown: 0 };
    for (const type in window.effort) addEventListener(type, () => (window.effort[type] += 1), true);
  });

  await main.click("Set up Claude Desktop", "Shop", "Continue", "Connect");
  await main.shows("Not connected yet", "main header");
  const claude = await stage.startClaude();
  assert.equal((await claude.query("shop", { select: { from: "orders" } })).isError, false);
  await main.shows("Connected", "main header");
  assert.deepEqual(await main.evaluate(() => window.effort), { pointerdown: 4, keydown: 0 });
});

test("the main journey needs no pointer, and the keyboard follows each change of page", async (t) => {
  const stage = await Stage.for(t);
  const { main, approval } = await stage.launch();
  await focusRestsOn(main, "Welcome to Keylend");
  await tabTo(main, "Set up Claude Desktop");
  await focusRestsOn(main, "Choose access for Claude Desktop");
  await tabTo(main, "Shop");
  await main.control("Tables of Shop");
  await tabTo(main, "Read my data");
  await main.press("Down");
  await focusRestsOn(main, "Read and write data");
  await tabTo(main, "Continue");
  await focusRestsOn(main, "Ready to connect");
  await tabTo(main, "Connect");
  await focusRestsOn(main, "Claude Desktop");
  await main.shows("Not connected yet", "main header");

  const claude = await stage.startClaude();
  const deleting = claude.query("shop", DELETE_CANCELLED);
  await approval.control("Delete once");
  await focusRestsOn(approval, "Don't allow");
  await approval.press("Escape");
  assert.match((await deleting).text, /^declined:/);
  await approval.gone();

  await tabTo(main, "Show its History");
  await focusRestsOn(main, "History");
  await tabTo(main, "Export…");
  await main.shows("Export History", "dialog");
  await main.press("Escape");
  await main.dialogClosed();
  await focusRestsOn(main, "Export…");
  await tabTo(main, "You didn't let");
  await main.shows("db_run_query");

  await tabTo(main, "Claude Desktop", "shift+Tab");
  await tabTo(main, "Remove access");
  await focusRestsOn(main, "Cancel");
  await tabTo(main, "Remove access");
  await main.shows("Claude Desktop no longer has access");
  await focusRestsOn(main, "Welcome to Keylend");
});

for (const [locale, day, time] of [
  ["en_US", /\w+day, \w+ \d+/, /^\d+:\d\d\s[AP]M$/],
  ["de_DE", /\w+day \d\d\.\d\d\.\d{4}/, /^\d\d:\d\d$/],
]) {
  test(`dates and times are written as they are in ${locale}`, async (t) => {
    const stage = await Stage.for(t);
    // Only the locale's name matters, so one that every system has stands in for it.
    const [LOCPATH, LANG] = [join(stage.home, "locales"), `${locale}.UTF-8`];
    mkdirSync(LOCPATH);
    symlinkSync("/usr/lib/locale/C.utf8", join(LOCPATH, LANG));
    Object.assign(stage.desktop.env, { LOCPATH, LANG });
    await lendNotes(stage);
    sql(join(stage.state, "activity.db"), "UPDATE entries SET at = at - 3 * 24 * 60 * 60 * 1000");

    const { main } = await stage.launch();
    await main.click("History");
    await main.shows("You connected");
    assert.match(await main.text("main [role=group]:last-of-type h2"), day);
    assert.match(await main.text("time"), time);
  });
}
