// What an AI app's page says that it can do, and allowing it more for an hour.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";

const ADD = { insert: { into: "notes", rows: [{ id: 7, body: "seven" }] } };

test("an app's page says in one sentence what it can do, with its last use and its exact tools", async (t) => {
  const { main, claude } = await notesOnStage(t);
  await main.shows(
    /Until [^.]+, Claude Desktop can read and add to Notes; changing or deleting asks you first\.\s+Read and write/,
  );
  await main.click("Edit", "30 days", "Save");
  await main.shows("Ends sooner if it goes unused");
  await main.click("Edit", "1 day", "Save");
  await main.shows(/Until tomorrow at [^]*Ends tomorrow at/);

  await claude.query("notes", { select: { from: "notes" } });
  assert.doesNotMatch(await main.shows(/Last used \w+ at/), /db_run_query/);
  await main.click("Exactly what it can use");
  const tools = await main.shows("db_run_query", "[aria-label=Tools]");
  assert.deepEqual(tools.trim().split("\n"), (await claude.tools()).sort());
});

test("a refused insert is allowed for an hour from History, and a delete still asks", async (t) => {
  const { main, approval, claude, remove, remaining } = await notesOnStage(t);
  await main.click("Edit", "Read my data", "Save");
  await main.shows("can't change anything");
  assert.equal((await claude.query("notes", ADD)).isError, true);

  await main.click("History", "Allow this for an hour");
  const question = await main.shows("For an hour, Claude Desktop can", "dialog");
  assert.match(question, /in Notes only[^]*Deleting and overwriting still ask/);
  await main.click("Cancel");
  await main.dialogClosed();
  assert.equal((await claude.query("notes", ADD)).isError, true);

  await main.click("Allow this for an hour", "Allow for an hour");
  await main.dialogClosed();
  assert.doesNotMatch(await main.shows("Allowed until"), /Allow this for an hour/);
  assert.equal((await claude.query("notes", ADD)).isError, false);

  const removal = remove(1);
  await approval.shows("Let Claude Desktop delete");
  await approval.click("Don't allow");
  assert.match((await removal).text, /^declined:/);
  assert.deepEqual(remaining(), [...ALL_NOTES, 7]);
  await approval.gone();

  await main.click("Claude Desktop");
  await main.shows(/Allowed for an hour[^]*in Notes only\)\s+Until \w+ at/);
  await main.click("End now");
  assert.doesNotMatch(await main.shows("back to its usual access"), /Allowed for an hour/);
  assert.match((await claude.query("notes", ADD)).text, /^capability_missing:/);
});
