// The demo's act on databases: one on a server, ticked tables, a preview, an undo, backups and the bin.

import { startPostgres } from "../support/engines/index.mjs";
import { Keyring } from "../support/keyring.mjs";
import { sql } from "../support/programs.mjs";
import { DELETE_CANCELLED } from "../support/wire.mjs";
import { approved, fillFromUrl, withPassword } from "./support/databases.mjs";

const STAFF = `
  CREATE TABLE staff (id serial PRIMARY KEY, name text NOT NULL, team text, salary integer NOT NULL);
  CREATE TABLE reviews (id serial PRIMARY KEY, staff_id integer REFERENCES staff, notes text);
  CREATE VIEW headcount AS SELECT team, count(*) FROM staff GROUP BY team;`;

async function lending({ main, shoot }, database) {
  await main.click("Set up Claude Desktop", "Shop");
  await main.control("Tables of Shop");
  await main.click("Read and write data", "Add PostgreSQL or MySQL…");
  await fillFromUrl(main, withPassword(database).replace(database.name, "office"));
  await shoot(main, "add-database", "Test connection");
  await main.click("More options", "Test connection");
  await shoot(main, "add-database-options", "The connection works");
  await main.click("Add database");
  await main.dialogClosed();

  await main.click("Tables of Office", "Only ticked tables", "Table headcount", "Table staff", "Columns of staff");
  await main.click("Column salary of staff");
  await main.evaluate(() => document.querySelector("dialog .body").scrollTo(0, 1000));
  await shoot(main, "choose-tables", "can't add rows");
  await main.click("Done");
  await main.dialogClosed();
  await main.click("Continue");
  await main.shows("Ready to connect");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");
}

async function changing({ stage, main, approval, shoot }) {
  const claude = await stage.startClaude();
  await claude.call("db_get_database", { id: "office" });
  await shoot(main, "access-tables", "Last used");

  const move = { update: { table: "customers", set: { city: "Oporto" }, where: { city: "Porto" } } };
  const moving = claude.query("shop", move);
  await approval.control("Change once");
  await shoot(approval, "approval-update", "Oporto");
  await approved(approval, moving, "Change once");
  const deleting = claude.query("shop", DELETE_CANCELLED);
  await approval.click("Show all");
  await approval.shows("Rows 1–");
  await approval.control("Delete once");
  await shoot(approval, "approval-all-rows", "Rows 1–");
  await approved(approval, deleting, "Delete once");

  await main.click("History", "Undo: Claude Desktop deleted", "Undo change");
  await main.dialogClosed();
  await shoot(main, "history-undo", "Undone");
  const { path } = stage.json("source list").find(({ name }) => name === "shop");
  sql(
    path,
    "UPDATE customers SET city = 'Lisbon' WHERE id IN (SELECT id FROM customers WHERE city = 'Oporto' LIMIT 2)",
  );
  await main.click("Undo: Claude Desktop changed", "Undo change");
  await shoot(main, "undo-blocked", "Nothing was changed");
  await main.click("Cancel");
  await main.dialogClosed();
}

async function keeping({ stage, main, shoot }) {
  await main.click("Data", "Manage Office");
  await shoot(main, "database-hosted", "Change sign-in");
  await main.click("Data", "Manage Shop", "Back up now");
  await main.shows("Made by you");
  await main.click("Data", "Manage Shop");
  await main.shows("Made by you");
  await main.evaluate((home) => {
    const place = [...document.querySelectorAll(".detail")].find((detail) => detail.textContent.includes(home));
    place.firstChild.data = place.firstChild.data.replace(home, "~");
  }, stage.home);
  await shoot(main, "database", "Made by you");
  await main.click("Remove database", "Remove");
  await main.shows("was removed");
  await main.click("Bin");
  await shoot(main, "bin", "1 backup");
}

export async function usingDatabases(scene) {
  const [keyring, server] = [new Keyring(), await startPostgres()];
  try {
    await keyring.open(scene.stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
    const database = server.createDatabase(STAFF);
    server.adminSql(`ALTER DATABASE ${database.name} RENAME TO office`);
    await lending(scene, database);
    await changing(scene);
    await keeping(scene);
  } finally {
    await Promise.all([keyring.close(), server.close()]);
  }
}
