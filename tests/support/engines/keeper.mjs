// A scratch folder, and one program at a time run in it without root. Neither outlasts this process.

import { fork } from "node:child_process";
import { once } from "node:events";
import { chownSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export class Keeper {
  #child;
  #gone;

  static async create(name) {
    const keeper = new Keeper(name);
    keeper.folder = (await keeper.hold(keeper.#nextMessage())).folder;
    if (!keeper.folder) throw new Error(`could not make a folder for ${name}`);
    return keeper;
  }

  constructor(name) {
    // Detached, so that a signal to this whole process group leaves it to clear up.
    const options = { detached: true, execArgv: [], stdio: ["ignore", "ignore", "inherit", "ipc"] };
    this.#child = fork(join(import.meta.dirname, "keeper-process.mjs"), [name], options);
    this.#gone = once(this.#child, "exit");
    this.#child.unref();
    this.#child.channel.unref();
  }

  path(name) {
    return join(this.folder, name);
  }

  /** Writes a file that only the programs' user can read, and gives its path. */
  write(name, content) {
    const { uid, gid } = statSync(this.folder);
    writeFileSync(this.path(name), content, { mode: 0o600 });
    chownSync(this.path(name), uid, gid);
    return this.path(name);
  }

  /** Resolves with the exit status. `lastSignal` ends a program that would never end by itself. */
  async run(command) {
    this.#child.send({ ...command, log: this.write("log", "") });
    return (await this.#nextMessage()).status;
  }

  /** What the latest program has printed. */
  log() {
    return readFileSync(this.path("log"), "utf8");
  }

  signal(signal) {
    if (this.#child.connected) this.#child.send({ signal });
  }

  /** Keeps this process alive until `promise` settles. A server alone does not, so a forgotten one hangs no test. */
  hold(promise) {
    const timer = setInterval(() => {}, 60_000);
    return promise.finally(() => clearInterval(timer));
  }

  async close() {
    if (this.#child.connected) this.#child.disconnect();
    await this.hold(this.#gone);
  }

  #nextMessage() {
    const message = once(this.#child, "message").then(([message]) => message);
    return Promise.race([message, this.#gone.then(() => ({ status: "its keeper ended" }))]);
  }
}
