// Keylend beside other SQLite servers, on one file of a million rows.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { sql } from "../support/programs.mjs";
import { Wire } from "../support/wire.mjs";
import { DESCRIBED_READS, measureDbhub, readsInSql } from "./compare/orders.mjs";

export const ORDERS = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, ref TEXT NOT NULL, customer_id INTEGER NOT NULL,
                       status TEXT NOT NULL, total REAL NOT NULL, created_at TEXT NOT NULL);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
  INSERT INTO orders SELECT i, 'ref-' || i || '-x', i * 7919 % 50000 + 1,
    CASE i % 4 WHEN 0 THEN 'new' WHEN 1 THEN 'paid' WHEN 2 THEN 'shipped' ELSE 'returned' END,
    (i * 31 % 100000) / 100.0, datetime(1700000000 + i * 30, 'unixepoch') FROM n`;

export const peers = ["toolbox", "dbhub", "serverSqlite", "dbx"];
export const targets = { start_ms: 2, first_call_ms: 2, small_p50_us: 2, calls_per_s: 4, large_p50_ms: 4, pss_mib: 2 };

/** DBX learns of a database only through a tool. */
async function tellDbx([program], env, file) {
  const dbx = new Wire(spawn(program, { env }));
  try {
    await dbx.shakeHands();
    await dbx.call("dbx_add_connection", { name: "orders", db_type: "sqlite", host: file });
  } finally {
    await dbx.kill("SIGTERM");
  }
}

export async function run(contest, { toolbox, dbhub, serverSqlite, dbx }) {
  const file = join(contest.scratch.home, "orders.db");
  sql(file, ORDERS);

  contest.measure("MCP Toolbox", [...toolbox, "--prebuilt", "sqlite"], {
    calls: readsInSql("execute_sql", "sql"),
    env: { SQLITE_DATABASE: file },
  });
  measureDbhub(contest, dbhub, `sqlite://${file}`);
  contest.measure("mcp-server-sqlite", [...serverSqlite, "--db-path", file], {
    calls: readsInSql("read_query", "query"),
  });
  await tellDbx(dbx, contest.scratch.env, file);
  contest.measure("DBX", dbx, {
    calls: readsInSql("execute_query", "sql", { connection_name: "orders", max_rows: 1000 }),
  });
  contest.measureKeylend(["sqlite", file, "--name", "orders"], DESCRIBED_READS);
}
