// The demo's main acts: Claude is connected, asks, and has its access changed and removed.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { stop } from "./support/desktop.mjs";
import { writeNotes } from "./support/notes.mjs";
import { answerFileDialog, openClaudeDesktop } from "./support/steps.mjs";

export async function connecting({ stage, main, shoot }) {
  await shoot(main, "welcome", "Welcome to Keylend");
  await main.click("History");
  await shoot(main, "empty-history", "Nothing has happened yet");
  await main.click("Connect an AI app", "Set up Claude Desktop", "Shop", "Custom");
  await shoot(main, "custom", "It can");
  await main.click("Read and write data");
  await main.evaluate(() => document.querySelector("h1").scrollIntoView({ block: "end" }));
  await shoot(main, "choose-access", "Lock to one database");

  const claudeDesktop = openClaudeDesktop(stage.desktop);
  await main.click("Continue");
  await shoot(main, "summary", "Quit Claude Desktop first");
  await stop(claudeDesktop);
  await main.shows(/Connect\s*$/, "main footer");
  writeFileSync(stage.config, '{\n  "mcpServers": {},\n}\n');
  await main.click("Connect");
  await shoot(main, "unreadable-settings", "Nothing was changed");
  writeFileSync(stage.config, "{}\n");
  await main.click("Connect");
  await shoot(main, "not-connected", "Not connected yet");
  await main.click("Test connection");
  await shoot(main, "test-connection", "The test passed");
}

export async function asking({ stage, main, approval, shoot }) {
  const claude = await stage.startClaude();
  await claude.call("db_get_database", { id: "shop" });
  await claude.query("shop", { select: { from: "customers", limit: 20 } });
  await claude.query("shop", { select: { from: "products" } });
  await claude.query("shop", { select: { from: "orders", where: { status: "cancelled" } } });
  await main.click("History", "Claude Desktop");
  await shoot(main, "access", "Last used");
  await main.click("Practise");
  await approval.control("Delete once");
  await shoot(approval, "practice", "Practice request");
  await approval.click("Don't allow");
  await approval.gone();

  const wipe = claude.query("shop", { delete: { from: "order_items", where: { quantity: { gt: 0 } } } });
  await approval.shows("To go ahead");
  const late = claude.query("shop", DELETE_CANCELLED);
  await shoot(approval, "approval-typed-name", "2 requests waiting");
  await approval.click("Don't allow");
  assert.match((await wipe).text, /^declined:/);
  await approval.control("Delete once");
  await shoot(approval, "approval", "cancelled");
  await approval.click("Details");
  await shoot(approval, "approval-details", "db_run_query");

  console.log("  Leaving the request unanswered for 45 seconds…");
  const [, confirm] = (await late).text.match(/confirm "([^"]+)"/);
  await approval.click("Delete once");
  await shoot(approval, "approved-not-done", "Approved, not done yet");
  assert.equal((await claude.query("shop", DELETE_CANCELLED, { confirm })).isError, false);
  await main.click("History");
  await shoot(main, "history", "deleted");
}

export async function managing({ stage, main, shoot }) {
  await main.click("Data", "Choose a SQLite file…");
  await answerFileDialog(stage.desktop, writeNotes(stage.home));
  await shoot(main, "data", "notes.db");

  await main.click("Add an AI app", "Set up another AI app");
  await main.type("Name", "My assistant");
  await main.click("Notes", "Continue", "Create access");
  await main.shows("This is shown only once");
  // A picture that is published should hold neither a token nor the place where this copy was built.
  await main.evaluate(() => {
    const settings = document.querySelector("pre");
    settings.textContent = settings.textContent
      .replace(/("command": ")[^"]+/, "$1/usr/bin/keylend")
      .replace(/("KEYLEND_TOKEN": ")[^"]+/, `$1${"•".repeat(32)}`);
  });
  await shoot(main, "token", "Copy settings");

  await main.click("Done", "Claude Desktop", "Edit");
  await shoot(main, "edit", "Edit Claude Desktop's access");
  await main.click("Cancel");
  writeFileSync(stage.config, "{}\n");
  await shoot(main, "repair", "Keylend is missing");
  await main.click("Repair");
  await main.shows(/^(?![^]*Keylend is missing)/);
  await main.click("Remove access");
  await shoot(main, "remove-access", "Remove Claude Desktop's access?");
  await main.click("Remove access");
  await main.shows("Claude Desktop no longer has access");
}

export async function damaged({ stage, shoot }) {
  await stage.quit();
  await stage.main.gone();
  for (const name of ["state.db-wal", "state.db-shm"]) rmSync(join(stage.state, name), { force: true });
  writeFileSync(join(stage.state, "state.db"), "Not a database. ".repeat(100));
  await stage.launch();
  await shoot(stage.main, "damaged-state", "Try again");
}
