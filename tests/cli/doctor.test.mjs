// `keylend doctor`, `disconnect --everything` and `completions`

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { notes, sourceNames, withServers } from "../support/apps.mjs";
import { Keyring } from "../support/keyring.mjs";
import { sql } from "../support/programs.mjs";
import { Scratch } from "../support/scratch.mjs";

/** The display is only named: nothing is shown on it. */
const DESKTOP = { env: { DISPLAY: ":999" } };

function troubles(scratch, options = DESKTOP) {
  const { status, stdout } = scratch.run("doctor --json", options);
  const found = JSON.parse(stdout).findings.filter(({ ok }) => !ok);
  assert.equal(status, found.length > 0 ? 1 : 0);
  return found.map(({ subject, fix, detail }) => `${subject}: ${fix?.kind ?? detail}`);
}

test("the doctor finds each broken link, and its commands mend them", async (t) => {
  const scratch = Scratch.for(t);
  assert.deepEqual(troubles(scratch), ["Keylend: connect"]);
  const { id } = scratch.json("connect claude-desktop").client;
  assert.match(troubles(scratch).join(), /^Claude Desktop: It has not reached Keylend yet/);
  await (await scratch.serve(["mcp", "--client", id])).end();
  assert.deepEqual(troubles(scratch), []);
  assert.match(troubles(scratch, {}).join(), /^Keylend: It can't ask you anything/);

  writeFileSync(scratch.config, "{}");
  sql(join(scratch.state, "state.db"), "UPDATE tokens SET renewed_at = 0");
  for (const words of ["pause", "source pause shop"]) scratch.json(words);
  assert.deepEqual(troubles(scratch), [
    "Keylend: resume_all",
    "Claude Desktop: renew",
    "Claude Desktop: repair",
    "Shop: resume_database",
  ]);
  for (const [, command] of scratch.run("doctor", DESKTOP).stdout.matchAll(/To mend it: keylend (.*)/g))
    scratch.json(command);
  assert.deepEqual(troubles(scratch), []);

  rmSync(scratch.shop);
  assert.deepEqual(troubles(scratch), ["Shop: open_source"]);
  writeFileSync(join(scratch.state, "state.db"), "not a database, and long enough to show it");
  assert.deepEqual(troubles(scratch), ["Keylend: show_file"]);
});

test("disconnecting everything leaves the settings and the keychain as they were", async (t) => {
  const keyring = await Keyring.for(t);
  const { env } = keyring;
  const keyed = { ...notes("keyed"), env: { NOTES_KEY: "nk-7f3a9c1e5b2d8460" } };
  const { scratch, settings, original } = withServers(t, { keyed, plain: notes() }, "claude-desktop");
  scratch.json("import claude-desktop", { env });
  scratch.run(["source", "add", "server", "--name", "own", "--env", "NOTES_KEY", "--", keyed.command, ...keyed.args], {
    env,
    input: `${keyed.env.NOTES_KEY}\n`,
  });
  const cursor = scratch.json("connect cursor").config;
  const pasted = await scratch.serve(["mcp", "--client", scratch.token().id]);
  assert.match(scratch.run("disconnect --everything").stderr, /Nothing was disconnected/);
  assert.equal((await keyring.secrets()).length, 3);

  await keyring.lock();
  const { status, stdout } = scratch.run("disconnect --everything --yes", { env });
  assert.equal(status, 1);
  assert.match(
    stdout,
    /✓ 3 AI apps lost access[^]*✗ “keyed” is not back in Claude Desktop, and Keylend keeps its copy/,
  );
  assert.match(await pasted.call("db_list_databases", {}), /No such tool/);

  await keyring.unlock();
  assert.deepEqual(scratch.json("disconnect --everything --yes", { env }).left, []);
  assert.deepEqual(JSON.parse(settings.text), JSON.parse(original));
  assert.ok(!existsSync(cursor));
  assert.deepEqual(
    [await keyring.secrets(), sourceNames(scratch), scratch.json("mcp clients list")],
    [[], ["shop"], []],
  );
});

test("bash completes commands, AI apps and options", (t) => {
  const scratch = Scratch.for(t);
  const script = scratch.run("completions bash").stdout;
  const complete = (line) => {
    const words = line.split(" ");
    const call = `COMP_WORDS=(${line}); COMP_CWORD=${words.length - 1}; _keylend keylend ${words.at(-1)} ${words.at(-2)}`;
    return spawnSync("bash", { input: `${script}\n${call}; echo "\${COMPREPLY[*]}"`, encoding: "utf8" }).stdout.trim();
  };
  assert.equal(complete("keylend doc"), "doctor");
  assert.equal(complete("keylend connect claude-d"), "claude-desktop");
  assert.equal(complete("keylend connect zed --preset wr"), "write");
  assert.equal(complete("keylend source add spr"), "spreadsheet");
  for (const shell of ["zsh", "fish", "powershell"]) assert.match(scratch.run(`completions ${shell}`).stdout, /doctor/);
});
