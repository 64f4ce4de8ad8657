// What a relay checks by itself, and for how long it trusts what it has read. Its server is a stand-in that accepts anything.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { deliver, Device, ending, FRONT, newKey, now, random, Site, statement } from "../support/device.mjs";
import { until } from "../support/servers/host.mjs";

const [KEYSET, FEED, FORWARD] = ["/klock/keyset", "/klock/revocations", "/internal/mcp/forward"];
const signingKey = (key = newKey()) => ({ ...key, kid: random() });
const jwk = ({ x, kid }) => ({ kty: "OKP", crv: "Ed25519", kid, x });

class Upstream {
  root = newKey();
  keys = [signingKey()];
  seq = 5;
  revoked = [];
  received = [];
  now = () => now() + this.site.ahead();
  keyset = () => statement("keyset", { seq: this.seq, keys: this.keys.map(jwk) }, this.root);
  feed = (since, more, key = this.keys[0]) =>
    statement(
      "feed",
      { iat: this.now(), since, seq: this.revoked.length, revoked: this.revoked.slice(since), ...more },
      key,
    );

  /** With a relay in front of it. `script` replaces some of its members, and nothing means a 500. */
  static async for(t, script) {
    const upstream = Object.assign(new Upstream(), script);
    const server = createServer((request, response) => upstream.#serve(request, response));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    upstream.site = await Site.for(t, { hasClock: true, hasServer: false });
    const root = script?.pinned ?? upstream.root.x;
    upstream.relay = await upstream.site.relay({ api: `http://127.0.0.1:${server.address().port}`, root });
    return upstream;
  }

  async #serve(request, response) {
    const { url: path, method } = request;
    this.received.push({ path, body: method === "POST" && (await json(request)) });
    if (path === FORWARD && this.hangsUp) return response.destroy();
    let answer = { jsonrpc: "2.0", id: 1, result: {} };
    if (path === KEYSET) answer = { keyset: this.keyset() };
    if (path.startsWith(FEED)) answer = { feed: this.feed(Number(path.split("/").at(-1))) };
    const status = Object.values(answer).includes(undefined) ? 500 : 200;
    response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(answer));
  }

  got(start) {
    return this.received.filter(({ path }) => path.startsWith(start));
  }

  device(more, signer = this.keys[0]) {
    const device = new Device(FRONT, undefined, { via: this.relay.url });
    const [iat, cnf] = [this.now(), { jwk: jwk(signingKey(device.key)) }];
    const usual = { iss: this.root.x, aud: ["api", "mcp"], sub: "Ana", sid: random(), did: random(), cnf, iat };
    const claims = {
      ...usual,
      caps: [],
      dormant: [],
      approves: false,
      exp: iat + 86_400,
      checkInBy: iat + 3600,
      ...more,
    };
    return Object.assign(device, { claims, grant: statement("grant", claims, signer), ahead: this.site.ahead });
  }

  /** Moves the clock on, and waits until the relay has asked for the feed again. */
  async pass(seconds) {
    const reads = this.got(FEED).length;
    this.site.pass(seconds);
    await until("a read of the feed", async () => (await this.relay.get("/")) && this.got(FEED).length > reads);
  }
}

const call = (device) => ending(device.rpc("tools/call", { name: "keylend_whoami", arguments: {} }));

test("a relay forwards the signed bytes unchanged, and nothing that it can refuse by itself", async (t) => {
  const upstream = await Upstream.for(t, { revoked: [{ device: "lost" }, { session: "ended" }] });
  const device = upstream.device();
  for (const [wanted, refused] of [
    ["401 device_revoked", upstream.device({ did: "lost" })],
    ["401 session_revoked", upstream.device({ sid: "ended" })],
    ["401 grant_invalid", upstream.device({ aud: ["api"] })],
    ["401 grant_invalid", upstream.device({ iss: newKey().x })],
    ["401 grant_invalid", upstream.device({}, { ...upstream.root, kid: upstream.keys[0].kid })],
    ["401 grant_expired", upstream.device({ exp: now() - 1 })],
    ["401 signature_invalid", device.with({ key: newKey() })],
    ["401 clock_skew", device.with({ ahead: () => 90 })],
  ]) {
    assert.equal(await call(refused), wanted);
  }
  assert.deepEqual(upstream.got(FORWARD), []);

  const text =
    '{ "jsonrpc":"2.0", "id":1,\n"method":"tools/call", "params":{"name":"é\\u00e9","arguments":{"n":1.0e400}} }';
  const request = await device.sign("POST", "/mcp", text);
  assert.equal(await ending(deliver(request, device.via)), "200");
  const [{ method, url, headers, body }] = upstream.got(FORWARD).map(({ body }) => body);
  assert.deepEqual([method, url, Buffer.from(body, "base64").toString()], ["POST", `${FRONT}/mcp`, text]);
  assert.deepEqual({ ...headers, ...request.headers }, headers);
});

test("a call that the server may have received is of unknown outcome, and is not sent again", async (t) => {
  const upstream = await Upstream.for(t, { hangsUp: true });
  assert.deepEqual([await call(upstream.device()), upstream.got(FORWARD).length], ["502 outcome_unknown", 1]);
});

for (const [what, wanted, script] of [
  ["a keyset from another root", "503 keyset_invalid", { pinned: newKey().x }],
  ["no keyset", "503 no_keyset", { keyset() {} }],
  ["no feed", "503 feed_invalid", { feed() {} }],
]) {
  test(`a relay with ${what} refuses devices, and is not healthy`, async (t) => {
    const upstream = await Upstream.for(t, script);
    assert.equal(await call(upstream.device()), wanted);
    assert.deepEqual([(await upstream.relay.get("/health")).status, upstream.got(FORWARD)], [503, []]);
  });
}

test("the keyset", async (t) => {
  const upstream = await Upstream.for(t);
  const [first] = upstream.keys;
  const [second, third] = [signingKey(), signingKey()];
  const callWith = (key) => call(upstream.device({}, key));
  const reads = () => upstream.got(KEYSET).length;

  await t.test("is not read again for a key that it holds", async () => {
    assert.equal(await callWith(first), "200");
    await upstream.pass(5 * 60);
    assert.deepEqual([await callWith(first), reads()], ["200", 1]);
  });

  await t.test("is read again for an unknown key, once a minute at most", async () => {
    const endings = await Promise.all(Array.from({ length: 5 }, () => callWith(signingKey())));
    assert.deepEqual([endings, reads()], [Array(5).fill("401 grant_invalid"), 2]);
    Object.assign(upstream, { seq: 6, keys: [first, second] });
    assert.deepEqual([await callWith(second), reads()], ["401 grant_invalid", 2]);
    await upstream.pass(61);
    assert.deepEqual([await callWith(second), reads()], ["200", 3]);
  });

  await t.test("is never replaced by an older one", async () => {
    Object.assign(upstream, { seq: 5, keys: [first, third] });
    await upstream.pass(61);
    assert.match(await callWith(third), /^(401 grant_invalid|503 keyset_invalid)$/);
    assert.deepEqual([await callWith(second), reads()], ["200", 4]);
  });

  await t.test("is kept for an hour, after which a retired key is refused", async () => {
    Object.assign(upstream, { seq: 7, keys: [first] });
    await upstream.pass(3601);
    await until("the key to be refused", async () => (await callWith(second)) === "401 grant_invalid");
    await until("the other to be accepted", async () => (await callWith(first)) === "200");
  });
});

test("the feed", async (t) => {
  const upstream = await Upstream.for(t, { revoked: [{ device: "lost" }] });
  const { feed, relay } = upstream;
  const becomes = (wanted, device = upstream.device()) => until(wanted, async () => (await call(device)) === wanted);

  await t.test("is read every 30 s, from where it left off, and not for each call", async () => {
    const device = upstream.device();
    assert.equal(await call(device), "200");
    upstream.revoked.push({ device: device.claims.did });
    assert.equal(await call(device), "200");
    await upstream.pass(31);
    await becomes("401 device_revoked", device);
    assert.deepEqual(
      upstream.got(FEED).map(({ path }) => path),
      [`${FEED}/0`, `${FEED}/1`],
    );
    assert.equal(await call(upstream.device({ did: "lost" })), "401 device_revoked");
  });

  for (const [what, broken] of Object.entries({
    missing: () => {},
    "out of date": (since) => feed(since, { iat: upstream.now() - 90 }),
    "for another place in it": (since) => feed(since + 1),
    "behind the last": (since) => feed(since, { seq: 1 }),
    "signed by a stranger": (since) => feed(since, {}, { ...upstream.keys[0], ...newKey() }),
  })) {
    await t.test(`is trusted for ten minutes while each new one is ${what}`, async () => {
      upstream.feed = broken;
      await upstream.pass(9 * 60);
      assert.equal(await call(upstream.device()), "200");
      await upstream.pass(61);
      assert.deepEqual([await call(upstream.device()), (await relay.get("/health")).status], ["503 feed_invalid", 503]);
      upstream.feed = feed;
      await upstream.pass(31);
      await becomes("200");
    });
  }
});
