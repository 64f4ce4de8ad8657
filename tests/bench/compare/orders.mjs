// Reading the table of a million orders, whose row n holds "ref-n-x". The probe fills in each {n}.

const reads = (tool, one, thousand) => [
  ...["--call", tool, one, "--expect", "ref-{n}-x"],
  ...["--large", tool, thousand, "--expect", "ref-", "--times", "1000"],
];

export const readsInSql = (tool, key, more) =>
  reads(
    tool,
    JSON.stringify({ [key]: "SELECT * FROM orders WHERE id = {n}", ...more }),
    JSON.stringify({ [key]: "SELECT * FROM orders WHERE id >= {n} ORDER BY id LIMIT 1000", ...more }),
  );

const select = (terms) => `{"id":"orders","query":{"select":{"from":"orders",${terms}}}}`;

export const DESCRIBED_READS = reads(
  "run_query",
  select('"where":{"id":{n}}'),
  select('"where":{"id":{"gte":{n}}},"order":[["id","asc"]],"limit":1000'),
);

/** Read-only, as Keylend's token is. */
export const dbhubConfig = (dsn) =>
  `[[sources]]\nid = "orders"\ndsn = "${dsn}"\n[[tools]]\nname = "execute_sql"\nsource = "orders"\nreadonly = true\n`;

export function measureDbhub(contest, dbhub, dsn) {
  const config = contest.write("dbhub.toml", dbhubConfig(dsn));
  const calls = readsInSql("execute_sql", "sql");
  contest.measure("DBHub", [...dbhub, "--transport", "stdio", "--config", config], { calls });
}
