// Spreadsheets: tables of known values in many spellings, and damaged files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Office, STAFF, workbook } from "../support/spreadsheets/office.mjs";
import { runCapped } from "./fuzz/capped.mjs";
import { mutateBytes, mutateText, TEXTS } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz, hasSucceeded } from "./fuzz/run.mjs";
import { unzip, zip } from "./fuzz/zip.mjs";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const NAMES = ["Tea", "Café crème", 'Pipe 3" wide', "Nuts, salted", "a;b", "Two\nlines", "語", "Jam|pot"];
const two = (number) => String(number).padStart(2, "0");

const DATES = [
  (year, month, day) => `${year}-${two(month)}-${two(day)}`,
  (year, month, day) => `${two(day)}.${two(month)}.${year}`,
  (year, month, day) => `${day}/${month}/${year}`,
  (year, month, day) => `${month}/${day}/${two(year % 100)}`,
  (year, month, day) => `${day} ${MONTHS[month - 1]} ${year}`,
  (year, month, day) => `${MONTHS[month - 1]} ${day}, ${year}`,
];

/** One way of writing amounts, which are given in cents. */
function amountStyle(random) {
  const [mark, group] = random.pick([".", ".,", ". ", ".'", ",", ",.", ", ", ",\u00a0"]);
  const priced = random.pick([(it) => it, (it) => it, (it) => `£${it}`, (it) => `${it} €`]);
  const negative = random.pick([(it) => `-${it}`, (it) => `${it}-`, (it) => `(${it})`]);
  return (cents) => {
    const whole = String(Math.floor(Math.abs(cents) / 100)).replace(/\B(?=(\d{3})+$)/g, group ?? "");
    const amount = priced(whole + mark + two(Math.abs(cents) % 100));
    return cents < 0 ? negative(amount) : amount;
  };
}

/** A file, and the rows that it holds. Its first date proves which number is the day. */
function table(random) {
  const [amount, date] = [amountStyle(random), random.pick(DATES)];
  const [delimiter, end] = [random.pick([...",;\t|"]), random.pick(["\n", "\r\n", "\r"])];
  const records = random.some(3, 8, (at) => {
    const day = [1990 + random.below(50), 1 + random.below(12), at === 0 ? 28 : 1 + random.below(28)];
    const cents = (1 + random.below(10 ** (3 + random.below(6)))) * random.pick([1, 1, -1]);
    const plain = [at + 1, random.pick(NAMES), `0${random.below(9000) + 1000}`];
    return { cells: [...plain, amount(cents), date(...day)], row: [...plain, cents / 100, DATES[0](...day)] };
  });
  const isAllQuoted = random.oneIn(4);
  const quoted = (cell) =>
    isAllQuoted || /["\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = [["Id", "Item", "Code", "Amount", "Day"], ...records.map(({ cells }) => cells)];
  const above = random.pick(["", "", `Stock list${end}${end}`]);
  const text =
    above + lines.map((cells) => cells.map(String).map(quoted).join(delimiter)).join(end) + random.pick([end, ""]);
  const bytes = random.pick([Buffer.from(text), Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le")]);
  return { bytes, rows: records.map(({ row }) => row) };
}

async function opened(t) {
  const office = await Office.for(t, { "staff.csv": STAFF, "stock.csv": STAFF });
  const wire = await office.serve(["mcp", "--client", office.token("--preset write").id]);
  const select = (from) => wire.query({ select: { from } });
  const rows = async (from) => {
    const text = await select(from);
    assert.match(text, /^\{/);
    return JSON.parse(text).rows;
  };
  return { office, wire, select, rows };
}

test("a table is read as the values that it was written from", async (t) => {
  const { office, rows } = await opened(t);
  await fuzz(t, 20, table, async (made) => {
    office.replace("stock.csv", made.bytes);
    assert.deepEqual(await rows("stock"), made.rows);
    return "read";
  });
});

test("a change to one cell is refused and leaves the file alone, or changes no other cell", async (t) => {
  const { office, wire, rows } = await opened(t);
  const make = (random) => {
    const amount = (random.below(2_000_000) - 1_000_000) / 100;
    const text = `${random.pick(["a", "=", "-", "@", "'"])}${random.pick([...TEXTS, ...NAMES])}z`;
    const [column, at, value] = random.pick([
      ["Item", 1, text],
      ["Amount", 3, amount],
      ["Day", 4, "2026-03-04"],
    ]);
    return { ...table(random), column, at, value, id: 2 + random.below(2) };
  };
  await fuzz(t, 10, make, async ({ bytes, rows: before, column, at, value, id }) => {
    office.replace("stock.csv", bytes);
    const text = await wire.query({ update: { table: "stock", set: { [column]: value }, where: { Id: id } } });
    assertCalm(wire.stderr);
    if (!text.startsWith("{")) {
      assert.deepEqual(office.read("stock.csv", null), bytes);
      return /^\w+/.exec(text)[0];
    }
    const read = typeof value === "string" ? value.normalize().replace("\u00a0", " ").replace("\r\n", "\n") : value;
    assert.deepEqual(await rows("stock"), before.with(id - 1, before[id - 1].with(at, read)));
    return "changed";
  });
});

test("a damaged text file is read or says why not, and its neighbour still works", async (t) => {
  const { office, wire, select, rows } = await opened(t);
  const words = ["Total", "sep=;\n", '""', "n/a", "25%", "1e5", "31/02/2026", "24:00", "12:30 PM", "(", "€", "#REF!"];
  const make = (random) => mutateText(random, table(random).bytes, words);
  await fuzz(t, 30, make, async (bytes) => {
    office.replace("stock.csv", bytes);
    const text = await select("stock");
    assert.match(text, /^(\{|table_unreadable: .|unknown_table: .)/);
    assert.equal((await rows("staff")).length, 3);
    assert.deepEqual(office.read("stock.csv", null), bytes);
    assertCalm(wire.stderr);
    return /^\w+/.exec(text)?.[0] ?? "read";
  });
});

/** Changes the XML inside a workbook, where there is any, so that its checksums still hold. */
function damaged(random, name) {
  const bytes = workbook(name);
  if (name.endsWith(".xls")) {
    for (let count = 0; count < 4; count++) bytes[random.below(bytes.length)] = random.pick([0, 1, 0x7f, 0x80, 0xff]);
    return bytes;
  }
  const parts = unzip(bytes);
  const part = random.pick(
    Object.keys(parts).filter((it) => /sheet\d\.xml$|content\.xml|Strings|xl\/(styles|workbook)/.test(it)),
  );
  const values = [
    "",
    "0",
    "-1",
    "1e999",
    "NaN",
    "4294967295",
    "99999999999999999999",
    "XFD1048576",
    "ZZZZZZZZ1",
    "A0",
    "B9:A1",
  ];
  const xml = parts[part].toString();
  const found = random.pick([
    ...xml.matchAll(/(?<=<v>)[^<]+|(?<=(?: r| s| t|ref|Id|ount|Code|value|repeated|spanned)=")[^"]*/g),
  ]);
  if (!found || random.oneIn(5)) parts[part] = mutateBytes(random, xml);
  else parts[part] = xml.slice(0, found.index) + random.pick(values) + xml.slice(found.index + found[0].length);
  return zip(parts);
}

for (const name of ["stock.xlsx", "stock.ods", "stock.xls"]) {
  test(`a damaged ${name} is added, or refused and not kept`, async (t) => {
    const office = await Office.bare(t);
    const make = (random) => ({ bytes: damaged(random, name) });
    await fuzz(t, 4, make, async ({ bytes }) => {
      office.save(name, bytes);
      const isAdded = hasSucceeded(
        runCapped(office, "source", "add", "spreadsheet", office.path(name), "--name", "shop"),
      );
      if (isAdded) assert.ok(hasSucceeded(await office.runAsync("source remove shop")));
      assert.deepEqual(office.copies(), []);
      return isAdded ? "added" : "refused";
    });
  });
}
