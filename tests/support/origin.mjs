// One loopback origin that can go offline and come back on the same port.

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";

const HOST = "127.0.0.1";

export class Origin {
  #listener = net.createServer({ noDelay: true });
  #sockets = new Set();
  #anchor;

  static async open(handle, tls) {
    const origin = new Origin();
    await origin.#open(tls ? https.createServer(tls, handle) : http.createServer(handle));
    origin.url = `${tls ? "https" : "http"}://${HOST}:${origin.port}`;
    return origin;
  }

  async #open(server) {
    // Closing an idle connection could cross with a client's next request.
    server.keepAliveTimeout = 0;
    await this.goOnline();
    this.port = this.#listener.address().port;
    // While one connection stays open, the system gives the port to no one else, even with nothing listening.
    const near = net.connect(this.port, HOST);
    const [[far]] = await Promise.all([once(this.#listener, "connection"), once(near, "connect")]);
    this.#anchor = [near, far].map((socket) => socket.on("error", () => {}));
    this.#listener.on("connection", (socket) => {
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket)));
      server.emit("connection", socket);
    });
  }

  async goOnline() {
    if (!this.#listener.listening) await once(this.#listener.listen(this.port ?? 0, HOST), "listening");
  }

  goOffline() {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  close() {
    this.goOffline();
    for (const socket of this.#anchor) socket.destroy();
  }
}
