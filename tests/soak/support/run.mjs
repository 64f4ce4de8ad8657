// What every fault run has: a seed, a size, and counts to print.

import { createHash } from "node:crypto";

export const SEED = process.env.KEYLEND_SEED ?? "1";
export const IS_LONG = process.env.KEYLEND_SOAK === "1";
export const sized = (quick, long) => (IS_LONG ? long : quick);

export class Dice {
  #name;
  #throws = 0;

  /** Prints the seed with the result of the test `t`. */
  static for(t) {
    t.diagnostic(`KEYLEND_SEED=${SEED}`);
    return new Dice(t.name);
  }

  /** Dice with other names don't affect these, in whatever order they are thrown. */
  constructor(name) {
    this.#name = name;
  }

  fraction() {
    return createHash("sha256").update(`${SEED} ${this.#name} ${this.#throws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}

export class Tally {
  #counts = new Map();

  add(what) {
    this.#counts.set(what, this.of(what) + 1);
  }

  of(what) {
    return this.#counts.get(what) ?? 0;
  }

  toString() {
    return [...this.#counts.keys()]
      .sort()
      .map((what) => `${what}: ${this.of(what)}`)
      .join(", ");
  }
}
