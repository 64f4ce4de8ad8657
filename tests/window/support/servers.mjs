// MCP servers on the stage: the official filesystem one, and scripted stand-ins.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Keyring } from "../../support/keyring.mjs";
import { Piped } from "../../support/servers/piped.mjs";
import { Stage } from "./stage.mjs";

export const official = (name) =>
  fileURLToPath(import.meta.resolve(`@modelcontextprotocol/server-${name}/dist/index.js`));

export const snippet = (mcpServers) => JSON.stringify({ mcpServers }, null, 2);

export const entryOf = ({ command: [command, ...args] }, env) => ({ command, args, env });

export function documents(stage) {
  const folder = join(stage.home, "Documents");
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Closed when the test `t` ends. */
export async function opened(t, stage, listener) {
  t.after(() => listener.close());
  await listener.open(stage.home);
  return listener;
}

export function keyringOn(t, stage) {
  return Keyring.for(t, stage.desktop.env.DBUS_SESSION_BUS_ADDRESS);
}

/** From anywhere in the window, to the form that follows the box. */
export async function pasteServer(main, text) {
  await main.click("Data", "Add a server");
  await main.paste("Paste the settings", text);
  await main.click("Continue");
}

/** Claude, with the stand-in "notes" already shared, and the app open. */
export async function serverOnStage(t, script, preset = "write") {
  const stage = await Stage.for(t);
  const server = await opened(t, stage, new Piped(script));
  const added = await stage.runAsync(["source", "add", "server", "--name", "notes", ...server.way]);
  assert.equal(added.status, 0, added.stderr);
  stage.json(`connect claude-desktop --preset ${preset}`);
  const claude = await stage.startClaude();
  const { main, approval } = await stage.launch();
  await main.shows("Connected", "main header");
  return { stage, server, claude, main, approval };
}
