import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL, ANA, DELETE, READ, refused, sharedServers, Shop, TABLES, UPDATE } from "../support/databases/shop.mjs";

const shared = sharedServers();
const REVEALING = `
  CREATE VIEW spending AS SELECT customer_id, total FROM orders;
  CREATE TABLE pay (id INTEGER, monthly INTEGER, yearly INTEGER GENERATED ALWAYS AS (monthly * 12) STORED);`;

for (const engine of ALL) {
  test(`${engine}: ticks are checked against the database, and what they give away is said`, async (t) => {
    const shop = await Shop.for(t, shared(engine), { setUp: TABLES + REVEALING });
    const edit = `mcp clients edit ${shop.token().id}`;
    for (const command of ["mcp clients create --name A --preset read", edit, "connect claude-desktop"]) {
      refused(shop.run(`${command} --table shop ordres`), /no table “ordres”.*“orders”/);
      refused(shop.run(`${command} --column shop orders totl`), /no column “totl”.*“total”/);
    }
    assert.deepEqual(
      shop.json("mcp clients list").map(({ shown }) => shown),
      [{}],
    );
    const { shown } = shop.json(`${edit} --table shop ORDERS --column shop Orders ID --column shop orders id`);
    assert.deepEqual(shown, { shop: { orders: ["id"] } });

    const warning = (ticks) => shop.run(`${edit} ${ticks} --json`).stderr;
    assert.match(warning("--table shop spending"), /“spending” is a view.*hidden/);
    assert.match(warning("--column shop pay yearly"), /“yearly”.*worked out from.*hidden/);
    assert.equal(warning("--table shop pay --column shop orders id"), "");
  });

  test(`${engine}: narrowing applies to the next call, and to one that is waiting`, async (t) => {
    const shop = await Shop.for(t, shared(engine));
    const [agent, before] = [await shop.agent(), shop.dump()];
    const tick = (ticks) => shop.json(`mcp clients edit ${shop.id} ${ticks}`);
    assert.equal(await agent.query(READ), ANA);
    tick("--column shop customers id");
    assert.match(await agent.query(READ), /^\w+:.*"name"/);
    assert.doesNotMatch(await agent.call("db_get_database"), /orders|city/);

    for (const [query, ticks] of [
      [DELETE, "--table shop orders"],
      [UPDATE, "--column shop customers id"],
    ]) {
      tick("--all-tables shop");
      shop.desk.decide = () => (tick(ticks), "approve");
      assert.match(await agent.query(query), /^\w+:.*"(customers|city)"/);
    }
    assert.deepEqual([shop.desk.prompts.length, await shop.settledTo(before)], [2, "untouched"]);
  });
}

test("ticks can't be chosen while the database is out of reach, though access can still be changed", async (t) => {
  const shop = await Shop.for(t, shared("postgres"));
  const edit = `mcp clients edit ${shop.token("--preset read --table shop orders").id}`;
  await shop.server.stop();
  t.after(() => shop.server.start());
  refused(shop.run(`${edit} --table shop customers`), /tables of “shop” can't be checked.*can't be reached/);
  assert.deepEqual(shop.json(`${edit} --preset docs`).shown, { shop: { orders: null } });
});
