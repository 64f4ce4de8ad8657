// AI apps that call without a break, and what each of their calls was entitled to when it began.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "../../support/programs.mjs";
import { until } from "../../window/support/until.mjs";
import { Dice, Tally } from "./run.mjs";

export const VISITS = "PRAGMA journal_mode = WAL; CREATE TABLE visits (mark TEXT)";
export const [EVERYTHING, READING, NOTHING] = [["read", "write"], ["read"], []];
const REFUSAL = /^(capability_missing|session_frozen|token_revoked|not_found):|^-32602 No such tool/;
const LONGEST_REST_MS = 120;

export class Crowd {
  tally = new Tally();
  #faults = [];
  #written = [];
  #loops = [];
  #isOver = false;

  constructor(scratch) {
    this.scratch = scratch;
  }

  /** Starts `count` gates on the token `id`. Returns a function with which to change what that token allows. */
  async join(id, count) {
    const gates = await Promise.all(Array.from({ length: count }, () => this.scratch.serve(`mcp --client ${id}`)));
    const token = { terms: { allows: EVERYTHING, tried: new Set() } };
    for (const gate of gates) {
      const name = `gate ${this.#loops.length}`;
      this.#loops.push(this.#keepCalling(name, gate, token).catch((error) => this.#faults.push(error.message)));
    }
    return async (what, allows, change) => {
      // While the change is under way, either answer is right.
      token.terms = undefined;
      await change();
      const terms = (token.terms = { what, allows, tried: new Set() });
      this.tally.add("changes of access");
      await until(`every gate to call after ${what}`, () => terms.tried.size === count * 2 || this.#faults.length);
      assert.deepEqual(this.#faults, []);
    };
  }

  async #keepCalling(name, gate, token) {
    const dice = new Dice(name);
    for (let turn = 0; !this.#isOver; turn += 1) {
      const [terms, verb, mark] = [token.terms, EVERYTHING[turn % 2], `${name} call ${turn}`];
      const read = { select: { from: "visits", limit: 1 } };
      const answer = await gate.query(verb === "read" ? read : { insert: { into: "visits", rows: [{ mark }] } }, "log");
      const outcome = answer.startsWith("{") ? "done" : REFUSAL.test(answer) ? "refused" : "busy";
      if (outcome === "done" && verb === "write") this.#written.push(mark);
      this.tally.add(`calls ${outcome}`);

      if (outcome === "busy") {
        assert.match(answer, /^database_busy:/, `${mark}: ${answer}`);
        assert.ok(!terms || terms !== token.terms || terms.allows.includes(verb), `${mark} reached the database`);
      } else if (terms && terms === token.terms) {
        assert.equal(outcome, terms.allows.includes(verb) ? "done" : "refused", `${mark}, ${terms.what}: ${answer}`);
        terms.tried.add(`${name} ${verb}`);
      }
      await sleep(dice.below(LONGEST_REST_MS));
    }
  }

  async stop() {
    this.#isOver = true;
    await Promise.all(this.#loops);
  }

  /** That the database at `path` holds each write that was said to be done, once, and no other. */
  assertHonest(path) {
    assert.deepEqual(this.#faults, []);
    const marks = sql(path, "SELECT mark FROM visits").map(({ mark }) => mark);
    assert.deepEqual(marks.sort(), this.#written.sort());
    return marks.length;
  }
}
