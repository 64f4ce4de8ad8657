// A colleague's Keylend, whose account is somebody's `keylend serve`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Desk } from "../support/prorm/desk.mjs";
import { absent, Host } from "../support/servers/host.mjs";
import { CLIENTS, Serving } from "../support/serving.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";

const orders = (query, id = "shop") => ["prorm_run_query", { id, query }];
const deleting = (id) => orders({ delete: { from: "orders", where: { id } } });
const signIn = (colleague, { url, token }) => colleague.must(`source add prorm --api-url ${url}`, { input: token });

test("a colleague with a session", async (t) => {
  const [server, colleague] = await Promise.all([Serving.for(t), Host.for(t, { hasKeyring: true })]);
  await server.addDatabase("crm_db_live");
  const notes = await server.host.add();
  const session = await server.session("Ana", "--preset write");
  await signIn(colleague, session);
  const app = await colleague.app();
  const clients = async () => (await session.get(CLIENTS)).json.clients;

  await t.test("gets a token there for each AI app, and the tools under the account's prefix", async () => {
    assert.equal((await clients()).length, 1);
    const tools = await app.tools();
    assert.ok(tools.every((name) => name.startsWith("prorm_")));
    for (const name of ["run_query", "whoami", "notes_read", "docs_search"]) assert.ok(tools.includes(`prorm_${name}`));
    assert.equal(await app.call(...orders(FIRST_ORDER)), FIRST_ORDER_ANSWER);
    assert.equal(await app.call("prorm_notes_read"), "did read");
    assert.match(await app.call("prorm_list_databases"), /crm_db_live/);
  });

  await t.test("has one person asked once for one call, at the server", async () => {
    server.window.decide = () => "decline";
    assert.match(await app.call(...deleting(1)), /^declined:/);
    server.window.decide = () => "approve";
    assert.match(await app.call(...deleting(2)), /"deleted":1/);
    assert.equal(await app.call("prorm_notes_erase"), "did erase");
    assert.deepEqual([server.orders(1, 2), notes.called], [[1], ["read", "erase"]]);
    assert.deepEqual([server.window.prompts.length, colleague.window.prompts.length], [3, 0]);
    assert.match(server.window.prompts[0].question, /\(Ana\) delete 1 order/);
  });

  await t.test("can give an AI app less, and lock it", async () => {
    const reader = await colleague.app({ terms: "--preset read --resource database:shop", era: "modern" });
    assert.equal(await reader.call(...orders(FIRST_ORDER)), FIRST_ORDER_ANSWER);
    assert.match(await reader.call(...deleting(3)), /^capability_missing:/);
    assert.equal(await reader.call(...orders(FIRST_ORDER, "crm_db_live")), absent("prorm_run_query"));
    assert.equal(await reader.call("prorm_notes_erase"), absent("prorm_notes_erase"));
    await colleague.must(`mcp clients revoke ${reader.id} --yes`);
    assert.deepEqual([server.orders(3), (await clients()).map(({ revokedAt }) => !revokedAt)], [[3], [true, false]]);
  });

  await t.test("is shut out when the session is revoked, and has kept no secret in a file", async () => {
    await server.host.must(`sessions revoke ${session.id} --yes`);
    assert.match(await app.call(...orders(FIRST_ORDER)), /no longer accepts this token/);
    await colleague.assertKept(session.token, ...(await colleague.keptTokens()));
  });
});

test("a colleague with a delegated token uses it as it is, and is told when the server has no window", async (t) => {
  const [server, colleague] = await Promise.all([
    Serving.for(t, { hasWindow: false }),
    Host.for(t, { hasKeyring: true }),
  ]);
  await signIn(colleague, await server.agent("--preset write"));
  const app = await colleague.app();
  assert.equal(await app.call(...orders(FIRST_ORDER)), FIRST_ORDER_ANSWER);
  const [tool, input] = deleting(1);
  const [, confirm] = (await app.call(tool, input)).match(
    /^confirmation required.* confirm "(.+?)".*no approval window/,
  );
  assert.deepEqual(server.orders(1), [1]);
  const window = await Desk.for(t, server.host.state);
  assert.match(await app.call(tool, { ...input, confirm }), /"deleted":1/);
  assert.deepEqual([server.orders(1), window.prompts.length, colleague.window.prompts.length], [[], 1, 0]);
  await server.stop();
  assert.match(await app.call(...orders(FIRST_ORDER)), /the Keylend server did not answer/);
});
