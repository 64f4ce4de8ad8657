// What the desktop app costs to open and to leave running. Release builds shut WebDriver out, so this looks from outside.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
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
/** The approval window stays loaded for a minute after the main one closes. */
const SETTLING_MS = 70_000;

/** Nothing, for a process or thread that has just ended. */
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
    return [];
  }
}

const proc = (...path) => readFileSync(join("/proc", ...path), "utf8");

/** Every process in the app's group, which holds WebKit's too. */
function processesOf(app) {
  const groupOf = (pid) => Number(proc(pid, "stat").split(") ").at(-1).split(" ")[2]);
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && unlessGone(() => groupOf(pid)) === app.pid);
}

/** From the scheduler, since a process's own count moves in steps of 10 ms. */
function threadsOf(app) {
  const read = (pid, thread) => [[thread, proc(pid, "task", thread, "schedstat").split(" ").map(Number)]];
  const threads = (pid) => readdirSync(`/proc/${pid}/task`).flatMap((thread) => unlessGone(() => read(pid, thread)));
  return processesOf(app).flatMap((pid) => unlessGone(() => threads(pid)));
}

async function idle(app) {
  await sleep(SETTLING_MS);
  const before = new Map(threadsOf(app));
  const latest = new Map();
  // Every second, so that a thread which comes and goes is counted too.
  for (let waited = 0; waited < IDLE_MS; waited += 1000) {
    await sleep(1000);
    for (const [thread, counts] of threadsOf(app)) latest.set(thread, counts);
  }
  const rise = (column) =>
    [...latest].reduce((sum, [thread, counts]) => sum + counts[column] - (before.get(thread)?.[column] ?? 0), 0);
  const kilobytes = processesOf(app).map((pid) => Number(proc(pid, "smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0));
  if (kilobytes.length === 0) throw new Error("The app has stopped");
  return {
    "CPU ms in 60 s": Number((rise(0) / 1e6).toFixed(1)),
    "wake-ups": rise(2),
    "PSS MB": Math.round(kilobytes.reduce((sum, size) => sum + size) / 1024),
  };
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
    const rows = { "started in the tray": await idle(app) };
    await desktop.spawn(DESKTOP_PROGRAM).exited;
    await desktop.window(MAIN);
    rows["window open"] = await idle(app);
    await desktop.close(MAIN);
    rows["back in the tray"] = await idle(app);
    await stop(app);

    writeFileSync(join(stage.state, "told.json"), JSON.stringify({ sharing: true, shared_at: "127.0.0.1:0" }));
    rows["started in the tray, sharing"] = await idle(desktop.spawn(DESKTOP_PROGRAM, ["--background"]));
    return [opening, rows];
  } finally {
    await stage.close();
  }
}
