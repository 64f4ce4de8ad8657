// Adding a database on a server, and changing how Keylend signs in to it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startMariadb, startPostgres } from "../support/engines/index.mjs";
import { approved, fillFromUrl, PEOPLE, started, withPassword } from "./support/databases.mjs";
import { keyringOn } from "./support/servers.mjs";
import { Stage } from "./support/stage.mjs";
import { answerFileDialog } from "./support/steps.mjs";

const ADD = "Add PostgreSQL or MySQL…";
const READ = { select: { from: "people" } };

/** Runs in the page. */
const allOnScreen = () =>
  [document.body.outerHTML, ...[...document.querySelectorAll("input[type=text]")].map((box) => box.value)].join();

test("a PostgreSQL database is added from a pasted URL on first run", async (t) => {
  const stage = await Stage.for(t);
  const keyring = await keyringOn(t, stage);
  const server = await started(t, startPostgres);
  const database = server.createDatabase(PEOPLE);
  const { main, approval } = await stage.launch();
  let claude;

  await t.test("the URL fills the form, and its password is not shown", async () => {
    await main.click("Set up Claude Desktop", "Read and write data", ADD);
    await main.paste("Connection URL", "just some words");
    await main.click("Fill in");
    await main.shows("That is not a database's address", "dialog");
    await main.paste("Connection URL", `DATABASE_URL="${withPassword(database)}"`);
    await main.press("ctrl+a", "ctrl+x", "ctrl+v");
    await main.holds("Port", String(database.port));
    await main.holds("Server", "127.0.0.1");
    assert.ok(!(await main.evaluate(allOnScreen)).includes(database.password));
  });

  await t.test("a test keeps nothing, and vouches only for what was tried", async () => {
    await main.click("Test connection");
    await main.shows(/The connection works\s+Keylend can see 1 table\./, "dialog");
    await main.paste("Password", "wrong");
    await main.shows(/^(?![^]*The connection works)/, "dialog");
    await main.click("Add database");
    await main.shows(/password/i, "dialog [role=alert]");
    assert.deepEqual([stage.json("source list"), await keyring.secrets()], [[], []]);
  });

  await t.test("it is ticked for the AI app, with its password in the keychain alone", async () => {
    await main.paste("Password", database.password);
    await main.click("More options");
    await main.paste("Name in Keylend", "crm");
    await main.click("Add database");
    await main.dialogClosed();
    await main.shows(`PostgreSQL at tester@127.0.0.1:${database.port}/${database.name}`);
    await main.click("Continue");
    await main.shows("can read and add to Crm");
    await main.click("Connect");
    await main.shows("Not connected yet", "main header");
    claude = await stage.startClaude();
    assert.equal(JSON.parse((await claude.query("crm", READ)).text).rows.length, 3);
    assert.ok((await keyring.secrets())[0].endsWith(database.password));
    assert.deepEqual(stage.filesHolding(database.password), []);
  });

  await t.test("a change there is previewed, and undone from History", async () => {
    const before = database.dump();
    const call = claude.query("crm", { update: { table: "people", set: { city: "Oslo" }, where: { id: 2 } } });
    await approval.shows("Lyon", "del");
    await approved(approval, call, "Change once");
    await main.click("History", "Undo: Claude Desktop changed", "Undo change");
    await main.shows("Undone", ".tag");
    await main.dialogClosed();
    assert.equal(database.dump(), before);
  });

  await t.test("its sign-in is changed only to one that works", async () => {
    server.adminSql("ALTER ROLE tester PASSWORD 'a new password'");
    await main.click("Data", "Manage Crm");
    assert.doesNotMatch(await main.shows("Not encrypted"), /Back up now/);
    await main.click("Change sign-in");
    await main.holds("Password", "");
    await main.paste("Password", "wrong");
    await main.click("Save");
    await main.shows(/password/i, "dialog [role=alert]");
    assert.ok((await keyring.secrets())[0].endsWith(database.password));
    await main.paste("Password", "a new password");
    await main.click("Save");
    await main.shows("The new sign-in works");
    assert.deepEqual(
      (await keyring.secrets()).map((secret) => secret.split("\n")[1]),
      ["a new password"],
    );
    assert.equal((await claude.query("crm", READ)).isError, false);
  });

  await t.test("removing it forgets the password, and leaves the server alone", async () => {
    await main.click("Remove database");
    await main.shows("Nothing on the server is touched", "dialog");
    await main.click("Remove");
    await main.shows("Crm was removed");
    assert.deepEqual(await keyring.secrets(), []);
    assert.equal(database.adminSql("SELECT count(*) FROM people").trim(), "3");
  });
});

test("with no keychain, a MariaDB database is added by the form, with a password file and a CA file", async (t) => {
  const stage = await Stage.for(t);
  const server = await started(t, startMariadb, { tls: "required" });
  const database = server.createDatabase(PEOPLE);
  const file = join(stage.home, "password.txt");
  writeFileSync(file, `${database.password}\n`);
  const { main, desktop } = await stage.launch();

  await main.click("Data", ADD);
  await main.shows("This computer has no keychain", "dialog");
  await fillFromUrl(main, `${withPassword(database)}?ssl-mode=DISABLED`);
  await main.shows(/The URL's password was not kept[^]*Encryption is off\s+Unless the server/, "dialog");
  await main.click("Cancel");
  await main.dialogClosed();

  await main.click(ADD);
  await main.choose("Kind", "MySQL or MariaDB");
  await main.paste("Server", database.host);
  await main.paste("Port", "99999");
  await main.shows("The port is 1 to 65535.", "dialog");
  await main.paste("Port", String(database.port));
  await main.paste("Database", database.name);
  await main.paste("User name", database.user);
  await main.paste("Password file", file);
  await main.click("More options");
  await main.choose("Encryption", "Always on");
  await main.click("Test connection");
  await main.shows(/certificate/i, "dialog [role=alert]");

  await main.click("Choose CA file");
  await answerFileDialog(desktop, server.caFile, "Choose a file");
  await main.shows("authority.pem", "dialog");
  await main.click("Add database");
  assert.match(await main.shows("was added"), /MySQL or MariaDB database[^]*Encrypted/);
  assert.deepEqual(stage.filesHolding(database.password), []);

  // The certificate was copied, and goes on being trusted.
  await main.click("Change sign-in");
  await main.holds("Password file", file);
  await main.click("Save");
  assert.match(await main.shows("The new sign-in works"), /Encrypted/);
});
