// A small database in a scratch home, with an approval desk that declines, and an independent look at its rows.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Lender } from "../../support/lender.mjs";
import { sql } from "../../support/programs.mjs";

export const STATUSES = ["new", "paid", "cancelled", "", "it's 100%", null];
export const ORDERS = Array.from({ length: 24 }, (_, at) => ({
  id: at + 1,
  customer_id: (at % 2) + 1,
  status: STATUSES[at % STATUSES.length],
  total: at % 7 === 3 ? null : ((at * 5) % 13) - 2,
}));

const literal = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value));

const LAYOUT = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, status TEXT, total REAL,
    placed_on DATE DEFAULT '2026-03-04');
  INSERT INTO customers VALUES (1, 'Porto'), (2, 'Oslo');
  INSERT INTO orders (id, customer_id, status, total) VALUES ${ORDERS.map((row) => `(${Object.values(row).map(literal)})`)}`;

export class Shop extends Lender {
  #bytes = Buffer.alloc(0);
  #rows;
  #running = [];

  static async for(t) {
    const shop = await Shop.bare(t);
    shop.path = join(shop.home, "shop.db");
    sql(shop.path, LAYOUT);
    shop.json("source add sqlite shop.db --name shop");
    shop.desk.decide = () => "decline";
    shop.access = shop.token("--preset write");
    return shop;
  }

  /** Stopped before the home is removed, since it may still be writing there. */
  closing(program) {
    this.#running.push(program);
  }

  async close() {
    await Promise.all(this.#running.map((program) => program.close()));
    await super.close();
  }

  agent() {
    return this.serve(["mcp", "--client", this.access.id]);
  }

  /** Every row of both tables, each as text. They are read again only if the file has changed. */
  get rows() {
    const bytes = readFileSync(this.path);
    if (!bytes.equals(this.#bytes)) {
      const all = "SELECT * FROM orders UNION ALL SELECT id, NULL, city, NULL, NULL FROM customers";
      [this.#bytes, this.#rows] = [bytes, sql(this.path, all).map((row) => JSON.stringify(row))];
    }
    return this.#rows;
  }
}

export const toolCall = (id, query) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name: "db_run_query", arguments: { id: "shop", query } },
});

/** The text of a tool's answer to `input`, which is JSON text and is sent as it is. */
export async function callVerbatim(wire, name, input) {
  wire.write(
    `{"jsonrpc":"2.0","id":"verbatim","method":"tools/call","params":{"name":"${name}","arguments":${input}}}\n`,
  );
  const { result, error } = await wire.next();
  return error ? `${error.code}: ${error.message}` : result.content[0].text;
}
