// A real gnome-keyring, with its files in a scratch home.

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
    await until("the keyring to open", async () =>
      (await this.#property(`${SERVICE}/aliases/default`, "Collection", "Locked")).includes("false"),
    );
  }

  async lock() {
    await this.#send(SERVICE, "org.freedesktop.Secret.Service.Lock", `array:objpath:${LOGIN}`);
  }

  /** It stays on the bus but answers nothing, as when its unlock prompt is left open. */
  freeze() {
    this.#daemon.kill("SIGSTOP");
  }

  /** Leaves a bus with no keyring on it. */
  stop() {
    return end(this.#daemon);
  }

  /** Every stored secret, sorted. */
  async secrets() {
    const items = quoted(await this.#property(LOGIN, "Collection", "Items"));
    const read = async (item) => {
      const attributes = quoted(await this.#property(item, "Item", "Attributes"));
      return this.#run("secret-tool", "lookup", "--", ...attributes);
    };
    return (await Promise.all(items.map(read))).sort();
  }

  async close() {
    await this.stop();
    await end(this.#bus);
    rmSync(this.#home, { recursive: true, force: true });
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

  async #run(program, ...args) {
    return (await promisify(execFile)(program, args, { env: this.#env() })).stdout;
  }

  #send(...message) {
    return this.#run("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", ...message);
  }

  #property(path, kind, name) {
    const owner = `string:org.freedesktop.Secret.${kind}`;
    return this.#send(path, "org.freedesktop.DBus.Properties.Get", owner, `string:${name}`);
  }
}

const quoted = (reply) => [...reply.matchAll(/"(.*)"/g)].map(([, text]) => text);
const isRunning = (child) => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;

async function end(child) {
  if (!isRunning(child)) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}
