// The database servers that other tests rely on: above all, that a dump misses no change and that nothing is left.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { ENGINES } from "../support/engines/index.mjs";
import { until } from "../window/support/until.mjs";

const SERVE = join(import.meta.dirname, "../support/engines/serve.mjs");
const PARTICULARS = {
  postgres: { bytes: "bytea", twoBytes: (hex) => `'\\x${hex}'`, pidFile: "data/postmaster.pid" },
  mariadb: { bytes: "blob", twoBytes: (hex) => `X'${hex}'`, pidFile: "pid" },
};

for (const [engine, start] of Object.entries(ENGINES)) {
  const { bytes, twoBytes, pidFile } = PARTICULARS[engine];

  test(`${engine} avoids a taken port, keeps its rows over restarts, and dumps every change`, async (t) => {
    const taken = createServer().listen(0, "127.0.0.1");
    t.after(() => taken.close());
    await once(taken, "listening");
    const server = await start({ port: taken.address().port, tls: "required" });
    t.after(() => server.close());
    assert.notEqual(server.port, taken.address().port);

    const db = server.createDatabase(`CREATE TABLE things (id int, words text, ratio float4, data ${bytes});
      INSERT INTO things VALUES (1, 'żółw 🐢', 1.0000001, ${twoBytes("fffe")}), (2, NULL, NULL, NULL)`);
    assert.equal(db.sql("SELECT id, words FROM things ORDER BY id"), "1\tżółw 🐢\n2\tNULL");
    assert.throws(() => db.sql("CREATE USER another"), /denied/);

    const dumps = [db.dump()];
    for (const change of ["ratio = 1.0000002", `data = ${twoBytes("fffd")}`, "words = NULL", "words = 'NULL'"]) {
      db.sql(`UPDATE things SET ${change} WHERE id = 1`);
      assert.ok(!dumps.includes(db.dump()), change);
      dumps.push(db.dump());
    }
    for (const crash of [true, false]) {
      await server.stop({ crash });
      await server.start();
      assert.equal(db.dump(), dumps.at(-1));
    }
  });

  for (const [how, end] of [
    ["its input closes", (child) => child.stdin.end()],
    ["it is killed", (child) => child.kill("SIGKILL")],
  ]) {
    test(`${engine} and its folder go when the parent ends because ${how}`, async (t) => {
      const child = spawn(process.execPath, [SERVE, engine], { stdio: ["pipe", "pipe", "inherit"] });
      t.after(() => child.kill());
      const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
      const { folder } = JSON.parse(line);
      const pid = parseInt(readFileSync(join(folder, pidFile), "utf8"));
      end(child);
      await until("the folder to go", () => !existsSync(folder));
      assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
    });
  }
}
