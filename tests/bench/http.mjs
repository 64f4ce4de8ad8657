// Times `keylend serve` beside supergateway and DBHub on loopback, sets a device's signed calls against a bearer's,
// watches its memory over a million calls, and fails if it misses a target. Keylend runs as shipped: the token is
// checked and History is recorded on every call.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { availableParallelism, loadavg, networkInterfaces } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { KEYLEND, sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { goOffline } from "./compare/offline.mjs";
import { dbhubConfig } from "./compare/orders.mjs";
import { buildProbe, PEERS, PROBE } from "./compare/programs.mjs";
import { loadSigned, withDevice } from "./http/devices.mjs";
import { LEGACY, load, MODERN, post, toolCall, writeRequests } from "./http/load.mjs";
import * as report from "./http/report.mjs";
import { openSession, withServer } from "./http/servers.mjs";
import { ORDERS } from "./sqlite.mjs";

const DISTINCT_REQUESTS = 50_000;
const LONGEST_SOAK_SECONDS = 110;
// Node takes several seconds to compile its hot paths.
const WARM_UP = { native: 0.25, node: 1.5 };

const options = { seconds: { type: "string", default: "4" }, calls: { type: "string", default: "1000000" } };
const { values } = parseArgs({ options });
const [seconds, calls] = [Number(values.seconds), Number(values.calls)];
if (!(seconds > 0 && Number.isInteger(calls) && calls > 0)) {
  console.error("Usage: cargo xtask bench compare http [--seconds FOR_EACH_ROW] [--calls FOR_MEMORY]");
  process.exit(2);
}

const echo = (tool) => (n) => [tool, { text: `hello ${n} there` }, `hello ${n} there`];
const order = (id) => ({ id: "orders", query: { select: { from: "orders", where: { id } } } });
const describedRead = (n) => ["db_run_query", order(n), `ref-${n}-x`];
const sqlRead = (n) => ["execute_sql", { sql: `SELECT * FROM orders WHERE id = ${n}` }, `ref-${n}-x`];

buildProbe();
const [supergateway, dbhub] = [PEERS.supergateway(), PEERS.dbhub()];
goOffline();

const scratch = new Scratch();
Object.assign(scratch.env, { DO_NOT_TRACK: "1", LANG: "C.UTF-8" });
const orders = join(scratch.home, "orders.db");

/** `more(index, body)` gives a request's own headers. */
function prebuild(url, call, version, more) {
  return writeRequests(join(scratch.home, "requests.jsonl"), DISTINCT_REQUESTS, (index) => {
    const { headers, body, expected } = toolCall(index, call, version);
    return [post(url, { ...headers, ...more?.(index, body) }, body), ...expected];
  });
}

/** Of the first run, which lasts `warmUp` times as long, only the errors are kept. */
async function warmedUp(warmUp, run) {
  const first = await run(seconds * warmUp);
  const row = await run(seconds);
  return { ...row, errors: first.errors + row.errors, first_error: first.first_error ?? row.first_error };
}

function time(warmUp, url, ...requests) {
  const file = prebuild(url, ...requests);
  return warmedUp(warmUp, (seconds) => load(url, file, { seconds }));
}

const inBothEras = async (name, warmUp, url, call, more) => ({
  [`${name}, ${LEGACY}`]: await time(warmUp, url, call, LEGACY, more),
  [`${name}, ${MODERN}`]: await time(warmUp, url, call, MODERN, more),
});

const withKeylend = (work) => withServer(scratch, (port) => [KEYLEND, "serve", "--listen", `127.0.0.1:${port}`], work);

/**
 * Stateful and legacy is its best mode: in any other, it starts the server again for each call. A session for each
 * connection is no faster than one for all.
 */
function timeSupergateway() {
  const addresses = Object.values(networkInterfaces()).flat();
  if (!addresses.every(({ internal }) => internal)) {
    console.log("supergateway is skipped: it listens on every address, so it runs only in a private network.");
    return {};
  }
  const flags = ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"];
  const command = (port) => [...supergateway, "--stdio", `exec "${PROBE}" serve`, "--port", port, ...flags];
  return withServer(scratch, command, async ({ url }) => {
    const session = await openSession(url);
    return { "supergateway, one session": await time(WARM_UP.node, url, echo("echo"), LEGACY, () => session) };
  });
}

function timeDbhub() {
  writeFileSync(join(scratch.home, "dbhub.toml"), dbhubConfig(`sqlite://${orders}`));
  const command = (port) => [
    ...dbhub,
    ...`--transport http --host 127.0.0.1 --port ${port} --config dbhub.toml`.split(" "),
  ];
  return withServer(scratch, command, ({ url }) => inBothEras("DBHub", WARM_UP.node, url, sqlRead));
}

/** The same call from a bearer and from a device, at the server and then through a relay. */
function timeSigned(call, bearer) {
  return withDevice(scratch, async ({ server, relay, device }) => {
    const signed = (url) => (seconds) =>
      loadSigned(url, join(scratch.home, "signed.jsonl"), { device, call, version: MODERN, seconds });
    const both = async (url) => ({
      bearer: await time(WARM_UP.native, url, call, MODERN, bearer),
      signed: await warmedUp(WARM_UP.native, signed(url)),
    });
    return { direct: await both(server), relayed: await both(relay) };
  });
}

const missed = [];
try {
  sql(orders, ORDERS);
  scratch.json("source add sqlite orders.db --name orders");
  const added = scratch.run(["source", "add", "server", "--name", "probe", "--", PROBE, "serve"]);
  assert.equal(added.status, 0, added.stderr);
  const { token } = scratch.token();
  const bearer = () => ({ Authorization: `Bearer ${token}` });
  const timeKeylend = (call) => withKeylend(({ url }) => inBothEras("Keylend", WARM_UP.native, url, call, bearer));
  console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, 64 connections`);

  const alone = (port) => [PROBE, "serve", "--http", port];
  const ceiling = await withServer(scratch, alone, ({ url }) => time(WARM_UP.native, url, echo("echo"), LEGACY));
  missed.push(...report.table("What the load can reach", { "The minimal server alone": ceiling }));

  const relayed = await timeKeylend(echo("probe_echo"));
  missed.push(...report.contest("A call to a stdio server", "supergateway", relayed, await timeSupergateway()));
  const read = await timeKeylend(describedRead);
  missed.push(...report.contest("One SQLite row by key", "DBHub", read, await timeDbhub()));
  missed.push(...report.signing("The same row, signed by a device", await timeSigned(describedRead, bearer)));

  const either = (n) => (n % 2 ? describedRead : echo("probe_echo"))(n);
  const soak = ({ url, pid }) =>
    load(url, prebuild(url, either, MODERN, bearer), { calls, seconds: LONGEST_SOAK_SECONDS, watch: pid });
  missed.push(...report.memory(await withKeylend(soak), calls));
} finally {
  await scratch.close();
}
console.log(missed.length ? `\nMissed: ${missed.join("; ")}` : "\nEvery target is met.");
process.exitCode = missed.length ? 1 : 0;
