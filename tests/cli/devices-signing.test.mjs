// Signed requests. Each one that is refused would have added an order.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as rig from "../support/device.mjs";
import { CLIENTS } from "../support/serving.mjs";

const { adding, COVERED, deliver, digestOf, encode, ending, FRONT, newKey, random, Site, statement } = rig;
const INVALID = "401 signature_invalid";
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000);
const withHeaders = (request, headers) => ({ ...request, headers: { ...request.headers, ...headers } });

for (const place of ["a server", "a relay"]) {
  test(`at ${place}`, async (t) => {
    const site = await Site.for(t);
    const { server } = site;
    const enrolled = await site.enrol();
    const target = place === "a relay" ? await site.relay() : server;
    const device = enrolled.through(target);
    let id = 90_000;
    const sign = (options, signer = device) => signer.signCall(...adding((id += 1)), options);
    const assertEnds = async (wanted, request, what) => {
      assert.equal(await ending(deliver(await request, target.url)), wanted, what);
      assert.deepEqual(server.orders(id), wanted === "200" ? [id] : [], what);
    };

    await t.test("whatever the protocol allows in a signature is accepted", async () => {
      for (const options of [
        { path: "/mcp/account", alg: null, label: "sig1" },
        { fields: COVERED.toReversed(), keyid: "ignored", expires: inSeconds(30) },
        { fields: [...COVERED, "@authority", "@scheme", "@path", "@query"] },
        { fields: [...COVERED, "content-type", "klock-client"], headers: { "klock-client": "test" } },
        { nonce: random().slice(0, 16), created: inSeconds(-30) },
        { nonce: random().padEnd(128, "x"), created: inSeconds(30) },
        { headers: { "signature-input": 'proxy=("@method");created=1', signature: "proxy=:AAAA:" } },
      ]) {
        await assertEnds("200", sign(options), JSON.stringify(options));
      }
    });

    await t.test("a device is served in the modern era too", async () => {
      const [name, input] = adding((id += 1));
      const { json } = await device.modern("tools/call", { name, arguments: input });
      assert.deepEqual([json.result.resultType, server.orders(id)], ["complete", [id]]);
    });

    await t.test("each signed part, altered, is refused, and that does not spend the nonce", async () => {
      const other = await site.enrol("Other");
      const request = await sign({ fields: [...COVERED, "klock-client"], headers: { "klock-client": "test" } });
      const body = request.body.replace('"id":1,', '"id":2,');
      const parameter = (from, to) =>
        withHeaders(request, { "signature-input": request.headers["signature-input"].replace(from, to) });
      const altered = {
        path: { ...request, url: `${FRONT}/mcp/account` },
        query: { ...request, url: `${FRONT}/mcp?a=1` },
        origin: { ...request, url: `${target.url}/mcp` },
        body: { ...request, body },
        digest: withHeaders({ ...request, body }, { "content-digest": digestOf(body) }),
        grant: withHeaders(request, { authorization: `Klock ${other.grant}` }),
        header: withHeaders(request, { "klock-client": "another" }),
        nonce: parameter('nonce="', 'nonce="x'),
        created: parameter(/(?<=created=)\d+/, (time) => time - 1),
        signature: withHeaders(request, { signature: (await device.sign("POST", "/mcp", body)).headers.signature }),
      };
      for (const [part, changed] of Object.entries(altered)) await assertEnds(INVALID, changed, part);
      await assertEnds("200", request);
    });

    await t.test("a signature that leaves a part out is refused", async () => {
      for (const part of COVERED) {
        await assertEnds(INVALID, sign({ fields: COVERED.filter((name) => name !== part) }), part);
      }
      for (const header of ["signature", "signature-input", "content-digest"]) {
        await assertEnds(INVALID, withHeaders(await sign(), { [header]: undefined }), header);
      }
    });

    await t.test("a signature with the wrong key, parameters or target is refused", async () => {
      for (const options of [
        { nonce: null },
        { created: null },
        { nonce: "x".repeat(15) },
        { nonce: "x".repeat(129) },
        { alg: "hmac-sha256" },
        { path: "/mcp?a=1" },
        { fields: [...COVERED, '"content-type";bs'] },
      ]) {
        await assertEnds(INVALID, sign(options), JSON.stringify(options));
      }
      await assertEnds(INVALID, sign({}, device.with({ key: device.approvalKey })));
    });

    await t.test("a signature that is too old, too new or past its own end is refused", async () => {
      for (const seconds of [-90, 90]) await assertEnds("401 clock_skew", sign({ created: inSeconds(seconds) }));
      await assertEnds("401 clock_skew", sign({ created: inSeconds(-30), expires: inSeconds(-10) }));
    });

    await t.test("a grant that the server did not sign as a grant is refused", async () => {
      const [header, payload, signature] = device.grant.split(".");
      const [{ kid }] = device.keyset.keys;
      for (const grant of [
        "nonsense",
        `${header}.${encode({ ...device.claims, sub: "Mayor" })}.${signature}`,
        `${encode({ alg: "none", typ: "klock-grant+jwt", kid })}.${payload}.`,
        statement("grant", device.claims, { ...newKey(), kid }),
        (await server.get("/klock/revocations/0")).json.feed,
      ]) {
        await assertEnds("401 grant_invalid", sign({}, device.with({ grant })), grant);
      }
    });

    await t.test("a batch is refused", async () => {
      const { body, headers } = await sign();
      const { status } = await device.post("/mcp", `[${body}]`, { headers: { accept: headers.accept } });
      assert.deepEqual([status, server.orders(id)], [400, []]);
    });

    await t.test("a nonce works once, however many send it at the same moment", async () => {
      const nonce = random();
      const request = await sign({ nonce });
      const endings = await Promise.all(Array.from({ length: 6 }, () => ending(deliver(request, target.url))));
      assert.deepEqual(endings.sort(), ["200", ...Array(5).fill("401 nonce_replayed")]);
      await assertEnds("401 nonce_replayed", sign({ nonce }));
    });

    await t.test("/mcp/docs never looks at a grant", async () => {
      assert.deepEqual(await device.with({ grant: "nonsense" }).tools("/mcp/docs"), await server.tools());
    });

    await t.test("repeated failures get 429, which spares a device that has signed in", async () => {
      const stranger = device.with({ grant: "nonsense" });
      for (let failures = 0; failures < 60; failures += 1) await stranger.rpc("tools/list");
      await assertEnds("429 too_many_attempts", sign({}, stranger));
      await assertEnds("200", sign());
    });
  });
}

test("the other routes need a grant, and check the method and the nonce too", async (t) => {
  const site = await Site.for(t);
  const device = await site.enrol();
  for (const route of ["step-up", "rules", "leave", "approvals", "approvals/rows", "approvals/answer"]) {
    assert.equal(await ending(device.with({ grant: undefined }).post(`/klock/${route}`, {})), "401 unauthenticated");
  }
  const minting = await device.sign("POST", CLIENTS, { clientName: "Agent", caps: ["data:read"] });
  const listing = await device.sign("GET", CLIENTS);
  const checkIn = await device
    .with({ grant: undefined })
    .sign("POST", "/klock/check-in", { session: device.claims.sid });
  assert.equal(await ending(deliver({ ...listing, method: "POST" })), INVALID);
  for (const request of [minting, listing, checkIn]) {
    assert.match(await ending(deliver(request)), /^20[01]$/);
    assert.equal(await ending(deliver(request)), "401 nonce_replayed");
  }
  assert.equal((await device.get(CLIENTS)).json.clients.filter(({ clientName }) => clientName === "Agent").length, 1);
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`a nonce stays spent after ${signal} and a restart, even one from a clock that is fast`, async (t) => {
    const site = await Site.for(t);
    const device = (await site.enrol()).through(site.server);
    const requests = [
      await device.signCall("keylend_whoami", {}),
      await device.signCall(...adding(90_001)),
      await device.signCall("keylend_whoami", {}, { created: inSeconds(50) }),
    ];
    for (const request of requests) assert.equal(await ending(deliver(request, site.server.url)), "200");
    await site.server.stop(signal);
    await site.start();
    for (const request of requests) assert.equal(await ending(deliver(request, site.server.url)), "401 nonce_replayed");
    await device.through(site.server).use(...adding(90_002));
    assert.deepEqual(site.server.orders(90_001, 90_002), [90_001, 90_002]);
  });
}

test("two servers on one state folder share their nonces", async (t) => {
  const site = await Site.for(t);
  const first = site.server;
  const request = await (await site.enrol()).through(first).signCall("keylend_whoami", {});
  await site.start();
  assert.equal(await ending(deliver(request, first.url)), "200");
  assert.equal(await ending(deliver(request, site.server.url)), "401 nonce_replayed");
});
