import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Hosted } from "../support/servers/hosted.mjs";
import { Issuer } from "../support/servers/issuer.mjs";
import { Piped } from "../support/servers/piped.mjs";
import { SILENCE } from "../support/servers/stand-in.mjs";
import { writeNotes } from "./support/notes.mjs";
import { documents, entryOf, keyringOn, official, opened, pasteServer, snippet } from "./support/servers.mjs";
import { Stage } from "./support/stage.mjs";
import { answerFileDialog } from "./support/steps.mjs";
import { until } from "./support/until.mjs";

const KEY = "sk-live-0123456789abcdef";

test("the filesystem server is added from its snippet, and a write is refused, then approved", async (t) => {
  const stage = await Stage.for(t);
  const path = join(documents(stage), "plan.txt");
  stage.json("connect claude-desktop --preset write");
  const { main, approval } = await stage.launch();

  await pasteServer(main, snippet({ files: { command: "node", args: [official("filesystem"), "/path/to/dir"] } }));
  await main.shows("This command will run on your computer");
  await main.shows("Fill in each empty box");
  await main.paste("Folder", documents(stage));
  await main.click("Run and add");
  await main.shows("Files was added");
  assert.match(
    await main.shows("Looks ("),
    /Keylend can't check[^]*read_file[^]*Adds \([^]*Changes or deletes \([^]*write_file/,
  );
  await main.click("Share with Claude Desktop");
  await main.shows("Shared. It can look and add");

  const claude = await stage.startClaude();
  const write = (content) => claude.call("files_write_file", { path, content });
  const refused = write("first line\n<b>second</b> line");
  await approval.shows("Let Claude Desktop run “write_file” on the server Files?");
  const shown = await approval.shows("can't preview");
  assert.ok(shown.includes(path) && shown.includes("first line\n<b>second</b> line"), shown);
  await approval.click("Don't allow");
  assert.match((await refused).text, /^declined:/);
  assert.ok(!existsSync(path));
  await approval.gone();

  const approved = write("agreed");
  await approval.click("Run once");
  assert.equal((await approved).isError, false);
  assert.equal(readFileSync(path, "utf8"), "agreed");
  assert.equal((await claude.call("files_read_text_file", { path })).text, "agreed");
});

test("keys are typed unseen, reach only the server, and survive a change of settings", async (t) => {
  const stage = await Stage.for(t);
  const keyring = await keyringOn(t, stage);
  const [server, other] = [await opened(t, stage, new Piped()), await opened(t, stage, new Piped())];
  const { main } = await stage.launch();
  const started = () => server.processes.map(({ env, args }) => [env.NOTES_TOKEN, env.TEAM, ...args]).at(-1);

  const env = { NOTES_TOKEN: "${input:token}", TEAM: "<your team>" };
  await pasteServer(main, snippet({ notes: entryOf(server, env), other: entryOf(other) }));
  await main.shows("Fill in NOTES_TOKEN");
  await main.type("NOTES_TOKEN", KEY);
  await main.type("TEAM", "gardening");
  assert.equal(await main.evaluate((box) => box.type, await main.control("NOTES_TOKEN")), "password");
  await main.click("Run and add");
  await main.shows("Notes was added");
  assert.deepEqual([started(), other.processes], [[KEY, "gardening"], []]);
  await main.click("Next: other", "Run and add", "Done", "Manage Notes", "Change settings", "Add an argument");

  await main.type("Argument", "--verbose");
  await main.click("Save");
  await main.shows("were saved");
  assert.deepEqual(started(), [KEY, "gardening", "--verbose"]);

  await main.click("Change settings");
  await main.paste("NOTES_TOKEN", "•••1");
  await main.click("Save");
  await main.shows("stands for a hidden value", "[role=alert]");
  await main.paste("NOTES_TOKEN", `${KEY}-new`);
  await main.click("Save");
  await main.shows("were saved");
  assert.deepEqual(started(), [`${KEY}-new`, "gardening", "--verbose"]);
  assert.ok(!server.processes.some(({ env }) => env.NOTES_TOKEN.includes("•")));
  assert.deepEqual(stage.filesHolding(KEY), []);
  assert.ok(!(await main.evaluate(() => document.documentElement.outerHTML)).includes(KEY));

  await main.click("Remove server");
  await main.shows("Remove Notes from Keylend?");
  await main.click("Remove");
  await main.shows("Notes was removed");
  assert.deepEqual(await keyring.secrets(), []);
});

test("examples in a snippet become boxes to fill in, and no command is hidden as a secret", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const server = await opened(t, stage, new Piped());
  const file = writeNotes(stage.home);
  const { main, desktop } = await stage.launch();

  const { command, args } = entryOf(server);
  args.push("--api-key=YOUR_API_KEY", "--db", "C:\\path\\to\\notes.db", "https://<host>/v1", "token=1; echo hello");
  await pasteServer(main, snippet({ notes: { command, args, env: { AUTH: "Bearer xxxxxx", SPARE: "<optional>" } } }));
  await main.type("Argument 1", ` ${KEY} `);
  await main.click("Choose --db");
  await answerFileDialog(desktop, file, "Choose a file");
  await main.shows("Replace <host> with your own");
  await main.paste("Argument 2", "https://notes.example/v1");
  await main.type("AUTH", "abc123");
  await main.click("Remove SPARE");
  const rest = ["--db", file, "https://notes.example/v1"];
  await main.shows(`--api-key=••• ${rest.join(" ")} "token=1; echo hello"`);
  await main.click("Run and add");
  await main.shows("Notes was added");

  const { args: given, env } = server.processes.at(-1);
  assert.deepEqual(given, [`--api-key=${KEY}`, ...rest, "token=1; echo hello"]);
  assert.deepEqual([env.AUTH, env.SPARE], ["Bearer abc123", undefined]);
});

test("addresses and mounts have boxes, and a starred key inside a value must be typed, unseen", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const server = await opened(t, stage, new Piped());
  const { main } = await stage.launch();

  const { command, args } = entryOf(server);
  args.push("--db", "postgresql://localhost/mydb", "--mount", "type=bind,src=/Users/username/Desktop,dst=/desk");
  const headers = (key) => `{"Authorization": "Bearer ${key}", "Notion-Version": "2022-06-28" }`;
  await pasteServer(main, snippet({ notes: { command, args, env: { HEADERS: headers("ntn_****") } } }));
  await main.shows("Fill in HEADERS");
  await main.shows("Replace /Users/username/Desktop with your own");
  await main.paste("--db", "postgresql://localhost/shop");
  await main.paste("--mount", "type=bind,src=/srv,dst=/desk");
  await main.type("HEADERS", KEY);
  assert.equal(await main.evaluate((box) => box.type, await main.control("HEADERS")), "password");
  await main.click("Run and add");
  await main.shows("Notes was added");

  const { args: given, env } = server.processes.at(-1);
  assert.deepEqual(given, ["--db", "postgresql://localhost/shop", "--mount", "type=bind,src=/srv,dst=/desk"]);
  assert.equal(env.HEADERS, headers(KEY));
});

test("a slow start can be left and cancelled, and no failure loses what was typed", async (t) => {
  const stage = await Stage.for(t);
  const server = await opened(t, stage, new Piped({ on: { initialize: SILENCE, "server/discover": SILENCE } }));
  const { main } = await stage.launch();

  await pasteServer(main, '{ "mcpServers": {} }');
  await main.shows("There is no server in that", "[role=alert]");
  await main.paste("Paste the settings", server.command.join(" "));
  await main.click("Continue");
  await main.paste("Name", "slow");
  await main.click("Run and add");
  await until("the server to start", () => server.running.length > 0);
  await main.click("Data");
  await main.shows("slow is starting");
  await main.click("Show", "Cancel");
  await until("the server to be stopped", () => server.running.length === 0);

  const crash = ({ peer }) => peer.order("exit", "No licence found");
  server.on = { initialize: crash, "server/discover": crash };
  await main.click("Run and add");
  await main.shows("No licence found", "[role=alert]");
  assert.deepEqual(stage.json("source list"), []);

  server.on = {};
  await main.click("Run and add");
  await main.shows("Slow was added");
});

test("a server is added while choosing access, with a header, and nothing that was chosen is lost", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const server = await opened(t, stage, new Hosted());
  const { main } = await stage.launch();

  await main.click("Set up Claude Desktop", "Read and write data", "Add a server");
  await main.paste("Paste the settings", server.url);
  await main.click("Continue", "Add a header", "Advanced", "Choose its prefix");
  await main.type("Value of header 1", `Bearer ${KEY}`);
  await main.type("Name", "wiki");
  await main.type("Prefix", "w");
  await main.click("Connect and add", "Done", "Continue");
  await main.shows("Ready to connect");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");

  assert.equal((await (await stage.startClaude()).call("w_add", {})).text, "did add");
  assert.equal(server.got("tools/call")[0].headers.authorization, `Bearer ${KEY}`);
});

test("a server that wants a sign-in opens the browser only when asked, and can be signed in to again", async (t) => {
  const stage = await Stage.for(t);
  await keyringOn(t, stage);
  const [server, issuer] = [await opened(t, stage, new Hosted()), await opened(t, stage, new Issuer())];
  issuer.guard(server);
  const [browser, sent] = [join(stage.home, "browser"), join(stage.home, "page")];
  writeFileSync(browser, `#!/bin/sh\necho "$1" > ${sent}.new && mv ${sent}.new ${sent}\n`, { mode: 0o755 });
  stage.desktop.env.BROWSER = browser;
  const { main } = await stage.launch();
  let last;
  const signIn = async (button) => {
    await main.click(button);
    await main.copy("Copy link");
    last = await until("the browser", () => [readFileSync(sent, "utf8")].find((page) => page !== last));
    await fetch(last.trim());
  };

  await pasteServer(main, server.url);
  await main.type("Name", "wiki");
  await main.click("Connect and add");
  await main.shows("wants you to sign in");
  assert.ok(!existsSync(sent));
  await signIn("Sign in");
  await main.shows("Wiki was added");

  issuer.accessTokens.clear();
  issuer.refreshTokens.clear();
  await main.click("Done", "Manage Wiki", "Check now");
  await main.shows("wants you to sign in");
  await signIn("Sign in again");
  await main.shows("Signed in to Wiki");
  const bearer = server.got("tools/list").at(-1).headers.authorization;
  assert.deepEqual([bearer.replace("Bearer ", "")], [...issuer.accessTokens]);
});
