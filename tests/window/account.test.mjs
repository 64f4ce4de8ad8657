// Adding a prorm account, lending it and taking it back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM } from "../support/prorm/account.mjs";
import { newSession } from "../support/prorm/service.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import {
  addAccount,
  connectClaude,
  fillSignIn,
  MINT,
  prormOnStage,
  shareAccount,
  tokensIn,
} from "./support/account.mjs";

const READ_CAPS = ["account:read", "catalog:read", "data:read", "docs:read", "resource:read"];
const READ_ORDERS = { id: "shop", query: { select: { from: "orders" } } };

test("a person adds an account at first run, connects Claude, approves a delete and removes access", async (t) => {
  const { stage, prorm, keyring, main, approval } = await prormOnStage(t);

  // 1. What was chosen before adding the account is still chosen after.
  await main.click("Set up Claude Desktop", "Read and write data", "Add prorm account…");
  assert.match(await main.shows("prorm login", "dialog"), /Security → MCP clients[^]+klock/);
  await fillSignIn(main, prorm, ` "Bearer ${prorm.session}" `);
  assert.equal(await main.evaluate((field) => field.type, await main.control("Token")), "password");
  assert.deepEqual(prorm.requests, []);
  await main.click("Add account");
  await main.shows("The prorm team");
  assert.equal(prorm.received({ path: "/me/capabilities" })[0].authorization, `Bearer ${prorm.session}`);

  // 2. Claude gets a token of its own, which only the keychain holds.
  await main.click("Continue", "Connect");
  await main.shows("Not connected yet", "main header");
  const [client, ...others] = prorm.clients;
  assert.deepEqual(others, []);
  assert.equal(client.clientName, "Claude Desktop");
  assert.deepEqual(client.caps, [...READ_CAPS, "data:write"].sort());
  assert.deepEqual(await tokensIn(keyring), [prorm.session, client.token].sort());
  assert.deepEqual(Object.keys(stage.settings().mcpServers.keylend), ["command", "args"]);

  // 3. Asking.
  const claude = await stage.startClaude();
  const remove = () => claude.call("prorm_run_query", { id: "shop", query: DELETE_CANCELLED });
  const deletes = () => prorm.received(({ args }) => args?.query?.delete);
  const refused = remove();
  await approval.shows(/Let Claude Desktop delete 3 /);
  await approval.shows("cancelled", "tbody");
  await approval.click("Don't allow");
  assert.match((await refused).text, /^declined:/);
  assert.deepEqual(deletes(), []);
  await approval.gone();

  const approved = remove();
  await approval.click("Delete once");
  assert.equal((await approved).isError, false);
  assert.equal(prorm.rows("shop", "orders").length, 9);
  assert.deepEqual(
    deletes().map(({ authorization }) => authorization),
    [`Bearer ${client.token}`],
  );
  await approval.gone();

  // 4. Taking it back.
  await main.click("Remove access");
  await main.shows("Remove Claude Desktop's access?");
  await main.click("Remove access");
  await main.shows("Claude Desktop no longer has access");
  assert.deepEqual(prorm.live, []);
  assert.deepEqual(await tokensIn(keyring), [prorm.session]);
  await assert.rejects(claude.call("prorm_run_query", READ_ORDERS), /No such tool/);
});

test("Custom offers what the account holds, the lock and team reach prorm, and removing it revokes", async (t) => {
  const scene = await prormOnStage(t);
  const { prorm, keyring, main } = scene;
  prorm.account.caps = prorm.account.caps.filter((cap) => cap !== "billing:read");
  const elsewhere = prorm.mint().client;
  await addAccount(scene);

  await main.click("Add an AI app", "Set up Claude Desktop", "Custom");
  assert.doesNotMatch(await main.shows("Create new databases"), /API keys/);
  await shareAccount(main);
  assert.doesNotMatch(await main.shows("API keys"), /bill|access rules/);
  await main.click("Lock to one database");
  await main.choose("Locked to", "blog (prorm database)");
  await main.choose("Team", "Design");
  await main.click("See an account's API keys", "Continue", "Connect");
  await main.shows("Not connected yet", "main header");
  const [{ body }] = prorm.received(MINT);
  assert.deepEqual(body.caps.toSorted(), [...READ_CAPS, "key:read"].sort());
  assert.deepEqual([body.resource, body.teamUuid], [{ kind: "database", id: "blog" }, TEAM]);

  await main.click("Edit");
  await main.control("Lock to one database");
  await main.click("30 days", "Save");
  await main.shows("Renewing gives it 30 days");
  assert.deepEqual(prorm.received(MINT)[1].body, { ...body, expiresInDays: 30 });

  await main.click("prorm account", "Remove account");
  await main.shows("Remove your prorm account from Keylend?");
  await main.click("Remove account");
  await main.shows("Your prorm account was removed");
  assert.deepEqual(prorm.live, [elsewhere]);
  assert.deepEqual(await tokensIn(keyring), []);
});

test("a sign-in that has ended says so, and signing in again keeps Claude's access", async (t) => {
  const scene = await prormOnStage(t);
  const { stage, prorm, keyring, main } = scene;
  await addAccount(scene);
  await connectClaude(scene);
  await main.shows("Not connected yet", "main header");

  prorm.sessions = [newSession()];
  await main.click("prorm account");
  await main.shows(/sign in/i, "[role=alert]");
  await main.click("Sign in again…");
  await fillSignIn(main, prorm, prorm.sessions[0]);
  await main.click("Sign in");
  await main.shows("Tokens in use: 1 of 5");
  assert.deepEqual(await tokensIn(keyring), [prorm.sessions[0], prorm.live[0].token].sort());
  assert.equal((await (await stage.startClaude()).call("prorm_run_query", READ_ORDERS)).isError, false);
});

test("a pasted delegated token is used as it is, and nothing is offered that it can't do", async (t) => {
  const scene = await prormOnStage(t);
  const { stage, prorm, main } = scene;
  const { token } = prorm.mint();
  await addAccount(scene, token);
  assert.doesNotMatch(await main.shows("added with a delegated token"), /Tokens in use/);

  await main.click("Add an AI app", "Set up Claude Desktop", "prorm account At");
  assert.doesNotMatch(await main.text(), /Lock to one|Team/);
  await main.click("Continue", "Connect");
  await main.shows("Not connected yet", "main header");
  assert.equal((await (await stage.startClaude()).call("prorm_run_query", READ_ORDERS)).isError, false);
  assert.deepEqual(prorm.received(MINT), []);
  assert.equal(prorm.received({ tool: "prorm_run_query" })[0].authorization, `Bearer ${token}`);
});

test("with no keychain the account is not added, and its token is kept nowhere else", async (t) => {
  const { stage, prorm, keyring, main } = await prormOnStage(t);
  await keyring.stop();
  await main.click("Data", "Add prorm account…");
  await fillSignIn(main, prorm);
  await main.click("Add account");
  await main.shows("no keychain", "dialog [role=alert]");
  assert.deepEqual(stage.json("source list"), []);
  assert.deepEqual(stage.filesHolding(prorm.session), []);
});

test("a locked keychain says so, and the form keeps what was typed for another try", async (t) => {
  const { stage, prorm, keyring, main } = await prormOnStage(t);
  await keyring.lock();
  await main.click("Data", "Add prorm account…");
  await fillSignIn(main, prorm);
  await main.click("Add account");
  await main.shows("keychain is locked", "dialog [role=alert]");
  assert.deepEqual(stage.json("source list"), []);

  await keyring.unlock();
  await main.click("Add account");
  await main.shows("Tokens in use: 0 of 5");

  await keyring.lock();
  await main.click("Data", "Manage prorm account");
  await main.shows("keychain is locked", "[role=alert]");
  await keyring.unlock();
  await main.click("Try again");
  await main.shows("Tokens in use: 0 of 5");
});
