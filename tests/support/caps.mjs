// A cap on a program's memory and processor time, which ends it if a limit of its own does not hold.

import { execFileSync } from "node:child_process";

/** Options of `prlimit`. */
export const CAPS = [`--data=${512 << 20}`, "--cpu=120", "--core=0"];

/** Caps a program that is already running. */
export const cap = (pid) => execFileSync("prlimit", [...CAPS, `--pid=${pid}`]);
