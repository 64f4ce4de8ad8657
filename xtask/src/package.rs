//! This system's installer. Cargo builds both programs, and Tauri's bundler packs them side by side.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::setup::{self, Node};
use crate::workspace::{Profile, Workspace};
use crate::{Result, shell, tasks};

const BUNDLER: &str = "@tauri-apps/cli@2.13.1";

/// The bundler's name for the format, which is also its folder, and the installer's extension.
const FORMAT: (&str, &str) = if cfg!(windows) {
    ("nsis", "exe")
} else if cfg!(target_os = "macos") {
    ("dmg", "dmg")
} else {
    ("deb", "deb")
};

pub fn run(workspace: &Workspace, arguments: &[OsString]) -> Result {
    let node = setup::for_desktop(workspace)?;
    let bundler = install_bundler(workspace, &node)?;
    let arguments = match arguments {
        [first, rest @ ..] if first == "--no-build" => rest,
        _ => {
            build(workspace, &node)?;
            arguments
        }
    };
    stage(workspace)?;

    let (format, extension) = FORMAT;
    let output = workspace.bin_dir(Profile::Release).join("bundle").join(format);
    make_empty(&output)?;
    let mut command = node.command("node");
    command.arg(bundler).current_dir(workspace.root.join("src-tauri")).env("CARGO_TARGET_DIR", &workspace.target);
    // Not in `tauri.conf.json`, where every plain `cargo build` would need the staged files.
    command.args(["bundle", "--ci", "--bundles", format, "--config", "bundle/tauri.json"]);
    if let Some(libc) = libc_dependency() {
        command.arg("--config").arg(json!({"bundle": {"linux": {"deb": {"depends": [libc]}}}}).to_string());
    }
    // The bundler rewrites the app's manifest in its own style, which would leave the checkout changed.
    let manifest = workspace.root.join("src-tauri/Cargo.toml");
    let original = fs::read(&manifest)?;
    let bundled = shell::run(command.args(arguments));
    fs::write(manifest, original)?;
    bundled?;

    let mut made = fs::read_dir(&output)?.flatten().map(|entry| entry.path());
    let installer = made.find(|path| path.extension().is_some_and(|found| found == extension));
    println!("\nThe installer is {}", installer.ok_or("the bundler made no installer")?.display());
    Ok(())
}

fn build(workspace: &Workspace, node: &Node) -> Result {
    tasks::build_window(node)?;
    // A fresh Windows has no Visual C++ runtime.
    tasks::build_release(workspace, &["--config", "target.'cfg(windows)'.rustflags=['-Ctarget-feature=+crt-static']"])
}

/// Under `target/`, so that only those who package download it.
fn install_bundler(workspace: &Workspace, node: &Node) -> Result<PathBuf> {
    let folder = workspace.target.join("tauri-cli");
    fs::create_dir_all(&folder)?;
    let install = "install --prefix . --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error";
    shell::run(node.npm(install).arg(BUNDLER).current_dir(&folder))?;
    Ok(folder.join("node_modules/@tauri-apps/cli/tauri.js"))
}

/// Puts `keylend` and its shell completions where `bundle/tauri.json` looks for them.
fn stage(workspace: &Workspace) -> Result {
    let folder = workspace.root.join("src-tauri/bundle/staged");
    make_empty(&folder)?;
    let keylend = workspace.binary(Profile::Release, "keylend");
    let host = shell::ask(Command::new("rustc").args(["--print", "host-tuple"])).ok_or("rustc did not answer")?;
    fs::copy(&keylend, folder.join(format!("keylend-{host}{}", env::consts::EXE_SUFFIX)))?;

    // Packaging must leave the packager's own state folder alone.
    let home = tempfile::tempdir()?;
    for name in ["bash", "zsh", "fish"] {
        let script = fs::File::create(folder.join(format!("keylend.{name}")))?;
        shell::run(Command::new(&keylend).args(["completions", name]).env("KEYLEND_HOME", home.path()).stdout(script))?;
    }
    Ok(())
}

/// The programs may not start with an older C library than they were linked to. The bundler adds the other libraries.
fn libc_dependency() -> Option<String> {
    let answer = shell::ask(Command::new("getconf").arg("GNU_LIBC_VERSION"))?;
    Some(format!("libc6 (>= {})", answer.strip_prefix("glibc ")?))
}

fn make_empty(folder: &Path) -> Result {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}
