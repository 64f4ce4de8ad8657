// The programs that `cargo xtask interop` installs, and `keylend serve` for them to call.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { KEYLEND } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";

const addresses = Object.values(networkInterfaces()).flat();
assert.ok(
  addresses.every(({ internal }) => internal),
  "These apps must not reach a network. Run: cargo xtask interop",
);

const MODULES = join(process.env.KEYLEND_INTEROP_DIR, "node_modules");

export const program = (name) => join(MODULES, ".bin", name);

/** The conformance suite and the Inspector need a newer Node than Keylend's own tests do. */
export const onNode24 = (name) => [join(MODULES, `node-linux-${process.arch}/bin/node`), program(name)];

export const QUIET_CLAUDE = { DISABLE_AUTOUPDATER: "1", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };

/** A scratch home with the sample shop in it, whose server stops when the test `t` ends. */
export class Host extends Scratch {
  #stop;

  constructor(t) {
    super();
    t.after(async () => {
      await this.#stop?.();
      await this.close();
    });
    this.json("source add sample");
  }

  /** Starts `keylend serve`, and gives its address. */
  async listen(...flags) {
    const args = ["serve", "--listen", "127.0.0.1:0", "--until-input-ends", ...flags];
    const child = spawn(KEYLEND, args, { env: this.env });
    const [closed, complaints] = [once(child, "close"), text(child.stderr)];
    this.#stop = () => (child.stdin.end(), closed);
    for await (const line of createInterface(child.stdout)) return line;
    assert.fail(await complaints);
  }

  /** Runs another program to its end, while servers in this process go on answering. */
  async execute([command, ...args], env) {
    const options = { cwd: this.home, env: { ...this.env, ...env }, timeout: 200_000 };
    const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const [[status], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]);
    return { status, stdout, said: stdout + stderr };
  }
}
