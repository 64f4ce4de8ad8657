// Times MCP servers behind Keylend, beside the same server reached directly.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Scratch } from "../support/scratch.mjs";
import { Wire } from "../support/wire.mjs";
import { medianMs } from "./median.mjs";

const SERVER = fileURLToPath(new URL("quick-server.mjs", import.meta.url));
const [SERVERS, TOOLS_EACH] = [20, 100];

async function timeCalls(wire, prefix) {
  const rows = async () => {
    const { result } = await wire.request("tools/call", { name: `${prefix}rows` });
    assert.equal(result.structuredContent.rows.length, 16_000);
  };
  const small = async () => assert.equal(await wire.call(`${prefix}small`), "ok");
  return { "a small call": await medianMs(small), "1 MB of structured rows": await medianMs(rows) };
}

async function timeLists(scratch, words) {
  const list = async (wire) => assert.equal((await wire.tools()).length, SERVERS * TOOLS_EACH + 1);
  const running = await scratch.serve(words);
  const fromSpawn = async () => {
    const [started, wire] = [performance.now(), await scratch.serve(words)];
    await list(wire);
    const took = performance.now() - started;
    await wire.end();
    return took;
  };
  return {
    "listing 2,000 tools": await medianMs(() => list(running)),
    "from spawning to that list": await medianMs(fromSpawn),
  };
}

/** Each figure includes this client's own parsing. */
export async function timeServers() {
  const scratch = new Scratch();
  const direct = new Wire(spawn(process.execPath, [SERVER, SERVERS * TOOLS_EACH]));
  try {
    for (let index = 0; index < SERVERS; index++) {
      const { status, stderr } = scratch.run(
        ["source", "add", "server", "--name", `s${index}`, "--", process.execPath, SERVER, TOOLS_EACH].map(String),
      );
      assert.equal(status, 0, stderr);
    }
    const words = `mcp --client ${scratch.token().id}`;
    await direct.shakeHands();
    return {
      direct: { ...(await timeCalls(direct, "")), "listing 2,000 tools": await medianMs(() => direct.tools()) },
      Keylend: { ...(await timeCalls(await scratch.serve(words), "s19_")), ...(await timeLists(scratch, words)) },
    };
  } finally {
    await direct.end();
    await scratch.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await timeServers());
