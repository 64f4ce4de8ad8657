// Times opening, filtering, searching and exporting a long History, as whole runs of `keylend activity` and in the window.
// Alone: node tests/bench/history.mjs [LINES]

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fillHistory } from "../support/history.mjs";
import { sql } from "../support/programs.mjs";
import { Stage } from "../window/support/stage.mjs";
import { timeHistoryWindow } from "./history-window.mjs";
import { interleaved, seededRandom, timed } from "./median.mjs";

export async function timeHistory(count = 1_000_000) {
  const [scratch, random] = [new Stage(), seededRandom()];
  try {
    scratch.json("source add sample");
    const file = join(scratch.state, "activity.db");
    fillHistory(file, count, { source: sql(join(scratch.state, "state.db"), "SELECT id FROM sources")[0].id });
    const finds = (options, lines) => () =>
      assert.equal(scratch.json(`activity --limit 50 ${options()}`.trim()).length, lines);
    const once = { "indexing them all, ms": await timed(finds(() => "--search absent", 0)) };
    const repeated = await interleaved(
      {
        open: finds(() => "", 50),
        "one app": finds(() => "--client token-3", 50),
        "refused, by one app": finds(() => "--client token-3 --outcome refused", 50),
        "an outcome that none has": finds(() => "--outcome approved --source shop", 0),
        "a word in one line": finds(() => `--search ref${1 + Math.floor(random() * count)}x`, 1),
        "a word in every line": finds(() => "--search orders", 50),
        "three such words": finds(() => "--search read,orders,shop", 50),
        "the start of a word that differs in every line": finds(() => "--search ref", 50),
        "the start of a word in older lines alone": finds(() => "--search ref1", 50),
      },
      15,
    );
    once["export as CSV, ms"] = await timed(() => scratch.json("activity --export all.csv"));
    once["file, MiB"] = Math.round(statSync(file).size / 2 ** 20);
    return [once, repeated, await timeHistoryWindow(scratch)];
  } finally {
    await scratch.close();
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const table of await timeHistory(Number(process.argv[2]) || undefined)) console.table(table);
}
