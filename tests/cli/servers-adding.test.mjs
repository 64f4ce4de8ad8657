// Adding a server, and how its program is found and started.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { ALL_TOOLS, Host, looks, until } from "../support/servers/host.mjs";

/** A program at `path` that starts `server`, and tells it where it was found. */
function install(path, server) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nexec ${server.command.map((word) => `'${word}'`).join(" ")} "$0"\n`, { mode: 0o755 });
}

describe("adding a server", { concurrency: 4 }, () => {
  test("a command is started once, its tools are sorted, and no earlier access reaches it", async (t) => {
    const host = await Host.for(t);
    await host.must("source add sample");
    const earlier = await host.app();
    const server = await host.standIn();
    const { stdout } = await host.tryAdding([...server.way, "two words"]);
    assert.match(stdout, /looks +notes_read\s+adds +notes_add\s+changes or deletes +notes_erase/);
    await until("it to stop", () => server.running.length === 0);
    const started = server.processes.map(({ args, cwd }) => [args, cwd]);
    assert.deepEqual([started, server.called], [[[["two words"], host.home]], []]);
    assert.ok(!(await earlier.tools()).includes("notes_read"));
    await host.must(`mcp clients edit ${earlier.id} --source notes`);
    assert.equal(await earlier.call("notes_read"), "did read");
    assert.equal(server.processes[1].cwd, host.home);
  });

  test("a README's snippet is taken as it is", async (t) => {
    const host = await Host.for(t);
    const server = await host.standIn();
    const [command, ...args] = server.command;
    const entry = JSON.stringify({ command, args, env: { NOTES_DIR: "/notes" } });
    const add = (input, flags = "") => host.runAsync(`source add server --snippet${flags}`, { input });
    assert.equal((await add(`\uFEFF{\n  // Add this\n  "mcpServers": {"notes": ${entry},}\n}`)).status, 0);
    assert.deepEqual([await (await host.app()).tools(), server.processes[0].env.NOTES_DIR], [ALL_TOOLS, "/notes"]);

    const two = `{"mcpServers": {"a": {"command": "not-this-one"}, "b": ${entry}}}`;
    assert.match((await add(two)).stderr, /several servers: “a” and “b”.*--name/);
    assert.match((await add(entry)).stderr, /no name.*--name/);
    assert.match((await add(two, " --name b")).stdout, /b_read/);
  });

  test("bad input is explained, and leaves nothing behind", async (t) => {
    const host = await Host.for(t);
    const [server, page, gone] = await Promise.all(
      [{}, { isHosted: true }, { isHosted: true }].map(host.standIn, host),
    );
    page.site.intercept = ({ url }, response) => response.writeHead(url.pathname === "/sse" ? 405 : 200).end("<html>");
    gone.site.goOffline();
    writeFileSync(join(host.home, "plain.txt"), "");
    for (const [words, status, why, input] of [
      [[], 2, /required/],
      [["--url", page.url, "--", "x"], 2, /cannot be used/],
      [["--", "no-such-program"], 1, /“no-such-program” wasn't found/],
      [["--", join(host.home, "plain.txt")], 1, /not a program/],
      [["--", "sh", "-c", "echo Set NOTES_DIR first >&2"], 1, /stopped before answering. It said: Set NOTES_DIR first/],
      [["--", "sh", "-c", String.raw`printf '\033[2JGone' >&2`], 1, /It said: ‹U\+001B›\[2JGone/],
      [[...server.way, host.state], 1, /own folder/],
      [["--prefix", "a.b", ...server.way], 1, /A prefix has/],
      [["--replace", ...server.way], 1, /notes/],
      [["--env", "=x", ...server.way], 1, /variable “” can't be used/],
      [["--env", "NOTES_KEY", ...server.way], 1, /no value for NOTES_KEY/, "\n"],
      [["--url", "nonsense"], 1, /must look like/],
      [["--url", "ftp://127.0.0.1/mcp"], 1, /must start with https/],
      [["--url", gone.url], 1, /can't be reached/],
      [["--url", page.url], 1, /not MCP/],
      [["--url", `${page.site.origin}/sse`], 1, /not \/sse/],
      [["--url", page.url, "--header", "Bad Name"], 1, /header “Bad Name” can't be used/, "value\n"],
      [["--snippet"], 1, /\w/, ""],
      [["--snippet"], 1, /\w/, '{"mcpServers": {"a": {"args": 7'],
      [["--snippet"], 1, /1 MiB/, " ".repeat(2 ** 20 + 1)],
    ]) {
      const outcome = await host.tryAdding(words, { input });
      assert.match(outcome.stderr, why);
      assert.deepEqual([outcome.status, outcome.stdout], [status, ""], outcome.stderr);
    }
    assert.deepEqual([await host.must("source list"), server.processes], [[], []]);
  });

  test("a list that is null, as Go writes an empty one, or is not served, is empty", async (t) => {
    const on = { "prompts/list": () => ({ prompts: null }), "resources/list": ({ fail }) => fail(-32601, "No") };
    const { app } = await Host.serving(t, { on });
    assert.deepEqual([await app.prompts(), await app.uris(), await app.call("notes_read")], [[], [], "did read"]);
  });

  test("a name that is taken is refused, even by two at once", async (t) => {
    const host = await Host.for(t);
    await host.must("source add sample");
    const server = await host.standIn();
    const both = await Promise.all([host.tryAdding(server.way), host.tryAdding(server.way)]);
    assert.deepEqual(both.map(({ status }) => status).sort(), [0, 1]);
    for (const name of ["NOTES", "shop"]) {
      const { status, stderr } = await host.runAsync(["source", "add", "server", "--name", name, ...server.way]);
      assert.match(`${status} ${stderr}`, /^1 .*another name/i, name);
    }
    assert.equal((await host.must("source list")).length, 2);
  });

  test("--replace applies to the next call, keeps the pins, and changes nothing if it fails", async (t) => {
    const { host, server: old, app } = await Host.serving(t);
    assert.equal((await host.tryAdding(["--replace", "--", "no-such-program"])).status, 1);
    assert.equal(await app.call("notes_read"), "did read");
    const next = await host.standIn({ isHosted: true, era: "modern", tools: [...old.tools, looks("more")] });
    assert.match((await host.tryAdding(["--replace", ...next.way])).stdout, /Withheld: 1/);
    assert.equal(await app.call("notes_add"), "did add");
    assert.deepEqual([old.called, next.called, await app.tools()], [["read"], ["add"], ALL_TOOLS]);
    await until("the old one to stop", () => old.running.length === 0);
  });

  test("a program is found although the AI app's PATH is bare", async (t) => {
    const host = await Host.for(t);
    const server = await host.standIn();
    const places = ["added", "app", ".nvm/versions/node/v22.1.0/bin", ".nvm/versions/node/v9.0.0/bin", ".local/bin"];
    const [added, apps, newest, older, local] = places.map((folder) => join(host.home, folder, "npx"));
    for (const path of [added, apps, newest, older, local]) install(path, server);
    await host.tryAdding(["--", "npx"], { env: { PATH: dirname(added) } });
    for (const [expected, removed] of [[added], [apps], [newest, join(host.home, ".nvm")], [local]]) {
      const app = await host.app({ env: { PATH: dirname(apps) } });
      assert.equal(await app.call("notes_read"), "did read");
      assert.deepEqual(server.processes.at(-1).args, [expected]);
      rmSync(removed ?? expected, { recursive: true });
    }
  });

  test("a child gets only its own variables, never our tokens", async (t) => {
    const host = await Host.for(t);
    const ours = { KEYLEND_TOKEN: "ours", PRORM_TOKEN: "ours", OTHER_KEY: "theirs", USER: "ann", TERM: "dumb" };
    const server = await host.standIn();
    await host.tryAdding(["--env", "MODE=a=b", ...server.way], { env: ours });
    await (await host.app({ env: ours })).call("notes_read");
    assert.equal(server.processes.length, 2);
    for (const { env } of server.processes) {
      assert.deepEqual(env, { HOME: host.home, PATH: env.PATH, USER: "ann", TERM: "dumb", MODE: "a=b" });
    }
  });

  for (const [habit, discover] of Object.entries({
    "ignores the probe": () => {},
    "ends on the probe": ({ peer }) => peer.order("exit", "Expected initialize"),
    "answers the probe with something else": () => ({ supportedVersions: "all" }),
  })) {
    test(`a server that ${habit} is legacy, and that is remembered`, async (t) => {
      const { server, app } = await Host.serving(t, { on: { "server/discover": discover } });
      assert.equal(await app.call("notes_read"), "did read");
      assert.equal(server.received[0].method, "initialize");
    });
  }

  for (const isHosted of [false, true]) {
    test(`a server ${isHosted ? "on HTTP" : "on stdio"} may be updated to the other era`, async (t) => {
      const host = await Host.for(t);
      const server = await host.add({ isHosted });
      for (const era of ["modern", "legacy"]) {
        server.era = era;
        assert.equal(await (await host.app()).call("notes_read"), "did read");
        await host.must("source review notes");
        // Trying the era that it spoke last time is no breach.
        server.complaints.length = 0;
      }
    });
  }
});
