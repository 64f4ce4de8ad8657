// A database's own page, and the bin.

import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";

const READ = { select: { from: "notes" } };

test("a database's page", async (t) => {
  const { stage, main, claude, path, remaining } = await notesOnStage(t);
  await main.click("Data", "Manage Notes");
  assert.ok((await main.shows("SQLite database. Shared with Claude Desktop.")).includes(path));

  await t.test("pauses it for the very next call, and says who did", async () => {
    await main.click("Pause");
    await main.shows("Paused by you");
    assert.match((await claude.query("notes", READ)).text, /paused/);
    await main.click("Resume");
    await main.shows(/^(?![^]*Paused by)/);
    assert.equal((await claude.query("notes", READ)).isError, false);

    const { token } = stage.token("--caps resource:operate,resource:read");
    const { command } = stage.settings().mcpServers.keylend;
    const agent = await stage.startClaude({ command, args: ["mcp"], env: { KEYLEND_TOKEN: token } });
    await agent.call("db_pause_database", { id: "notes" });
    await main.shows("Paused by an AI app");
    await main.click("Resume");
    await main.shows(/^(?![^]*Paused by)/);
  });

  await t.test("restores a backup, having backed up what that replaces", async () => {
    await main.click("Back up now");
    await main.shows("Made by you");
    sql(path, "DELETE FROM notes WHERE id > 2");
    await main.click("Restore the backup");
    await main.shows("first backs up what it holds now", "dialog");
    await main.click("Restore");
    await main.shows("Made before a restore");
    await main.shows("Notes is back as it was");
    assert.deepEqual(remaining(), ALL_NOTES);

    await main.click("Restore the backup", "Restore");
    await main.shows(/(Made before a restore[^]*){2}/);
    await main.shows("Notes is back as it was");
    assert.deepEqual(remaining(), [1, 2]);
    await main.click("Delete the backup", "Delete backup");
    await main.shows(/^(?![^]*(Made before a restore[^]*){2})/);
  });

  await t.test("says when the file has gone, and makes it again from a backup", async () => {
    rmSync(path);
    await main.touch();
    await main.shows("Its file has been moved or deleted");
    await main.click("Restore the backup", "Restore");
    await main.shows("Notes is back as it was");
    assert.deepEqual(remaining(), [1, 2]);
  });

  await t.test("renames and describes it, and the AI app keeps its access", async () => {
    await main.click("Edit name and description");
    await main.paste("Name", "diary");
    await main.paste("Description", "x".repeat(501));
    await main.click("Save");
    await main.shows("up to 500 characters", "dialog");
    await main.paste("Description", "What I <b>thought</b>");
    await main.click("Save");
    await main.shows(/AI apps call it “diary”\s+What I <b>thought<\/b>/);
    assert.equal((await claude.query("diary", READ)).isError, false);
  });

  await t.test("only disconnects the owner's file, which the bin can connect again", async () => {
    await main.click("Remove database");
    await main.shows("Your file stays where it is", "dialog");
    await main.click("Remove");
    await main.shows("was removed");
    await main.click("Bin (1)");
    await main.shows(`Only disconnected from ${path}`);
    assert.equal((await claude.query("diary", READ)).isError, true);
    await main.click("Restore Diary");
    await main.shows("Diary was restored");
    assert.equal((await claude.query("diary", READ)).isError, false);

    await main.click("Remove database", "Remove");
    await main.shows("was removed");
    await main.click("Bin (1)", "Forget Diary");
    await main.shows(/erases its \d backups for good/, "dialog");
    await main.click("Forget");
    await main.shows("The bin is empty");
    assert.ok(existsSync(path));
  });

  await t.test("erases a database of Keylend's only from the bin, and only when asked", async () => {
    await main.click("Back", "Add the sample shop", "Manage Shop", "Remove database", "Remove");
    await main.shows("It is in the bin");
    await main.click("Bin (1)", "Delete Shop", "Cancel");
    await main.dialogClosed();
    assert.deepEqual(readdirSync(join(stage.state, "bin")), ["shop.db"]);
    await main.click("Delete Shop", "Delete for good");
    await main.shows("The bin is empty");
    assert.deepEqual(readdirSync(join(stage.state, "bin")), []);
  });
});
