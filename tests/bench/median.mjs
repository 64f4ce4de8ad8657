import { readFileSync } from "node:fs";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs `work` for about a second, and at least five times. A number that it returns stands for its time. */
export async function medianMs(work) {
  const [times, deadline] = [[], performance.now() + 1000];
  while (times.length < 5 || (times.length < 101 && performance.now() < deadline)) {
    const started = performance.now();
    const reported = await work();
    times.push(typeof reported === "number" ? reported : performance.now() - started);
  }
  return Number(median(times).toPrecision(2));
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}

export const peakMiB = (pid) =>
  Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);

/** Runs each of `works` in turn, `rounds` times, so that a busy moment falls on all alike. Gives percentiles in ms. */
export async function interleaved(works, rounds) {
  const times = Object.fromEntries(Object.keys(works).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(works)) {
      const started = performance.now();
      await work(round);
      times[name].push(performance.now() - started);
    }
  }
  return percentiles(times);
}

/** Of each named list of times. */
export function percentiles(times) {
  const at = (sorted, share) => Number(sorted[Math.floor(sorted.length * share)].toPrecision(3));
  const row = (sorted) => ({ p50: at(sorted, 0.5), p95: at(sorted, 0.95) });
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, row(all.sort((a, b) => a - b))]));
}

/** The same numbers from 0 to 1 at every run. */
export function seededRandom(seed = 1) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}
