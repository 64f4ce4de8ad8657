// AI apps' settings files, damaged or oddly laid out.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Scratch } from "../support/scratch.mjs";
import { mutateText } from "./fuzz/mutate.mjs";
import { fuzz, hasSucceeded, parsed } from "./fuzz/run.mjs";

const FIXTURES = join(import.meta.dirname, "../fixtures/config");

const SAMPLES = readdirSync(FIXTURES)
  .filter((name) => !/utf16|bom/.test(name))
  .map((name) => ({ name, ...JSON.parse(readFileSync(join(FIXTURES, name, "expect.json"), "utf8")) }))
  .filter(({ outcome }) => outcome === "added")
  .map(({ name, client, file, link_to }) => [client, readFileSync(join(FIXTURES, name, link_to ?? file))]);

const SYNTAXES = {
  JSON: {
    samples: SAMPLES.filter(([app]) => app !== "codex"),
    words: ["// a\n", "/* b */", ",", "null", "{}", "[]", "mcpServers", '"mcpServers": {},', '"a": 1,'],
  },
  TOML: {
    samples: SAMPLES.filter(([app]) => app === "codex"),
    words: [
      "# a\n",
      "[mcp_servers]\n",
      "[[b]]\n",
      "mcp_servers.c.command = 'c'\n",
      "mcp_servers = {}\n",
      "d = '''\n'''\n",
    ],
  },
  YAML: {
    samples: [
      "# Mine\nGOOSE_MODEL: small\nextensions:\n  notes:\n    cmd: notes # local\n    args:\n    - -v\n    about: |\n      Two\n      lines\nother: 1\n",
      "---\nGOOSE_MODEL: 'small'\nextensions: {}\n",
      "extensions:\n    notes: { cmd: notes, args: [] }\n",
      "prompt: >+\n  Be brief\n\n",
    ].map((text) => ["goose", text]),
    words: ["# a\n", "...\n", "---\n", " &b ", " *b", "null", "~", "extensions:\n", "? c\n", "  ", " |+\n", " !!map "],
  },
};

/** Connects `app` and disconnects it again. Says whether it could be connected. */
async function roundTrip(scratch, app, original) {
  const path = join(scratch.home, "settings");
  const run = (verb) => scratch.runAsync([verb, app, "--config", path]);
  writeFileSync(path, original);
  const isConnected = hasSucceeded(await run("connect"));
  if (isConnected) {
    const [before, after] = [parsed(original), parsed(readFileSync(path))];
    assert.match(readFileSync(path, "utf8"), /keylend/);
    if (before && app !== "goose") assert.ok(after, "It is no longer JSON");
    const undone = await run("disconnect");
    assert.ok(hasSucceeded(undone), undone.stderr);
  }
  // The one stated exception: an edited file is saved with no byte order mark.
  const kept = Buffer.from(original).toString("latin1");
  assert.equal(readFileSync(path, "latin1"), isConnected ? kept.replace(/^\xef\xbb\xbf/, "") : kept);
  rmSync(path);
  return isConnected;
}

for (const [syntax, { samples, words }] of Object.entries(SYNTAXES)) {
  test(`a ${syntax} config is left alone, or has the same bytes after disconnecting`, async (t) => {
    const scratch = Scratch.for(t);
    const make = (random) => {
      const [app, text] = random.pick(samples);
      return { app, bytes: mutateText(random, text, words) };
    };
    await fuzz(t, 8, make, async ({ app, bytes }) => ((await roundTrip(scratch, app, bytes)) ? "edited" : "refused"));
  });
}

test("empty braces on two lines are still on two after disconnecting", async (t) => {
  const scratch = Scratch.for(t);
  for (const text of ['{\n  "mcpServers": {\n  }\n}\n', "{\n}\n"]) assert.ok(await roundTrip(scratch, "cursor", text));
});
