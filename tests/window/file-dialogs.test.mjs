import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { notesOnStage } from "./support/notes.mjs";
import { MAIN } from "./support/page.mjs";
import { until } from "./support/until.mjs";

test("a file dialog loads the system's file types once, since GLib can crash on dropping a second copy", async (t) => {
  const { main, desktop } = await notesOnStage(t);
  const pid = await desktop.pidOf(MAIN);
  const loaded = () => readFileSync(`/proc/${pid}/maps`, "utf8").match(/\S+\/mime\.cache$/gm);
  // It opens on the home folder, where it has to describe notes.db.
  await main.click("History", "Export…", "Save…");
  await desktop.focus("Save History");
  await until("the file types to be loaded", loaded);
  for (let looks = 0; looks < 40; looks += 1) {
    const tables = loaded();
    assert.deepEqual(tables, [...new Set(tables)]);
    await sleep(50);
  }
});
