//! Running, testing, showing and timing Keylend.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use crate::bindings::Bindings;
use crate::setup::{self, Node};
use crate::workspace::{Profile, Workspace};
use crate::{Result, shell, tour};

pub fn run(workspace: &Workspace) -> Result {
    if !has_display() {
        println!("There is no display here, so Keylend's window cannot open.");
        println!("Building only the `keylend` command, to show it at work in the terminal.\n");
        setup::for_command_line()?;
        shell::run(&mut workspace.cargo("build --locked --package keylend"))?;
        return tour::perform(&workspace.binary(Profile::Debug, "keylend"));
    }
    let node = setup::for_desktop(workspace)?;
    build_window(&node)?;
    // WebDriver can click a debug build's approval window, so people never get one.
    build_binaries(workspace, Profile::Quick)?;
    shell::run(&mut Command::new(workspace.binary(Profile::Quick, "keylend-desktop")))
}

pub fn test(workspace: &Workspace) -> Result {
    setup::rust_linters(workspace)?;
    let node = setup::for_window_tests(workspace)?;
    setup::database_servers()?;
    build_window(&node)?;
    shell::run(&mut workspace.cargo("fmt --all --check"))?;
    shell::run(&mut workspace.cargo("fmt --manifest-path tests/bench/probe/Cargo.toml --check"))?;
    shell::run(&mut node.npm("run lint"))?;
    shell::run(&mut node.npm("run check"))?;
    shell::run(&mut workspace.cargo("clippy --workspace --all-targets --locked -- -D warnings"))?;

    // With the tests, whose features would otherwise have most of the workspace compiled twice.
    shell::run(&mut workspace.cargo("build --workspace --all-targets --locked"))?;
    let bindings = Bindings::read(&workspace.root.join("ui/src/bindings"))?;
    // The Rust tests start their database servers with Node.js.
    shell::run(node.put_on_path(&mut workspace.cargo("test --workspace --locked")))?;
    bindings.require_unchanged()?;

    run_on_binaries(workspace, Profile::Debug, &mut node.npm("test"))?;
    println!("\nEvery check and test passed.");
    Ok(())
}

/// On debug builds, which check for overflow and which WebDriver can drive.
pub fn soak(workspace: &Workspace) -> Result {
    let node = setup::for_window_tests(workspace)?;
    build_window(&node)?;
    drive_binaries(workspace, Profile::Debug, node.npm("run soak").env("KEYLEND_SOAK", "1"))
}

pub fn demo(workspace: &Workspace, arguments: &[OsString]) -> Result {
    let node = setup::for_window_tests(workspace)?;
    build_window(&node)?;
    drive_binaries(workspace, Profile::Debug, node.npm("run demo --").args(arguments))
}

pub fn bench(workspace: &Workspace, arguments: &[OsString]) -> Result {
    let node = setup::for_window_tests(workspace)?;
    setup::for_comparisons(workspace)?;
    build_window(&node)?;
    drive_binaries(workspace, Profile::Release, node.npm("run bench --").args(arguments))
}

pub fn compare(workspace: &Workspace, arguments: &[OsString]) -> Result {
    let node = setup::for_comparisons(workspace)?;
    shell::run(&mut workspace.cargo("build --release --locked --package keylend"))?;
    let mut script = node.command("node");
    script.arg("tests/bench/compare.mjs").args(arguments).env("CARGO_TARGET_DIR", &workspace.target);
    run_on_binaries(workspace, Profile::Release, &mut script)
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// The desktop crate embeds `ui/dist`. Its build script makes a missing one, but does not notice a stale one.
pub fn build_window(node: &Node) -> Result {
    shell::run(&mut node.npm("run build"))
}

fn build_binaries(workspace: &Workspace, profile: Profile) -> Result {
    shell::run(&mut workspace.cargo(match profile {
        Profile::Debug => "build --workspace --locked",
        Profile::Quick => "build --profile quick --locked --package keylend --package keylend-desktop",
        Profile::Release => return build_release(workspace, &[]),
    }))
}

/// One at a time. Built together they would share their libraries' features, and `layout.ld` would not fit `keylend`.
pub fn build_release(workspace: &Workspace, arguments: &[&str]) -> Result {
    let build =
        |package| shell::run(workspace.cargo("build --release --locked --package").arg(package).args(arguments));
    ["keylend", "keylend-desktop"].into_iter().try_for_each(build)
}

fn drive_binaries(workspace: &Workspace, profile: Profile, script: &mut Command) -> Result {
    build_binaries(workspace, profile)?;
    run_on_binaries(workspace, profile, script)
}

fn run_on_binaries(workspace: &Workspace, profile: Profile, script: &mut Command) -> Result {
    shell::run(script.env("KEYLEND_BIN_DIR", workspace.bin_dir(profile)))
}
