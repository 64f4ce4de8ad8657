import assert from "node:assert/strict";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { APP_FILES, Settings } from "../support/apps.mjs";
import { KEYLEND } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";

const FIXTURES = join(import.meta.dirname, "../fixtures/config");

function firstStep(scratch, app) {
  const { ok, steps } = JSON.parse(scratch.run(`check ${app} --json`).stdout);
  return `${ok}: ${steps[0].detail}`;
}

for (const app of Object.keys(APP_FILES)) {
  test(`${app} is connected, checked, repaired and disconnected without a trace`, (t) => {
    const scratch = Scratch.for(t);
    const settings = new Settings(scratch, app);
    const { client, config } = scratch.json(`connect ${app}`);
    const written = settings.text;
    assert.equal(config, settings.path);
    assert.equal(firstStep(scratch, app), "true: The entry is there.");
    assert.equal(scratch.json(`connect ${app}`).restartNeeded, false);
    assert.equal(settings.text, written);

    for (const [text, said] of [
      [written.replace(KEYLEND, "/old/place/keylend"), /^false: Keylend has moved since it was at \/old\/place/],
      [written.replace(client.id, "another"), /^false: Someone has changed/],
    ]) {
      settings.text = text;
      assert.match(firstStep(scratch, app), said);
      assert.equal(settings.text, text);
      assert.deepEqual(scratch.json(`repair ${app}`).entry, { kind: "present" });
      assert.equal(settings.text, written);
    }
    scratch.json(`disconnect ${app}`);
    assert.deepEqual(readdirSync(scratch.home), [".keylend"]);

    scratch.json(`connect ${app}`);
    settings.text = "";
    assert.match(firstStep(scratch, app), /^false: .* dropped .* keylend repair/);
    scratch.json(`repair ${app}`);
    assert.equal(scratch.json(`check ${app}`).ok, true);
  });
}

test("other people's files keep every byte in every sample", (t) => {
  const scratch = Scratch.for(t);
  for (const name of readdirSync(FIXTURES)) {
    const expected = JSON.parse(readFileSync(join(FIXTURES, name, "expect.json"), "utf8"));
    const copy = join(scratch.home, name);
    copyFileSync(join(FIXTURES, name, expected.link_to ?? expected.file), copy);
    const original = readFileSync(copy);
    const { status, stdout } = scratch.run(["connect", expected.client, "--config", copy, "--json"]);
    assert.equal(status, expected.outcome === "added" ? 0 : 1, name);
    for (const kept of expected.keeps) assert.ok(readFileSync(copy, "utf8").includes(kept), name);
    if (status === 0) scratch.json(["disconnect", expected.client, "--config", copy]);
    else assert.ok(expected.why.startsWith(`Line ${JSON.parse(stdout).error.line}:`), name);
    if (!/utf16|bom/.test(name)) assert.deepEqual(readFileSync(copy), original, name);
  }
});

test("what a person added to our entry stays, and one that they switched off stays off", (t) => {
  const scratch = Scratch.for(t);
  const settings = new Settings(scratch, "cline");
  scratch.json("connect cline");
  const theirs = { ...settings.servers.keylend, disabled: true, autoApprove: ["keylend_whoami"], timeout: 90 };
  settings.servers = { keylend: { ...theirs, command: "/old/keylend" } };
  assert.match(scratch.run("repair cline").stdout, /stays off until you switch it on/);
  assert.deepEqual(scratch.json("connect cline").entry, { kind: "switched_off" });
  assert.deepEqual(settings.servers.keylend, theirs);
  assert.match(firstStep(scratch, "cline"), /^false: Keylend is switched off in Cline/);
});

test("a command that a person wrapped is reported, and passes the check if it works", (t) => {
  const scratch = Scratch.for(t);
  const settings = new Settings(scratch, "cursor");
  scratch.json("connect cursor");
  settings.servers = { keylend: { command: "nice", args: [KEYLEND, ...settings.servers.keylend.args] } };
  assert.match(firstStep(scratch, "cursor"), /^true: Someone has changed/);
});

test("an app that is not connected has nothing to repair", (t) => {
  const scratch = Scratch.for(t);
  assert.match(scratch.run("repair zed").stderr, /Zed is not connected/);
  assert.ok(!existsSync(new Settings(scratch, "zed").path));
});

test("a path that the app would take for a variable is refused", (t) => {
  const scratch = Scratch.for(t);
  assert.match(scratch.run("connect gemini-cli --home state-$HOME").stderr, /for a variable/);
  assert.ok(!existsSync(new Settings(scratch, "gemini-cli").path));
  scratch.json("connect cursor --home state-$HOME");
  assert.equal(scratch.json("check cursor --home state-$HOME").ok, true);
});
