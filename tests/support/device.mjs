// A device, written from docs/device-protocol.md alone. An independent library makes its RFC 9421 signatures.

import { createSigner, httpbis } from "http-message-signatures";
import assert from "node:assert/strict";
import { createHash, createPublicKey, generateKeyPairSync, randomBytes, sign, verify } from "node:crypto";
import { Caller } from "./serving.mjs";

export const COVERED = ["@method", "@target-uri", "content-digest", "authorization"];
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
  const { pathname, search } = new URL(url);
  return new Caller(origin).send(method, pathname + search, body, { ...options, headers });
}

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
    return Object.assign(Object.create(Device.prototype), this, changes);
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
    while (!wanted(list.requests)) list = await this.approvals(list.version);
    return list.requests;
  }

  answer({ digest }, approve, key = this.approvalKey) {
    const answer = statement("answer", { sid: this.claims.sid, digest, approve }, key);
    return this.post("/klock/approvals/answer", { answer });
  }
}
