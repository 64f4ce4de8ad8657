// Times each feature through the interface that people use, on the sample shop and on a million rows.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { measureApprovalWindow, releaseIgnoresAutomation } from "./approval-window.mjs";
import { timeChanges } from "./changes.mjs";
import { measureDesktop } from "./desktop.mjs";
import { timeDocuments } from "./documents.mjs";
import { timeEntities } from "./entities.mjs";
import { timeHistory } from "./history.mjs";
import { medianMs } from "./median.mjs";
import { compareWithMcpRemote } from "./prorm.mjs";
import { timeScale } from "./scale.mjs";
import { timeServers } from "./servers.mjs";
import { timeSpreadsheets } from "./spreadsheets.mjs";

const MILLION = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total REAL, placed_on TEXT, customer_id INTEGER);
  CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
  INSERT INTO orders SELECT i, iif(i % 33 = 0, 'cancelled', 'paid'), i * 37 % 20000 / 100.0,
                            date(1700000000 + i * 60, 'unixepoch'), i * 7 % 50000 + 1 FROM n;
  INSERT INTO customers SELECT id, 'City ' || (id % 200) FROM orders LIMIT 50000`;

const select = (more) => ({ select: { from: "orders", ...more } });
const QUERIES = {
  "one row by key": select({ where: { id: 777 } }),
  "1,000 rows": select({ limit: 1000 }),
  "top ten, unindexed": select({ order: [["total", "desc"]], limit: 10 }),
  "join and group": select({
    joins: [{ table: "customers", on: { customer_id: "customers.id" } }],
    groupBy: ["city"],
    aggregates: [{ fn: "sum", column: "total" }],
  }),
  "insert a row": { insert: { into: "orders", rows: [{ status: "new" }] } },
  "insert 1,000 rows": { insert: { into: "orders", rows: Array(1000).fill({ status: "new", total: 1 }) } },
  // With no display, the call is refused as soon as its preview is ready.
  "preview deleting 3%": { delete: { from: "orders", where: { status: "cancelled" } } },
};

async function timeQueries(scratch) {
  const server = await scratch.serve(`mcp --client ${scratch.token("--preset write").id}`);
  const rows = {};
  for (const [name, query] of Object.entries(QUERIES)) {
    const run = (id) => async () => assert.match(await server.query(query, id), /^(\{|approval_unavailable:)/);
    rows[name] = { sample: await medianMs(run("shop")), million: await medianMs(run("million")) };
  }
  return rows;
}

async function timeCommands(scratch) {
  const rows = {};
  for (const words of ["connect claude-desktop", "check claude-desktop", "mcp clients list", "activity"]) {
    rows[`keylend ${words}`] = { ms: await medianMs(() => scratch.json(words)) };
  }
  return rows;
}

const scratch = new Scratch();
try {
  sql(join(scratch.home, "million.db"), MILLION);
  scratch.json("source add sample");
  scratch.json("source add sqlite million.db");
  console.log("db_run_query over stdio, median ms");
  console.table(await timeQueries(scratch));
  console.log("Commands, median ms");
  console.table(await timeCommands(scratch));
} finally {
  await scratch.close();
}
console.log("Deleting 100,000 rows, and other changes, ms");
console.table(await timeChanges());
console.log("Spreadsheets, ms");
for (const table of await timeSpreadsheets()) console.table(table);
console.log("Entities, ms (records in the store)");
console.table(await timeEntities());
console.log("Documents: 10,000 pages, ms");
for (const table of await timeDocuments()) console.table(table);
console.log("History: a million lines, ms");
for (const table of await timeHistory()) console.table(table);
console.log("At a usual size and ten times that, ms");
console.table(await timeScale());
console.log("MCP servers, median ms");
console.table(await timeServers());
console.log("A prorm account, on a loopback stand-in");
console.table(await compareWithMcpRemote());
console.log("The desktop app");
for (const table of await measureDesktop()) console.table(table);
console.log("From a call to its approval window, with the app running");
console.table(Object.entries(await measureApprovalWindow()).map(([name, value]) => [name, Math.round(value)]));
assert.ok(await releaseIgnoresAutomation(), "this build can be driven by WebDriver");
console.log("WebDriver can't drive this build.");
for (const words of ["db", "db --sockets", "relay", "relay --sockets", "postgres", "http"]) {
  console.log(`Beside other servers: ${words}`);
  const comparison = [join(import.meta.dirname, "compare.mjs"), ...words.split(" ")];
  const { status } = spawnSync(process.execPath, comparison, { stdio: "inherit" });
  process.exitCode ||= status ?? 1;
}
