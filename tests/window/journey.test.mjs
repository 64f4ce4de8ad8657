import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { Stage } from "./support/stage.mjs";

const THEIR_SETTINGS = '{\n  "mcpServers": {\n    "other": { "command": "other" }\n  },\n  "theme": "dark"\n}\n';

test("a person connects Claude, refuses a delete, approves one, reads the history and removes access", async (t) => {
  const stage = await Stage.for(t);
  writeFileSync(stage.config, THEIR_SETTINGS);
  const { main, approval } = await stage.launch();

  // 1. Choosing access.
  assert.match(await main.shows("Welcome to Keylend"), /Claude Desktop\s+Found on this computer/);
  await main.click("Set up Claude Desktop");
  await main.shows("reaches 1 server without Keylend");
  await main.click("Shop", "Read and write data", "30 days", "Continue");
  const summary = await main.shows("Ready to connect Claude Desktop");
  assert.match(summary, /Shop/);
  assert.match(summary, /Anthropic/);
  assert.equal(readFileSync(stage.config, "utf8"), THEIR_SETTINGS);
  await main.click("Connect");

  // 2. The entry holds no secret, and a test is not contact.
  await main.shows("Not connected yet", "main header");
  assert.deepEqual(Object.keys(stage.settings().mcpServers), ["other", "keylend"]);
  assert.deepEqual(Object.keys(stage.settings().mcpServers.keylend), ["command", "args"]);
  await main.shows("reaches 1 server without Keylend");
  await main.click("Test connection");
  assert.ok((await main.shows("The test passed")).match(/Passed:/g).length >= 4);
  await main.click("History", "Claude Desktop");
  await main.shows("Not connected yet", "main header");

  // 3. Reading.
  const claude = await stage.startClaude();
  assert.deepEqual((await claude.tools()).sort(), [
    "db_apply_changes",
    "db_get_database",
    "db_get_operation",
    "db_list_databases",
    "db_list_engines",
    "db_list_operations",
    "db_run_query",
    "docs_page",
    "docs_pages",
    "docs_search",
    "keylend_whoami",
  ]);
  await main.shows("Connected", "main header");
  const read = await claude.query("shop", { select: { from: "orders", limit: 3 } });
  assert.equal(JSON.parse(read.text).rows.length, 3);

  // 4. Asking.
  const [{ path }] = stage.json("source list");
  const orders = () => sql(path, "SELECT * FROM orders ORDER BY id");
  const before = orders();
  const kept = before.filter((order) => order.status !== "cancelled");
  const count = (before.length - kept.length).toLocaleString("en");
  const items = sql(path, "SELECT 1 FROM order_items JOIN orders ON orders.id = order_id WHERE status = 'cancelled'");
  const doomed = `${count} orders and their ${items.length} order items`;

  const refused = claude.query("shop", DELETE_CANCELLED);
  await approval.shows(`Let Claude Desktop delete ${doomed} from Shop?`);
  await approval.shows("cancelled", "tbody");
  await approval.click("Don't allow");
  assert.match((await refused).text, /^declined:/);
  assert.deepEqual(orders(), before);
  await approval.gone();

  const approved = claude.query("shop", DELETE_CANCELLED);
  await approval.click("Delete once");
  assert.equal((await approved).isError, false);
  assert.deepEqual(orders(), kept);
  await approval.gone();

  // 5. History, and taking the key back.
  await main.click("History");
  const history = await main.shows(`deleted ${doomed} from Shop`);
  assert.match(history, /today/i);
  assert.match(history, new RegExp(`delete ${doomed} from Shop`));
  assert.match(history, /Claude Desktop read 3 /);

  await main.click("Claude Desktop", "Remove access");
  await main.shows("Remove Claude Desktop's access?");
  await main.click("Remove access");
  await main.shows("Claude Desktop no longer has access");
  await assert.rejects(claude.query("shop", { select: { from: "orders" } }), /No such tool/);
  assert.deepEqual(await claude.tools(), ["keylend_whoami"]);
  assert.equal(readFileSync(stage.config, "utf8"), THEIR_SETTINGS);
});
