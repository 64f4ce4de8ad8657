import assert from "node:assert/strict";
import { chmodSync, statSync } from "node:fs";
import { test } from "node:test";
import { DELETE, HUMBLE, INSERT, Office, STAFF, succeeded, UPDATE, workbook } from "../support/spreadsheets/office.mjs";

const UPSERT = {
  upsert: {
    into: "staff",
    key: ["Id"],
    rows: [
      { Id: 2, City: "Rome" },
      { Id: 5, Name: "Ed" },
    ],
  },
};

async function assertUntouched(office, contents = STAFF) {
  assert.deepEqual([office.read(), await office.undoable()], [contents, []]);
  assert.doesNotMatch(office.listing().join(), /draft/);
}

test("each verb asks what it should, writes only its own rows, and can be undone", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  chmodSync(office.path("staff.csv"), 0o640);
  for (const [query, answer, contents, question] of [
    [INSERT, { inserted: 1 }, `${STAFF}4,Di,,\n`],
    [UPDATE, { updated: 1 }, STAFF.replace("Porto", "Faro"), "change 1 row of “staff” in Shop"],
    [DELETE, { deleted: 2 }, STAFF.replace(/.*Porto.*\n/g, ""), "delete 2 rows of “staff” from Shop"],
    [UPSERT, { inserted: 1, updated: 1 }, `${STAFF.replace("Oslo", "Rome")}5,Ed,,\n`, "save 2 rows of “staff” in Shop"],
  ]) {
    office.desk.decide = () => (office.read() === STAFF && office.listing().length === 1 ? "approve" : "decline");
    assert.deepEqual(await agent.answer(query), answer);
    assert.equal(office.desk.prompts.pop()?.question, question && `Let Agent ${question}?`);
    assert.equal(office.read(), contents);
    assert.equal((await agent.rows("staff")).length, contents.split("\n").length - 2);
    succeeded(await office.undo());
    await assertUntouched(office);
    assert.deepEqual(await agent.column("staff", "City"), ["Porto", "Oslo", "Porto"]);
  }
  assert.equal(statSync(office.path("staff.csv")).mode & 0o777, 0o640);
});

test("the question shows the rows, and a declined change does nothing", async (t) => {
  const contents = `${STAFF}Total,,,23316\n`;
  const office = await Office.for(t, { "staff.csv": contents, "plain.csv": STAFF });
  const agent = await office.agent();
  office.desk.decide = () => "decline";
  for (const query of [UPDATE, { delete: { from: "plain" } }]) assert.match(await agent.query(query), /^declined:/);
  const [update, emptying] = office.desk.prompts;
  const { columns, rows, after } = update.samples[0];
  assert.deepEqual([columns[0], rows[0][0], after[0][0]], ["City", "Porto", "Faro"]);
  assert.match(update.notes.join(" "), /totals, in row 5, are left as they are/);
  assert.deepEqual([emptying.nameToType, emptying.samples[0].rows.length], ["plain", 3]);
  assert.deepEqual(await agent.answer({ delete: { from: "staff", where: { Id: 9 } } }), { deleted: 0 });
  assert.equal(office.desk.prompts.length, 2);
  await assertUntouched(office, contents);
  assert.deepEqual(await agent.column("staff", "City"), ["Porto", "Oslo", "Porto"]);
  await agent.answer(INSERT);
  assert.equal(office.read(), contents.replace("Total", "4,Di,,\nTotal"));
});

test("a list of changes has one question and one undo, and is all or nothing", async (t) => {
  const office = await Office.for(t, { "staff.csv": STAFF, "other.csv": STAFF });
  const agent = await office.agent();
  const apply = (...changes) => agent.call("db_apply_changes", { changes });
  const setting = (Id, set) => ({ update: { table: "staff", set, where: { Id } } });
  assert.match(await apply(UPDATE, { delete: { from: "other" } }), /^invalid_arguments:.*one call changes one/);
  assert.match(await apply(DELETE, setting(2, { Wage: "lots" })), /^invalid_\w+:/);
  assert.deepEqual(office.desk.prompts, []);
  await assertUntouched(office);

  const gone = { insert: { into: "staff", rows: [{ Id: 6, Name: "Flo", City: "Porto" }] } };
  assert.match(
    await apply(UPDATE, gone, DELETE, INSERT, setting(4, { Wage: 5 }), setting(1, { Id: 7 }), UPSERT),
    /^\{/,
  );
  assert.equal(office.read(), "Id,Name,City,Wage\n7,Ana,Faro,7771\n2,Bo,Rome,7772\n4,Di,,5\n5,Ed,,\n");
  assert.equal(office.desk.prompts.length, 1);
  succeeded(await office.undo());
  await assertUntouched(office);
});

test("a file keeps its encoding, its dialect and the spelling of its other rows", async (t) => {
  const text = 'Preisliste März\r\n\r\nName;Preis;Tag\r\n"Käse" ;2,00 €;31.03.2026\r\nÖl;1.234,50 €;01.04.2026';
  const encodings = {
    windows: (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
    wide: (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    marked: (text) => Buffer.from(`\ufeff${text}`),
  };
  const files = Object.entries(encodings).map(([name, encode]) => [`${name}.csv`, encode(text)]);
  const office = await Office.for(t, Object.fromEntries(files));
  const agent = await office.agent();
  const insert = (into, row) => agent.query({ insert: { into, rows: [row] } });
  assert.match(await insert("windows", { Name: "寿司" }), /^invalid_value:.*has no “寿”/);
  for (const [name, encode] of Object.entries(encodings)) {
    assert.equal(await insert(name, { Name: "Süß; sauer", Preis: 2500.5, Tag: "2026-05-02" }), '{"inserted":1}');
    assert.deepEqual(office.read(`${name}.csv`, null), encode(`${text}\r\n"Süß; sauer";2.500,50 €;02.05.2026`));
    succeeded(await office.undo());
    assert.deepEqual(office.read(`${name}.csv`, null), encode(text));
  }
});

test("a large number is grouped like the others, though the last row's is small", async (t) => {
  const contents = 'Item,Price\nOven,"£1,234.50"\nTea,£2.00\n';
  const office = await Office.for(t, { "prices.csv": contents });
  await (await office.agent()).answer({ insert: { into: "prices", rows: [{ Item: "Van", Price: 2500.5 }] } });
  assert.equal(office.read("prices.csv"), `${contents}Van,"£2,500.50"\n`);
});

test("a list of one column still reads as one after a value with a delimiter in it", async (t) => {
  const office = await Office.for(t, { "names.csv": "Name\nAna\nBo\n" });
  const [agent, names] = [await office.agent(), ["Ana", "Bo"]];
  for (const Name of ["a,b", "a;b", "a|b", "a\tb"]) {
    await agent.answer({ insert: { into: "names", rows: [{ Name }] } });
    names.push(Name);
    office.replace("names.csv", office.read("names.csv"));
    assert.deepEqual((await agent.rows("names")).flat(), names);
  }
});

test("text is never written as a formula, and reads back as it was sent", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  const names = ["=1+1", "+A1", "-A1", "@SUM(A1)", 'a",=1', "a\n=1", "'=1"];
  await agent.answer({ insert: { into: "staff", rows: names.map((Name) => ({ Id: 9, Name, Wage: -5 })) } });
  assert.deepEqual((await agent.column("staff", "Name")).slice(3), names);
  assert.match(office.read(), /\n9,'=1\+1,,-5\n9,'\+A1,,-5\n9,'-A1,,-5\n9,'@SUM\(A1\),,-5\n9,"a"",=1",,-5\n/);
  for (const Name of [" =1+1", "\t=1+1", "\r=1+1"]) await agent.query({ insert: { into: "staff", rows: [{ Name }] } });
  assert.doesNotMatch(office.read(), /(^|,)"?\s*=1\+1/m);
});

test("a change that would not read back is refused before anyone is asked", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  for (const query of [
    { insert: { into: "staff", rows: [{ Name: null }] } },
    { insert: { into: "staff", rows: [{ Id: "four" }] } },
    { insert: { into: "staff", rows: [{ Id: 4, Name: { base64: "AAE=" } }] } },
    { insert: { into: "staff", rows: [{ Name: "Total", Wage: 23316 }] } },
    { insert: { into: "staff", rows: [{ Id: 4, Wage: "12345678901234567891" }] } },
    { update: { table: "staff", set: { Id: null, Name: null, City: null, Wage: null }, where: { Id: 2 } } },
    { upsert: { into: "staff", rows: [{ Id: 1 }] } },
  ]) {
    assert.match(await agent.query(query), /^invalid_(value|arguments):/, JSON.stringify(query));
  }
  assert.deepEqual(office.desk.prompts, []);
  await assertUntouched(office);
});

test("a column keeps its reading when the row that proved it is deleted", async (t) => {
  const office = await Office.for(t, { "days.csv": "Item,Day\nTea,31/03/2026\nJam,03/04/2026\n" });
  const agent = await office.agent();
  await agent.answer({ delete: { from: "days", where: { Item: "Tea" } } });
  await agent.answer({ insert: { into: "days", rows: [{ Item: "Rye", Day: "2026-05-06" }] } });
  assert.deepEqual(await agent.column("days", "Day"), ["2026-04-03", "2026-05-06"]);
  assert.equal(office.read("days.csv"), "Item,Day\nJam,03/04/2026\nRye,06/05/2026\n");
});

test("a table can be emptied and filled again", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  const rows = [{ Id: 1, Name: "Ana", City: "Porto", Wage: 1.5 }];
  await agent.call("db_apply_changes", { changes: [{ delete: { from: "staff" } }] });
  assert.deepEqual([office.read(), await agent.rows("staff")], ["Id,Name,City,Wage\n", []]);
  await agent.answer({ insert: { into: "staff", rows } });
  assert.deepEqual(await agent.rows("staff"), [[1, "Ana", "Porto", 1.5]]);
});

test("a save during the question is never overwritten: the person is asked afresh", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  for (const saved of [`${STAFF}4,Di,Porto,1\n`, STAFF.replace("Bo", "Bu"), STAFF.replace("\n", "\n0,Al,Rome,1\n")]) {
    office.save("staff.csv", STAFF);
    office.desk.prompts.length = 0;
    office.desk.decide = () =>
      office.desk.prompts.length > 1 ? "decline" : (office.save("staff.csv", saved), "approve");
    assert.match(await agent.query(DELETE), /^declined:/);
    assert.equal(office.desk.prompts.length, 2);
    await assertUntouched(office, saved);
  }
  office.desk.prompts.length = 0;
  office.desk.decide = () => (office.desk.prompts.length === 1 && office.replace("staff.csv", STAFF), "approve");
  assert.deepEqual(await agent.answer(UPDATE), { updated: 1 });
  assert.equal(office.read(), STAFF.replace("Porto", "Faro"));
});

test("a file that is broken or deleted during the question is left so", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent();
  office.desk.decide = () => (office.save("staff.csv", ""), "approve");
  assert.match(await agent.query(DELETE), /^\w+: /);
  await assertUntouched(office, "");
  office.save("staff.csv", STAFF);
  office.desk.decide = () => (office.remove("staff.csv"), "approve");
  assert.match(await agent.query(DELETE), /^\w+: /);
  assert.deepEqual(office.listing(), []);
});

test("a workbook is read-only, and the tool says so", async (t) => {
  const kinds = ["xlsx", "xls", "ods"].map((kind) => [`days.${kind}`, workbook(`days-1904.${kind}`)]);
  const office = await Office.for(t, Object.fromEntries(kinds));
  const agent = await office.agent();
  for (const [table, bytes] of kinds) {
    assert.match(JSON.stringify(await agent.describe(table)), /"readOnly":".*workbook/);
    for (const query of [
      { insert: { into: table, rows: [{ Event: "x" }] } },
      { update: { table, set: { Event: "x" } } },
      { delete: { from: table } },
      { upsert: { into: table, rows: [{ Event: "x" }], key: ["Event"] } },
    ]) {
      assert.match(await agent.query(query), /^database_read_only:.*workbook.*CSV/);
    }
    assert.deepEqual(office.read(table, null), bytes);
  }
  assert.deepEqual(office.desk.prompts, []);
});

for (const [what, name, mode] of [
  ["file", "staff.csv", 0o444],
  ["folder", "", 0o555],
]) {
  test(`a change in a read-only ${what} is refused before anyone is asked`, async (t) => {
    const office = await Office.for(t);
    const agent = await office.agent({ wrapper: HUMBLE });
    chmodSync(office.path(name), mode);
    const answers = [await agent.query(INSERT), await agent.query(DELETE)];
    chmodSync(office.path(name), 0o700);
    for (const answer of answers) assert.match(answer, /^database_read_only:/);
    await assertUntouched(office);
    assert.deepEqual(office.desk.prompts, []);
    assert.deepEqual(await agent.answer(INSERT), { inserted: 1 });
  });
}

test("inserts from several servers at once are all kept", async (t) => {
  const office = await Office.for(t);
  const agents = [await office.agent(), await office.agent(), await office.agent()];
  const ids = Array.from({ length: 12 }, (_, at) => at + 10);
  const insert = (Id) => agents[Id % 3].query({ insert: { into: "staff", rows: [{ Id, Name: "New" }] } });
  assert.deepEqual(await Promise.all(ids.map(insert)), Array(12).fill('{"inserted":1}'));
  assert.deepEqual((await agents[0].column("staff", "Id")).slice(3).sort(), ids);
  assert.equal((await office.undoable()).length, 12);
});
