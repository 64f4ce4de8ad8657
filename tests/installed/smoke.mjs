// Really installs Keylend, uses it, updates it and removes it: node tests/installed/smoke.mjs INSTALLER

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DELETE_CANCELLED, FIRST_ORDER, FIRST_ORDER_ANSWER, Wire } from "../support/wire.mjs";
import { Desktop, stop } from "../window/support/desktop.mjs";
import { MAIN } from "../window/support/page.mjs";
import { approveWithPointer } from "../window/support/steps.mjs";
import { thisSystem } from "./systems.mjs";

const START_UP_MS = 10_000;
const SETTINGS = '{"mcpServers": {"other": {"command": "other"}}}\n';
const CANCELLED = { select: { from: "orders", columns: ["id"], where: { status: "cancelled" } } };

assert.equal(process.argv.length, 3, "Usage: node tests/installed/smoke.mjs INSTALLER");
const home = realpathSync.native(mkdtempSync(join(tmpdir(), "keylend-installed-")));
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }));
const system = thisSystem(resolve(process.argv[2]), home);
assert.ok(!existsSync(system.usualPlace), "Keylend is installed here already, and this test would remove it.");

const suffix = process.platform === "win32" ? ".exe" : "";
const [keylend, desktopProgram] = ["keylend", "keylend-desktop"].map((name) => join(system.folder, name + suffix));
const config = join(home, "claude_desktop_config.json");
const env = { HOME: home, USERPROFILE: home, PATH: process.env.PATH, SystemRoot: process.env.SystemRoot };
const connect = ["connect", "claude-desktop", "--preset", "write", "--config", config];
const claudes = [];
writeFileSync(config, SETTINGS);

const attempt = (program, words) => spawnSync(program, words, { cwd: home, env, encoding: "utf8" });
const entry = () => JSON.parse(readFileSync(config, "utf8")).mcpServers.keylend;
const countCancelled = async (claude) => JSON.parse(await claude.query(CANCELLED)).rows.length;

function run(...words) {
  const { status, stderr, error } = attempt(keylend, words);
  assert.equal(status, 0, error ?? stderr);
}

async function startClaude() {
  const { command, args } = entry();
  const claude = new Wire(spawn(command, args, { cwd: home, env }));
  claudes.push(claude);
  await claude.shakeHands();
  return claude;
}

async function approvesDelete(t) {
  const desktop = new Desktop(env);
  t.after(() => desktop.stop());
  await desktop.start();
  // Opened once and closed, so that `keylend` has to find the app beside it.
  const app = desktop.spawn(desktopProgram);
  await desktop.window(MAIN);
  await stop(app);

  const claude = await startClaude();
  assert.ok((await countCancelled(claude)) > 0);
  const reply = await approveWithPointer(desktop, claude.query(DELETE_CANCELLED));
  assert.equal(await countCancelled(claude), 0, reply);
}

/** Nothing can click here. A ticket shows that the question reached the app, since a call is refused otherwise. */
async function holdsDelete(t) {
  const app = spawn(desktopProgram, [], { cwd: home, env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(app, "exit");
  t.after(() => app.kill() && exited);
  await sleep(START_UP_MS);
  assert.equal(app.exitCode ?? app.signalCode, null, "the app stopped");

  const claude = await startClaude();
  const before = await countCancelled(claude);
  assert.ok(before > 0);
  assert.match(await claude.query(DELETE_CANCELLED), /confirmation required/);
  assert.equal(await countCancelled(claude), before);
}

test("the installer", async (t) => {
  const files = [keylend, desktopProgram, ...system.extras];
  const quitClaudes = () => Promise.all(claudes.splice(0).map((claude) => claude.end()));
  t.after(async () => {
    await quitClaudes();
    if (existsSync(keylend)) system.remove();
  });
  system.install();

  await t.test("puts both programs side by side", () => {
    for (const file of files) assert.ok(statSync(file).size > 0, file);
  });

  await t.test("connects an AI app, which can then read", async () => {
    run("source", "add", "sample");
    run(...connect);
    assert.equal(entry().command, keylend);
    assert.equal(await (await startClaude()).query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  });

  if (system.mounted) {
    await t.test("refuses to connect from the disk image", () => {
      const { stderr } = system.mounted((app) => attempt(join(app, "Contents/MacOS/keylend"), connect));
      assert.match(stderr, /Move Keylend to Applications first/);
      assert.equal(entry().command, keylend);
    });
  }

  await t.test("updates under a running AI app, whose settings still work", async () => {
    const running = await startClaude();
    const fileId = () => statSync(keylend, { bigint: true }).ino;
    const before = fileId();
    system.install();
    assert.notEqual(fileId(), before, "the program was not replaced");
    assert.equal(await running.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
    assert.equal(await (await startClaude()).query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  });

  if (process.platform === "linux") await t.test("deletes after a click in the approval window", approvesDelete);
  else await t.test("holds a delete for the approval window", holdsDelete);

  await t.test("leaves no entry and no program behind", async () => {
    await quitClaudes();
    run("disconnect", "--everything", "--yes");
    assert.equal(readFileSync(config, "utf8"), SETTINGS);
    system.remove();
    assert.deepEqual(files.filter(existsSync), []);
  });
});
