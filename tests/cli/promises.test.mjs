import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import {
  DELETE_CANCELLED,
  FIRST_ORDER,
  FIRST_ORDER_ANSWER,
  OPERATE_TOOLS,
  READ_TOOLS,
  WRITE_TOOLS,
} from "../support/wire.mjs";
import { until } from "../window/support/until.mjs";

const DAY = 86_400_000;
const age = (scratch, days) =>
  sql(join(scratch.state, "state.db"), `UPDATE tokens SET renewed_at = renewed_at - ${days * DAY}`);

test("only a person approves: with no window, nothing that a model sends lets a delete through", async (t) => {
  const scratch = Scratch.for(t);
  const before = readFileSync(scratch.shop);
  const server = await scratch.serve("mcp --full");
  assert.match(await server.query(DELETE_CANCELLED), /^approval_unavailable: .*Nothing was done.*open Keylend/);
  assert.match(await server.call("db_delete_database", { id: "shop" }), /^approval_unavailable:/);
  for (const confirm of [true, "yes", "A".repeat(32)]) {
    assert.match(
      await server.call("db_run_query", { id: "shop", query: DELETE_CANCELLED, confirm }),
      /^confirmation_invalid:/,
    );
  }
  assert.deepEqual(readFileSync(scratch.shop), before);
  assert.match(server.stderr, /warning: --full/);
});

test("fail closed: a display that has gone is refused, not waited for", async (t) => {
  const scratch = Scratch.for(t);
  writeFileSync(
    join(scratch.state, "display.json"),
    JSON.stringify({ WAYLAND_DISPLAY: join(scratch.home, "gone"), GDK_BACKEND: "wayland" }),
  );
  const server = await scratch.serve("mcp --full");
  assert.match(await server.query(DELETE_CANCELLED), /^approval_unavailable: .*could not open its window/);
});

test("hidden is absent: a forbidden tool and an unknown one get the same answer", async (t) => {
  const scratch = Scratch.for(t);
  const server = await scratch.serve(`mcp --client ${scratch.token("--preset docs").id}`);
  for (const tool of ["db_run_query", "db_delete_database", "db_nothing"]) {
    assert.equal(await server.call(tool, { id: "shop" }), `-32602 No such tool: ${tool}`);
  }
  assert.doesNotMatch(await server.call("keylend_whoami"), /shop/);
});

test("pausing, narrowing, expiry and revoking apply to the very next call, in every process", async (t) => {
  const scratch = Scratch.for(t);
  const { id, token } = scratch.token("--preset write");
  const servers = [await scratch.serve(`mcp --client ${id}`), await scratch.serve("mcp", { KEYLEND_TOKEN: token })];
  const added = () => sql(scratch.shop, "SELECT count(*) AS n FROM products WHERE name = 'probe'")[0].n;
  const expect = async (answer, tools = WRITE_TOOLS) => {
    for (const server of servers) {
      const before = added();
      const text = await server.query({ insert: { into: "products", rows: [{ name: "probe" }] } });
      assert.match(text, answer);
      assert.equal(added() - before, text.startsWith("{") ? 1 : 0);
      assert.deepEqual(await server.tools(), tools);
    }
  };

  for (const [stop, answer, restore, tools] of [
    [() => age(scratch, 8), /^token_expired:.*7 days without use/, `mcp clients renew ${id}`],
    [() => scratch.json("pause"), /^session_frozen:/, "resume"],
    [() => scratch.json(`pause --client ${id}`), /^session_frozen:/, `resume --client ${id}`],
    [
      () => scratch.json(`mcp clients edit ${id} --preset read`),
      /^capability_missing:/,
      `mcp clients edit ${id} --preset write`,
      READ_TOOLS,
    ],
    [() => age(scratch, 31), /^token_expired:.*renew/, `mcp clients renew ${id}`],
  ]) {
    stop();
    await expect(answer, tools);
    scratch.json(restore);
    await expect(/"inserted":1/);
  }
  scratch.json(`mcp clients revoke ${id} --yes`);
  await expect(/^-32602 No such tool/, ["keylend_whoami"]);
  assert.match(await servers[0].call("keylend_whoami"), /token_revoked/);
});

test("a token reaches only the sources that it names, and a locked one only its lock", async (t) => {
  const scratch = Scratch.for(t);
  const early = await scratch.serve(`mcp --client ${scratch.token().id}`);
  copyFileSync(scratch.shop, join(scratch.home, "later.db"));
  scratch.json("source add sqlite later.db");
  assert.match(await early.query(FIRST_ORDER, "later"), /^not_found:.*Choose from: shop\.$/);

  const { id } = scratch.token("--caps data:read,resource:* --resource later");
  const locked = await scratch.serve(`mcp --client ${id}`);
  assert.deepEqual(await locked.tools(), [
    "keylend_whoami",
    "db_get_database",
    "db_run_query",
    "db_delete_database",
    ...OPERATE_TOOLS,
  ]);
  assert.equal(await locked.query(FIRST_ORDER, "later"), FIRST_ORDER_ANSWER);
  assert.match(await locked.query(FIRST_ORDER, "shop"), /^-32602/);

  scratch.json("source remove later");
  scratch.json("source add sqlite later.db");
  assert.deepEqual(scratch.json(`mcp clients edit ${id} --days 2`).sources, []);
  assert.doesNotMatch(await locked.query(FIRST_ORDER, "later"), /rows/);
});

test("secrets are in none of our files, even when a model repeats one", async (t) => {
  const scratch = Scratch.for(t);
  const { token } = scratch.token();
  const server = await scratch.serve("mcp", { KEYLEND_TOKEN: token });
  await server.query({ select: { from: "orders", where: { status: token } } });
  await server.query({ select: { from: token } });
  await server.call(token, {});
  assert.ok(!(await server.call("keylend_whoami")).includes(token));
  await server.end();

  const files = readdirSync(scratch.state, { recursive: true }).map((name) => join(scratch.state, name));
  const written = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
  assert.ok(written.some((text) => text.includes("keylend_dt_")));
  for (const text of [...written, server.stderr, scratch.run("mcp clients list --json").stdout])
    assert.ok(!text.includes(token.slice(11, 40)));
  assert.equal(statSync(scratch.state).mode & 0o777, 0o700);
});

test("no network and no listening port", async (t) => {
  const server = await Scratch.for(t).serve("mcp --full");
  await server.query(FIRST_ORDER);
  await server.query(DELETE_CANCELLED);
  const open = `/proc/${server.pid}/fd`;
  // A file can be closed between the listing and the look.
  const links = await until("its open files", () => readdirSync(open).map((fd) => readlinkSync(join(open, fd))));
  const sockets = links.flatMap((link) => link.match(/^socket:\[(\d+)\]$/)?.[1] ?? []);
  const local = readFileSync(`/proc/${server.pid}/net/unix`, "utf8")
    .split("\n")
    .map((line) => line.split(/\s+/)[6]);
  assert.ok(sockets.length > 0);
  assert.deepEqual(
    sockets.filter((inode) => !local.includes(inode)),
    [],
  );
});

for (const [what, spoil, cause] of [
  ["damaged", (path) => writeFileSync(path, "not a database ".repeat(500)), /damaged/],
  ["newer", (path) => sql(path, "PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)"), /newer Keylend/],
]) {
  test(`fail closed: a ${what} state file refuses every call, and is left as it is`, async (t) => {
    const scratch = Scratch.for(t);
    const { id } = scratch.token("--preset write");
    const server = await scratch.serve(`mcp --client ${id}`);
    const insert = { insert: { into: "products", rows: [{ name: "probe" }] } };
    await server.query(insert);
    const path = join(scratch.state, "state.db");
    while (!scratch.json("mcp clients list")[0].lastSeenAt);
    // That write goes on into the file itself, and holds the lock until it is there.
    sql(path, "BEGIN IMMEDIATE; COMMIT");
    spoil(path);
    const [state, shop] = [readFileSync(path), readFileSync(scratch.shop)];

    assert.match(await server.query(insert), /^state_unreadable:/);
    await server.end();
    for (const words of [
      `mcp --client ${id}`,
      "mcp",
      "mcp clients list",
      "source add sample",
      "connect claude-desktop",
    ]) {
      const { status, stderr } = scratch.run(words);
      assert.equal(status, 1, words);
      assert.match(stderr, cause);
    }
    assert.deepEqual([readFileSync(path), readFileSync(scratch.shop)], [state, shop]);
  });
}

test("access can be removed while History is damaged", async (t) => {
  const scratch = Scratch.for(t);
  const { id } = scratch.token();
  writeFileSync(join(scratch.state, "activity.db"), "not a database ".repeat(500));
  const server = await scratch.serve(`mcp --client ${id}`);
  assert.match(await server.call("keylend_whoami", {}), /^state_unreadable:/);
  assert.match(scratch.run("activity").stderr, /activity\.db.*damaged/);
  assert.equal(scratch.json(`mcp clients revoke ${id} --yes`).client.state, "revoked");
});
