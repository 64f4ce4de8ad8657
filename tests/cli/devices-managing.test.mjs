// Step-up, the tools that look after a server, lockdown and access rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { adding, deleting, ending, now, Site } from "../support/device.mjs";
import { CLIENTS, verdict } from "../support/serving.mjs";

const PLAIN = ["list_sessions", "revoke_session", "list_devices", "list_access_rules"].map((it) => `keylend_${it}`);
const STEP_UP = ["lockdown", "revoke_device", "add_access_rule"].map((it) => `keylend_${it}`);
const [ADD_RULE, DENIED] = ["keylend_add_access_rule", "403 access_rule_denied"];
const managing = async (caller) => (await caller.tools()).filter((it) => [...PLAIN, ...STEP_UP].includes(it)).sort();
const json = async (text) => JSON.parse(await text);
const from = (address) => ({ headers: { "x-forwarded-for": address } });
const whoami = async (caller, options) => verdict(await caller.rpc("tools/call", { name: "keylend_whoami" }, options));

test("step-up", async (t) => {
  const site = await Site.for(t, { hasClock: true });
  const { server, host } = site;
  const owner = await site.enrol();
  const rule = { range: "127.0.0.0/8" };

  await t.test("its tools are listed to devices alone, and by what they may manage", async () => {
    const session = await server.session();
    assert.deepEqual(await managing(owner), [...PLAIN, ...STEP_UP].sort());
    assert.deepEqual(await managing(session), PLAIN.toSorted());
    const keeper = await site.enrol("Bo", "--preset read --manage devices");
    assert.deepEqual(await managing(keeper), ["keylend_list_devices", "keylend_revoke_device"]);
    for (const caller of [server, await owner.mint(), await site.enrol("Cy", "--preset write")]) {
      assert.deepEqual(await managing(caller), []);
    }
    for (const tool of STEP_UP) assert.equal(await session.use(tool, {}), `-32602 No such tool: ${tool}`);
    assert.equal(await ending(owner.post(CLIENTS, { clientName: "A", caps: ["device:manage"] })), "400 not_delegable");
  });

  await t.test("until there is one they do nothing, and ask nobody", async () => {
    await owner.approvals();
    for (const [at, input] of [{}, { id: owner.claims.did }, rule].entries()) {
      assert.match(await owner.use(STEP_UP[at], input), /^step_up_required/);
    }
    assert.equal(await ending(owner.post("/klock/rules", { id: "x", change: "remove" })), "401 step_up_required");
    assert.deepEqual([(await owner.approvals()).requests, await host.must("rules list")], [[], []]);
  });

  await t.test("it takes a fresh statement, by the approval key, for that session", async () => {
    for (const confirmation of [
      owner.confirmation({}, owner.key),
      owner.confirmation({ sid: (await site.enrol()).claims.sid }),
      owner.confirmation({ iat: now() - 90 }),
      owner.confirmation({ iat: now() + 90 }),
    ]) {
      assert.match(await ending(owner.stepUp(confirmation)), /^401 (signature_invalid|clock_skew)$/);
    }
    assert.match(await owner.use(ADD_RULE, rule), /^step_up_required/);
  });

  await t.test("a statement works once", async () => {
    const confirmation = owner.confirmation();
    assert.equal(await ending(owner.with({}).stepUp(confirmation)), "200");
    assert.equal(await ending(owner.with({}).stepUp(confirmation)), "401 nonce_replayed");
  });

  await t.test("it wakes what was dormant for ten minutes, which checking in does not lengthen", async () => {
    await owner.stepUp();
    const { caps, dormant, checkInBy, iat } = owner.claims;
    assert.deepEqual([caps.includes("device:manage"), dormant, Math.round((checkInBy - iat) / 60)], [true, [], 10]);
    site.pass(9 * 60);
    await owner.checkIn();
    assert.equal((await json(owner.use(ADD_RULE, rule))).rule.mode, "report");
    site.pass(61);
    await owner.checkIn();
    assert.match(await owner.use(ADD_RULE, { range: "10.0.0.0/8" }), /^step_up_required/);
    assert.deepEqual([owner.claims.dormant.length, (await host.must("rules list")).length], [2, 1]);
  });

  await t.test("it gives nobody what they were not given", async () => {
    const [reader, [{ id }]] = [await site.enrol("Di", "--preset read"), await host.must("rules list")];
    await reader.stepUp();
    assert.deepEqual(await managing(reader), []);
    assert.equal(await ending(reader.post("/klock/rules", { id, change: "remove" })), "403 capability_missing");
  });
});

test("looking after a server", async (t) => {
  const site = await Site.for(t);
  const { server, host } = site;
  const owner = await site.enrol();
  await owner.stepUp();

  await t.test("a session is listed without its secret, and revoked only once that is approved", async () => {
    const ana = await server.session("Ana");
    const [agent, listed] = [await ana.mint(), await owner.use("keylend_list_sessions", {})];
    assert.ok(listed.includes(ana.id) && !listed.includes(ana.token));
    const { prompt, result } = await owner.prompted(owner, "keylend_revoke_session", { id: ana.id });
    assert.match(prompt.question, /Ana/);
    await owner.answer(prompt, false);
    assert.match(await result, /^declined/);
    assert.equal(await whoami(ana), "200");
    await owner.approved(owner, "keylend_revoke_session", { id: ana.id });
    assert.deepEqual([await whoami(ana), await whoami(agent)], ["401 session_revoked", "401 token_revoked"]);
    assert.equal((await site.recorded(/^Owner .*Ana.*with Owner's approval/))[0].outcome, "approved");
  });

  await t.test("a device is listed, and revoked once that is approved", async () => {
    const bo = await site.enrol("Bo", "--preset write");
    const { id } = (await json(owner.use("keylend_list_devices", {}))).devices.find(({ name }) => name === "Bo");
    await owner.approved(owner, "keylend_revoke_device", { id });
    assert.equal(await ending(bo.rpc("tools/list")), "401 device_revoked");
    for (const tool of ["keylend_revoke_device", "keylend_revoke_session"]) {
      assert.match(await owner.use(tool, { id: "nobody" }), /^\w*not_found/);
    }
  });

  await t.test("a rule with a mistyped argument is refused, and not added as a wider one", async () => {
    assert.match(await owner.use(ADD_RULE, { range: "127.0.0.0/8", hour: "08:00-18:00" }), /^invalid_arguments/);
    assert.deepEqual(await host.must("rules list"), []);
  });

  await t.test("the command line shows all that a session may manage", async () => {
    const { caps } = (await host.must("sessions list")).find(({ id }) => id === owner.claims.sid);
    const unlisted = owner.claims.caps.filter((cap) => !caps.includes(cap));
    assert.deepEqual(unlisted, []);
  });

  await t.test("lockdown refuses every credential over HTTP, until it is lifted on the server", async () => {
    const [session, agent] = [await server.session(), await server.agent("--preset write")];
    const relay = await site.relay();
    const callers = [owner, session, agent, owner.through(relay), relay.as(agent.token)];
    const [name, input] = deleting(1);
    await owner.approvals();
    const { confirm } = (await agent.call(name, input)).json;
    await owner.answer((await owner.awaiting((requests) => requests.length > 0))[0].prompt, true);
    const locking = owner.use("keylend_lockdown", {});
    const isLockdown = ({ prompt }) => prompt.tool === "keylend_lockdown";
    await owner.answer((await owner.awaiting((requests) => requests.some(isLockdown))).find(isLockdown).prompt, true);
    await locking;

    for (const caller of callers) assert.equal(await whoami(caller), "423 locked_down");
    for (const answer of [
      agent.call(name, { ...input, confirm }),
      owner.checkIn(),
      owner.stepUp(),
      session.get(CLIENTS),
    ]) {
      assert.equal(await ending(answer), "423 locked_down");
    }
    assert.ok((await server.tools()).includes("docs_search"));
    await (await host.app()).call(...adding(90_001));
    assert.deepEqual(server.orders(1, 90_001), [1, 90_001]);

    await server.stop("SIGKILL");
    await site.start();
    assert.equal(await whoami(site.server.as(session.token)), "423 locked_down");
    await host.must("lockdown --lift");
    for (const caller of [owner.through(site.server), site.server.as(session.token), site.server.as(agent.token)]) {
      assert.equal(await whoami(caller), "200");
    }
  });
});

test("access rules", async (t) => {
  const site = await Site.for(t, { flags: ["--behind-proxy"] });
  const { server, host } = site;
  const [owner, agent] = [await site.enrol(), await server.agent("--preset write")];
  await owner.stepUp();
  const [inside, outside] = [from("10.1.2.3"), from("192.0.2.1")];
  const change = (id, change, options) => ending(owner.post("/klock/rules", { id, change }, options));
  const modes = async () => (await host.must("rules list")).map(({ mode }) => mode);
  let id;

  await t.test("a tool adds one in report mode only, and History notes who would be kept out, once", async () => {
    for (const input of [{}, { range: "10.0.0.0/33" }, { hours: "8-25" }]) {
      assert.match(await owner.use(ADD_RULE, input), /^invalid_arguments/);
    }
    ({ id } = (await json(owner.use(ADD_RULE, { range: "10.1.0.0/16", mode: "enforce" }))).rule);
    assert.deepEqual((await json(owner.use("keylend_list_access_rules", {}))).rules, await host.must("rules list"));
    for (const options of [inside, outside, outside]) assert.equal(await whoami(agent, options), "200");
    await agent.use(...adding(90_001), outside);
    await site.recorded(/^Agent added/);
    const notes = await site.recorded(/^Agent .*access rules/);
    assert.deepEqual([notes.length, notes[0].sentence.includes("192.0.2.1"), await modes()], [1, true, ["report"]]);
  });

  await t.test("a device can't enforce one that would shut it out", async () => {
    assert.deepEqual([await change(id, "enforce", outside), await modes()], ["400 invalid_request", ["report"]]);
  });

  await t.test("once one is enforced a request has to fit it, by the address that the proxy added", async () => {
    assert.deepEqual([await change(id, "enforce", inside), await modes()], ["200", ["enforce"]]);
    await host.must("rules add --range 192.0.2.0/24");
    for (const caller of [owner, agent]) {
      for (const options of [outside, from("10.1.2.3, 192.0.2.1"), from("2001:db8::1"), {}]) {
        assert.equal(await whoami(caller, options), DENIED);
      }
      for (const options of [inside, from("::ffff:10.1.2.3")]) assert.equal(await whoami(caller, options), "200");
    }
    assert.deepEqual([verdict(await agent.call(...adding(90_002), outside)), server.orders(90_002)], [DENIED, []]);
    assert.deepEqual([await ending(owner.checkIn()), await change(id, "remove", outside)], [DENIED, DENIED]);
    assert.deepEqual([await change(id, "report", inside), await whoami(agent, outside)], ["200", "200"]);
    assert.deepEqual([await change(id, "remove", inside), await modes()], ["200", ["report"]]);
  });

  await t.test("hours are those of the rule's time zone, and may pass midnight", async () => {
    const inTokyo = (offset) => `${String((new Date().getUTCHours() + 33 + offset) % 24).padStart(2, "0")}:00`;
    const allow = (start, end, more = "") =>
      host.must(`rules add --enforce --time-zone Asia/Tokyo --hours ${inTokyo(start)}-${inTokyo(end)}${more}`);
    await allow(3, -2);
    assert.equal(await whoami(agent, inside), DENIED);
    await allow(-2, 3, " --range 10.1.0.0/16");
    assert.deepEqual([await whoami(agent, inside), await whoami(agent, outside)], ["200", DENIED]);
  });

  await t.test("there may be 100, however many are added at once", async () => {
    const add = (_, n) => owner.use(ADD_RULE, { range: `172.16.${n}.0/24` }, inside);
    await Promise.all(Array.from({ length: 100 }, add));
    assert.equal((await modes()).length, 100);
  });
});

for (const isNamed of [true, false]) {
  test(`a relay's word for a caller's address is ${isNamed ? "taken with" : "ignored without"} --relay`, async (t) => {
    const site = await Site.for(t, { flags: isNamed ? ["--relay", "127.0.0.1/32"] : [] });
    const [owner, { token }] = [await site.enrol(), await site.server.agent()];
    const [proxied, bare] = [await site.relay({ flags: ["--behind-proxy"] }), await site.relay()];
    await site.host.must("rules add --enforce --range 10.1.0.0/16");
    for (const at of [(relay) => owner.through(relay), (relay) => relay.as(token)]) {
      assert.equal(await whoami(at(proxied), from("10.1.2.3")), isNamed ? "200" : DENIED);
      assert.equal(await whoami(at(proxied), from("10.1.2.3, 192.0.2.1")), DENIED);
      assert.equal(await whoami(at(bare), from("10.1.2.3")), DENIED);
    }
  });
}
