// As much of WebDriver as the tests need, spoken to WebKitWebDriver on loopback.

import { once } from "node:events";
import { createServer } from "node:net";
import { stop } from "./desktop.mjs";
import { until } from "./until.mjs";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class WebDriver {
  #base;
  #process;

  static async start(desktop, binary, args) {
    const driver = new WebDriver();
    await until("WebKitWebDriver", async () => {
      // Another test may take the port first, and then this copy exits.
      if (driver.#process?.exitCode !== null) await driver.#spawn(desktop);
      return (await driver.send("GET", "/status")).ready;
    });
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary, args } } };
    const { sessionId } = await driver.send("POST", "/session", { capabilities });
    driver.#base += `/session/${sessionId}`;
    return driver;
  }

  async send(method, path, body) {
    const signal = AbortSignal.timeout(90_000);
    const response = await fetch(this.#base + path, { method, body: body && JSON.stringify(body), signal });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  /** Runs `script` in the current page, waiting for it if it is async. */
  evaluate(script, ...args) {
    return this.send("POST", "/execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  act(element, action, body = {}) {
    return this.send("POST", `/element/${Object.values(element)[0]}/${action}`, body);
  }

  stop() {
    return stop(this.#process);
  }

  async #spawn(desktop) {
    const port = await freePort();
    this.#base = `http://127.0.0.1:${port}`;
    this.#process = desktop.spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], {
      env: { TAURI_WEBVIEW_AUTOMATION: "true" },
    });
  }
}
