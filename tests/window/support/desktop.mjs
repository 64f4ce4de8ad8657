// A desktop of one test's own: a display, a window manager and a session bus.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { until } from "./until.mjs";

const KEY_LOST_MS = 10_000;

// With no service folders, the bus can start nothing that happens to be installed here.
const busConfig = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

export class Desktop {
  #started = [];

  /** `env` is the whole environment of its programs, with a scratch `HOME`. */
  constructor(env) {
    const runtime = join(env.HOME, ".run");
    mkdirSync(runtime, { mode: 0o700, recursive: true });
    this.env = { LANG: "C.UTF-8", NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "memory", ...env, XDG_RUNTIME_DIR: runtime };
  }

  async start(size = "1280x800", xvfbOptions = []) {
    const config = join(this.env.XDG_RUNTIME_DIR, "bus.conf");
    writeFileSync(config, busConfig(join(this.env.XDG_RUNTIME_DIR, "bus")));
    const [display, bus] = await Promise.all([
      this.#firstLine("Xvfb", [
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        // Or a key that a busy machine is slow to let go of would repeat, which disarms the approving button.
        "-ardelay",
        "5000",
        "-screen",
        "0",
        `${size}x24`,
        ...xvfbOptions,
      ]),
      this.#firstLine("dbus-daemon", ["--nofork", "--print-address", "--config-file", config]),
    ]);
    Object.assign(this.env, { DISPLAY: `:${display}`, DBUS_SESSION_BUS_ADDRESS: bus });
    await this.#firstLine("openbox", ["--sm-disable", "--startup", "echo ready"]);
  }

  /** In a process group of its own, so that stopping it also stops what it started. */
  spawn(program, args = [], { env = {}, stdout = "ignore" } = {}) {
    const child = spawn(program, args, {
      env: { ...this.env, ...env },
      cwd: this.env.HOME,
      detached: true,
      stdio: ["ignore", stdout, "ignore"],
    });
    child.exited = once(child, "exit").then(([code]) => code);
    this.#started.push(child);
    return child;
  }

  async run(program, ...args) {
    const { stdout } = await promisify(execFile)(program, args.map(String), { env: this.env });
    return stdout.trim();
  }

  xdotool(...args) {
    return this.run("xdotool", ...args);
  }

  /** The ids of the windows on screen that have exactly this title. */
  windows(title) {
    // The search fails if any window goes while it is under way.
    return until("a list of windows", async () => {
      const ids = await this.xdotool("search", "--onlyvisible", "--name", `^${title}$`).catch((error) => {
        if (error.code === 1 && !error.stderr) return "";
        throw error;
      });
      return ids.split("\n").filter(Boolean);
    });
  }

  window(title) {
    return until(`the window "${title}"`, async () => (await this.windows(title))[0]);
  }

  async gone(title) {
    await until(`the window "${title}" to go`, async () => (await this.windows(title)).length === 0);
  }

  async focus(title) {
    const id = await this.window(title);
    await until(`"${title}" to take the focus`, async () => {
      await this.xdotool("windowactivate", id);
      return (await this.xdotool("getwindowfocus")) === id;
    });
    return id;
  }

  /** Through the window manager, as the title bar's button does. */
  async close(title) {
    await this.focus(title);
    let pressedAt = -Infinity;
    await until(`the window "${title}" to close`, async () => {
      if ((await this.windows(title)).length === 0) return true;
      if (performance.now() - pressedAt < KEY_LOST_MS) return false;
      // The window manager now and then misses the keys.
      await this.xdotool("key", "alt+F4");
      pressedAt = performance.now();
    });
  }

  async pidOf(title) {
    return Number(await this.xdotool("getwindowpid", await this.window(title)));
  }

  /** An app that a gate started is not ours to signal. It ends when its display does. */
  async stop() {
    for (const child of this.#started.splice(0).reverse()) await stop(child);
  }

  async #firstLine(program, args) {
    const child = this.spawn(program, args, { stdout: "pipe" });
    const failed = child.exited.then((code) => Promise.reject(new Error(`${program} stopped with status ${code}`)));
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
    return line;
  }
}

export async function stop(child) {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  process.kill(-child.pid, "SIGTERM");
  await child.exited;
}
