import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { notes, Settings } from "../support/apps.mjs";
import { Keyring } from "../support/keyring.mjs";
import { stop } from "./support/desktop.mjs";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";
import { Stage } from "./support/stage.mjs";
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
  stage.json("connect cursor");
  await main.shows("Cursor", "h1");
  await main.click("History");
  await main.shows("every connection to Keylend");
});

test("Disconnect everything puts a moved server back, and takes its key out of the keychain", async (t) => {
  const stage = await Stage.for(t);
  const keyring = await Keyring.for(t, stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
  const settings = new Settings(stage, "claude-desktop");
  const servers = { keyed: { ...notes("keyed"), env: { NOTES_KEY: "nk-7f3a9c1e5b2d8460" } } };
  settings.servers = servers;
  stage.json("import claude-desktop", { env: keyring.env });
  assert.deepEqual(Object.keys(settings.servers), ["keylend"]);
  assert.notDeepEqual(await keyring.secrets(), []);

  const { main } = await stage.launch();
  await main.click("Keylend settings", "Disconnect everything…", "Disconnect");
  await main.shows("Everything is disconnected", "h1");
  assert.deepEqual(settings.servers, servers);
  assert.deepEqual(await keyring.secrets(), []);
});
