// A device, written from docs/device-protocol.md alone.

import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { text as textOf } from "node:stream/consumers";

export const base64url = (bytes) => Buffer.from(bytes).toString("base64url");
export const digestOf = (body) => `sha-256=:${createHash("sha256").update(body).digest("base64")}:`;
const written = ({ publicKey }) => publicKey.export({ format: "jwk" }).x;

export class Device {
  #keys = generateKeyPairSync("ed25519");

  static async enrol(server) {
    const device = new Device();
    const { ticket, root } = await server.host.jsonAsync(`devices enrol --name Owner --url ${server.url}`);
    const { secret } = JSON.parse(Buffer.from(ticket.replace("keylend_enrol_", ""), "base64url"));
    const keys = { key: written(device.#keys), approvalKey: written(generateKeyPairSync("ed25519")) };
    const body = JSON.stringify({ secret, ...keys, computer: "Laptop" });
    const { status, text } = await send(server.url, device.sign(`${server.url}/klock/enrol`, body));
    assert.equal(status, 201, text);
    return Object.assign(device, { root, grant: JSON.parse(text).grant });
  }

  /** A POST request. `alter` may change the signature's parameters before they are signed. */
  sign(url, body, { grant = this.grant, nonce = randomUUID(), alter = (parameters) => parameters } = {}) {
    const headers = { "content-digest": digestOf(body), ...(grant && { authorization: `Klock ${grant}` }) };
    const covered = Object.entries({ "@method": "POST", "@target-uri": url, ...headers });
    const names = covered.map(([name]) => `"${name}"`).join(" ");
    const parameters = alter(`(${names});created=${Math.floor(Date.now() / 1000)};nonce="${nonce}";alg="ed25519"`);
    const base = [...covered, ["@signature-params", parameters]].map(([name, value]) => `"${name}": ${value}`);
    const signature = sign(null, Buffer.from(base.join("\n")), this.#keys.privateKey).toString("base64");
    Object.assign(headers, { "signature-input": `klock=${parameters}`, signature: `klock=:${signature}:` });
    Object.assign(headers, { "content-type": "application/json", accept: "application/json, text/event-stream" });
    return { method: "POST", url, headers, body: Buffer.from(body) };
  }

  /** A compact JWS by the device's own key, which no server should take for a grant. */
  vouch(header, payload) {
    return `${header}.${payload}.${base64url(sign(null, Buffer.from(`${header}.${payload}`), this.#keys.privateKey))}`;
  }
}

/** Always to `address`: the request's own URL gives only its path and its Host header. */
export async function send(address, { method, url, headers, body }) {
  const { host, pathname, search } = new URL(url);
  const sent = request(address + pathname + search, { method, headers: { host, ...headers }, agent: false });
  sent.on("error", () => {}).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, text: await textOf(response) };
}
