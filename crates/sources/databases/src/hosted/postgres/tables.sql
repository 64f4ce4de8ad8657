-- Every table and view outside the system's own schemas, as one JSON document.
-- It is sent as bytes, since in a SQL_ASCII database one name or default that is not UTF-8 would fail it all.
WITH RECURSIVE family (root, member) AS (
    SELECT inhparent, inhrelid FROM pg_inherits
    UNION SELECT family.root, inhrelid FROM family JOIN pg_inherits ON inhparent = family.member
), domains (oid, base) AS (
    SELECT oid, typbasetype FROM pg_type WHERE typtype = 'd'
    UNION SELECT domains.oid, typbasetype FROM domains JOIN pg_type t ON t.oid = domains.base AND t.typtype = 'd'
), bases AS (
    SELECT domains.* FROM domains JOIN pg_type t ON t.oid = domains.base AND t.typtype <> 'd'
), tables AS (
    SELECT c.oid, n.nspname, c.relname, c.relkind, has_schema_privilege(n.oid, 'USAGE') AS usable,
           c.oid || CASE WHEN c.relhassubclass THEN ARRAY(SELECT member FROM family WHERE root = c.oid) END AS members
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND n.nspname NOT LIKE 'pg\_%'
)
SELECT encode(convert_to(coalesce(json_agg(json_build_object(
    'oid', t.oid::int8, 'schema', t.nspname, 'name', t.relname,
    'kind', CASE WHEN t.relkind IN ('r', 'p') THEN 'table' WHEN t.relkind = 'f' THEN 'virtual' ELSE 'view' END,
    'is_whole', t.usable AND has_table_privilege(t.oid, 'SELECT'),
    'may_add', has_table_privilege(t.oid, 'INSERT'),
    'may_delete', has_table_privilege(t.oid, 'DELETE'),
    'may_change', has_any_column_privilege(t.oid, 'UPDATE'),
    'is_filtered', row_security_active(t.oid),
    'is_inherited', t.relkind = 'r' AND cardinality(t.members) > 1,
    -- The bits of pg_trigger.tgtype. Rules and foreign partitions may do anything, and an update may move a row.
    'triggers', CASE
        WHEN EXISTS (SELECT FROM pg_rewrite WHERE ev_class = ANY (t.members) AND ev_type <> '1')
          OR EXISTS (SELECT FROM pg_foreign_table WHERE ftrelid = ANY (t.members)) THEN 28
        ELSE coalesce((SELECT bit_or(CASE WHEN t.relkind = 'p' THEN tgtype | 16 ELSE tgtype END) & 28 FROM pg_trigger
                       WHERE tgrelid = ANY (t.members) AND NOT tgisinternal AND tgenabled <> 'D'), 0) END,
    'has_partition_keys', EXISTS (
        SELECT FROM pg_constraint k JOIN pg_class child ON child.oid = k.conrelid
        WHERE k.contype = 'f' AND k.confrelid = ANY (t.members) AND k.conparentid = 0
          AND (child.relispartition OR k.confrelid <> t.oid)
          AND (k.confdeltype IN ('c', 'n', 'd') OR k.confupdtype IN ('c', 'n', 'd'))),
    'columns', (
        SELECT coalesce(json_agg(json_build_object(
            'number', a.attnum, 'name', a.attname, 'declared', format_type(a.atttypid, a.atttypmod),
            'is_readable', t.usable AND has_column_privilege(t.oid, a.attnum, 'SELECT'),
            'not_null', a.attnotnull, 'generated', a.attgenerated <> '', 'is_identity', a.attidentity <> '',
            'default', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = t.oid AND adnum = a.attnum),
            'values', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = y.oid ORDER BY enumsortorder),
            'kind', CASE
                WHEN y.typname IN ('int2', 'int4', 'int8') THEN 'Integer'
                WHEN y.typname = 'numeric' THEN 'Decimal'
                WHEN y.typname IN ('float4', 'float8') THEN 'Real'
                WHEN y.typname = 'bool' THEN 'Boolean'
                WHEN y.typname = 'bytea' THEN 'Bytes'
                WHEN y.typname IN ('json', 'jsonb') THEN 'Json'
                WHEN y.typname IN ('_json', '_jsonb') THEN 'JsonArray'
                WHEN y.typname IN ('date', 'timestamp') THEN 'Local'
                WHEN y.typname = 'timestamptz' THEN 'Instant'
                WHEN y.typcategory = 'A' THEN 'Array'
                WHEN y.typcategory IN ('S', 'E') THEN 'Text'
                ELSE 'Other' END) ORDER BY a.attnum), '[]')
        FROM pg_attribute a LEFT JOIN bases ON bases.oid = a.atttypid
        JOIN pg_type y ON y.oid = coalesce(bases.base, a.atttypid)
        WHERE a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped),
    'unique', (
        SELECT coalesce(json_agg(json_build_object(
            'is_primary', indisprimary, 'columns', (indkey::int2[])[0:indnkeyatts - 1]) ORDER BY indexrelid), '[]')
        FROM pg_index WHERE indrelid = t.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL),
    'keys', (
        SELECT coalesce(json_agg(json_build_object(
            'columns', conkey, 'parent', confrelid::int8, 'references', confkey,
            'on_delete', confdeltype, 'on_update', confupdtype) ORDER BY oid), '[]')
        FROM pg_constraint WHERE conrelid = t.oid AND contype = 'f' AND conparentid = 0),
    'checks', (
        SELECT string_agg(pg_get_constraintdef(oid), chr(10) ORDER BY oid)
        FROM pg_constraint WHERE conrelid = t.oid AND contype = 'c')
) ORDER BY t.oid), '[]')::text,
    CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END), 'hex')
FROM tables t
