// A small database of the owner's own, whose rows are easy to tell apart on screen.

import { join } from "node:path";
import { sql } from "../../support/programs.mjs";
import { Stage } from "./stage.mjs";

export const ALL_NOTES = [1, 2, 3, 4, 5, 6];

export function writeNotes(folder) {
  const path = join(folder, "notes.db");
  const rows = ALL_NOTES.map((id) => `(${id}, 'note ${id}')`).join();
  sql(path, `CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO notes VALUES ${rows}`);
  return path;
}

export const deleteNote = (id) => ({ delete: { from: "notes", where: { id } } });

/** Claude, already allowed to read and write the notes. Keylend's app has not been opened. */
export async function lendNotes(stage) {
  const path = writeNotes(stage.home);
  stage.json(["source", "add", "sqlite", path, "--name", "notes"]);
  stage.json("connect claude-desktop --preset write");
  const claude = await stage.startClaude();
  return {
    claude,
    path,
    remove: (id, more, options) => claude.query("notes", deleteNote(id), more, options),
    remaining: () => sql(path, "SELECT id FROM notes ORDER BY id").map((row) => row.id),
  };
}

/** The same, with the app open under WebDriver. */
export async function notesOnStage(t) {
  const stage = await Stage.for(t);
  const notes = await lendNotes(stage);
  const { main, approval, desktop } = await stage.launch();
  await main.shows("Connected");
  return { stage, main, approval, desktop, ...notes };
}
