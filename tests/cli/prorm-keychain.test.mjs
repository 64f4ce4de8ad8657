// A keychain that is locked, missing, silent, or out of an AI app's sight.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CALL, Computer, ONE_ORDER, READ_ONE, until } from "../support/prorm/computer.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";

const TROUBLES = {
  locked: (keyring) => keyring.lock(),
  missing: (keyring) => keyring.stop(),
  silent: (keyring) => keyring.freeze(),
};

describe("the keychain", { concurrency: 3 }, () => {
  for (const [trouble, cause] of Object.entries(TROUBLES)) {
    test(`${trouble}: no account is added, and no copy is kept`, async (t) => {
      const { computer, prorm, keyring } = await Computer.withKeyring(t);
      await cause(keyring);
      const { status, stderr } = await computer.addAccount(prorm.session);
      assert.deepEqual([status, await computer.jsonAsync("source list")], [1, []]);
      assert.match(stderr, /keychain/i);
      computer.assertNoSecrets(stderr);
    });

    test(`${trouble}: no token is minted`, async (t) => {
      const { computer, prorm, keyring } = await Computer.signedIn(t);
      await cause(keyring);
      const { status, stderr } = await computer.runAsync("connect claude-desktop");
      assert.deepEqual([status, prorm.clients], [1, []]);
      assert.match(stderr, /keychain/i);
    });

    test(`${trouble}: a call says so, local data still works, and the account works again afterwards`, async (t) => {
      const { computer, prorm, keyring } = await Computer.signedIn(t);
      await computer.jsonAsync("source add sample");
      const { id } = await computer.connect();
      await cause(keyring);
      const server = await computer.serve(`mcp --client ${id}`);
      const [tools, answer] = await Promise.all([server.tools(), server.call(...READ_ONE)]);
      assert.ok(tools.includes("prorm_run_query"));
      assert.match(answer, /^keychain_unavailable:/);
      assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
      assert.deepEqual(prorm.received(CALL), []);

      await keyring.unlock();
      assert.equal(await server.call(...READ_ONE), ONE_ORDER);
      computer.assertNoSecrets(server.stderr);
    });
  }

  test("locked: revoking applies here at once, and reaches the service later", async (t) => {
    const { computer, prorm, keyring } = await Computer.signedIn(t);
    const { id } = await computer.connect();
    await keyring.lock();
    assert.equal((await computer.jsonAsync(`mcp clients revoke ${id} --yes`)).client.state, "revoked");
    await keyring.unlock();
    await computer.jsonAsync("mcp clients list");
    assert.deepEqual([prorm.live, await computer.keptTokens()], [[], [prorm.session]]);
  });

  test("an item that was copied still works, and every copy goes with the account", async (t) => {
    const { computer, prorm, keyring } = await Computer.signedIn(t);
    for (const label of ["Copy", "Second copy"]) await keyring.duplicate(label);
    assert.deepEqual(await computer.keptTokens(), Array(3).fill(prorm.session));
    const { id } = await computer.connect();
    assert.equal(await (await computer.serve(`mcp --client ${id}`)).call(...READ_ONE), ONE_ORDER);
    await computer.jsonAsync("source remove prorm");
    assert.deepEqual(await keyring.secrets(), []);
  });

  test("a session is never opened by a first message, on which GNOME Keyring can crash", async (t) => {
    const { computer, prorm, keyring } = await Computer.withKeyring(t);
    const firstMessages = await keyring.watchCallers(t);
    assert.equal((await computer.addAccount(prorm.session)).status, 0);
    await until("a caller", () => firstMessages().length > 0);
    assert.deepEqual([...new Set(firstMessages())], ["Get"]);
  });

  test("with no session bus, no account is added", async (t) => {
    const { computer, prorm } = await Computer.for(t);
    const { status, stderr } = await computer.addAccount(prorm.session);
    assert.equal(status, 1);
    assert.match(stderr, /keychain/i);
    computer.assertNoSecrets(stderr);
  });

  test("an AI app that strips the environment still reaches it", async (t) => {
    const { computer, prorm } = await Computer.signedIn(t);
    const { id, row } = await computer.connect();
    // With no XDG_RUNTIME_DIR, a failure of this test would go looking on the real session bus.
    computer.env = { HOME: computer.home, XDG_RUNTIME_DIR: computer.home };
    assert.equal(await (await computer.serve(`mcp --client ${id}`)).call(...READ_ONE), ONE_ORDER);
    assert.equal(prorm.performed[0].client, row);
  });
});
