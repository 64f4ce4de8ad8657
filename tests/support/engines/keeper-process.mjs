// Owns a scratch folder and the program running in it. As a process apart, it can clear both away after its parent has
// been killed.

import { execFileSync, spawn } from "node:child_process";
import { chownSync, closeSync, mkdtempSync, openSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const idOfNobody = (flag) => Number(execFileSync("id", [flag, "nobody"]));
const owner = process.getuid() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : {};

let folder, running;

// The parent may be gone by now, which `leave` deals with.
const tell = (message) => process.send(message, () => {});

function run({ program, args, env, log, lastSignal }) {
  const output = openSync(log, "w");
  // The kernel sends that signal if this process is killed too.
  const words = ["--pdeathsig", lastSignal ?? "SIGKILL", program, ...args];
  const child = spawn("setpriv", words, { ...owner, cwd: folder, env, stdio: ["ignore", output, output] });
  closeSync(output);
  const ended = new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message)).on("exit", (code, signal) => resolve(signal ?? code));
  });
  running = { child, ended, lastSignal };
  ended.then((status) => tell({ status }));
}

async function leave() {
  // A program with no such signal is left to finish, since its own children would outlive it.
  if (running?.lastSignal) running.child.kill(running.lastSignal);
  await running?.ended;
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  process.exit();
}

for (const event of ["disconnect", "SIGTERM", "SIGINT", "SIGHUP"]) process.on(event, leave);
process.on("message", (message) => (message.signal ? running?.child.kill(message.signal) : run(message)));

folder = realpathSync(mkdtempSync(join(tmpdir(), `keylend-${process.argv[2]}-`)));
if (owner.uid) chownSync(folder, owner.uid, owner.gid);
if (process.connected) tell({ folder });
else await leave();
