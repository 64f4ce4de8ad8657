// Keylend beside other MCP relays, each in front of the probe's minimal server.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { PROBE } from "./compare/programs.mjs";

const SERVER = [PROBE, "serve"];

export const peers = ["tooner", "mcpRemote", "supergateway"];
export const baselines = ["The server alone", "Through cat"];
// Small calls and the first result are at the pipe's own limit, so there the aim is to stay level.
export const targets = {
  start_ms: 1.5,
  first_call_ms: 0.8,
  small_p50_us: 0.9,
  calls_per_s: 2,
  large_p50_ms: 2,
  pss_mib: 1,
};

export async function run(contest, { tooner, mcpRemote, supergateway }) {
  contest.measure("The server alone", SERVER);
  contest.measure("Through cat", ["sh", "-c", 'cat | "$0" serve | cat', PROBE]);
  contest.measure("tooner", [...tooner, ...SERVER]);

  const overHttp = spawn(PROBE, ["serve", "--http", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [url] = await once(createInterface(overHttp.stdout), "line");
    const flags = ["--allow-http", "--transport", "http-only", "--no-oauth", "--silent"];
    contest.measure("mcp-remote", [...mcpRemote, url, ...flags]);
    contest.measure("supergateway", [...supergateway, "--streamableHttp", url, "--logLevel", "none"]);
  } finally {
    overHttp.kill();
  }
  contest.measureKeylend(["server", "--name", "probe", "--", ...SERVER]);
}
