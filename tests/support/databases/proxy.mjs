// A loopback relay in front of a throwaway server. It keeps what it is sent, and can stop a COMMIT or its answer.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export class Proxy {
  connections = 0;
  /** Every byte from every client. */
  received = Buffer.alloc(0);
  #sockets = [];
  #trap;

  static async for(t, server) {
    const proxy = new Proxy();
    const listener = createServer({ noDelay: true }, (client) => proxy.#relay(client, server));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    proxy.port = listener.address().port;
    t.after(() => {
      listener.close();
      proxy.cut();
    });
    return proxy;
  }

  /**
   * Resolves when the next "commit", or else its "answer", has been stopped. From then on the server's end of that
   * connection stays open whatever the client does, until `cut` or `deliver`.
   */
  hold(what) {
    return new Promise((resolve) => (this.#trap = { what, resolve }));
  }

  cut() {
    for (const socket of this.#sockets.splice(0)) socket.destroy();
  }

  #relay(client, { host, port }) {
    const server = connect({ host, port, noDelay: true });
    let isHeld = false;
    this.connections++;
    this.#sockets.push(client, server);
    const toClient = (bytes) => client.write(bytes);
    server.on("data", toClient).on("error", () => {});
    server.on("close", () => client.end());
    client.on("close", () => isHeld || server.end()).on("error", () => {});
    client.on("data", async (bytes) => {
      this.received = Buffer.concat([this.received, bytes]);
      if (isHeld) return;
      if (!this.#trap || !/COMMIT\b/.test(bytes.toString("latin1"))) return server.write(bytes);
      const { what, resolve } = this.#trap;
      [isHeld, this.#trap] = [true, undefined];
      server.off("data", toClient);
      const deliver = () => {
        server.write(bytes);
        return once(server, "data");
      };
      if (what === "answer") await deliver();
      resolve({ deliver });
    });
  }
}
