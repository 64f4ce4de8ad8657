// The programs under test, and the independent one with which the tests look at a database.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";

const BIN = resolve(process.env.KEYLEND_BIN_DIR ?? join(import.meta.dirname, "../../target/debug"));
export const KEYLEND = join(BIN, "keylend");
export const DESKTOP_PROGRAM = join(BIN, "keylend-desktop");

export function sql(path, statement) {
  return JSON.parse(
    execFileSync("sqlite3", ["-json", "-cmd", ".timeout 5000", path, statement], { encoding: "utf8" }) || "[]",
  );
}
