// A home on a small disk of its own, which only the programs started here can see.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KEYLEND } from "../../support/programs.mjs";
import { Desk } from "../../support/prorm/desk.mjs";
import { Scratch } from "../../support/scratch.mjs";
import { Wire } from "../../support/wire.mjs";

const SIZE = 16 << 20;
const MOUNT = `mount -t tmpfs -o size=${SIZE} small "$0"`;

export class Disk extends Scratch {
  #holder;
  #wires = [];

  /** Skips the test `t`, and resolves with nothing, where no such disk can be made. */
  static async for(t) {
    const disk = new Disk();
    t.after(() => disk.close());
    if (spawnSync("unshare", ["-rm", "sh", "-c", MOUNT, disk.home]).status !== 0) {
      return t.skip("no small disk can be made here");
    }
    disk.#holder = spawn("unshare", ["-rm", "sh", "-c", `${MOUNT} && echo && exec cat`, disk.home]);
    await once(disk.#holder.stdout, "data");
    disk.desk = await Desk.for(t, disk.path(".keylend"));
    return disk;
  }

  /** How this process reaches a file in the home. */
  path(name) {
    return join(`/proc/${this.#holder.pid}/root`, this.home, name);
  }

  #entering(...command) {
    return ["nsenter", ["-t", `${this.#holder.pid}`, "-U", "-m", "--preserve-credentials", ...command]];
  }

  /** Runs another program that has to succeed, and returns what it printed. */
  inside(...command) {
    const { status, stdout, stderr } = spawnSync(...this.#entering(...command), { encoding: "utf8" });
    assert.equal(status, 0, stderr);
    return stdout.trim();
  }

  run(words) {
    return spawnSync(...this.#entering(KEYLEND, ...(words.split?.(" ") ?? words)), { env: this.env, encoding: "utf8" });
  }

  start(words) {
    this.#wires.push(new Wire(spawn(...this.#entering(KEYLEND, ...words.split(" ")), { env: this.env })));
    return this.#wires.at(-1);
  }

  /** Leaves `spare` bytes free. Returns a function that makes room again. */
  fill(spare) {
    const ballast = this.path("ballast");
    assert.throws(() => writeFileSync(ballast, Buffer.alloc(SIZE)), /ENOSPC/);
    truncateSync(ballast, statSync(ballast).size - spare);
    return () => rmSync(ballast);
  }

  /** Makes a folder read-only, though files that are open stay as they were. Returns a function that undoes that. */
  protect(name) {
    const folder = join(this.home, name);
    this.inside("mount", "--bind", "-o", "ro", folder, folder);
    return () => this.inside("umount", "--lazy", folder);
  }

  async close() {
    await Promise.all(this.#wires.map((wire) => wire.kill("SIGKILL")));
    this.#holder?.kill();
    await super.close();
  }
}
