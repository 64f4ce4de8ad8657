import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { KEYLEND } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";
import { DELETE_CANCELLED, FIRST_ORDER } from "../support/wire.mjs";

const THEIRS = '{\r\n\t"theme": 1.10,\r\n\t"mcpServers": {\r\n\t\t"other": { "command": "x" }\r\n\t}\r\n}';

function withSettings(t, text = THEIRS) {
  const scratch = Scratch.for(t);
  mkdirSync(dirname(scratch.config), { recursive: true });
  writeFileSync(scratch.config, text);
  return Object.assign(scratch, { settings: () => readFileSync(scratch.config, "utf8") });
}

const entry = (path) => JSON.parse(readFileSync(path, "utf8")).mcpServers.keylend;

test("other people's files keep every byte, and our entry is written once", (t) => {
  const scratch = withSettings(t);
  const { client, backup } = scratch.json("connect claude-desktop");
  assert.deepEqual(entry(scratch.config), { command: KEYLEND, args: ["mcp", "--client", client.id] });
  assert.deepEqual([client.preset, client.sources, readFileSync(backup, "utf8")], ["read", ["shop"], THEIRS]);

  const written = scratch.settings();
  const again = scratch.json("connect claude-desktop --preset write --days 1");
  assert.deepEqual([again.client.id, again.client.preset, again.restartNeeded], [client.id, "write", true]);
  assert.equal(scratch.json("connect claude-desktop --preset read").restartNeeded, false);
  assert.equal(scratch.json("connect claude-desktop --caps data:read,resource:*").restartNeeded, true);
  assert.equal(scratch.settings(), written);

  assert.equal(scratch.json("disconnect claude-desktop").removed, true);
  assert.equal(scratch.settings(), THEIRS);
  assert.deepEqual(scratch.json("mcp clients list"), []);
  assert.equal(scratch.json("disconnect claude-desktop").removed, false);
});

test("settings that can't be read are left alone, and no access is given", (t) => {
  const broken = '{\n  "mcpServers": {},\n}';
  const scratch = withSettings(t, broken);
  const { status, stdout, stderr } = scratch.run("connect claude-desktop --json");
  assert.deepEqual([status, JSON.parse(stdout).error.line], [1, 2]);
  assert.match(stderr, /comma/);
  assert.deepEqual([scratch.settings(), scratch.json("mcp clients --all")], [broken, []]);
});

test("access stops even when the entry can't be taken out", (t) => {
  const scratch = withSettings(t);
  scratch.json("connect claude-desktop");
  writeFileSync(scratch.config, "{");
  const { status, stderr } = scratch.run("disconnect claude-desktop");
  assert.equal(status, 1);
  assert.match(stderr, /access has been removed, but/);
  assert.deepEqual(scratch.json("mcp clients list"), []);
});

test("a moved state folder is named in the entry", (t) => {
  const scratch = Scratch.for(t);
  const env = { KEYLEND_HOME: "other place" };
  scratch.json("source add sample", { env });
  scratch.json("connect claude-desktop --config here.json", { env });
  assert.deepEqual(entry(join(scratch.home, "here.json")).args.slice(3), ["--home", join(scratch.home, "other place")]);
  assert.equal(scratch.json("check claude-desktop", { env }).ok, true);
  assert.ok(!existsSync(scratch.config));
});

test("a check runs the configured command, and does not count as contact", async (t) => {
  const scratch = withSettings(t);
  const failure = () => {
    const { status, stdout } = scratch.run("check claude-desktop --json");
    assert.equal(status, 1);
    return JSON.parse(stdout).steps.at(-1).detail;
  };
  assert.match(failure(), /no Keylend entry/);
  for (const terms of ["--preset docs", "--caps resource:*,data:*", "--preset read --resource shop"]) {
    scratch.json(`connect claude-desktop ${terms}`);
    assert.deepEqual(
      scratch.json("check claude-desktop").steps.map((step) => step.ok),
      Array(5).fill(true),
      terms,
    );
  }
  const [{ id, lastContactAt }] = scratch.json("mcp clients list");
  assert.equal(lastContactAt, null);
  const claude = await scratch.serve(entry(scratch.config).args);
  await claude.tools();
  await claude.end();
  assert.notEqual(scratch.json("mcp clients list")[0].lastContactAt, null);

  scratch.json("pause");
  assert.equal(failure(), "This access is paused.");
  writeFileSync(scratch.config, scratch.settings().replace(id, "mistyped"));
  assert.match(failure(), /no access has the id "mistyped"/);
  writeFileSync(scratch.config, scratch.settings().replace(KEYLEND, join(scratch.home, "moved")));
  assert.match(failure(), /moved couldn't be started/);
});

test("revoking asks first, and is final", (t) => {
  const scratch = Scratch.for(t);
  const { id } = scratch.token();
  assert.equal(scratch.run(`mcp clients revoke ${id}`, { input: "" }).status, 1);
  assert.equal(scratch.json("mcp clients").length, 1);
  assert.equal(scratch.run(`mcp clients revoke ${id}`, { input: "y\n" }).status, 0);
  assert.match(scratch.run(`mcp clients renew ${id}`).stderr, /final/);
});

test("connecting one more app never ends another", (t) => {
  const scratch = Scratch.for(t);
  for (let count = 0; count < 7; count++) scratch.token();
  assert.equal(scratch.json("mcp clients list").length, 7);
});

test("History tells it in sentences, with a model's text made visible", async (t) => {
  const scratch = withSettings(t);
  scratch.json("connect claude-desktop --preset write --days 7");
  const claude = await scratch.serve(entry(scratch.config).args);
  await claude.query(FIRST_ORDER);
  await claude.query(DELETE_CANCELLED);
  await claude.call("wipe\u202E\u001B[2J", {});
  await claude.end();
  scratch.json("disconnect claude-desktop");
  const sentences = scratch.json("activity").map((item) => item.sentence.replace(/\d\d order/g, "N order"));
  assert.deepEqual(sentences.reverse(), [
    "You added Shop to Keylend.",
    "You connected Claude Desktop for 7 days.",
    "Claude Desktop read 1 order from Shop.",
    "Claude Desktop asked to delete N orders and their N order items from Shop, but Keylend's window wasn't there to ask you. Nothing was done.",
    "Claude Desktop tried to use the tool “wipe‹U+202E›‹U+001B›[2J”, and Keylend refused.",
    "You removed Claude Desktop's access.",
  ]);
});
