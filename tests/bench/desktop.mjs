// What the desktop app costs to open and to leave running. Release builds shut WebDriver out, so this looks from outside.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { stop } from "../window/support/desktop.mjs";
import { MAIN } from "../window/support/page.mjs";
import { Stage } from "../window/support/stage.mjs";
import { watchScreen } from "../window/support/screen.mjs";

const ROUNDS = 5;
const IDLE_MS = 60_000;
const SETTLING_MS = 20_000;
/** The approval window stays loaded for a minute after the main one closes. */
const UNLOADING_MS = 70_000;
const TICK_MS = 1000 / Number(execFileSync("getconf", ["CLK_TCK"]));

/** Every process in the app's group, which holds WebKit's too. */
function usage(app) {
  const total = { cpuMs: 0, megabytes: 0 };
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const stat = readFileSync(join("/proc", pid, "stat"), "utf8")
        .split(") ")
        .at(-1)
        .split(" ")
        .map(Number);
      if (stat[2] !== app.pid) continue;
      total.cpuMs += (stat[11] + stat[12] + stat[13] + stat[14]) * TICK_MS;
      total.megabytes +=
        (readFileSync(join("/proc", pid, "smaps_rollup"), "utf8").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0) / 1024;
    } catch (error) {
      if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
    }
  }
  return total;
}

async function idle(app, settlingMs) {
  await sleep(settlingMs);
  const before = usage(app);
  await sleep(IDLE_MS);
  const after = usage(app);
  if (after.megabytes === 0) throw new Error("The app has stopped");
  return { "CPU ms in 60 s": after.cpuMs - before.cpuMs, "PSS MB": Math.round(after.megabytes) };
}

/** Until Keylend's own green is on screen, which an empty window has none of. */
async function firstPaint(desktop, screen) {
  await screen.until(false);
  const started = performance.now();
  const app = desktop.spawn(DESKTOP_PROGRAM);
  await screen.until(true);
  const ms = performance.now() - started;
  await stop(app);
  return Math.round(ms);
}

/** Returns two tables. */
export async function measureDesktop() {
  const stage = new Stage();
  const { desktop } = stage;
  try {
    await desktop.start("1280x800", ["-fbdir", stage.home]);
    stage.json("source add sample");
    stage.json("connect claude-desktop");
    const screen = watchScreen(stage.home);
    const times = [];
    while (times.length < ROUNDS) times.push(await firstPaint(desktop, screen));
    const paint = { first: times[0], median: times.toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)] };

    const app = desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
    const rows = { "started in the tray": await idle(app, SETTLING_MS) };
    await desktop.spawn(DESKTOP_PROGRAM).exited;
    await desktop.window(MAIN);
    rows["window open"] = await idle(app, SETTLING_MS);
    await desktop.close(MAIN);
    rows["back in the tray"] = await idle(app, UNLOADING_MS);
    return [{ "first paint, ms": paint }, rows];
  } finally {
    await stage.close();
  }
}
