import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { APP_FILES, notes, Settings, sourceNames, withServers } from "../support/apps.mjs";
import { Keyring } from "../support/keyring.mjs";
import { answer } from "../support/notes-server.mjs";
import { Scratch } from "../support/scratch.mjs";

const SECRET = 'nk-7f3a9c1e5b2d8460"\\é';
const MARK = "7f3a9c1e5b2d8460";
const KEYED = { ...notes("keyed"), env: { NOTES_KEY: SECRET } };

function filesHolding(folder, text) {
  const holds = (path) => statSync(path).isFile() && readFileSync(path).includes(text);
  return readdirSync(folder, { recursive: true }).filter((name) => holds(join(folder, name)));
}

function failure(scratch, words) {
  const { status, stdout } = scratch.run(`${words} --json`);
  assert.equal(status, 1, stdout);
  return JSON.parse(stdout);
}

test("secrets move to the keychain and stay in no file, and putting back restores every byte", async (t) => {
  const keyring = await Keyring.for(t);
  const { scratch, settings, original } = withServers(t, { keyed: KEYED, plain: notes() }, "claude-desktop");
  scratch.json("connect claude-desktop");
  scratch.json("disconnect claude-desktop");
  const listed =
    scratch.run("import claude-desktop --list").stdout + scratch.run("import claude-desktop --list --json").stdout;
  assert.ok(listed.includes("NOTES_KEY") && !listed.includes(MARK));
  assert.equal(settings.text, original);

  const { status, stdout } = scratch.run("import claude-desktop", { env: keyring.env });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /✓ keyed is behind Keylend.*\n✓ plain .*\n.* may read and write, since it had/);
  assert.deepEqual(Object.keys(settings.servers), ["keylend"]);
  assert.deepEqual(scratch.json("mcp clients list")[0].sources, ["keyed", "plain"]);

  // As the AI app starts it: with no word of where the keychain is.
  const app = await scratch.serve(settings.servers.keylend.args);
  assert.deepEqual(JSON.parse(await app.call("keyed_read", {})), {
    key: createHash("sha256").update(SECRET).digest("hex"),
    args: ["keyed"],
  });
  assert.deepEqual(filesHolding(scratch.home, MARK), []);
  assert.ok(filesHolding(join(scratch.state, "backups"), "mcpServers").length >= 3);

  scratch.json("import claude-desktop --put-back");
  assert.match(await app.call("keyed_read", {}), /No such tool/);
  assert.deepEqual([sourceNames(scratch), await keyring.secrets()], [["shop"], []]);
  scratch.json("disconnect claude-desktop");
  assert.equal(settings.text, original);
  const history = scratch.json("activity").map(({ sentence }) => sentence);
  assert.ok(history.includes("You moved Keyed behind Keylend for Claude Desktop."), history);
  assert.ok(history.includes("You moved “keyed” back into Claude Desktop."), history);
});

test("a remote server's header moves to the keychain, with its variable filled in", async (t) => {
  const [keyring, heard] = [await Keyring.for(t), new Set()];
  const server = createServer(async (request, response) => {
    heard.add(request.headers.authorization);
    const { id, method } = request.method === "POST" ? await json(request) : {};
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    response.writeHead(200, { "content-type": "application/json" }).end(answer(id, method));
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const remote = {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    headers: { Authorization: "Bearer ${env:KEY}" },
  };
  const { scratch, settings } = withServers(t, { remote });
  assert.match(scratch.json("import cursor").left[0].obstacle, /KEY, which is not set/);

  await scratch.jsonAsync("import cursor", { env: { ...keyring.env, KEY: MARK } });
  const app = await scratch.serve(settings.servers.keylend.args);
  assert.match(await app.call("remote_read", {}), /"args"/);
  assert.deepEqual([[...heard], filesHolding(scratch.home, MARK)], [[`Bearer ${MARK}`], []]);
  scratch.json("import cursor --put-back");
  assert.deepEqual(settings.servers.remote, remote);
});

test("every app's own spelling is moved and put back", async (t) => {
  const scratch = Scratch.for(t);
  const { command, args } = notes("$5 é");
  const [program, words, entry] = [command, args, { command, args }].map((value) => JSON.stringify(value));
  const spellings = {
    vscode: `{\n\t"servers": {\n\t\t// mine\n\t\t"notes": ${entry}, // why\n\t},\n}`,
    zed: `{"context_servers": {"notes": {"command": {"path": ${program}, "args": ${words}}}}}`,
    codex: `# mine\r\n[mcp_servers.notes]\r\ncommand = ${program} # why\r\nargs = ${words}\r\n`,
    goose: `extensions:\n  notes:\n    cmd: ${program} # why\n    args: ${words}\nGOOSE_MODE: auto\n`,
    opencode: JSON.stringify({ mcp: { notes: { type: "local", command: [command, ...args] } } }),
  };
  const apps = Object.keys(APP_FILES).map((app) => [app, spellings[app] ?? `{"mcpServers": {"notes": ${entry}}}`]);
  for (const [app, text] of apps) {
    new Settings(scratch, app).text = text;
    const { servers } = scratch.json(`import ${app}`);
    assert.deepEqual(
      servers.map(({ source, tools }) => [source, tools]),
      [["notes", ["notes_read", "notes_erase"]]],
      app,
    );
    assert.ok(!new Settings(scratch, app).text.includes("notes-server"), app);
  }
  for (const [app, text] of apps) {
    assert.deepEqual(sourceNames(scratch), ["shop", "notes"]);
    scratch.json(`import ${app} --put-back`);
    scratch.json(`disconnect ${app}`);
    assert.equal(new Settings(scratch, app).text, text);
  }
  assert.deepEqual(sourceNames(scratch), ["shop"]);
});

test("a server that fails, or has a secret and no keychain, stays while the others move", (t) => {
  const stay = { broken: { command: "/no/such/program" }, keyed: KEYED, off: { ...notes(), disabled: true } };
  const { scratch, settings, original } = withServers(t, { ...stay, shop: notes() });
  assert.equal(failure(scratch, "import cursor --server broken --server off").client, null);
  assert.match(failure(scratch, "import cursor --server absent").error.message, /no server named “absent”/);
  assert.deepEqual([settings.text, scratch.json("mcp clients list --all")], [original, []]);

  const { servers, left } = failure(scratch, "import cursor");
  assert.deepEqual(
    servers.map(({ kind }) => kind),
    ["failed", "failed", "moved"],
  );
  assert.match(servers[1].problem.message, /“NOTES_KEY” may hold a secret.*no keychain/);
  assert.match(left[0].obstacle, /switched off/);
  assert.deepEqual(settings.servers, { ...stay, keylend: settings.servers.keylend });
  assert.deepEqual(sourceNames(scratch), ["shop", "shop-2"]);
});

test("a direct entry stays unless the command in the app's settings lists its tools", (t) => {
  const { scratch, settings, original } = withServers(t, { notes: notes("--unmarked") });
  assert.match(failure(scratch, "import cursor --preset read").servers[0].problem.message, /none of its 2 tools/);
  assert.deepEqual([settings.text, scratch.json("mcp clients list")], [original, []]);

  const { client } = scratch.json("connect cursor --preset write");
  const { keylend, ...direct } = settings.servers;
  settings.servers = { ...direct, keylend: { ...keylend, command: "false" } };
  const [changed, clients] = [settings.text, scratch.json("mcp clients list")];
  assert.equal(failure(scratch, "import cursor").servers[0].kind, "failed");
  assert.deepEqual(
    [settings.text, sourceNames(scratch), scratch.json("mcp clients list")],
    [changed, ["shop"], clients],
  );

  settings.servers = { ...direct, keylend: { ...keylend, disabled: true } };
  assert.match(failure(scratch, "import cursor").error.message, /switched off/);
  settings.servers = { ...direct, keylend };
  scratch.json(`pause --client ${client.id}`);
  assert.match(failure(scratch, "import cursor").error.message, /paused/);
});

test("access that is there gains the server, and is neither widened nor renewed", (t) => {
  const { scratch } = withServers(t, { notes: notes(), more: notes("more") });
  const { client: before } = scratch.json("connect cursor --days 2");
  const { client, servers, newlyConnected } = scratch.json("import cursor --server notes");
  assert.deepEqual([servers[0].tools, servers[0].toolsLost, newlyConnected], [["notes_read"], ["notes_erase"], false]);
  assert.deepEqual([client.id, client.preset, client.expiresAt], [before.id, "read", before.expiresAt]);
  assert.deepEqual(client.sources, ["shop", "notes"]);
  assert.equal(scratch.json("import cursor --preset write").client.preset, "write");
});

test("an entry's tool list is carried over, for that app alone", async (t) => {
  const { scratch, settings } = withServers(t, { notes: { ...notes(), excludeTools: ["erase"] } }, "gemini-cli");
  new Settings(scratch, "cursor").servers = { other: notes() };
  scratch.json("import gemini-cli");
  assert.deepEqual(scratch.json("import cursor").servers[0].tools, ["notes_read", "notes_erase"]);
  const gemini = await scratch.serve(settings.servers.keylend.args);
  assert.match(await gemini.call("notes_erase", {}), /No such tool/);
});

test("removing the source or the access loses nothing, and gives nothing back unasked", async (t) => {
  const keyring = await Keyring.for(t);
  const { scratch, settings } = withServers(t, { keyed: KEYED, spare: { ...KEYED, args: notes().args } });
  scratch.json("import cursor", { env: keyring.env });
  assert.match(scratch.run("source remove keyed").stdout, /keylend import cursor --put-back/);
  assert.match(scratch.run("disconnect cursor").stdout, /keylend import cursor --put-back/);
  assert.deepEqual(settings.servers, {});
  assert.deepEqual(scratch.json("import cursor --list").moved, [
    { name: "keyed", source: null, isGiven: false },
    { name: "spare", source: "spare", isGiven: false },
  ]);

  await keyring.lock();
  assert.equal(failure(scratch, "import cursor --put-back --server keyed").servers[0].kind, "failed");
  await keyring.unlock();
  scratch.json("import cursor --forget --server spare");
  scratch.json("source remove spare");
  scratch.json("import cursor --put-back");
  assert.deepEqual([settings.servers, await keyring.secrets()], [{ keyed: KEYED }, []]);
});

test("putting back spares a source that something else uses, and an entry that a person has written since", (t) => {
  const { scratch, settings } = withServers(t, { a: notes("a"), b: notes("b") });
  scratch.json("import cursor");
  scratch.token("--preset read --source a");
  settings.servers = { ...settings.servers, b: notes("mine") };
  const { servers } = failure(scratch, "import cursor --put-back");
  assert.deepEqual([servers[0].kind, servers[0].sourceRemoved], ["put_back", false]);
  assert.match(servers[1].problem.message, /other settings under the name “b”/);
  assert.deepEqual([settings.servers.a, settings.servers.b], [notes("a"), notes("mine")]);
  assert.deepEqual([scratch.json("mcp clients list")[0].sources, sourceNames(scratch)], [["b"], ["shop", "a", "b"]]);
});

test("an entry that the app has restored is moved again, and is put back once", (t) => {
  const scratch = Scratch.for(t);
  const [path, original] = [join(scratch.home, "elsewhere.json"), JSON.stringify({ mcpServers: { notes: notes() } })];
  writeFileSync(path, original);
  scratch.json("import cursor --config elsewhere.json");
  writeFileSync(path, original);
  assert.match(failure(scratch, "import cursor").error.message, /dropped/);
  scratch.json("repair cursor");
  scratch.json("import cursor");
  scratch.json("disconnect cursor");
  assert.equal(scratch.json("import cursor --put-back").servers.length, 1);
  assert.deepEqual([readFileSync(path, "utf8"), sourceNames(scratch)], [original, ["shop"]]);
});

/** A program named `name` that runs the notes server, with `args` before its own. */
function program(scratch, name, ...args) {
  const [path, server] = [join(scratch.home, name), notes(...args)];
  writeFileSync(path, `#!/bin/sh\nexec "${[server.command, ...server.args].join('" "')}" "$@"\n`, { mode: 0o755 });
  return path;
}

test("a value that an argument takes from a variable is in no file and no listing", async (t) => {
  const [keyring, word] = [await Keyring.for(t), "swordfish"];
  const { scratch, settings } = withServers(t, { notes: notes("-x", "${env:DB_WORD}") });
  const env = { ...keyring.env, DB_WORD: word };
  assert.match(scratch.run("import cursor --list", { env }).stdout, /-x •••/);
  scratch.json("import cursor", { env });
  const app = await scratch.serve(settings.servers.keylend.args);
  assert.deepEqual(JSON.parse(await app.call("notes_read", {})).args, ["-x", word]);
  assert.deepEqual(filesHolding(scratch.home, word), []);
});

test("no message repeats a key that is written in a command", async (t) => {
  const [keyring, command] = [await Keyring.for(t), `env GITHUB_TOKEN=ghp_${MARK} npx`];
  const { scratch, settings } = withServers(t, { notes: { command } });
  const said = ["import cursor --list", "import cursor"].map((words) => scratch.run(words, { env: keyring.env }));
  settings.servers = { keylend: { command } };
  const text = [...said, scratch.run("check cursor")].map(({ stdout, stderr }) => stdout + stderr).join("");
  assert.match(text, /notes stays where it is[^]*couldn't be started/);
  assert.ok(!text.includes(MARK), text);
});

test("a variable that a container is handed by name moves with it, or the server stays", async (t) => {
  const keyring = await Keyring.for(t);
  const { scratch, settings } = withServers(t, {}, "claude-code");
  settings.servers = { notes: { command: program(scratch, "docker"), args: ["run", "-e", "NOTES_KEY", "image"] } };
  assert.match(scratch.json("import claude-code").left[0].obstacle, /variable NOTES_KEY/);
  scratch.json("import claude-code", { env: { ...keyring.env, NOTES_KEY: MARK } });
  const app = await scratch.serve(settings.servers.keylend.args);
  assert.equal(JSON.parse(await app.call("notes_read", {})).key, createHash("sha256").update(MARK).digest("hex"));
});

test("nothing moves while the app's list of allowed servers leaves Keylend out", (t) => {
  const { scratch, settings } = withServers(t, {}, "gemini-cli");
  const allowing = (...allowed) => JSON.stringify({ mcp: { allowed }, mcpServers: { notes: notes() } });
  settings.text = allowing("notes");
  assert.match(failure(scratch, "import gemini-cli").error.message, /“mcp.allowed”/);
  assert.deepEqual([settings.text, scratch.json("mcp clients list --all")], [allowing("notes"), []]);
  settings.text = allowing("notes", "keylend");
  assert.equal(scratch.json("import gemini-cli").servers[0].kind, "moved");
});

test("OpenCode's tool switches are carried over, and connecting again keeps them and every other term", (t) => {
  const scratch = Scratch.for(t);
  const { command, args } = notes();
  const mcp = { n: { type: "local", command: [command, ...args] } };
  new Settings(scratch, "opencode").text = JSON.stringify({ mcp, tools: { "n_e*": false } });
  const { servers, client } = scratch.json("import opencode --days 3");
  assert.deepEqual(servers[0].tools, ["n_read"]);
  const { client: again, restartNeeded } = scratch.json("connect opencode");
  assert.deepEqual([again.id, again.preset, again.sources, restartNeeded], [client.id, "write", ["n"], false]);
  const longer = Date.parse(again.expiresAt) - Date.parse(client.expiresAt);
  assert.ok(longer > 0 && longer < 3_600_000, `${longer}`);
});

test("a source that is already there must start, and be as it was, before an entry goes or a check passes", (t) => {
  const { scratch, settings } = withServers(t, {});
  const [other, servers] = [new Settings(scratch, "windsurf"), { notes: { command: program(scratch, "notes") } }];
  [settings.servers, other.servers] = [servers, servers];
  scratch.json("import cursor");
  assert.equal(scratch.json("check cursor").steps.at(-1).detail, "1 server answered.");

  rmSync(servers.notes.command);
  assert.match(failure(scratch, "import windsurf").servers[0].problem.message, /didn't work/);
  assert.match(failure(scratch, "check cursor").steps.at(-1).detail, /^“notes”: The server didn't work/);
  program(scratch, "notes", "--unmarked");
  assert.match(failure(scratch, "import windsurf").servers[0].problem.message, /withholding 1 change/);
  assert.deepEqual([other.servers, sourceNames(scratch)], [servers, ["shop", "notes"]]);
});
