import type { Problem } from "../bindings/Problem";
import { asProblem } from "./action.svelte";

/** Something that a screen reads, and may read again. A failure keeps the last good value. */
export class Reading<T> {
  value: T | null = $state.raw(null);
  problem: Problem | null = $state.raw(null);
  busy: boolean = $state(false);
  #asked = 0;
  #shown = 0;

  async load(read: Promise<T>): Promise<void> {
    const turn = ++this.#asked;
    this.busy = true;
    const result = await read.then((value) => ({ value }), asProblem);
    // Replies can overtake each other.
    if (turn < this.#shown) return;
    this.#shown = turn;
    this.busy = turn < this.#asked;
    [this.value, this.problem] = "value" in result ? [result.value, null] : [this.value, result];
  }
}
