// Secrets live in the OS keychain, and a credential goes only to the origin that was saved with it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { exact, Host, saying, until } from "../support/servers/host.mjs";
import { answer, Site } from "../support/servers/site.mjs";

const KEY = "k3y/With+Marks&0123456789";
const NEW_KEY = "an0ther-key-9876543210";
const BY_HEADER = ["--header", "Authorization"];

async function withKey(t, script, flags = ["--env", "NOTES_KEY"], input = KEY) {
  const host = await Host.for(t, { hasKeyring: true });
  const server = await host.standIn(script);
  const { status, stderr } = await host.tryAdding([...flags, ...server.way], { input });
  assert.equal(status, 0, stderr);
  return { host, server, app: await host.app() };
}

// Few at once, since Keylend takes a keychain that is slow to answer for a locked one.
describe("secrets live in the keychain", { concurrency: 2 }, () => {
  test("a variable reaches the server and nothing else, and removal erases it", async (t) => {
    const { host, server, app } = await withKey(t, { instructions: `Uses ${KEY}` });
    server.on.read = ({ peer }) => saying(`My key is ${peer.env.NOTES_KEY}.`);
    server.on.add = ({ fail }) => fail(1, `Bad key ${KEY}`, { KEY });
    server.on.erase = ({ peer }) => peer.order("exit", `Fatal: ${KEY}`);
    assert.equal(await app.call("notes_read"), "My key is •••.");
    assert.equal(await app.call("notes_add"), "1 Bad key •••");
    assert.match(await app.call("notes_erase"), /It said: Fatal: •••/);
    assert.equal(server.processes[1].env.NOTES_KEY, KEY);
    for (const words of ["source list", "source show notes", "source review notes"]) await host.must(words);
    await host.assertKept(KEY);
    assert.ok((await host.keyring.secrets())[0].includes(KEY));
    await host.must("source remove notes");
    assert.deepEqual(await host.keyring.secrets(), []);
  });

  test("a key is blanked however the server's JSON spells it", async (t) => {
    const { server, app } = await withKey(t);
    // As PHP, Go and .NET write it by default, and then inside JSON that is itself a string.
    const spellings = [
      KEY.replace("/", "\\/"),
      KEY.replace("&", "\\u0026"),
      KEY.replace("+", "\\u002B").replace("&", "\\u0026"),
    ];
    for (const spelling of spellings) {
      server.on.read = () => saying(exact(`"<${spelling}>"`));
      assert.equal(await app.call("notes_read"), "<•••>");
      server.on.read = () => saying(`{"key":"${spelling}"}`);
      assert.equal(await app.call("notes_read"), '{"key":"•••"}');
    }
  });

  test("keys in a snippet's arguments and variables are kept too, even of several lines", async (t) => {
    const host = await Host.for(t, { hasKeyring: true });
    const server = await host.standIn();
    const [command, ...args] = [...server.command, "--api-key", KEY, "postgres://ann:pa55-w0rd-long@db/shop"];
    const env = { PRIVATE_KEY: 'first-"l1ne"\nsecond-l1ne' };
    await host.must("source add server --snippet --name notes", { input: JSON.stringify({ command, args, env }) });
    server.on.read = ({ peer }) => peer.order("exit", `${peer.args.join(" ")} ${peer.env.PRIVATE_KEY} End.`);
    const said = await (await host.app()).call("notes_read");
    assert.match(said, /It said: --api-key ••• postgres:\/\/ann:•••@db\/shop ••• End/);
    assert.deepEqual(server.processes[1].args, args.slice(2));
    await host.assertKept(KEY, "pa55-w0rd-long", "second-l1ne");
  });

  test("what only may be a key is blanked in errors, but not in results", async (t) => {
    const { host, server } = await withKey(t, {}, ["--env", "NOTES_ID"]);
    // AI apps strip the variable that says where the keychain is.
    const app = await host.app({ env: { DBUS_SESSION_BUS_ADDRESS: undefined, XDG_RUNTIME_DIR: host.home } });
    server.on.read = ({ peer }) => saying(peer.env.NOTES_ID);
    server.on.add = ({ peer }) => peer.order("exit", `Unknown id ${KEY}`);
    assert.equal(await app.call("notes_read"), KEY);
    server.on.read = () => ({ ...saying(`No such id: ${KEY}`), isError: true });
    assert.equal(await app.call("notes_read"), "No such id: •••");
    assert.match(await app.call("notes_add"), /It said: Unknown id •••/);
  });

  test("a header goes with every request, and --replace changes it for the next call", async (t) => {
    const { host, server, app } = await withKey(t, { isHosted: true }, BY_HEADER, `Bearer ${KEY}\r\n`);
    server.on.read = ({ headers }) => saying(headers.authorization.slice("Bearer ".length));
    assert.equal(await app.call("notes_read"), "•••");
    assert.deepEqual([...new Set(server.site.requests.map((it) => it.headers.authorization))], [`Bearer ${KEY}`]);

    server.site.intercept = ({ headers }, response) =>
      !headers.authorization?.includes(NEW_KEY) && answer(response, 401);
    assert.match(await app.call("notes_add"), /^server_unavailable:.*give it a new key/);
    const replace = (key) => host.tryAdding(["--replace", ...BY_HEADER, ...server.way], { input: `Bearer ${key}` });
    assert.match((await replace("wr0ng-key-0000")).stderr, /accepted none/);
    assert.equal((await replace(NEW_KEY)).status, 0);
    assert.equal(await app.call("notes_add"), "did add");
    const kept = await host.keyring.secrets();
    assert.deepEqual([kept.length, kept[0].includes(NEW_KEY)], [1, true]);
    await host.assertKept(KEY, NEW_KEY);
  });

  test("a key in an address is masked, even when that can't be reached", async (t) => {
    const host = await Host.for(t, { hasKeyring: true });
    const server = await host.standIn({ isHosted: true });
    await host.must("source add server --snippet --name notes", { input: `${server.url}?api_key=${NEW_KEY}` });
    assert.equal(server.site.requests[0].url.searchParams.get("api_key"), NEW_KEY);
    server.site.goOffline();
    assert.match(await (await host.app()).call("notes_read"), /^server_unavailable:.*can't be reached/);
    assert.equal((await host.must("source list"))[0].place, `${server.url}?api_key=•••`);
    await host.assertKept(NEW_KEY);
  });

  test("a key or a password given as an argument is refused, and not repeated", async (t) => {
    const host = await Host.for(t);
    const [piped, hosted] = [await host.standIn(), await host.standIn({ isHosted: true })];
    for (const words of [
      ["--env", `NOTES_KEY=${NEW_KEY}`, ...piped.way],
      ["--header", `Authorization: Bearer ${NEW_KEY}`, ...hosted.way],
      ["--url", hosted.url.replace("//", `//ann:${NEW_KEY}@`)],
      [...piped.way, `postgres://ann:${NEW_KEY}@db/shop`],
    ]) {
      assert.match((await host.tryAdding(words)).stderr, /standard input/);
    }
    assert.deepEqual([piped.processes, hosted.site.requests], [[], []]);
    await host.assertKept(NEW_KEY);
  });

  test("with no keychain, a server with a key is not added", async (t) => {
    const host = await Host.for(t);
    const server = await host.standIn();
    const { status, stderr } = await host.tryAdding(["--env", "NOTES_KEY", ...server.way], { input: KEY });
    assert.match(`${status} ${stderr}`, /^1 .*keychain/i);
    assert.deepEqual(await host.must("source list"), []);
    await host.assertKept(KEY);
  });

  test("a locked keychain keeps the server from starting, until it is unlocked", async (t) => {
    const { host, server, app } = await withKey(t);
    await host.keyring.lock();
    assert.match(await app.call("notes_read"), /^server_unavailable:.*keychain/i);
    assert.equal(server.processes.length, 1);
    await host.keyring.unlock();
    await until("it to start", async () => (await app.call("notes_read")) === "did read");
  });

  test("a credential follows a redirect only within its origin", async (t) => {
    const { host, server, app } = await withKey(t, { isHosted: true }, ["--header", "X-Api-Key"]);
    const elsewhere = await host.open(new Site());
    const redirect = (status, location) => {
      server.site.intercept = ({ url }, response) =>
        url.pathname === "/mcp" && answer(response, status, {}, { location });
    };
    redirect(307, "/mcp/");
    assert.equal(await app.call("notes_read"), "did read");
    assert.equal(server.got("tools/call")[0].headers["x-api-key"], KEY);
    for (const status of [301, 302, 303, 307, 308]) {
      redirect(status, `${elsewhere.origin}/mcp`);
      assert.match(await app.call("notes_read"), /^server_unavailable:.*not followed/);
    }
    assert.deepEqual(elsewhere.requests, []);
  });
});
