// The life of a throwaway server, whatever its engine.

import { randomBytes, randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { certify, certifyServer } from "../certificates.mjs";
import { Keeper } from "./keeper.mjs";
import { ask } from "./programs.mjs";

const PATIENCE_MS = 90_000;
const PORT_TRIES = 10;

/** Below the range that the kernel hands out, so that no client's socket takes it while the server is stopped. */
const randomPort = () => randomInt(20_000, 32_000);
const account = (user) => ({ user, password: randomBytes(12).toString("hex") });

export class Server {
  host = "127.0.0.1";
  #engine;
  #keeper;
  #options;
  /** While the server runs, the promise of its exit. */
  #exit;
  #databases = 0;

  /**
   * - `tls`: `true` offers TLS, and `"required"` refuses connections without it. The authority is in `caFile`.
   * - `certificateNames`: what the certificate is for, in OpenSSL's form.
   * - `timeZone`: a name such as "Asia/Kolkata".
   * - `settings`: more of the engine's own, by name.
   * - `port`: the one to try first.
   */
  static async create(engine, options = {}) {
    const began = performance.now();
    const server = new Server(engine, await Keeper.create(engine.name), { timeZone: "UTC", ...options });
    try {
      await server.#setUp();
    } catch (error) {
      await server.close();
      throw error;
    }
    server.startMs = Math.round(performance.now() - began);
    return server;
  }

  constructor(engine, keeper, options) {
    [this.#engine, this.#keeper, this.#options] = [engine, keeper, options];
    Object.assign(this, { engine: engine.name, folder: keeper.folder, admin: account("admin") }, account("tester"));
  }

  /** A new database that the ordinary user owns, in which that user has run `setUp`. */
  createDatabase(setUp = "") {
    const { user, password, host, port } = this;
    const name = `test_${++this.#databases}`;
    const sql = (text) => this.#sql({ user, password }, name, text);
    const adminSql = (text) => this.#sql(this.admin, name, text);
    this.#sql({ user, password }, undefined, `CREATE DATABASE ${name}`);
    if (setUp) sql(setUp);
    const url = `${this.#engine.scheme}://${user}@${host}:${port}/${name}`;
    const dump = () => this.#engine.rows(adminSql).split("\n").sort().join("\n");
    return { name, url, user, password, host, port, sql, adminSql, dump };
  }

  /** Outside any test's database. As with `sql`: a line for each row, tabs between values, and an error is thrown. */
  adminSql(text) {
    return this.#sql(this.admin, undefined, text);
  }

  /** What the server has printed since it last started. */
  log() {
    return this.#keeper.log();
  }

  /** Keeps the data. With `crash`, the server does not shut down in order, and recovers when it next starts. */
  async stop({ crash = false } = {}) {
    if (!this.#exit) return;
    this.#keeper.signal(crash ? this.#engine.crashSignal : this.#engine.stopSignal);
    await this.#keeper.hold(this.#exit);
  }

  /** On the same port as before. */
  async start() {
    if (!this.#exit && !(await this.#launch())) throw this.#failure("did not start again");
  }

  /** Ends the server and removes its folder. */
  close() {
    return this.#keeper.close();
  }

  async #setUp() {
    if (this.#options.tls) this.#certify();
    const status = await this.#keeper.hold(this.#keeper.run(this.#engine.install(this, this.#keeper)));
    if (status !== 0) throw this.#failure(`could not be set up (${status})`);
    this.port = this.#options.port ?? randomPort();
    for (let tries = 1; !(await this.#launch()); tries++) {
      if (tries === PORT_TRIES || !this.log().includes("Address already in use")) throw this.#failure("did not start");
      this.port = randomPort();
    }
    this.adminSql(this.#engine.createUser(this));
  }

  #certify() {
    const names = this.#options.certificateNames ?? "DNS:localhost,IP:127.0.0.1";
    certify(this.folder, "authority");
    const { key, cert } = certifyServer(this.folder, "server", "authority", names);
    this.#keeper.write("server.key", key);
    this.#keeper.write("server.pem", cert);
    this.caFile = this.#keeper.path("authority.pem");
  }

  /** Goes by the log, since whatever answers on the port may be another program. False if the server exits. */
  async #launch() {
    const command = this.#engine.serve(this, this.#keeper, this.#options);
    this.#exit = this.#keeper.run({ ...command, lastSignal: this.#engine.crashSignal }).then(() => (this.#exit = null));
    for (const deadline = Date.now() + PATIENCE_MS; this.#exit; await sleep(10)) {
      if (this.log().includes(this.#engine.ready)) return true;
      if (Date.now() > deadline) throw this.#failure("took too long to start");
    }
    return false;
  }

  #sql(account, database, text) {
    return ask(this.#engine.client(this, account, database), text);
  }

  #failure(what) {
    return new Error(`${this.engine} ${what}:\n${this.log()}`);
  }
}
