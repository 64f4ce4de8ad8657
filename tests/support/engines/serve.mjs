// A throwaway server for tests in other languages: prints one line of JSON, and runs until its input closes.

import { finished } from "node:stream/promises";
import { ENGINES } from "./index.mjs";

const [name, options = "{}"] = process.argv.slice(2);
if (!Object.hasOwn(ENGINES, name)) {
  console.error(`Usage: node serve.mjs ${Object.keys(ENGINES).join("|")} [OPTIONS_AS_JSON]`);
  process.exit(2);
}

const server = await ENGINES[name](JSON.parse(options));
const { host, port, user, password, admin, caFile, folder, startMs } = server;
const administrator = { adminUser: admin.user, adminPassword: admin.password };
console.log(JSON.stringify({ host, port, user, password, ...administrator, caFile, folder, startMs }));
await finished(process.stdin.resume());
await server.close();
