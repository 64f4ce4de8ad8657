import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  DEEP,
  eventsOf,
  expect,
  GROUNDS,
  outcome,
  PERMIT,
  Registry,
  SHALLOW,
  TANK,
  textOf,
  VAULT,
  WAYS,
} from "../support/entities.mjs";
import { until } from "../window/support/until.mjs";

const RANKS = ["--role-argument", "rank", "--actor-argument", "keyholder"];
const CLAIMS = { actor: "Mayor", actor_role: "human" };

/** A deep permit, which only a person may grant. */
async function waiting(t) {
  const registry = await Registry.for(t);
  const clerk = await registry.clerk();
  await clerk.lodged("p", DEEP);
  return { registry, clerk, grant: (recording) => clerk.run("grant", "p", 2, GROUNDS, recording) };
}

for (const [way, options] of WAYS) {
  test(`Keylend says who acted and when, whatever the call claims, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [PERMIT], options);
    Object.assign(registry.env, { USER: "Mayor", LOGNAME: "Mayor", USERNAME: "Mayor", NAME: "Mayor" });
    const [clerk, began] = [await registry.clerk(), Date.now()];
    const recording = { actor: "Mayor", recorded_at: "1999-01-01T00:00:00Z" };
    await clerk.lodged("shallow", SHALLOW);
    const alone = await clerk.run("grant", "shallow", 2, { ...GROUNDS, ...CLAIMS }, recording);
    assert.match(alone.envelope.actor, options.alone ? /^keylend mcp/ : /^Agent$/);
    assert.deepEqual([eventsOf(alone)[0].payload, registry.asked], [{ by: alone.envelope.actor, as: "agent" }, 0]);

    await clerk.lodged("deep", DEEP);
    const approved = await clerk.run("grant", "deep", 2, { ...GROUNDS, ...CLAIMS, actor_role: "agent" }, recording);
    const person = approved.envelope.actor;
    assert.deepEqual(eventsOf(approved)[0].payload, { by: person, as: "human" });
    assert.notEqual(person, alone.envelope.actor);
    assert.match(registry.desk.prompts[0].notes.at(-1), /recorded in your name/);

    const commits = registry.commits();
    assert.deepEqual(
      commits.map(({ by_person }) => by_person),
      [0, 0, 0, 0, 0, 1],
    );
    assert.doesNotMatch(JSON.stringify(commits), /Mayor/);
    assert.ok(commits.every(({ recorded_at }) => Date.parse(recorded_at) >= began - 60_000));
  });

  test(`only a person approves: no kind of argument lets a model pass for one, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [VAULT], { ...options, options: RANKS });
    const clerk = await registry.clerk("vault");
    for (const operation of ["loosely", "by_default", "by_type", "by_rank"]) {
      await clerk.create(operation, { actor_role: "human" });
      registry.desk.decide = () => "decline";
      for (const claims of [{ ...CLAIMS, rank: "human", keyholder: "Mayor" }, undefined]) {
        await expect(clerk.run(operation, operation, 1, claims), "gate/declined");
      }
      assert.equal(registry.standing(operation), "shut 1");
      registry.desk.decide = () => "approve";
      await expect(clerk.run(operation, operation, 1, { keyholder: "Mayor" }), "ajar 2");
    }
    const { actor, decision } = registry.commits().at(-1);
    assert.deepEqual([decision.command.arguments, registry.asked], [{ keyholder: actor, rank: "human" }, 12]);
  });
}

test("only a person approves: a repeated or escaped key is no way round", async (t) => {
  const { registry, clerk } = await waiting(t);
  registry.desk.decide = () => "decline";
  for (const args of [
    '{"grounds":"g","actor_role":"agent","actor_role":"human"}',
    '{"grounds":"g","actor\\u005frole":"human"}',
    '{"grounds":"g"},"arguments":{"grounds":"g","actor_role":"human"}',
    '{"grounds":"g"},"confirm":"yes"',
  ]) {
    const input = `{"id":"p","expected_revision":2,"recording":{"record_id":"r"},"arguments":${args}}`;
    assert.doesNotMatch(await clerk.verbatim("grant", input), /"instance"/);
  }
  assert.equal(registry.standing("p"), "lodged 2");
});

test("the role is filled in for each version, also one that is retired", async (t) => {
  const registry = await Registry.bare(t);
  const second = registry.save("second.yaml", `version: 2\n${textOf(VAULT).replaceAll("actor_role", "rank")}`);
  const clerk = await registry.mount([VAULT, second], { options: RANKS }).clerk("vault");
  await expect(clerk.create("v", {}), "input/invalid_recording", /version/);
  for (const version of [1, 2]) await clerk.create(`v${version}`, {}, {}, { version });
  registry.desk.decide = () => "decline";
  for (const files of [[VAULT, second], [second]]) {
    registry.json(["source", "reload", "works", ...files]);
    for (const id of ["v1", "v2"]) {
      await expect(clerk.run("by_default", id, 1, { actor_role: "human", rank: "human" }), "gate/declined");
    }
  }
  assert.equal(registry.commits().length, 2);
});

test("naming another argument for the actor does not hand the role back to the model", async (t) => {
  const registry = await Registry.for(t, [VAULT], { options: ["--role-argument", "rank"] });
  const clerk = await registry.clerk("vault");
  await clerk.create("v", {});
  registry.desk.decide = () => "decline";
  registry.json("source reload works --actor-argument keyholder");
  await expect(clerk.run("by_rank", "v", 1, { rank: "human" }), "gate/declined");
});

test("a mistyped name of an argument is refused, even beside an open schema", async (t) => {
  const registry = await Registry.bare(t);
  for (const [file, ...options] of [
    [PERMIT, "--role-argument", "rnak"],
    [PERMIT, "--role-argument", "actor"],
    [VAULT, "--role-argument", "rnak"],
  ]) {
    assert.equal(registry.run(["source", "add", "entities", file, ...options]).status, 1, `${file} ${options}`);
  }
});

test("the prompt shows the record, its change of state, its fields, and why it asks", async (t) => {
  const { registry, clerk, grant } = await waiting(t);
  await clerk.run("annotate", "p", 2, { text: "gas" });
  await clerk.run("annotate", "p", 3, { text: "gas\u202Epipe" });
  await expect(grant(), "store/revision_conflict");
  await clerk.run("grant", "p", 4, { ...GROUNDS, ...CLAIMS });
  await expect(clerk.run("dig", "p", 5), "dug 6");

  const [added, replaced, granted, dug] = registry.desk.prompts;
  const same = (name, value) => ({ name, before: value, after: value, isChanged: false });
  assert.deepEqual(added.record, {
    ...{ entity: "permit", id: "p", operation: "annotate", fromState: "lodged", toState: "lodged" },
    fields: [
      same("depth cm", "300"),
      same("lane", "footway"),
      { name: "remark", before: null, after: "gas", isChanged: true },
      same("street", "Mill Lane"),
    ],
  });
  assert.equal(replaced.record.fields[2].before, "gas");
  assert.doesNotMatch(JSON.stringify(replaced), /\u202E/);
  assert.deepEqual(
    [added, granted, dug].map(({ question, notes }) => [question, notes[0]]),
    [
      ["Let Agent run “annotate” on the permit “p” in Works?", "It sets “remark”."],
      [
        "Let Agent mark the permit “p” in Works as granted?",
        "Its rules leave this to a person: an inspector signs off deep trenches.",
      ],
      ["Let Agent mark the permit “p” in Works as dug?", "This is final: nothing leads out of “dug”."],
    ],
  );
});

test("a call that would be refused anyway never asks", async (t) => {
  const registry = await Registry.for(t, [PERMIT, TANK]);
  const [clerk, tanks] = [await registry.clerk(), await registry.clerk("tank")];
  await clerk.lodged("flat", { ...SHALLOW, depth_cm: 0 });
  await tanks.create("t", { label: "t" });
  await expect(clerk.run("grant", "flat", 2, GROUNDS), "kernel/precondition_failed", /has_depth.*nothing to dig/);
  await expect(clerk.run("annotate", "flat", 2, {}), "kernel/validation", /arguments\.text/);
  await expect(clerk.run("dig", "flat", 2), "kernel/invalid_transition");
  await expect(tanks.run("pour", "t", 1, { litres: 1001 }), "kernel/invariant_violation");
  assert.deepEqual([registry.commits().length, registry.asked], [3, 0]);
});

test("fail closed: with no window, only what needs nobody runs", async (t) => {
  const { registry, clerk, grant } = await waiting(t);
  rmSync(join(registry.state, "approvals.sock"));
  await expect(grant(), "gate/approval_unavailable");
  await clerk.lodged("other", SHALLOW);
  assert.equal(registry.standing("p"), "lodged 2");
});

test("a declined call leaves its record_id free", async (t) => {
  const { registry, clerk, grant } = await waiting(t);
  registry.desk.decide = () => "decline";
  await expect(grant({ record_id: "r" }), "gate/declined");
  await expect(clerk.create("other", SHALLOW, { record_id: "r" }), "sketched 1");
  assert.equal(registry.standing("p"), "lodged 2");
});

test("a cancelled call never runs", async (t) => {
  const { registry, clerk } = await waiting(t);
  registry.desk.decide = async () => {
    clerk.wire.notify("notifications/cancelled", { requestId: "doomed" });
    await clerk.wire.request("ping");
    return "approve";
  };
  const input = { id: "p", expected_revision: 2, arguments: GROUNDS, recording: { record_id: "r" } };
  clerk.wire.request("tools/call", { name: "permit_grant", arguments: input }, "doomed").catch(() => {});
  await until("History", async () => (await registry.jsonAsync("activity"))[0].outcome === "withdrawn");
  await clerk.wire.end();
  assert.equal(registry.standing("p"), "lodged 2");
});

const reloaded = (from, to) => (registry) =>
  registry.json(["source", "reload", "works", registry.save("new.yaml", textOf(PERMIT).replace(from, to))]);

for (const [what, meanwhile] of Object.entries({
  "revoking the token": (registry) => registry.json(`mcp clients revoke ${registry.id} --yes`),
  "narrowing the token": (registry) => registry.json(`mcp clients edit ${registry.id} --preset read`),
  "switching the tool off": (registry) => registry.json(`mcp clients edit ${registry.id} --without permit_grant`),
  pausing: (registry) => registry.json("pause"),
  "removing the source": (registry) => registry.json("source remove works"),
  "changing what the step records": reloaded("type: Granted", "type: Waived"),
})) {
  test(`an approval is for one call: ${what} during the wait stops it`, async (t) => {
    const { registry, grant } = await waiting(t);
    registry.desk.decide = () => (registry.asked === 1 ? meanwhile(registry) && "approve" : "decline");
    assert.match(outcome(await grant()), /^gate\/|^-32602/);
    assert.deepEqual([registry.standing("p"), registry.asked > 0], ["lodged 2", true]);
  });
}

test("another writer during the wait wins", async (t) => {
  const { registry, grant } = await waiting(t);
  const rival = await registry.clerk();
  registry.desk.decide = async ({ tool }) => {
    if (tool === "permit_grant") await rival.run("annotate", "p", 2, { text: "wait" });
    return "approve";
  };
  await expect(grant(), "store/revision_conflict");
  assert.equal(registry.standing("p"), "lodged 3");
});

test("the same call, approved in two processes, is recorded once", async (t) => {
  const { registry, grant } = await waiting(t);
  const twin = await registry.clerk();
  registry.desk.decide = () => until("both prompts", () => registry.asked === 2 && "approve");
  const answers = await Promise.all([
    grant({ record_id: "r" }),
    twin.run("grant", "p", 2, GROUNDS, { record_id: "r" }),
  ]);
  await expect(answers[0], "granted 3");
  assert.deepEqual([answers[1], registry.commits().length], [answers[0], 3]);
});

test("a server that is killed during the wait has done nothing", async (t) => {
  const { registry, clerk, grant } = await waiting(t);
  registry.desk.decide = () => clerk.wire.kill("SIGKILL").then(() => "approve");
  await assert.rejects(grant({ record_id: "r" }), /stopped/);
  assert.equal(registry.standing("p"), "lodged 2");
  registry.desk.decide = () => "approve";
  await expect((await registry.clerk()).run("grant", "p", 2, GROUNDS, { record_id: "r" }), "granted 3");
  assert.equal(registry.asked, 2);
});

test("History tells each step in plain words", async (t) => {
  const { registry, clerk, grant } = await waiting(t);
  await grant({ record_id: "r" });
  await grant({ record_id: "r" });
  await grant();
  registry.desk.decide = () => "decline";
  await clerk.run("dig", "p", 3);
  for (const tool of ["get", "events", "list"]) await clerk.call(tool, { id: "p" });
  await clerk.wire.end();
  assert.deepEqual(
    registry
      .json("activity")
      .map(({ sentence }) => sentence)
      .reverse(),
    [
      "You added Works to Keylend.",
      "You gave Agent access for 30 days.",
      "Agent created the permit “p” in Works.",
      "Agent marked the permit “p” in Works as lodged.",
      "Agent marked the permit “p” in Works as granted, with your approval.",
      "Agent checked a step already taken on the permit “p” in Works.",
      "Agent tried to run “grant” on the permit “p” in Works, but it didn't work.",
      "You didn't let Agent mark the permit “p” in Works as dug.",
      "Agent read the permit “p” in Works.",
      "Agent read the events of the permit “p” in Works.",
      "Agent listed permit records in Works.",
    ],
  );
});
