// An HTTP server on loopback that keeps every request.

import { text } from "node:stream/consumers";
import { Origin } from "../origin.mjs";

export class Site {
  /** Each with `method`, `url`, `headers` and `body`. */
  requests = [];
  /** Sees each request first. If it returns anything, it has dealt with it. */
  intercept = () => {};
  #serve;
  #port;

  constructor(serve = (_, response) => answer(response, 404)) {
    this.#serve = serve;
  }

  async open() {
    this.#port = await Origin.open(async (incoming, response) => {
      const { method, headers } = incoming;
      const body = await text(incoming).catch(() => null);
      if (body === null) return;
      const request = { method, url: new URL(incoming.url, this.origin), headers, body };
      this.requests.push(request);
      if (!(await this.intercept(request, response))) this.#serve(request, response);
    });
    this.origin = this.#port.url;
  }

  /** Unlike `close`, this lets no other test take its port. */
  goOffline() {
    this.#port.goOffline();
  }

  close() {
    this.#port?.close();
  }
}

export function answer(response, status, json, headers) {
  return response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
}
