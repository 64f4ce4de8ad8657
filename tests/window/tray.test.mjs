// No panel runs here, so these also show the app on a desktop with no tray.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { ALL_NOTES, lendNotes } from "./support/notes.mjs";
import { Notifications } from "./support/notifications.mjs";
import { APPROVAL, MAIN } from "./support/page.mjs";
import { Stage } from "./support/stage.mjs";
import { Tray } from "./support/tray.mjs";
import { until } from "./support/until.mjs";

const menu = (...pauses) => ["Open Keylend", ...pauses, "Quit Keylend"];
const USUAL = menu("Pause all AI access", "Pause Claude Desktop");

test("the tray", async (t) => {
  const stage = await Stage.for(t);
  const { desktop } = stage;
  const { claude, remove, remaining } = await lendNotes(stage);
  const notifications = await Notifications.on(desktop);
  const app = desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
  const tray = new Tray(desktop);
  const canRead = async () => !(await claude.query("notes", { select: { from: "notes" } })).isError;
  await tray.lists(...USUAL);

  await t.test("pauses everything, and follows a change made elsewhere", async () => {
    await tray.click("Pause all AI access");
    await tray.lists(...menu("Resume all AI access"));
    assert.equal(await canRead(), false);
    assert.equal(stage.run("resume").status, 0);
    await tray.lists(...USUAL);
    assert.equal(await canRead(), true);
  });

  await t.test("pauses and resumes one app", async () => {
    await tray.click("Pause Claude Desktop");
    await tray.lists(...menu("Pause all AI access", "Resume Claude Desktop"));
    assert.equal(await canRead(), false);
    await tray.click("Resume Claude Desktop");
    await tray.lists(...USUAL);
    assert.equal(await canRead(), true);
  });

  await t.test("counts waiting requests and brings their window forward, answering none", async () => {
    const picture = async () => readFileSync(await tray.icon());
    const usual = await picture();
    const calls = [remove(1), remove(2)];
    await tray.lists("2 requests waiting for you…", ...USUAL);
    assert.notDeepEqual(await picture(), usual);

    await desktop.xdotool("windowminimize", await desktop.window(APPROVAL));
    await tray.click("Open Keylend");
    await desktop.focus(MAIN);
    await tray.click("2 requests waiting for you…");
    const approval = await desktop.window(APPROVAL);
    await until("it to come forward", async () => (await desktop.xdotool("getwindowfocus")) === approval);

    await desktop.close(APPROVAL);
    await Promise.all(calls);
    await tray.lists(...USUAL);
    assert.deepEqual(await picture(), usual);
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("closing the window says how to get it back, and that works", async () => {
    await desktop.close(MAIN);
    assert.match((await notifications.titled(/still running/)).body, /open Keylend again/);
    await desktop.gone(MAIN);
    assert.equal(await desktop.spawn(DESKTOP_PROGRAM).exited, 0);
    assert.equal(await desktop.pidOf(MAIN), app.pid);
  });
});
