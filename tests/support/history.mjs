// Filling History faster than calls could.

import { sql } from "./programs.mjs";

/** Adds `count` lines by five tokens: mostly reads, with one in fifty refused, and every line's own number in its request. */
export function fillHistory(
  file,
  count,
  { since = Date.now() - count * 1000, spacing = 1000, after, source = null } = {},
) {
  const first = after ?? sql(file, "SELECT coalesce(max(id), 0) AS id FROM entries")[0].id;
  sql(
    file,
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
     INSERT INTO entries (id, at, token_id, asker, is_test, tool, verb, object, outcome, approved, arguments, source, is_read)
     SELECT ${first} + n, ${since} + n * ${spacing}, 'token-' || (n / 40 % 5), 'App ' || (n / 40 % 5), 0, 'db_run_query',
       '"read"', (n % 90 + 2) || ' orders from Shop', iif(n % 50, '"done"', '"refused"'), 0,
       '{"id":"shop","query":{"select":{"from":"orders","where":{"ref":"ref' || n || 'x"}}}}',
       ${source ? `'${source}'` : "NULL"}, 1 FROM numbers`,
  );
}
