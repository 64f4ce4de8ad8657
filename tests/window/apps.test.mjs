// The AI apps other than Claude Desktop, their entries, and their own servers.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { APP_FILES, notes, Settings, sourceNames } from "../support/apps.mjs";
import { Hosted } from "../support/servers/hosted.mjs";
import { Issuer } from "../support/servers/issuer.mjs";
import { Piped } from "../support/servers/piped.mjs";
import { stop } from "./support/desktop.mjs";
import { entryOf, keyringOn, opened } from "./support/servers.mjs";
import { Stage } from "./support/stage.mjs";
import { openClaudeDesktop } from "./support/steps.mjs";

const KEY = "sk-live-0123456789abcdef";

test("installed apps come first, the rest can be reached, and each is told how to notice the change", async (t) => {
  const stage = await Stage.for(t);
  const { main } = await stage.launch();
  await main.shows("Claude Desktop");
  const setUps = () => [...document.querySelectorAll("button[aria-label^='Set up']")].map((it) => it.ariaLabel);
  const offered = await main.evaluate(setUps);
  assert.equal(offered[0], "Set up Claude Desktop");
  assert.equal(offered.length, Object.keys(APP_FILES).length + 1);

  await main.evaluate(() => document.querySelector("summary").click());
  await main.click("Set up Cline", "Docs only", "Continue");
  await main.shows("Ready to connect Cline");
  await main.click("Connect");
  await main.shows(/One more step in Cline\s+Start a new task/);
  assert.deepEqual(await (await stage.startClaude(new Settings(stage, "cline").servers.keylend)).tools(), [
    "keylend_whoami",
    "docs_search",
    "docs_pages",
    "docs_page",
  ]);
  await main.shows("Connected", "main header");
});

test("an entry that was changed, moved or switched off is explained, and mended only when asked", async (t) => {
  const stage = await Stage.for(t);
  const settings = new Settings(stage, "cline");
  stage.json("connect cline --preset docs");
  const keylend = settings.servers.keylend;
  const { main } = await stage.launch();

  for (const [edit, words] of [
    [{ command: "/old/place/keylend" }, "still looks for it at /old/place/keylend"],
    [{ args: ["mcp", "--full"] }, "Keylend's entry in Cline was changed"],
  ]) {
    settings.servers = { keylend: { ...keylend, ...edit, timeout: 5 } };
    const edited = settings.text;
    await main.shows(words);
    assert.equal(settings.text, edited);
    await main.click("Repair");
    await main.shows("Not connected yet", "main header");
    assert.deepEqual(settings.servers, { keylend: { ...keylend, timeout: 5 } });
  }

  settings.servers = { keylend: { ...keylend, disabled: true } };
  assert.doesNotMatch(await main.shows("Keylend is switched off in Cline"), /Repair/);
});

test("an app's servers are moved behind Keylend, each with its outcome, and put back as they were", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const server = await opened(t, stage, new Piped());
  const settings = new Settings(stage, "claude-desktop");
  settings.servers = {
    notes: entryOf(server, { NOTES_KEY: KEY }),
    broken: { command: "/no/such/program" },
    old: { type: "sse", url: "http://127.0.0.1:1/sse" },
    kept: notes(),
  };
  const { main, approval } = await stage.launch();

  await main.click("Set up Claude Desktop");
  await main.shows("reaches 4 servers without Keylend");
  await main.click("Shop", "Read and write data", "Continue");
  await main.shows("Ready to connect");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");
  const connected = settings.text;
  const claudeDesktop = openClaudeDesktop(stage.desktop);
  await main.click("Move servers…");
  await main.shows("Quit Claude Desktop first");
  await main.shows(/old\s+It can't be moved\. .*SSE/);
  await stop(claudeDesktop);
  await main.click("kept", "Move 2 servers");
  await main.shows("settings were changed");
  assert.match(await main.shows("Moved, with 3 tools"), /broken[^]*Not moved\./);
  assert.deepEqual(Object.keys(settings.servers), ["broken", "old", "kept", "keylend"]);
  assert.deepEqual(stage.filesHolding(KEY), []);

  const claude = await stage.startClaude();
  await claude.call("notes_read", {});
  const erasing = claude.call("notes_erase", {});
  await approval.click("Don't allow");
  await erasing;
  assert.deepEqual([server.called, server.processes.at(-1).env.NOTES_KEY], [["read"], KEY]);

  await main.click("Put back notes");
  await main.shows("no longer ask you", "dialog");
  await main.click("Put back");
  await main.shows("Put back in the app's settings");
  assert.equal(settings.text, connected);
  assert.deepEqual(sourceNames(stage), ["shop"]);
});

test("moving servers connects an app that has no other data, and one can be put back after its removal", async (t) => {
  const stage = await Stage.for(t);
  const settings = new Settings(stage, "cursor");
  settings.servers = { notes: notes() };
  const { main } = await stage.launch();

  await main.click("Set up Cursor", "Move servers…");
  await main.shows("This also connects Cursor");
  await main.click("Move 1 server");
  await main.shows("Moved, with 2 tools");
  assert.deepEqual(Object.keys(settings.servers), ["keylend"]);

  await main.click("Show notes", "Remove server");
  await main.shows("It was moved from Cursor", "dialog");
  await main.click("Remove");
  await main.shows("Notes was removed");
  await main.click("Cursor", "Show servers");
  await main.shows("It has been removed from Keylend");
  await main.click("Put back notes", "Put back");
  await main.shows("Put back in the app's settings");
  assert.deepEqual(settings.servers.notes, notes());
});

test("a server that wants a sign-in stays where it is until the person has signed in", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const [server, issuer] = [await opened(t, stage, new Hosted()), await opened(t, stage, new Issuer())];
  issuer.guard(server);
  stage.desktop.env.BROWSER = `${process.execPath} ${join(import.meta.dirname, "../support/servers/browser.mjs")}`;
  const settings = new Settings(stage, "cursor");
  settings.servers = { wiki: { url: server.url } };
  const { main } = await stage.launch();

  await main.click("Set up Cursor", "Move servers…", "Move 1 server");
  await main.shows("Not moved. This server wants you to sign in");
  assert.deepEqual([Object.keys(settings.servers), issuer.issued], [["wiki"], []]);
  await main.click("Sign in to wiki");
  await main.shows("Moved, with 3 tools");
  assert.deepEqual(Object.keys(settings.servers), ["keylend"]);
  await (await stage.startClaude(settings.servers.keylend)).call("wiki_read", {});
  assert.deepEqual(server.called, ["read"]);
});
