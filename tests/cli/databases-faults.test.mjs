import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  ALL,
  ANA,
  DELETE,
  INSERT,
  READ,
  refused,
  SERVERS,
  sharedServers,
  Shop,
  TABLES,
  until,
  UPDATE,
} from "../support/databases/shop.mjs";

const shared = sharedServers();
const SLOW = {
  postgres: {
    view: "CREATE VIEW slow AS SELECT pg_sleep(25)::text AS nap",
    running: "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
  },
  mariadb: {
    view: "CREATE VIEW slow AS SELECT sleep(25) AS nap",
    running: "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
  },
};
const NAP = { select: { from: "slow" } };

const failsWith = (text, code) => assert.match(text, new RegExp(`^${code}:.*Nothing was (changed|done)`));
const napping = (shop) => Number(shop.server.adminSql(SLOW[shop.server.engine].running));

// Each waits five seconds for its lock, so they wait together.
describe("a lock is waited for, and then named", { concurrency: true }, () => {
  const row = "BEGIN; UPDATE customers SET city = city WHERE id = 1";
  for (const [engine, lock, query] of [
    ["sqlite", "BEGIN EXCLUSIVE", READ],
    ["sqlite", row, UPDATE],
    ["sqlite", "BEGIN; SELECT count(*) FROM customers", UPDATE],
    ["postgres", "BEGIN; LOCK TABLE customers", READ],
    ["postgres", row, UPDATE],
    ["mariadb", "LOCK TABLES customers WRITE", READ],
    ["mariadb", row, UPDATE],
  ]) {
    test(`${engine}: ${lock}`, async (t) => {
      const shop = await Shop.for(t, shared(engine));
      const [agent, before, release] = [await shop.agent(), shop.dump(), await shop.holding(lock)];
      failsWith(await agent.query(query), "database_busy");
      await release();
      assert.equal(await agent.query(READ), ANA);
      assert.equal(await shop.settledTo(before), "untouched");
    });
  }
});

for (const engine of ALL) {
  test(`${engine}: a broken constraint undoes the whole call, and nobody is asked`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    const [agent, before] = [await shop.agent(), shop.dump()];
    const order = (row) => ({
      insert: {
        into: "orders",
        rows: [
          { id: 8, customer_id: 1 },
          { id: 9, ...row },
        ],
      },
    });
    for (const [query, words] of [
      [order({ customer_id: 99 }), /referring to one that doesn't exist/],
      [order({ customer_id: null }), /needs a value/],
      [order({ customer_id: 1, total: -1 }), /own rules/],
      [{ update: { table: "customers", set: { name: "Bo" }, where: { id: 1 } } }, /already has that value/],
    ]) {
      const answer = await agent.query(query);
      failsWith(answer, "constraint_failed");
      assert.match(answer, words);
    }
    const changes = [DELETE, order({ customer_id: 2 })];
    assert.match(await agent.call("db_apply_changes", { changes }), /^constraint_failed: in change 2 of 2/);
    assert.deepEqual([shop.desk.prompts, await shop.settledTo(before)], [[], "untouched"]);
  });

  test(`${engine}: a paused database refuses queries, and a call that was waiting`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    const [agent, before] = [await shop.agent(), shop.dump()];
    shop.desk.decide = () => (shop.json("source pause shop"), "approve");
    for (const query of [DELETE, READ, INSERT]) failsWith(await agent.query(query), "database_paused");
    shop.json("source resume shop");
    assert.equal(await agent.query(READ), ANA);
    assert.equal(await shop.settledTo(before), "untouched");
  });

  test(`${engine}: with no room for the undo record, no change is made`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    // A record is drafted in the one and then moved to the other.
    const folder = join(shop.home, "small");
    for (const name of ["previews", "undo"]) symlinkSync(join(folder, name), join(shop.state, name));
    const [agent, before] = [await onSmallDisk(t, shop, folder, 'mkdir "$0/previews" "$0/undo"'), shop.dump()];
    if (!agent) return;
    shop.desk.decide = ({ listing }) => {
      // Or the preview's own file would make room as it went.
      linkSync(join(agent.disk, "previews", listing), join(agent.disk, "listing"));
      agent.fill();
      return "approve";
    };
    for (const query of [DELETE, INSERT, UPDATE]) failsWith(await agent.query(query), "disk_full");
    assert.deepEqual([await agent.query(READ), shop.dump()], [ANA, before]);
    agent.free();
    assert.match(await agent.query(INSERT), /"inserted":1/);
  });
}

/** An agent whose server alone sees a small disk at `folder`. */
async function onSmallDisk(t, shop, folder, setUp) {
  mkdirSync(folder, { recursive: true });
  const wrapper = [
    "unshare",
    "-rm",
    "sh",
    "-c",
    `mount -t tmpfs -o size=256k small "$0" && ${setUp} && exec "$@"`,
    folder,
  ];
  if (spawnSync(wrapper[0], [...wrapper.slice(1), "true"]).status !== 0)
    return t.skip("no small disk can be made here");
  const agent = await shop.agent(wrapper);
  const disk = `/proc/${agent.pid}/root${folder}`;
  const ballast = join(disk, "ballast");
  const fill = () => assert.throws(() => writeFileSync(ballast, Buffer.alloc(1 << 20)), /ENOSPC/);
  return Object.assign(agent, { disk, fill, free: () => rmSync(ballast) });
}

for (const engine of SERVERS) {
  test(`${engine}: a server that stops is named, and one that is back is simply used`, async (t) => {
    const shop = await Shop.for(t, shared(engine), { setUp: TABLES + SLOW[engine].view });
    const [{ server }, agent, before] = [shop, await shop.agent(), shop.dump()];
    const restart = () => server.stop().then(() => server.start());
    t.after(() => server.start());
    await Promise.all([READ, READ, READ].map((query) => agent.query(query)));
    await restart();
    assert.equal(await agent.query(READ), ANA);

    shop.desk.decide = () => restart().then(() => "approve");
    assert.match(await agent.query(DELETE), /"deleted":2/);
    const [id] = await shop.undoable();

    const reading = agent.query(NAP);
    await until("the read to start", () => napping(shop));
    await server.stop({ crash: true });
    failsWith(await reading, "database_unreachable");
    for (const query of [READ, INSERT]) failsWith(await agent.query(query), "database_unreachable");
    refused(await shop.undo(id), /can't be reached/);
    refused(await shop.add(shop.url()), /can't be reached/);
    await server.start();
    assert.equal(await shop.settledTo(before), "undone");

    shop.desk.decide = () => server.stop().then(() => "approve");
    failsWith(await agent.query(DELETE), "database_unreachable");
    await server.start();
    assert.equal(await shop.settledTo(before), "untouched");
  });

  test(`${engine}: cancelling a call stops its query on the server`, async (t) => {
    const shop = await Shop.for(t, shared(engine), { setUp: TABLES + SLOW[engine].view });
    const [agent, stop] = [await shop.agent(), new AbortController()];
    const reading = assert.rejects(agent.query(NAP, { signal: stop.signal }));
    await until("the read to start", () => napping(shop));
    const began = Date.now();
    stop.abort();
    await reading;
    await until("the read to stop", () => !napping(shop));
    assert.ok(Date.now() - began < 15_000, "it ran to its end");
    assert.equal(await agent.query(READ), ANA);
  });

  for (const [held, fate] of [
    ["commit", "untouched"],
    ["answer", "undone"],
  ]) {
    test(`${engine}: when the ${held} is lost the outcome is unknown, until History has looked`, async (t) => {
      const shop = await Shop.for(t, shared(engine), { proxied: true });
      const [agent, before] = [await shop.agent(), shop.dump()];
      for (const query of [DELETE, INSERT]) {
        shop.proxy.hold(held).then(() => shop.proxy.cut());
        assert.match(await agent.query(query), /^outcome_unknown:/);
        await shop.quiet();
        assert.equal(await shop.settledTo(before), fate);
      }
    });
  }
}

/** Starts Postgres again as a replica, with nothing to follow. */
async function standBy(server) {
  await server.stop();
  writeFileSync(join(server.folder, "data/standby.signal"), "");
  chmodSync(join(server.folder, "data/standby.signal"), 0o666);
  await server.start();
}

test("a read-only server is read, and refuses changes before anyone is asked", async (t) => {
  for (const [engine, set] of [
    ["postgres", (server, on) => (on ? standBy(server) : server.adminSql("SELECT pg_promote()"))],
    ["mariadb", (server, on) => server.adminSql(`SET GLOBAL read_only = ${on}`)],
  ]) {
    const shop = await Shop.for(t, shared(engine));
    const [agent, before] = [await shop.agent(), shop.dump()];
    await set(shop.server, true);
    try {
      assert.equal(await agent.query(READ), ANA);
      for (const query of [INSERT, DELETE]) failsWith(await agent.query(query), "database_read_only");
    } finally {
      await set(shop.server, false);
    }
    assert.deepEqual([shop.desk.prompts, await shop.settledTo(before)], [[], "untouched"]);
  }
});

test("postgres: a user whose transactions are read-only by default stays so", async (t) => {
  const shop = await Shop.for(t, shared("postgres"));
  shop.server.adminSql(`ALTER ROLE tester IN DATABASE ${shop.database.name} SET default_transaction_read_only = on`);
  const [agent, before] = [await shop.agent(), shop.dump()];
  for (const query of [INSERT, DELETE]) failsWith(await agent.query(query), "database_read_only");
  assert.deepEqual([await agent.query(READ), shop.dump()], [ANA, before]);
});

test("sqlite: a moved, encrypted or read-only file is named, and left as it is", async (t) => {
  const shop = await Shop.for(t);
  // Root may write to any file, unless it gives that up.
  const humble = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : [];
  const [agent, { path }, before] = [await shop.agent(humble), shop.database, shop.dump()];
  assert.equal(await agent.query(READ), ANA);
  shop.desk.decide = () => (renameSync(path, `${path}.away`), "approve");
  for (const query of [DELETE, READ]) assert.match(await agent.query(query), /^database_missing:.*moved or deleted/);

  const noise = randomBytes(8192);
  writeFileSync(path, noise);
  for (const query of [READ, INSERT]) assert.match(await agent.query(query), /^database_unreadable:.*encrypted/);
  assert.deepEqual(readFileSync(path), noise);

  renameSync(`${path}.away`, path);
  chmodSync(path, 0o444);
  assert.equal(await agent.query(READ), ANA);
  for (const query of [INSERT, DELETE]) failsWith(await agent.query(query), "database_read_only");
  assert.deepEqual([shop.desk.prompts.length, await shop.settledTo(before)], [1, "untouched"]);
});

test("sqlite: a full disk is named, and the rows stay", async (t) => {
  const shop = await Shop.bare(t);
  const [folder, { path }] = [join(shop.home, "small"), shop.database];
  mkdirSync(folder);
  writeFileSync(join(folder, "shop.db"), readFileSync(path));
  await shop.addAs({ path: join(folder, "shop.db") });
  const agent = await onSmallDisk(t, shop, folder, `cp "${path}" "$0"`);
  if (!agent) return;
  agent.fill();
  for (const query of [INSERT, DELETE]) failsWith(await agent.query(query), "disk_full");
  assert.deepEqual(readFileSync(join(agent.disk, "shop.db")), readFileSync(path));
  assert.deepEqual(await shop.undoable(), []);
});

// A server's own disk can't be filled without stopping it, so these give the errors that a full one does.
test("a server with no room says so", async (t) => {
  const full = {
    postgres: `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
      CREATE TRIGGER no_room AFTER INSERT ON customers FOR EACH ROW EXECUTE FUNCTION no_room()`,
    mariadb: `CREATE TRIGGER no_room AFTER INSERT ON customers FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114`,
  };
  for (const engine of SERVERS) {
    const shop = await Shop.for(t, shared(engine), { setUp: TABLES + full[engine] });
    const [agent, before] = [await shop.agent(), shop.dump()];
    failsWith(await agent.query(INSERT), "disk_full");
    assert.equal(await shop.settledTo(before), "untouched");
  }
});
