// The stand-in as a program. It only carries bytes between its streams and the test, which does the thinking.

import { spawn } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const [socket, ...args] = process.argv.slice(2);
// However stubborn it is told to be, it never outlasts its test.
const test = connect(socket).on("close", () => process.exit());
const tell = (news) => test.write(`${JSON.stringify(news)}\n`);
let isStubborn = args.includes("--stubborn");

const ORDERS = {
  print: (stream, text, times = 1) => process[stream].write(text.repeat(times)),
  exit: (lastWords) => process.stderr.write(lastWords, () => process.stdout.write("", () => process.exit(1))),
  flood: (stream, text) => process[stream].write(text.repeat(1000), () => setImmediate(ORDERS.flood, stream, text)),
  beStubborn: () => (isStubborn = true),
  startChild: () => spawn(process.execPath, [process.argv[1], socket, "--stubborn"], { stdio: ["ignore", 1, 2] }),
};

for (const stream of [test, process.stdout, process.stderr]) stream.on("error", () => {});
process.on("SIGTERM", () => isStubborn || process.exit());
tell({ started: { args, env: process.env, cwd: process.cwd() } });
createInterface(test).on("line", (line) => {
  const [order, ...details] = JSON.parse(line);
  ORDERS[order](...details);
});
// Like many servers, it ends a line at a carriage return too.
createInterface(process.stdin)
  .on("line", (line) => tell({ line }))
  .on("close", () => isStubborn || test.end());
