// Starts one HTTP server at a time, and stops it again.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ACCEPTS, LEGACY } from "./load.mjs";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const answers = (url) =>
  fetch(url, { method: "HEAD" }).then(
    () => true,
    () => false,
  );

/** Runs `command(port)` for as long as `work({ url, pid })` takes. */
export async function withServer(scratch, command, work) {
  const port = await freePort();
  const [program, ...args] = command(port);
  // Its input stays open, since supergateway stops when that ends.
  const child = spawn(program, args, { cwd: scratch.home, env: scratch.env, stdio: ["pipe", "ignore", "pipe"] });
  const exited = once(child, "exit");
  let said = "";
  child.stderr.on("data", (text) => (said = (said + text).slice(-1000)));
  try {
    const [url, deadline] = [`http://127.0.0.1:${port}/mcp`, Date.now() + 30_000];
    while (!(await answers(url))) {
      assert.ok(child.exitCode === null && Date.now() < deadline, `${program} did not start: ${said}`);
      await sleep(50);
    }
    return await work({ url, pid: child.pid });
  } finally {
    child.kill();
    const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
    await exited.finally(() => clearTimeout(force));
  }
}

/** Shakes hands, and gives the header that continues the session. */
export async function openSession(url) {
  const send = (message, headers) =>
    fetch(url, {
      method: "POST",
      headers: { ...ACCEPTS, ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    });
  const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  const greeting = await send({ id: 0, method: "initialize", params });
  assert.match(await greeting.text(), /"protocolVersion"/);
  const session = { "Mcp-Session-Id": greeting.headers.get("mcp-session-id") };
  await send({ method: "notifications/initialized" }, session);
  return session;
}
