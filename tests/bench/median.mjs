import { readFileSync } from "node:fs";

/** Runs `work` for about a second, and at least five times. A number that it returns stands for its time. */
export async function medianMs(work) {
  const [times, deadline] = [[], performance.now() + 1000];
  while (times.length < 5 || (times.length < 101 && performance.now() < deadline)) {
    const started = performance.now();
    const reported = await work();
    times.push(typeof reported === "number" ? reported : performance.now() - started);
  }
  return Number(times.sort((a, b) => a - b)[times.length >> 1].toPrecision(2));
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}

export const peakMiB = (pid) =>
  Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);
