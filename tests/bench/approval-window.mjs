// The approval window, measured from outside. Release builds shut WebDriver out, so this watches the X display.

import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { lendNotes } from "../window/support/notes.mjs";
import { APPROVAL, MAIN } from "../window/support/page.mjs";
import { Stage } from "../window/support/stage.mjs";
import { freePort } from "../window/support/webdriver.mjs";
import { median } from "./median.mjs";

const ROUNDS = 20;
/** The app is meant to be idle. */
const START_UP_MS = 4000;
const BETWEEN_ROUNDS_MS = 300;

async function onStage(work) {
  const stage = new Stage();
  try {
    await stage.desktop.start();
    return await work(stage);
  } finally {
    await stage.close();
  }
}

/** From sending the call until the window manager has mapped the window, with the app already in the tray. */
export function measureApprovalWindow() {
  return onStage(async (stage) => {
    const { desktop } = stage;
    const { remove } = await lendNotes(stage);
    desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
    // Told by the X server, because polling with a process each time would take longer than what is measured.
    const watcher = desktop.spawn("stdbuf", ["-oL", "xev", "-root", "-event", "substructure"], { stdout: "pipe" });
    const events = createInterface(watcher.stdout);
    let previous = "";
    events.on("line", (line) => {
      // WebKit tries GL in a window of its own, which overrides the window manager.
      if (previous.startsWith("MapNotify") && line.endsWith("override NO")) events.emit("mapped", performance.now());
      previous = line;
    });
    await sleep(START_UP_MS);

    const times = [];
    while (times.length < ROUNDS) {
      const mapped = once(events, "mapped", { signal: AbortSignal.timeout(30_000) });
      const sent = performance.now();
      const call = remove(1);
      times.push((await mapped)[0] - sent);
      await desktop.close(APPROVAL);
      await call;
      await desktop.gone(APPROVAL);
      await sleep(BETWEEN_ROUNDS_MS);
    }
    return { firstMs: times[0], medianMs: median(times), worstMs: Math.max(...times), rounds: ROUNDS };
  });
}

/** Starts the app with the variables that WebDriver sets. A debug build then listens for a driver, and gives false. */
export function releaseIgnoresAutomation() {
  return onStage(async ({ desktop }) => {
    const port = await freePort();
    const env = { TAURI_WEBVIEW_AUTOMATION: "true", WEBKIT_INSPECTOR_SERVER: `127.0.0.1:${port}` };
    desktop.spawn(DESKTOP_PROGRAM, [], { env });
    await desktop.window(MAIN);
    await sleep(START_UP_MS);
    const socket = connect(port, "127.0.0.1");
    try {
      await once(socket, "connect");
      return false;
    } catch (error) {
      if (error.code !== "ECONNREFUSED") throw error;
      return true;
    } finally {
      socket.destroy();
    }
  });
}
