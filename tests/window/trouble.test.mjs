import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { stop } from "./support/desktop.mjs";
import { Stage } from "./support/stage.mjs";
import { openClaudeDesktop } from "./support/steps.mjs";

test("unreadable settings are left alone, with the cause and the line", async (t) => {
  const stage = await Stage.for(t);
  const broken = '{\n  "mcpServers": {\n    "other": { "command": "other" },\n  }\n}\n';
  writeFileSync(stage.config, broken);
  const { main } = await stage.launch();

  await main.click("Set up Claude Desktop", "Docs only", "Continue", "Connect");
  await main.shows(/line 3: there is a comma with nothing after it\. Nothing was changed/, "[role=alert]");
  await main.control("Show file");
  assert.equal(readFileSync(stage.config, "utf8"), broken);
  assert.deepEqual(stage.json("mcp clients list"), []);

  writeFileSync(stage.config, "{}");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");
});

test("while Claude is open the person is told to quit it, and settings that it saved over are repaired", async (t) => {
  const stage = await Stage.for(t);
  const claudeDesktop = openClaudeDesktop(stage.desktop);
  const { main } = await stage.launch();

  await main.click("Set up Claude Desktop", "Shop", "Continue");
  await main.shows("Quit Claude Desktop first");
  await main.click("Connect anyway");
  await main.shows("Quit and reopen Claude Desktop to finish");
  const entry = stage.settings().mcpServers.keylend;

  writeFileSync(stage.config, '{"theme": "dark"}');
  await main.shows("Needs repair", "main header");
  await stop(claudeDesktop);
  await main.click("Repair");
  await main.shows("Not connected yet", "main header");
  assert.deepEqual(stage.settings(), { theme: "dark", mcpServers: { keylend: entry } });
});

test("a newer or damaged state file is explained and left untouched, and the app recovers once it is mended", async (t) => {
  const stage = await Stage.for(t);
  stage.json("source add sample");
  const state = join(stage.state, "state.db");
  sql(state, "PRAGMA user_version = 9999");
  const newer = readFileSync(state);
  const { main } = await stage.launch();

  await main.shows(/newer/, "[role=alert]");
  assert.deepEqual(readFileSync(state), newer);

  const damaged = "This is not a database. ".repeat(100);
  // All at once, since the app takes a file that is empty for a moment to be a new one.
  writeFileSync(join(stage.home, "damaged"), damaged);
  renameSync(join(stage.home, "damaged"), state);
  await main.click("Try again");
  await main.shows(/damaged/, "[role=alert]");
  assert.equal(readFileSync(state, "utf8"), damaged);

  rmSync(state);
  await main.click("Try again");
  await main.shows("Welcome to Keylend");
});
