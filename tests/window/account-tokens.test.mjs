// A prorm account's delegated tokens: listing, revoking, the limit of five, and hosted assistants.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addAccount, connectClaude, MINT, prormOnStage, tokensIn } from "./support/account.mjs";
import { MAIN } from "./support/page.mjs";
import { until } from "./support/until.mjs";

const liveNames = (prorm) => prorm.live.map((client) => client.clientName);

async function revoke(main, name) {
  await main.click(`Revoke ${name}`);
  await main.shows(`Revoke the token “${name}”?`);
  await main.click("Revoke");
}

test("the token that a sixth would end is named first, and another can be revoked instead", async (t) => {
  const scene = await prormOnStage(t);
  const { prorm, main } = scene;
  const [one] = ["One", "Two", "Three", "Four", "Five"].map((clientName) => prorm.mint({ clientName }));
  prorm.tokens.authenticate(one.token);
  await addAccount(scene);
  assert.match(await main.shows("Tokens in use: 5 of 5"), /One\s+Elsewhere.+Last used/);

  await connectClaude(scene, "1 day");
  await main.shows("End “Two” to make room?");
  await main.click("See all tokens");
  await revoke(main, "Four");
  await main.shows("Tokens in use: 4 of 5");
  assert.deepEqual(prorm.received(MINT), []);

  await main.click("Back to where you were");
  await main.shows("The prorm team");
  await main.click("Continue", "Connect");
  await main.shows("Not connected yet", "main header");
  assert.equal(prorm.received(MINT)[0].body.expiresInDays, 1);

  // Renewing replaces its own token, so it has nothing to ask.
  await main.click("Renew");
  await main.shows("Renewed until");
  assert.deepEqual(liveNames(prorm), ["One", "Two", "Three", "Five", "Claude Desktop"]);

  await main.click("Add an AI app", "Set up a hosted assistant");
  await main.type("Name", "Helper");
  await main.click("Create token");
  await main.shows("End “Two” to make room?");
  await main.click("End it and continue");
  await main.shows("This is shown only once");
  assert.deepEqual(liveNames(prorm), ["One", "Three", "Five", "Claude Desktop", "Helper"]);
});

test("revoking an AI app's token stops it, and Renew gives it a new one", async (t) => {
  const scene = await prormOnStage(t);
  const { stage, prorm, main } = scene;
  await addAccount(scene);
  await connectClaude(scene);
  await main.shows("Not connected yet", "main header");
  const claude = await stage.startClaude();

  await main.click("prorm account");
  await main.shows("On this computer");
  await revoke(main, "Claude Desktop");
  await main.shows("“Claude Desktop” was revoked");
  assert.deepEqual(prorm.live, []);
  assert.equal((await claude.call("prorm_list_databases", {})).isError, true);

  await main.click("Claude Desktop");
  await main.shows("Claude Desktop can't reach your prorm account");
  await main.click("Renew");
  await main.shows("Connected", "main header");
  assert.equal((await claude.call("prorm_list_databases", {})).isError, false);
  assert.equal(prorm.performed.at(-1).client, prorm.live[0]);
});

test("a revocation made offline is retried, on request and with the window closed", async (t) => {
  const scene = await prormOnStage(t);
  const { stage, prorm, main } = scene;
  prorm.mint({ clientName: "Old laptop" });
  await addAccount(scene);
  await main.shows("Old laptop");

  prorm.goOffline();
  await revoke(main, "Old laptop");
  assert.match(await main.shows("Being revoked"), /1 token is still being revoked/);
  assert.deepEqual(liveNames(prorm), ["Old laptop"]);
  const retry = await main.control("Try again");
  await prorm.goOnline();
  // The timer may get there first and take the button away.
  await main.driver.act(retry, "click").catch(() => {});
  await main.shows("Tokens in use: 0 of 5");
  assert.deepEqual(prorm.live, []);

  await connectClaude(scene);
  await main.shows("Not connected yet", "main header");
  const claude = await stage.startClaude();
  prorm.goOffline();
  await main.click("Remove access");
  await main.shows("Remove Claude Desktop's access?");
  await main.click("Remove access");
  await main.shows("prorm hasn't been told yet");
  await assert.rejects(claude.call("prorm_list_databases", {}), /No such tool/);
  await claude.quit();
  await stage.desktop.close(MAIN);
  await main.gone();
  assert.deepEqual(liveNames(prorm), ["Claude Desktop"]);
  await prorm.goOnline();
  await until("prorm to be told", () => prorm.live.length === 0);
});

test("a hosted assistant is offered nothing destructive, and its token is shown once and kept nowhere", async (t) => {
  const scene = await prormOnStage(t);
  const { stage, prorm, keyring, main } = scene;
  await addAccount(scene);

  await main.click("Add an AI app", "Set up a hosted assistant");
  await main.shows("The prorm team");
  await main.type("Name", "Helper");
  await main.click("Custom", "See an account's bill");
  assert.doesNotMatch(await main.shows("Keylend can't ask you"), /Read and write data|Can destroy|Add rows/);
  await main.click("Create token");
  const shown = await main.shows("This is shown only once");
  const [{ token, clientName, caps }] = prorm.clients;
  assert.equal(clientName, "Helper");
  assert.deepEqual(caps, ["account:read", "billing:read", "catalog:read", "data:read", "docs:read", "resource:read"]);
  assert.ok(shown.includes(`claude mcp add --transport http prorm ${prorm.mcp}/mcp`));
  assert.ok(shown.includes("mcp-remote"));
  assert.equal(shown.split(`Authorization: Bearer ${token}`).length - 1, 2);

  await main.click("Done");
  await main.shows(/Helper\s+Elsewhere/);
  assert.ok(!(await main.evaluate(() => document.documentElement.outerHTML)).includes(token));
  assert.deepEqual(await tokensIn(keyring), [prorm.session]);
  assert.deepEqual(stage.filesHolding(token), []);
});
