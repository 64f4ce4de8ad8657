// An HTTP server on loopback that keeps every request.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export class Site {
  /** Each with `method`, `url`, `headers` and `body`. */
  requests = [];
  /** Sees each request first. If it returns anything, it has dealt with it. */
  intercept = () => {};
  #server;

  constructor(serve = (_, response) => answer(response, 404)) {
    this.#server = createServer(async (incoming, response) => {
      const { method, headers } = incoming;
      const body = await text(incoming).catch(() => null);
      if (body === null) return;
      const request = { method, url: new URL(incoming.url, this.origin), headers, body };
      this.requests.push(request);
      if (!(await this.intercept(request, response))) serve(request, response);
    });
    // Only the client closes an idle connection, so that a slow machine can't lose a request in one.
    this.#server.keepAliveTimeout = 0;
  }

  async open() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

export function answer(response, status, json, headers) {
  return response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
}
