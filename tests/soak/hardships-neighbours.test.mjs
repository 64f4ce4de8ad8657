// Other programs let Keylend down: the keychain locks, and an AI app stops reading.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { notes, Settings } from "../support/apps.mjs";
import { ANA, INSERT, READ, Shop, TABLES } from "../support/databases/shop.mjs";
import { KEYLEND } from "../support/programs.mjs";
import { Host, until } from "../support/servers/host.mjs";
import { Serving } from "../support/serving.mjs";
import { Wire } from "../support/wire.mjs";
import { Dice, IS_LONG, sized, Tally } from "./support/run.mjs";

const KEY = "nk-7f3a9c1e5b2d8460";
const MIB = 1 << 20;

test("a keychain that locks and unlocks: a server starts with its key or not at all", async (t) => {
  const [dice, tally, host] = [Dice.for(t), new Tally(), await Host.for(t, { hasKeyring: true })];
  const server = await host.standIn();
  assert.equal((await host.tryAdding(["--env", "NOTES_KEY", ...server.way], { input: KEY })).status, 0);
  const { id } = host.token();
  for (let round = 0; round < sized(1, 30); round += 1) {
    const [gate, isRunning] = [await host.serve(`mcp --client ${id}`), round > 0 && dice.pick([true, false])];
    if (isRunning) assert.equal(await gate.call("notes_read", {}), "did read");
    await host.keyring.lock();
    assert.match(await gate.call("notes_read", {}), isRunning ? /^did read$/ : /keychain/i);
    tally.add(isRunning ? "carried on" : "refused");
    await host.keyring.unlock();
    await until("it to work again", async () => (await gate.call("notes_read", {})) === "did read");
    await gate.end();
  }
  assert.deepEqual([...new Set(server.processes.map(({ env }) => env.NOTES_KEY))], [KEY]);
  await host.assertKept(KEY);
  t.diagnostic(`${tally}`);
});

test("a locked keychain: a server with a key is neither moved nor put back, and the key is not lost", async (t) => {
  const host = await Host.for(t, { hasKeyring: true });
  const settings = new Settings(host, "cursor");
  settings.servers = { keyed: { ...notes(), env: { NOTES_KEY: KEY } } };
  const original = settings.text;
  for (const words of ["import cursor", "import cursor --put-back"]) {
    const before = settings.text;
    await host.keyring.lock();
    const { status, stdout, stderr } = await host.runAsync(words);
    assert.deepEqual([status, settings.text], [1, before]);
    assert.match(stdout + stderr, /keychain/i);
    await host.keyring.unlock();
    await host.must(words);
  }
  await host.must("disconnect cursor");
  assert.equal(settings.text, original);
});

const peakMemory = (pid) => readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] * 1024;

/** Resolves when the process has used no processor time for a while. Too early an answer only makes a test milder. */
async function idle(pid) {
  const used = () => readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15).join();
  for (let last; last !== (last = used());) await sleep(300);
}

test("an AI app that stops reading: memory stays bounded, others carry on, and every answer comes later", async (t) => {
  const [calls, size, allowed] = [sized(500, 4000), MIB / 16, 24 * MIB];
  const setUp = `${TABLES} CREATE TABLE pages (body TEXT); INSERT INTO pages VALUES (hex(zeroblob(${size / 2})));`;
  const shop = await Shop.for(t, undefined, { setUp });
  const { id } = shop.token("--preset write");
  const child = spawn(KEYLEND, ["mcp", "--client", id], { env: shop.env });
  const gate = new Wire(child);
  t.after(() => (child.stdout.resume(), gate.kill("SIGKILL")));
  await gate.shakeHands();
  const readPage = () => gate.query({ select: { from: "pages" } });
  const [page, atRest] = [await readPage(), peakMemory(gate.pid)];

  child.stdout.pause();
  const answers = Promise.all(Array.from({ length: calls }, async () => (await readPage()) === page));
  await idle(gate.pid);
  const growth = peakMemory(gate.pid) - atRest;
  t.diagnostic(`${calls} unread answers of ${(calls * size) / MIB} MiB in all took ${Math.round(growth / MIB)} MiB`);
  const other = await shop.serve(`mcp --client ${id}`);
  assert.match(await other.query(INSERT), /"inserted":1/);

  child.stdout.resume();
  assert.equal((await answers).filter(Boolean).length, calls);
  assert.equal(await gate.query(READ), ANA);
  assert.ok(growth < allowed, `it grew by ${Math.round(growth / MIB)} MiB`);
});

test("a caller over HTTP that stops reading is dropped, and others carry on", { skip: !IS_LONG }, async (t) => {
  const server = await Serving.for(t);
  const { hostname, port, host } = new URL(server.url);
  const socket = connect(port, hostname).pause();
  t.after(() => socket.destroy());
  const dropped = once(socket, "error");
  const knocking = setInterval(() => socket.write(`GET /health HTTP/1.1\r\nHost: ${host}\r\n\r\n`.repeat(100)), 20);
  t.after(() => clearInterval(knocking));
  await sleep(5000);
  assert.equal((await server.get("/health")).status, 200);
  assert.match((await dropped)[0].code, /ECONNRESET|EPIPE/);
  assert.equal((await server.get("/health")).status, 200);
});
