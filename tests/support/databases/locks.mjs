import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export const sqliteShell = (path) => ({ program: "sqlite3", args: ["-bail", "-cmd", ".timeout 5000", path] });

/** A database's own client runs `sql`, and keeps its locks until the function that this returns is called. */
export async function holding(t, { program, args, env }, sql) {
  const child = spawn(program, args, { env });
  const closed = once(child, "close");
  t.after(() => child.kill());
  child.stdin.write(`${sql}; SELECT 'held';\n`);
  for await (const line of createInterface(child.stdout)) {
    if (line === "held") return () => (child.stdin.end(), child.stdout.resume(), closed);
  }
  throw new Error(`Could not run ${sql}`);
}
