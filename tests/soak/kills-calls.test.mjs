// Killed during a call or an undo: nothing runs twice or unapproved, and History has all that ran.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Shop } from "../support/databases/shop.mjs";
import { Host, saying, until } from "../support/servers/host.mjs";
import { assertSound, call, command, killRepeatedly } from "./support/killing.mjs";
import { sized } from "./support/run.mjs";

const ROWS = Array.from({ length: 300 }, (_, at) => [at + 1, `item ${at + 1}`, at % 3]);
// The table has no key, so an insert that ran twice would show.
const INSERT = { insert: { into: "items", rows: [{ id: 900, name: "new", shelf: 1 }] } };
const CHANGES = [
  INSERT,
  { update: { table: "items", set: { name: "moved" }, where: { shelf: 1 } } },
  { delete: { from: "items", where: { shelf: 2 } } },
];

const SHOPS = {
  "a database": (t) => {
    const values = ROWS.map(([id, name, shelf]) => `(${id}, '${name}', ${shelf})`);
    const setUp = `CREATE TABLE items (id INTEGER, name TEXT, shelf INTEGER); INSERT INTO items VALUES ${values};`;
    return Shop.for(t, undefined, { setUp });
  },
  "a CSV file": async (t) => {
    const shop = await Shop.bare(t);
    const path = join(shop.home, "items.csv");
    writeFileSync(path, `id,name,shelf\n${ROWS.join("\n")}\n`);
    shop.json("source add spreadsheet items.csv --name shop");
    shop.database = { dump: () => readFileSync(path, "utf8") };
    return shop;
  },
};

/** Also learns what each change leaves when it runs once, undisturbed. */
async function open(t, kind) {
  const shop = await SHOPS[kind](t);
  const { id } = shop.token("--preset write");
  const startGate = () => shop.serve(`mcp --client ${id}`);
  const [before, after, gate] = [shop.dump(), new Map(), await startGate()];
  for (const change of CHANGES) {
    await gate.query(change);
    after.set(change, shop.dump());
    assert.equal(await shop.settledTo(before), "undone");
  }
  return { shop, startGate, gate, before, after };
}

test("killed while a server's tool is being approved", async (t) => {
  const host = await Host.for(t);
  const server = await host.add({ on: { erase: () => sleep(2, saying("erased")) } });
  const { id } = host.token("--preset write");
  const approved = new Set();
  let rounds = 0;

  await killRepeatedly(t, sized(4, 200), async (strike, dice) => {
    const note = `note-${++rounds}-`;
    const decision = rounds === 1 ? "approve" : dice.pick(["approve", "approve", "approve", "decline"]);
    host.window.decide = async (prompt) => {
      await sleep(2);
      // A killed gate's question may still arrive, and is not this round's.
      if (!JSON.stringify(prompt.arguments).includes(note)) return "decline";
      if (decision === "approve") approved.add(note);
      return decision;
    };
    const gate = await host.serve(`mcp --client ${id}`);
    await gate.call("notes_read", {});
    await strike(call(gate, "notes_erase", { note }));
    await until("the server to have read all that was sent", () => server.running.length === 0);

    const erased = server.got("tools/call").flatMap(({ params }) => params.arguments?.note ?? []);
    assert.deepEqual(erased, [...new Set(erased)], "a call ran twice");
    assert.deepEqual(
      erased.filter((it) => !approved.has(it)),
      [],
      "a call ran unapproved",
    );
    const lines = host.json("activity --limit 5").filter((line) => line.arguments?.includes(note));
    const outcomes = lines.map(({ outcome }) => outcome).join();
    assert.match(outcomes, erased.includes(note) ? /^(approved|unknown)$/ : /^(|declined|withdrawn|unknown)$/);
    return outcomes ? `${outcomes} and ${erased.includes(note) ? "run" : "not run"}` : "before";
  });
  assertSound(host.state);
});

for (const kind of Object.keys(SHOPS)) {
  test(`killed while writing to ${kind}`, async (t) => {
    const { shop, startGate, before, after } = await open(t, kind);
    let rounds = 0;
    await killRepeatedly(t, sized(3, 150), async (strike, dice) => {
      const change = dice.pick(CHANGES);
      const [[newest], gate] = [shop.json("activity --limit 1"), await startGate()];
      await gate.call("db_get_database", { id: "shop" });
      // Only now, since a killed gate's question may still have been on its way.
      const decision = ++rounds > 1 && dice.below(4) === 0 ? "decline" : "approve";
      let isApproved = false;
      shop.desk.decide = async () => {
        await sleep(2);
        isApproved = decision === "approve";
        return decision;
      };
      const work = call(gate, "db_run_query", { id: "shop", query: change });
      const reply = (await strike(work)) ? "" : await work.ended;

      const lines = shop.json("activity --limit 5").filter(({ id, tool }) => id > newest.id && tool === "db_run_query");
      const outcomes = lines.map(({ outcome }) => outcome).join();
      const left = shop.dump();
      if (left === before) {
        assert.match(outcomes, /^(|declined|withdrawn|unknown|failed)$/);
        assert.ok(!reply.startsWith("{"), "it was said to be done");
      } else {
        assert.equal(left, after.get(change), "half a change, or more than one");
        assert.ok(isApproved || change === INSERT, "it ran unapproved");
        assert.match(outcomes, /^(done|approved|unknown)$/);
      }
      await shop.settledTo(before);
      return outcomes ? `${outcomes} and ${left === before ? "not made" : "made"}` : "before";
    });
    assertSound(shop.state);
  });

  test(`killed while undoing a change to ${kind}`, async (t) => {
    const { shop, gate, before, after } = await open(t, kind);
    const files = () => [readdirSync(shop.home), readdirSync(join(shop.state, "undo"), { recursive: true })].join();
    await killRepeatedly(t, sized(3, 100), async (strike, dice) => {
      const change = dice.pick(CHANGES);
      await gate.query(change);
      const [[id], filesBefore] = [await shop.undoable(), files()];
      await strike(command(shop, `undo ${id} --yes`));
      const [filesLeft, left] = [files(), shop.dump()];
      assert.ok([before, after.get(change)].includes(left), "half an undo");
      await shop.settledTo(before);
      assert.equal(shop.json("activity --limit 5").find((line) => line.id === id).undo, "undone");
      if (left === before) return "put back";
      return filesLeft === filesBefore ? "before" : "begun";
    });
    assertSound(shop.state);
  });
}
