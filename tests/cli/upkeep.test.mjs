import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Keyring } from "../support/keyring.mjs";
import { KEYLEND, sql } from "../support/programs.mjs";
import { Desk } from "../support/prorm/desk.mjs";
import { Scratch } from "../support/scratch.mjs";
import { FIRST_ORDER, FIRST_ORDER_ANSWER } from "../support/wire.mjs";

const OPERATES = "--caps resource:read,resource:operate,data:read";
const BACK_UP = { name: "db_backup_database", arguments: { id: "shop" }, _meta: { progressToken: "p" } };

const operator = (scratch) => scratch.serve(`mcp --client ${scratch.token(OPERATES).id}`);
const history = (scratch) => scratch.json("activity").map((item) => item.sentence);
const orders = (file) => sql(file, "SELECT count(*) AS n FROM orders")[0].n;
const addBallast = (file, bytes) => sql(file, `CREATE TABLE ballast AS SELECT zeroblob(${bytes})`);
const backupFiles = (scratch) =>
  readdirSync(join(scratch.state, "database-backups"), { recursive: true }).filter((name) => name.includes(".db"));

function refuses(scratch, words, message) {
  const { status, stderr } = scratch.run(words, { input: "" });
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
}

/** Nothing in these tests connects to it. */
function addHosted(scratch, password) {
  const place = { host: "::1", port: 5432, user: "ana", database: "sales" };
  const kind = { kind: "hosted", engine: "postgres", ...place, tls: { kind: "off" }, password };
  sql(join(scratch.state, "state.db"), `INSERT INTO sources VALUES ('h', 'crm', '${JSON.stringify(kind)}', '{}')`);
}

test("an AI app's backup reports progress, outlives its server, and is the owner's to restore", async (t) => {
  const scratch = Scratch.for(t);
  const [server, before] = [await operator(scratch), orders(scratch.shop)];
  const { result } = await server.request("tools/call", BACK_UP);
  const { operation } = JSON.parse(result.content[0].text);
  assert.equal(operation.status, "succeeded");
  const { method, params } = await server.next();
  assert.deepEqual([method, params.progressToken, params.total], ["notifications/progress", "p", 100]);
  await server.end();

  const later = await operator(scratch);
  assert.equal(JSON.parse(await later.call("db_get_operation", { id: operation.id })).operation.status, "succeeded");
  sql(scratch.shop, "DELETE FROM orders");
  assert.notEqual(await later.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  const [backup] = scratch.json("source backups shop");
  const { replaced } = scratch.json(`source restore shop ${backup.id}`);
  assert.deepEqual([backup.reason, orders(scratch.shop), orders(replaced.path)], ["ai_app", before, 0]);
  assert.equal(await later.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  assert.match(scratch.run("source backups shop").stdout, /replaced by a restore\n.*an AI app asked/);

  refuses(scratch, `source delete-backup shop ${backup.id}`, /Nothing was erased.*--yes/);
  scratch.json(`source delete-backup shop ${backup.id} --yes`);
  refuses(scratch, `source restore shop ${backup.id}`, /no such backup/);
  assert.equal(backupFiles(scratch).length, 1);
  const lines = history(scratch).join("\n");
  for (const line of [/Agent made a backup of Shop/, /You restored Shop from its backup/, /You deleted the backup/]) {
    assert.match(lines, line);
  }
});

async function killDuringBackup(t, triesLeft = 4) {
  const scratch = Scratch.for(t);
  addBallast(scratch.shop, 300_000_000);
  const server = await operator(scratch);
  server.request("tools/call", BACK_UP).catch(() => {});
  await server.next();
  while (!existsSync(join(scratch.state, "database-backups")) || backupFiles(scratch).length === 0);
  await server.kill("SIGKILL");
  // On a busy machine the copy can finish first.
  const wasTooLate = !backupFiles(scratch).join().endsWith(".part");
  return wasTooLate && triesLeft > 0 ? killDuringBackup(t, triesLeft - 1) : scratch;
}

test("a backup whose server is killed shows as failed, and its part file goes", async (t) => {
  const scratch = await killDuringBackup(t);
  assert.match(backupFiles(scratch).join(), /\.part$/);

  const [operation] = JSON.parse(await (await operator(scratch)).call("db_list_operations")).operations;
  assert.equal(operation.status, "failed");
  assert.match(operation.error, /^interrupted:/);
  assert.deepEqual(backupFiles(scratch), []);
});

test("a full disk is named, and leaves nothing behind", (t) => {
  const scratch = Scratch.for(t);
  addBallast(scratch.shop, 5_000_000);
  const folder = join(scratch.state, "database-backups");
  mkdirSync(folder);
  // A small disk that only these commands can see.
  const script = 'mount -t tmpfs -o size=1m small "$1" || exit 77; "$0" source backup shop; find "$1" -type f';
  const options = { env: scratch.env, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync("unshare", ["-rm", "sh", "-c", script, KEYLEND, folder], options);
  if (status !== 0) return t.skip("no small disk can be made here");
  assert.match(stderr, /The disk is full/);
  assert.equal(stdout, "");
});

test("the owner's pause and names hold against an AI app, which has to ask for a new name", async (t) => {
  const scratch = Scratch.for(t);
  const [desk, server] = [await Desk.for(t, scratch.state), await operator(scratch)];
  assert.equal(scratch.json("source pause shop").pausedBy, "owner");
  assert.match(scratch.run("source list").stdout, /\(paused\)/);
  assert.match(await server.call("db_resume_database", { id: "shop" }), /^database_paused:/);
  assert.equal(scratch.json("source resume shop").pausedBy, null);

  assert.equal(scratch.json(["source", "describe", "shop", "What we sold"]).description, "What we sold");
  scratch.json("source rename shop store");
  assert.equal(await server.query(FIRST_ORDER, "store"), FIRST_ORDER_ANSWER);
  await server.call("db_update_database", { id: "store", name: "till" });
  assert.equal(desk.prompts[0].question, "Let Agent change the name of Store to “till”?");
  assert.equal(scratch.json("source list")[0].name, "till");
  assert.deepEqual(
    history(scratch).filter((line) => /^You (paused|resumed|changed)/.test(line)),
    [
      "You changed the name of Shop to “store”.",
      "You changed the description of Shop.",
      "You resumed Shop.",
      "You paused Shop.",
    ],
  );
  assert.match(scratch.json("mcp clients list")[0].tools.join(), /db_backup_database/);
});

test("a removed database comes back for its tokens, as does a file that has no record", async (t) => {
  const scratch = Scratch.for(t);
  const server = await operator(scratch);
  scratch.json("source backup shop");
  const { movedTo } = scratch.json("source remove shop");
  copyFileSync(movedTo, join(scratch.state, "bin", "old.db"));
  const listed = scratch.json("source bin").map(({ name, backups, removedAt }) => [name, backups, removedAt !== null]);
  assert.deepEqual(listed, [
    ["shop", 1, true],
    ["old", 0, false],
  ]);
  assert.match(await server.query(FIRST_ORDER), /^not_found:/);

  assert.equal(scratch.json("source bin restore shop").path, scratch.shop);
  assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  rmSync(scratch.shop);
  scratch.json(`source restore shop ${scratch.json("source backups shop")[0].id}`);
  assert.equal(await server.query(FIRST_ORDER), FIRST_ORDER_ANSWER);

  assert.ok(orders(scratch.json("source bin restore old.db").path) > 0);
  scratch.json("source remove old");
  refuses(scratch, "source bin delete old", /Nothing was erased/);
  scratch.json("source bin delete old --yes");
  refuses(scratch, "source bin restore old", /Nothing in the bin is called/);
  assert.deepEqual(readdirSync(join(scratch.state, "bin")), []);
  assert.ok(history(scratch).includes("You restored Shop from the bin."));
  assert.ok(history(scratch).includes("You deleted Old from the bin, for good."));
});

test("a database on a server is listed and reconnected, but not backed up", (t) => {
  const scratch = Scratch.for(t);
  addHosted(scratch, { kind: "variable", name: "CRM_PASSWORD" });
  const [shop, crm] = scratch.json("source list");
  assert.deepEqual([shop.engine, shop.place, shop.origin, shop.encrypted], ["sqlite", scratch.shop, "sample", null]);
  assert.deepEqual(
    [crm.engine, crm.place, crm.encrypted, crm.missing],
    ["postgres", "ana@[::1]:5432/sales", false, false],
  );
  refuses(scratch, "source backup crm", /only SQLite/);
  scratch.json("source remove crm");
  assert.deepEqual(scratch.json("source bin restore crm"), crm);
});

test("removing a database on a server takes its password out of the keychain", async (t) => {
  const [scratch, keyring] = [Scratch.for(t), await Keyring.for(t)];
  Object.assign(scratch.env, keyring.env);
  const store = ["store", "--label", "crm", "service", "Keylend", "username", "crm-key"];
  execFileSync("secret-tool", store, { env: scratch.env, input: "made-up" });
  addHosted(scratch, { kind: "keychain", key: "crm-key" });
  assert.deepEqual(await keyring.secrets(), ["made-up"]);
  scratch.json("source remove crm");
  assert.deepEqual([await keyring.secrets(), scratch.json("source bin")], [[], []]);
});

test("ticked tables last through every way of saving access, until they are cleared", (t) => {
  const scratch = Scratch.for(t);
  const other = join(scratch.home, "other.db");
  sql(other, "CREATE TABLE t (a)");
  sql(scratch.shop, 'CREATE TABLE "a.b" (id, "c.d", e); CREATE TABLE items (a)');
  scratch.json(`source add sqlite ${other}`);
  const shown = () => scratch.json("mcp clients list")[0].shown;
  const ticks = "--table SHOP orders --column shop a.b id --column shop a.b c.d";
  const ticked = { orders: null, "a.b": ["c.d", "id"] };
  const { stdout } = scratch.run(`connect claude-desktop ${ticks}`);
  assert.match(stdout, /can read Other and only 2 tables of Shop \(1 with columns hidden\)/);
  assert.match(scratch.run("mcp clients list").stdout, /In shop it sees only a\.b \(c\.d, id\) and orders\./);

  const { id } = scratch.json("mcp clients list")[0];
  const edit = `mcp clients edit ${id}`;
  for (const words of [
    `${edit} --preset write`,
    `${edit} --source other --source Shop --resource shop`,
    `${edit} --unlock`,
    `mcp clients renew ${id}`,
    "connect claude-desktop --days 3",
    "source remove shop",
    "source bin restore shop",
  ]) {
    scratch.json(words);
    assert.deepEqual(shown(), words.includes("remove") ? {} : { shop: ticked }, words);
  }
  scratch.json("source rename shop store");
  assert.deepEqual(scratch.json(`${edit} --table other t`).shown, { store: ticked, other: { t: null } });
  assert.deepEqual(scratch.json(`${edit} --table store items --all-tables other`).shown, { store: { items: null } });

  refuses(scratch, `${edit} --table stoer orders`, /not among the data/);
  refuses(scratch, `${edit} --source other --table store orders`, /not among the data/);
  refuses(scratch, `mcp clients create --name A --preset read --hosted ${ticks}`, /straight to prorm/);
  assert.equal(scratch.run(`${edit} --table store`).status, 2);
  assert.deepEqual(shown(), { store: { items: null } });
  assert.deepEqual(scratch.json(`${edit} --source other`).shown, {});
});
