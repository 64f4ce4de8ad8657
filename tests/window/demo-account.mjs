// The part of the demo that uses a prorm account, at a stand-in.

import assert from "node:assert/strict";
import { Keyring } from "../support/keyring.mjs";
import { Prorm } from "../support/prorm/service.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { fillSignIn, shareAccount } from "./support/account.mjs";

/** Runs in the page. A published picture should hold no token, and the addresses that its reader will see. */
function disguise(api, mcp) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    texts.currentNode.data = texts.currentNode.data
      .replace(/prorm_dt_[\w-]+/g, `prorm_dt_${"•".repeat(24)}`)
      .replaceAll(mcp, "https://mcp.prod-orm.io")
      .replaceAll(new URL(api).host, "api.prod-orm.io");
  }
}

async function lending({ stage, main, approval, shoot, prorm }) {
  prorm.tokens.authenticate(prorm.mint({ clientName: "Nightly report" }).token);
  prorm.mint({ clientName: "Old laptop", caps: ["data:read", "data:write"] });
  prorm.tokens.revoke(prorm.mint({ clientName: "Trial" }).client.id);

  await main.click("Add an AI app", "Set up Claude Desktop", "Add prorm account…");
  await shoot(main, "add-account", "prorm login");
  await fillSignIn(main, prorm);
  await main.click("Add account");
  await main.shows("The prorm team");
  await main.click("Lock to one database");
  await main.choose("Team", "Design");
  await shoot(main, "choose-account", "Locked to");
  await main.click("Cancel", "Set up Claude Desktop");
  await shareAccount(main);
  await main.click("Read and write data", "Custom", "Issue API keys", "Continue", "Connect");
  await main.shows("Not connected yet", "main header");

  const claude = await stage.startClaude();
  for (const [name, button, tool, args] of [
    ["approval-account", "Delete once", "prorm_run_query", { id: "shop", query: DELETE_CANCELLED }],
    ["approval-revoke-key", "Revoke once", "prorm_revoke_key", { id: "shop", keyId: "reporting" }],
  ]) {
    const call = claude.call(tool, args);
    await approval.control(button);
    await shoot(approval, name, button);
    await approval.click(button);
    assert.equal((await call).isError, false);
    await approval.gone();
  }
}

async function hosting({ main, shoot, prorm }) {
  await main.click("prorm account");
  await shoot(main, "account", "Tokens in use: 3 of 5");

  for (const clientName of ["Invoices", "Support desk"]) prorm.mint({ clientName });
  await main.click("Add an AI app");
  await shoot(main, "add-ai-app", "A hosted assistant");
  await main.click("Set up a hosted assistant");
  await main.type("Name", "Research assistant");
  await shoot(main, "hosted", "The prorm team");
  await main.click("Create token");
  await shoot(main, "token-limit", "to make room?");
  await main.click("End it and continue");
  await shoot(main, "hosted-token", "This is shown only once");

  await main.click("Done", "Revoke Invoices");
  prorm.goOffline();
  await main.click("Revoke");
  await main.shows("Being revoked");
  await main.shows(/^(?![^]*Waiting for prorm)/);
  await shoot(main, "account-offline", "still being revoked");
}

export async function usingAccount(scene) {
  const prorm = await Prorm.start();
  const keyring = new Keyring();
  const shoot = async (page, name, words) => {
    await page.shows(words);
    await page.evaluate(disguise, prorm.api, prorm.mcp);
    await scene.shoot(page, name, words);
  };
  try {
    await keyring.open(scene.stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
    for (const act of [lending, hosting]) await act({ ...scene, shoot, prorm });
  } finally {
    prorm.close();
    await keyring.close();
  }
}
