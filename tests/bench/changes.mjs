// Times previews, changes and undo on each engine, and measures the server's memory as tables grow.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startMariadb, startPostgres } from "../support/engines/index.mjs";
import { sql } from "../support/programs.mjs";
import { Desk } from "../support/prorm/desk.mjs";
import { Scratch } from "../support/scratch.mjs";
import { median, peakMiB, timed } from "./median.mjs";

const DELETED = 100_000;
const SIZES = [200_000, 1_000_000];
const RUNS = 3;

/** The doomed rows are spread evenly through each table. Each customer has one order. */
const tables = (size, numbers, analyse) => `
  CREATE TABLE events (id INTEGER PRIMARY KEY, lot INTEGER, note VARCHAR(40), amount DECIMAL(9, 2));
  CREATE TABLE customers (id INTEGER PRIMARY KEY, lot INTEGER, name VARCHAR(40), city VARCHAR(40));
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, total DECIMAL(9, 2),
    FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE);
  CREATE INDEX by_customer ON orders (customer_id);
  INSERT INTO events SELECT seq, seq % ${size / DELETED}, concat('note ', seq), seq % 9999 / 100.0 FROM ${numbers};
  INSERT INTO customers SELECT id, lot, note, concat('City ', id % 200) FROM events;
  INSERT INTO orders SELECT id, id, amount FROM events;
  ${analyse}`;

const hosted = (kind, start, setUp) => async (scratch, size, t) => {
  const server = await start();
  t.after(() => server.close());
  const { url, password } = server.createDatabase(setUp(size));
  writeFileSync(join(scratch.home, "password"), password);
  scratch.json(`source add ${kind} ${url} --name shop --password-file password`);
};

const ENGINES = {
  SQLite(scratch, size) {
    const setUp = tables(size, `(SELECT value AS seq FROM generate_series(1, ${size}))`, "");
    sql(join(scratch.home, "shop.db"), setUp.replace(/concat\(('[^']*'), ([^)]*)\)/g, "$1 || ($2)"));
    scratch.json("source add sqlite shop.db");
  },
  Postgres: hosted(
    "postgres",
    () => startPostgres({ settings: { shared_buffers: "128MB" } }),
    (size) => tables(size, `generate_series(1, ${size}) AS seq`, "VACUUM ANALYZE"),
  ),
  MariaDB: hosted(
    "mysql",
    () => startMariadb({ settings: { innodb_buffer_pool_size: "256M", innodb_log_file_size: "96M" } }),
    (size) => tables(size, `seq_1_to_${size}`, "ANALYZE TABLE events, customers, orders"),
  ),
};

async function measure(scratch, desk) {
  const server = await scratch.serve(`mcp --client ${scratch.token("--preset write").id}`);
  const apply = (changes) => server.call("db_apply_changes", { id: "shop", changes });
  const doomed = (from) => [{ delete: { from, where: { lot: 1 } } }];
  const preview = async (changes) => {
    const times = [];
    for (let run = 0; run < RUNS; run++)
      times.push(await timed(async () => assert.match(await apply(changes), /^declined/)));
    return median(times);
  };
  const change = (changes) => timed(async () => assert.match(await apply(changes), /^\{/));
  const undo = () => {
    const { id } = scratch.json("activity --limit 1")[0];
    return timed(() => scratch.json(`undo ${id} --yes`));
  };
  const corrections = Array.from({ length: 200 }, (_, at) => ({
    update: { table: "customers", set: { city: `Town ${at}` }, where: { id: at * 997 + 1 } },
  }));

  desk.decide = () => "decline";
  const figures = { preview: await preview(doomed("events")), "with a cascade": await preview(doomed("customers")) };
  figures["peak MiB"] = peakMiB(server.pid);
  desk.decide = () => "approve";
  Object.assign(figures, { "preview and delete": await change(doomed("events")), undo: await undo() });
  figures["200 corrections"] = await change(corrections);
  figures["insert a row"] = await change([{ insert: { into: "events", rows: [{ id: 0 }] } }]);
  return figures;
}

export async function timeChanges(engines = Object.keys(ENGINES)) {
  const rows = {};
  for (const engine of engines) {
    for (const size of SIZES) {
      const [scratch, endings] = [new Scratch(), []];
      const t = { after: (ending) => endings.push(ending) };
      try {
        await ENGINES[engine](scratch, size, t);
        rows[`${engine}, ${size.toLocaleString("en")} rows`] = await measure(scratch, await Desk.for(t, scratch.state));
      } finally {
        await scratch.close();
        for (const ending of endings) await ending();
      }
    }
  }
  return rows;
}
