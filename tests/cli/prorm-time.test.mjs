// What takes real time. These wait side by side, for about a minute in all.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { HANG, refusal } from "../support/prorm/service.mjs";

const { accountTools, ADD_ONE, CALL, Computer, LISTING, MINT, ONE_ORDER, READ_ONE, REVOKE, until } = rig;

describe("as time passes", { concurrency: true }, () => {
  test("the list is read once a minute, and not for each request", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated({ caps: ["data:read", "account:read"] });
    assert.deepEqual(await accountTools(server), ["prorm_run_query", "prorm_whoami"]);
    prorm.account.caps = ["data:read"];
    await until("the list to shrink", async () => (await accountTools(server)).length === 1);
    assert.equal(await server.call("prorm_whoami"), "-32602 No such tool: prorm_whoami");
    assert.deepEqual([prorm.received(LISTING).length, prorm.received(CALL)], [2, []]);
    assert.equal((await server.next()).method, "notifications/tools/list_changed");
  });

  test("a re-read that fails leaves the list as it was", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated();
    const tools = await server.tools();
    prorm.fail(LISTING, refusal(503, "capabilities_unavailable"));
    await until("a re-read", async () => (await server.tools()) && prorm.received(LISTING).length > 1);
    assert.deepEqual([await server.call(...READ_ONE), await server.tools()], [ONE_ORDER, tools]);
  });

  test("a silent service times a read out, and leaves a change's outcome unknown", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated({ caps: ["data:read", "data:write", "account:read"] });
    prorm.fail({ tool: "prorm_run_query" }, HANG);
    const answers = Promise.all([server.call(...READ_ONE), server.call(...ADD_ONE)]);
    assert.match(await server.call("prorm_whoami"), /^\{/);
    const [read, change] = await answers;
    assert.match(read, /^timeout:/);
    assert.match(change, /^outcome_unknown:/);
    assert.equal(prorm.received({ tool: "prorm_run_query" }).length, 2);
  });

  test("with no cache, a silent docs endpoint does not keep the account tools from being listed", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.fail(rig.DOCS, HANG);
    const { server } = await computer.serveDelegated({ caps: ["data:read"] });
    assert.deepEqual(await server.tools(), ["keylend_whoami", "prorm_run_query"]);
  });

  test("a cancelled read is given up", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated();
    prorm.fail(CALL, HANG);
    server.request("tools/call", { name: READ_ONE[0], arguments: READ_ONE[1] }, "slow").catch(() => {});
    const request = await until("the call", () => prorm.received(CALL)[0]);
    server.notify("notifications/cancelled", { requestId: "slow" });
    await until("its connection to close", () => !request.isOpen());
    await server.end();
    assert.equal(computer.json("activity").find(({ tool }) => tool).outcome, "withdrawn");
  });

  test("a running server sends a revocation that was made offline", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect();
    await (await computer.serve(`mcp --client ${id}`)).tools();
    prorm.goOffline();
    await computer.jsonAsync(`mcp clients revoke ${id} --yes`);
    await prorm.goOnline();
    await until("the service to have it", () => row.revokedAt);
  });

  test("after 20 hours a new child is minted, and then the old one revoked", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const setClockAhead = computer.fakeClock();
    const server = await computer.serveSession();
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    setClockAhead(21);
    await until("the renewal", () => prorm.clients[0].revokedAt);
    const [old, renewed] = prorm.clients;
    assert.ok(renewed.createdAt < old.revokedAt);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.deepEqual([renewed.caps, prorm.performed.at(-1).client], [old.caps, renewed]);
    await server.end();
    assert.deepEqual(prorm.live, []);
  });

  test("a failed renewal keeps the old child, and never the session", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const setClockAhead = computer.fakeClock();
    const server = await computer.serveSession();
    await server.tools();
    prorm.fail(MINT, refusal(503, "unavailable"));
    setClockAhead(21);
    await until("an attempt to renew", () => prorm.received(MINT).length > 1);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    const [child] = prorm.clients;
    child.expiresAt = new Date(0).toISOString();
    assert.match(await server.call(...READ_ONE), /^token_expired:/);
    assert.deepEqual([prorm.performed.map(({ client }) => client), prorm.received(REVOKE)], [[child], []]);
  });

  for (const [flags, hours] of [
    ["--hours 8", 8],
    ["", 12],
  ]) {
    test(`--caps ends here after ${hours} hours, and the documentation does not`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      const setClockAhead = computer.fakeClock();
      const server = await computer.serveSession(`mcp --caps data:read ${flags}`.trim());
      await server.tools();
      setClockAhead(hours - 1);
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      setClockAhead(hours + 1);
      assert.match(await server.call(...READ_ONE), /^token_expired:.* ended/);
      assert.match(await server.call("prorm_version"), /^prorm_version on/);
      assert.deepEqual([prorm.received(CALL).length, prorm.clients.length], [1, 1]);
    });
  }
});
