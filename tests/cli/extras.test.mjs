// "Allow this for an hour"

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Lender } from "../support/lender.mjs";
import { sql } from "../support/programs.mjs";
import { until } from "../window/support/until.mjs";

const insert = (name) => ({ insert: { into: "notes", rows: [{ name }] } });
const ERASE = { delete: { from: "notes", where: { name: "a" } } };
const SELECT = { select: { from: "notes" } };

/** Two databases, "one" and "two", and a running server. */
async function lending(t, terms = "--preset read") {
  const lender = await Lender.bare(t);
  const [one, two] = ["one", "two"].map((name) => join(lender.home, `${name}.db`));
  sql(one, "CREATE TABLE notes (name TEXT)");
  copyFileSync(one, two);
  for (const file of [one, two]) lender.json(["source", "add", "sqlite", file]);
  lender.json("source add entities --sample");
  const { id } = lender.token(terms);
  const server = await lender.serve(["mcp", "--client", id]);
  let calls = 0;
  const call = (tool, input) => ((calls += 1), server.call(tool, input));
  /** Reads and refusals are recorded just after they are answered. */
  const lastLine = () =>
    until("the call to be in History", () => {
      const lines = lender.json(`activity --client ${id}`).filter(({ byOwner }) => !byOwner);
      return lines.length === calls && lines[0];
    });
  const allowLast = async () => lender.json(`allow ${(await lastLine()).id} --yes`);
  const stored = () => [one, two].map((file) => sql(file, "SELECT * FROM notes").length);
  return { lender, id, call, query: (id, query) => call("db_run_query", { id, query }), lastLine, allowLast, stored };
}

test("a refused insert is allowed on that database alone, and deleting still asks", async (t) => {
  const { lender, id, call, query, lastLine, allowLast, stored } = await lending(t);
  assert.match(await query("one", insert("a")), /^capability_missing/);
  const refusal = await lastLine();
  assert.match(refusal.offer, /^For an hour, Agent can add rows.* \(in One only\)\.$/);
  assert.match(lender.run(`allow ${refusal.id}`, { input: "n\n" }).stderr, /Nothing was allowed/);
  const { extras, caps } = await allowLast();
  assert.ok(extras.length === 1 && !caps.includes("data:write"));
  assert.deepEqual([(await lastLine()).offer, (await lastLine()).allowedUntil], [null, extras[0].until]);

  assert.equal(await query("one", insert("a")), '{"inserted":1}');
  assert.match(await query("two", insert("a")), /^capability_missing/);
  assert.match(await call("db_apply_changes", { id: "one", changes: [insert("b")] }), /No such tool/);
  assert.match(await call("expense_create", {}), /No such tool/);
  lender.desk.decide = () => "decline";
  assert.match(await query("one", ERASE), /^declined/);
  assert.deepEqual([stored(), lender.desk.prompts.length], [[1, 0], 1]);

  lender.json(`allow --end ${id}`);
  assert.match(await query("one", insert("b")), /^capability_missing/);
  assert.deepEqual(stored(), [1, 0]);
});

test("it ends by itself, and with any edit", async (t) => {
  const { lender, id, query, allowLast, stored } = await lending(t);
  await query("one", insert("x".repeat(5000)));
  await allowLast();
  lender.json(`mcp clients edit ${id} --name Clerk`);
  assert.match(await query("one", insert("a")), /^capability_missing/);
  await allowLast();
  const soon = new Date(Date.now() + 1500).toISOString();
  sql(join(lender.state, "state.db"), `UPDATE tokens SET extras = json_set(extras, '$[0].until', '${soon}')`);
  await until("the hour to end", async () => /^capability_missing/.test(await query("one", insert("a"))));
  assert.deepEqual([stored()[1], lender.json("mcp clients list")[0].extras], [0, []]);
});

test("data that it was not given, a hidden tool and one that is switched off can each be allowed", async (t) => {
  const { lender, call, query, lastLine, allowLast } = await lending(
    t,
    "--preset read --source one --source expenses --without expense_list",
  );
  assert.match(await query("two", SELECT), /^not_found/);
  assert.equal((await lastLine()).offer, "For an hour, Agent can use every table of Two as it can its other data.");
  assert.deepEqual((await allowLast()).sources, ["one", "expenses"]);
  assert.match(await query("two", SELECT), /"rows":\[\]/);
  assert.match(await query("two", insert("a")), /^capability_missing/);

  const claim = { id: "e", fields: { purpose: "p", claimant: "c", amount: 1 }, recording: { record_id: "1" } };
  for (const [tool, input] of [
    ["expense_list", {}],
    ["expense.create", claim],
  ]) {
    assert.match(await call(tool, input), /No such tool/);
    await allowLast();
    assert.match(await call(tool, input), /^\{\s+"(items|instance)"/);
  }
  assert.match(await call("expense_submit", {}), /No such tool/);
  assert.equal(lender.json("mcp clients list")[0].extras.length, 3);
});

test("nothing is offered where more access is not what it lacks, or past a lock", async (t) => {
  const { lender, call, query, lastLine } = await lending(t, "--preset read --resource one");
  for (const attempt of [
    () => query("two", SELECT),
    () => query("three", SELECT),
    () => call("db_list_databases", {}),
    () => call("no_such_thing", {}),
    () => query("one", { select: { from: "nothing" } }),
  ]) {
    await attempt();
    const { id, offer } = await lastLine();
    assert.deepEqual([offer, lender.run(`allow ${id} --yes`).status], [null, 1], String(attempt));
  }
});

test("lending a source switches on no tool but the one that is named", async (t) => {
  const terms = "--preset read --source one --source expenses --without expense_list";
  const { lender, id, call, lastLine, allowLast } = await lending(t, terms);
  lender.json(`mcp clients edit ${id} --source one`);
  await call("expense_get", { id: "e" });
  await allowLast();
  assert.match(await call("expense_get", { id: "e" }), /not_found/);
  assert.match(await call("expense_list", {}), /No such tool/);
  assert.match((await lastLine()).offer, /the tool “expense_list”, which you switched off/);
});
