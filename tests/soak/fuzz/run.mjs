// Seeded rounds of made-up input. KEYLEND_SEED chooses other input, and KEYLEND_SOAK=1 goes on for longer.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { inspect } from "node:util";
import { IS_LONG, SEED } from "../support/run.mjs";

const SOAK_MS = 8000;
/** Only a hang takes this long. */
const PATIENCE_MS = 90_000;

const REFUSAL = /refused|error|invalid|unreadable|unavailable|status 4|closed|dropped|nothing/;

export class Random {
  #name;
  #draws = 0;

  constructor(name) {
    this.#name = name;
  }

  /** From 0 up to, but not including, `bound`. */
  below(bound) {
    return createHash("sha256").update(`${this.#name}/${this.#draws++}`).digest().readUInt32BE() % bound;
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Between `least` and `most` results of `make`, which is given each one's index. */
  some(least, most, make) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, at) => make(at));
  }
}

/**
 * Gives `check` one input after another from `make`: `rounds` of them, and in a soak as many more as fit in its time.
 * `check` resolves with a word for what happened, and those words are counted.
 */
export async function fuzz(t, rounds, make, check) {
  const counts = new Map();
  const end = Date.now() + (IS_LONG ? SOAK_MS : 0);
  let round = 0;
  for (; round < rounds || (IS_LONG && Date.now() < end); round++) {
    const input = make(new Random(`${SEED}/${t.name}/${round}`), round);
    try {
      const outcome = await unlessHung(check(input, round));
      counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    } catch (cause) {
      throw new Error(`KEYLEND_SEED=${SEED}, round ${round}: ${cause.message}\nInput: ${shown(input)}`, { cause });
    }
  }
  const tally = [...counts].sort(([, a], [, b]) => b - a).map(([outcome, count]) => `${count} ${outcome}`);
  t.diagnostic(`${round} inputs from seed ${SEED}: ${tally.join(", ")}`);
  assert.ok(![...counts.keys()].every((outcome) => REFUSAL.test(outcome)), "nothing got past the first check");
}

function unlessHung(work) {
  let timer;
  const hung = new Promise((_, reject) => (timer = setTimeout(reject, PATIENCE_MS, new Error("It hung"))));
  return Promise.race([work, hung]).finally(() => clearTimeout(timer));
}

/** Bytes are shown as Latin-1, which loses none. */
function shown(input) {
  const plain = (value) => (Buffer.isBuffer(value) ? value.toString("latin1") : value);
  const isRecord = input.constructor === Object;
  const parts = isRecord && Object.fromEntries(Object.entries(input).map(([name, part]) => [name, plain(part)]));
  return inspect(parts || plain(input), { depth: null, maxStringLength: 20_000, breakLength: Infinity });
}

/** A panic on another thread leaves the process running, so only its error output tells. */
export function assertCalm(stderr) {
  assert.doesNotMatch(stderr, /panicked|overflowed its stack|memory allocation of/);
}

/** Whether a command succeeded. If it did not, it must have failed in the ordinary way and said why. */
export function hasSucceeded({ status, signal, stdout, stderr }) {
  assertCalm(stderr);
  assert.ok(status === 0 || status === 1, `It ended with ${signal ?? status}: ${stderr}`);
  assert.ok(status === 0 || (stdout + stderr).trim(), "It failed in silence");
  return status === 0;
}

/** The value, or undefined if these are not the bytes of one JSON document. */
export function parsed(bytes) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Buffer.from(bytes)));
  } catch {
    return undefined;
  }
}
