// Entity Runtime's own examples, which are not kept here. KEYLEND_ENTITY_CASES names the folder that holds them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { eventsOf, expect, Registry, TANK, textOf, WAYS } from "../support/entities.mjs";

const CASES = process.env.KEYLEND_ENTITY_CASES;
const skip = !CASES && "KEYLEND_ENTITY_CASES is not set";
const types = (commit) => eventsOf(commit).map(({ type }) => type);

for (const [way, options] of WAYS) {
  async function serve(t, entity) {
    const registry = await Registry.for(t, [join(CASES, `${entity}.yaml`)], options);
    return { registry, clerk: await registry.clerk(entity) };
  }

  describe(`the published examples, through ${way}`, { skip }, () => {
    test("a refund's tools", async (t) => {
      const { registry, clerk } = await serve(t, "refund");
      const tools = (await clerk.list()).filter(({ name }) => name.startsWith("refund"));
      assert.deepEqual(
        tools.map(({ name }) => name.split(registry.separator)[1]),
        ["approve", "create", "events", "get", "list", "reject", "submit"],
      );
      assert.deepEqual(tools[0].inputSchema.required, ["id", "expected_revision", "arguments", "recording"]);
    });

    test("a large refund, its retries and its conflicts", async (t) => {
      const { registry, clerk } = await serve(t, "refund");
      const [id, fields] = ["r", { order_id: "o", amount_cents: 12500, evidence_count: 2 }];
      const as = (record_id, actor = "desk") => ({ record_id, actor, recorded_at: "2020-01-01T00:00:00Z" });
      const human = { actor_role: "human", reason: "fair" };
      const created = await expect(clerk.create(id, fields, as("1")), "draft 1");
      const submitted = await expect(clerk.run("submit", id, 1, undefined, as("2")), "submitted 2");
      assert.deepEqual([types(submitted), registry.asked], [["RefundSubmitted"], 0]);

      // The rule that refuses an agent sends the call to a person instead, whichever role was claimed.
      registry.desk.decide = () => "decline";
      await expect(clerk.run("approve", id, 2, { ...human, actor_role: "agent" }, as("3")), "gate/declined");
      assert.match(registry.desk.prompts[0].notes[0], /^Its rules leave this to a person/);
      assert.equal(registry.standing(id), "submitted 2");
      registry.desk.decide = () => "approve";
      const approved = await expect(clerk.run("approve", id, 2, human, as("4")), "approved 3");
      assert.deepEqual([approved.envelope.record_id, types(approved)], ["4", ["RefundApproved"]]);
      assert.equal(eventsOf(approved)[0].payload.actor_role, "human");

      assert.deepEqual(await clerk.run("approve", id, 2, human, as("4")), approved);
      assert.deepEqual(await clerk.run("approve", id, 2, human, as("4", "another")), approved);
      assert.deepEqual(await clerk.create(id, fields, as("1")), created);
      assert.deepEqual(await clerk.run("submit", id, 1, undefined, as("2")), submitted);
      await expect(clerk.run("reject", id, 2, { reason: "no" }), "store/revision_conflict", /2.*3|3.*2/);
      await expect(clerk.run("approve", id, 3, human, as("4")), "store/record_conflict");
      await expect(clerk.run("approve", id, 2, { ...human, reason: "other" }, as("4")), "store/record_conflict");
      await expect(clerk.create(id, fields), "store/revision_conflict");
      await expect(clerk.create("other", fields, as("1")), "store/record_conflict");
      await expect(clerk.run("reject", id, 3, { reason: "no" }), "kernel/invalid_transition");
      await expect(clerk.run("reject", id, 3, {}), "kernel/validation");
      for (const tool of ["get", "events"]) await expect(clerk.call(tool, { id: "other" }), "store/not_found");

      assert.deepEqual(await clerk.call("list", {}), { items: [id] });
      assert.deepEqual(
        (await clerk.call("events", { id })).items.map(({ type, revision }) => `${type} ${revision}`),
        ["RefundDrafted 1", "RefundSubmitted 2", "RefundApproved 3"],
      );
      assert.deepEqual([registry.commits().map(({ by_person }) => by_person), registry.asked], [[0, 0, 1], 2]);
    });

    test("orders", async (t) => {
      const { registry, clerk } = await serve(t, "order");
      const created = await expect(clerk.create("a", { customer_id: "c", total_cents: 1200 }), "draft 1");
      assert.deepEqual([created.instance.fields.priority, types(created)], ["normal", ["OrderCreated"]]);
      await expect(clerk.run("fulfill", "a", 1, { tracking_number: "t" }), "kernel/invalid_transition");
      const submitted = await expect(clerk.run("submit", "a", 1, { actor: "someone" }), "submitted 2");
      assert.deepEqual(types(submitted), ["OrderSubmitted"]);
      assert.equal(eventsOf(submitted)[0].payload.actor, submitted.envelope.actor);

      await clerk.create("free", { customer_id: "c", total_cents: 0 });
      // The only required argument is one that Keylend fills in.
      await expect(clerk.run("submit", "free", 1, {}), "submitted 2");
      await expect(clerk.run("approve", "free", 2, {}), "kernel/precondition_failed", /positive_total/);
      assert.deepEqual([registry.standing("free"), registry.asked], ["submitted 2", 0]);
    });

    test("counters", async (t) => {
      const { registry, clerk } = await serve(t, "counter");
      await clerk.create("c", { name: "n" });
      const { detail } = await expect(clerk.run("unview", "c", 1), "kernel/validation");
      assert.deepEqual([detail.match(/fields\.\w+/g), registry.asked], [["fields.views"], 0]);
      const viewed = await clerk.run("view", "c", 1);
      assert.deepEqual([viewed.instance.fields.views, eventsOf(viewed)[0].payload], [1, { after: 1, before: 0 }]);
      await clerk.run("charge", "c", 2, { amount: 2.5 });
      await clerk.run("charge", "c", 3, { amount: 0.25 });
      assert.match(await clerk.verbatim("get", '{"id":"c"}'), /"spent":2\.75\b/);
    });

    test("reminders", async (t) => {
      const { clerk } = await serve(t, "reminder");
      const [fields, until] = [{ note: "n", title: "t" }, "2030-01-02T03:04:05Z"];
      await clerk.create("r", fields);
      await clerk.run("snooze", "r", 1, { until });
      const woken = await clerk.run("wake", "r", 2);
      const [{ removed, payload }] = eventsOf(woken);
      assert.deepEqual([woken.instance.fields, removed], [fields, ["snoozed_until"]]);
      assert.deepEqual(payload, { was: until, now: fields });
      assert.deepEqual((await clerk.run("forget_note", "r", 3)).instance.fields, { title: "t" });
      await expect(clerk.run("wake", "r", 4), "kernel/invalid_transition");
    });

    test("timestamps", async (t) => {
      const clerk = await (await Registry.for(t, [TANK], options)).clerk("tank");
      const [, readable, unreadable] = /- Readable:(.*?)\n.*- Unreadable:(.*?)\n\n/s
        .exec(textOf(join(CASES, "expected.md")))
        .map((list) => [...list.matchAll(/`(.*?)`/g)].map(([, time]) => time));
      assert.ok(readable.length > 1 && unreadable.length > 1);
      await clerk.create("t", { label: "t" });
      const compare = (time, revision) => clerk.run("compare_times", "t", revision, { one: time, other: time });
      for (const time of [...unreadable, ""]) await expect(compare(time, 1), "kernel/precondition_unobservable");
      for (const [at, time] of readable.entries()) await expect(compare(time, at + 1), `on ${at + 2}`);
    });

    test("types that refer to each other load only together", async (t) => {
      const files = ["epic", "story"].map((name) => join(CASES, `references/${name}.yaml`));
      const registry = await Registry.bare(t);
      assert.equal(registry.run(["source", "add", "entities", files[0]]).status, 1);
      const clerk = await registry.mount(files, options).clerk("story");
      assert.deepEqual(await clerk.call("list", {}), { items: [] });
    });
  });
}
