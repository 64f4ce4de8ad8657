import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fillHistory } from "../support/history.mjs";
import { Lender } from "../support/lender.mjs";
import { sql } from "../support/programs.mjs";

const DAY = 24 * 60 * 60 * 1000;

/** Two reads, a refused insert and an approved delete, by two tokens. */
async function busy(t) {
  const lender = await Lender.bare(t);
  lender.json("source add sample");
  lender.json("source add entities --sample");
  const [reader, writer] = ["read", "write"].map((preset) => lender.token(`--preset ${preset}`).id);
  const [reading, writing] = await Promise.all([reader, writer].map((id) => lender.serve(["mcp", "--client", id])));
  await reading.query({ select: { from: "customers", where: { name: "Zoë\nMüller 東京都の注文" } } });
  await reading.call("expense_list", {});
  await reading.query({ insert: { into: "orders", rows: [{ status: "new" }] } });
  await reading.end();
  await writing.query({ delete: { from: "orders", where: { id: 7 } } });
  await writing.end();
  const found = (options) => lender.json(`activity ${options}`).map(({ tool, outcome }) => `${tool} ${outcome}`);
  return { lender, reader, writer, found };
}

test("History is filtered by app, source and outcome, and searched", async (t) => {
  const { reader, writer, found } = await busy(t);
  assert.deepEqual(found("--source expenses"), ["expense_list done"]);
  assert.deepEqual(found("--outcome refused"), ["db_run_query refused"]);
  assert.deepEqual(found("--outcome approved --source shop"), ["db_run_query approved"]);
  assert.deepEqual(found(`--client ${reader} --source shop`), ["db_run_query refused", "db_run_query done"]);
  assert.deepEqual(found(`--client ${writer} --outcome refused`), []);
  for (const words of ["muller", "MÜLL", "mul", "注文", "zoe,customers", '"zoe*(']) {
    assert.deepEqual(found(`--search ${words}`), ["db_run_query done"], words);
  }
  assert.deepEqual(found("--search deleted"), ["db_run_query approved"]);
  for (const words of ["zoe,deleted", "!!!"]) assert.deepEqual(found(`--search ${words}`), []);
  assert.equal(found("--search you,added").length, 2);
});

test("a line that was searched while it waited is found as it ended", async (t) => {
  const { lender, writer, found } = await busy(t);
  const server = await lender.serve(["mcp", "--client", writer]);
  let meanwhile;
  lender.desk.decide = () => {
    meanwhile = found("--outcome waiting");
    return "decline";
  };
  await server.query({ delete: { from: "orders", where: { id: 8 } } });
  await server.end();
  assert.deepEqual(
    [meanwhile, found("--outcome waiting"), found("--outcome failed")],
    [["db_run_query waiting"], [], []],
  );
  assert.deepEqual(found("--outcome refused"), ["db_run_query declined", "db_run_query refused"]);
});

test("an export holds what is filtered, and its cells stay text", async (t) => {
  const { lender } = await busy(t);
  const { client } = lender.json(["mcp", "clients", "create", "--name", "=SUM(A1);@x", "--preset", "read"]);
  const server = await lender.serve(["mcp", "--client", client.id]);
  await server.call("+cmd", { note: 'a,"b"' });
  await server.end();
  const mistyped = await lender.runAsync(`activity --client ${client.id}x`);
  assert.deepEqual([mistyped.status, mistyped.stderr.includes(`${client.id}x`)], [1, true]);
  const options = `activity --client ${client.id} --outcome refused --export`;
  assert.deepEqual(lender.json(`${options} out.csv`), { exported: 1 });
  const [heading, row] = readFileSync(join(lender.home, "out.csv"), "utf8").split("\n");
  assert.equal(heading, '\uFEFF"id","time","who","source","outcome","sentence","tool","request","reply"');
  assert.match(row, /^\d+,"[^"]+","'=SUM\(A1\);'@x","","refused","'=SUM.*","'\+cmd","{""note"":""a,\\""b\\""""}",/);

  lender.json(`${options} out.json`);
  const [{ who, tool, request }] = JSON.parse(readFileSync(join(lender.home, "out.json"), "utf8"));
  assert.deepEqual([who, tool, JSON.parse(request)], ["=SUM(A1);@x", "+cmd", { note: 'a,"b"' }]);
  const saved = () => readFileSync(join(lender.home, "out.csv"), "utf8").split("\n")[1];
  assert.match(lender.run("activity --export out.csv").stderr, /out.csv is already there/);
  assert.equal(saved(), row);
  lender.json("activity --outcome done --export out.csv --replace");
  assert.match(saved(), /"done"/);
  assert.equal(lender.run("activity --export out.txt").status, 2);
  assert.match(lender.run("activity --export .keylend/display.json").stderr, /Keylend's own folder/);
  assert.match(lender.run("activity --export nowhere/out.csv").stderr, /can't be written/);
  assert.ok(!existsSync(join(lender.state, "display.json")));
});

test("secrets in arguments are never stored", async (t) => {
  const { lender, reader } = await busy(t);
  const server = await lender.serve(["mcp", "--client", reader]);
  await server.call("sign_in", { user: "ana", password: "hunter2", url: "https://ana:swordfish@shop.test" });
  await server.end();
  assert.equal(
    lender.json("activity --limit 1")[0].arguments,
    '{"user":"ana","password":"•••","url":"https://ana:•••@shop.test"}',
  );
  assert.deepEqual(
    sql(join(lender.state, "activity.db"), "SELECT id FROM entries WHERE arguments GLOB '*[h][u]nter2*'"),
    [],
  );
});

test("lines go after a year, though never the newest ten thousand", async (t) => {
  const lender = await Lender.bare(t);
  lender.json("source add sample");
  const file = join(lender.state, "activity.db");
  sql(file, `UPDATE entries SET at = ${Date.now() - 400 * DAY}`);
  fillHistory(file, 19_998, { since: Date.now() - 400 * DAY, spacing: 1 });
  assert.equal(lender.json("activity --search added").length, 1);
  // The twenty thousandth line.
  lender.json("pause");
  assert.deepEqual(sql(file, "SELECT min(id) AS first, count(*) AS kept FROM entries"), [
    { first: 10_001, kept: 10_000 },
  ]);
  assert.deepEqual(lender.json("activity --search added"), []);
});

test("a flood of reads pushes out only other reads", async (t) => {
  const { lender, found } = await busy(t);
  const file = join(lender.state, "activity.db");
  // As if a million lines had come since.
  fillHistory(file, 1, { after: 1_009_998 });
  lender.json("pause");
  assert.deepEqual(
    found("--before 1000").filter((line) => !line.startsWith("null")),
    ["db_run_query approved"],
  );
  assert.equal(found("--before 1000").length, 5);
});

test("History of format 1 opens whole, and is searched with its secrets masked", async (t) => {
  const lender = await Lender.bare(t);
  lender.json("source list");
  sql(
    join(lender.state, "activity.db"),
    `CREATE TABLE entries (
       id INTEGER PRIMARY KEY, at INTEGER NOT NULL, token_id TEXT, asker TEXT, is_test INTEGER NOT NULL,
       tool TEXT, verb TEXT NOT NULL, object TEXT NOT NULL, outcome TEXT NOT NULL, approved INTEGER NOT NULL,
       arguments TEXT, detail TEXT, process TEXT
     ) STRICT;
     CREATE INDEX entries_by_token ON entries (token_id);
     INSERT INTO entries VALUES (1, 1, 't', 'Claude', 0, 'db_run_query', '"read"', '2 orders', '"done"', 0, '{"password":"hunter2"}', NULL, NULL);
     PRAGMA application_id = 0x4B4C4E44; PRAGMA user_version = 1`,
  );
  const [line, ...rest] = lender.json("activity --search orders");
  assert.deepEqual([line.sentence, line.arguments, rest], ["Claude read 2 orders.", '{"password":"•••"}', []]);
  assert.deepEqual(lender.json("activity --search hunter2"), []);
});
