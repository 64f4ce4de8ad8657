// A device, written from docs/device-protocol.md alone. An independent library makes its RFC 9421 signatures.

import { createSigner, httpbis } from "http-message-signatures";
import assert from "node:assert/strict";
import { createHash, createPublicKey, generateKeyPairSync, randomBytes, sign, verify } from "node:crypto";
import { Host, until } from "./servers/host.mjs";
import { Caller, Serving, verdict } from "./serving.mjs";

export const COVERED = ["@method", "@target-uri", "content-digest", "authorization"];
/** A load balancer's address. It is only ever signed for, and sent as `Host` to programs on loopback. */
export const FRONT = "https://mcp.test";
const TICKET = "keylend_enrol_";

export const now = () => Math.floor(Date.now() / 1000);
export const random = () => randomBytes(18).toString("base64url");
export const digestOf = (body = "") => `sha-256=:${createHash("sha256").update(body).digest("base64")}:`;
export const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const decode = (text) => JSON.parse(Buffer.from(text, "base64url"));
export const readTicket = (ticket) => decode(ticket.slice(TICKET.length));

/** `x` is the public key, as the protocol writes it. */
export function newKey() {
  const publicKeyEncoding = { type: "spki", format: "der" };
  const { publicKey, privateKey } = generateKeyPairSync("ed25519", { publicKeyEncoding });
  return { privateKey, x: publicKey.subarray(-32).toString("base64url") };
}

/** A compact JWS of the type `klock-KIND+jwt`. */
export function statement(kind, payload, { privateKey, kid }) {
  const signed = `${encode({ alg: "EdDSA", typ: `klock-${kind}+jwt`, kid })}.${encode(payload)}`;
  return `${signed}.${sign(null, Buffer.from(signed), privateKey).toString("base64url")}`;
}

/** The payload of a statement, which has to be of that kind. `signer` is a key, or the keyset that holds it. */
export function verified(kind, jws, signer) {
  const [header, payload, signature] = jws.split(".");
  const { alg, typ, kid } = decode(header);
  assert.deepEqual([alg, typ], ["EdDSA", `klock-${kind}+jwt`]);
  const key = signer.keys?.find((key) => key.kid === kid) ?? { kty: "OKP", crv: "Ed25519", x: signer };
  const publicKey = createPublicKey({ key, format: "jwk" });
  assert.ok(verify(null, Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, "base64url")));
  return decode(payload);
}

/** Sends a request just as it is: to its own URL, or to the same path at another origin. */
export function deliver({ method, url, headers, body }, origin = new URL(url).origin, options) {
  const { host, pathname, search } = new URL(url);
  return new Caller(origin).send(method, pathname + search, body, { ...options, headers: { host, ...headers } });
}

/** As `verdict`, having checked that a 401 names its code in `WWW-Authenticate`. */
export async function ending(answer) {
  const { status, headers, json } = await answer;
  if (status === 401) assert.equal(headers["www-authenticate"], `Klock error="${json.error}"`);
  if (status >= 400) assert.equal(typeof json?.message, "string");
  return verdict(await answer);
}

/** A tool and its arguments, for the sample shop. */
export const adding = (id) => ["db_run_query", { id: "shop", query: { insert: { into: "orders", rows: [{ id }] } } }];
export const deleting = (id) => ["db_run_query", { id: "shop", query: { delete: { from: "orders", where: { id } } } }];

/** A `Caller` that signs each request. `ahead()` is how many seconds its clock is ahead of this computer's. */
export class Device extends Caller {
  key = newKey();
  approvalKey = newKey();
  ahead = () => 0;

  /** One that holds `ticket`, and has not redeemed it. */
  static holding(ticket, more) {
    const { url, root, secret } = readTicket(ticket);
    return Object.assign(new Device(url), { root, secret }, more);
  }

  static async enrol(ticket, more) {
    const device = Device.holding(ticket, more);
    const { status, text } = await device.redeem();
    assert.equal(status, 201, text);
    return device;
  }

  /** A copy that differs in some members, such as `url`, `grant` or `key`. */
  with(changes) {
    return Object.assign(new Device(), this, changes);
  }

  /** A copy that signs for `FRONT`, and sends to this server or relay. */
  through({ url }) {
    return this.with({ url: FRONT, via: url });
  }

  /** A whole signed request. Any further option is a parameter of the signature, which null leaves out. */
  async sign(method, path, body, { headers, fields, label = "klock", ...parameters } = {}) {
    body = typeof body === "object" ? JSON.stringify(body) : body;
    const authorization = this.grant && `Klock ${this.grant}`;
    const usual = { "content-type": "application/json", "content-digest": digestOf(body), authorization };
    headers = Object.fromEntries(Object.entries({ ...usual, ...headers }).filter(([, value]) => value));
    const created = new Date(Date.now() + this.ahead() * 1000);
    const paramValues = { created, nonce: random(), alg: "ed25519", ...parameters };
    const config = {
      key: createSigner(this.key.privateKey, "ed25519"),
      name: label,
      fields: fields ?? COVERED.filter((name) => name.startsWith("@") || headers[name]),
      params: Object.keys(paramValues).filter((name) => paramValues[name] !== null),
      paramValues,
    };
    const signed = await httpbis.signMessage(config, { method, url: this.url + path, headers });
    const lowered = Object.entries(signed.headers).map(([name, value]) => [name.toLowerCase(), value]);
    return { method, url: signed.url, headers: Object.fromEntries(lowered), body };
  }

  /** A signed call of a tool, not yet sent. */
  signCall(name, input, { path = "/mcp", headers, ...options } = {}) {
    headers = { accept: "application/json, text/event-stream", "mcp-protocol-version": "2025-06-18", ...headers };
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    return this.sign("POST", path, message, { headers, ...options });
  }

  /** With `via`, it goes there, as a load balancer at `url` would send it. */
  async send(method, path, body, { headers, ...options } = {}) {
    return deliver(await this.sign(method, path, body, { headers }), this.via, options);
  }

  async redeem(more) {
    verified("keyset", (await new Caller(this.url).get("/klock/keyset")).json.keyset, this.root);
    const body = { secret: this.secret, key: this.key.x, approvalKey: this.approvalKey.x, computer: "Laptop", ...more };
    return this.#keep(await this.with({ grant: undefined }).post("/klock/enrol", body));
  }

  async checkIn() {
    return this.#keep(await this.with({ grant: undefined }).post("/klock/check-in", { session: this.claims.sid }));
  }

  confirmation(more, key = this.approvalKey) {
    return statement("step-up", { sid: this.claims.sid, iat: now() + this.ahead(), jti: random(), ...more }, key);
  }

  async stepUp(confirmation = this.confirmation()) {
    return this.#keep(await this.post("/klock/step-up", { confirmation }));
  }

  #keep(answer) {
    if (answer.status >= 300) return answer;
    const keyset = verified("keyset", answer.json.keyset, this.root);
    assert.ok(keyset.seq >= (this.keyset?.seq ?? 0));
    Object.assign(this, { keyset, grant: answer.json.grant, claims: verified("grant", answer.json.grant, keyset) });
    return answer;
  }

  /** What awaits an answer, as `{version, requests}`. With `seen`, it waits for a change. */
  async approvals(seen = null, options) {
    const { status, text, json } = await this.post("/klock/approvals", { seen }, options);
    assert.equal(status, 200, text);
    return json;
  }

  /** Keeps asking until the list of requests satisfies `wanted`, and gives that list. */
  async awaiting(wanted) {
    let list = await this.approvals();
    for (const deadline = Date.now() + 60_000; !wanted(list.requests); list = await this.approvals(list.version)) {
      assert.ok(Date.now() < deadline, `Gave up waiting for ${wanted}`);
    }
    return list.requests;
  }

  /** Has `caller` call a tool. Resolves, once this approver has the `prompt`, with that and the `result` to come. */
  async prompted(caller, tool, input, options) {
    await this.awaiting((requests) => requests.length === 0);
    const result = caller.use(tool, input, options);
    const early = result.then((text) => assert.fail(`Nobody was asked: ${text}`));
    const [request] = await Promise.race([this.awaiting((requests) => requests.length > 0), early]);
    return { ...request, result };
  }

  /** Approves that call, and resolves with its result. */
  async approved(...call) {
    const { prompt, result } = await this.prompted(...call);
    assert.equal(await ending(this.answer(prompt, true)), "200");
    return result;
  }

  answer({ digest }, approve, key = this.approvalKey) {
    const answer = statement("answer", { sid: this.claims.sid, digest, approve }, key);
    return this.post("/klock/approvals/answer", { answer });
  }
}

/** A server with the sample shop and no screen, and its relays. With `hasClock`, `pass` moves their time on. */
export class Site {
  #ahead = 0;
  #setAhead;

  static async for(t, { flags = [], hasWindow = false, hasClock, hasServer = true } = {}) {
    const host = await Host.for(t, { hasWindow });
    const site = Object.assign(new Site(), { t, host, flags: ["--origin", FRONT, ...flags] });
    if (hasClock) site.#setAhead = host.fakeClock();
    delete host.env.FAKETIME_DONT_FAKE_MONOTONIC;
    if (!hasServer) return site;
    host.shop = (await host.must("source add sample")).path;
    await site.start();
    return site;
  }

  /** Each time on another port. */
  async start() {
    this.server = await Serving.start(this.t, this.host, this.flags);
  }

  ahead = () => this.#ahead;

  pass(seconds) {
    this.#setAhead((this.#ahead += seconds) / 3600);
  }

  async ticket(name = "Owner", terms = "") {
    const made = await this.host.must(`devices enrol --name ${name} --url ${this.server.url} ${terms}`.trim());
    this.root = made.root;
    return made.ticket;
  }

  async enrol(name, terms) {
    return Device.enrol(await this.ticket(name, terms), { ahead: this.ahead });
  }

  relay({ api = this.server.url, root = this.root, flags = [] } = {}) {
    return Serving.start(this.t, this.host, ["--api", api, "--root", root, "--origin", FRONT, ...flags], ["relay"]);
  }

  /** The lines of History that match, newest first, once there is one. */
  recorded(pattern) {
    return until(`History to say ${pattern}`, async () => {
      const found = (await this.host.must("activity")).filter(({ sentence }) => pattern.test(sentence));
      return found.length > 0 && found;
    });
  }
}
