// A data folder that any earlier version made opens whole, the next day or years later.

import assert from "node:assert/strict";
import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { postSigned } from "../fixtures/data-folder/device.mjs";
import { DAY, fakeClock, YEAR } from "../soak/support/clock.mjs";
import { Settings } from "../support/apps.mjs";
import { sql } from "../support/programs.mjs";
import { Host } from "../support/servers/host.mjs";
import { Serving } from "../support/serving.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";

const FIXTURES = join(import.meta.dirname, "../fixtures/data-folder");
const rowsOf = (answer) => JSON.parse(answer).rows;
const items = (host) => sql(join(host.home, "stock.db"), "SELECT name FROM items ORDER BY id").map(({ name }) => name);

/** A copy of the fixture, `age` seconds after it was made. */
async function open(t, fixture, age) {
  const [host, made] = [await Host.for(t), JSON.parse(readFileSync(join(FIXTURES, fixture, "made.json")))];
  cpSync(join(FIXTURES, fixture, "home"), host.home, { recursive: true });
  chmodSync(host.state, 0o700);
  for (const [table, column] of [
    ["sources", "kind"],
    ["tokens", "kind"],
    ["imports", "record"],
  ]) {
    sql(
      join(host.state, "state.db"),
      `UPDATE ${table} SET ${column} = replace(${column}, '${made.home}', '${host.home}')`,
    );
  }
  const ahead = Date.parse(made.at) + age * 1000 - Date.now();
  fakeClock(host)(ahead / 1000);
  return { host, made, now: () => Date.now() + ahead };
}

async function assertDataIsThere(host, made) {
  const names = (await host.must("source list")).map(({ name }) => name);
  assert.deepEqual(names, made.sources);
  const gate = await host.serve("mcp", { KEYLEND_TOKEN: made.writer.token });
  assert.equal(await gate.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  assert.deepEqual(rowsOf(await gate.query({ select: { from: "items" } }, "stock")), [
    [1, "nail", 2],
    [2, "saw", 30],
  ]);
  assert.deepEqual(rowsOf(await gate.query({ select: { from: "guests" } }, "guests")), [
    [1, "Ana"],
    [2, "Di"],
  ]);
  assert.match(await gate.call("docs_search", { query: "hives" }), /opened in April/);
  assert.equal(await gate.call("notes_read", {}), "a note");
  assert.match(await gate.call("permit_events", { id: "p1" }), /Sketched.*Lodged/s);
  const withdrawal = { id: "p1", expected_revision: 2, recording: { record_id: "record-withdraw" } };
  assert.equal(JSON.parse(await gate.call("permit_withdraw", withdrawal)).instance.revision, 3);
  assert.equal((await host.must("source show remote")).server.looks, 1);

  const [{ id: binned }] = await host.must("source bin list");
  await host.must(`source bin restore ${binned}`);
  assert.equal((await host.must("source list")).length, names.length + 1);
  await gate.end();
}

async function assertHistoryIsThere(host, made, keys) {
  const pick = (line) => keys.map((key) => line[key]);
  const lines = await host.must("activity --limit 1000");
  assert.deepEqual(lines.slice(-made.history.length).map(pick), made.history.map(pick));
  assert.match((await host.must("activity --search deleted --source stock"))[0].sentence, /deleted 1 item from Stock/);
}

async function assertBackupRestores(host) {
  const [{ id }] = await host.must("source backups stock");
  sql(join(host.home, "stock.db"), "DELETE FROM items");
  await host.must(`source restore stock ${id}`);
  assert.deepEqual(items(host), ["nail", "saw", "café"]);
}

for (const fixture of readdirSync(FIXTURES).filter((name) => name.startsWith("state-"))) {
  describe(fixture, { concurrency: 3 }, () => {
    test("the next day, its data, History, undo and backup are there", async (t) => {
      const { host, made } = await open(t, fixture, DAY);
      await assertHistoryIsThere(host, made, ["id", "at", "outcome", "undo"]);
      await assertDataIsThere(host, made);
      for (const source of ["stock", "guests"]) {
        const { id } = (await host.must(`activity --source ${source}`)).find(({ undo }) => undo === "available");
        await host.must(`undo ${id} --yes`);
      }
      assert.deepEqual(items(host), ["nail", "saw", "café"]);
      assert.equal(readFileSync(join(host.home, "guests.csv"), "utf8"), "id,name,phone\n1,Ana,555\n2,Bo,556\n");
      await assertBackupRestores(host);
    });

    test("the next day, each token, the session and the device can do what they could, and no more", async (t) => {
      const { host, made, now } = await open(t, fixture, DAY);
      const tokens = (await host.must("mcp clients list --all")).map(({ id, state, caps }) => ({ id, state, caps }));
      assert.deepEqual(tokens, made.tokens);
      assert.deepEqual(
        (await host.must("rules list")).map(({ range, mode }) => [range, mode]),
        [["127.0.0.0/8", "enforce"]],
      );

      const server = await Serving.start(t, host);
      const read = ({ token }) =>
        server.as(token).call("db_run_query", { id: "stock", query: { select: { from: "items" } } });
      for (const holder of [made.writer, made.minted]) assert.match((await read(holder)).text, /nail.*30/);
      assert.match((await read(await server.as(made.session.token).mint())).text, /nail.*30/);
      assert.doesNotMatch((await read(made.narrow)).text.match(/.*nail.*/)[0], /cost/);
      assert.equal((await read(made.paused)).json.error, "session_frozen");
      assert.equal((await read(made.revoked)).status, 401);
      const { status, text, json } = await postSigned(
        server,
        "/klock/check-in",
        { session: made.device.session },
        now(),
      );
      assert.equal(status, 200, text);
      assert.equal(JSON.parse(Buffer.from(json.grant.split(".")[1], "base64url")).iss, made.device.root);

      const settings = new Settings(host, "cursor");
      assert.equal(await (await host.serve(settings.servers.keylend.args)).call("notes_read", {}), "a note");
      await host.must("import cursor --put-back");
      assert.equal(settings.servers.notes.command, "sh");
    });

    test("years later, access has ended and can be renewed, and all but undo is there", async (t) => {
      const { host, made } = await open(t, fixture, 7 * YEAR);
      const gate = await host.serve(`mcp --client ${made.writer.id}`);
      assert.match(await gate.query(FIRST_ORDER), /^token_expired:/);
      await assertHistoryIsThere(host, made, ["id", "at", "outcome"]);
      await host.must(`mcp clients renew ${made.writer.id}`);
      await assertDataIsThere(host, made);
      await assertBackupRestores(host);
    });
  });
}
