import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Piped } from "../support/servers/piped.mjs";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";
import { opened } from "./support/servers.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

test("Something's wrong?", async (t) => {
  const { stage, main, approval, path, remaining } = await notesOnStage(t);
  const { client, config } = stage.json("connect cursor");
  await (await stage.serve(["mcp", "--client", client.id])).end();
  const entry = () => JSON.parse(readFileSync(config, "utf8")).mcpServers.keylend;
  const written = entry();

  await t.test("mends what it can, and checks again", async () => {
    stage.run("pause");
    writeFileSync(config, "{}");
    await main.click("Something's wrong?");
    await main.shows("2 things need your attention");
    await main.click("Resume all: Keylend");
    await main.shows("1 thing needs your attention");
    await main.click("Repair: Cursor");
    await main.shows("One more step in Cursor");
    assert.deepEqual(entry(), written);
  });

  await t.test("checks again when everything is paused or resumed from the sidebar", async () => {
    await main.click("Pause all");
    await main.shows("1 thing needs your attention");
    await main.click("Resume all");
    await main.shows("One more step in Cursor");
  });

  await t.test("checks again when an AI app's settings change, and its reminder can be dismissed", async () => {
    const settings = readFileSync(config);
    writeFileSync(config, "{}");
    await main.shows("1 thing needs your attention");
    writeFileSync(config, settings);
    await main.shows("One more step in Cursor");
    await main.click("Dismiss");
    await main.shows("Everything is working");
  });

  await t.test("offers a practice request", async () => {
    await main.click("Practise");
    await approval.shows("This is only practice");
    await approval.click("Don't allow");
    await approval.gone();
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("puts troubles first, and leads to the page that mends one", async () => {
    renameSync(path, `${path}.moved`);
    await main.click("Check again");
    await main.shows("1 thing needs your attention");
    assert.match(await main.text("main h2"), /notes/i);
    await main.click("Open its page");
    await main.shows(/notes/i, "h1");
  });
});

test("cancelling ends a check that a server is holding up", async (t) => {
  const stage = await Stage.for(t);
  const { command } = await opened(t, stage, new Piped());
  const [hang, checker] = [join(stage.home, "hang"), join(stage.home, "checker")];
  const script = `if [ -e ${hang} ]; then echo $PPID > ${checker}; cat > /dev/null; exit; fi; exec "$@"`;
  const wrapper = join(stage.home, "server.sh");
  writeFileSync(wrapper, script);
  const added = await stage.runAsync(["source", "add", "server", "--name", "slow", "--", "sh", wrapper, ...command]);
  assert.equal(added.status, 0, added.stderr);
  writeFileSync(hang, "");

  const { main } = await stage.launch();
  await main.click("Something's wrong?");
  await main.shows("Checking…");
  const pid = await until("the server to be started", () => readFileSync(checker, "utf8").trim());
  await main.click("Cancel");
  await main.shows("The check was stopped");
  await until("the check to end", () => !existsSync(`/proc/${pid}/exe`));
});

test("it can be reached when the state can't be opened", async (t) => {
  const stage = await Stage.for(t);
  stage.json("source add sample");
  writeFileSync(join(stage.state, "state.db"), "This is not a database. ".repeat(100));
  const { main } = await stage.launch();
  await main.click("Something's wrong?");
  assert.match(await main.shows("your attention"), /damaged/);
  await main.control("Show file: Keylend");
  await main.click("Back");
  await main.shows("Keylend can't read its own records");
});
