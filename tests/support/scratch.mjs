// A scratch home with no display, and `keylend` run in it.

import { spawn, spawnSync } from "node:child_process";
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { KEYLEND } from "./programs.mjs";
import { Wire } from "./wire.mjs";

export class Scratch {
  #wires = [];

  /** With the sample shop in it. Removed when the test `t` ends. */
  static for(t) {
    const scratch = new Scratch();
    t.after(() => scratch.close());
    scratch.shop = scratch.json("source add sample").path;
    return scratch;
  }

  constructor() {
    this.home = realpathSync(mkdtempSync(join(tmpdir(), "keylend-")));
    this.state = join(this.home, ".keylend");
    this.config = join(this.home, ".config/Claude/claude_desktop_config.json");
    this.env = { HOME: this.home, PATH: process.env.PATH };
  }

  /** `words` is split at spaces, unless it is an array. */
  run(words, { env, input } = {}) {
    const options = { cwd: this.home, env: { ...this.env, ...env }, input, encoding: "utf8", maxBuffer: Infinity };
    return spawnSync(KEYLEND, split(words), options);
  }

  json(words, options) {
    return parsed(this.run([...split(words), "--json"], options));
  }

  /** As `run`, but a server in this process can answer meanwhile. */
  async runAsync(words, { env, input } = {}) {
    const child = spawn(KEYLEND, split(words), { cwd: this.home, env: { ...this.env, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const [[status], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]);
    return { status, stdout, stderr };
  }

  async jsonAsync(words, options) {
    return parsed(await this.runAsync([...split(words), "--json"], options));
  }

  token(terms = "--preset read") {
    const { token, client } = this.json(`mcp clients create --name Agent ${terms}`);
    return { token, id: client.id };
  }

  /** A server that has not been spoken to yet. */
  start(words, env) {
    const wire = new Wire(spawn(KEYLEND, split(words), { env: { ...this.env, ...env } }));
    this.#wires.push(wire);
    return wire;
  }

  async serve(words, env) {
    const wire = this.start(words, env);
    await wire.shakeHands();
    return wire;
  }

  async close() {
    await Promise.all(this.#wires.map((wire) => wire.kill("SIGKILL")));
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

const split = (words) => (Array.isArray(words) ? words : words.split(" "));

function parsed({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}
