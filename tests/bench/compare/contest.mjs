// Times one program after another with mcp-probe, in a scratch home. A Node client would be slower than what it timed.

import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KEYLEND } from "../../support/programs.mjs";
import { Scratch } from "../../support/scratch.mjs";
import { PROBE } from "./programs.mjs";

export class Contest {
  /** The probe's figures for each program, by name. */
  rows = {};
  scratch = new Scratch();
  #options;

  constructor(seconds, overSockets) {
    this.#options = ["--seconds", seconds, ...(overSockets ? ["--sockets"] : [])];
    Object.assign(this.scratch.env, { DO_NOT_TRACK: "1", LANG: "C.UTF-8" });
  }

  write(name, content) {
    const path = join(this.scratch.home, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** `calls` are the probe's options that say what to call and what each reply must hold. */
  measure(name, command, { calls = [], env } = {}) {
    const args = ["measure", "--json", ...this.#options, ...calls, "--", ...command];
    const options = { cwd: this.scratch.home, env: { ...this.scratch.env, ...env }, maxBuffer: Infinity };
    const { status, stdout, stderr, error } = spawnSync(PROBE, args, { ...options, encoding: "utf8" });
    if (status !== 0) throw new Error(`${name} could not be timed: ${error ?? stderr.trim().slice(-1000)}`);
    this.rows[name] = JSON.parse(stdout);
  }

  /** As shipped: the token is checked and History is recorded on every call. */
  measureKeylend(source, calls) {
    if (!existsSync(KEYLEND)) return console.log(`Keylend is skipped, since there is no ${KEYLEND}`);
    const { status, stderr } = this.scratch.run(["source", "add", ...source]);
    if (status !== 0) {
      return console.log(`Keylend is skipped, since \`source add ${source[0]}\` failed: ${stderr.split("\n")[0]}`);
    }
    this.measure("Keylend", [KEYLEND, "mcp", "--client", this.scratch.token().id], { calls });
  }
}
