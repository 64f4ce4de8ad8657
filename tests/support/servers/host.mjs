// A scratch home with stand-in servers, AI apps and an approver, and no way to reach the real keychain.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../window/support/until.mjs";
import { Keyring } from "../keyring.mjs";
import { KEYLEND } from "../programs.mjs";
import { Computer } from "../prorm/computer.mjs";
import { Desk } from "../prorm/desk.mjs";
import { App } from "./app.mjs";
import { Hosted } from "./hosted.mjs";
import { Piped } from "./piped.mjs";

export { until };
export { exact } from "./exact.mjs";
export { adds, changes, looks, saying, SILENCE } from "./stand-in.mjs";

export const ALL_TOOLS = ["notes_read", "notes_add", "notes_erase"];
export const absent = (tool) => `-32602 No such tool: ${tool}`;

export class Host extends Computer {
  #opened = [];
  #apps = [];
  /** All that commands have printed. */
  #printed = [];

  static async for(t, { hasKeyring, hasWindow = true } = {}) {
    const host = new Host();
    t.after(() => host.close());
    host.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(host.home, "no-bus")}`;
    host.env.BROWSER = `${process.execPath} ${join(import.meta.dirname, "browser.mjs")}`;
    if (hasKeyring) Object.assign(host.env, (host.keyring = await Keyring.for(t)).env);
    if (hasWindow) host.window = await Desk.for(t, host.state);
    const complaints = () => host.#opened.flatMap((it) => it.complaints ?? []);
    t.after(() => assert.deepEqual(complaints(), []));
    return host;
  }

  /** With the server "notes" added, and an AI app that may read and write. */
  static async serving(t, script, options) {
    const host = await Host.for(t, options);
    const server = await host.add(script);
    return { host, server, window: host.window, app: await host.app(options) };
  }

  /** Closed when the test ends, before its home is removed. */
  closing(thing) {
    this.#opened.push(thing);
    return thing;
  }

  async open(listener) {
    await this.closing(listener).open(this.home);
    return listener;
  }

  /** Not added yet. `script` sets its fields, and `isHosted` puts it on HTTP. */
  standIn(script) {
    return this.open(new (script?.isHosted ? Hosted : Piped)({ name: "notes", ...script }));
  }

  /** What it received while it was being added is forgotten. */
  async add(script, flags = []) {
    const server = await this.standIn(script);
    server.added = await this.must(["source", "add", "server", "--name", server.name, ...flags, ...server.way]);
    await until("it to stop", () => !server.running?.length);
    server.forget();
    server.processes?.splice(0);
    return server;
  }

  /** `source add server --name notes`, and then `words`. */
  tryAdding(words, options) {
    return this.runAsync(["source", "add", "server", "--name", "notes", ...words], options);
  }

  async runAsync(words, options) {
    const outcome = await super.runAsync(words, options);
    this.#printed.push(outcome.stdout, outcome.stderr);
    return outcome;
  }

  /** Runs a command that has to succeed, and returns its JSON. */
  async must(words, options) {
    const { status, stdout, stderr } = await this.runAsync(["--json", ...(words.split?.(" ") ?? words)], options);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }

  /** On a new token with these `terms`, unless it is given the `id` of one. */
  async app({ terms = "--preset write", id, env, ...manners } = {}) {
    id ??= (await this.must(`mcp clients create --name Agent ${terms}`)).client.id;
    const app = new App(spawn(KEYLEND, ["mcp", "--client", id], { env: { ...this.env, ...env } }), manners);
    this.#apps.push(Object.assign(app, { id }));
    await app.greet();
    return app;
  }

  /** How each call of `tool` ended, oldest first. Ends the AI apps, so that History is complete. */
  async outcomes(tool) {
    await Promise.all(this.#apps.map((app) => app.end()));
    const entries = (await this.must("activity")).filter((entry) => entry.tool === tool);
    return entries.map(({ outcome }) => outcome).reverse();
  }

  /** For programs started from now on. Returns a function that moves their timers on by some seconds. */
  fakeTimers() {
    const setAhead = this.fakeClock();
    delete this.env.FAKETIME_DONT_FAKE_MONOTONIC;
    let ahead = 0;
    return async (seconds) => {
      setAhead((ahead += seconds) / 3600);
      // A process that is asleep sees the new time only when something wakes it.
      await Promise.all(this.#apps.map((app) => app.request("ping")));
    };
  }

  /** That none of `secrets` is in a file here, in History, or in anything that Keylend has printed or sent. */
  async assertKept(...secrets) {
    await this.outcomes();
    const texts = [...this.#printed, ...this.#apps.flatMap((app) => [app.stderr, ...app.lines])];
    const files = this.files().map((path) => [path, readFileSync(path)]);
    for (const secret of secrets) {
      const leak = [...files, ...texts.map((text) => [text, text])].find(([, content]) => content.includes(secret));
      assert.equal(leak?.[0], undefined, `${secret} has leaked`);
    }
  }

  async close() {
    await Promise.all(this.#apps.map((app) => app.kill("SIGKILL")));
    await Promise.all(this.#opened.map((thing) => thing.close()));
    await super.close();
  }
}
