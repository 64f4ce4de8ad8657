// Each way in which the service or the network can fail a call.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { ACT_THEN_DROP, DROP, Prorm, refusal } from "../support/prorm/service.mjs";

const { ADD_ONE, CALL, Computer, ONE_ORDER, READ_ONE } = rig;

const QUERY = { tool: "prorm_run_query" };
const CAPS = { caps: ["resource:read", "data:read", "data:write"] };
const PAGE = "<!doctype html><title>Error</title><h1>Something went wrong</h1>";
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
/** A code, what happened, and at least one more sentence. */
const advice = (code) => new RegExp(`^${code}: [^<]+\\. [^<]+\\.$`);

async function outcomes({ computer, server }) {
  await server.end();
  const calls = computer.json("activity").filter(({ tool }) => tool === QUERY.tool);
  return calls.map(({ outcome }) => outcome).reverse();
}

describe("the error table", { concurrency: 4 }, () => {
  for (const [cause, code, arrange] of [
    ["an unknown token", "token_invalid", (prorm) => prorm.clients.pop()],
    ["a revoked token", "token_revoked", (prorm, client) => prorm.tokens.revoke(client.id)],
    ["an expired token", "token_expired", (_, client) => (client.expiresAt = daysAgo(1))],
    ["an idle token", "token_expired", (_, client) => (client.lastSeenAt = daysAgo(8))],
    ["a frozen token", "session_frozen", (_, client) => (client.frozen = true)],
    ["a capability that the account lost", "capability_missing", (prorm) => (prorm.account.caps = ["data:read"])],
    ["a step-up", "step_up_required", (prorm) => prorm.fail(CALL, refusal(401, "step_up_required"))],
  ]) {
    test(`${cause}: ${code}`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      const { server, client } = await computer.serveDelegated(CAPS);
      await server.tools();
      arrange(prorm, client);
      const { result } = await server.request("tools/call", { name: ADD_ONE[0], arguments: ADD_ONE[1] });
      assert.equal(result.isError, true);
      assert.match(result.content[0].text, advice(code));
      assert.deepEqual([prorm.received(CALL).length, prorm.performed], [1, []]);
      assert.match((await outcomes({ computer, server })).join(), /^(failed|refused)$/);
    });
  }

  test("tool_not_found is -32602", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated(CAPS);
    await server.tools();
    prorm.account.caps = ["resource:read"];
    assert.equal(await server.call(...READ_ONE), "-32602 No such tool: prorm_run_query");
    assert.equal(prorm.received(CALL).length, 1);
  });

  test("a thawed token works again with no restart", async (t) => {
    const { computer } = await Computer.for(t);
    const { server, client } = await computer.serveDelegated();
    await server.tools();
    client.frozen = true;
    assert.match(await server.call(...READ_ONE), /^session_frozen:/);
    client.frozen = false;
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
  });

  test("a revoked child never falls back to the session", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession();
    await server.tools();
    prorm.tokens.revoke(prorm.clients[0].id);
    for (let calls = 0; calls < 2; calls++) assert.match(await server.call(...READ_ONE), /^token_revoked:/);
    assert.deepEqual([prorm.performed, prorm.clients.length], [[], 1]);
  });

  test("the Worker's refusals of a session", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession("mcp --full");
    await server.tools();
    prorm.account.steppedUp = false;
    assert.match(await server.call("prorm_add_access_rule", {}), /step.up/);
    prorm.account.caps = ["data:read"];
    assert.equal(await server.call("prorm_whoami"), "-32602 No such tool: prorm_whoami");
    prorm.fail(QUERY, { status: 401, headers: { "www-authenticate": 'Bearer error="session_revoked"' } }, 1);
    assert.match(await server.call(...READ_ONE), advice("(token|session)_revoked"));
    prorm.sessions = [];
    assert.match(await server.call(...READ_ONE), advice("token_invalid"));
    assert.deepEqual([prorm.received({ rpc: "tools/call" }).length, prorm.performed], [4, []]);
  });
});

const PRINCIPALS = {
  "a delegated token": async (computer) => (await computer.serveDelegated(CAPS)).server,
  "a whole session": (computer) => computer.serveSession("mcp --full"),
};

for (const [principal, serve] of Object.entries(PRINCIPALS)) {
  async function open(t) {
    const { computer, prorm } = await Computer.for(t);
    const server = await serve(computer);
    await server.tools();
    return { computer, prorm, server };
  }

  describe(`faults on ${principal}`, { concurrency: 4 }, () => {
    test("the service's own complaint is passed on", async (t) => {
      const { server } = await open(t);
      assert.match(await server.call(...rig.orders({ select: { from: "odres" } })), /no table "odres"/);
    });

    test("429 says how long to wait, and is not retried", async (t) => {
      const { prorm, server } = await open(t);
      prorm.fail(QUERY, refusal(429, "rate_limited", { "retry-after": "17" }), 2);
      for (const call of [READ_ONE, ADD_ONE]) assert.match(await server.call(...call), /^rate_limited:.* 17 s/);
      const later = new Date(Date.now() + 3_600_000).toUTCString();
      for (const headers of [{ "retry-after": later }, { "retry-after": "soon" }, {}]) {
        prorm.fail(QUERY, { status: 429, headers, body: PAGE }, 1);
        assert.match(await server.call(...READ_ONE), advice("rate_limited"));
      }
      assert.equal(prorm.received(QUERY).length, 5);
    });

    for (const [cause, fault] of Object.entries({
      "a 500": refusal(500, "internal"),
      "an HTML error page": { status: 502, body: PAGE },
      "an HTML page sent as a success": { status: 200, body: PAGE },
      "JSON that stops short": { headers: { "content-type": "application/json" }, body: '{"rows":[{"id"' },
    })) {
      test(`${cause} fails a read, and leaves a change's outcome unknown`, async (t) => {
        const { computer, prorm, server } = await open(t);
        const mend = prorm.fail(QUERY, fault);
        assert.match(await server.call(...ADD_ONE), advice("outcome_unknown"));
        assert.equal(prorm.received(QUERY).length, 1);
        assert.match(await server.call(...READ_ONE), advice("service_unavailable"));
        mend();
        assert.equal(await server.call(...READ_ONE), ONE_ORDER);
        assert.deepEqual(await outcomes({ computer, server }), ["unknown", "failed", "done"]);
      });
    }

    test("a dropped read is tried once more, and no more", async (t) => {
      const { prorm, server } = await open(t);
      prorm.fail(QUERY, DROP, 1);
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      prorm.fail(QUERY, DROP);
      assert.match(await server.call(...READ_ONE), advice("unreachable"));
      assert.equal(prorm.received(QUERY).length, 4);
    });

    test("a dropped change is never tried again", async (t) => {
      const { computer, prorm, server } = await open(t);
      prorm.fail(QUERY, ACT_THEN_DROP);
      assert.match(await server.call(...ADD_ONE), advice("outcome_unknown"));
      assert.deepEqual(await outcomes({ computer, server }), ["unknown"]);
      assert.deepEqual([prorm.received(QUERY).length, prorm.rows("shop", "orders").length], [1, 13]);
    });

    test("a change that could not be sent says that nothing was done", async (t) => {
      const { prorm, server } = await open(t);
      prorm.goOffline();
      // The read also uses up any connection that the server has not yet seen close.
      assert.match(await server.call(...READ_ONE), advice("unreachable"));
      assert.match(await server.call(...ADD_ONE), /^unreachable:.*Nothing was done/);
      await prorm.goOnline();
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      assert.equal(prorm.received(QUERY).length, 1);
    });

    test("a redirect is never followed", async (t) => {
      const [{ prorm, server }, elsewhere] = [await open(t), await Prorm.for(t)];
      const before = prorm.requests.length;
      for (const location of [`${elsewhere.api}${CALL.path}`, "/moved"]) {
        for (const status of [301, 302, 303, 307, 308]) {
          prorm.fail(QUERY, { status, headers: { location } }, 1);
          assert.match(await server.call(...READ_ONE), advice("\\w+"));
        }
      }
      assert.deepEqual([prorm.requests.length - before, elsewhere.requests], [10, []]);
    });

    test("an error that echoes the credential does not pass it on", async (t) => {
      const { computer, prorm, server } = await open(t);
      const message = `bad header: Bearer ${prorm.clients[0]?.token ?? prorm.session}`;
      prorm.fail(QUERY, { status: 400, body: { error: "bad_request", message } });
      const answer = await server.call(...READ_ONE);
      await server.end();
      computer.assertNoSecrets(answer, server.stderr);
    });

    test("calls made at once each get their own answer", async (t) => {
      const { prorm, server } = await open(t);
      const ids = Array.from({ length: 48 }, (_, at) => (at % 12) + 1);
      const read = (id) => server.call(...rig.orders({ select: { from: "orders", where: { id } } }));
      const answers = await Promise.all(ids.map(read));
      assert.deepEqual([answers.map((text) => JSON.parse(text).rows[0].id), prorm.performed.length], [ids, 48]);
    });
  });
}
