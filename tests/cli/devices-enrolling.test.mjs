// Tickets, grants, checking in, leaving and the server's keys.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { adding, Device, ending, newKey, random, readTicket, Site, verified } from "../support/device.mjs";
import { CLIENTS, READING, verdict } from "../support/serving.mjs";

const [HOUR, DAY] = [3600, 86_400];
const me = (device) => ending(device.get("/me/capabilities"));

test("enrolling", async (t) => {
  const site = await Site.for(t);
  const { server, host } = site;

  await t.test("a grant is refused by a server that has no keys yet", async () => {
    assert.equal(await me(Object.assign(new Device(server.url), { grant: "e30.e30.e30" })), "401 grant_invalid");
  });

  await t.test("a ticket names the server and its root, is stored nowhere, and is never a bearer", async () => {
    const ticket = await site.ticket();
    const { url, root, secret } = readTicket(ticket);
    assert.deepEqual([url, root], [server.url, site.root]);
    const assertUseless = async () => {
      for (const token of [ticket, secret]) {
        assert.equal((await server.as(token).rpc("tools/list")).status, 401);
        assert.equal((await server.as(token).post(CLIENTS, { clientName: "Agent", caps: READING })).status, 401);
      }
    };
    await assertUseless();
    const device = await Device.enrol(ticket);
    await assertUseless();
    assert.equal((await server.as(device.grant).rpc("tools/list")).status, 401);
    assert.ok(host.files().every((file) => !readFileSync(file).includes(secret)));
    assert.equal(statSync(join(host.state, "signing-keys.json")).mode & 0o777, 0o600);
  });

  await t.test("a ticket works once, however many redeem it at the same moment", async () => {
    const ticket = await site.ticket("Racer");
    const endings = await Promise.all(Array.from({ length: 6 }, () => ending(Device.holding(ticket).redeem())));
    assert.deepEqual(endings.sort(), ["201", ...Array(5).fill("401 ticket_invalid")]);
    assert.equal((await site.recorded(/^Racer connected the computer “Laptop”/)).length, 1);
  });

  await t.test("a redemption that is refused does not spend the ticket", async () => {
    const device = Device.holding(await site.ticket());
    assert.equal(await ending(device.redeem({ secret: random() })), "401 ticket_invalid");
    assert.equal(await ending(device.redeem({ key: newKey().x })), "401 signature_invalid");
    assert.equal(await ending(device.redeem({ approvalKey: "short" })), "400 invalid_request");
    assert.equal(await ending(device.redeem({ unheardOf: true })), "201");
  });

  await t.test("the device key can't also be the approval key", async () => {
    const device = Device.holding(await site.ticket());
    assert.equal(await ending(device.redeem({ approvalKey: device.key.x })), "400 invalid_request");
  });

  await t.test("neither a session's bearer nor a revoked ticket enrols a device", async () => {
    const [device, { token }] = [Device.holding(await site.ticket("Late")), await server.session("Ana")];
    assert.equal(await ending(device.redeem({ secret: token })), "401 ticket_invalid");
    await host.must(`devices revoke ${(await host.must("devices list")).find(({ name }) => name === "Late").id} --yes`);
    assert.equal(await ending(device.redeem()), "401 ticket_invalid");
  });

  await t.test("a grant holds what the owner chose", async () => {
    const { claims, key } = await site.enrol("Bo", "--caps data:read --manage devices --days 2");
    const { id, session, computer } = (await host.must("devices list")).find(({ name }) => name === "Bo");
    const { iss, aud, sub, sid, did, cnf, caps, dormant, approves, iat, exp, checkInBy } = claims;
    assert.deepEqual([iss, aud, sub, sid, did, computer], [site.root, ["api", "mcp"], "Bo", session, id, "Laptop"]);
    assert.deepEqual([cnf.jwk.x, dormant, approves], [key.x, ["device:manage"], false]);
    assert.ok(caps.includes("data:read") && caps.includes("device:read") && !caps.includes("data:write"));
    assert.deepEqual([Math.round((checkInBy - iat) / 60), Math.round((exp - iat) / HOUR)], [60, 48]);
    assert.equal((await site.enrol()).claims.approves, true);
    assert.equal((await site.enrol("Cy", "--no-approver")).claims.approves, false);
  });

  await t.test("someone who is only to manage devices is not given the right to change data too", async () => {
    const keeper = await site.enrol("Keeper", "--manage devices");
    await keeper.use(...adding(90_003));
    assert.deepEqual(server.orders(90_003), []);
    assert.deepEqual((await host.must("sessions list")).find(({ id }) => id === keeper.claims.sid).sources, []);
  });

  await t.test("the server goes by what a session holds now, and not by its grant", async () => {
    const device = await site.enrol("Di", "--preset write");
    await host.must(`mcp clients edit ${device.claims.sid} --preset read`);
    assert.match(await device.use(...adding(90_001)), /^capability_missing/);
    assert.equal(
      await ending(device.post(CLIENTS, { clientName: "A", caps: ["data:write"] })),
      "403 capability_missing",
    );
    await device.checkIn();
    assert.deepEqual([device.claims.caps.includes("data:write"), server.orders(90_001)], [false, []]);
  });

  await t.test("only a session's own key checks it in", async () => {
    const [device, other] = [await site.enrol(), await site.enrol()];
    assert.equal(await ending(other.with({ claims: device.claims }).checkIn()), "401 signature_invalid");
    assert.equal(await ending(device.with({ key: device.approvalKey }).checkIn()), "401 signature_invalid");
  });

  await t.test("a paused session is frozen until it is resumed", async () => {
    const device = await site.enrol();
    await host.must(`pause --client ${device.claims.sid}`);
    assert.equal(await me(device), "423 session_frozen");
    assert.match(await device.use(...adding(90_002)), /paused/);
    await host.must(`resume --client ${device.claims.sid}`);
    assert.deepEqual([await me(device), server.orders(90_002)], ["200", []]);
  });

  for (const [how, code, end] of [
    ["leaving", "device_revoked", (device) => device.post("/klock/leave", {})],
    ["revoking a device", "device_revoked", ({ claims }) => host.must(`devices revoke ${claims.did} --yes`)],
    ["revoking its session", "session_revoked", ({ claims }) => host.must(`sessions revoke ${claims.sid} --yes`)],
  ]) {
    await t.test(`${how} ends its calls, its check-ins and its tokens, and goes on the feed`, async () => {
      const device = await site.enrol();
      const agent = await device.mint();
      const feed = async (seq) =>
        verified("feed", (await server.get(`/klock/revocations/${seq}`)).json.feed, device.keyset);
      const { seq } = await feed(0);
      await end(device);
      for (const answer of [device.rpc("tools/list"), device.get(CLIENTS), device.checkIn()]) {
        assert.equal(await ending(answer), `401 ${code}`);
      }
      assert.equal((await agent.rpc("tools/list")).status, 401);
      const { since, revoked } = await feed(seq);
      assert.equal(since, seq);
      assert.ok(revoked.some((item) => item.device === device.claims.did || item.session === device.claims.sid));
    });
  }

  await t.test("a rotated key is still accepted, and a retired one needs a check-in", async () => {
    const device = await site.enrol();
    const first = device.with({});
    await host.must("devices rotate-keys");
    assert.deepEqual([await me(device), await ending(device.checkIn())], ["200", "200"]);
    assert.deepEqual([device.keyset.seq > first.keyset.seq, device.keyset.keys.length], [true, 2]);
    await host.must("devices rotate-keys --retire");
    assert.deepEqual([await me(first), await me(device)], ["401 grant_invalid", "401 grant_invalid"]);
    await device.checkIn();
    assert.deepEqual([await me(device), device.keyset.keys.length], ["200", 1]);
  });
});

test("as a device's time passes", async (t) => {
  const site = await Site.for(t, { hasClock: true });
  const { server } = site;
  const device = await site.enrol("Owner", "--days 2");

  await t.test("a ticket lasts 15 minutes", async () => {
    const [early, late] = [await site.ticket(), await site.ticket()].map((it) =>
      Device.holding(it, { ahead: site.ahead }),
    );
    site.pass(14 * 60);
    assert.equal(await ending(early.redeem()), "201");
    site.pass(61);
    assert.equal(await ending(late.redeem()), "401 ticket_invalid");
  });

  await t.test("past checkInBy it is a guest, until it checks in", async () => {
    site.pass(HOUR);
    assert.deepEqual(await device.tools(), await server.tools());
    assert.equal(await device.use(...adding(90_001)), "-32602 No such tool: db_run_query");
    assert.equal(await me(device), "401 grant_expired");
    assert.equal(await ending(device.post("/klock/approvals", { seen: null })), "401 grant_expired");
    await device.checkIn();
    assert.match(await device.use(...adding(90_002)), /"inserted":1/);
    assert.deepEqual(server.orders(90_001, 90_002), [90_002]);
  });

  await t.test("checking in renews the session, but not an old grant", async () => {
    const old = device.with({});
    for (let times = 0; times < 2; times += 1) {
      site.pass(1.5 * DAY);
      assert.equal(await ending(device.checkIn()), "200");
    }
    assert.deepEqual([await me(device), await ending(old.rpc("tools/list"))], ["200", "401 grant_expired"]);
  });

  await t.test("a session that has run out is not brought back by checking in", async () => {
    site.pass(2 * DAY + 60);
    assert.equal(await ending(device.rpc("tools/list")), "401 grant_expired");
    assert.match(verdict(await device.checkIn()), /^401 (grant_expired|session_revoked)$/);
  });
});
