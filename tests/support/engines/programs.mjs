// Finding and running the engines' programs, which Debian keeps off PATH.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, delimiter, join } from "node:path";

const POSTGRES = "/usr/lib/postgresql";

export function find(name) {
  const versions = existsSync(POSTGRES) ? readdirSync(POSTGRES).sort((a, b) => b - a) : [];
  // Before PATH, where `psql` is a slow wrapper that reads the system's settings.
  const postgres = versions.map((version) => join(POSTGRES, version, "bin"));
  const folders = [...postgres, ...process.env.PATH.split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not installed. \`cargo xtask test\` installs it.`);
  return path;
}

/** None of the caller's variables, so that its PGHOST or MYSQL_HOST can't lead to a real server. */
export const environment = (folder, more) => ({
  PATH: process.env.PATH,
  HOME: folder,
  TMPDIR: folder,
  LANG: "C.UTF-8",
  ...more,
});

/** What a client prints for `input`, less the last line break. */
export function ask({ program, args, env }, input) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { env, input, maxBuffer: Infinity });
  if (status !== 0) throw new Error(`${basename(program)} failed: ${stderr?.toString().trim() || error}`);
  return stdout.toString().replace(/\n$/, "");
}
