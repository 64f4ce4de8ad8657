// Approving a server's calls from afar: a server with no screen, two relays, and the real window on another computer.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { Device } from "../support/device.mjs";
import { Keyring } from "../support/keyring.mjs";
import { KEYLEND, sql } from "../support/programs.mjs";
import { Host } from "../support/servers/host.mjs";
import { Serving, verdict } from "../support/serving.mjs";
import { Notifications } from "./support/notifications.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

/** The name that the relays share. It is only ever a header. */
const BALANCER = "mcp.test";
const ORIGIN = ["--origin", `https://${BALANCER}`];
const NOTES = `CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
  WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 40)
  INSERT INTO notes SELECT n, 'note ' || n FROM numbers`;

const deleting = (id) => ({ id: "notes", query: { delete: { from: "notes", where: { id } } } });

/** The app's own device, with the key that it keeps in the keychain. */
async function deviceIn(keyring, ticket) {
  const { session, key } = JSON.parse((await keyring.secrets()).find((secret) => secret.startsWith("{")));
  const privateKey = createPrivateKey({ key: Buffer.from(key, "base64url"), type: "pkcs8", format: "der" });
  const device = Device.holding(ticket, { key: { privateKey }, claims: { sid: session } });
  assert.equal(verdict(await device.checkIn()), "200");
  return device;
}

test("a server's calls, approved from afar", async (t) => {
  const [stage, host] = await Promise.all([Stage.for(t), Host.for(t, { hasWindow: false })]);
  const path = join(host.home, "notes.db");
  sql(path, NOTES);
  await host.must("source add sqlite notes.db --name notes");
  const [server, keyring, { main, approval, desktop }] = await Promise.all([
    Serving.start(t, host, ORIGIN),
    Keyring.for(t, stage.desktop.env.DBUS_SESSION_BUS_ADDRESS),
    stage.launch(),
  ]);
  const invite = (terms) => host.must(`devices enrol --url ${server.url} --name ${terms}`);
  const { ticket, root } = await invite("Ada");
  const startRelay = async () =>
    Serving.start(t, await Host.for(t, { hasWindow: false }), ORIGIN, ["relay", "--api", server.url, "--root", root]);
  const [agent, ...relays] = await Promise.all([server.agent("--preset write"), startRelay(), startRelay()]);

  const has = (id) => sql(path, `SELECT id FROM notes WHERE id = ${id}`).length === 1;
  const throughRelay = (input, options) => relays[0].as(agent.token).use("db_run_query", input, options);
  const recorded = (words) =>
    until(`${words} in History`, async () => words.test((await host.runAsync("activity")).stdout));
  /** Puts a prompt up as soon as an approver is connected, and gives the means to repeat its call. */
  const ask = async (id) => {
    const { confirm } = await until("an approver", async () => {
      const { json } = await agent.call("db_run_query", deleting(id));
      return !json.message.includes("no approver's computer is connected") && json;
    });
    return () => agent.call("db_run_query", { ...deleting(id), confirm });
  };
  const colleague = async (terms) => Device.enrol((await invite(terms)).ticket);
  const grace = await colleague("Grace");
  t.afterEach(async () => {
    for (const { prompt } of (await grace.approvals()).requests) await grace.answer(prompt, false);
    await approval.gone();
  });

  await t.test("a pasted ticket enrols this computer, whose window can decline a call", async () => {
    await main.click("Share with apps", "Paste a ticket…");
    await main.paste("Ticket", ticket);
    await main.click("Enrol");
    await main.shows(/This computer is enrolled[^]*This computer\. Approves requests/);
    const repeat = await ask(1);
    await approval.shows(`For the server at ${new URL(server.url).host}`);
    await approval.click("Don't allow");
    assert.deepEqual([verdict(await repeat()), has(1)], ["403 declined", true]);
    await approval.gone();
    await recorded(/Ada didn't let Agent delete 1 /);
  });

  await t.test("a call through a relay shows all its rows, and runs once it is approved", async () => {
    const call = throughRelay(deleting({ gt: 28 }));
    await approval.shows("Let Agent delete 12 notes from Notes?");
    await approval.click("Show all 12");
    await approval.shows(/note 29[^]*note 40/, "tbody");
    assert.equal(has(40), true);
    await approval.click("Delete once");
    await call;
    assert.deepEqual(sql(path, "SELECT count(*) AS left, max(id) AS last FROM notes"), [{ left: 28, last: 28 }]);
    await approval.gone();
    await recorded(/Agent deleted 12 notes from Notes, with Ada's approval/);
  });

  await t.test("the prompt comes down when its caller hangs up", async () => {
    const caller = new AbortController();
    const call = throughRelay(deleting(2), { signal: caller.signal });
    await approval.shows("note 2");
    caller.abort();
    await assert.rejects(call);
    await approval.gone();
    assert.equal(has(2), true);
  });

  await t.test("the prompt comes down when somebody else answers first", async () => {
    const repeat = await ask(3);
    await approval.shows("note 3");
    const [{ prompt }] = await grace.awaiting((requests) => requests.length === 1);
    assert.equal(verdict(await grace.answer(prompt, true)), "200");
    await approval.gone();
    assert.deepEqual([verdict(await repeat()), has(3)], ["200", false]);
    await recorded(/with Grace's approval/);
  });

  await t.test("an approval is void once its giver has been revoked", async () => {
    const eve = await colleague("Eve");
    const repeat = await ask(4);
    const [{ prompt }] = await eve.awaiting((requests) => requests.length === 1);
    await eve.answer(prompt, true);
    assert.equal(verdict(await eve.post("/klock/leave", {})), "200");
    await repeat();
    assert.equal(has(4), true);
  });

  await t.test("an approver who may not read data is shown no rows", async () => {
    const clerk = await colleague("Clerk --preset docs --approver");
    await ask(5);
    await approval.shows("note 5");
    assert.doesNotMatch(JSON.stringify(await clerk.approvals()), /note 5/);
  });

  await t.test("emptying a table needs its name typed, and the approval can be taken back", async () => {
    await ask({ gt: 0 });
    await approval.shows("To go ahead, type notes");
    await approval.paste("To go ahead", "notes");
    await approval.click("Delete once");
    await approval.shows("Approved, not done yet");
    await approval.click("Take back approval");
    await recorded(/Ada didn't let Agent delete .*\b2\d /);
    assert.equal(has(1), true);
  });

  await t.test("a prompt can be answered again if a locked keychain kept its answer from being sent", async () => {
    const notifications = await Notifications.on(desktop);
    const repeat = await ask(6);
    await approval.shows("note 6");
    await keyring.lock();
    await approval.click("Don't allow");
    await notifications.titled(/Your answer did not reach the server/);
    await keyring.unlock();
    await approval.click("Don't allow");
    assert.equal(verdict(await repeat()), "403 declined");
  });

  await t.test("prompts come down when the server stops, and come again once it is back", async () => {
    await ask(7);
    await approval.shows("note 7");
    await server.stop("SIGKILL");
    await approval.gone();
    const again = spawn(KEYLEND, ["serve", "--listen", new URL(server.url).host, ...ORIGIN], { env: host.env });
    const exited = once(again, "exit");
    host.closing({ close: () => again.kill("SIGKILL") && exited });
    await ask(8);
    await approval.shows("note 8");
  });

  await t.test("a revoked device is refused at once on both relays, and its page says so", async () => {
    const device = await deviceIn(keyring, ticket);
    const read = async ({ url }) => {
      const call = { name: "db_run_query", arguments: { id: "notes", query: { select: { from: "notes" } } } };
      const behind = device.with({ url: `https://${BALANCER}`, via: url });
      return behind.rpc("tools/call", call, { headers: { host: BALANCER } });
    };
    for (const relay of relays) assert.match((await read(relay)).text, /note 1/);
    await host.must(`devices revoke ${device.claims.did} --yes`);
    for (const relay of relays) assert.equal(verdict(await read(relay)), "401 device_revoked");
    await main.click("Refresh");
    await main.shows("This device was revoked");
  });

  await t.test("a revoked device's page no longer promises requests for approval", async () => {
    assert.doesNotMatch(await main.text("main header"), /requests for approval open here/);
  });
});
