// Access ends after a change has been let through, while it waits for its source or for the rest of its request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { holding, sqliteShell } from "../support/databases/locks.mjs";
import { ALL, DELETE, sharedServers, Shop } from "../support/databases/shop.mjs";
import { adding, deliver, ending, Site } from "../support/device.mjs";
import { DEEP, GROUNDS, Registry } from "../support/entities.mjs";
import { Computer, DELETE_CANCELLED } from "../support/prorm/computer.mjs";
import { Host, until } from "../support/servers/host.mjs";
import { CALL, Serving, verdict } from "../support/serving.mjs";

const shared = sharedServers();

for (const [title, end, refusal] of [
  ["a pause", ({ host }) => host.must("pause"), /^session_frozen:/],
  ["revoking", ({ host, app }) => host.must(`mcp clients revoke ${app.id} --yes`), /^token_revoked:/],
  ["an hour's sleep", ({ setAhead }) => setAhead(1), /^approval_expired:/],
]) {
  test(`${title} stops an approved call to a server that is slow to get ready`, async (t) => {
    const host = await Host.for(t);
    const server = await host.add();
    const [setAhead, app] = [host.fakeClock(), await host.app()];
    host.window.decide = () => {
      server.on["tools/list"] = async (request) => (await end({ host, app, setAhead }), server.usual(request));
      return "approve";
    };
    assert.match(await app.call("notes_erase"), refusal);
    assert.deepEqual(server.called, []);
  });
}

for (const [moment, call] of [
  ["is asked for the rows again", DELETE_CANCELLED],
  ["asks for its own confirmation", ["prorm_delete_database", { id: "blog" }]],
]) {
  test(`a pause stops an approved call while prorm ${moment}`, async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id } = await computer.connect("--caps data:read,data:write,resource:read,resource:delete");
    const [desk, server] = [await computer.desk(), await computer.serve(`mcp --client ${id}`)];
    desk.decide = () => {
      prorm.performed.length = 0;
      const pause = ({ tool }) => tool === call[0] && computer.json("pause");
      prorm.fail(pause, undefined, 1);
      return "approve";
    };
    assert.match(await server.call(...call), /^session_frozen:/);
    const changes = prorm.performed.filter(({ tool, args }) => tool === call[0] && !args.query?.select);
    assert.deepEqual(changes, []);
  });
}

/** Has the next approved change find its source locked, and pauses all access before the lock is let go. */
async function pausedBehind(lock, computer, call) {
  let release;
  computer.desk.decide = async () => ((release = await lock()), "approve");
  const answer = call();
  await until(
    "it to be let through",
    async () => release && (await computer.jsonAsync("activity"))[0].outcome !== "waiting",
  );
  await computer.jsonAsync("pause");
  await release();
  return answer;
}

for (const [engine, holder, sql] of [
  ...ALL.map((engine) => [engine, "a writer", "BEGIN; UPDATE customers SET city = city"]),
  ["sqlite", "a reader", "BEGIN; SELECT count(*) FROM customers"],
]) {
  test(`${engine}: a pause stops an approved change that is waiting for ${holder}`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    const [agent, before] = [await shop.agent(), shop.dump()];
    const lock = () => shop.holding(sql);
    // On a stalled machine, it stops waiting first.
    assert.match(await pausedBehind(lock, shop, () => agent.query(DELETE)), /^(session_frozen|database_busy):/);
    assert.equal(await shop.settledTo(before), "untouched");
  });
}

test("a pause stops an approved step that is waiting for the records' lock", async (t) => {
  const registry = await Registry.for(t);
  const clerk = await registry.clerk();
  await clerk.lodged("p", DEEP);
  const lock = () => holding(t, sqliteShell(registry.store), "BEGIN IMMEDIATE");
  const answer = await pausedBehind(lock, registry, () => clerk.run("grant", "p", 2, GROUNDS));
  assert.deepEqual([answer.refused, registry.standing("p")], [true, "lodged 2"]);
});

test("an access rule stops a call whose body is still on its way", async (t) => {
  const server = await Serving.for(t);
  const agent = await server.agent("--preset write");
  const [tool, args] = adding(90_001);
  const beforeBody = () => server.host.must("rules add --range 192.0.2.0/24 --enforce");
  assert.equal(verdict(await agent.post(CALL, { tool, arguments: args }, { beforeBody })), "403 access_rule_denied");
  assert.deepEqual(server.orders(90_001), []);
});

test("a signed request can't be used again by finishing it after a sleep", async (t) => {
  const site = await Site.for(t, { hasServer: false });
  const setAhead = site.host.fakeClock();
  await site.start();
  const request = await (await site.enrol()).signCall("keylend_whoami", {});
  assert.equal(await ending(deliver(request)), "200");
  assert.equal(await ending(deliver(request, undefined, { beforeBody: () => setAhead(0.1) })), "401 clock_skew");
});
