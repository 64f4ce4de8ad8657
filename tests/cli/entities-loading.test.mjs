import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { test } from "node:test";
import { refused, succeeded } from "../support/databases/shop.mjs";
import { eventsOf, expect, PERMIT, Registry, SHALLOW, TANK, textOf, tiny } from "../support/entities.mjs";

const TEXT = textOf(PERMIT);
const HEAD = "entity: pot\nlifecycle: { initial: up, states: [up] }\n";

/** Both commands that read a definition refuse it, and neither leaves anything behind. */
function assertRefused(registry, text, ...causes) {
  registry.save("bad.yaml", text);
  for (const words of ["source add entities bad.yaml", "mcp --definition bad.yaml --store records"]) {
    const result = registry.run(words);
    for (const cause of causes) refused(result, cause);
    assert.equal(result.stdout, "");
  }
  assert.deepEqual([registry.json("source list"), existsSync(`${registry.home}/records`)], [[], false]);
}

const line = (number) => new RegExp(`(line |:)${number}\\b`);

async function edited(t) {
  const registry = await Registry.bare(t);
  const clerk = await registry.mount([registry.save("permit.yaml", TEXT)]).clerk();
  await clerk.create("old", SHALLOW, { record_id: "old" });
  return { registry, clerk, edit: (text) => registry.save("permit.yaml", text) };
}

test("a BOM, CRLF and UTF-16 make no difference", async (t) => {
  const registry = await Registry.bare(t);
  const text = TEXT.replace("there is nothing to dig", "Там нечего копать 掘れない 🕳");
  const tools = (bytes) => {
    registry.save("permit.yaml", bytes);
    return registry.json("mcp --definition permit.yaml --store records --tools");
  };
  const [clean, windows] = [tools(text), `\uFEFF${text.replaceAll("\n", "\r\n")}`];
  assert.match(JSON.stringify(clean), /Там нечего копать 掘れない 🕳/);
  const wide = () => Buffer.from(windows, "utf16le");
  for (const bytes of [`\uFEFF${text}`, windows, wide(), wide().swap16(), text.trimEnd()])
    assert.deepEqual(tools(bytes), clean);
  assertRefused(registry, Buffer.from(`${HEAD}schema: {} # café\n`, "latin1"), /UTF-8/);
});

test("fields, states and events may be in any script", async (t) => {
  const registry = await Registry.bare(t);
  const text = TEXT.replaceAll("street", "شارع").replaceAll("lodged", "受理済み").replace("Lodged", "Подано");
  const clerk = await registry.mount([registry.save("разрешение.yaml", text)]).clerk();
  assert.deepEqual(eventsOf(await clerk.create("ก", { شارع: "Ἑρμοῦ", depth_cm: 1 }))[0].payload, { where: "Ἑρμοῦ" });
  assert.equal(eventsOf(await expect(clerk.run("lodge", "ก", 1), "受理済み 2"))[0].type, "Подано");
  assert.deepEqual(await clerk.call("list", { state: "受理済み" }), { items: ["ก"] });
});

test("tabs, repeated keys, merges and tags are refused with their line", async (t) => {
  const registry = await Registry.bare(t);
  for (const [rest, ...causes] of [
    ["schema:\n\tfields: {}\n", line(4), /tab/i],
    ["schema:\n  fields:\n  \ta: { type: json }\n", line(5), /tab/i],
    ["schema: {}\nentity: pan\n", line(4), /entity/],
    ["schema:\r\n  fields:\r\n    a: { type: json }\r\n    'a': { type: json }\r\n", line(6)],
    ["schema:\n  <<: { fields: {} }\n", line(4), /<</],
    ["schema: !!set {}\n", line(3)],
    ["schema: {}\n---\nentity: pan\n", /document/],
  ]) {
    assertRefused(registry, HEAD + rest, ...causes);
  }
  assertRefused(registry, "", /bad\.yaml/);
});

test("depth, aliases, fragments and size are refused past their stated limits", async (t) => {
  const registry = await Registry.bare(t);
  const field = (value) => `${HEAD}schema: { fields: { a: { type: json, default: ${value} } } }\n`;
  for (const depth of [130, 100_000])
    assertRefused(registry, field("[".repeat(depth) + "]".repeat(depth)), line(3), /128/);
  const levels = (level) => Array.from({ length: 12 }, (_, at) => level(at)).join(", ");
  const aliases = levels((at) => `&a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
  assertRefused(registry, field(`[&a0 lol, ${aliases}]`), line(3), /100,000/);
  assertRefused(registry, field(`[&a ${"x".repeat(500_000)}, ${Array(20).fill("*a")}]`), line(3), /4 MiB/);
  const fragments = levels((at) => `f${at + 1}: [${Array(9).fill(`{ $ref: "#/$defs/f${at}" }`)}]`);
  const use = field('{ $ref: "#/$defs/f12" }');
  assertRefused(registry, `${use}$defs: { f0: lol, ${fragments} }\n`, line("[34]"), /100,000/);
  assertRefused(registry, `${use}$defs: { f12: { $ref: "#/$defs/f12" } }\n`, line("[34]"));
  assertRefused(registry, `${TEXT}#${" ".repeat(1 << 20)}`, /1 MiB/);
});

test("every defect is told at once, each with its line", async (t) => {
  const mistakes = [
    ["initial: sketched", "initial: dreamt"],
    ["to: dug", "to: filled"],
    ["set: { remark:", "set: { comment:"],
    ["$fields.street", "$fields.road"],
    ["required: true, min: 0", "required: true, min: 9, max: 1"],
  ];
  const text = mistakes.reduce((text, [right, wrong]) => text.replace(right, () => wrong), TEXT);
  const lines = mistakes.map(([, wrong]) => line(text.split("\n").findIndex((row) => row.includes(wrong)) + 1));
  assertRefused(await Registry.bare(t), text, ...lines);
});

test("reserved and unportable names, and the service dialects, are refused at the start", async (t) => {
  const registry = await Registry.bare(t);
  for (const name of ["create", "get", "list", "events", "a.b", "gå"])
    assertRefused(registry, tiny("pot", [name]), new RegExp(name));
  assertRefused(registry, tiny("flower pot"), line(1), /A-Z/);
  assertRefused(registry, tiny("p".repeat(122), []), /128/);
  for (const dialect of ["service/1", "service/3"]) {
    assertRefused(registry, `${HEAD}schema: {}\nsemantics: ${dialect}\nidentity: {}\n`, /service\//, /entity mcp/);
  }
  assert.ok(
    registry
      .json(["source", "add", "entities", registry.save("pot.json", tiny("pot", ["Get"]))])
      .tools.includes("pot_Get"),
  );
});

test("adding says what was added, and an entity belongs to one source", async (t) => {
  const registry = await Registry.bare(t);
  const added = registry.json(["source", "add", "entities", PERMIT, TANK]);
  assert.deepEqual([added.name, added.entities, added.files], ["permit", ["permit", "tank"], [PERMIT, TANK]]);
  assert.deepEqual(registry.json(["source", "add", "entities", TANK, PERMIT]).store, added.store);
  refused(registry.run(["source", "add", "entities", registry.save("copy.yaml", TEXT)]), /already defined by “permit”/);
  refused(registry.run("source add entities absent.yaml"), /absent\.yaml/);
  refused(registry.run("source reload absent"), /absent/);
  assert.match(succeeded(registry.run("source add entities --sample")), /^Added “expenses”.*expense_create/s);
  assert.match(succeeded(registry.run("source add entities --sample")), /^Already added “expenses”/);
  assert.match(succeeded(registry.run(["source", "add", "entities", TANK, PERMIT])), /^Updated “permit”/);
  assert.deepEqual(
    registry.json("source list").map(({ name }) => name),
    ["permit", "expenses"],
  );
});

test("editing the file changes nothing until it is loaded again, and a bad edit never does", async (t) => {
  const { registry, clerk, edit } = await edited(t);
  const lane = async (id, app = clerk) => (await app.create(id, SHALLOW)).instance.fields.lane;
  edit(TEXT.replace("default: footway", "default: road"));
  assert.deepEqual([await lane("a"), await lane("b", await registry.clerk())], ["footway", "footway"]);
  assert.equal(registry.json("source list")[0].outdated, true);
  assert.equal(registry.json("source reload works").outdated, false);
  assert.equal(await lane("c"), "road");

  edit(`${TEXT}colour: red\n`);
  refused(registry.run("source reload works"), /colour/);
  rmSync(edit(TEXT.replaceAll("sketched", "drawn")));
  refused(registry.run("source reload works"), /permit\.yaml/);
  edit(TEXT.replaceAll("sketched", "drawn"));
  refused(registry.run("source reload works"), /“sketched”, and 4 records/);
  assert.equal(await lane("d"), "road");
});

test("a retry is matched by the definition that it ran under", async (t) => {
  const { registry, clerk, edit } = await edited(t);
  const lodge = () => clerk.run("lodge", "old", 1, {}, { record_id: "l" });
  const lodged = await lodge();
  edit(TEXT.replace("default: false", "default: true"));
  registry.json("source reload works");
  assert.deepEqual(await lodge(), lodged);
  await expect(clerk.create("old", SHALLOW, { record_id: "old" }), "store/record_conflict");
});

test("a record goes on under a retired version, also after its source is removed and added", async (t) => {
  const { registry, clerk, edit } = await edited(t);
  const file = edit(`version: 2\n${TEXT.replace("  lodge:", "  hand_in:")}`);
  assert.match(succeeded(registry.run("source reload works")), /version 1, retired/);
  assert.equal((await clerk.create("new", SHALLOW)).instance.version, 2);
  await expect(clerk.create("older", SHALLOW, {}, { version: 1 }), "input/invalid_recording");
  await expect(clerk.run("hand_in", "old", 1), "kernel/operation_not_found");
  await expect(clerk.run("hand_in", "new", 1), "lodged 2");

  assert.equal(registry.json("source remove works").movedTo, registry.store);
  const later = await registry.mount([file]).clerk();
  await expect(clerk.call("list"), "-32602 No such tool: permit_list");
  assert.equal((await expect(later.run("lodge", "old", 1), "lodged 2")).instance.version, 1);
});

test("records are found again when their entities come back in other company", async (t) => {
  const registry = await Registry.for(t, [PERMIT, TANK]);
  await (await registry.clerk()).create("p", SHALLOW);
  await (await registry.clerk("tank")).create("t", { label: "t" });
  registry.json("source remove works");
  for (const file of [PERMIT, TANK]) registry.json(["source", "add", "entities", file]);
  const clerk = await registry.clerk("permit", { terms: "--preset read" });
  assert.deepEqual(
    [await clerk.named("permit_list"), await clerk.named("tank_list")],
    [{ items: ["p"] }, { items: ["t"] }],
  );
});

test("records are found again when their entity joins another source", async (t) => {
  const registry = await Registry.for(t, [PERMIT]);
  await (await registry.clerk()).create("p", SHALLOW);
  registry.json(["source", "add", "entities", TANK]);
  registry.json("source remove works");
  registry.json(["source", "reload", "tank", TANK, PERMIT]);
  assert.deepEqual(await (await registry.clerk("permit", { terms: "--preset read" })).call("list"), { items: ["p"] });
});

test("a file that is not YAML is refused with a cause", async (t) => {
  const registry = await Registry.bare(t);
  for (const text of ["```yaml\n" + TEXT + "```\n", TEXT.replace("entity: ", "entity:\u00A0")]) {
    assertRefused(registry, text, /line \d+: (?!this is not valid YAML: +\()\w/);
  }
});
