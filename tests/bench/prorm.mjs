// Keylend beside mcp-remote, each with the same delegated token on the same loopback stand-in.

import assert from "node:assert/strict";
import { execFileSync, fork, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KEYLEND } from "../support/programs.mjs";
import { ONE_ORDER, READ_ONE } from "../support/prorm/computer.mjs";
import { Scratch } from "../support/scratch.mjs";
import { Wire } from "../support/wire.mjs";
import { median } from "./median.mjs";

const PEER_VERSION = "0.18.3";
const IN_FLIGHT = 32;
const STARTS = 9;
const ROUNDS = 3;
const ROUND_MS = 2000;

const rounded = (value) => Number(value.toPrecision(3));

function installPeer() {
  const folder = join(import.meta.dirname, `../../target/mcp-remote-${PEER_VERSION}`);
  const program = join(folder, "node_modules/mcp-remote/dist/proxy.js");
  if (!existsSync(program)) {
    mkdirSync(folder, { recursive: true });
    const flags = ["--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", ["install", ...flags, `mcp-remote@${PEER_VERSION}`], { cwd: folder, stdio: ["ignore", 2, 2] });
  }
  return program;
}

/** Of a process and all that it started. */
function pssMegabytes(pid) {
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => read(`task/${task}/children`).match(/\d+/g) ?? [],
  );
  const own = /^Pss:\s+(\d+)/m.exec(read("smaps_rollup"))[1] / 1024;
  return children.reduce((sum, child) => sum + pssMegabytes(child), own);
}

async function startAndList(launch) {
  const started = performance.now();
  const server = new Wire(launch());
  await server.shakeHands();
  const tools = await server.tools();
  const ms = performance.now() - started;
  assert.ok(tools.includes("prorm_run_query") && tools.includes("prorm_search"));
  return { server, ms };
}

async function callsPerSecond(server, inFlight) {
  const started = performance.now();
  let calls = 0;
  const keepCalling = async () => {
    for (; performance.now() < started + ROUND_MS; calls++) assert.equal(await server.call(...READ_ONE), ONE_ORDER);
  };
  await Promise.all(Array.from({ length: inFlight }, keepCalling));
  return (calls * 1000) / (performance.now() - started);
}

async function measure(launch) {
  const starts = [];
  // The first start fills the caches, and is not counted.
  while (starts.length <= STARTS) {
    const { server, ms } = await startAndList(launch);
    starts.push(ms);
    await server.kill("SIGTERM");
  }
  const { server } = await startAndList(launch);
  try {
    const [idle, rates] = [pssMegabytes(server.pid), []];
    // Nor is the first round, in which Node compiles what is hot.
    while (rates.length <= ROUNDS) rates.push(await callsPerSecond(server, IN_FLIGHT));
    return {
      [`calls a second, ${IN_FLIGHT} in flight`]: median(rates.slice(1)),
      "calls a second, one at a time": await callsPerSecond(server, 1),
      "spawn to tools/list, ms": median(starts.slice(1)),
      "PSS after tools/list, MB": idle,
      "PSS after the calls, MB": pssMegabytes(server.pid),
    };
  } finally {
    await server.kill("SIGTERM");
  }
}

/** Rows for `console.table`. mcp-remote is started without npx, on the Node that runs this. */
export async function compareWithMcpRemote() {
  const peer = installPeer();
  const [scratch, service] = [new Scratch(), fork(join(import.meta.dirname, "prorm-service.mjs"))];
  try {
    const [{ api, mcp, token }] = await once(service, "message");
    const env = { ...scratch.env, PRORM_TOKEN: token, PRORM_API_URL: api, PRORM_MCP_URL: mcp };
    const flags = ["--allow-http", "--transport", "http-only", "--no-oauth", "--silent"];
    const peerArguments = [peer, `${mcp}/mcp`, "--header", `Authorization: Bearer ${token}`, ...flags];
    const theirs = await measure(() => spawn(process.execPath, peerArguments, { env: scratch.env }));
    const ours = await measure(() => spawn(KEYLEND, ["mcp"], { env }));
    const row = (name) => ({
      Keylend: rounded(ours[name]),
      "mcp-remote": rounded(theirs[name]),
      "times better": rounded(name.startsWith("calls") ? ours[name] / theirs[name] : theirs[name] / ours[name]),
    });
    return Object.fromEntries(Object.keys(ours).map((name) => [name, row(name)]));
  } finally {
    service.disconnect();
    await scratch.close();
  }
}

if (process.argv[1] === import.meta.filename) console.table(await compareWithMcpRemote());
