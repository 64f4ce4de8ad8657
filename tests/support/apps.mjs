// AI apps' settings files, in a scratch home.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "./programs.mjs";
import { Scratch } from "./scratch.mjs";

/** Where each app keeps its servers on Linux. */
export const APP_FILES = {
  "claude-desktop": ".config/Claude/claude_desktop_config.json",
  "claude-code": ".claude.json",
  cursor: ".cursor/mcp.json",
  vscode: ".config/Code/User/mcp.json",
  windsurf: ".codeium/windsurf/mcp_config.json",
  zed: ".config/zed/settings.json",
  codex: ".codex/config.toml",
  "gemini-cli": ".gemini/settings.json",
  cline: ".cline/data/settings/cline_mcp_settings.json",
  "lm-studio": ".lmstudio/mcp.json",
  goose: ".config/goose/config.yaml",
  opencode: ".config/opencode/opencode.json",
};

export class Settings {
  constructor(scratch, app) {
    this.path = join(scratch.home, APP_FILES[app]);
  }

  get text() {
    return readFileSync(this.path, "utf8");
  }

  set text(text) {
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, text);
  }

  /** For an app with plain JSON. */
  get servers() {
    return JSON.parse(this.text).mcpServers;
  }

  set servers(mcpServers) {
    this.text = `${JSON.stringify({ mcpServers }, null, 2)}\n`;
  }
}

const NOTES_SERVER = join(import.meta.dirname, "notes-server.mjs");

/** The entry of a server with the tools `read` and `erase`. */
export function notes(...args) {
  return { command: process.execPath, args: [NOTES_SERVER, ...args] };
}

/** A scratch home in which `app` reaches `servers` directly. */
export function withServers(t, servers, app = "cursor") {
  const scratch = Scratch.for(t);
  const settings = new Settings(scratch, app);
  settings.servers = servers;
  return { scratch, settings, original: settings.text };
}

export const sourceNames = (scratch) =>
  sql(join(scratch.state, "state.db"), "SELECT name FROM sources ORDER BY rowid").map(({ name }) => name);
