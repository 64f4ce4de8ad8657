//! Real AI apps, installed from npm and started on the settings that Keylend wrote.

use std::fs;
use std::process::Command;

use crate::workspace::{Profile, Workspace};
use crate::{Result, setup, shell};

const APPS: [&str; 3] = ["@anthropic-ai/claude-code@2.1.358", "@google/gemini-cli@0.72.0", "@openai/codex@0.177.4"];

pub fn run(workspace: &Workspace) -> Result {
    let node = setup::for_interop(workspace)?;
    let folder = workspace.target.join("interop");
    fs::create_dir_all(&folder)?;
    let install = "install --prefix . --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error";
    shell::run(node.npm(install).args(APPS).current_dir(&folder))?;
    // The one install script that is needed: it puts Claude Code's program in place.
    let script = folder.join("node_modules/@anthropic-ai/claude-code/install.cjs");
    shell::run(offline(node.command("unshare")).arg("node").arg(script))?;

    shell::run(&mut workspace.cargo("build --locked --package keylend"))?;
    shell::run(
        offline(node.command("unshare"))
            .args(["node", "--test", "tests/interop/apps.test.mjs"])
            .env("KEYLEND_BIN_DIR", workspace.bin_dir(Profile::Debug))
            .env("KEYLEND_INTEROP_DIR", &folder),
    )
}

/// Runs the arguments that follow with loopback as their only network.
fn offline(mut unshare: Command) -> Command {
    unshare.args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    unshare
}
