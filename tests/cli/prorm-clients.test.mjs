// Listing, making and revoking the account's delegated tokens.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as rig from "../support/prorm/computer.mjs";
import { ACT_THEN_DROP, refusal } from "../support/prorm/service.mjs";

const { bearer, CALL, Computer, MINT, READ_ONE, REVOKE, routes, until } = rig;

const states = (clients) => Object.fromEntries(clients.map(({ clientName, state }) => [clientName, state]));
const mintAll = (prorm, ...names) => names.map((clientName) => prorm.mint({ clientName }).client);

async function withVariable(t) {
  const computer = await Computer.for(t);
  computer.env.PRORM_TOKEN = computer.prorm.session;
  return computer;
}

for (const [account, open, flags] of [
  ["PRORM_TOKEN", withVariable, { list: "", create: "" }],
  ["a stored account", Computer.signedIn, { list: " --account", create: " --hosted" }],
]) {
  const [list, create] = [`mcp clients list${flags.list}`, `mcp clients create${flags.create}`];

  describe(`mcp clients, with ${account}`, { concurrency: 4 }, () => {
    test("create shows the token once, and keeps it nowhere", async (t) => {
      const { computer, prorm, keyring } = await open(t);
      const made = await computer.jsonAsync(`${create} --name Nightly --caps resource:read,billing:read --days 7`);
      const [{ body, authorization }] = prorm.received(MINT);
      const [row] = prorm.clients;
      assert.deepEqual([authorization, body.clientName, body.expiresInDays], [bearer(prorm.session), "Nightly", 7]);
      assert.deepEqual([made.token, made.client.id, row.caps], [row.token, row.id, ["billing:read", "resource:read"]]);
      if (keyring) assert.deepEqual(await computer.keptTokens(), [prorm.session]);
      computer.assertNoSecrets((await computer.runAsync(list)).stdout);
    });

    test("create refuses here what the service would", async (t) => {
      const { computer, prorm } = await open(t);
      for (const terms of ["--caps mcp:clients", "--caps admin:users", "--caps x:y", "--caps data:read --days 31"]) {
        assert.equal((await computer.runAsync(`${create} --name A ${terms}`)).status, 2, terms);
      }
      for (const name of ["", "x".repeat(81), "bell\u0007"]) {
        const { status } = await computer.runAsync([...create.split(" "), "--caps", "data:read", "--name", name]);
        assert.notEqual(status, 0, name);
      }
      assert.deepEqual(prorm.received(MINT), []);
    });

    test("a create whose answer is lost is not repeated", async (t) => {
      const { computer, prorm } = await open(t);
      prorm.fail(MINT, ACT_THEN_DROP);
      const { status } = await computer.runAsync(`${create} --name A --caps data:read`);
      assert.deepEqual([status, prorm.received(MINT).length], [1, 1]);
    });

    test("list shows tokens made elsewhere, with last use and state", async (t) => {
      const { computer, prorm } = await open(t);
      const [used, revoked, expired, idle] = mintAll(prorm, "Used", "Revoked", "Expired", "Idle");
      prorm.tokens.authenticate(used.token);
      prorm.tokens.revoke(revoked.id);
      expired.expiresAt = new Date(Date.now() - 1000).toISOString();
      idle.lastSeenAt = new Date(Date.now() - 8 * 86_400_000).toISOString();
      const [shown, ...others] = await computer.jsonAsync(list);
      assert.deepEqual([shown.id, Date.parse(shown.lastSeenAt), others], [used.id, Date.parse(used.lastSeenAt), []]);
      const { Idle, ...rest } = states(await computer.jsonAsync(`${list} --all`));
      assert.deepEqual(rest, { Used: "live", Revoked: "revoked", Expired: "expired" });
      assert.match(Idle, /idle|expired/);
      assert.match((await computer.runAsync(list)).stdout, new RegExp(`${used.id} +Used .*data:read`));
    });

    test("a name from the service can't drive the terminal", async (t) => {
      const { computer, prorm } = await open(t);
      prorm.mint().client.clientName = "A\u001b[2JB";
      const { status, stdout } = await computer.runAsync(list);
      assert.deepEqual([status, stdout.includes("\u001b")], [0, false]);
    });

    test("revoke asks first, and ends that token alone", async (t) => {
      const { computer, prorm } = await open(t);
      const [doomed, spared] = mintAll(prorm, "Doomed", "Spared");
      assert.equal((await computer.runAsync(`mcp clients revoke ${doomed.id}`, { input: "n\n" })).status, 1);
      for (const id of [spared.clientId, "../../sessions"]) {
        assert.equal((await computer.runAsync(`mcp clients revoke ${id} --yes`)).status, 1);
      }
      assert.deepEqual(prorm.live, [doomed, spared]);
      await computer.jsonAsync(`mcp clients revoke ${doomed.id} --yes`);
      assert.deepEqual(prorm.live, [spared]);
    });

    test("before a sixth is made, the one that it ends is named", async (t) => {
      const { computer, prorm } = await open(t);
      const [oldest, second] = mintAll(prorm, "Oldest", "Second", "Third", "Fourth", "Fifth");
      prorm.tokens.authenticate(oldest.token);
      const { status, stderr } = await computer.runAsync(`${create} --name Sixth --caps data:read`);
      assert.deepEqual([status, second.revokedReason], [0, "limit"]);
      assert.deepEqual(stderr.match(/Oldest|Second|Third|Fourth|Fifth/g), ["Second"]);
    });
  });
}

describe("mcp clients", { concurrency: 4 }, () => {
  test("a delegated token can't manage tokens, and is not sent to try", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { token, client } = prorm.mint();
    for (const words of ["list", "create --name A --caps data:read", `revoke ${client.id} --yes`]) {
      assert.equal((await computer.runAsync(`mcp clients ${words}`, { env: { PRORM_TOKEN: token } })).status, 1);
    }
    assert.deepEqual(prorm.received({ path: MINT.path }), []);
  });

  test("with PRORM_TOKEN, a token may be destructive, but only as far as the session is", async (t) => {
    const { computer, prorm } = await withVariable(t);
    prorm.account.caps = ["mcp:clients", "data:read", "data:write"];
    const { status, stderr } = await computer.runAsync("mcp clients create --name A --caps data:read,key:read");
    assert.deepEqual([status, prorm.clients], [1, []], stderr);
    const { client } = await computer.jsonAsync("mcp clients create --name A --caps data:*");
    assert.deepEqual(client.caps, ["data:read", "data:write"]);
  });

  test("a hosted assistant's token comes with both forms, and can destroy nothing", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    for (const terms of ["--preset write", "--caps resource:delete", "--caps key:*"]) {
      await computer.runAsync(`mcp clients create --hosted --name A ${terms}`);
    }
    assert.doesNotMatch(JSON.stringify(prorm.received(MINT)), /data:write|resource:delete|key:write/);

    const { stdout } = await computer.runAsync("mcp clients create --hosted --name A --preset read");
    const [url, header] = [`${prorm.mcp}/mcp`, `Authorization: Bearer ${prorm.clients.at(-1).token}`];
    const flat = stdout.replace(/\s*\\?\n\s*/g, " ");
    assert.ok(flat.includes(`claude mcp add --transport http prorm ${url} --header "${header}"`), stdout);
    assert.deepEqual(JSON.parse(/\{.*\}/.exec(flat)[0]).mcpServers.prorm, {
      command: "npx",
      args: ["-y", "mcp-remote@latest", url, "--header", header],
    });
  });

  test("at the limit, a replacement revokes the old token first and ends no other", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const others = mintAll(prorm, "A", "B", "C", "D");
    const { id } = await computer.connect();
    for (const words of [`mcp clients renew ${id}`, `mcp clients edit ${id} --preset write`]) {
      prorm.requests.length = 0;
      await computer.jsonAsync(words);
      const changes = prorm.received(({ method, origin }) => origin === "api" && method !== "GET");
      assert.deepEqual(
        changes.map(({ method }) => method),
        ["DELETE", "POST"],
      );
      assert.deepEqual(prorm.live, [...others, prorm.clients.at(-1)]);
    }
    prorm.fail(REVOKE, refusal(503, "unavailable"));
    await computer.runAsync(`mcp clients renew ${id}`);
    assert.deepEqual(prorm.live.slice(0, 4), others);
  });

  test("connecting at the limit names the token that it ends", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    mintAll(prorm, "Oldest", "B", "C", "D", "E");
    assert.match((await computer.runAsync("connect claude-desktop")).stderr, /Oldest/);
  });

  test("revoking an AI app's token by the service's id ends its calls", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect();
    const server = await computer.serve(`mcp --client ${id}`);
    await server.tools();
    await computer.jsonAsync(`mcp clients revoke ${row.id} --yes`);
    assert.match(await server.call(...READ_ONE), /^(token_revoked:|-32602)/);
    assert.deepEqual([prorm.live, prorm.performed], [[], []]);
  });

  for (const [retrier, retry] of Object.entries({
    "a later command": (computer) => computer.jsonAsync("mcp clients list"),
    "a server that starts": (computer) => computer.serve("mcp --full"),
  })) {
    test(`a revocation made offline applies here at once, and is sent by ${retrier}`, async (t) => {
      const { computer, prorm } = await Computer.signedIn(t);
      const { id, row } = await computer.connect();
      const server = await computer.serve(`mcp --client ${id}`);
      await server.tools();
      prorm.goOffline();
      await computer.jsonAsync(`mcp clients revoke ${id} --yes`);
      await prorm.goOnline();
      assert.match(await server.call(...READ_ONE), /^(token_revoked:|-32602)/);
      assert.deepEqual([prorm.received(CALL), await computer.keptTokens()], [[], [prorm.session]]);
      await server.end();

      await retry(computer);
      await until("the service to have it", () => row.revokedAt);
      assert.deepEqual(routes(prorm.received(REVOKE)), [`DELETE /security/mcp/clients/${row.id}`]);
    });
  }

  test("a revocation is retried until the service has it, and no longer", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id } = await computer.connect();
    const mend = prorm.fail(REVOKE, refusal(503, "unavailable"));
    await computer.jsonAsync(`mcp clients revoke ${id} --yes`);
    await computer.jsonAsync("mcp clients list");
    mend();
    await computer.jsonAsync("mcp clients list");
    assert.deepEqual(prorm.live, []);
    const sent = prorm.received(REVOKE).length;
    await computer.jsonAsync("mcp clients list");
    assert.equal(prorm.received(REVOKE).length, sent);
  });
});
