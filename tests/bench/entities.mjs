// Times an entity's tools with few records and with many, beside a point read of as many rows in SQLite.
// Alone: node tests/bench/entities.mjs [RECORDS]

import assert from "node:assert/strict";
import { join } from "node:path";
import { PERMIT, SHALLOW } from "../support/entities.mjs";
import { sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { interleaved, seededRandom } from "./median.mjs";

const [READS, LISTS, WRITES] = [2000, 100, 100];

async function call(server, name, input) {
  const { result } = await server.request("tools/call", { name, arguments: input });
  assert.ok(!result.isError, result.content[0].text);
}

const create = (server, id) => call(server, "permit_create", { id, fields: SHALLOW, recording: { record_id: id } });

/** Copies one real record and its commit under random ids, since creating each would wait for the disk. */
function multiply(store, count) {
  sql(
    store,
    `CREATE TEMP TABLE ids AS SELECT lower(hex(randomblob(16))) AS new FROM generate_series(2, ${count});
     INSERT INTO subjects SELECT entity, new, version, state, replace(instance, id, new)
       FROM ids, subjects WHERE subjects.rowid = 1;
     INSERT INTO commits SELECT new, entity, new, revision, definition, by_person,
       replace(recording, id, new), replace(decision, id, new) FROM ids, commits WHERE commits.rowid = 1;
     PRAGMA wal_checkpoint(TRUNCATE)`,
  );
}

/** Returns what to time, by name. */
async function prepare(scratch, count) {
  const { store } = scratch.json(["source", "add", "entities", PERMIT]);
  const seeder = await scratch.serve(`mcp --client ${scratch.token("--preset write").id}`);
  await create(seeder, "the-first-permit");
  await seeder.end();
  multiply(store, count);
  const twin = join(scratch.home, "twin.db");
  sql(
    twin,
    `ATTACH '${store}' AS records;
     CREATE TABLE permits (id TEXT PRIMARY KEY, state TEXT, revision INTEGER, street TEXT, depth_cm INTEGER, lane TEXT);
     INSERT INTO permits SELECT id, state, 1, 'Mill Lane', 40, 'footway' FROM records.subjects`,
  );
  scratch.json("source add sqlite twin.db");

  // A sample from all over the table, since all of the ids would overflow the pipe from sqlite3.
  const ids = sql(twin, "SELECT id FROM permits ORDER BY random() LIMIT 10000").map(({ id }) => id);
  const [server, random] = [await scratch.serve(`mcp --client ${scratch.token("--preset write").id}`), seededRandom()];
  const anyId = () => ids[Math.floor(random() * ids.length)];
  const fresh = (round) => `${ids[round % ids.length]}-${round}`;
  return {
    get: () => call(server, "permit_get", { id: anyId() }),
    "point read": () =>
      call(server, "db_run_query", { id: "twin", query: { select: { from: "permits", where: { id: anyId() } } } }),
    "list, first page": () => call(server, "permit_list", {}),
    "list, a later page": () => call(server, "permit_list", { after: anyId() }),
    "list by state": () => call(server, "permit_list", { state: "sketched" }),
    create: (round) => create(server, fresh(round)),
    operation: (round) =>
      call(server, "permit_lodge", {
        id: fresh(round),
        expected_revision: 1,
        recording: { record_id: `lodge ${round}` },
      }),
  };
}

export async function timeEntities(many = 100_000) {
  const [sizes, rows] = [[100, many].map((count) => ({ count, scratch: new Scratch() })), {}];
  try {
    for (const size of sizes) size.works = await prepare(size.scratch, size.count);
    for (const [rounds, ...names] of [
      [READS, "get", "point read"],
      [LISTS, "list, first page", "list, a later page", "list by state"],
      [WRITES, "create", "operation"],
    ]) {
      const each = (name) => sizes.map(({ count, works }) => [`${name} (${count.toLocaleString("en")})`, works[name]]);
      Object.assign(rows, await interleaved(Object.fromEntries(names.flatMap(each)), rounds));
    }
    return rows;
  } finally {
    for (const { scratch } of sizes) await scratch.close();
  }
}

if (process.argv[1] === import.meta.filename) console.table(await timeEntities(Number(process.argv[2]) || undefined));
