// A prorm account at a stand-in on loopback, and a real keychain on the stage's desktop.

import assert from "node:assert/strict";
import { Keyring } from "../../support/keyring.mjs";
import { Prorm } from "../../support/prorm/service.mjs";
import { Stage } from "./stage.mjs";

export const MINT = { method: "POST", path: "/security/mcp/clients" };

/** Fills in the open dialog, and checks that it would reach the stand-in and not the real service. */
export async function fillSignIn(main, prorm, token = prorm.session) {
  await main.type("Token", token);
  await main.click("Advanced");
  await main.type("API address", prorm.api);
  await main.type("MCP address", prorm.mcp);
  const addresses = () => [...document.querySelectorAll("dialog details input")].map((input) => input.value);
  assert.deepEqual(await main.evaluate(addresses), [prorm.api, prorm.mcp]);
}

/** The tokens in the keychain, sorted. Each is kept with the addresses that it may be sent to. */
export async function tokensIn(keyring) {
  return (await keyring.secrets()).map((secret) => JSON.parse(secret).token).sort();
}

/** The app is open, and has not been given the account. */
export async function prormOnStage(t) {
  const stage = await Stage.for(t);
  const prorm = await Prorm.for(t);
  const keyring = await Keyring.for(t, stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
  const { main, approval } = await stage.launch();
  return { stage, prorm, keyring, main, approval };
}

/** Ends on the account's page. */
export async function addAccount({ main, prorm }, token) {
  await main.click("Data", "Add prorm account…");
  await fillSignIn(main, prorm, token);
  await main.click("Add account");
  await main.shows("Your prorm account was added");
}

export async function connectClaude({ main }, ...choices) {
  await main.click("Add an AI app", "Set up Claude Desktop");
  await shareAccount(main);
  await main.click(...choices, "Continue");
  await main.shows("Ready to connect");
  await main.click("Connect");
}

/** Waits for the account's databases and teams, since they move the rows below them. */
export async function shareAccount(main) {
  await main.click("prorm account At");
  await main.shows("The prorm team");
}
