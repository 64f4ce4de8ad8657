// The official conformance suite, in both eras, against `keylend serve` with a fixture server behind its gate. Each
// scenario is judged here from its record, more strictly than by the suite: warnings and unscored scenarios count.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { REACHED, RECORDED } from "./conformance/evidence.mjs";
import { EXPECTED_FAILURES } from "./conformance/expected-failures.mjs";
import { signer } from "./conformance/signer.mjs";
import { Host, onNode24 } from "./programs.mjs";

/** How many scenarios the suite has for each. */
const VERSIONS = { "2025-11-25": 33, "2026-07-28": 50 };

/** Each scenario's checks, by its name. */
function records(folder) {
  const entry = (name) => [
    /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(name)[1],
    JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
  ];
  return Object.fromEntries(readdirSync(folder).map(entry));
}

function judge(t, version, scenario, checks) {
  const excuses = Object.entries(EXPECTED_FAILURES[version]).filter(([key]) => key.split(":")[0] === scenario);
  const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  const covers = (key, { id }) => key === scenario || key === `${scenario}:${id}`;

  const unexcused = faults.filter((fault) => !excuses.some(([key]) => covers(key, fault)));
  assert.ok(unexcused.length === 0, unexcused.map(({ id, errorMessage }) => `${id}: ${errorMessage}`).join("\n"));
  for (const [key] of excuses) {
    const stillFails = faults.some((fault) => covers(key, fault));
    assert.ok(stillFails, `${key} passes now. Take it out of the expected failures.`);
  }
  const evidence = RECORDED[version][scenario] ?? "";
  assert.ok(JSON.stringify(checks).includes(evidence), `It passed without ${evidence}`);

  if (excuses.length > 0) t.skip(`Expected failure: ${excuses[0][1]}`);
  else if (!checks.some(({ status }) => status === "SUCCESS")) t.skip("The suite found nothing to check.");
}

for (const [version, count] of Object.entries(VERSIONS)) {
  test(`conformance with ${version}`, { timeout: 240_000 }, async (t) => {
    const host = new Host(t);
    const log = join(host.home, "asked.log");
    const fixture = [process.execPath, join(import.meta.dirname, "conformance/fixture.mjs"), log];
    const added = host.run(["source", "add", "server", "--name", "fixture", "--prefix", "", "--", ...fixture]);
    assert.equal(added.status, 0, added.stderr);
    const proxy = await signer(t, host.token().token);
    proxy.target = await host.listen("--origin", proxy.origin);

    const results = join(process.env.KEYLEND_INTEROP_DIR, "results", version);
    rmSync(results, { recursive: true, force: true });
    const flags = ["--url", `${proxy.origin}/mcp`, "--requirements", version, "--output-dir", results];
    const { said } = await host.execute([...onNode24("conformance"), "server", ...flags]);
    assert.ok(existsSync(results), said);
    t.diagnostic(`Each scenario's record is in ${results}`);

    const scenarios = records(results);
    for (const [scenario, checks] of Object.entries(scenarios)) {
      await t.test(scenario, (t) => judge(t, version, scenario, checks));
    }
    await t.test("every scenario ran, and reached the fixture", () => {
      assert.equal(Object.keys(scenarios).length, count, said);
      const named = Object.keys({ ...EXPECTED_FAILURES[version], ...RECORDED[version] });
      for (const key of named) assert.ok(key.split(":")[0] in scenarios, `There is no scenario ${key}`);
      const asked = readFileSync(log, "utf8").split("\n");
      for (const name of REACHED[version]) assert.ok(asked.includes(name), `The fixture was not asked for ${name}`);
    });
  });
}
