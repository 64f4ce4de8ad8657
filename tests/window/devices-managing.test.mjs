// Enrolling this computer at a server, looking after that server, and leaving it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Device, encode, newKey, readTicket } from "../support/device.mjs";
import { Keyring } from "../support/keyring.mjs";
import { Serving, verdict } from "../support/serving.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

test("looking after a server", async (t) => {
  const [stage, server] = await Promise.all([Stage.for(t), Serving.for(t, { hasWindow: false })]);
  const { host } = server;
  const invite = (terms) => host.must(`devices enrol --url ${server.url} --name ${terms}`);
  const { ticket } = await invite("Ada");
  const [grace, accounts] = [await Device.enrol((await invite("Grace")).ticket), await server.session("Accounts")];
  let { main, approval } = await stage.launch();
  const standing = async (caller) => verdict(await caller.get("/me/capabilities"));
  const enrolled = async () => (await host.must("devices list")).filter((it) => it.computer).map((it) => it.name);
  const rules = async () => (await host.must("rules list")).map(({ range, mode }) => `${range} ${mode}`);
  const idle = () => main.shows(/^(?![^]*Waiting for the server)/);
  const paste = async (text) => {
    await main.paste("Ticket", text);
    await main.click("Enrol");
  };
  const addRule = async (range) => {
    await main.paste("Addresses to allow", range);
    await main.click("Add rule");
  };

  await t.test("with no keychain it says so, and the ticket is not spent", async () => {
    await main.click("Share with apps", "Paste a ticket…");
    await paste(ticket);
    await main.shows("This computer has no keychain", "dialog");
    assert.deepEqual(await enrolled(), ["Grace"]);
  });

  await stage.quit();
  const keyring = await Keyring.for(t, stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
  ({ main, approval } = await stage.launch());
  await main.click("Share with apps", "Paste a ticket…");

  await t.test("a bad, cut or used ticket, or one for another server, is explained and leaves no key", async () => {
    const altered = (changes) => `keylend_enrol_${encode({ ...readTicket(ticket), ...changes })}`;
    for (const [text, words] of [
      [accounts.token, "That is not a ticket"],
      [ticket.slice(0, -20), "That ticket is incomplete"],
      [altered({ secret: grace.secret }), "That ticket has been used"],
      [altered({ root: newKey().x }), "does not answer as the Keylend server that made the ticket"],
    ]) {
      await paste(text);
      await main.shows(words, "dialog");
    }
    assert.deepEqual([await keyring.secrets(), await enrolled()], [[], ["Grace"]]);
  });

  await t.test("a ticket that a mail has wrapped and quoted still works", async () => {
    await paste(`“${ticket.replace(/.{60}/g, "$&\n> ")}”.`);
    await main.shows(/knows you as Ada[^]*This computer\. Approves requests[^]*Laptop[^]*Accounts/);
    assert.deepEqual(await enrolled(), ["Ada", "Grace"]);
  });

  await t.test("revoking a session asks in the approval window", async () => {
    await main.click("Revoke Accounts's access");
    await approval.shows("Let Ada revoke the access of “Accounts”?");
    assert.equal(await standing(accounts), "200");
    await approval.click("Revoke once");
    await main.shows("Accounts's access was revoked");
    assert.equal(await standing(accounts), "401 session_revoked");
  });

  await t.test("nothing is done if a step-up is declined", async () => {
    await main.click("Revoke Grace's device");
    await approval.shows("Confirm that it's you, Ada?");
    await approval.click("Don't allow");
    await approval.gone();
    await idle();
    assert.doesNotMatch(await main.text("main"), /was revoked|didn't work/);
    assert.equal(await standing(grace), "200");
  });

  await t.test("revoking a device takes a step-up, and then an approval", async () => {
    await main.click("Revoke Grace's device");
    await approval.click("It's me");
    await approval.shows("Let Ada revoke Grace's device “Laptop”?");
    assert.equal(await standing(grace), "200");
    await approval.click("Revoke once");
    await main.shows("Grace's device was revoked");
    assert.equal(await standing(grace), "401 device_revoked");
  });

  await t.test("a rule starts in report mode, and can't be enforced if it would shut this computer out", async () => {
    await main.click("Add a rule…");
    await addRule("the office");
    await main.shows("“the office” is not an address or a range", "dialog");
    await addRule("192.0.2.0/24");
    await main.dialogClosed();
    await main.click("Enforce From 192.0.2.0/24");
    await main.shows("That would shut this computer (127.0.0.1) out");
    assert.deepEqual(await rules(), ["192.0.2.0/24 report"]);
  });

  await t.test("rules are enforced and removed, but not the one that lets this computer in", async () => {
    await main.click("Add a rule…");
    await addRule("127.0.0.1");
    await main.dialogClosed();
    await main.click("Enforce From 127.0.0.1/32", "Enforce From 192.0.2.0/24");
    await main.control("Stop enforcing From 192.0.2.0/24");
    await main.click("Remove From 127.0.0.1/32");
    await main.shows("That would shut this computer");
    assert.deepEqual(await rules(), ["192.0.2.0/24 enforce", "127.0.0.1/32 enforce"]);
    await main.click("Remove From 192.0.2.0/24");
    await main.shows("The rule was removed");
    assert.deepEqual(await rules(), ["127.0.0.1/32 enforce"]);
  });

  await t.test("a lockdown needs its name typed, and refuses everyone", async () => {
    const agent = await server.agent();
    await main.click("Lock down");
    await approval.paste("To go ahead", "lockdown");
    await approval.click("Lock down");
    await main.shows("The server is locked down");
    assert.equal(verdict(await agent.rpc("tools/list")), "423 locked_down");
  });

  await t.test("a lockdown that worked is not also said not to have", async () => {
    assert.doesNotMatch(await main.text("main"), /didn't work/);
  });

  await t.test("the page is back once the lockdown is lifted on the server", async () => {
    await host.must("lockdown --lift");
    await main.click("Refresh");
    await main.shows("This computer. Approves requests");
  });

  await t.test("no file on this computer holds a private key, or the ticket", async () => {
    const secrets = await keyring.secrets();
    const keys = secrets.map((secret) => (secret.startsWith("{") ? JSON.parse(secret).key : secret));
    assert.equal(new Set(keys).size, 2);
    const seeds = keys.map((key) => Buffer.from(key, "base64url").subarray(-32));
    const sought = [...keys, ...seeds, ticket, readTicket(ticket).secret];
    const files = readdirSync(stage.home, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    const leaks = (path) => sought.some((secret) => readFileSync(path).includes(secret));
    assert.deepEqual(files.map((file) => join(file.parentPath, file.name)).filter(leaks), []);
  });

  await t.test("leaving erases the keys, and revokes the device", async () => {
    await main.click("Leave this server", "Leave");
    assert.doesNotMatch(await main.shows("This computer is no longer enrolled"), /couldn't be told/);
    assert.deepEqual([await keyring.secrets(), await enrolled()], [[], []]);
  });

  await t.test("a lockdown of this computer's own server can be lifted in the app", async () => {
    stage.json("lockdown");
    await main.click("Lift lockdown");
    await main.shows(/^(?![^]*locked down)/);
    await until("History to say so", () => stage.run("activity").stdout.includes("ended a lockdown"));
  });

  await t.test("somebody who manages nothing is offered nothing to manage", async () => {
    await main.click("Paste a ticket…");
    await paste((await invite("Clerk --preset read")).ticket);
    await main.shows("Others approve its requests");
    assert.doesNotMatch(await main.shows(/^(?![^]*Asking the server)/, "main"), /Revoke|rule|Lock down|didn't work/);
  });

  await t.test("Disconnect everything clears the keychain, even with the server out of reach", async () => {
    await server.stop();
    await main.click("Keylend settings", "Disconnect everything…", "Disconnect");
    await main.shows(`This computer is no longer enrolled at ${server.url}`);
    assert.deepEqual(await keyring.secrets(), []);
  });

  await t.test("Disconnect everything says if the server could not be told", async () => {
    assert.match(await main.text("main"), /ask its owner to revoke this device/);
  });
});
