// The clock jumps, and the computer sleeps.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ANA, DELETE, INSERT, READ, Shop, until, UPDATE } from "../support/databases/shop.mjs";
import { sql } from "../support/programs.mjs";
import { DAY, fakeClock, HOUR, MINUTE, YEAR } from "./support/clock.mjs";
import { Dice, IS_LONG, sized, Tally } from "./support/run.mjs";

/** Files get the real time, so with a clock ahead of that, one that is being written would look old and be swept. */
const START = -20 * YEAR;

async function open(t, clock) {
  const shop = await Shop.for(t);
  const set = fakeClock(shop, clock);
  const setClock = (seconds) => set(START + seconds);
  setClock(0);
  const { id } = shop.token("--preset write --days 1");
  const gate = await shop.serve(`mcp --client ${id}`);
  async function sleepUntil(seconds, meanwhile) {
    // In a real sleep the owner's command stops too. Here it goes on, so the gate must be holding no lock.
    await until("a stop between writes", () => {
      process.kill(gate.pid, "SIGSTOP");
      try {
        return ["state.db", "activity.db"].map((name) => sql(join(shop.state, name), "BEGIN IMMEDIATE; COMMIT"));
      } catch (locked) {
        process.kill(gate.pid, "SIGCONT");
        throw locked;
      }
    });
    setClock(seconds);
    await meanwhile?.();
    process.kill(gate.pid, "SIGCONT");
  }
  return { shop, setClock, id, gate, sleepUntil, before: shop.dump() };
}

/** Sends a delete. Resolves once it is on the desk, with its `reply` and a way to `answer` it. Later ones are declined. */
async function asking(shop, gate) {
  let answer;
  shop.desk.decide = () => (answer ? "decline" : new Promise((resolve) => (answer = resolve)));
  const reply = gate.query(DELETE);
  await until("the question", () => answer);
  return { reply, answer };
}

describe("time", { concurrency: 3 }, () => {
  test("wherever the clock jumps, renewing mends access, revoked stays revoked, and History keeps its order", async (t) => {
    const [dice, tally, { shop, setClock, id, gate, before }] = [Dice.for(t), new Tally(), await open(t)];
    const revoked = shop.token();
    const outcast = await shop.serve(`mcp --client ${revoked.id}`);
    shop.json(`mcp clients revoke ${revoked.id} --yes`);
    let changes = 0;
    for (let now = 0; changes < sized(2, 60); changes += 1) {
      const jump =
        (changes % 2 && now < 15 * YEAR ? 1 : -1) *
        dice.pick([MINUTE, HOUR, 2 * DAY, 40 * DAY, YEAR].slice(changes < 2 ? 2 : 0));
      setClock((now += jump));
      const answer = await gate.query(READ);
      if (answer !== ANA || jump > DAY) assert.match(answer, /^token_expired:.*renew/, `after ${jump} s: ${answer}`);
      tally.add(`${jump > 0 ? "forward" : "back"} and ${answer === ANA ? "live" : "ended"}`);
      assert.match(await outcast.query(READ), /No such tool/);

      shop.json(`mcp clients renew ${id}`);
      assert.match(await gate.query(dice.pick([DELETE, INSERT, UPDATE])), /^\{/);
      const newest = shop.json("activity --limit 3");
      assert.equal(newest.find(({ tokenId }) => tokenId === id).undo, "available", JSON.stringify(newest));
      assert.equal(await shop.settledTo(before), "undone");
    }
    const lines = shop.json("activity --limit 1000").filter((line) => /insert|update|delete/.test(line.arguments));
    assert.equal(lines.filter(({ tool }) => tool === "db_run_query").length, changes);
    t.diagnostic(`${changes} jumps (${tally})`);
  });

  test("access that was renewed while the clock was a year fast does not last that year", async (t) => {
    const { shop, setClock, id, gate } = await open(t);
    setClock(YEAR);
    shop.json(`mcp clients renew ${id}`);
    setClock(0);
    await gate.query(READ);
    setClock(31 * DAY);
    assert.match(await gate.query(READ), /^token_expired:/);
  });

  test("after a short sleep, a question that was up can still be answered", async (t) => {
    const { shop, gate, sleepUntil, before } = await open(t);
    const { reply, answer } = await asking(shop, gate);
    await sleepUntil(MINUTE / 6);
    answer("approve");
    assert.match(await reply, /"deleted":2/);
    assert.equal(await shop.settledTo(before), "undone");
  });

  for (const [title, wake] of [
    ["a yes to a question from hours before the sleep runs nothing", ({ sleepUntil }) => sleepUntil(5 * HOUR)],
    [
      "access that was revoked during a sleep runs nothing, even with a yes",
      ({ shop, id, sleepUntil }) => sleepUntil(1, () => shop.json(`mcp clients revoke ${id} --yes`)),
    ],
    ["access that ended during a sleep runs nothing, even with a yes", ({ sleepUntil }) => sleepUntil(2 * DAY)],
  ]) {
    test(title, async (t) => {
      const rig = await open(t);
      const { reply, answer } = await asking(rig.shop, rig.gate);
      await wake(rig);
      answer("approve");
      assert.doesNotMatch(await reply, /"deleted"/);
      assert.equal(await rig.shop.settledTo(rig.before), "untouched");
    });
  }

  // The ticket comes after 45 s. Only a long run waits for that, and so can leave the timers alone.
  for (const [way, seconds] of [["a sleep", 5 * HOUR], ...(IS_LONG ? [["a jump back", -5 * HOUR]] : [])]) {
    test(`an approval that was not collected does not outlast ${way}`, async (t) => {
      const { shop, gate, setClock, sleepUntil, before } = await open(t, { withTimers: !IS_LONG });
      const { reply, answer } = await asking(shop, gate);
      if (!IS_LONG) setClock(MINUTE);
      await gate.request("ping");
      const [, confirm] = (await reply).match(/confirm "(.*?)"/);
      answer("approve");
      // By the end of a few calls, the gate has read the answer.
      for (let calls = 0; calls < 20; calls += 1) await gate.query(READ);
      await sleepUntil(seconds);
      assert.match(await gate.call("db_run_query", { id: "shop", query: DELETE, confirm }), /^approval_expired:/);
      assert.equal(await shop.settledTo(before), "untouched");
    });
  }
});
