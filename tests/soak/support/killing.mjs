// Killing Keylend at moments that are spread over a piece of work, however fast the machine is.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
import { KEYLEND, sql } from "../../support/programs.mjs";
import { Dice, sized, Tally } from "./run.mjs";

/** A round in which the work ended first. It is not counted as a kill. */
const MISSED = "too late to kill";
const SPARE_ROUNDS = 200;

/**
 * Plays `round(strike, dice)` until `wanted` kills have been made, of which enough fell inside the work.
 *
 * A round begins its work and calls `strike({ ended, kill })`, which resolves with whether it cut the work short. It
 * then checks what is left, and returns "before" if the work had left no trace, or else how far it got. The first round
 * is left to finish, to learn how long the work takes.
 */
export async function killRepeatedly(t, wanted, round) {
  const [dice, tally] = [Dice.for(t), new Tally()];
  const stages = new Set();
  let kills = 0;
  const isSpread = () => kills - tally.of("before") >= Math.ceil(wanted / 10) && stages.size >= sized(1, 2);
  let span;
  let wasCut;

  async function strike({ ended, kill }) {
    const began = performance.now();
    let hasEnded = false;
    const end = ended.then(
      () => (hasEnded = true),
      () => {},
    );
    if (span === undefined) {
      await ended;
      span = performance.now() - began;
    } else {
      // Work starts with reading and ends with writing, so later moments are picked more often.
      const moment = began + dice.fraction() ** 0.7 * span;
      // A timer is only good to a millisecond or two.
      if (moment - began > 3) await sleep(moment - began - 2);
      while (performance.now() < moment) await turn();
    }
    await kill();
    await end;
    wasCut = !hasEnded;
    // This settles where about one round in six is too late, so that the last moments are reached too.
    span *= wasCut ? 1.02 : 0.9;
    return wasCut;
  }

  try {
    for (let played = 0; kills < wanted || !isSpread(); played += 1) {
      assert.ok(played < wanted * 2 + SPARE_ROUNDS, "the kills did not spread over the work");
      const moment = await round(strike, dice);
      if (played > 0) tally.add(wasCut ? moment : MISSED);
      if (!wasCut) continue;
      kills += 1;
      stages.add(moment);
    }
  } finally {
    t.diagnostic(`${kills} kills (${tally})`);
  }
}

/** A command, as work for `strike`. */
export function command(scratch, words) {
  const child = spawn(KEYLEND, words.split(" "), { cwd: scratch.home, env: scratch.env, stdio: "ignore" });
  const closed = once(child, "close");
  const ended = closed.then(([status]) => assert.equal(status, 0));
  async function kill() {
    child.kill("SIGKILL");
    const [status, signal] = await closed;
    assert.ok(status === 0 || signal === "SIGKILL", `${words} failed by itself, with ${status ?? signal}`);
  }
  return { ended, kill };
}

/** A call, as work for `strike`. */
export function call(wire, tool, input) {
  const kill = async () => assert.equal(await wire.kill("SIGKILL"), null, "the gate ended by itself");
  return { ended: wire.call(tool, input), kill };
}

export function assertSound(state) {
  for (const path of ["state.db", "activity.db"].map((name) => join(state, name)).filter(existsSync)) {
    assert.deepEqual(sql(path, "PRAGMA integrity_check"), [{ integrity_check: "ok" }], path);
  }
}
