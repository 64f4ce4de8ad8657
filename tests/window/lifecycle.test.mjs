// The app closed, in the tray and opened twice. These run without WebDriver, with the real pointer and keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { ALL_NOTES, lendNotes } from "./support/notes.mjs";
import { APPROVAL, MAIN } from "./support/page.mjs";
import { Stage } from "./support/stage.mjs";
import { approveWithPointer } from "./support/steps.mjs";
import { Tray } from "./support/tray.mjs";
import { until } from "./support/until.mjs";

test("with the app closed, a request opens it on the display that it last used", async (t) => {
  const stage = await Stage.for(t);
  const { desktop } = stage;
  const { remove, remaining } = await lendNotes(stage);
  assert.match((await remove(1)).text, /^approval_unavailable:/, "it has never been opened, so no display is known");
  assert.deepEqual(remaining(), ALL_NOTES);

  const app = desktop.spawn(DESKTOP_PROGRAM);
  await desktop.window(MAIN);
  app.kill("SIGKILL");
  await app.exited;
  await desktop.gone(MAIN);

  const call = remove(1);
  assert.notEqual(await desktop.pidOf(APPROVAL), app.pid);
  assert.deepEqual(await desktop.windows(MAIN), []);
  assert.equal((await approveWithPointer(desktop, call)).isError, false);
  assert.deepEqual(remaining(), ALL_NOTES.slice(1));
});

test("one copy of the app lives on in the tray", async (t) => {
  const stage = await Stage.for(t);
  const { desktop } = stage;
  const { remove, remaining } = await lendNotes(stage);
  desktop.spawn("trayer", ["--edge", "top", "--align", "left", "--widthtype", "request", "--height", "32"]);
  await desktop.window("panel");
  const app = desktop.spawn(DESKTOP_PROGRAM);
  await desktop.close(MAIN);
  await desktop.gone(MAIN);

  await t.test("it still asks", async () => {
    const call = remove(1);
    assert.equal(await desktop.pidOf(APPROVAL), app.pid);
    assert.equal((await approveWithPointer(desktop, call)).isError, false);
    assert.deepEqual(remaining(), ALL_NOTES.slice(1));
  });

  await t.test("a request keeps the keyboard when the main window opens behind it", async () => {
    const call = remove(2);
    await desktop.focus(APPROVAL);
    assert.equal(await desktop.spawn(DESKTOP_PROGRAM).exited, 0);
    await desktop.window(MAIN);
    const focused = () => desktop.xdotool("getwindowfocus", "getwindowname");
    await until("the request to have the keyboard", async () => (await focused()) === APPROVAL);
    await desktop.close(APPROVAL);
    assert.match((await call).text, /^declined:/);
    await desktop.close(MAIN);
  });

  await t.test("a second copy brings its window back, and leaves", async () => {
    assert.equal(await desktop.spawn(DESKTOP_PROGRAM).exited, 0);
    assert.equal(await desktop.pidOf(MAIN), app.pid);
    assert.equal((await desktop.windows(MAIN)).length, 1);
  });

  await t.test("the tray's menu quits it", async () => {
    await until("the tray's menu", async () => {
      if (app.exitCode !== null) return true;
      await desktop.xdotool("mousemove", 16, 16, "click", 3, "sleep", 0.5, "key", "End", "Return", "sleep", 0.5);
    });
    assert.equal(await app.exited, 0);
  });
});

test("quitting leaves libX11 whole, since a thread is still reading the keyboard", async (t) => {
  const { desktop, home } = await Stage.for(t);
  const env = { LD_DEBUG: "files", LD_DEBUG_OUTPUT: join(home, "loader") };
  const app = desktop.spawn(DESKTOP_PROGRAM, ["--background"], { env });
  const tray = new Tray(desktop);
  await tray.lists("Open Keylend", "Pause all AI access", "Quit Keylend");
  // The app can be gone before it has replied.
  await tray.click("Quit Keylend").catch((error) => assert.match(error.message, /NoReply/));
  assert.equal(await app.exited, 0);
  const steps = readFileSync(`${env.LD_DEBUG_OUTPUT}.${app.pid}`, "utf8").match(/calling \w+(?=: \S*libX11\.so)/g);
  assert.deepEqual(steps, ["calling init"]);
});
