import assert from "node:assert/strict";
import { test } from "node:test";
import { Office, refused, STAFF, workbook } from "../support/spreadsheets/office.mjs";

const sum = (column, more) => ({ aggregates: [{ fn: "sum", column, as: "total", ...more }] });

for (const kind of ["xlsx", "xls", "ods"]) {
  test(`${kind}: cells are read as the spreadsheet program shows them`, async (t) => {
    const name = `stock.${kind}`;
    const office = await Office.for(t, { [name]: workbook(name) }, name);
    const agent = await office.agent();
    assert.deepEqual(await agent.tables(), ["Items", "Suppliers", "Oddities"]);
    assert.deepEqual(await agent.rows("Items"), [
      ["Tea", "Acme", 10, 2.5, 25, 0.25, "2026-03-04", "09:30:00", null],
      ["Café", "Bolt", 4, 1234.5, 4938, 0.125, "2026-03-31", "14:05:00", "order"],
      ["Jam", "Acme", 0, 3, 0, 0.5, "2026-04-01", "00:00:30", "order"],
    ]);
    assert.doesNotMatch(await agent.select("Items"), /never saved/);
    assert.match(await agent.select("Items", sum("Value")), /\[\[4963\]\]/);
    assert.match(JSON.stringify(await agent.describe("Items")), /Left out as totals: row 7/);
    assert.deepEqual(await agent.rows("Oddities", { columns: ["Each", "Checked", "Sold"] }), [
      [2, "2026-03-04 09:30:00", true],
      [null, "2026-03-05 23:59:59", false],
      [null, "2026-03-06 00:00:00", true],
      [4.5, "2026-03-07 12:00:00", false],
    ]);
    assert.match(await agent.select("Oddities", sum("Each")), /\[\[6\.5\]\].*"note":".*2 cells with an error/);
    const thatDay = { columns: ["Shelf"], where: { Checked: { between: ["2026-03-05", "2026-03-05T23:59:59"] } } };
    assert.deepEqual(await agent.rows("Oddities", thatDay), [["middle"]]);
    if (kind !== "ods") assert.deepEqual(await agent.column("Oddities", "Aisle"), ["Dry", "Dry", "Cold", "Wet"]);
    if (kind === "xlsx") assert.deepEqual(await agent.column("Oddities", "Bay"), ["00501", "00042", "12345", "00007"]);

    const joins = [{ table: "Suppliers", on: { "Items.Supplier": "Suppliers.Supplier" } }];
    const byCity = { joins, groupBy: ["City"], ...sum("Count", { times: "Price" }), order: [["total", "desc"]] };
    assert.deepEqual(await agent.rows("Items", byCity), [
      ["Oslo", 4938],
      ["Porto", 25],
    ]);

    office.replace(name, workbook(`days-1904.${kind}`));
    assert.deepEqual(await agent.column("Days", "Day"), ["2026-03-04", "2024-02-29"]);
  });
}

test("formulas that were saved with no values are said to be so", async (t) => {
  const agent = await (await Office.for(t, { "sums.xlsx": workbook("uncalculated.xlsx") })).agent();
  assert.match(await agent.select("sums"), /\["Tea",2,null\].*"note":".*2 cells with a formula.*never saved/);
  assert.match(await agent.select("sums", sum("Twice")), /never saved/);
});

test("a file is read by what it holds, whatever its extension", async (t) => {
  const files = { "a.xls": workbook("days-1904.xlsx"), "b.xls": "Event\tDay\nshut\t2026-01-02\n" };
  const agent = await (await Office.for(t, { ...files, "c.csv": workbook("days-1904.xls") })).agent();
  assert.equal((await agent.rows("*")).length, 5);
  assert.match(await agent.query({ delete: { from: "c" } }), /^database_read_only:/);
});

test("a CSV file joins a workbook, and joins need their columns named", async (t) => {
  const agent = await (await Office.for(t, { "staff.csv": STAFF, "stock.ods": workbook("stock.ods") })).agent();
  const table = "stock - Suppliers";
  const joins = [{ table, as: "s", type: "left", on: { "staff.City": "s.City" } }];
  const having = { total: { gt: 10_000 } };
  assert.deepEqual(await agent.rows("staff", { joins, groupBy: ["Supplier"], ...sum("Wage"), having }), [
    ["Acme", 15544],
  ]);
  assert.match(await agent.select("staff", { joins: [{ table }] }), /^invalid_arguments:.*"on"/);
});

const TILLS = {
  "till-03-30.csv": "Day,Item,Sold\n2026-03-30,Tea,1\n2026-03-30,Jam,2\n",
  "till-03-31.csv": "item;Day;Sold;Clerk\nTea;31.03.2026;10,5;Ana\n",
  "till-04-01.csv": "Day,Item,Sold\n2026-04-01,Tea,100\n",
  "till-04-02.csv": "Day,Item,Sold\n",
  "prices.csv": "Item,Price\nTea,2\nJam,3\n",
};

test("a list or a pattern reads several tables as one", async (t) => {
  const office = await Office.for(t, TILLS);
  const agent = await office.agent();
  assert.deepEqual(await agent.columns("TILL-*"), ["Day", "Item", "Sold", "_table"]);
  assert.equal(await agent.total("till-03-*", "all.Sold"), 13.5);
  assert.equal(await agent.total(["till-03-30", "till-04-01", "TILL-03-30"], "Sold"), 103);
  assert.deepEqual(await agent.rows("*-0*-*1", { columns: ["_table"], where: { Sold: { gt: 9 } } }), [
    ["till-03-31"],
    ["till-04-01"],
  ]);
  const byMonth = { groupBy: [{ column: "Day", by: "month" }], ...sum("Sold"), order: [["month", "asc"]] };
  assert.deepEqual(await agent.rows("till-*", byMonth), [
    ["2026-03", 13.5],
    ["2026-04", 100],
  ]);
  const joins = [{ table: "prices", on: { "all.Item": "prices.Item" } }];
  assert.deepEqual(await agent.rows("till-*", { joins, ...sum("Sold", { times: "Price" }) }), [[229]]);
  assert.match(await agent.select("till-*", { columns: ["Clerk"] }), /^unknown_column:/);
  assert.match(await agent.select("shop-*"), /^unknown_table:/);
  assert.match(await agent.select(["prices", "absent"]), /^unknown_table:.*"absent"/);
  for (const from of [[], [1], [["prices"]], null]) assert.match(await agent.select(from), /^invalid_arguments:/);
  for (const from of ["till-*", ["prices"]]) assert.match(await agent.query({ delete: { from } }), /^\w+: /);
  assert.deepEqual(office.desk.prompts, []);
  assert.doesNotMatch(office.run("activity").stdout, /Agent read.*“(\?|all)”/);
});

test("a total over several tables is never quietly short or mixed", async (t) => {
  const office = await Office.for(t, TILLS);
  const agent = await office.agent();
  for (const [contents, answer] of [
    ["", /^table_unreadable:.*till-05/],
    ["Day,Item,Sold\n2026-05-01,Tea,many\n", /^column_unclear:.*till-05/],
    ['Day,Item,Sold\n2026-05-01,Tea,"1,234"\n', /^column_unclear:.*till-05/],
    ["Day,Item,Sold\n2026-05-01,Tea,#N/A\n2026-05-01,Tea,1\n", /114\.5.*"note":".*till-05.*error/],
  ]) {
    office.save("till-05.csv", contents);
    assert.match(await agent.select("till-*", sum("Sold")), answer);
  }
  office.save("a-1.csv", "Item,Price\nTea,£1.50\n");
  office.save("a-2.csv", "Item,Price\nTea,$1.50\n");
  assert.match(await agent.select("a-*", sum("Price")), /^column_unclear:/);
});

test("a pattern reads more tables than SQLite joins at once", async (t) => {
  const files = Array.from({ length: 510 }, (_, at) => [`day-${at}.csv`, "Item,Sold\nTea,2\n"]);
  const agent = await (await Office.for(t, Object.fromEntries(files))).agent();
  assert.equal(await agent.total("day-*", "Sold"), 1020);
});

const UNCLEAR = 'Item,Day,Sold\nTea,03/04/2026,"1,234"\nJam,05/02/2026,"2,000"\n';

test("an unclear column is not calculated with until the owner answers, which the next call sees", async (t) => {
  const office = await Office.for(t, { "sales.csv": UNCLEAR });
  const agent = await office.agent();
  assert.match(office.run("source tables shop").stdout, /Day: .*03\/04\/2026.*date-dmy, date-mdy/);
  for (const more of [
    sum("Sold"),
    { aggregates: [{ fn: "max", column: "Day" }] },
    { order: [["Day", "asc"]] },
    { where: { Sold: { gt: 5 } } },
    { where: { not: { Day: { between: ["2026-01-01", "2026-03-01"] } } } },
    { where: { Item: { lt: { column: "Day" } } } },
    { groupBy: [{ column: "Day", by: "month" }] },
  ]) {
    assert.match(await agent.select("sales", more), /^column_unclear:/, JSON.stringify(more));
  }
  const deletion = { delete: { from: "sales", where: { Day: { lt: "2026-03-01" } } } };
  assert.match(await agent.query(deletion), /^column_unclear:/);
  assert.deepEqual(await agent.rows("sales", { where: { Day: "03/04/2026" } }), [["Tea", "03/04/2026", "1,234"]]);

  office.correct("sales", "--type", "Day", "date-dmy", "--type", "Sold", "number");
  assert.deepEqual(
    [await agent.column("sales", "Day"), await agent.total("sales", "Sold")],
    [["2026-04-03", "2026-02-05"], 3234],
  );
  office.correct("sales", "--type", "day", "date-mdy", "--type", "Sold", "number-comma");
  office.save("tomorrow.csv", UNCLEAR);
  for (const table of ["sales", "tomorrow"]) {
    assert.deepEqual((await agent.rows(table))[0], ["Tea", "2026-03-04", 1.234]);
  }
  office.correct("sales", "--type", "Day", "text", "--type", "Sold", "auto");
  assert.equal((await agent.rows("sales", { order: [["Day", "asc"]] })).length, 2);
  assert.match(await agent.select("sales", sum("Sold")), /^column_unclear:/);
});

test("a search of an unclear column that finds nothing says why it may have", async (t) => {
  const agent = await (await Office.for(t, { "sales.csv": UNCLEAR })).agent();
  assert.match(await agent.select("sales", { columns: ["Item"], where: { Day: "2026-04-03" } }), /kept as text/);
});

test("cells that don't fit a chosen type count as empty, and the answer says so", async (t) => {
  const office = await Office.for(t, { "sales.csv": "Item,Sold\nTea,1\nJam,lots\nRye,3\nOat,4\n" });
  const agent = await office.agent();
  assert.match(await agent.select("sales", sum("Sold")), /^column_unclear:.*“lots” in row 3/);
  office.correct("sales", "--type", "Sold", "number");
  assert.match(await agent.select("sales", sum("Sold")), /\[\[8\]\].*"note":".*1 cell.*“lots” in row 3/);
});

const REPORT = "Shop,Week\nPorto,Ten\nItem,Sold\nTea,1\nJam,2\nTotal,3\n";

test("the header row and the rows left out can be corrected, and put back", async (t) => {
  const office = await Office.for(t, { "sales.csv": REPORT });
  const agent = await office.agent();
  const found = await agent.select("sales");
  office.correct("sales", "--header-row", "3");
  assert.deepEqual(await agent.column("sales", "Item"), ["Tea", "Jam"]);
  office.correct("sales", "--keep-every-row");
  assert.equal(await agent.total("sales", "Sold"), 6);
  office.correct("sales", "--header-row", "none");
  assert.equal((await agent.column("sales", "Column A")).length, 6);
  office.correct("sales", "--header-row", "auto", "--leave-out-totals");
  assert.equal(await agent.select("sales"), found);
});

test("tomorrow's export follows today's choice of header row and of rows to keep", async (t) => {
  const report = "Item,2025,2026\nTea,1,2\nJam,3,4\nTotal,4,6\n";
  const office = await Office.for(t, { "today.csv": `Shop,Week,Clerk\n${report}` });
  office.correct("today", "--header-row", "2", "--keep-every-row");
  office.save("tomorrow.csv", `Shop,Week,Clerk\n${report}`);
  const agent = await office.agent();
  assert.equal(await agent.select("tomorrow"), await agent.select("today"));
});

test("a mistaken correction is refused, and changes nothing", async (t) => {
  const office = await Office.for(t);
  office.json("source add sample");
  const agent = await office.agent();
  const before = await agent.select("staff");
  for (const [words, message] of [
    ["shp staff --hide Wage", /“shp”/],
    ["shop stuff --hide Wage", /no table “stuff”.*“staff”/],
    ["shop staff --hide City --hide Wag", /no column “Wag”.*“Wage”/],
    ["shop staff --type Wage money", /“money” is not a type/],
    ["shop staff --header-row 99", /row 99/],
    ["shop staff --header-row 4294967295", /row 4,?294,?967,?295/],
    ["shop-2 orders --hide id", /not a spreadsheet/],
  ]) {
    refused(office.run(`source correct ${words}`), message);
    assert.equal(await agent.select("staff"), before);
  }
  for (const words of ["", " --header-row x", " --type Wage", " --hide-table --show-table"]) {
    assert.equal(office.run(`source correct shop staff${words}`).status, 2);
  }
});

test("chosen headings are followed when the lines above them go", async (t) => {
  const table = "Item,Qty\nTea,1\nJam,2\nBun,4\n";
  const office = await Office.for(t, { "stock.csv": `Shop,Leeds\nClerk,Ana\n${table}` });
  office.correct("stock", "--header-row", "3");
  office.save("stock.csv", table);
  assert.equal(await (await office.agent()).total("stock", "Qty"), 7);
  assert.equal(office.correct("stock", "--header-row", "2").headerRow, 2);
});
