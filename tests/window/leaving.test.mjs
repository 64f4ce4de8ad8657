import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stop } from "./support/desktop.mjs";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";
import { openClaudeDesktop } from "./support/steps.mjs";
import { until } from "./support/until.mjs";

test("Disconnect everything says what it will do, what it did and what is left, and erases nothing", async (t) => {
  const { stage, main, desktop, claude, remaining } = await notesOnStage(t);
  const read = () => claude.query("notes", { select: { from: "notes" } });
  const loginEntry = join(stage.home, ".config/autostart/Keylend.desktop");
  await main.click("Keylend settings", "Start at login");
  await until("the login entry", () => existsSync(loginEntry));

  const claudeDesktop = openClaudeDesktop(desktop);
  await main.click("Disconnect everything…");
  assert.match(await main.shows("Quit Claude Desktop first"), /None of your data is erased/);
  await stop(claudeDesktop);
  assert.equal((await read()).isError, false);

  const settings = readFileSync(stage.config);
  writeFileSync(stage.config, "{ broken");
  await main.click("Disconnect");
  await main.shows("Keylend may still be in Claude Desktop's settings", "[role=alert]");
  assert.match(await main.text("main"), /1 AI app lost access[^]*no longer starts at login/);
  assert.equal(existsSync(loginEntry), false);
  assert.deepEqual(stage.json("mcp clients list"), []);

  writeFileSync(stage.config, settings);
  await main.click("Try again");
  await main.shows("Everything is disconnected", "h1");
  assert.equal(existsSync(stage.config), false, "Keylend made that file, and it held nothing else");
  assert.deepEqual(remaining(), ALL_NOTES);
  await main.click("History");
  await main.shows("every connection to Keylend");
});
