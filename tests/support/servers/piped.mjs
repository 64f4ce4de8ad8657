// The stand-in on standard input and output.

import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { StandIn } from "./stand-in.mjs";

export class Piped extends StandIn {
  /** Each copy that was started: its `args`, `env` and `cwd`, `isRunning`, and `order`, as program.mjs takes them. */
  processes = [];
  #listener = createServer((socket) => this.#adopt(socket));
  #sockets = [];

  async open(folder) {
    const socket = join(folder, `${Piped.#opened++}.sock`);
    await once(this.#listener.listen(socket), "listening");
    this.command = [process.execPath, join(import.meta.dirname, "program.mjs"), socket];
    /** What `source add server` needs in order to reach it. */
    this.way = ["--", ...this.command];
  }

  static #opened = 0;

  get running() {
    return this.processes.filter((it) => it.isRunning);
  }

  close() {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #adopt(socket) {
    this.#sockets.push(socket);
    const order = (...words) => void socket.write(`${JSON.stringify(words)}\n`);
    const peer = { isRunning: true, order, send: (line) => order("print", "stdout", `${line}\n`) };
    socket.on("close", () => (peer.isRunning = false));
    const lines = createInterface(socket).on("error", () => {});
    lines.on("line", (news) => {
      const { started, line } = JSON.parse(news);
      if (started) this.processes.push(Object.assign(peer, started));
      else this.receive(line, { peer, send: peer.send });
    });
  }
}
