// The programs that a comparison runs besides Keylend. Each is installed under target/ on first use.

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";

const TARGET = resolve(process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../../target"));
const CACHE = resolve(process.env.KEYLEND_BENCH_CACHE ?? join(TARGET, "bench"));

const run = (program, args, options) => execFileSync(program, args, { stdio: ["ignore", 2, 2], ...options });

/** A folder for each set of versions, marked once it is whole. */
function installed(name, install) {
  const folder = join(CACHE, name.replace(/[^\w.]+/g, "-").replace(/^-/, ""));
  if (!existsSync(join(folder, "ready"))) {
    console.error(`Installing ${name} in ${folder}`);
    mkdirSync(folder, { recursive: true });
    install(folder);
    writeFileSync(join(folder, "ready"), "");
  }
  return folder;
}

function fromNpm(spec, file, runtime = process.execPath) {
  const flags = ["--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  // npm leaves out optional packages that the Node running it is too old for, such as DBHub's drivers.
  const env = { ...process.env, PATH: dirname(runtime) + delimiter + process.env.PATH };
  const folder = installed(spec, (cwd) => run("npm", ["install", ...flags, spec], { cwd, env }));
  return join(folder, "node_modules", file);
}

function fromPypi(...specs) {
  return installed(specs.join(" "), (folder) => {
    run("python3", ["-m", "venv", folder]);
    run(join(folder, "bin/pip"), ["install", "--quiet", ...specs]);
  });
}

/** DBHub needs Node 24, so every peer gets it. */
const node = () => fromNpm(`node-linux-${process.arch}@24.16.0`, `node-linux-${process.arch}/bin/node`);
const script = (spec, file) => [node(), fromNpm(spec, file, node())];

/** Each gives the words that start the program, with no launcher such as npx in front. */
export const PEERS = {
  dbhub: () => script("@bytebase/dbhub@2.1.0", "@bytebase/dbhub/dist/index.js"),
  dbx: () => [fromNpm("@dbx-app/mcp-server@0.4.93", "@dbx-app/mcp-linux-x64-gnu/bin/dbx-mcp", node())],
  mcpRemote: () => script("mcp-remote@0.18.3", "mcp-remote/dist/proxy.js"),
  serverSqlite: () => [join(fromPypi("mcp-server-sqlite==2025.4.25", "mcp==1.30.0"), "bin/mcp-server-sqlite")],
  supergateway: () => script("supergateway@4.0.0", "supergateway/dist/index.js"),
  tooner: () => [fromNpm("@chaindead/tooner_linux_amd64@0.2.6", "@chaindead/tooner_linux_amd64/tooner")],
  toolbox() {
    const lib = join(fromPypi("toolbox-server==1.15.0"), "lib");
    const program = join(lib, readdirSync(lib)[0], "site-packages/toolbox_server/bin/toolbox");
    chmodSync(program, 0o755);
    return [program, "--stdio", "--disable-version-check", "--disable-reload"];
  },
};

export const PROBE = join(CACHE, "probe/release/mcp-probe");

export function buildProbe() {
  const flags = ["--quiet", "--release", "--locked", "--target-dir", join(CACHE, "probe")];
  run("cargo", ["build", ...flags], { cwd: join(import.meta.dirname, "../probe") });
}
