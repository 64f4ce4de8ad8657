import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DELETE, Office, refused, STAFF, succeeded, workbook } from "../support/spreadsheets/office.mjs";

const names = (office) => office.json("source list").map(({ name }) => name);

test("adding a file shows its types and first rows, and leaves it as it was", async (t) => {
  const office = await Office.bare(t, { "Staff.csv": STAFF, "other.csv": STAFF });
  const { mtimeMs } = statSync(office.path("Staff.csv"));
  const said = succeeded(office.add("Staff.csv", "--name", "shop"));
  assert.match(said, /Staff: 3 rows, headings in row 1\n.*Id +Name.*\n.*\(number\) +\(text\).*\n +1 +Ana +Porto/);
  assert.ok(said.endsWith(succeeded(office.run("source tables shop"))));
  assert.deepEqual(await (await office.agent()).tables(), ["Staff"]);
  assert.deepEqual(office.listing(), ["Staff.csv", "other.csv"]);
  assert.equal(statSync(office.path("Staff.csv")).mtimeMs, mtimeMs);
});

test("a source is named after its file, and adding it again makes no second one", async (t) => {
  const office = await Office.bare(t, { "staff.csv": STAFF, "staff.tsv": "A\tB\nx\t1\n", "more.csv": STAFF });
  symlinkSync(office.path("staff.csv"), office.path("link.csv"));
  for (const file of ["staff.csv", "staff.tsv", "", "staff.csv", "link.csv", "../books/"]) succeeded(office.add(file));
  succeeded(office.run("source add spreadsheet books/staff.csv"));
  refused(office.add("staff.csv", "--name", "other"), /already.*“staff”/);
  refused(office.add("more.csv", "--name", "STAFF"), /already/);
  assert.deepEqual(names(office).sort(), ["books", "staff", "staff-2"]);
  assert.equal(office.copies().filter((path) => path.endsWith(".db")).length, 3);
});

test("a folder gives a table for each file, and skips locks, hidden files, links and subfolders", async (t) => {
  const office = await Office.bare(t, {
    "staff.csv": STAFF,
    "LOUD.CSV": STAFF,
    "twin.csv": STAFF,
    "Twin.tsv": "A\tB\nx\t1\n",
    "days.ods": workbook("days-1904.ods"),
    "stock.xlsx": workbook("stock.xlsx"),
    "~$stock.xlsx": "a lock",
    ".~lock.days.ods#": "a lock",
    "._staff.csv": STAFF,
    "notes.txt": STAFF,
  });
  mkdirSync(office.path("old.csv"));
  office.save("old.csv/inner.csv", STAFF);
  symlinkSync(office.path("old.csv/inner.csv"), office.path("link.csv"));
  execFileSync("mkfifo", [office.path("pipe.csv")]);
  succeeded(office.add("", "--name", "shop"));
  const sheets = ["stock - Items", "stock - Oddities", "stock - Suppliers"];
  assert.deepEqual((await (await office.agent()).tables()).sort(), [
    ...["LOUD", "Twin.tsv", "days", "staff"],
    ...[...sheets, "twin.csv"],
  ]);
});

test("files and headings with awkward names can be read, changed and joined", async (t) => {
  const headings = ["No.", "Price inc. VAT", 'Size "', "rowid", "_rowid_", "oid", "and", "É", "é"];
  const row = Object.fromEntries(headings.map((name, at) => [name, at + 11]));
  const text = `${headings.map((name) => `"${name.replace('"', '""')}"`)}\n${Object.values(row)}\n`;
  const stems = ['it\'s "odd"', "sqlite_master", "v1.2", "all", "a*b", "売上"];
  const office = await Office.for(t, Object.fromEntries(stems.map((stem) => [`${stem}.csv`, text])));
  const agent = await office.agent();
  const tables = await agent.tables();
  assert.equal(tables.length, stems.length);
  for (const table of tables) {
    assert.deepEqual(await agent.rows(table), [Object.values(row)], table);
    const update = { table, set: { "No.": 1 }, where: { "Price inc. VAT": 12 } };
    assert.deepEqual(await agent.answer({ update }), { updated: 1 }, table);
  }
  for (const stem of stems) assert.equal(office.read(`${stem}.csv`), text.replace("\n11,", "\n1,"));
  const joins = [{ table: "all", on: { "v1.2.No.": "all.No." } }];
  assert.deepEqual(await agent.rows("v1.2", { joins, columns: ["v1.2.Price inc. VAT"] }), [[12]]);
});

test("a workbook's sheet keeps its name when a file of that name is saved beside it", async (t) => {
  const office = await Office.for(t, { "stock.xlsx": workbook("stock.xlsx") });
  const agent = await office.agent();
  office.save("stock - Items.csv", STAFF);
  assert.equal((await agent.tables()).length, 4);
  assert.deepEqual(await agent.column("stock - Items", "Item"), ["Tea", "Café", "Jam"]);
  office.replace("stock.xlsx", workbook("stock.xlsx"));
  assert.deepEqual(await agent.column("stock - Items", "Item"), ["Tea", "Café", "Jam"]);
});

test("what can't be read is refused with its cause, and nothing of it is kept", async (t) => {
  const half = (name) => workbook(name).subarray(0, workbook(name).length / 2);
  const flipped = Buffer.from(workbook("stock.xlsx")).fill(0, 3000, 3200);
  const wide = Array.from({ length: 1001 }, (_, at) => `h${at}`).join();
  const bad = [
    ...["xlsx", "xls", "ods"].flatMap((kind) => [
      [`locked.${kind}`, workbook(`locked.${kind}`), /protected by a password/],
      [`half.${kind}`, half(`stock.${kind}`), /damaged, or was only half saved/],
      [`empty.${kind}`, "", /is empty/],
    ]),
    ["flipped.xlsx", flipped, /damaged/],
    ["zeros.xlsx", Buffer.alloc(4096), /damaged/],
    ["zeros.csv", Buffer.alloc(4096), /can't be added: it is/],
    ["blank.csv", "\r\n,,\r\n", /is empty/],
    ["paper.csv", "%PDF-1.4\n", /a PDF/],
    ["page.xls", "<html><body><table><tr><td>1</td></tr></table></body></html>", /web page/],
    ["wide.csv", `${wide}\n${wide.replaceAll("h", "")}\n`, /1,?000 columns/],
    ["quote.csv", 'A,B\n1,"open\n2,x\n3,y\n', /quotation mark in row 2/],
    ["notes.txt", STAFF, /not a spreadsheet/],
    ["~$stock.xlsx", "a lock", /not a spreadsheet|lock/],
  ];
  const office = await Office.bare(t, Object.fromEntries(bad));
  for (const [name, , cause] of bad) await t.test(name, () => refused(office.add(name), cause));
  for (const [name, size, cause] of [
    ["huge.csv", 2 ** 30 + 1, /over the limit of (1,?024 MiB|1 GiB)/],
    ["huge.xls", 2 ** 28 + 1, /over the limit of 256 MiB/],
  ]) {
    office.save(name, name.endsWith("xls") ? workbook("stock.xls") : STAFF);
    truncateSync(office.path(name), size);
    refused(office.add(name), cause);
  }
  execFileSync("mkfifo", [office.path("pipe.csv")]);
  refused(office.add("pipe.csv"), /not an ordinary file/);
  refused(office.add("absent.csv"), /no such file/);
  refused(office.add(""), /none of its files can be read/);
  mkdirSync(office.path("bare"));
  refused(office.add("bare"), /has no \.xlsx.*subfolders/);
  assert.deepEqual([names(office), office.copies()], [[], []]);
});

test("a workbook that declares a vast size is refused without being unpacked", async (t) => {
  const bytes = Buffer.from(workbook("stock.xlsx"));
  // The unpacked size of the last entry in the zip's directory.
  bytes.writeUInt32LE(2 ** 31, bytes.lastIndexOf("PK\x01\x02") + 24);
  const office = await Office.bare(t, { "vast.xlsx": bytes });
  refused(office.add("vast.xlsx"), /unpacks to more than the limit/);
});

test("a folder of too many files is refused", async (t) => {
  const files = Array.from({ length: 2001 }, (_, at) => [`${at}.csv`, ""]);
  refused((await Office.bare(t, Object.fromEntries(files))).add(""), /limit of 2,000/);
});

test("Keylend's own folder is never shared, even through a link", async (t) => {
  const office = await Office.for(t);
  writeFileSync(join(office.state, "own.csv"), STAFF);
  symlinkSync(office.state, office.path("door"));
  symlinkSync(join(office.state, "own.csv"), office.path("own.csv"));
  for (const path of ["../.keylend", "../.keylend/own.csv", "door", "door/own.csv", "own.csv"]) {
    refused(office.add(path), /Keylend's own folder/);
  }
  assert.deepEqual(await (await office.agent()).tables(), ["staff"]);
});

test("a file or folder that becomes a link is not followed", async (t) => {
  for (const alone of ["staff.csv", ""]) {
    const office = await Office.for(t, undefined, alone);
    const agent = await office.agent();
    await agent.rows("staff");
    mkdirSync(join(office.home, "private"));
    writeFileSync(join(office.home, "private/staff.csv"), "Secret\nswordfish\n");
    execFileSync("rm", ["-r", office.path(alone)]);
    symlinkSync(join(office.home, "private", alone), office.path(alone));
    assert.match(await agent.select("staff"), /^database_(unreadable|missing):/);
  }
});

test("removing erases the copy, and the bin brings back corrections, tokens and undo", async (t) => {
  const office = await Office.for(t);
  office.correct("staff", "--hide", "Wage");
  const agent = await office.agent();
  await agent.answer(DELETE);
  assert.ok(office.copy);
  succeeded(office.run("source remove shop"));
  assert.doesNotMatch(await agent.select("staff"), /Oslo/);
  assert.deepEqual([office.copies(), office.listing()], [[], ["staff.csv"]]);

  office.save("later.csv", "A,B\nx,1\n");
  succeeded(office.run("source bin restore shop"));
  assert.deepEqual(await agent.rows("staff"), [[2, "Bo", "Oslo"]]);
  assert.deepEqual(await agent.tables(), ["later", "staff"]);
  succeeded(await office.undo());
  assert.equal(office.read(), STAFF);

  succeeded(office.run("source remove shop"));
  succeeded(office.run("source bin delete shop --yes"));
  assert.deepEqual([office.copies(), office.listing()], [[], ["later.csv", "staff.csv"]]);
});

test("an AI app can pause, rename and detach a spreadsheet, but not back it up", async (t) => {
  const office = await Office.for(t);
  const agent = await office.agent({ terms: "--caps resource:*,data:*" });
  assert.match(await agent.call("db_backup_database"), /^not_supported:/);
  await agent.call("db_pause_database");
  assert.match(await agent.select("staff"), /^database_paused:/);
  await agent.call("db_resume_database");
  assert.equal((await agent.rows("staff")).length, 3);
  await agent.call("db_update_database", { name: "office" });
  assert.match(await agent.call("db_run_query", { id: "office", query: { select: { from: "staff" } } }), /Ana/);
  assert.match(await agent.call("db_delete_database", { id: "office" }), /^\{/);
  assert.deepEqual([names(office), office.copies(), office.read()], [[], [], STAFF]);
});
