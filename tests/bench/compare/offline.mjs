// A network with only loopback on it, so that no peer can call out.

import { spawnSync } from "node:child_process";

// Nobody is mapped to root: Postgres refuses that user, and there would be no other to change to.
const AS_USER = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
const UNSHARE = [...AS_USER, "--net", "sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"];

/** Runs this script again in such a network, and exits as it does. Returns if already there, or if there is none. */
export function goOffline() {
  if (process.env.KEYLEND_BENCH_OFFLINE) return;
  if (spawnSync("unshare", [...UNSHARE, "true"]).status !== 0) {
    return console.log("This system allows no private network, so the peers are not kept offline.");
  }
  const env = { ...process.env, KEYLEND_BENCH_OFFLINE: "1" };
  process.exit(spawnSync("unshare", [...UNSHARE, ...process.argv], { env, stdio: "inherit" }).status ?? 1);
}
