// What the owner hides, or leaves unticked, is in no answer, error or note.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { DELETE, INSERT, Office, refused, STAFF, UPDATE, workbook } from "../support/spreadsheets/office.mjs";

/** Every wage in these files starts so. */
const WAGES = /777\d/;

/** All that an AI app can get by looking at each table. */
async function everything(agent) {
  const answers = [await agent.call("db_get_database"), await agent.select("*"), await agent.select("absent")];
  for (const table of await agent.tables()) {
    answers.push(await agent.select(table), await agent.select(table, { columns: ["absent"] }));
    answers.push(await agent.call("db_get_database", { table }));
  }
  return answers.join("\n");
}

async function hidingWages(t, contents = STAFF) {
  const office = await Office.for(t, { "staff.csv": contents });
  office.correct("staff", "--hide", "Wage");
  return [office, await office.agent()];
}

const naming = (column) => [
  { select: { from: "staff", columns: [column] } },
  { select: { from: "st*", columns: [column] } },
  { select: { from: ["staff"], where: { [column]: { gt: 1 } } } },
  { select: { from: "staff", order: [[column, "asc"]] } },
  { select: { from: "staff", aggregates: [{ fn: "sum", column: "Id", times: column }] } },
  { select: { from: "staff", joins: [{ table: "staff", as: "b", on: { "staff.Id": `b.${column}` } }] } },
  { insert: { into: "staff", rows: [{ [column]: 1 }] } },
  { update: { table: "staff", set: { [column]: 1 } } },
  { delete: { from: "staff", where: { [column]: 1 } } },
  { upsert: { into: "staff", rows: [{ Id: 1 }], key: [column] } },
];

for (const how of ["hidden", "unticked"]) {
  test(`a column that is ${how} is like one that never was, from the next call on`, async (t) => {
    const office = await Office.for(t, { "staff.csv": `${STAFF}4,Di,Faro,7774 or so\n5,Ed,Faro,#N/A\n` });
    const agent = await office.agent();
    assert.match(await everything(agent), WAGES);
    const ticks = ["Id", "Name", "City"].map((column) => `--column shop staff ${column}`).join(" ");
    office.json(how === "hidden" ? "source correct shop staff --hide Wage" : `mcp clients edit ${office.id} ${ticks}`);
    assert.doesNotMatch(await everything(agent), /777\d|Wage|error/);
    for (const [at, query] of naming("Wage").entries()) {
      const never = await agent.query(naming("Wape")[at]);
      assert.match(never, /^\w+: /);
      assert.equal(await agent.query(query), never.replaceAll("Wape", "Wage"));
    }
    assert.deepEqual(office.desk.prompts, []);
    for (const query of [UPDATE, INSERT]) assert.match(await agent.query(query), /^\{"\w+":1\}$/);
    assert.match(office.read(), /^Id,Name,City,Wage\n1,Ana,Faro,7771\n.*\n4,Di,,\n$/s);
  });
}

test("a hidden column is not in the copy's table, and can be shown again", async (t) => {
  const [office, agent] = await hidingWages(t);
  assert.deepEqual(sql(office.copy, "SELECT * FROM staff LIMIT 1"), [{ Id: 1, Name: "Ana", City: "Porto" }]);
  office.correct("staff", "--type", "Id", "text");
  assert.deepEqual(await agent.columns("staff"), ["Id", "Name", "City"]);
  office.correct("staff", "--show", "Wage");
  assert.equal(await agent.total("staff", "Wage"), 23316);
});

const RESAVES = {
  renamed: STAFF.replace("Wage", "Pay"),
  "in capitals": STAFF.replace("Wage", " WAGE "),
  "left with no heading": STAFF.replace("Wage", ""),
  moved: STAFF.replace(/^(.*),(.*)$/gm, "$2,$1"),
  "pushed along by a new one of its name": STAFF.replace(/^(?=.)/gm, "1,").replace("1,Id", "Wage,Id"),
  "under a title": `Staff list\n\n${STAFF}`,
  "in a file that has lost its headings": STAFF.replace(/.*\n/, ""),
};

test("a hidden column stays hidden when it is", async (t) => {
  const [office, agent] = await hidingWages(t);
  for (const [how, contents] of Object.entries(RESAVES)) {
    office.save("staff.csv", contents);
    await t.test(how, async () => assert.doesNotMatch(await everything(agent), WAGES));
  }
});

test("a hidden column stays hidden through a broken save, a lost copy and other corrections", async (t) => {
  const [office, agent] = await hidingWages(t);
  office.save("staff.csv", "");
  office.correct("staff", "--keep-every-row");
  office.save("staff.csv", STAFF);
  for (const path of office.copies()) rmSync(path);
  assert.deepEqual(await agent.columns("staff"), ["Id", "Name", "City"]);
  for (const row of ["none", "2", "auto"]) {
    office.correct("staff", "--header-row", row);
    assert.doesNotMatch(await everything(agent), WAGES, row);
  }
});

test("a hidden column that is away during another correction is still hidden when it is back", async (t) => {
  const [office, agent] = await hidingWages(t);
  office.save("staff.csv", STAFF.replace(/,[^,\n]*$/gm, ""));
  office.correct("staff", "--type", "Id", "text");
  office.save("staff.csv", STAFF);
  assert.doesNotMatch(await everything(agent), WAGES);
});

test("a hidden column is hidden in a new file that is", async (t) => {
  const [office, agent] = await hidingWages(t);
  for (const [how, contents] of Object.entries({
    "the same": STAFF,
    "the same, with that column renamed": RESAVES.renamed,
    "the same, with two more columns": STAFF.replace(/^(?=.)/gm, "a,b,"),
  })) {
    office.save("next.csv", contents);
    await t.test(how, async () => assert.doesNotMatch(await everything(agent), WAGES));
  }
  office.save("next.csv", STAFF);
  office.rename("staff.csv", "people.csv");
  for (const table of ["next", "people"]) assert.deepEqual(await agent.columns(table), ["Id", "Name", "City"]);
});

test("a hidden table is absent, and stays so when its file is renamed", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "other.csv": "Id,Item\n1,Tea\n" });
  const agent = await office.agent();
  await agent.rows("staff");
  office.correct("staff", "--hide-table");
  assert.doesNotMatch(await everything(agent), /staff|Ana/);
  for (const query of [{ select: { from: "staff" } }, { select: { from: ["other", "staff"] } }, INSERT, DELETE]) {
    assert.match(await agent.query(query), /^unknown_table:/);
  }
  office.save("staff.csv", "");
  assert.doesNotMatch(await everything(agent), /staff/);
  office.save("staff.csv", STAFF);
  office.rename("staff.csv", "staff 2026.csv");
  assert.doesNotMatch(await everything(agent), /staff|Ana/);
});

for (const kind of ["xlsx", "xls", "ods"]) {
  test(`${kind}: a hidden sheet starts hidden, until the owner shows it`, async (t) => {
    const name = `stock.${kind}`;
    const office = await Office.for(t, { [name]: workbook(name) }, name);
    const agent = await office.agent();
    assert.doesNotMatch(await everything(agent), /Wages|Zelda/);
    assert.match(await agent.select("Wages"), /^unknown_table:/);
    office.correct("Wages", "--show-table");
    assert.deepEqual(await agent.column("Wages", "Worker"), ["Zelda", "Yuri"]);
  });
}

test("a sheet that the owner hid stays hidden when it is renamed, or its workbook is", async (t) => {
  const office = await Office.for(t, { "stock.xlsx": workbook("stock.xlsx") });
  const agent = await office.agent();
  office.correct("stock - Suppliers", "--hide-table");
  office.correct("stock - Items", "--hide", "Margin");
  office.replace("stock.xlsx", workbook("stock-renamed.xlsx"));
  assert.doesNotMatch(await everything(agent), /Makers|Porto|Margin/);
  await t.test("its other sheets are still shown", async () => {
    assert.deepEqual((await agent.tables()).slice(0, 2), ["stock - Items", "stock - Oddities"]);
  });
  office.replace("stock.xlsx", workbook("stock.xlsx"));
  office.rename("stock.xlsx", "stock (1).xlsx");
  assert.doesNotMatch(await everything(agent), /Suppliers|Porto|Margin/);
});

test("hiding applies to a change that is waiting for approval", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  for (const option of [["--hide", "City"], ["--hide-table"]]) {
    office.correct("staff", "--show", "City");
    office.desk.decide = () => (office.correct("staff", ...option), "approve");
    assert.match(await agent.query(DELETE), /^\w+: /);
    assert.equal(office.read(), STAFF);
  }
});

test("a token with ticks reaches only those tables, even by pattern, and no later file", async (t) => {
  const office = await Office.for(t, { "jan.csv": STAFF, "feb.csv": STAFF, "shut.xls": workbook("locked.xls") });
  office.correct("jan", "--hide", "City");
  const create = "mcp clients create --name A --preset read";
  refused(office.run(`${create} --table shop jam`), /no table “jam”/);
  refused(office.run(`${create} --column shop jan City`), /“City”/);
  office.save("mar.csv", STAFF);
  const agent = await office.agent({ terms: "--preset read --table shop mar --column shop jan Name" });
  office.save("apr.csv", STAFF);
  assert.deepEqual(await agent.tables(), ["jan", "mar"]);
  assert.deepEqual(await agent.columns("*"), ["Name", "_table"]);
  assert.doesNotMatch(await everything(agent), /feb|apr|shut|City/);
  assert.match(await agent.select(["jan", "feb"]), /^unknown_table:/);
  assert.match(await agent.query({ delete: { from: "mar" } }), /^capability_missing:/);
});

test("a hidden column stays hidden in tables like its own, whatever else is corrected", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "old.csv": STAFF, "other.csv": "A,B\n1,2\n" });
  office.correct("old", "--type", "Id", "text");
  office.correct("staff", "--hide", "Wage");
  office.save("wider.csv", STAFF.replace(/^(?=.)/gm, "x,y,"));
  office.save("staff.csv", `${STAFF}4,Di,Faro, PT,7774\n`);
  office.correct("other", "--type", "B", "text");
  assert.doesNotMatch(await everything(await office.agent()), WAGES);
});
