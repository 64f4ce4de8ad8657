// Real clients, calling `keylend serve` with a token in a header.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { FIRST_ORDER, FIRST_ORDER_ANSWER, READ_TOOLS, Wire } from "../support/wire.mjs";
import { standInModel } from "./model.mjs";
import { Host, onNode24, program, QUIET_CLAUDE } from "./programs.mjs";

const SLOW = { timeout: 240_000 };

/** `bad` has a token's form, and differs from `good` in its last character. */
async function hosted(t) {
  const host = new Host(t);
  const good = `Authorization: Bearer ${host.token().token}`;
  const bad = good.slice(0, -1) + (good.endsWith("A") ? "E" : "A");
  return { host, good, bad, url: `${await host.listen()}/mcp` };
}

test("mcp-remote relays a query, and stops at a bad token", SLOW, async (t) => {
  const { host, good, bad, url } = await hosted(t);
  const start = (header) => {
    const [node, script] = onNode24("mcp-remote");
    const args = [script, url, "--allow-http", "--transport", "http-only", "--header", header];
    const wire = new Wire(spawn(node, args, { env: host.env }));
    t.after(() => wire.kill("SIGKILL"));
    return wire;
  };

  const remote = start(good);
  assert.equal((await remote.shakeHands()).serverInfo.name, "keylend");
  assert.deepEqual(await remote.tools(), READ_TOOLS);
  assert.equal(await remote.query(FIRST_ORDER), FIRST_ORDER_ANSWER);

  // It takes a 401 as a call to sign in with OAuth, which Keylend does not offer.
  await assert.rejects(start(bad).shakeHands(), /Dynamic Client Registration rejected/);
});

for (const era of ["legacy", "modern"]) {
  test(`MCP Inspector runs a query in the ${era} era, and not with a bad token`, SLOW, async (t) => {
    const { host, good, bad, url } = await hosted(t);
    const inspect = (header, ...args) =>
      host.execute([...onNode24("mcp-inspector"), "--cli", url, "--protocol-era", era, "--header", header, ...args]);
    const result = ({ status, stdout, said }) => (assert.equal(status, 0, said), JSON.parse(stdout));

    const { tools } = result(await inspect(good, "--method", "tools/list", "--strict"));
    assert.deepEqual(
      tools.map(({ name }) => name),
      READ_TOOLS,
    );
    const query = ["--tool-name", "db_run_query", "--tool-arg", "id=shop", `query=${JSON.stringify(FIRST_ORDER)}`];
    const { content, _meta } = result(await inspect(good, "--method", "tools/call", ...query));
    assert.equal(content[0].text, FIRST_ORDER_ANSWER);
    // Only a modern result names its server, which shows that the Inspector did not fall back.
    assert.equal(_meta?.["io.modelcontextprotocol/serverInfo"].name, era === "modern" ? "keylend" : undefined);

    const refused = await inspect(bad, "--method", "tools/list");
    assert.notEqual(refused.status, 0, refused.said);
    assert.match(refused.said, /auth_required/);
  });
}

test("Claude Code connects and runs a query, and not with a bad token", SLOW, async (t) => {
  const { host, good, bad, url } = await hosted(t);
  const model = await standInModel(t, "mcp__good__db_run_query", { id: "shop", query: FIRST_ORDER });
  const claude = (...args) => host.execute([program("claude"), ...args], { ...QUIET_CLAUDE, ...model });
  for (const [name, header] of Object.entries({ good, bad })) {
    const { status, said } = await claude("mcp", "add", "--transport", "http", name, url, "--header", header);
    assert.equal(status, 0, said);
  }
  const { said } = await claude("mcp", "list");
  assert.match(said, /^good: .*\bConnected\b/m);
  assert.match(said, /^bad: .*Failed to connect.*token_invalid/m);

  // A guest would be connected too, but could not do this.
  const answer = await claude("--print", "Which order is first?", "--allowedTools", "mcp__good__db_run_query");
  assert.ok(answer.stdout.includes(FIRST_ORDER_ANSWER), answer.said);
});
