// Things that a person does outside Keylend's own pages.

import { copyFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { APPROVAL } from "./page.mjs";
import { until } from "./until.mjs";

/** Answers the system's file dialog. With no path, cancels it. */
export async function answerFileDialog(desktop, path, title = "Choose a SQLite file") {
  await desktop.focus(title);
  if (path) await desktop.xdotool("key", "ctrl+l", "type", path);
  // The dialog ignores Return until it has looked the path up.
  await until("the file dialog to close", async () => {
    if ((await desktop.windows(title)).length === 0) return true;
    const id = await desktop.xdotool("getwindowfocus");
    if ((await desktop.windows(title)).includes(id)) await desktop.xdotool("key", path ? "Return" : "Escape");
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
    await Promise.race([reply, new Promise((resolve) => setTimeout(resolve, 2000))]);
    const [id] = await desktop.windows(APPROVAL);
    if (settled || !id) return settled;
    const [, width, height] = (await desktop.xdotool("getwindowgeometry", id)).match(/Geometry: (\d+)x(\d+)/);
    await desktop.xdotool("mousemove", "--window", id, width - 100, height - 34, "click", 1);
  });
  return reply;
}
