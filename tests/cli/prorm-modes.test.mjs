// `keylend mcp` as a drop-in for `prorm mcp`, with the credential in PRORM_TOKEN.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { ACCOUNT_TOOLS, NON_DESTRUCTIVE_CAPS } from "../support/prorm/registry.mjs";
import { DROP, newSession, refusal } from "../support/prorm/service.mjs";

const { accountTools, bearer, Computer, names, routes } = rig;
const { ADD_ONE, CALL, MINT, ONE_ORDER, READ_ONE, REVOKE } = rig;

const NON_DESTRUCTIVE_TOOLS = names(
  ACCOUNT_TOOLS.filter((tool) => tool.needs.some((cap) => NON_DESTRUCTIVE_CAPS.includes(cap))),
);

describe("a delegated token", { concurrency: 4 }, () => {
  test("runs as it is, and is sent to its two routes alone", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    await computer.jsonAsync("source add sample");
    const { server, token, client } = await computer.serveDelegated({
      caps: ["resource:read", "data:read", "billing:read"],
    });
    assert.deepEqual(await accountTools(server), names(prorm.account.toolsOf(client)));
    assert.deepEqual(
      (await server.tools()).filter((name) => !name.startsWith("prorm_")),
      ["keylend_whoami"],
    );
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.equal(await server.call("prorm_billing_estimate"), '{"ok":true,"tool":"prorm_billing_estimate"}');
    assert.equal(await server.end(), 0);

    assert.deepEqual(
      prorm.received(CALL).map(({ body }) => body),
      [
        { tool: READ_ONE[0], arguments: READ_ONE[1] },
        { tool: "prorm_billing_estimate", arguments: {} },
      ],
    );
    assert.deepEqual(routes(prorm.received({ authorization: bearer(token) })), [
      "GET /security/mcp/capabilities",
      "POST /security/mcp/call",
    ]);
    assert.deepEqual(prorm.live, [client]);
    computer.assertNoSecrets(server.stderr);
  });

  test("a forbidden tool and an unknown one get the same answer, and nothing is sent", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { server } = await computer.serveDelegated();
    for (const name of ["prorm_delete_database", "prorm_lockdown", "prorm_admin_stats", "prorm_nil", "db_run_query"]) {
      assert.equal(await server.call(name, { id: "shop" }), `-32602 No such tool: ${name}`);
    }
    assert.deepEqual(prorm.received(CALL), []);
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    assert.deepEqual(prorm.performed, []);
  });

  test("a locked one sees that kind's tools, and no other resource", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const caps = ["catalog:read", "resource:read", "data:read"];
    const { server } = await computer.serveDelegated({ caps, resource: { kind: "database", id: "shop" } });
    assert.deepEqual(await accountTools(server), [
      "prorm_get_database",
      "prorm_list_engines",
      "prorm_list_regions",
      "prorm_run_query",
    ]);
    assert.equal(await server.call("prorm_get_database", { id: "blog" }), "-32602 No such tool: prorm_get_database");
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.equal(prorm.performed.length, 1);
  });

  test("can't be narrowed with --caps, or widened with --full", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { token, client } = prorm.mint();
    const { status, stdout } = await computer.runAsync("mcp --caps data:read", { env: { PRORM_TOKEN: token } });
    assert.deepEqual([status, stdout, prorm.requests], [1, "", []]);
    const server = await computer.serve("mcp --full", { PRORM_TOKEN: token });
    assert.deepEqual(await accountTools(server), names(prorm.account.toolsOf(client)));
  });

  test("--tools lists without serving, and a token may be untidy", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const env = { PRORM_TOKEN: ` "Bearer ${prorm.mint({ caps: ["data:read"] }).token}"\n` };
    const { tools } = await computer.jsonAsync("mcp --tools", { env });
    assert.equal(tools.length, 1 + 1 + 30);
    assert.deepEqual(prorm.received(CALL), []);
  });
});

describe("a session", { concurrency: 4 }, () => {
  test("plain: a one-day child that can destroy nothing makes every call, and is revoked on stop", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession();
    assert.deepEqual(await accountTools(server), NON_DESTRUCTIVE_TOOLS);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    assert.equal(await server.end(), 0);

    const [{ body, authorization }, ...others] = prorm.received(MINT);
    const [child] = prorm.clients;
    assert.deepEqual([authorization, others], [bearer(prorm.session), []]);
    assert.match(body.clientName, /^(keylend|prorm) mcp \(.+\)$/);
    assert.match(body.label, /^(keylend|prorm) mcp \(default: non-destructive\)$/);
    assert.deepEqual([child.caps, body.expiresInDays], [NON_DESTRUCTIVE_CAPS, 1]);
    assert.deepEqual(
      prorm.received({ tool: "prorm_run_query" }).map((call) => [call.path, call.authorization]),
      [[CALL.path, bearer(child.token)]],
    );
    assert.deepEqual(routes(prorm.received(REVOKE)), [`DELETE /security/mcp/clients/${child.id}`]);
    assert.ok(server.stderr.includes(`(non-destructive: ${child.caps.length} capabilities). --full for everything.`));
    computer.assertNoSecrets(server.stderr);
  });

  test("plain: the child holds only what the session does", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.account.caps = ["mcp:clients", "resource:read", "resource:delete", "admin:users", "time:travel"];
    await (await computer.serveSession()).tools();
    assert.deepEqual(prorm.clients[0].caps, ["resource:read"]);
  });

  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    test(`the child is revoked on ${signal}`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      const server = await computer.serveSession();
      await server.tools();
      await server.kill(signal);
      assert.deepEqual([prorm.clients.length, prorm.live], [1, []]);
    });
  }

  test("a killed server's child is revoked by the next start, and a living one's is left alone", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const start = async () => {
      const server = await computer.serveSession();
      await server.tools();
      return server;
    };
    const [doomed, living] = [await start(), await start()];
    await doomed.kill("SIGKILL");
    await start();
    await rig.until("the orphan to be revoked", () => prorm.clients[0].revokedAt);
    assert.deepEqual(prorm.live, prorm.clients.slice(1));
    assert.equal(await living.call(...READ_ONE), ONE_ORDER);
  });

  test("when the child can't be revoked, stderr gives the command", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession();
    await server.tools();
    prorm.fail(REVOKE, refusal(503, "unavailable"));
    await server.end();
    assert.ok(server.stderr.includes(`mcp clients revoke ${prorm.clients[0].id}`), server.stderr);
  });

  test("--tools leaves no token behind", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { tools } = await computer.jsonAsync("mcp --tools", { env: { PRORM_TOKEN: prorm.session } });
    assert.deepEqual([tools.length, prorm.live], [1 + 30 + NON_DESTRUCTIVE_TOOLS.length, []]);
  });

  test("--caps: a one-day child with exactly those", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const server = await computer.serveSession("mcp --caps data:* --hours 8");
    assert.deepEqual(await accountTools(server), ["prorm_run_query"]);
    assert.equal(await server.call(...ADD_ONE), '{"affected":1}');
    assert.match(await server.call("prorm_version"), /^prorm_version on/);
    assert.equal(await server.end(), 0);
    const [child] = prorm.clients;
    assert.deepEqual([child.caps, prorm.received(MINT)[0].body.expiresInDays], [["data:read", "data:write"], 1]);
    assert.deepEqual([prorm.performed.map(({ client }) => client), prorm.live], [[child], []]);
  });

  test("--caps never falls back", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const refused = async (caps) => {
      const { status, stdout } = await computer.runAsync(`mcp --caps ${caps}`, { env: { PRORM_TOKEN: prorm.session } });
      assert.deepEqual([status, stdout], [1, ""]);
    };
    const noToken = { status: 201, body: { token: "opaque", client: { id: "1" } } };
    for (const fault of [refusal(404, "not_found"), refusal(403, "capability_missing"), DROP, noToken]) {
      const mend = prorm.fail(MINT, fault);
      await refused("data:read");
      mend();
    }
    assert.equal(prorm.received(MINT).length, 4);
    prorm.account.caps = ["mcp:clients", "data:read"];
    await refused("data:read,billing:read");
    assert.deepEqual([prorm.clients, prorm.performed], [[], []]);
  });

  test("usage errors exit with 2, and nothing is sent", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    for (const words of ["--full --caps data:read", "--caps session:manage", "--caps admin:*", "--caps data:reed"]) {
      assert.equal((await computer.runAsync(`mcp ${words}`, { env: { PRORM_TOKEN: prorm.session } })).status, 2);
    }
    assert.deepEqual(prorm.requests, []);
  });

  for (const streams of [false, true]) {
    test(`--full: every tool but the staff's, on /mcp/account, answered as ${streams ? "events" : "JSON"}`, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      prorm.streams = streams;
      const server = await computer.serveSession("mcp --full");
      assert.deepEqual(await accountTools(server), names(ACCOUNT_TOOLS.filter((tool) => !tool.staff)));
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      const [call] = prorm.received({ tool: "prorm_run_query" });
      assert.deepEqual(
        [call.path, call.authorization, call.args],
        ["/mcp/account", bearer(prorm.session), READ_ONE[1]],
      );
      await server.end();
      assert.deepEqual(prorm.received(MINT), []);
      assert.match(server.stderr, /warning/i);
    });
  }

  test("--full lists by the session's capabilities, and never a staff tool", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.account.caps = ["billing:read", "admin:dashboard"];
    const server = await computer.serveSession("mcp --full");
    assert.deepEqual(await accountTools(server), ["prorm_billing_estimate", "prorm_billing_upcoming"]);
    assert.equal(await server.call("prorm_admin_stats"), "-32602 No such tool: prorm_admin_stats");
    assert.deepEqual(prorm.received({ rpc: "tools/call" }), []);
  });

  test("--full on an API with no /me/capabilities lists every non-admin tool", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.fail({ path: "/me/capabilities" }, refusal(404, "not_found"));
    assert.equal((await accountTools(await computer.serveSession("mcp --full"))).length, 44);
  });

  test("a credential that the service rejects stops the start", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const revoked = prorm.mint();
    prorm.tokens.revoke(revoked.client.id);
    for (const [words, token] of [
      ["mcp", newSession()],
      ["mcp --full", newSession()],
      ["mcp", "prorm_dt_unknown"],
      ["mcp", revoked.token],
    ]) {
      const { status, stdout, stderr } = await computer.runAsync(words, { env: { PRORM_TOKEN: token } });
      assert.deepEqual([status, stdout], [1, ""], stderr);
      assert.ok(!stderr.includes(token));
      assert.equal(prorm.received({ authorization: bearer(token) }).length > 0, true);
    }
  });
});

describe("with no child, plain mode narrows the session here", { concurrency: 4 }, () => {
  for (const [cause, arrange] of Object.entries({
    "an older API": (prorm) => prorm.fail(({ path }) => path.startsWith("/security/"), refusal(404, "not_found")),
    "a session that may not mint": (prorm) => prorm.account.caps.splice(prorm.account.caps.indexOf("mcp:clients"), 1),
    "a failure": (prorm) => prorm.fail(MINT, { status: 500, body: "<h1>Oops</h1>" }),
    "an answer with no token": (prorm) => prorm.fail(MINT, { status: 201, body: { client: { id: "1" } } }),
    "no /me/capabilities": (prorm) => prorm.fail({ path: "/me/capabilities" }, refusal(404, "not_found")),
    "five live tokens": (prorm) => Array.from({ length: 5 }, () => prorm.mint()),
  })) {
    test(cause, async (t) => {
      const { computer, prorm } = await Computer.for(t);
      arrange(prorm);
      const before = prorm.live;
      const server = await computer.serveSession();
      assert.deepEqual(await accountTools(server), NON_DESTRUCTIVE_TOOLS);
      assert.equal(await server.call("prorm_delete_store", { id: "cache" }), "-32602 No such tool: prorm_delete_store");
      for (const verb of ["insert", "update", "delete", "upsert"]) {
        assert.match(await server.call(...rig.orders({ [verb]: { from: "orders" } })), /This session reads data only/);
      }
      const disguised = rig.orders({ select: { from: "orders" }, delete: { from: "orders" } });
      assert.match(await server.call(...disguised), /^(invalid_arguments|capability_missing):/);
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      await server.end();

      const calls = prorm.received(({ tool }) => tool).map(({ path, args }) => [path, args]);
      assert.deepEqual([calls, prorm.live], [[["/mcp/account", READ_ONE[1]]], before]);
      assert.match(server.stderr, /narrowed here to its non-destructive capabilities \(enforced by this process/);
    });
  }

  test("a service that is down at the start", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    prorm.goOffline();
    const server = await computer.serveSession();
    assert.match(await server.call(...READ_ONE), /^unreachable:/);
    await prorm.goOnline();
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    assert.equal(prorm.performed.length, 1);
  });
});
