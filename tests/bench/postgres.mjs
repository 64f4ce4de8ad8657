// Keylend beside other Postgres servers, on one table of a million rows. Postgres's own memory is not counted.

import { startPostgres } from "../support/engines/index.mjs";
import { DESCRIBED_READS, measureDbhub, readsInSql } from "./compare/orders.mjs";

const ORDERS = `
  CREATE TABLE orders (id bigint NOT NULL, ref text NOT NULL, customer_id integer NOT NULL,
                       status text NOT NULL, total numeric(10, 2) NOT NULL, created_at timestamptz NOT NULL);
  INSERT INTO orders SELECT i, 'ref-' || i || '-x', i * 7919 % 50000 + 1,
    (ARRAY['new', 'paid', 'shipped', 'returned'])[i % 4 + 1], i * 31 % 100000 / 100.0, to_timestamp(1700000000 + i * 30)
  FROM generate_series(1::bigint, 1000000) i;
  ALTER TABLE orders ADD PRIMARY KEY (id);
  VACUUM (FREEZE, ANALYZE) orders`;

// So that no program pays for warming the cache, or for the server's housekeeping.
const SETTINGS = { shared_buffers: "512MB", autovacuum: "off" };
const WARM = "CREATE EXTENSION pg_prewarm; SELECT pg_prewarm('orders'), pg_prewarm('orders_pkey'); CHECKPOINT";

export const peers = ["toolbox", "dbhub"];
export const targets = { calls_per_s: 2 };
// Opening a pool of connections takes much of the first second, which would understate the peers.
export const seconds = 5;

export async function run(contest, { toolbox, dbhub }) {
  const server = await startPostgres({ settings: SETTINGS });
  try {
    const { name, url, host, port, user, password, adminSql } = server.createDatabase(ORDERS);
    adminSql(WARM);

    contest.measure("MCP Toolbox", [...toolbox, "--prebuilt", "postgres"], {
      calls: readsInSql("execute_sql", "sql"),
      env: {
        POSTGRES_HOST: host,
        POSTGRES_PORT: port,
        POSTGRES_DATABASE: name,
        POSTGRES_USER: user,
        POSTGRES_PASSWORD: password,
      },
    });
    measureDbhub(contest, dbhub, `postgres://${user}:${password}@${host}:${port}/${name}?sslmode=disable`);
    const file = contest.write("password", password);
    contest.measureKeylend(["postgres", url, "--name", "orders", "--password-file", file], DESCRIBED_READS);
  } finally {
    await server.close();
  }
}
