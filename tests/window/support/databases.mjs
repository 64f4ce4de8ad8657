// Databases on the stage: a server's, and a file made to order.

import { join } from "node:path";
import { sql } from "../../support/programs.mjs";
import { Stage } from "./stage.mjs";

export const PEOPLE = `CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
  INSERT INTO people VALUES (1, 'Ada', 'Leeds'), (2, 'Kofi', 'Lyon'), (3, 'Mei', 'Porto');`;

/** Closed when the test `t` ends. */
export async function started(t, start, options) {
  const server = await start(options);
  t.after(() => server.close());
  return server;
}

export const withPassword = ({ url, password }) => url.replace("@", `:${password}@`);

/** Fills in the open dialog, and checks that it would reach the test's own server. */
export async function fillFromUrl(main, url) {
  await main.paste("Connection URL", url);
  await main.click("Fill in");
  await main.holds("Port", new URL(url).port);
  await main.holds("Server", "127.0.0.1");
}

/** Claude, allowed to read and write the file "work", and the app open. */
export async function fileOnStage(t, setUp) {
  const stage = await Stage.for(t);
  const path = join(stage.home, "work.db");
  sql(path, setUp);
  stage.json(["source", "add", "sqlite", path, "--name", "work"]);
  stage.json("connect claude-desktop --preset write");
  const claude = await stage.startClaude();
  const { main, approval } = await stage.launch();
  await main.shows("Connected", "main header");
  return { stage, main, approval, claude, path };
}

/** Each table that the AI app is told of, with its columns. */
export async function layoutSeen(claude, id) {
  const { tables } = JSON.parse((await claude.call("db_get_database", { id })).text);
  return Object.fromEntries(tables.map(({ name, columns }) => [name, columns?.map((column) => column.name)]));
}

export async function approved(approval, call, label) {
  await approval.click(label);
  const reply = await call;
  await approval.gone();
  if (reply.isError) throw new Error(reply.text);
}
