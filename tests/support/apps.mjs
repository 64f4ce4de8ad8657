// AI apps' settings files, in a scratch home.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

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
