// Times Keylend beside its peers in one run, and fails if it misses a target. A workload's `targets` say how many times
// better than the best peer Keylend must be.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Contest } from "./compare/contest.mjs";
import { goOffline } from "./compare/offline.mjs";
import { buildProbe, PEERS } from "./compare/programs.mjs";
import { report } from "./compare/report.mjs";
import * as postgres from "./postgres.mjs";
import * as relay from "./relay.mjs";
import * as db from "./sqlite.mjs";

const WORKLOADS = { relay, db, postgres };

// It has options and tables of its own.
if (process.argv[2] === "http") {
  const args = [join(import.meta.dirname, "http.mjs"), ...process.argv.slice(3)];
  process.exit(spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1);
}

const options = { seconds: { type: "string" }, sockets: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.length !== 1 || !Object.hasOwn(WORKLOADS, positionals[0]) || values.seconds <= 0) {
  console.error(
    `Usage: cargo xtask bench compare ${Object.keys(WORKLOADS).join("|")}|http [--seconds FOR_EACH_PHASE] [--sockets]`,
  );
  process.exit(2);
}
const workload = WORKLOADS[positionals[0]];

buildProbe();
const peers = Object.fromEntries(workload.peers.map((name) => [name, PEERS[name]()]));
goOffline();

const contest = new Contest(values.seconds ?? workload.seconds ?? 1, values.sockets);
try {
  await workload.run(contest, peers);
} finally {
  await contest.scratch.close();
}
if (!report(contest.rows, workload)) process.exitCode = 1;
