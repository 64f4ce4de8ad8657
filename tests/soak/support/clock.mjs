// A clock that can be set either way.

import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 365 * 86_400];

/**
 * For programs that `scratch` starts from now on. Returns a function that sets their clock so many seconds from the real
 * one. Their timers don't notice, as on Linux after a sleep, unless they are to move `withTimers`.
 */
export function fakeClock(scratch, { withTimers = false } = {}) {
  const file = join(scratch.home, "clock");
  function set(seconds) {
    writeFileSync(`${file}.new`, `${seconds < 0 ? "" : "+"}${Math.round(seconds)}`);
    renameSync(`${file}.new`, file);
  }
  set(0);
  Object.assign(scratch.env, {
    LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: "1",
    NO_FAKE_STAT: "1",
    ...(!withTimers && { FAKETIME_DONT_FAKE_MONOTONIC: "1" }),
  });
  return set;
}
