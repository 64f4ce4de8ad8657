// The stated limits that no other test passes: one step too far is refused with its cause, in bounded memory and time.

import assert from "node:assert/strict";
import { appendFileSync, linkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cap } from "../support/caps.mjs";
import { TANK, tiny } from "../support/entities.mjs";
import { CLIENTS, READING, Serving } from "../support/serving.mjs";
import { workbook } from "../support/spreadsheets/office.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";
import { capped } from "./fuzz/capped.mjs";
import { Device, send } from "./fuzz/device.mjs";
import { hasSucceeded } from "./fuzz/run.mjs";
import { IS_LONG } from "./support/run.mjs";
import { callVerbatim } from "./fuzz/shop.mjs";
import { unzip, zip } from "./fuzz/zip.mjs";

const SLOW = { skip: !IS_LONG && "only with KEYLEND_SOAK=1" };
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function assertRefused(ran, cause) {
  assert.equal(hasSucceeded(ran), false);
  assert.match(ran.stderr, cause);
}

test("queries", async (t) => {
  const { shop, agent } = await capped(t);
  const [wire, rows] = [await agent("--caps resource:read,resource:provision,data:read,data:write"), shop.rows];
  const query = (query) => ["db_run_query", { id: "shop", query }];
  const select = (more) => query({ select: { from: "orders", columns: ["orders.id"], ...more } });
  const joins = (count) =>
    times(count, (at) => ({ table: "customers", as: `c${at}`, on: { "orders.customer_id": `c${at}.id` } }));
  const comparisons = (count) => ({ or: times(count, (id) => ({ id })) });
  const values = (count) => ({ id: { in: times(count, (id) => id) } });
  const newRows = times(10_001, (at) => ({ id: 100 + at }));
  const insert = { insert: { into: "orders", rows: [{ status: "new" }] } };
  const table = (name, width) => ({ name, columns: times(width, (at) => ({ name: `c${at}`, type: "text" })) });
  const create = (tables) => ["db_create_database", { name: "Big", tables }];
  const cases = [
    ["20 joins", select({ joins: joins(21) }), /\b20\b/, select({ joins: joins(20) })],
    [
      "2,000 comparisons",
      select({ where: comparisons(2001) }),
      /2,?000 comparisons/,
      select({ where: comparisons(2000) }),
    ],
    ["25,000 values", select({ where: values(25_001) }), /25,000 values/, select({ where: values(25_000) })],
    ["10,000 rows in an insert", query({ insert: { into: "orders", rows: newRows } }), /10,?000/],
    ["10,000 rows in an upsert", query({ upsert: { into: "orders", rows: newRows } }), /10,?000/],
    ["1,000 changes", ["db_apply_changes", { id: "shop", changes: times(1001, () => insert) }], /1,?000/],
    ["100 tables", create(times(101, (at) => table(`t${at}`, 1))), /tables.*\b100\b/],
    ["500 columns", create([table("t", 501)]), /columns.*\b500\b/],
  ];
  for (const [name, past, cause, within] of cases) {
    await t.test(name, async () => {
      const text = await wire.call(...past);
      assert.match(text, /^invalid_arguments/);
      assert.match(text, cause);
      assert.deepEqual(shop.rows, rows);
      if (within) assert.match(await wire.call(...within), /^\{"columns"/);
    });
  }
  await t.test("16 MiB in a message, of the smallest values", SLOW, async () => {
    const where = `{"id":{"in":[${"1,".repeat((8 << 20) - 200)}1]}}`;
    const input = `{"id":"shop","query":{"select":{"from":"orders","where":${where}}}}`;
    assert.match(await callVerbatim(wire, "db_run_query", input), /25,000 values/);
  });
  await t.test("100 databases made by AI apps", SLOW, async () => {
    for (let at = 0; at < 100; at++) assert.match(await wire.call("db_create_database", { name: `d${at}` }), /^\{/);
    assert.match(await wire.call("db_create_database", { name: "last" }), /^limit_reached.*\b100\b/);
  });
  assert.equal(await wire.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  t.diagnostic(`${cases.length + (IS_LONG ? 2 : 0)} limits passed by one`);
});

test("entities", async (t) => {
  const { shop, run, agent } = await capped(t);
  await t.test("100 files", () => {
    const files = times(101, (at) => shop.save(`e${at}.json`, tiny(`e${at}`)));
    assertRefused(run("source", "add", "entities", ...files), /\b100\b/);
  });
  await t.test("200 defects", () => {
    const fields = times(201, (at) => `    f${at}: { type: nothing }\n`).join("");
    const file = shop.save(
      "bad.yaml",
      `entity: a\nlifecycle: { initial: b, states: [b] }\nschema:\n  fields:\n${fields}`,
    );
    const ran = run("source", "add", "entities", file);
    assertRefused(ran, /200 problems/);
    assert.equal(ran.stderr.match(/nothing/g).length, 200);
  });
  assert.ok(hasSucceeded(run("source", "add", "entities", TANK)));
  const wire = await agent();
  const create = (id, extra, record = id) =>
    callVerbatim(
      wire,
      "tank_create",
      `{"id":"${id}","fields":{"label":"a","extra":${extra}},"recording":{"record_id":"${record}"}}`,
    );
  await t.test("1,000 digits, and in a call a number under 10^308", async () => {
    assert.match(await create("b", `0.${"9".repeat(1001)}`), /1,?000 digits/);
    assert.match(await create("b", "9".repeat(309)), /number out of range/);
    assert.doesNotMatch(await create("a", `${"9".repeat(308)}.${"9".repeat(600)}`), /refused/);
  });
  await t.test("1,000 characters in a record_id", async () => {
    assert.doesNotMatch(await create("c", 1, "é".repeat(1000)), /refused/);
    assert.match(await create("d", 1, "é".repeat(1001)), /record_id.*1,?000/);
  });
  await t.test("256 KiB of arguments", async () => {
    const input = { id: "c", expected_revision: 1, recording: { record_id: "long" } };
    assert.match(await wire.call("tank_inspect", { ...input, arguments: { note: "x".repeat(256 << 10) } }), /256 KiB/);
  });
});

test("spreadsheets", async (t) => {
  const { shop, run } = await capped(t);
  const add = (name, contents) => run("source", "add", "spreadsheet", shop.save(name, contents));
  const ods = (rows) => {
    const parts = unzip(workbook("stock.ods"));
    const sheet = `<table:table table:name="A">${rows}</table:table>`;
    return zip({
      ...parts,
      "content.xml": String(parts["content.xml"]).replace(/<table:table .*<\/table:table>/s, sheet),
    });
  };
  const repeated = (rows, columns, text) =>
    ods(
      `<table:table-row table:number-rows-repeated="${rows}">
      <table:table-cell table:number-columns-repeated="${columns}" office:value-type="string"><text:p>${text}</text:p></table:table-cell>
    </table:table-row>`.replace(/>\s+</g, "><"),
    );
  await t.test("10 million cells in an .ods", () => {
    assertRefused(add("many.ods", repeated(10_001, 1000, "x")), /10 million/);
  });
  await t.test("256 MiB in an unpacked .ods", SLOW, () => {
    assertRefused(add("large.ods", ods(" ".repeat(256 << 20))), /256 MiB/);
  });
  await t.test("256 MiB in an .ods, once its repeated cells are written out", () => {
    assertRefused(add("down.ods", repeated(100_000, 1, "x".repeat(10_000))), /256 MiB/);
    assertRefused(add("across.ods", repeated(1, 1000, "x".repeat(1_000_000))), /256 MiB/);
  });
  await t.test("1,000 columns, when a row has millions", SLOW, () => {
    assertRefused(add("wide.csv", `a,b\n1,2\n${"1,".repeat(7 << 20)}\n`), /1,?000 columns/);
  });
  await t.test("16 MiB in a row", SLOW, () => {
    appendFileSync(shop.save("long.csv", "a,b\n1,"), Buffer.alloc(16 << 20, "x"));
    assertRefused(run("source", "add", "spreadsheet", "long.csv"), /16 MiB/);
  });
});

test("100,000 pages in a folder of documents", SLOW, async (t) => {
  const { shop, run } = await capped(t);
  for (let folder = 0; folder < 11; folder++) {
    const first = shop.save(`pages/${folder}/0.md`, "# A page\n");
    for (let at = 1; at < 9091; at++) linkSync(first, join(first, `../${at}.md`));
  }
  assertRefused(run("source", "add", "documents", "pages"), /100,?000/);
});

test("100 access rules", SLOW, async (t) => {
  const { run } = await capped(t);
  const add = (at) => run("rules", "add", "--range", `192.0.2.${at}/32`);
  for (let at = 0; at < 100; at++) assert.ok(hasSucceeded(add(at)));
  assertRefused(add(100), /\b100\b/);
});

test("a server and its relay", async (t) => {
  const { shop } = await capped(t);
  const server = await Serving.start(t, shop);
  const device = await Device.enrol(server);
  const relay = await Serving.start(t, shop, [], ["relay", "--api", server.url, `--root=${device.root}`]);
  for (const { pid } of [server, relay]) cap(pid);
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const signed = (options) => send(server.url, device.sign(`${server.url}/mcp`, ping, options));

  await t.test("16 to 128 characters in a nonce", async () => {
    for (const length of [16, 128]) assert.equal((await signed({ nonce: "n".repeat(length) })).status, 200);
    for (const length of [15, 129])
      assert.match((await signed({ nonce: "n".repeat(length) })).text, /signature_invalid.*nonce/);
  });
  await t.test("60 s between the clocks", async () => {
    // Time that passes on the way makes an old signature older, but would bring an early one within the limit.
    for (const shift of [-61, 3600]) {
      const alter = (parameters) => parameters.replace(/(?<=created=)\d+/, (now) => Number(now) + shift);
      assert.match((await signed({ alter })).text, /clock_skew/);
    }
  });
  await t.test("200 tokens an hour", SLOW, async () => {
    const session = await server.session();
    for (let made = 0; made < 200; made++) await session.mint();
    const { status, text } = await session.post(CLIENTS, { clientName: "Agent", caps: READING });
    assert.equal(status, 429);
    assert.match(text, /200 tokens/);
  });
  await t.test("1 MiB in a body at a relay", async () => {
    const agent = relay.as(shop.access.token);
    assert.equal((await agent.post("/mcp", ping.padEnd(1 << 20))).status, 200);
    const { status, text } = await agent.post("/mcp", "", { headers: { "content-length": (1 << 20) + 1 } });
    assert.equal(status, 413);
    assert.match(text, /1 MiB|1,?024 KiB|1,?048,?576/);
  });
});
