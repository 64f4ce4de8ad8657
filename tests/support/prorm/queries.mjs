// Described queries, over arrays of rows.

import { Refusal } from "./refusal.mjs";

const OPERATORS = {
  eq: (value, wanted) => value === wanted,
  ne: (value, wanted) => value !== wanted,
  gt: (value, wanted) => value > wanted,
  gte: (value, wanted) => value >= wanted,
  lt: (value, wanted) => value < wanted,
  lte: (value, wanted) => value <= wanted,
  in: (value, wanted) => wanted.includes(value),
  notIn: (value, wanted) => !wanted.includes(value),
};

const invalid = (why) => new Refusal(400, "invalid_query", why);

function matches(row, where = {}) {
  return Object.entries(where).every(([key, wanted]) => {
    if (key === "and") return wanted.every((part) => matches(row, part));
    if (key === "or") return wanted.some((part) => matches(row, part));
    if (!(key in row)) throw invalid(`no column "${key}"`);
    if (typeof wanted !== "object" || wanted === null) return row[key] === wanted;
    return Object.entries(wanted).every(([operator, operand]) => {
      if (!Object.hasOwn(OPERATORS, operator)) throw invalid(`no operator "${operator}"`);
      return OPERATORS[operator](row[key], operand);
    });
  });
}

const VERBS = {
  select(rows, { where, offset = 0, limit = 100 }) {
    return { rows: rows.filter((row) => matches(row, where)).slice(offset, offset + limit) };
  },
  insert(rows, { rows: added = [] }) {
    for (const row of added) rows.push({ id: (rows.at(-1)?.id ?? 0) + 1, ...row });
    return { affected: added.length };
  },
  update(rows, { where, set }) {
    return { affected: rows.filter((row) => matches(row, where)).map((row) => Object.assign(row, set)).length };
  },
  delete(rows, { where }) {
    const kept = rows.filter((row) => !matches(row, where));
    return { affected: rows.splice(0, rows.length, ...kept).length - kept.length };
  },
  upsert(rows, { rows: given = [] }) {
    for (const row of given) {
      const present = rows.find(({ id }) => id === row.id);
      if (present) Object.assign(present, row);
      else rows.push(row);
    }
    return { affected: given.length };
  },
};

export function runQuery(tables, query) {
  const [[verb, terms] = [], ...others] = Object.entries(query);
  if (!Object.hasOwn(VERBS, verb) || others.length > 0) throw invalid("a query holds exactly one verb");
  const table = terms.from ?? terms.into ?? terms.table;
  if (!Object.hasOwn(tables, table)) throw invalid(`no table "${table}"`);
  return VERBS[verb](tables[table], terms);
}
