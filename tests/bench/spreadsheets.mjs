// Times loading, querying and changing spreadsheets, with the same rows in SQLite beside them.

import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "../support/programs.mjs";
import { Desk } from "../support/prorm/desk.mjs";
import { Scratch } from "../support/scratch.mjs";
import { medianMs, peakMiB, timed } from "./median.mjs";

const MILLION = 1_000_000;
const ITEMS = ["Green tea", "Crème brûlée", "Scone", "Jam, plum", "Käsekuchen"];

const iso = (id) => new Date(Date.UTC(2025, 0, 1) + id * 30_000).toISOString();
const total = (id) => ((id * 37) % 200_000) / 100;
const LINES = {
  plain: (id) => `${id},ref-${id}-x,${(id * 7919) % 50_000},"${ITEMS[id % 5]}",${total(id)},${iso(id).slice(0, 10)}\n`,
  // As a German Excel saves it, apart from the encoding, which is set below.
  local: (id) => {
    const amount = total(id)
      .toFixed(2)
      .replace(".", ",")
      .replace(/\B(?=\d{3},)/, ".");
    const [year, month, day] = iso(id).slice(0, 10).split("-");
    return `${id};ref-${id}-x;${(id * 7919) % 50_000};${ITEMS[id % 5]};${amount} EUR;${day}.${month}.${year} ${iso(id).slice(11, 16)}\r\n`;
  },
};

function csv(kind, rows, from = 0) {
  const heading = kind === "plain" ? "id,ref,customer,item,total,day\n" : "id;ref;customer;item;total;day\r\n";
  const text = heading + Array.from({ length: rows }, (_, at) => LINES[kind](from + at + 1)).join("");
  return Buffer.from(text, kind === "plain" ? "utf8" : "latin1");
}

const QUERIES = {
  "one row by id": { where: { id: 777 } },
  "1,000 rows": { limit: 1000 },
  "top ten, unindexed": { order: [["total", "desc"]], limit: 10 },
  "group and add up": { groupBy: ["item"], aggregates: [{ fn: "sum", column: "total" }] },
};

/** The server does the loading, so that its memory can be read. `save` changes the files after they were added. */
async function timeLoading(scratch, name, from, save) {
  const words = `mcp --client ${scratch.token("--preset write").id}`;
  const count = async (server) =>
    assert.match(await server.query({ select: { from, aggregates: [{ fn: "count" }] } }, name), /^\{/);
  save();
  const server = await scratch.serve(words);
  const figures = { load: await timed(() => count(server)), "peak MiB": peakMiB(server.pid) };
  await server.end();
  const next = await scratch.serve(words);
  figures["next start"] = await timed(() => next.query({ select: { from, limit: 1 } }, name));
  return { figures, server: next };
}

async function timeFile(scratch, kind, rows) {
  const name = `${kind}${rows}`;
  const path = join(scratch.home, `${name}.csv`);
  writeFileSync(path, csv(kind, 1));
  scratch.json(`source add spreadsheet ${name}.csv`);
  const { figures, server } = await timeLoading(scratch, name, name, () => writeFileSync(path, csv(kind, rows)));
  const [before, update] = [readFileSync(path), { update: { table: name, set: { total: 1 }, where: { id: 7 } } }];
  figures["preview and change"] = await timed(async () => assert.match(await server.query(update, name), /^\{/));
  figures.undo = await timed(() => scratch.json(`undo ${scratch.json("activity --limit 1")[0].id} --yes`));
  assert.ok(readFileSync(path).equals(before));
  return figures;
}

async function timeFolder(scratch) {
  const day = (number) => join(scratch.home, "tills", `till-${number}.csv`);
  mkdirSync(join(scratch.home, "tills"));
  writeFileSync(day(0), csv("plain", 1));
  scratch.json("source add spreadsheet tills");
  const { figures, server } = await timeLoading(scratch, "tills", "till-*", () => {
    for (let number = 0; number < 365; number++) writeFileSync(day(number), csv("plain", 300, number * 300));
  });
  const sum = () => server.query({ select: { from: "till-*", aggregates: [{ fn: "sum", column: "total" }] } }, "tills");
  figures["add up all"] = await medianMs(sum);
  appendFileSync(day(364), LINES.plain(1));
  figures["after one is saved"] = await timed(sum);
  return figures;
}

async function timeQueries(scratch) {
  const name = `plain${MILLION}`;
  const columns = "id INTEGER PRIMARY KEY, ref TEXT, customer INTEGER, item TEXT, total REAL, day TEXT";
  const item = ITEMS.map((text, at) => `WHEN ${at} THEN '${text}'`).join(" ");
  sql(
    join(scratch.home, "twin.db"),
    `CREATE TABLE ${name} (${columns}); INSERT INTO ${name} SELECT value, 'ref-' || value || '-x', value * 7919 % 50000,
     CASE value % 5 ${item} END, value * 37 % 200000 / 100.0, date(1735689600 + value * 30, 'unixepoch')
     FROM generate_series(1, ${MILLION})`,
  );
  scratch.json("source add sqlite twin.db");
  const [server, rows] = [await scratch.serve(`mcp --client ${scratch.token().id}`), {}];
  for (const [label, more] of Object.entries(QUERIES)) {
    const run = (id) => async () => assert.match(await server.query({ select: { from: name, ...more } }, id), /^\{/);
    rows[label] = { CSV: await medianMs(run(name)), SQLite: await medianMs(run("twin")) };
  }
  return rows;
}

export async function timeSpreadsheets() {
  const [scratch, endings, loading] = [new Scratch(), [], {}];
  try {
    scratch.json("source list");
    (await Desk.for({ after: (ending) => endings.push(ending) }, scratch.state)).decide = () => "approve";
    for (const [kind, rows] of [
      ["plain", 1000],
      ["plain", MILLION],
      ["local", MILLION],
    ]) {
      loading[`${kind} CSV, ${rows.toLocaleString("en")} rows`] = await timeFile(scratch, kind, rows);
    }
    loading["365 files of 300 rows"] = await timeFolder(scratch);
    return [loading, await timeQueries(scratch)];
  } finally {
    await scratch.close();
    for (const ending of endings) await ending();
  }
}
