// Real AI apps, started on the settings that `keylend connect` wrote. `cargo xtask interop` installs them.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { test } from "node:test";
import { Settings } from "../support/apps.mjs";
import { Scratch } from "../support/scratch.mjs";
import { READ_TOOLS, Wire } from "../support/wire.mjs";
import { program, QUIET_CLAUDE } from "./programs.mjs";

/** `mcp list` exits with 0 even when a server is broken, so only its words count. */
function listed(name, options) {
  const { stdout, stderr } = spawnSync(program(name), ["mcp", "list"], { ...options, encoding: "utf8" });
  const line = (stdout + stderr).split("\n").find((line) => line.includes("keylend:"));
  return { isConnected: /\bConnected\b/.test(line), said: line ?? stdout + stderr };
}

const APPS = {
  "claude-code": {
    settings: '{\n  "theme": "light"\n}\n',
    env: QUIET_CLAUDE,
    ask: (options) => listed("claude", options),
  },
  "gemini-cli": {
    settings: `{
  // Nothing leaves this computer.
  "general": { "enableAutoUpdate": false },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false }
}`,
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    ask: (options) => listed("gemini", options),
  },
  codex: {
    settings: "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n\n[feedback]\nenabled = false\n",
    // Its `mcp list` starts no server.
    async ask(options) {
      const codex = new Wire(spawn(program("codex"), ["app-server"], options));
      await codex.request("initialize", { clientInfo: { name: "test", version: "1" } });
      codex.notify("initialized");
      const { result } = await codex.request("mcpServerStatus/list", {});
      await codex.end();
      const { tools, toolsError } = result.data.find(({ name }) => name === "keylend");
      const names = Object.keys(tools);
      return { isConnected: READ_TOOLS.every((tool) => names.includes(tool)), said: toolsError ?? names.join(", ") };
    },
  },
};

for (const [id, { settings, env, ask }] of Object.entries(APPS)) {
  test(`${id} reports Keylend connected, and only when it is`, { timeout: 240_000 }, async (t) => {
    const scratch = Scratch.for(t);
    const file = new Settings(scratch, id);
    file.text = settings;
    const { client } = scratch.json(`connect ${id}`);

    const options = { cwd: scratch.home, env: { ...scratch.env, ...env }, timeout: 100_000 };
    const { isConnected, said } = await ask(options);
    t.diagnostic(said);
    assert.ok(isConnected, said);
    assert.equal(scratch.json(`check ${id}`).ok, true);

    file.text = file.text.replace(client.id, "mistyped");
    const broken = await ask(options);
    assert.ok(!broken.isConnected, broken.said);
  });
}
