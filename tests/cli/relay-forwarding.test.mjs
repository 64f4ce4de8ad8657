// Two relays in front of a real server.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { adding, deleting, deliver, ending, FRONT, Site } from "../support/device.mjs";
import { until } from "../support/servers/host.mjs";
import { CLIENTS, Serving, verdict } from "../support/serving.mjs";

const call = (caller, [name, input] = ["keylend_whoami", {}]) => caller.rpc("tools/call", { name, arguments: input });

test("with two relays", async (t) => {
  const site = await Site.for(t, { hasClock: true });
  const { server, host } = site;
  const owner = await site.enrol();
  const home = join(host.home, "relay");
  mkdirSync(home);
  const elsewhere = { home, env: { ...host.env, HOME: home, TMPDIR: home } };
  const flags = ["--api", server.url, "--root", site.root, "--origin", FRONT];
  const relays = [await Serving.start(t, elsewhere, flags, ["relay"]), await site.relay()];
  const [one, two] = relays;
  /** The server is woken first, so that it closes its idle connections before a relay can reuse one. */
  const pass = (seconds) => {
    site.pass(seconds);
    return server.get("/health");
  };
  const atBoth = (device) => Promise.all(relays.map((relay) => ending(call(device.through(relay)))));
  const forward = (request, more) => {
    const body = Buffer.from(request.body).toString("base64");
    return ending(server.post("/internal/mcp/forward", { ...request, body, ...more }));
  };

  await t.test("each caller is listed what the server would list, and no other route is served", async () => {
    const [session, agent] = [await server.session(), await server.agent()];
    for (const path of ["/mcp", "/mcp/account", "/mcp/docs"]) {
      assert.deepEqual(await owner.through(one).tools(path), await owner.tools(path));
      for (const { token } of [server, session, agent]) {
        assert.deepEqual(await one.as(token).tools(path), await server.as(token).tools(path));
      }
    }
    for (const path of ["/", "/health"]) assert.equal((await one.get(path)).status, 200);
    for (const path of [CLIENTS, "/klock/enrol", "/klock/approvals", "/internal/mcp/forward"]) {
      assert.equal((await one.as(session.token).post(path, {})).status, 404);
    }
    assert.equal(verdict(await one.as("keylend_dt_unknown").rpc("tools/list")), "401 token_invalid");
  });

  for (const era of ["legacy", "modern"]) {
    await t.test(`the official client works through one, in the ${era} era`, async () => {
      const [name, input] = adding(90_100 + era.charCodeAt(0));
      const client = await one.connect(await server.agent("--preset write"), { era });
      assert.ok((await client.listTools()).tools.some((tool) => tool.name === name));
      await client.callTool({ name, arguments: input });
      assert.equal(server.orders(input.query.insert.rows[0].id).length, 1);
    });
  }

  await t.test("a nonce spent at one is spent at the other, and at the server", async () => {
    const request = await owner.through(one).signCall(...adding(90_001));
    assert.equal(await ending(deliver(request, one.url)), "200");
    for (const { url } of [one, two, server]) assert.equal(await ending(deliver(request, url)), "401 nonce_replayed");
    assert.deepEqual([await forward(request), server.orders(90_001)], ["401 nonce_replayed", [90_001]]);
  });

  await t.test("a forward that claims another call is refused, and History and the log say so", async () => {
    const [tool, input] = adding(90_002);
    const sign = () => owner.through(one).signCall(tool, input);
    for (const claim of [{ tool: "keylend_whoami" }, { tool, arguments: adding(90_003)[1] }]) {
      assert.equal(await forward(await sign(), claim), "400 intent_mismatch");
    }
    assert.deepEqual(server.orders(90_002, 90_003), []);
    await until("the log to say so", () => server.stderr.includes("otherwise than it was signed"));
    assert.equal((await site.recorded(/relay/))[0].outcome, "refused");
    const reordered = { query: input.query, id: input.id };
    assert.deepEqual(
      [await forward(await sign(), { tool, arguments: reordered }), server.orders(90_002)],
      ["200", [90_002]],
    );
  });

  await t.test("a forward has to be signed, as it stands, for an MCP endpoint of this server", async () => {
    for (const url of [
      "https://other.test/mcp",
      "http://mcp.test/mcp",
      `${FRONT}/mcp?a=1`,
      `${FRONT}/mcp/docs`,
      server.url + CLIENTS,
    ]) {
      const request = await owner.with({ url }).signCall(...adding(90_004), { path: "" });
      assert.equal(await forward(request), "401 signature_invalid", url);
    }
    const request = await owner.signCall(...adding(90_005));
    assert.equal(await forward({ ...request, body: request.body.replace("90005", "90004") }), "401 signature_invalid");
    assert.equal(await forward(request, { method: "PUT" }), "401 unauthenticated");
    const headers = { ...request.headers, authorization: `Bearer ${(await server.session()).token}` };
    assert.equal(await forward(request, { headers }), "401 unauthenticated");
    assert.deepEqual(server.orders(90_004, 90_005), []);
  });

  await t.test("a call through one is approved from afar, and recorded as forwarded", async () => {
    await owner.approved(owner.through(one), ...deleting(1));
    assert.deepEqual(server.orders(1), []);
    await site.recorded(/^mcp \(klock forward\) \(Owner\) deleted 1 order/);
  });

  await t.test("hanging up on a relay cancels the call", async () => {
    const stop = new AbortController();
    const { result } = await owner.prompted(owner.through(one), ...deleting(2), { signal: stop.signal });
    stop.abort();
    await assert.rejects(result);
    await owner.awaiting((requests) => requests.length === 0);
    assert.deepEqual(server.orders(2), [2]);
  });

  await t.test("a step-up counts through a relay", async () => {
    const add = () => owner.through(two).use("keylend_add_access_rule", { range: "127.0.0.0/8" });
    assert.match(await add(), /^step_up_required/);
    await owner.stepUp();
    assert.match(await add(), /"report"/);
  });

  await t.test("a revoked device is refused at once by both", async () => {
    const device = await site.enrol("Ana");
    assert.deepEqual(await atBoth(device), ["200", "200"]);
    await host.must(`devices revoke ${device.claims.did} --yes`);
    assert.deepEqual(await atBoth(device), ["401 device_revoked", "401 device_revoked"]);
    assert.equal(await ending(device.through(one).rpc("tools/list")), "401 device_revoked");
  });

  await t.test("a device's forwarded calls can be paused and revoked apart from its session", async () => {
    const device = await site.enrol("Bo");
    await atBoth(device);
    const { id } = (await host.must("mcp clients list")).find((it) => it.clientName === "mcp (klock forward) (Bo)");
    await host.must(`pause --client ${id}`);
    assert.match(await device.through(one).use(...adding(90_006)), /paused/);
    await host.must(`mcp clients revoke ${id} --yes`);
    await device.checkIn();
    assert.match(await ending(call(device.through(two), adding(90_006))), /^401/);
    await device.use(...adding(90_007));
    assert.deepEqual(server.orders(90_006, 90_007), [90_007]);
  });

  await t.test("a bearer's list is kept for a minute, but its calls are always checked", async () => {
    const { token, id } = await server.agent("--preset write");
    const agent = one.as(token);
    const tools = await agent.tools();
    await host.must(`mcp clients edit ${id} --preset docs`);
    assert.deepEqual(await agent.tools(), tools);
    assert.equal(await agent.use(...adding(90_008)), "-32602 No such tool: db_run_query");
    await pass(61);
    assert.deepEqual([(await agent.tools()).includes("db_run_query"), server.orders(90_008)], [false, []]);
  });

  await t.test("a revoked bearer's calls fail at once, and its list at the next read of the feed", async () => {
    const session = await server.session("Cy");
    const agents = [await server.agent("--preset write"), session, await session.mint()];
    for (const relay of relays) for (const { token } of agents) await relay.as(token).tools();
    await host.must(`mcp clients revoke ${agents[0].id} --yes`);
    await host.must(`sessions revoke ${session.id} --yes`);
    assert.equal(verdict(await call(two.as(agents[0].token), adding(90_009))), "401 token_revoked");
    await pass(31);
    for (const { token } of agents) {
      await until("the list to go", async () => (await one.as(token).rpc("tools/list")).status === 401);
    }
    assert.deepEqual(server.orders(90_009), []);
  });

  await t.test("relays follow a rotation within a minute, and a retired key is refused at once", async () => {
    const old = await site.enrol("Di");
    await host.must("devices rotate-keys");
    const device = old.with({});
    await device.checkIn();
    await pass(61);
    assert.deepEqual([...(await atBoth(device)), ...(await atBoth(old))], Array(4).fill("200"));
    await host.must("devices rotate-keys --retire");
    assert.deepEqual(await atBoth(device), ["401 grant_invalid", "401 grant_invalid"]);
    await device.checkIn();
    await pass(61);
    assert.deepEqual(await atBoth(device), ["200", "200"]);
  });

  await t.test("past checkInBy a device is a guest there too", async () => {
    const device = (await site.enrol("Ed")).through(one);
    await device.tools();
    await pass(3601);
    await until("a fresh feed", async () => (await pass(31)) && (await one.get("/health")).status === 200);
    assert.deepEqual(await device.tools(), await server.tools());
    assert.equal(await device.use(...adding(90_010)), "-32602 No such tool: db_run_query");
  });

  await t.test("a body over 1 MiB is refused", async () => {
    const { token } = await server.agent();
    const headers = { "content-length": 2 ** 20 + 1 };
    // It is refused by its declared length, and sending the rest could meet a closed connection.
    assert.equal((await one.as(token).post("/mcp", "", { headers })).status, 413);
  });

  await t.test("with the server down, a call is refused as one that was never sent", async () => {
    const [device, { token }] = [await site.enrol("Flo"), await server.agent()];
    await server.stop();
    for (const caller of [device.through(one), one.as(token)]) {
      assert.equal(await ending(call(caller)), "503 capabilities_unavailable");
    }
  });

  await t.test("a relay has written no file", async () => {
    assert.deepEqual([await one.stop(), readdirSync(home)], [0, []]);
  });
});
