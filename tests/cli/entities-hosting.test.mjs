import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DEEP, expect, GROUNDS, PERMIT, Registry, SHALLOW, TANK } from "../support/entities.mjs";

const HATCH = `
entity: hatch
schema: {}
lifecycle: { initial: shut, states: [shut, ajar] }
operations:
  nested:
    arguments: { fields: { by: { type: json } } }
    transitions: [{ from: shut, to: ajar }]
    preconditions: [{ assert: { in: [$args.by.role, [human, robot]] } }]
  otherwise:
    arguments: { fields: { rank: { type: string } } }
    transitions: [{ from: shut, to: ajar }]
    preconditions: [{ assert: { ne: [$args.rank, agent] } }]
  staffed:
    arguments: { fields: { actor_role: { type: enum, values: [clerk] } } }
    transitions: [{ from: shut, to: ajar }]
  close:
    transitions: [{ from: ajar, to: shut }]
`;

test("only a person approves: a role that Keylend was not told of can't be claimed either", async (t) => {
  const registry = await Registry.bare(t);
  const clerk = await registry.mount([registry.save("hatch.yaml", HATCH)]).clerk("hatch");
  registry.desk.decide = () => "decline";
  await clerk.create("h", {});
  await expect(clerk.run("nested", "h", 1, { by: { role: "human" } }), "gate/declined");
  await expect(clerk.run("otherwise", "h", 1, { rank: "manager" }), "gate/declined");
  await expect(clerk.run("staffed", "h", 1, { actor_role: "clerk" }), "kernel/validation", /Keylend fills this in/);
  await expect(clerk.run("nested", "h", 1, { by: { role: "robot" } }), "ajar 2");
  assert.equal(registry.asked, 2);
});

test("the question holds neither what Keylend replaces nor an id that reads as a sentence", async (t) => {
  const [registry, id] = [await Registry.for(t), "p” stay as it is, and not “q"];
  const clerk = await registry.clerk();
  await clerk.lodged(id, DEEP);
  await clerk.run("grant", id, 2, { ...GROUNDS, actor: "Mayor" }, { actor: "Mayor", recorded_at: "1999-01-01" });
  const [prompt] = registry.desk.prompts;
  assert.deepEqual([prompt.question, prompt.record.id], ["Let Agent mark one permit in Works as granted?", id]);
  assert.doesNotMatch(JSON.stringify(prompt), /Mayor|1999-/);
});

test("--name is what the records call the AI app", async (t) => {
  const registry = await Registry.for(t, [PERMIT], { alone: true, options: ["--name", "Front desk"] });
  assert.equal((await (await registry.clerk()).create("p", SHALLOW)).envelope.actor, "Front desk");
});

test("one source's record ids are nothing to another, and only a removed entity can be erased", async (t) => {
  const registry = await Registry.for(t);
  registry.json(["source", "add", "entities", TANK, "--name", "tanks"]);
  const [permits, tanks] = await Promise.all(
    ["permit", "tank"].map((entity) => registry.clerk(entity, { terms: "--preset write" })),
  );
  await permits.create("p", SHALLOW, { record_id: "1" });
  assert.equal((await tanks.create("t", { label: "t" }, { record_id: "1" })).instance.revision, 1);
  const erase = "source erase-records permit --yes";
  assert.match(registry.run(erase).stderr, /Remove it first/);
  registry.json("source remove works");
  assert.deepEqual(registry.json(erase), { erased: 1 });
  assert.deepEqual(
    registry.commits().map(({ entity }) => entity),
    ["tank"],
  );
  assert.ok(!readFileSync(registry.store).includes(SHALLOW.street));
});
