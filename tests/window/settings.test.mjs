import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

function loginCommands(stage) {
  const folder = join(stage.home, ".config/autostart");
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.map((file) => readFileSync(join(folder, file), "utf8").match(/^Exec=(.*)$/m)[1]);
}

test("start at login is offered once, after the first connection, and is off until chosen", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  assert.doesNotMatch(await main.shows("Welcome to Keylend"), /when you log in/);
  await main.click("Set up Claude Desktop", "Docs only", "Continue", "Connect");
  await main.shows("when you log in", "nav");
  assert.deepEqual(loginCommands(stage), []);

  await main.click("Yes, start at login");
  await until("the offer to go", async () => !(await main.text("nav")).includes("when you log in"));
  assert.deepEqual(loginCommands(stage), [`${DESKTOP_PROGRAM} --background`]);

  await main.click("Keylend settings", "Start at login");
  await until("the entry to go", () => loginCommands(stage).length === 0);
  assert.equal(await main.evaluate(() => window.__TAURI_INTERNALS__.invoke("take_login_offer")), false);
});

test("another state folder is named at login, and the page gives the version and quits", async (t) => {
  const stage = await Stage.for(t);
  const folder = join(stage.home, "my state");
  stage.desktop.env.KEYLEND_HOME = folder;
  const { main, desktop } = await stage.launch();
  await main.click("Keylend settings", "Start at login");
  await until("the entry", () => loginCommands(stage).length > 0);
  assert.deepEqual(loginCommands(stage), [`${DESKTOP_PROGRAM} --background --home "${folder}"`]);
  await main.shows(`Keylend ${stage.run("--version").stdout.trim().split(" ").at(-1)}`);

  const pid = await desktop.pidOf(main.title);
  await main.evaluate((button) => button.focus(), await main.control("Quit Keylend"));
  await desktop.xdotool("key", "space");
  await until("the app to end", () => !existsSync(`/proc/${pid}/exe`));
});
