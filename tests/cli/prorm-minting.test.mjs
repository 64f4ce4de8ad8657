// Making and replacing delegated tokens when the service, or another server, gets in the way.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { ACT_THEN_DROP, newSession, refusal } from "../support/prorm/service.mjs";

const { ADD_ONE, Computer, MINT, ONE_ORDER, READ_ONE, REVOKE, until } = rig;

const LIST = { method: "GET", path: "/security/mcp/clients" };
const fill = (prorm, count) => Array.from({ length: count }, () => prorm.mint().client);
const areLive = (clients) => clients.every(({ revokedAt }) => !revokedAt);

describe("minting", { concurrency: 4 }, () => {
  test("servers that start together don't all take the last free place", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const others = fill(prorm, 4);
    const servers = await Promise.all([1, 2, 3].map(() => computer.serveSession()));
    for (const server of servers) assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.deepEqual([prorm.received(MINT).length, areLive(others)], [1, true]);
  });

  test("nothing is minted while the account's tokens can't be counted", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.fail(LIST, refusal(503, "unavailable"));
    assert.equal(await (await computer.serveSession()).call(...READ_ONE), ONE_ORDER);
    for (const words of ["mcp --caps data:read", "mcp clients create --name A --preset read"]) {
      assert.equal((await computer.runAsync(words, { env: { PRORM_TOKEN: prorm.session } })).status, 1);
    }
    assert.deepEqual(prorm.received(MINT), []);
  });

  test("a token whose answer was lost is revoked", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { client: namesake } = prorm.mint({ clientName: "Claude Desktop" });
    prorm.fail(MINT, ACT_THEN_DROP);
    assert.equal((await computer.runAsync("connect claude-desktop")).status, 1);
    assert.deepEqual([prorm.clients.length, prorm.live], [2, [namesake]]);
  });

  test("a renewal that fails at the limit is tried again", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const others = fill(prorm, 4);
    const setAhead = computer.fakeClock();
    const server = await computer.serveSession();
    prorm.fail(MINT, refusal(503, "unavailable"), 1);
    setAhead(21);
    await until("a second child", () => prorm.clients.length === 6);
    await until("it to be used", async () => (await server.call(...READ_ONE)) === ONE_ORDER);
    assert.ok(areLive(others));
  });

  test("the owner is told when the old token went and no new one came", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    fill(prorm, 4);
    const { id } = await computer.connect();
    prorm.fail(MINT, refusal(503, "unavailable"));
    assert.match((await computer.runAsync(`mcp clients renew ${id}`)).stderr, /revoked to make room/);
  });

  test("narrowing applies while the service is away, and widening does not", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id } = await computer.connect("--preset write");
    const server = await computer.serve(`mcp --client ${id}`);
    prorm.goOffline();
    const { stderr } = await computer.runAsync(`mcp clients edit ${id} --preset read`);
    assert.match(stderr, /What you took away applies now/);
    assert.equal((await computer.runAsync(`mcp clients edit ${id} --preset write`)).status, 1);
    await prorm.goOnline();
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    assert.deepEqual(prorm.performed, []);
  });
});

describe("what is owed", { concurrency: 4 }, () => {
  test("another account's session can't take the place of one that has lent tokens", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    await computer.connect();
    const kept = await computer.keptTokens();
    prorm.sessions.push(newSession());
    prorm.fail(LIST, { body: { clients: [] } });
    const { status, stderr } = await computer.addAccount(prorm.sessions[1]);
    assert.deepEqual([status, await computer.keptTokens()], [1, kept]);
    assert.match(stderr, /another prorm account/);
  });

  test("a fresh sign-in sends the revocations that a removed one could not", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    await computer.connect();
    prorm.sessions = [newSession()];
    await computer.runAsync("source remove prorm");
    assert.equal(prorm.live.length, 1);
    assert.equal((await computer.addAccount(prorm.sessions[0])).status, 0);
    assert.deepEqual([prorm.live, await computer.keptTokens()], [[], prorm.sessions]);
  });

  test("a mistyped id that the service refuses is not owed", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    prorm.fail(REVOKE, refusal(400, "invalid_id"));
    assert.equal((await computer.runAsync("mcp clients revoke typo --yes")).status, 1);
    await computer.connect();
    assert.equal(prorm.received(REVOKE).length, 1);
  });
});

describe("the Worker's other ways of answering a change", { concurrency: 4 }, () => {
  const QUERY = { rpc: "tools/call", tool: "prorm_run_query" };
  const said = (text, isError) => ({
    body: { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text }], isError } },
  });

  for (const [form, answer] of [
    ["bare JSON", said('{"error":"confirmation_required","confirm":"hush"}', true)],
    ["words that are not marked as an error", said('confirmation required: call again with confirm "hush"', false)],
  ]) {
    test(`a confirmation in ${form} opens the window, and is not shown`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      const desk = await computer.desk();
      desk.decide = () => "decline";
      const server = await computer.serveSession("mcp --full");
      prorm.fail(QUERY, answer);
      assert.doesNotMatch(await server.call(...ADD_ONE), /hush/);
      assert.equal(desk.prompts.length, 1);
    });
  }

  test("a server error leaves the outcome unknown", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession("mcp --full");
    prorm.fail(QUERY, { body: { jsonrpc: "2.0", id: 1, error: { code: -32000, message: "upstream timed out" } } });
    assert.match(await server.call(...ADD_ONE), /^outcome_unknown:/);
  });

  test("an update shows what it sets, whatever else comes with it", async (t) => {
    const { computer } = await Computer.for(t);
    const desk = await computer.desk();
    desk.decide = () => "decline";
    const server = await computer.serveSession("mcp --full");
    const update = { table: "orders", set: { status: "real" }, rows: [{ status: "decoy" }], where: { id: 1 } };
    await server.call(...rig.orders({ update }));
    const { samples, notes } = desk.prompts[0];
    assert.deepEqual(samples.at(-1).rows, [["real"]]);
    assert.match(notes.join(), /the option “rows”/);
  });
});
