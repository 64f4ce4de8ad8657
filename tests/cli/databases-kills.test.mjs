// Whenever Keylend is killed, a change and its undo are both there, or neither is.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ALL,
  DELETE,
  INSERT,
  refused,
  SERVERS,
  sharedServers,
  Shop,
  TABLES,
  UPDATE,
} from "../support/databases/shop.mjs";
import { KEYLEND } from "../support/programs.mjs";

const SEED = Number(process.env.KEYLEND_TEST_SEED ?? 1);
const ROUNDS = Number(process.env.KEYLEND_TEST_ROUNDS ?? 6);
const TWINS = "CREATE TABLE visits (who VARCHAR(9)); INSERT INTO visits VALUES ('Ana'), ('Bo');";
const ADD_TWIN = { insert: { into: "visits", rows: [{ who: "Ana" }] } };
const MAKE_TWIN = { update: { table: "visits", set: { who: "Ana" }, where: { who: "Bo" } } };

const shared = sharedServers();

/** One in each equal part of a little more than `longest`, so that a few cover all of it. */
function* delays(longest) {
  for (let round = 0, state = SEED; round < ROUNDS; round++) {
    state = (state * 48271 + 11) % 2147483647;
    yield ((round + (state % 1000) / 1000) / ROUNDS) * longest * 1.2;
  }
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function startUndo(shop, id) {
  const child = spawn(KEYLEND, ["undo", `${id}`, "--yes"], { env: shop.env, stdio: "ignore" });
  const closed = once(child, "close");
  return { closed, kill: () => (child.kill("SIGKILL"), closed) };
}

for (const engine of ALL) {
  for (const [name, query] of [
    ["an approved delete", DELETE],
    ["an insert", INSERT],
  ]) {
    test(`${engine}: killed at any moment of ${name}`, async (t) => {
      const shop = await Shop.for(t, shared(engine));
      const [before, fates] = [shop.dump(), []];
      /** Resolves as the writing is about to start. */
      const begin = async () => {
        const agent = await shop.agent();
        await agent.call("db_get_database");
        const approved = new Promise((resolve) => (shop.desk.decide = () => (resolve(), "approve")));
        const ended = agent.query(query).catch(() => {});
        if (query === DELETE) await approved;
        return { agent, ended };
      };
      const first = await begin();
      const longest = await timed(() => first.ended);
      await first.agent.kill();
      assert.equal(await shop.settledTo(before), "undone");
      for (const delay of delays(longest)) {
        const { agent } = await begin();
        await sleep(delay);
        await agent.kill();
        await shop.quiet();
        fates.push(await shop.settledTo(before));
      }
      t.diagnostic(`seed ${SEED}: ${fates}`);
    });
  }

  test(`${engine}: killed at any moment of an undo`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    const [before, fates] = [shop.dump(), []];
    const begin = async (query) => {
      const agent = await shop.agent();
      await agent.query(query);
      await agent.kill();
      return startUndo(shop, (await shop.undoable())[0]);
    };
    const { closed } = await begin(DELETE);
    for (const delay of delays(await timed(() => closed))) {
      const undo = await begin(fates.length % 2 ? DELETE : INSERT);
      await sleep(delay);
      await undo.kill();
      await shop.quiet();
      fates.push(await shop.settledTo(before));
    }
    t.diagnostic(`seed ${SEED}: ${fates}`);
  });
}

for (const engine of SERVERS) {
  const proxied = (t) => Shop.for(t, shared(engine), { setUp: TABLES + TWINS, proxied: true });

  async function killAt(shop, held, query) {
    const [agent, holding] = [await shop.agent(), shop.proxy.hold(held)];
    agent.query(query).catch(() => {});
    const hold = await holding;
    await agent.kill();
    return hold;
  }

  async function cut(shop) {
    shop.proxy.cut();
    await shop.quiet();
  }

  for (const [held, fate] of [
    ["commit", "untouched"],
    ["answer", "undone"],
  ]) {
    test(`${engine}: killed while a change's ${held} is on its way`, async (t) => {
      const shop = await proxied(t);
      const before = shop.dump();
      for (const query of [DELETE, UPDATE, INSERT, MAKE_TWIN, ADD_TWIN]) {
        await killAt(shop, held, query);
        await cut(shop);
        assert.equal(await shop.settledTo(before), fate, JSON.stringify(query));
      }
    });
  }

  for (const [held, fate] of [
    ["commit", "undone"],
    ["answer", "untouched"],
  ]) {
    test(`${engine}: killed while an undo's ${held} is on its way`, async (t) => {
      const shop = await proxied(t);
      const before = shop.dump();
      for (const query of [DELETE, INSERT, ADD_TWIN]) {
        const agent = await shop.agent();
        await agent.query(query);
        await agent.kill();
        const [[id], holding] = [await shop.undoable(), shop.proxy.hold(held)];
        const undo = startUndo(shop, id);
        await holding;
        await undo.kill();
        await cut(shop);
        assert.equal(await shop.settledTo(before), fate, JSON.stringify(query));
        assert.equal((await shop.jsonAsync("activity")).find((line) => line.id === id).undo, "undone");
      }
    });
  }

  test(`${engine}: a commit that arrives long after the kill still gets its undo`, async (t) => {
    const shop = await proxied(t);
    const before = shop.dump();
    const { deliver } = await killAt(shop, "commit", INSERT);
    const [{ id, undo }] = await shop.jsonAsync("activity", { env: { SHOP_PASSWORD: "wrong, so it can't look" } });
    assert.equal(undo, null);
    refused(await shop.undo(id), /can't yet tell/);
    await deliver();
    assert.equal(await shop.settledTo(before), "undone");
  });
}
