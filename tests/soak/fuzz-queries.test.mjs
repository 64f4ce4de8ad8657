// Described queries: damaged ones, and well-formed conditions beside an independent reading of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { FIRST_ORDER } from "../support/wire.mjs";
import { mutateJson } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz } from "./fuzz/run.mjs";
import { callVerbatim, ORDERS, Shop, STATUSES } from "./fuzz/shop.mjs";

const WORDS = `select insert update delete upsert where and or not eq ne gt in notIn between like isNull column as on
  base64 distinct having times by rowid id total status placed_on orders customers orders.id sqlite_master`.split(
  /\s+/,
);

const where = { or: [{ id: { in: [7, 8] } }, { status: { like: "p%" }, not: { total: { between: [1, 9] } } }] };
const WRITES = [
  { insert: { into: "orders", rows: [{ status: "new", total: 2.5, placed_on: "2026-03-05" }] } },
  { insert: { into: "orders", rows: [{ id: 7, status: "taken" }] } },
  { update: { table: "orders", set: { status: "void" }, where } },
  { delete: { from: "orders", where: { placed_on: { lt: "2026-04-01T00:00:00Z" }, id: 3 } } },
  { upsert: { into: "orders", rows: [{ id: 7, status: "new" }], key: ["id"] } },
];
const totals = {
  from: "orders",
  joins: [{ table: "customers", type: "left", as: "c", on: { "orders.customer_id": "c.id" } }],
  groupBy: ["city", { column: "placed_on", by: "month" }],
  aggregates: [{ fn: "sum", column: "total", times: "customer_id", as: "sales" }],
  having: { sales: { gt: 1 } },
};
const CALLS = [
  ...[
    { select: { from: "orders", columns: ["id", "total"], where, order: [["id", "desc"]], limit: 5, offset: 1 } },
    { select: { from: "orders", distinct: true, where: { total: { gt: { column: "id" } } } } },
    { select: totals },
    ...WRITES,
  ].map((query) => ["db_run_query", "query", query]),
  ["db_apply_changes", "changes", [WRITES[0], WRITES[2], WRITES[3]]],
];

test("a damaged query changes nothing unless it is a plain insert, which only adds", async (t) => {
  const shop = await Shop.for(t);
  const wire = await shop.agent();
  const make = (random) => {
    const [tool, key, value] = random.pick(CALLS);
    return { tool, input: `{"id":"shop","${key}":${mutateJson(random, value, WORDS)}}` };
  };
  await fuzz(t, 120, make, async ({ tool, input }) => {
    const before = shop.rows;
    const text = await callVerbatim(wire, tool, input);
    const { inserted = 0 } = text.startsWith("{") ? JSON.parse(text) : {};
    const after = new Set(shop.rows);
    assert.equal(after.size, before.length + inserted, text);
    assert.ok(
      before.every((row) => after.has(row)),
      text,
    );
    assert.match(text, /^\{|^[a-z_]+: ./);
    assert.doesNotMatch(text, /syntax error|^internal/);
    assert.match(await wire.query(FIRST_ORDER), /^\{"columns":\["id"\]/);
    assertCalm(wire.stderr);
    return inserted ? "inserted" : (/^\w+/.exec(text)?.[0] ?? "answered");
  });
});

const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  gt: (a, b) => a > b,
  gte: (a, b) => a >= b,
  lt: (a, b) => a < b,
  lte: (a, b) => a <= b,
};

// As in SQL, a condition is true, false or unknown. With these for them, "and" is the least and "or" the greatest.
const [NO, UNKNOWN, YES] = [0, 0.5, 1];

/** A condition, with a function that gives its truth for a row. */
function condition(random, depth) {
  if (depth > 0 && !random.oneIn(4)) {
    const parts = random.some(1, 3, () => condition(random, depth - 1));
    const [wheres, truths] = [parts.map(([where]) => where), (row) => parts.map(([, truth]) => truth(row))];
    return random.pick([
      [{ and: wheres }, (row) => Math.min(...truths(row))],
      [{ or: wheres }, (row) => Math.max(...truths(row))],
      [{ not: wheres[0] }, (row) => YES - truths(row)[0]],
    ]);
  }
  const column = random.pick(["id", "total", "status"]);
  const value = () => (column === "status" ? random.pick(STATUSES.slice(0, -1)) : random.below(14) - 2);
  const [a, b, operator] = [value(), value(), random.pick(Object.keys(COMPARISONS))];
  const list = random.some(1, 3, () => (random.oneIn(4) ? null : value()));
  const known = (holds) => (cell) => (cell === null ? UNKNOWN : Number(holds(cell)));
  const isListed = (cell) => (list.includes(cell) ? YES : cell === null ? UNKNOWN : NO);
  const [form, truth] = random.pick([
    [a, known((cell) => cell === a)],
    [null, (cell) => Number(cell === null)],
    [{ isNull: false }, (cell) => Number(cell !== null)],
    [{ [operator]: a }, known((cell) => COMPARISONS[operator](cell, a))],
    [{ between: [a, b] }, known((cell) => cell >= a && cell <= b)],
    [{ in: list }, isListed],
    [{ notIn: list }, (cell) => YES - isListed(cell)],
  ]);
  return [{ [column]: form }, (row) => truth(row[column])];
}

test("a condition selects the rows that it describes, and a delete asks about as many", async (t) => {
  const shop = await Shop.for(t);
  const [wire, rows] = [await shop.agent(), shop.rows];
  const make = (random) => {
    const [where, truth] = condition(random, 3);
    return { where, ids: ORDERS.filter((row) => truth(row) === YES).map(({ id }) => id) };
  };
  await fuzz(t, 40, make, async ({ where, ids }) => {
    const text = await wire.query({ select: { from: "orders", columns: ["id"], order: ["id"], where } });
    assert.equal(text, JSON.stringify({ columns: ["id"], rows: ids.map((id) => [id]), more: false }));
    if (ids.length === 0) return "matched nothing";
    assert.match(await wire.query({ delete: { from: "orders", where } }), /^declined/);
    assert.match(shop.desk.prompts.pop().question, new RegExp(`\\b${ids.length}\\b`));
    assert.deepEqual(shop.rows, rows);
    return "matched";
  });
});
