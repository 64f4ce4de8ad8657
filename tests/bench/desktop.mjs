// What the desktop app costs to open and to leave running. Release builds shut WebDriver out, so this looks from outside.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { stop } from "../window/support/desktop.mjs";
import { MAIN } from "../window/support/page.mjs";
import { Stage } from "../window/support/stage.mjs";
import { FRAME, PAGE, watchScreen } from "../window/support/screen.mjs";
import { median } from "./median.mjs";

const ROUNDS = 21;
/** WebKit's processes outlive the app for a moment. */
const ENDING_MS = 300;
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

/** From starting the program until the window's frame is on screen, and until its whole first page is. */
async function openOnce(desktop, screen) {
  await screen.until(PAGE, false);
  await sleep(ENDING_MS);
  const started = performance.now();
  const app = desktop.spawn(DESKTOP_PROGRAM);
  await screen.until(FRAME, true);
  const frame = performance.now() - started;
  await screen.until(PAGE, true);
  const page = performance.now() - started;
  await stop(app);
  return { frame, page };
}

async function timeOpening(desktop, screen) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await openOnce(desktop, screen));
  const summary = (part) => {
    const times = rounds.map((round) => Math.round(round[part]));
    return { first: times[0], least: Math.min(...times), median: median(times), most: Math.max(...times) };
  };
  return { frame: summary("frame"), page: summary("page") };
}

/** Returns two tables. */
export async function measureDesktop() {
  const stage = new Stage();
  const { desktop } = stage;
  try {
    const screen = await watchScreen(stage);
    const fresh = await timeOpening(desktop, screen);
    stage.json("source add sample");
    stage.json("connect claude-desktop");
    const connected = await timeOpening(desktop, screen);
    const opening = {
      "nothing connected: first paint, ms": fresh.frame,
      "nothing connected: whole page, ms": fresh.page,
      "Claude connected: first paint, ms": connected.frame,
      "Claude connected: whole page, ms": connected.page,
    };

    const app = desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
    const rows = { "started in the tray": await idle(app, SETTLING_MS) };
    await desktop.spawn(DESKTOP_PROGRAM).exited;
    await desktop.window(MAIN);
    rows["window open"] = await idle(app, SETTLING_MS);
    await desktop.close(MAIN);
    rows["back in the tray"] = await idle(app, UNLOADING_MS);
    return [opening, rows];
  } finally {
    await stage.close();
  }
}
