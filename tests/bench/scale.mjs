// Times the same work at a usual size and at ten times that, to show how it grows.
// Alone: node tests/bench/scale.mjs

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fillHistory } from "../support/history.mjs";
import { sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { medianMs, peakMiB, timed } from "./median.mjs";

const select = (more) => ({ select: { from: "orders", ...more } });

function fill(scratch, times) {
  sql(
    join(scratch.home, "big.db"),
    `CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL);
     WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${times * 1e6})
     INSERT INTO orders SELECT i, i * 37 % 20000 / 100.0 FROM n`,
  );
  scratch.json("source add sqlite big.db");
  for (let n = 1; n < times * 10; n++) {
    sql(join(scratch.home, `d${n}.db`), "CREATE TABLE orders (id INTEGER PRIMARY KEY)");
    scratch.json(`source add sqlite d${n}.db`);
  }
  const ids = Array.from({ length: times * 50 }, () => scratch.token().id);
  const [{ id: source }] = sql(join(scratch.state, "state.db"), "SELECT id FROM sources");
  fillHistory(join(scratch.state, "activity.db"), times * 1e6, { source });
  const project = (n) => [`/projects/p${n}`, { history: Array(10).fill({ display: "A question. ".repeat(38) }) }];
  const projects = Object.fromEntries(Array.from({ length: times * 1000 }, (_, n) => project(n)));
  writeFileSync(join(scratch.home, ".claude.json"), JSON.stringify({ projects }, null, 2));
  return ids.at(-1);
}

async function measure(times) {
  const scratch = new Scratch();
  try {
    const id = fill(scratch, times);
    const serve = () => scratch.serve(`mcp --client ${id}`);
    const server = await serve();
    const query = (more) => async () => assert.match(await server.query(select(more), "big"), /^\{"columns"/);
    const command = (words) => medianMs(() => void scratch.json(words));
    return {
      "start, to the list of tools": await medianMs(async () => void (await (await serve()).tools())),
      "one row by key": await medianMs(query({ where: { id: 777 } })),
      "top ten, unindexed": await medianMs(query({ order: [["total", "desc"]], limit: 10 })),
      "the server's peak, MiB": peakMiB(server.pid),
      "mcp clients list": await command("mcp clients list"),
      "source list": await command("source list"),
      activity: await command("activity --limit 50"),
      "activity, one app": await command("activity --limit 50 --client token-3"),
      "connect claude-code": await timed(() => scratch.json("connect claude-code")),
      "disconnect claude-code": await timed(() => scratch.json("disconnect claude-code")),
    };
  } finally {
    await scratch.close();
  }
}

export async function timeScale() {
  const [usual, tenfold] = [await measure(1), await measure(10)];
  return Object.fromEntries(Object.keys(usual).map((name) => [name, { usual: usual[name], tenfold: tenfold[name] }]));
}

if (process.argv[1] === import.meta.filename) console.table(await timeScale());
