// Twenty gates and the window share one data folder, while access is changed under them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { Stage } from "../window/support/stage.mjs";
import { Crowd, EVERYTHING, NOTHING, READING, VISITS } from "./support/crowd.mjs";
import { assertSound } from "./support/killing.mjs";
import { Dice, sized } from "./support/run.mjs";

const GATES_EACH = 4;
const OTHER_APPS = ["Ant", "Bee", "Cat", "Doe"];

async function fromTheCommandLine(stage, id, change, dice) {
  const run = (words) => () => stage.jsonAsync(words);
  const edit = `mcp clients edit ${id}`;
  for (let round = 0; round < sized(1, 40); round += 1) {
    const [narrow, allows, restore] = dice.pick([
      [`${edit} --preset read`, READING, `${edit} --preset write`],
      [`${edit} --preset docs`, NOTHING, `${edit} --preset write`],
      [`${edit} --source shop`, NOTHING, `${edit} --source log`],
      [`pause --client ${id}`, NOTHING, `resume --client ${id}`],
    ]);
    await change(narrow, allows, run(narrow));
    await change(restore, EVERYTHING, run(restore));
  }
  await change("revoking", NOTHING, run(`mcp clients revoke ${id} --yes`));
}

async function fromTheWindow({ main }, change) {
  const click = (name, words) => async () => {
    await main.click(name);
    await main.shows(words, "main header");
  };
  const edit = (pick) => async () => {
    await main.click("Edit", pick, "Save");
    await main.shows("Renewing gives it");
  };
  await main.click("Claude Desktop");
  for (let round = 0; round < sized(1, 6); round += 1) {
    await change("Read my data", READING, edit("Read my data"));
    await change("Read and write data", EVERYTHING, edit("Read and write data"));
    await change("Pause", NOTHING, click("Pause", "Paused"));
    await change("Resume", EVERYTHING, click("Resume", "Connected"));
  }
  await change("Remove access", NOTHING, async () => {
    await main.click("Remove access");
    await main.shows("Remove Claude Desktop's access?");
    await main.click("Remove access");
    await main.shows("Claude Desktop no longer has access");
  });
}

test("no call succeeds that began after its access was revoked or narrowed", async (t) => {
  Dice.for(t);
  const stage = await Stage.for(t);
  const [log, crowd] = [join(stage.home, "log.db"), new Crowd(stage)];
  sql(log, VISITS);
  stage.json("source add sqlite log.db");
  stage.json("source add sample");
  const terms = "--preset write --source log";
  const claude = stage.json(`connect claude-desktop ${terms}`).client;
  const others = OTHER_APPS.map((name) => stage.json(`mcp clients create --name ${name} ${terms}`).client);
  await stage.launch();

  try {
    const [first, ...rest] = await Promise.all([claude, ...others].map(({ id }) => crowd.join(id, GATES_EACH)));
    const owners = await Promise.allSettled([
      fromTheWindow(stage, first),
      ...others.map(({ id }, at) => fromTheCommandLine(stage, id, rest[at], new Dice(OTHER_APPS[at]))),
    ]);
    for (const { reason } of owners) assert.ifError(reason);
  } finally {
    await crowd.stop();
    t.diagnostic(`${(others.length + 1) * GATES_EACH} gates (${crowd.tally})`);
  }

  const written = crowd.assertHonest(log);
  const recorded = `SELECT count(*) AS lines FROM entries WHERE outcome = '"done"' AND arguments LIKE '%"insert"%'`;
  await stage.jsonAsync("activity");
  assert.deepEqual(sql(join(stage.state, "activity.db"), recorded), [{ lines: written }]);
  assertSound(stage.state);
});
