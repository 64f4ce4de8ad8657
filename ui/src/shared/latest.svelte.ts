import { untrack } from "svelte";
import { Reading } from "./reading.svelte";

/**
 * Reads again whenever something that `prepare` looked at changes, for as long as the component that asks is shown.
 * One read runs at a time and only the newest waits, so typing or a busy AI app can't pile up slow ones.
 */
export function watchLatest<T>(prepare: () => (() => Promise<T>) | null): Reading<T> {
  const reading = new Reading<T>();
  let waiting: (() => Promise<T>) | null = null;

  async function drain(): Promise<void> {
    while (waiting && !reading.busy) {
      const read = waiting;
      waiting = null;
      await reading.load(read());
    }
  }

  $effect(() => {
    waiting = prepare();
    void untrack(drain);
    return () => (waiting = null);
  });
  return reading;
}
