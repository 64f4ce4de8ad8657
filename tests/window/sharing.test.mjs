// "Share with other apps": the server that the app runs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { Caller, verdict } from "../support/serving.mjs";
import { writeHandbook } from "./support/documents.mjs";
import { ALL_NOTES, deleteNote, writeNotes } from "./support/notes.mjs";
import { MAIN } from "./support/page.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

const SHARE = "Share with apps";
const SWITCH = "Share with other apps Only";

/** The ids of the `keylend serve` processes that use this stage's home. */
function servers({ state }) {
  return readdirSync("/proc").filter((pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
      return words[1] === "serve" && words.includes(state);
    } catch {
      return false;
    }
  });
}

const address = async (main) =>
  (await main.shows("Each app needs a token")).match(/(http:\/\/127\.0\.0\.1:\d+)\/mcp/)[1];

test("sharing", async (t) => {
  const stage = await Stage.for(t);
  const notes = writeNotes(stage.home);
  const remaining = () => sql(notes, "SELECT id FROM notes ORDER BY id").map(({ id }) => id);
  stage.json(["source", "add", "sqlite", notes, "--name", "notes"]);
  stage.json(["source", "add", "documents", writeHandbook(stage)]);
  // Any free port, since something else on this computer may want the usual one.
  writeFileSync(join(stage.state, "told.json"), JSON.stringify({ shared_at: "127.0.0.1:0" }));
  const stopped = () => until("the server to stop", () => servers(stage).length === 0);
  await stage.launch();
  let guest, agent;

  await t.test("is off until it is switched on, and then shows its address", async () => {
    await stage.main.click(SHARE);
    await stage.main.control(SWITCH);
    assert.deepEqual(servers(stage), []);
    await stage.main.click(SWITCH);
    guest = new Caller(await address(stage.main));
    assert.equal((await guest.get("/health")).json.ok, true);
  });

  await t.test("makes a token whose settings work as pasted, and which is stored nowhere", async () => {
    const { main } = stage;
    await main.click("Make a token…");
    await main.type("Name", "Remote");
    await main.click("Notes", "Read and write data", "Continue", "Create access");
    const shown = await main.shows("This is shown only once");
    const [, url, token] = shown.match(
      /claude mcp add --transport http keylend (\S+)\/mcp .*Bearer (keylend_dt_[\w-]+)/,
    );
    const settings = await main.evaluate(() => [...document.querySelectorAll("pre")].at(-1).textContent);
    assert.ok(JSON.parse(settings).mcpServers.keylend.args.includes(`${guest.url}/mcp`) && settings.includes(token));
    agent = new Caller(url, token);
    assert.equal(verdict(await agent.query({ select: { from: "notes" } }, { id: "notes" })), "200");
    await main.click("Done");
    await main.shows("Connected", "main header");
    assert.deepEqual(stage.filesHolding(token), []);
  });

  await t.test("asks in the approval window before anything is deleted", async () => {
    const remove = (confirm) => agent.query(deleteNote(1), { id: "notes", confirm });
    const { confirm } = (await remove()).json;
    await stage.approval.shows("Let Remote delete 1");
    await stage.approval.click("Delete once");
    await stage.approval.shows("Approved, not done yet");
    assert.deepEqual(remaining(), ALL_NOTES);
    assert.deepEqual([verdict(await remove(confirm)), remaining()], ["200", ALL_NOTES.slice(1)]);
    await stage.approval.gone();
  });

  await t.test("shows a folder to guests while its Public switch is on", async () => {
    const isPublic = async () => /28 days/.test(await guest.use("docs_page", { slug: "Handbook/leave.md" }));
    assert.equal(await isPublic(), false);
    await stage.main.click("Data", "Manage Handbook", "Sharing", "Public");
    await until("it to be public", isPublic);
    await stage.main.click(SHARE);
    await stage.main.shows(/it can read only .* and Handbook/);
    await stage.main.click("Data", "Manage Handbook", "Sharing", "Public");
    await until("it to be private", async () => !(await isPublic()));
  });

  await t.test("does not say of a public folder that it is not shared", async () => {
    stage.json("source publish Handbook");
    await until("the switch", async () =>
      stage.main.evaluate((box) => box.checked, await stage.main.control("Public")),
    );
    assert.doesNotMatch(await stage.main.text("main header"), /Not shared/);
  });

  await t.test("stops with the app, even if that is killed", async () => {
    process.kill(await stage.desktop.pidOf(MAIN), "SIGKILL");
    await stopped();
    await stage.quit();
  });

  await t.test("is on again at the same address when the app is next opened", async () => {
    const { main } = await stage.launch();
    await main.click(SHARE);
    assert.equal(await address(main), guest.url);
    assert.ok((await agent.tools()).includes("db_run_query"));
  });

  await t.test("says so if the server stops by itself, and can be switched on again", async () => {
    process.kill(Number(servers(stage)[0]), "SIGKILL");
    await stage.main.shows("Sharing stopped unexpectedly");
    await stage.main.click(SWITCH);
    assert.equal(await address(stage.main), guest.url);
  });

  await t.test("stops when it is switched off, and stays off", async () => {
    await stage.main.click(SWITCH);
    await stopped();
    await stage.quit();
    const { main } = await stage.launch();
    await main.click(SHARE);
    assert.equal(await main.evaluate((box) => box.checked, await main.control(SWITCH)), false);
    assert.deepEqual(servers(stage), []);
  });
});
