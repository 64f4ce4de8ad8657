import { on } from "svelte/events";

const DELAY_MS = 1000;

/** Approving works only after one second of attention, so that a click or key meant for something else can't do it. */
export class Arming {
  armed: boolean = $state(false);
  #timer: number | undefined;

  /** Returns the function that stops it. */
  start(): () => void {
    const listeners = [
      on(window, "focus", () => this.restart()),
      on(window, "blur", () => this.#disarm()),
      on(window, "keydown", (event) => event.repeat && this.restart(), { capture: true }),
    ];
    this.restart();
    return () => {
      listeners.forEach((remove) => remove());
      clearTimeout(this.#timer);
    };
  }

  restart(): void {
    this.#disarm();
    if (document.hasFocus()) this.#timer = window.setTimeout(() => (this.armed = true), DELAY_MS);
  }

  #disarm(): void {
    clearTimeout(this.#timer);
    this.armed = false;
  }
}
