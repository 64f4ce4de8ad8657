// A stored account: its credential in the keychain, and a delegated token for each AI app.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { TEAM } from "../support/prorm/account.mjs";
import * as rig from "../support/prorm/computer.mjs";
import { NON_DESTRUCTIVE_CAPS } from "../support/prorm/registry.mjs";
import { newSession, Prorm, refusal } from "../support/prorm/service.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";

const { accountTools, ADD_ONE, bearer, CALL, Computer, MINT, ONE_ORDER, READ_ONE, routes } = rig;

const READ = ["account:read", "catalog:read", "data:read", "docs:read", "resource:read"];
const sources = (computer) => computer.json("source list").map(({ name }) => name);

describe("adding an account", { concurrency: 4 }, () => {
  test("the token is checked, then kept in the keychain, whatever came with it from copying", async (t) => {
    const { computer, prorm } = await Computer.withKeyring(t);
    const { session } = prorm;
    for (const pasted of [session, `  ${session}\r\n`, `"${session}"`, `Bearer ${session}`, `'bearer ${session}' `]) {
      prorm.requests.length = 0;
      const { status, stdout, stderr } = await computer.addAccount(pasted);
      assert.equal(status, 0, stderr);
      assert.deepEqual(
        [prorm.requests[0].path, prorm.requests[0].authorization],
        ["/me/capabilities", bearer(session)],
      );
      computer.assertNoSecrets(stdout, stderr);
    }
    assert.deepEqual([await computer.keptTokens(), sources(computer), prorm.clients], [[session], ["prorm"], []]);
  });

  test("a token that is rejected, or can't be checked, is not kept", async (t) => {
    const { computer, prorm } = await Computer.withKeyring(t);
    for (const pasted of ["", "two words", "prorm_dt_unknown", newSession()]) {
      assert.equal((await computer.addAccount(pasted)).status, 1, pasted);
    }
    prorm.fail({ path: "/me/capabilities" }, { body: "<h1>Sign in to this network</h1>" });
    assert.equal((await computer.addAccount(prorm.session)).status, 1);
    prorm.goOffline();
    assert.equal((await computer.addAccount(prorm.session)).status, 1);
    assert.deepEqual([await computer.keptTokens(), sources(computer)], [[], []]);
  });

  test("adding again replaces the credential, and keeps the AI app's access", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect();
    prorm.sessions = [newSession()];
    assert.equal((await computer.addAccount(prorm.sessions[0])).status, 0);
    assert.deepEqual(await computer.keptTokens(), [prorm.sessions[0], row.token].sort());
    assert.equal(await (await computer.serve(`mcp --client ${id}`)).call(...READ_ONE), ONE_ORDER);
  });

  test("a stored credential goes only to the origin that was saved with it", async (t) => {
    const [{ computer, prorm }, other] = [await Computer.signedIn(t), await Prorm.for(t)];
    const { id, row } = await computer.connect();
    const env = { PRORM_API_URL: other.api, PRORM_MCP_URL: other.mcp };
    for (const words of [`mcp --client ${id}`, "mcp --full"]) {
      const server = await computer.serve(words, env);
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      await server.end();
    }
    assert.deepEqual(other.requests, []);

    await computer.addAccount(other.session, other);
    await (await computer.serve(`mcp --client ${id}`)).call(...READ_ONE);
    for (const token of [prorm.session, row.token])
      assert.deepEqual(other.received({ authorization: bearer(token) }), []);
    assert.deepEqual(prorm.received({ authorization: bearer(other.session) }), []);
  });

  test("a pasted delegated token is used as it is, and narrowed here", async (t) => {
    const { computer, prorm } = await Computer.withKeyring(t);
    const { token, client } = prorm.mint({ caps: ["data:read", "data:write", "billing:read"] });
    assert.equal((await computer.addAccount(token)).status, 0);
    const { id } = await computer.connect();
    const server = await computer.serve(`mcp --client ${id}`);
    assert.deepEqual(await accountTools(server), ["prorm_run_query"]);
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    await computer.jsonAsync(`mcp clients revoke ${id} --yes`);
    assert.match(await server.call(...READ_ONE), /^(token_revoked:|-32602)/);
    assert.deepEqual([await computer.keptTokens(), prorm.live, prorm.received(CALL).length], [[token], [client], 1]);
  });

  test("removing it revokes the tokens made here, and empties the keychain", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const elsewhere = prorm.mint().client;
    const server = await computer.serve(`mcp --client ${(await computer.connect()).id}`);
    await server.tools();
    await computer.jsonAsync("source remove prorm");
    assert.match(await server.call(...READ_ONE), /^-32602/);
    assert.deepEqual([await computer.keptTokens(), prorm.live, prorm.received(CALL)], [[], [elsewhere], []]);
  });
});

describe("connecting an AI app", { concurrency: 4 }, () => {
  test("it gets a token of its own, which alone makes its calls and is in no file", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    await computer.jsonAsync("source add sample");
    const { id, row } = await computer.connect("--preset read --days 7");
    const [{ body, authorization }] = prorm.received(MINT);
    assert.deepEqual([authorization, row.caps, body.expiresInDays], [bearer(prorm.session), READ, 7]);
    assert.match(body.clientName, /Claude Desktop/);
    assert.deepEqual(await computer.keptTokens(), [prorm.session, row.token].sort());

    prorm.requests.length = 0;
    const server = await computer.serve(`mcp --client ${id}`);
    const { tools } = (await server.request("tools/list")).result;
    assert.match(JSON.stringify(tools.find(({ name }) => name === "prorm_run_query")), /The service's id/);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
    assert.deepEqual(prorm.received({ authorization: bearer(prorm.session) }), []);
    assert.equal(prorm.performed[0].client, row);

    const shown = ["mcp clients list --all", "mcp clients list --account", "source list", "activity"];
    const outputs = await Promise.all(shown.map((words) => computer.jsonAsync(words)));
    const running = ["cmdline", "environ"].map((file) => readFileSync(`/proc/${server.pid}/${file}`, "utf8"));
    computer.assertNoSecrets(JSON.stringify(outputs), ...running, await server.call("keylend_whoami"), server.stderr);
  });

  test("its token holds only what the account does", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    prorm.account.caps = ["mcp:clients", "resource:read", "data:read", "billing:read"];
    assert.deepEqual((await computer.connect("--preset write")).row.caps, ["data:read", "resource:read"]);
  });

  test("a lock and a team are sent with it", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect(`--resource database:shop --team ${TEAM}`);
    assert.deepEqual([row.resource, row.teamId], [{ kind: "database", id: "shop" }, TEAM]);
    const server = await computer.serve(`mcp --client ${id}`);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.match(await server.call("prorm_get_database", { id: "blog" }), /^-32602/);

    await computer.jsonAsync(`mcp clients edit ${id} --resource store:cache`);
    assert.deepEqual([prorm.live[0].resource, prorm.live[0].teamId], [{ kind: "store", id: "cache" }, TEAM]);
    assert.match(await server.call(...READ_ONE), /^-32602/);
    assert.match(await server.call("prorm_get_store", { id: "cache" }), /^\{/);
  });

  test("access that doesn't name the account mints nothing and sees none of it", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    await computer.jsonAsync("source add sample");
    const server = await computer.serve(`mcp --client ${(await computer.connect("--source shop")).id}`);
    assert.deepEqual([await accountTools(server), prorm.clients], [[], []]);
  });

  test("if no token can be minted, nothing is connected", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    prorm.fail(MINT, refusal(429, "rate_limited", { "retry-after": "17" }));
    const { status, stderr } = await computer.runAsync("connect claude-desktop");
    assert.deepEqual([status, prorm.received(MINT).length], [1, 1]);
    assert.match(stderr, / 17 s/);
    assert.deepEqual(await computer.jsonAsync("mcp clients list"), []);
    assert.ok(!computer.files().includes(computer.config));
  });

  test("if its settings can't be written, no token is left live", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    assert.equal((await computer.runAsync(["connect", "claude-desktop", "--config", computer.home])).status, 1);
    assert.deepEqual([prorm.live, await computer.keptTokens()], [[], [prorm.session]]);
  });

  test("editing, renewing and connecting again replace the token, for the very next call", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id } = await computer.connect();
    const server = await computer.serve(`mcp --client ${id}`);
    assert.match(await server.call(...ADD_ONE), /^capability_missing:/);
    for (const words of [
      `mcp clients edit ${id} --preset write`,
      `mcp clients renew ${id} --days 3`,
      "connect claude-desktop --preset write",
    ]) {
      await computer.jsonAsync(words);
      assert.equal(await server.call(...ADD_ONE), '{"affected":1}', words);
      const newest = prorm.clients.at(-1);
      assert.deepEqual([prorm.live, prorm.performed.at(-1).client], [[newest], newest]);
      assert.deepEqual(await computer.keptTokens(), [prorm.session, newest.token].sort());
    }
    assert.deepEqual(
      prorm.received(MINT).map(({ body }) => body.expiresInDays),
      [30, 30, 3, 3],
    );
  });

  test("a failed renewal leaves the old token working", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect();
    prorm.fail(MINT, refusal(503, "unavailable"));
    assert.equal((await computer.runAsync(`mcp clients renew ${id}`)).status, 1);
    assert.equal(await (await computer.serve(`mcp --client ${id}`)).call(...READ_ONE), ONE_ORDER);
    assert.deepEqual(prorm.live, [row]);
  });

  test("pausing applies to the very next call, and sends nothing", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const server = await computer.serve(`mcp --client ${(await computer.connect()).id}`);
    await computer.jsonAsync("pause");
    assert.match(await server.call(...READ_ONE), /^session_frozen:/);
    assert.deepEqual(prorm.received(CALL), []);
  });

  test("disconnecting revokes the token", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { row } = await computer.connect();
    await computer.jsonAsync("disconnect claude-desktop");
    assert.deepEqual(routes(prorm.received(rig.REVOKE)), [`DELETE /security/mcp/clients/${row.id}`]);
    assert.deepEqual(await computer.keptTokens(), [prorm.session]);
  });
});

describe("with no token given, the modes use the stored account", { concurrency: 4 }, () => {
  for (const [words, caps] of [
    ["mcp", NON_DESTRUCTIVE_CAPS],
    ["mcp --caps data:read", ["data:read"]],
    ["mcp --full", undefined],
  ]) {
    test(words, async (t) => {
      const { computer, prorm } = await Computer.signedIn(t);
      await computer.jsonAsync("source add sample");
      const server = await computer.serve(words);
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
      await server.end();
      assert.deepEqual([prorm.performed[0].client?.caps, prorm.live], [caps, []]);
      assert.deepEqual(await computer.keptTokens(), [prorm.session]);
      computer.assertNoSecrets(server.stderr);
    });
  }

  test("when no child can be minted, plain mode narrows here and --caps refuses", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    prorm.fail(MINT, refusal(403, "capability_missing"));
    assert.equal((await computer.runAsync("mcp --caps data:read")).status, 1);
    const server = await computer.serve("mcp");
    assert.match(await server.call(...ADD_ONE), /This session reads data only/);
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.deepEqual(routes(prorm.received({ tool: "prorm_run_query" })), ["POST /mcp/account"]);
  });
});
