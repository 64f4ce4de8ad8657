import assert from "node:assert/strict";
import { test } from "node:test";
import { Scratch } from "../support/scratch.mjs";
import {
  DELETE_CANCELLED,
  DOCS_TOOLS,
  FIRST_ORDER,
  FIRST_ORDER_ANSWER,
  OPERATE_TOOLS,
  READ_TOOLS,
} from "../support/wire.mjs";

const hours = (client) => (Date.parse(client.expiresAt) - Date.parse(client.createdAt)) / 3_600_000;

test("plain: a one-day child that can destroy nothing, revoked on stop", async (t) => {
  const scratch = Scratch.for(t);
  const server = await scratch.serve("mcp");
  assert.deepEqual((await server.tools()).sort(), [...READ_TOOLS, ...OPERATE_TOOLS, "db_create_database"].sort());
  assert.match(await server.query(DELETE_CANCELLED), /^capability_missing:/);
  const [child] = scratch.json("mcp clients list");
  assert.match(child.clientName, /^keylend mcp \(.+\)$/);
  assert.equal(hours(child), 24);
  assert.equal(scratch.run(`mcp --client ${child.id}`).status, 1);

  assert.equal(await server.end(), 0);
  assert.match(server.stderr, /narrowed session \(non-destructive/);
  assert.deepEqual(scratch.json("mcp clients list"), []);
});

for (const signal of ["SIGTERM", "SIGINT", "SIGKILL"]) {
  test(`a child does not outlive ${signal}, and a living one is left alone`, async (t) => {
    const scratch = Scratch.for(t);
    const [doomed, living] = [await scratch.serve("mcp"), await scratch.serve("mcp")];
    await doomed.kill(signal);
    assert.deepEqual(
      scratch.json("mcp clients list --all").map((client) => client.state),
      ["revoked", "live"],
    );
    assert.equal(await living.query(FIRST_ORDER), FIRST_ORDER_ANSWER);
  });
}

test("--caps holds exactly those, for --hours", async (t) => {
  const scratch = Scratch.for(t);
  const server = await scratch.serve("mcp --caps data:* --hours 8");
  assert.deepEqual(await server.tools(), ["keylend_whoami", "db_run_query", "db_apply_changes"]);
  await scratch.serve("mcp --caps resource:read");
  const children = scratch.json("mcp clients list").map((child) => [child.caps, hours(child)]);
  assert.deepEqual(children, [
    [["data:read", "data:write"], 8],
    [["resource:read"], 12],
  ]);
});

test("usage errors exit with 2", (t) => {
  const scratch = Scratch.for(t);
  for (const [words, cause] of [
    ["mcp --full --caps data:read", /cannot be used with/],
    ["mcp --hours 3", /--caps/],
    ["mcp --full --hours 3", /--hours/],
    ["mcp --caps data:read --hours 25", /1\.\.=24/],
    ["mcp --caps data:reed", /unknown_capability/],
    ["mcp --caps mcp:clients", /not_delegable/],
    ["mcp clients create --name A --caps admin:*", /admin_not_delegable/],
    ["mcp clients create --name A", /--preset/],
    ["mcp clients create --name A --preset read --days 31", /1\.\.=30/],
    ["approve", /unrecognized/],
  ]) {
    const { status, stderr } = scratch.run(words);
    assert.equal(status, 2, words);
    assert.match(stderr, cause);
  }
  assert.deepEqual(scratch.json("mcp clients list --all"), []);
});

test("the first credential applies alone, and a bad one never falls back", (t) => {
  const scratch = Scratch.for(t);
  const [docs, read] = [scratch.token("--preset docs"), scratch.token()];
  const count = (words, env) => scratch.json(`${words} --tools`, { env }).tools.length;
  assert.equal(count("mcp", { KEYLEND_TOKEN: ` ${read.token}\n`, PRORM_TOKEN: "x" }), READ_TOOLS.length);
  assert.equal(count(`mcp --client ${docs.id}`, { KEYLEND_TOKEN: read.token }), DOCS_TOOLS.length);
  assert.equal(count("mcp --full", { KEYLEND_TOKEN: docs.token }), DOCS_TOOLS.length);

  for (const [words, env] of [
    ["mcp", { KEYLEND_TOKEN: "" }],
    ["mcp", { KEYLEND_TOKEN: `${read.token}x` }],
    ["mcp", { KEYLEND_TOKEN: read.id }],
    ["mcp", { PRORM_TOKEN: "" }],
    ["mcp --caps data:write", { KEYLEND_TOKEN: read.token }],
    [["mcp", "--client", ""], { KEYLEND_TOKEN: read.token }],
    [`mcp --client ${read.token}`, {}],
  ]) {
    const { status, stdout, stderr } = scratch.run(words, { env });
    assert.deepEqual([status, stdout], [1, ""], stderr);
    assert.ok(!stderr.includes(read.token));
  }
});
