// A real gnome-keyring, with its files in a scratch home. Now and then it doesn't know a caller by its first message,
// and then ignores a request to lock, and crashes on a question about an item. `secret-tool` never starts with either.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { until } from "../window/support/until.mjs";

const SERVICE = "/org/freedesktop/secrets";
const LOGIN = `${SERVICE}/collection/login`;
const OURS = ["service", "Keylend"];
const PASSWORD = "a password for tests";
const UNLOCK = 1;

// With no service folders, the bus can start neither another keyring nor a prompt to unlock this one.
const busConfig = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

export class Keyring {
  #home = mkdtempSync(join(tmpdir(), "keyring-"));
  #bus;
  #daemon;

  /** Unlocked, on the session bus at `address` or else on a private one. Stopped when the test `t` ends. */
  static async for(t, address) {
    const keyring = new Keyring();
    t.after(() => keyring.close());
    await keyring.open(address);
    return keyring;
  }

  async open(address) {
    mkdirSync(join(this.#home, "run"), { mode: 0o700 });
    /** All that a program needs in order to find this keyring. */
    this.env = { DBUS_SESSION_BUS_ADDRESS: address ?? (await this.#startBus()) };
    await this.unlock();
  }

  /** Undoes `lock` or `freeze` in place, and `stop` by starting again with what it held before. */
  async unlock() {
    if (isRunning(this.#daemon)) {
      this.#daemon.kill("SIGCONT");
      await this.#givePassword();
    } else {
      const args = ["--foreground", "--unlock", "--components=secrets"];
      this.#daemon = spawn("gnome-keyring-daemon", args, { env: this.#env(), stdio: ["pipe", "ignore", "ignore"] });
      this.#daemon.stdin.end(PASSWORD);
    }
    const collections = ["string:org.freedesktop.Secret.Service", "string:Collections"];
    await this.#untilLoginIsNamedBy("org.freedesktop.DBus.Properties.Get", ...collections);
  }

  lock() {
    return this.#untilLoginIsNamedBy("org.freedesktop.Secret.Service.Lock", `array:objpath:${LOGIN}`);
  }

  /** It stays on the bus but answers nothing, as when its unlock prompt is left open. */
  freeze() {
    this.#daemon.kill("SIGSTOP");
  }

  /** Leaves a bus with no keyring on it. */
  stop() {
    return end(this.#daemon);
  }

  /** Every secret that Keylend has stored, sorted. */
  async secrets() {
    const read = async (key) => (await this.#run("secret-tool", "lookup", "--", ...OURS, "username", key)).stdout;
    return (await Promise.all((await this.#keys()).map(read))).sort();
  }

  /** Stores each of Keylend's secrets once more, as a keychain manager can. */
  async duplicate(label) {
    for (const key of new Set(await this.#keys())) {
      const item = [...OURS, "username", key];
      const { stdout: secret } = await this.#run("secret-tool", "lookup", "--", ...item);
      const storing = this.#run("secret-tool", "store", `--label=${label}`, "--", ...item, "copy", label);
      storing.child.stdin.end(secret);
      await storing;
    }
  }

  /** Resolves, once it is listening, with a function that gives each new caller's first message since. */
  async watchCallers(t) {
    const monitor = spawn("dbus-monitor", ["type=method_call,destination=org.freedesktop.secrets"], {
      env: this.#env(),
    });
    t.after(() => end(monitor));
    const firsts = new Map();
    const lines = createInterface(monitor.stdout).on("line", (line) => {
      const [, sender, member] = line.match(/^method call .* sender=(\S+) .* member=(\w+)$/) ?? [];
      if (sender && !firsts.has(sender)) firsts.set(sender, member);
    });
    await once(lines, "line");
    return () => [...firsts.values()];
  }

  async close() {
    await this.stop();
    await end(this.#bus);
    rmSync(this.#home, { recursive: true, force: true });
  }

  async #keys() {
    const { stderr } = await this.#run("secret-tool", "search", "--all", ...OURS);
    return [...stderr.matchAll(/^attribute\.username = (.*)$/gm)].map(([, key]) => key);
  }

  /** As a login screen does: a zero byte, then the packet's length, the operation and the password's length. */
  async #givePassword() {
    const header = Buffer.alloc(13);
    [12 + PASSWORD.length, UNLOCK, PASSWORD.length].forEach((value, at) => header.writeUInt32BE(value, 1 + at * 4));
    const control = connect(join(this.#home, "run/keyring/control"));
    control.write(Buffer.concat([header, Buffer.from(PASSWORD)]));
    await once(control, "data");
    control.destroy();
  }

  async #startBus() {
    const config = join(this.#home, "bus.conf");
    writeFileSync(config, busConfig(join(this.#home, "run/bus")));
    const args = ["--nofork", "--print-address", "--config-file", config];
    this.#bus = spawn("dbus-daemon", args, { env: this.#env(), stdio: ["ignore", "pipe", "ignore"] });
    const [address] = await once(createInterface(this.#bus.stdout), "line");
    return address;
  }

  #env() {
    return { PATH: process.env.PATH, HOME: this.#home, XDG_RUNTIME_DIR: join(this.#home, "run"), ...this.env };
  }

  #run(program, ...args) {
    return promisify(execFile)(program, args, { env: this.#env() });
  }

  #untilLoginIsNamedBy(method, ...values) {
    const message = ["--session", "--print-reply", "--dest=org.freedesktop.secrets", SERVICE, method, ...values];
    return until(method, async () => (await this.#run("dbus-send", ...message)).stdout.includes(LOGIN));
  }
}

const isRunning = (child) => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;

async function end(child) {
  if (!isRunning(child)) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}
