// Things that a person does outside Keylend's own pages.

import { copyFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { APPROVAL } from "./page.mjs";
import { until } from "./until.mjs";

const DIALOG_STEP_MS = 300;

/** Answers the system's file dialog. With no path, cancels it. */
export async function answerFileDialog(desktop, path, title = "Choose a SQLite file") {
  const dialog = await desktop.focus(title);
  const isOpen = async () => (await desktop.windows(title)).includes(dialog);
  // On a busy machine the dialog misses keys or completes the path wrongly, so each try types it afresh.
  await until("the file dialog to close", async () => {
    if (!(await isOpen())) return true;
    if (path) await desktop.xdotool("key", "ctrl+l", "ctrl+a", "type", path);
    // It ignores Return until it has looked the path up.
    await sleep(DIALOG_STEP_MS);
    if ((await desktop.xdotool("getwindowfocus")) === dialog) await desktop.xdotool("key", path ? "Return" : "Escape");
    // A key that came after it had closed would press the button that opens it.
    for (let looks = 0; looks < 10 && (await isOpen()); looks += 1) await sleep(DIALOG_STEP_MS);
  });
}

/** Keylend knows Claude Desktop by the name of its program. */
export function openClaudeDesktop(desktop) {
  const program = join(desktop.env.HOME, "claude-desktop");
  copyFileSync(realpathSync("/bin/sh"), program);
  return desktop.spawn(program, ["-c", "sleep 600; exit"]);
}

/** Clicks the approving button with the real pointer, for an app that WebDriver did not start. */
export async function approveWithPointer(desktop, call) {
  let settled = false;
  const reply = call.finally(() => (settled = true));
  await desktop.focus(APPROVAL);
  await until("the click to be taken", async () => {
    // The button arms after a second, and an earlier click starts that second again.
    await Promise.race([reply, sleep(2000)]);
    const [id] = await desktop.windows(APPROVAL);
    if (settled || !id) return settled;
    const [, width, height] = (await desktop.xdotool("getwindowgeometry", id)).match(/Geometry: (\d+)x(\d+)/);
    await desktop.xdotool("mousemove", "--window", id, width - 100, height - 34, "click", 1);
  });
  return reply;
}
