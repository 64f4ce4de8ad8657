import { on } from "svelte/events";

const SIGNS_OF_USE = ["focus", "keydown", "pointerdown", "pointermove", "visibilitychange", "wheel"];
/** Each look reads the list of running programs. */
const LEAST_GAP_MS = 2000;
const PATIENCE_MS = 5 * 60 * 1000;

/** Decides when to look for what nothing announces, such as an AI app quitting. Left alone, it does no work. */
export class Lookout {
  readonly #look: () => void;
  #usedAt = performance.now();
  #lookedAt = performance.now();
  #next: number | undefined;
  #alarm: number | undefined;

  constructor(look: () => void) {
    this.#look = look;
  }

  /** Returns the function that stops it. */
  start(): () => void {
    const stops = SIGNS_OF_USE.map((sign) =>
      on(window, sign, () => {
        this.#usedAt = performance.now();
        this.lookAgain();
      }),
    );
    return () => {
      stops.forEach((stop) => stop());
      [this.#next, this.#alarm].forEach(clearTimeout);
    };
  }

  /** Once, and not for a person who has long since gone away. */
  lookAgain(): void {
    const now = performance.now();
    if (this.#next !== undefined || now - this.#usedAt > PATIENCE_MS) return;
    const look = (): void => {
      [this.#next, this.#lookedAt] = [undefined, performance.now()];
      this.#look();
    };
    this.#next = window.setTimeout(look, this.#lookedAt + LEAST_GAP_MS - now);
  }

  /** In place of the moment given before. */
  lookAt(moment: number): void {
    clearTimeout(this.#alarm);
    this.#alarm = window.setTimeout(this.#look, moment - Date.now());
  }
}
