// Damaged entity definitions, and damaged calls to a sound one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PERMIT, Registry, TANK, textOf, VAULT } from "../support/entities.mjs";
import { mutateJson, mutateText } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz, hasSucceeded } from "./fuzz/run.mjs";
import { callVerbatim } from "./fuzz/shop.mjs";

const WORDS =
  `$ref $defs #/$defs/count $fields $fields.count $args.by $old_fields $state $$ increment cleared default items
  properties array object enum ref json integer number min max all any not exists in contains before`.split(/\s+/);
const YAML_WORDS = [...WORDS, "&a ", "*a", "<<: ", "!!str ", "? ", "- ", "|\n", "---\n", "~", ".inf", "0x10", "\t"];

const COUNTER = {
  entity: "counter",
  version: 1,
  $defs: { count: { type: "integer", required: true, default: 1, min: 0, max: 9 } },
  schema: {
    fields: { count: { $ref: "#/$defs/count" }, tags: { type: "array", items: { type: "string", max_length: 3 } } },
  },
  lifecycle: { initial: "up", states: ["up", "down"] },
  invariants: [
    { name: "small", assert: { all: [{ lt: ["$fields.count", 8.5] }, { not: { exists: "$fields.tags" } }] } },
  ],
  create: { emit: { type: "Made", payload: { id: "$id" } } },
  operations: {
    add: {
      arguments: { fields: { by: { type: "integer", required: true, default: 2 } } },
      transitions: [{ from: ["up"], to: "down" }],
      preconditions: [{ assert: { in: ["$args.by", [1, 2]] }, message: "one or two" }],
      set: { count: { increment: "$args.by" }, tags: { cleared: true } },
      emits: [{ type: "Added", payload: { was: "$old_fields.count" } }],
    },
  },
};

const request = (id, method, params) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;

test("a damaged definition is refused by its file's name, or loads and can be used", async (t) => {
  const registry = await Registry.bare(t);
  const make = (random) =>
    random.oneIn(2)
      ? { name: "made.json", bytes: Buffer.from(mutateJson(random, COUNTER, WORDS)) }
      : { name: "made.yaml", bytes: mutateText(random, textOf(random.pick([PERMIT, TANK, VAULT])), YAML_WORDS) };
  await fuzz(t, 20, make, async ({ name, bytes }, round) => {
    const [id, recording] = [`c${round}`, (step) => ({ record_id: `${step} ${round}`, actor: "a" })];
    const input = [
      request(1, "initialize", {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo: { name: "a", version: "1" },
      }),
      request(2, "tools/list"),
      request(3, "tools/call", {
        name: "counter.create",
        arguments: { id, fields: {}, recording: recording("create") },
      }),
      request(4, "tools/call", {
        name: "counter.add",
        arguments: { id, expected_revision: 1, arguments: {}, recording: recording("add") },
      }),
    ].join("");
    const ran = await registry.runAsync(
      ["mcp", "--definition", registry.save(name, bytes), "--store", `store${round}`],
      { input },
    );
    if (!hasSucceeded(ran)) {
      assert.ok(ran.stderr.includes(name), ran.stderr);
      return "refused";
    }
    const answers = ran.stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.ok(answers.find((answer) => answer.id === 2).result.tools.length > 0);
    return "loaded";
  });
});

test("a damaged call to an entity moves a record on by one revision, or not at all", async (t) => {
  const registry = await Registry.for(t, [TANK]);
  const clerk = await registry.clerk("tank");
  await clerk.create("t", { label: "Roof" });
  let revision = 1;
  const make = (random) => {
    const [operation, input] = random.pick([
      ["pour", { litres: random.pick([0.25, -0.25]) }],
      ["inspect", { note: { seen: [1, "a"] } }],
      ["compare_times", { one: "2026-08-25T12:00:00.5Z", other: "2026-08-25" }],
    ]);
    const call = { arguments: input, recording: { record_id: `r${random.below(2 ** 32)}` } };
    return { operation, members: mutateJson(random, call, ["actor", "actor_role", "recorded_at"]).slice(1) };
  };
  await fuzz(t, 60, make, async ({ operation, members }) => {
    const text = await callVerbatim(
      clerk.wire,
      `tank_${operation}`,
      `{"id":"t","expected_revision":${revision},${members}`.replace(/,\}$/, "}"),
    );
    const now = await clerk.call("get", { id: "t" });
    const { refused, instance } = text.startsWith("{") ? JSON.parse(text) : { refused: true };
    // A record_id that was used before gives that call's answer again.
    const isNew = !refused && instance.revision > revision;
    assert.equal((now.instance ?? now).revision, isNew ? ++revision : revision, text);
    assertCalm(clerk.wire.stderr);
    return isNew ? "recorded" : refused ? "refused" : "repeated";
  });
});
