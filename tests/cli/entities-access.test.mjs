import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { refused } from "../support/databases/shop.mjs";
import { expect, PERMIT, Registry, SHALLOW, TANK, textOf, tiny, WAYS } from "../support/entities.mjs";

const READS = ["events", "get", "list"];
const WRITES = ["annotate", "create", "dig", "grant", "lodge", "withdraw"];
const permits = async (clerk) => (await clerk.names()).flatMap((name) => /^permit.(.*)/.exec(name)?.[1] ?? []);

async function assertAbsent(clerk, ...names) {
  const input = { id: "p", expected_revision: 1, fields: SHALLOW, recording: { record_id: "r" } };
  for (const name of names.flatMap((name) => [name, name.replace("_", ".")])) {
    await expect(clerk.named(name, input), `-32602 No such tool: ${name}`);
  }
}

for (const [way, options] of WAYS) {
  test(`one spelling is listed and both can be called, with ${way}`, async (t) => {
    const registry = await Registry.for(t, [PERMIT], options);
    const clerk = await registry.clerk();
    const listed = [...READS, ...WRITES].sort().map((tool) => `permit${registry.separator}${tool}`);
    const names = await clerk.names();
    assert.deepEqual(options.alone ? names : names.filter((name) => name.startsWith("permit")), listed);
    await clerk.create("p", SHALLOW);
    for (const name of ["permit.get", "permit_get"]) await expect(clerk.named(name, { id: "p" }), "sketched 1");
    await assertAbsent(clerk, "permit_erase", "Permit_get");
  });
}

test("schemas follow the definition, and never ask for what Keylend fills in", async (t) => {
  const { tools } = (await Registry.for(t)).json("mcp --full --tools");
  const own = Object.fromEntries(
    tools.filter(({ name }) => /^permit_/.test(name)).map((tool) => [tool.name.slice(7), tool]),
  );
  const hinted = (hint) => Object.keys(own).filter((name) => own[name].annotations[hint]);
  assert.deepEqual([hinted("readOnlyHint"), hinted("destructiveHint")], [READS, ["annotate", "dig", "withdraw"]]);
  assert.ok(
    Object.values(own).every(({ inputSchema }) => !["allOf", "anyOf", "oneOf"].some((key) => key in inputSchema)),
  );
  assert.deepEqual(own.create.inputSchema.properties.fields, {
    type: "object",
    additionalProperties: false,
    required: ["depth_cm", "street"],
    properties: {
      depth_cm: { type: "integer", minimum: 0 },
      lane: { type: "string", enum: ["footway", "road"], default: "footway" },
      remark: { type: "string" },
      street: { type: "string", minLength: 1 },
    },
  });
  const { arguments: args, recording, confirm } = own.grant.inputSchema.properties;
  assert.deepEqual([args.required, recording.required, confirm.type], [["grounds"], ["record_id"], "string"]);
});

test("hidden is absent: reading needs data:read, and the rest data:write", async (t) => {
  const registry = await Registry.for(t);
  for (const [terms, tools] of [
    ["--preset docs", []],
    ["--preset read", READS],
    ["--caps data:write", WRITES],
    ["--caps resource:*", []],
  ]) {
    const clerk = await registry.clerk("permit", { terms });
    assert.deepEqual(await permits(clerk), tools);
    await assertAbsent(
      clerk,
      ...[...READS, ...WRITES].filter((tool) => !tools.includes(tool)).map((tool) => `permit_${tool}`),
    );
  }
  assert.deepEqual(registry.commits(), []);
});

test("hidden is absent: a token reaches only its own sources, and its lock", async (t) => {
  const registry = await Registry.for(t);
  registry.json(["source", "add", "entities", TANK]);
  registry.json("source add sample");
  await assertAbsent(await registry.clerk(), "tank_list");
  for (const terms of ["--source tank", "--resource tank", "--resource shop"]) {
    const clerk = await registry.clerk("tank", { terms: `--preset write ${terms}` });
    assert.deepEqual(await permits(clerk), []);
    await assertAbsent(clerk, "permit_list", "permit_create");
    assert.doesNotMatch(await clerk.wire.call("keylend_whoami"), /works/);
    if (terms.endsWith("tank")) await expect(clerk.create(terms, { label: "t" }), "on 1");
  }
});

test("switching a tool off hides both of its spellings from the next call", async (t) => {
  const registry = await Registry.for(t);
  const clerk = await registry.clerk();
  registry.json(`mcp clients edit ${registry.id} --without permit_create`);
  await assertAbsent(clerk, "permit_create");
  assert.ok(!(await permits(clerk)).includes("create"));
  registry.json("source reload works");
  await assertAbsent(clerk, "permit_create");
  registry.json(`mcp clients edit ${registry.id} --with permit_create`);
  await expect(clerk.create("p", SHALLOW), "sketched 1");
});

test("pausing and revoking apply to the very next call, also to a retry", async (t) => {
  const registry = await Registry.for(t);
  const clerk = await registry.clerk();
  const create = () => clerk.create("p", SHALLOW, { record_id: "r" });
  await create();
  registry.json("pause");
  assert.deepEqual([(await create()).by, (await clerk.call("get", { id: "p" })).by], ["gate", "gate"]);
  registry.json("resume");
  await expect(create(), "sketched 1");
  registry.json(`mcp clients revoke ${registry.id} --yes`);
  await assertAbsent(clerk, "permit_create", "permit_get");
});

test("--definition serves nothing else, ignores tokens, and can be read only", async (t) => {
  const registry = await Registry.for(t, [TANK]);
  registry.json("source add sample");
  Object.assign(registry.env, { KEYLEND_TOKEN: "wrong", PRORM_TOKEN: "wrong" });
  const clerk = await registry.mount([PERMIT], { alone: true, options: ["--caps", "data:read"] }).clerk();
  assert.deepEqual(
    await clerk.names(),
    READS.map((tool) => `permit.${tool}`),
  );
  await assertAbsent(clerk, "permit_create", "tank_list", "db_run_query", "docs_search");
  assert.deepEqual(await clerk.call("list"), { items: [] });
});

test("names that clash or are long stay portable, and each reaches its own tool", async (t) => {
  const registry = await Registry.bare(t);
  const long = "e".repeat(70);
  const entities = {
    a: ["b_c"],
    a_b: ["c"],
    docs: ["search"],
    keylend: ["whoami"],
    db: ["run_query"],
    [long]: ["x", "y"],
  };
  const files = Object.entries(entities).map(([entity, operations]) =>
    registry.save(`${entity}.json`, tiny(entity, operations)),
  );
  registry.json("source add sample");
  registry.json(["source", "add", "entities", files[0], "--name", "first"]);
  const clerk = await registry.mount(files.slice(1)).clerk();
  const tools = await clerk.list();
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length);
  for (const { name } of tools) assert.match(name, /^[a-zA-Z0-9_-]{1,64}$/);
  for (const [entity, operations] of Object.entries(entities)) {
    await clerk.named(`${entity}.create`, { id: "x", recording: { record_id: entity } });
    for (const [at, operation] of operations.entries()) {
      const { name } = tools.find(({ description }) => description.startsWith(`Runs ${operation} on one ${entity},`));
      const { record } = (
        await clerk.named(name, { id: "x", expected_revision: at + 1, recording: { record_id: name } })
      ).envelope;
      assert.deepEqual([record.entity, record.command.operation], [entity, operation]);
    }
  }
  assert.match(await clerk.wire.call("keylend_whoami"), /"state":"live"/);
  assert.match(await clerk.wire.call("docs_search", { query: "token" }), /^\{"results"/);
});

test("Entity Runtime's own store is refused, and left as it is", async (t) => {
  const registry = await Registry.bare(t);
  const mark = registry.save("theirs/.entity-store-format", "entity.file-store/2\n");
  const serve = (store) => registry.run(["mcp", "--definition", PERMIT, "--store", store]);
  refused(serve("theirs"), /Entity Runtime's own store.*source add server.*entity mcp/);
  assert.deepEqual(readdirSync(join(registry.home, "theirs")), [".entity-store-format"]);
  assert.equal(textOf(mark), "entity.file-store/2\n");

  refused(serve(mark), /must be a folder/);
  const damaged = registry.save("ours/entities.db", "This is no database. ".repeat(100));
  refused(serve("ours"), /entities\.db/);
  assert.equal(textOf(damaged), "This is no database. ".repeat(100));
});

test("usage errors exit with 2", async (t) => {
  const registry = await Registry.bare(t);
  for (const words of [
    ["mcp", "--definition", PERMIT],
    ["mcp", "--store", "records"],
    ["mcp", "--definition", PERMIT, "--store", "records", "--full"],
    ["mcp", "--role-argument", "rank"],
    ["source", "add", "entities"],
    ["source", "add", "entities", "--sample", PERMIT],
    ["source", "add", "documents"],
  ]) {
    assert.equal(registry.run(words).status, 2, words.join(" "));
  }
});
