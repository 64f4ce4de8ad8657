import assert from "node:assert/strict";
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
  WAYS,
} from "../support/entities.mjs";
import { ERAS } from "../support/lender.mjs";
import { sql } from "../support/programs.mjs";

for (const [way, options] of WAYS) {
  for (const era of Object.keys(ERAS)) {
    test(`the official client takes a record through its life, with ${way}, in the ${era} era`, async (t) => {
      const registry = await Registry.for(t, [PERMIT], options);
      const clerk = await registry.clerk("permit", { era });
      const created = await expect(clerk.create("p", DEEP), "sketched 1");
      assert.deepEqual(created.instance.fields, { ...DEEP, lane: "footway" });
      await expect(clerk.run("dig", "p", 1, {}), "kernel/invalid_transition", /dig.*sketched|sketched.*dig/);
      await expect(clerk.run("lodge", "p", 1, {}), "lodged 2");
      const granted = await expect(clerk.run("grant", "p", 2, GROUNDS), "granted 3");
      registry.desk.decide = () => "decline";
      await expect(clerk.run("dig", "p", 3, {}), "gate/declined");

      assert.deepEqual(await clerk.call("get", { id: "p" }), granted.instance);
      assert.deepEqual(await clerk.call("list", {}), { items: ["p"] });
      const { items } = await clerk.call("events", { id: "p" });
      assert.deepEqual(
        items.map(({ type, revision, from_state }) => `${type} ${revision} ${from_state}`),
        ["Sketched 1 null", "Lodged 2 sketched", "Granted 3 lodged"],
      );
      assert.deepEqual([registry.standing("p"), registry.asked], ["granted 3", 2]);
    });
  }

  test(`an exact retry gives the first commit and asks nobody, from any process, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [PERMIT], options);
    const [first, second] = [await registry.clerk(), await registry.clerk()];
    const as = (record_id, more) => ({ record_id, correlation: "job", ...more });
    const created = await first.create("p", DEEP, as("c"));
    const lodged = await first.run("lodge", "p", 1, undefined, as("l"));
    const granted = await expect(first.run("grant", "p", 2, GROUNDS, as("g")), "granted 3");
    await expect(first.run("dig", "p", 3), "dug 4");
    const stored = registry.commits();

    const claimed = { actor: "Mayor", recorded_at: "soon", causation: null };
    for (const clerk of [first, second]) {
      assert.deepEqual(await clerk.create("p", { lane: "footway", ...DEEP }, as("c", claimed)), created);
      assert.deepEqual(await clerk.run("lodge", "p", 1, { urgent: false, actor: "Mayor" }, as("l")), lodged);
      assert.deepEqual(await clerk.run("grant", "p", 2, { actor_role: 7, ...GROUNDS }, as("g", claimed)), granted);
    }
    assert.deepEqual([registry.commits(), registry.asked], [stored, 2]);
  });

  test(`a conflict changes nothing and asks nobody, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [PERMIT, TANK], options);
    const [clerk, tanks] = [await registry.clerk(), await registry.clerk("tank")];
    const used = { record_id: "used" };
    await clerk.lodged("p", SHALLOW);
    await clerk.lodged("deep", DEEP);
    await clerk.run("grant", "p", 2, GROUNDS, used);
    const stored = registry.commits();

    for (const answer of [
      clerk.run("grant", "p", 3, GROUNDS, used),
      clerk.run("grant", "p", 2, { grounds: "a whim" }, used),
      clerk.run("grant", "p", 2, {}, used),
      clerk.run("grant", "p", 2, GROUNDS, { ...used, correlation: "job" }),
      clerk.run("grant", "p", 2, GROUNDS, { ...used, causation: "call" }),
      clerk.run("dig", "p", 3, {}, used),
      clerk.run("grant", "deep", 2, GROUNDS, used),
      clerk.create("new", SHALLOW, used),
      tanks.create("p", { label: "t" }, used),
    ]) {
      await expect(answer, "store/record_conflict");
    }
    await expect(clerk.run("dig", "p", 2), "store/revision_conflict", /2.*3|3.*2/);
    await expect(clerk.run("dig", "p", 4), "store/revision_conflict");
    await expect(clerk.create("p", SHALLOW), "store/revision_conflict");
    await expect(clerk.run("dig", "absent", 1), "store/not_found");
    for (const tool of ["get", "events"]) await expect(tanks.call(tool, { id: "p" }), "store/not_found");
    assert.deepEqual([registry.commits(), registry.asked], [stored, 0]);
  });

  test(`sums are exact, and fields can be removed, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [TANK], options);
    const clerk = await registry.clerk("tank");
    await clerk.create("t", { label: "roof" });
    const pour = (litres, revision, id = `pour ${revision}`) => {
      const rest = `"arguments":{"litres":${litres}},"recording":{"record_id":"${id}"}`;
      return clerk.verbatim("pour", `{"id":"t","expected_revision":${revision},${rest}}`);
    };
    await pour("0.1", 1);
    assert.match(await pour("0.2", 2), /"payload":\{"new":0\.3,"old":0\.1\}/);
    assert.match(await pour("0.20", 2), /record_conflict/);
    await pour("999.699999999999999999999999999999", 3);
    const full = /"litres":999\.9{30}\}/;
    assert.match(await clerk.verbatim("get", '{"id":"t"}'), full);
    assert.match(sql(registry.store, "SELECT instance FROM subjects")[0].instance, full);
    assert.equal(registry.desk.prompts[2].record.fields.at(-1).after, `999.${"9".repeat(30)}`);
    assert.match(await pour("2e-30", 4), /invariant_violation.*it would spill/);
    assert.match(await pour("1e999999999", 4), /"refused":true/);
    await expect(clerk.run("pull_filter", "t", 4), "kernel/validation", /fields\.filters/);

    await expect(clerk.run("shut", "t", 4, { till: "spring" }), "off 5");
    const reopened = await expect(clerk.run("reopen", "t", 5), "on 6");
    const [{ removed, changed, payload }] = eventsOf(reopened);
    assert.deepEqual([removed, changed], [["closed_until"], {}]);
    assert.deepEqual(payload, { planned: "spring", left: reopened.instance.fields });
    assert.deepEqual(Object.keys(payload.left), ["filters", "label", "litres"]);
  });
}

test("a whole number keeps all 64 bits, and no more", async (t) => {
  const clerk = await (await Registry.for(t, [TANK])).clerk("tank");
  const create = (filters) =>
    clerk.verbatim("create", `{"id":"t","fields":{"label":"t","filters":${filters}},"recording":{"record_id":"c"}}`);
  for (const wrong of ["1.0", "18446744073709551616", '"1"', "null"]) assert.match(await create(wrong), /"validation"/);
  assert.match(await create("18446744073709551615"), /"filters":18446744073709551615/);
  await expect(clerk.run("fit_filter", "t", 1), "kernel/increment_overflow");
});

test("times are compared only when both can be read", async (t) => {
  const clerk = await (await Registry.for(t, [TANK])).clerk("tank");
  let revision = (await clerk.create("t", { label: "t" })).instance.revision;
  const compare = (one, other = one) => clerk.run("compare_times", "t", revision, { one, other });
  for (const time of ["2031-02-29", "2031-1-05", "2031-01-05T09:30", "2031-01-05T09:30:00+00:00", "today", ""]) {
    await expect(compare(time), "kernel/precondition_unobservable", /\$args\.one/);
  }
  await expect(compare("2031-01-05", "2031-01-05T00:00:00.000000001Z"), "kernel/precondition_failed");
  for (const pair of [
    ["2032-02-29", "2032-02-29 00:00:00z"],
    ["2031-01-05t09:30:00.25", "2031-01-05T09:30:00.2500Z"],
  ]) {
    await expect(compare(...pair), `on ${++revision}`);
  }
});

test("a malformed call is refused, and its record_id stays free", async (t) => {
  const registry = await Registry.for(t, [TANK]);
  const clerk = await registry.clerk("tank");
  const good = { id: "t", fields: { label: "t" }, recording: { record_id: "one" } };
  for (const change of [
    ...[undefined, " ", 7, "x".repeat(1001)].map((id) => ({ id })),
    ...[undefined, [], {}, { record_id: "" }, { record_id: "one", correlation: 1 }].map((recording) => ({ recording })),
    ...[2, "1", 0].map((version) => ({ version })),
  ]) {
    await expect(clerk.call("create", { ...good, ...change }), "input/invalid_recording");
  }
  const wrong = { label: 1, litres: null, colour: "red" };
  await expect(clerk.call("create", { ...good, fields: wrong }), "kernel/validation", /label.*litres.*colour/s);
  await expect(clerk.call("create", { ...good, fields: { label: "x".repeat(300_000) } }), "kernel/validation");
  await expect(clerk.call("create", { ...good, unheard_of: true }), "on 1");
  for (const revision of [undefined, 0, "1", 1.5])
    await expect(clerk.run("echo", "t", revision), "input/invalid_recording");
  await expect(clerk.run("echo", "t", 1), "kernel/template", /\$fields\.extra/);
  assert.equal(registry.commits().length, 1);
});

test("a deeply nested value is either refused or can be read back", async (t) => {
  const clerk = await (await Registry.for(t, [TANK])).clerk("tank");
  for (const depth of [20, 60, 100, 118, 120, 121, 122, 123, 124, 125, 126, 127, 130, 5000]) {
    const [id, extra] = [`${depth}`, "[".repeat(depth) + "]".repeat(depth)];
    const input = `{"id":"${id}","fields":{"label":"t","extra":${extra}},"recording":{"record_id":"${id}"}}`;
    const created = await clerk.verbatim("create", input);
    if (depth > 20 && !created.startsWith('{"instance"')) {
      assert.match(created, /"validation"|"invalid_/, id);
      continue;
    }
    await expect(clerk.call("get", { id }), "on 1");
    assert.equal(await clerk.verbatim("create", input), created, id);
    await expect(clerk.run("echo", id, 1), "on 2");
    assert.equal((await clerk.call("events", { id })).items?.length, 1, id);
  }
});

test("a list comes in pages, by state and prefix", async (t) => {
  const registry = await Registry.for(t);
  const clerk = await registry.clerk();
  const odd = ["a%", "a_", "ab", "b", "é", "éa", "北", "😀"];
  for (const id of odd.toReversed()) await clerk.create(id, SHALLOW);
  await clerk.run("lodge", "ab", 1);
  const list = (input) => clerk.call("list", input);
  assert.deepEqual(await list(), { items: odd });
  assert.deepEqual(await list({ limit: 8, state: "", prefix: "", after: "" }), { items: odd });
  assert.deepEqual(await list({ limit: 2 }), { items: ["a%", "a_"], next: "a_", total: 8 });
  assert.deepEqual(await list({ prefix: "a%" }), { items: ["a%"] });
  assert.deepEqual(await list({ prefix: "é", after: "é" }), { items: ["éa"] });
  assert.deepEqual(await list({ prefix: "a", state: "lodged" }), { items: ["ab"] });
  for (const input of [{ limit: 0 }, { limit: 10_001 }, { state: "lost" }, { after: 1 }]) {
    await expect(list(input), "input/invalid_recording");
  }

  sql(
    registry.store,
    `INSERT INTO subjects SELECT entity, printf('n%04d', value), version, state, instance
     FROM subjects, generate_series(1, 2500) WHERE subjects.id = 'b'`,
  );
  const pages = [await list({ prefix: "n" })];
  while (pages.at(-1).next) pages.push(await list({ prefix: "n", after: pages.at(-1).next }));
  assert.deepEqual([pages[0].total, ...pages.map(({ items }) => items.length)], [2500, 1000, 1000, 500]);
  assert.equal(new Set(pages.flatMap(({ items }) => items)).size, 2500);
});

test("events come in pages that a client can take, and never split a step", async (t) => {
  const clerk = await (await Registry.for(t, [TANK])).clerk("tank");
  await clerk.create("t", { label: "t" });
  assert.deepEqual(await clerk.call("events", { id: "t" }), { items: [] });
  for (let revision = 1; revision <= 7; revision++)
    await clerk.run("inspect", "t", revision, { note: "x".repeat(1e5) });
  const pages = [await clerk.call("events", { id: "t" })];
  while (pages.at(-1).next) pages.push(await clerk.call("events", { id: "t", after: pages.at(-1).next }));
  assert.ok(pages.length > 1 && pages.every((page) => page.items.length % 3 === 0));
  assert.ok(pages.every((page) => JSON.stringify(page).length <= 1 << 20));
  assert.deepEqual(
    pages.flatMap(({ items }) => items.map(({ revision }) => revision)),
    [2, 3, 4, 5, 6, 7, 8].flatMap((revision) => Array(3).fill(revision)),
  );
});

test("of writers in several processes, one wins each revision, and retries agree", async (t) => {
  const registry = await Registry.for(t, [TANK], { alone: true });
  const clerks = await Promise.all([1, 2, 3, 4].map(() => registry.clerk("tank")));
  const race = (call) => Promise.all(clerks.map(call));
  const lost = Array(3).fill("store/revision_conflict");
  assert.deepEqual((await race((clerk) => clerk.create("t", { label: "t" }))).map(outcome).sort(), ["on 1", ...lost]);
  for (let revision = 1; revision < 20; revision += 2) {
    const rivals = await race((clerk) => clerk.run("inspect", "t", revision));
    assert.deepEqual(rivals.map(outcome).sort(), [`on ${revision + 1}`, ...lost]);
    const twins = await race((clerk) => clerk.run("inspect", "t", revision + 1, {}, { record_id: `${revision}` }));
    assert.deepEqual(twins, Array(4).fill(twins[0]));
  }
  assert.deepEqual([registry.standing("t"), registry.commits().length], ["on 21", 21]);
});

test("a kill loses nothing that was answered, and leaves no half of a step", async (t) => {
  const registry = await Registry.for(t, [PERMIT]);
  const answered = [];
  for (const round of [1, 2, 3]) {
    const clerk = await registry.clerk();
    const create = async (_, at) => {
      await expect(clerk.create(`${round}-${at}`, SHALLOW), "sketched 1");
      if (answered.push(`${round}-${at}`) % 10 === 0) clerk.wire.kill("SIGKILL");
    };
    await Promise.allSettled(Array.from({ length: 60 }, create));
  }
  const { items } = await (await registry.clerk()).call("list");
  assert.ok(answered.length >= 10 && answered.every((id) => items.includes(id)));
  assert.deepEqual(
    registry
      .commits()
      .map(({ id }) => id)
      .sort(),
    items,
  );
  assert.deepEqual(sql(registry.store, "PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
});

test("a record of the largest size gives replies that the official client can take", async (t) => {
  const clerk = await (await Registry.for(t, [TANK])).clerk("tank", { era: "legacy" });
  const extra = [[[[[[[[Array(100_000).fill(0)]]]]]]]];
  await expect(clerk.create("t", { label: "t", extra }), "on 1");
  assert.deepEqual((await clerk.call("get", { id: "t" })).fields.extra, extra);
});
