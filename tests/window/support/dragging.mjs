// Dragging files onto the main window with the real pointer.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { stop } from "./desktop.mjs";
import { MAIN } from "./page.mjs";
import { until } from "./until.mjs";

const HINT = "Drop to add to Keylend";
const STEP_MS = 100;

/** Building the app needs the same compiler and headers. */
function dragSource({ home }) {
  const program = join(home, "drag-source");
  if (existsSync(program)) return program;
  const flags = execFileSync("pkg-config", ["--cflags", "--libs", "gtk+-3.0"], { encoding: "utf8" });
  execFileSync("cc", [join(import.meta.dirname, "drag-source.c"), "-o", program, ...flags.trim().split(/\s+/)]);
  return program;
}

/** Holds them over the window until it shows its hint. `finish` then lets go, or takes them away. */
async function drag(stage, paths, finish) {
  const { desktop, main } = stage;
  const files = desktop.spawn(
    dragSource(stage),
    paths.map((path) => pathToFileURL(path).href),
  );
  const [from, to] = [await desktop.focus("Files"), await desktop.window(MAIN)];
  const move = async (window, x) => {
    await desktop.xdotool("mousemove", "--window", window, x, 50);
    await sleep(STEP_MS);
  };
  const isHinted = async () => (await main.text()).includes(HINT);
  await move(from, 10);
  await desktop.xdotool("mousedown", 1);
  // The two programs talk only while the pointer moves.
  await until("the hint to drop", async () => {
    for (const x of [40, 80]) await move(from, x);
    for (const x of [300, 320, 340]) await move(to, x);
    return isHinted();
  });
  for (const x of [360, 380, 400]) await move(to, x);
  await finish();
  await until("the hint to go", async () => !(await isHinted()));
  await desktop.xdotool("mouseup", 1);
  await stop(files);
}

export const drop = (stage, ...paths) => drag(stage, paths, () => stage.desktop.xdotool("mouseup", 1));

export const dragPast = (stage, ...paths) => drag(stage, paths, () => stage.desktop.xdotool("mousemove", 5, 400));
