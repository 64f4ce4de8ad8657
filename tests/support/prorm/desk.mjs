// The desktop app's end of the approval channel, for tests that have no window.

import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

export class Desk {
  /** Every prompt that a gate has sent. */
  prompts = [];
  /** Given a prompt, resolves with "approve" or "decline". */
  decide = () => "approve";
  #sockets = [];

  /** Listens in the state folder `state` until the test `t` ends. */
  static async for(t, state) {
    const desk = new Desk();
    const server = createServer((socket) => desk.#serve(socket));
    mkdirSync(state, { recursive: true, mode: 0o700 });
    await once(server.listen(join(state, "approvals.sock")), "listening");
    t.after(() => {
      server.close();
      for (const socket of desk.#sockets) socket.destroy();
    });
    return desk;
  }

  #serve(socket) {
    this.#sockets.push(socket);
    const say = (message) => socket.write(`${JSON.stringify(message)}\n`);
    const lines = createInterface({ input: socket }).on("error", () => {});
    lines.on("line", async (line) => {
      const { ask: prompt } = JSON.parse(line);
      if (!prompt) return;
      this.prompts.push(prompt);
      say("queued");
      say({ answer: { digest: prompt.digest, decision: await this.decide(prompt) } });
    });
  }
}
