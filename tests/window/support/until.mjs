import { setTimeout as sleep } from "node:timers/promises";

/** Only a broken run waits this long, so it can be generous to a busy machine. */
const PATIENCE_MS = 90_000;

/** Resolves with the first truthy result of `probe`. A probe that throws is tried again. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  let cause;
  while (Date.now() < deadline) {
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    await sleep(50);
  }
  throw new Error(`Gave up waiting for ${what}${cause ? `. ${cause.message}` : ""}`, { cause });
}
