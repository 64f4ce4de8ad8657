// Where Keylend can't see or do everything, a preview and its undo are right, or say that they can't be.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ANA, DELETE, INSERT, READ, SERVERS, sharedServers, Shop, TABLES, UPDATE } from "../support/databases/shop.mjs";

const shared = sharedServers();
const DML = "SELECT, INSERT, UPDATE, DELETE";
const PROMISE = /You can (undo this|put these rows back)/;

/** Signed in as a new user with these rights, by table or on "*". */
async function limited(t, engine, rights, { setUp, more = "" } = {}) {
  const shop = await Shop.bare(t, shared(engine), setUp);
  const [user, password, isPostgres] = [`clerk_${shop.database.name}`, "made-up", engine === "postgres"];
  const who = isPostgres ? user : `${user}@'127.0.0.1'`;
  const place = (table) => (table === "*" && isPostgres ? "ALL TABLES IN SCHEMA public" : table);
  const grants = Object.entries(rights).map(([table, granted]) => `GRANT ${granted} ON ${place(table)} TO ${who};`);
  const create = `CREATE USER ${who} ${isPostgres ? "PASSWORD" : "IDENTIFIED BY"} '${password}';`;
  shop.database.adminSql(create + grants.join("") + more);
  await shop.addAs({ user, password });
  return shop;
}

/** Makes the change, and undoes it if that was promised. Gives the answer and all that the person was shown. */
async function tryOut(shop, query) {
  const [agent, before, asked] = [shop.agents[0] ?? (await shop.agent()), shop.dump(), shop.desk.prompts.length];
  const answer = await agent.query(query);
  const shown = shop.desk.prompts
    .slice(asked)
    .flatMap(({ question, notes }) => [question, ...notes])
    .join(" ");
  if (!answer.startsWith("{")) assert.equal(shop.dump(), before, answer);
  else if (!shown && (await shop.undoable()).length === 0) return `${answer}, with no undo`;
  else if (!shown || PROMISE.test(shown)) assert.equal(await shop.settledTo(before), "undone", shown);
  else assert.deepEqual([/can't undo this/.test(shown), await shop.undoable()], [true, []]);
  return `${shown} ${answer}`.trim();
}

for (const engine of SERVERS) {
  for (const [where, rights] of [
    ["the database", { "*": DML }],
    ["each table", { customers: DML, orders: DML }],
  ]) {
    test(`${engine}: a user who may only read and write ${where}`, async (t) => {
      const shop = await limited(t, engine, rights);
      assert.match(await tryOut(shop, UPDATE), /You can.*"updated":1/);
      const told = await tryOut(shop, DELETE);
      // MySQL hides from such a user the tables that they have no right on.
      const isBlind = engine === "mariadb" && where === "each table";
      assert.match(told, isBlind ? /which Keylend can't see.*can't undo/ : /2 customers and their 3 orders.*You can/);
      assert.match(await tryOut(shop, INSERT), isBlind ? /can't undo.*"inserted":1/ : /"inserted":1.*\}$/);
    });
  }

  test(`${engine}: a user who may only read is refused before anyone is asked`, async (t) => {
    const shop = await limited(t, engine, { "*": "SELECT" });
    for (const query of [INSERT, UPDATE, DELETE]) assert.match(await tryOut(shop, query), /^database_forbidden:/);
    assert.equal(await shop.agents[0].query(READ), ANA);
  });

  test(`${engine}: a cascade into a table that the user can't read is owned up to`, async (t) => {
    const shop = await limited(t, engine, { customers: DML });
    assert.match(await tryOut(shop, DELETE), /which Keylend can't see.*can't undo/);
  });

  test(`${engine}: undo is not promised to a user who may not put rows back`, async (t) => {
    const shop = await limited(t, engine, { "*": "SELECT, UPDATE, DELETE", customers: "INSERT" });
    assert.match(await tryOut(shop, DELETE), /2 customers and their 3 orders.*can't undo this: .*isn't allowed/);
  });
}

test("postgres: row-level security is reckoned with", async (t) => {
  const more = `
    ALTER TABLE customers ENABLE ROW LEVEL SECURITY; ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
    CREATE POLICY seen ON customers FOR SELECT USING (id <> 2);
    CREATE POLICY changed ON customers FOR UPDATE USING (id = 1);
    CREATE POLICY gone ON customers FOR DELETE USING (id = 1);
    CREATE POLICY own ON orders USING (total < 35);`;
  const shop = await limited(t, "postgres", { "*": DML }, { more });
  assert.match(await tryOut(shop, UPDATE), /1 customer.*"updated":1/);
  assert.match(await tryOut(shop, INSERT), /^database_forbidden:/);
  const some = { delete: { from: "orders", where: { total: { gt: 15 } } } };
  assert.match(await tryOut(shop, some), /delete 2 orders.*"deleted":2/);
  // Two rows can be read, of which one can be written.
  for (const query of [DELETE, { update: { ...UPDATE.update, where: { city: "Porto" } } }]) {
    assert.match(await tryOut(shop, query), /^database_forbidden:.*row-level security/);
  }
  assert.match(await tryOut(shop, { delete: { from: "customers", where: { id: 1 } } }), /can't see.*can't undo/);
});

test("postgres: an undo that a policy would forbid is never offered", async (t) => {
  const more = `ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
    CREATE POLICY seen ON orders FOR SELECT USING (true); CREATE POLICY gone ON orders FOR DELETE USING (true);
    CREATE POLICY added ON orders FOR INSERT WITH CHECK (total > 100);`;
  const shop = await limited(t, "postgres", { "*": DML }, { more });
  const before = shop.dump();
  await (await shop.agent()).query({ delete: { from: "orders", where: { id: 1 } } });
  assert.notEqual(shop.dump(), before);
  assert.deepEqual(await shop.undoable(), []);
});

test("postgres: rows go back to their own partitions", async (t) => {
  const parts = (table) => `PARTITION BY LIST (year);
    CREATE TABLE ${table}_1 PARTITION OF ${table} FOR VALUES IN (1); CREATE TABLE ${table}_2 PARTITION OF ${table} DEFAULT;`;
  const setUp = `${TABLES}
    CREATE TABLE sales (id int, year int, customer_id int REFERENCES customers ON DELETE CASCADE,
      PRIMARY KEY (id, year)) ${parts("sales")}
    CREATE TABLE lines (sale int, year int,
      FOREIGN KEY (sale, year) REFERENCES sales ON DELETE CASCADE ON UPDATE CASCADE) ${parts("lines")}
    INSERT INTO sales VALUES (1, 1, 1), (2, 2, 1), (3, 2, 2); INSERT INTO lines VALUES (1, 1), (1, 1), (2, 2), (3, 2);`;
  const shop = await Shop.for(t, shared("postgres"), { setUp });
  for (const [query, told] of [
    [DELETE, /2 customers and their 8 related rows.*You can undo/],
    [{ update: { table: "sales", set: { year: 3 }, where: { id: 1 } } }, /changes 2 lines.*You can undo/],
    [{ insert: { into: "lines", rows: [{ sale: 2, year: 2 }] } }, /"inserted":1.*\}$/],
    [{ delete: { from: "lines", where: { sale: 1 } } }, /delete 2 lines.*You can undo/],
  ]) {
    assert.match(await tryOut(shop, query), told);
  }
});

test("postgres: a change through an inherited table counts its heirs' rows, and can't be undone", async (t) => {
  const setUp = `CREATE TABLE pets (id int PRIMARY KEY, name text); CREATE TABLE dogs (breed text) INHERITS (pets);
    INSERT INTO pets VALUES (1, 'Tom'), (2, 'Kit'); INSERT INTO dogs VALUES (1, 'Rex', 'pug'), (3, 'Max', 'lab');`;
  const shop = await Shop.for(t, shared("postgres"), { setUp });
  assert.match(await tryOut(shop, { delete: { from: "dogs", where: { id: 1 } } }), /1 dog .*You can undo/);
  assert.match(await tryOut(shop, { delete: { from: "pets", where: { id: 1 } } }), /2 pets.*can't undo.*"deleted":2/);
});

test("postgres: bytes that aren't UTF-8 are read, and come back exactly", async (t) => {
  const shop = await Shop.bare(t, shared("postgres"), "");
  const { name, sql, adminSql } = shop.database;
  shop.server.adminSql(`DROP DATABASE ${name};
    CREATE DATABASE ${name} OWNER tester ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0`);
  sql(String.raw`CREATE TABLE people (name text PRIMARY KEY, id int UNIQUE, city text DEFAULT E'K\xf6ln', tags text[]);
    INSERT INTO people VALUES (E'Jos\xe9', 1, DEFAULT, ARRAY[E'\xff']), ('Zoë', 2, 'Faro', NULL);
    DO $$ BEGIN EXECUTE format('CREATE TABLE %I (a int)', E'caf\xe9'); END $$;`);
  shop.dump = () => adminSql("SELECT convert_to(p::text, 'SQL_ASCII') FROM people p ORDER BY id");
  await shop.addAs(shop.database);
  assert.match(await (await shop.agent()).query({ select: { from: "people", order: ["id"] } }), /Jos.*Zoë/);
  for (const query of [
    { delete: { from: "people", where: { id: 1 } } },
    { update: { table: "people", set: { city: "Århus" }, where: { id: 1 } } },
    { insert: { into: "people", rows: [{ name: "Åsa", id: 3 }] } },
  ]) {
    assert.match(await tryOut(shop, query), /^(Let.*You can undo.*)?\{.*\}$/);
  }
  const clash = { update: { table: "people", set: { name: null }, where: { id: 1 } } };
  assert.match(await tryOut(shop, clash), /^constraint_failed:/);
});
