//! Making this machine ready. Each command asks for what it needs and no more.

mod apt;
mod needs;
mod node;

use std::process::Command;

use needs::{COMPILER, DESKTOP_LIBRARIES, NPM, Need, WINDOW_TEST_TOOLS};
pub use node::Node;

use crate::workspace::Workspace;
use crate::{Result, shell};

pub fn for_command_line() -> Result {
    provide(Vec::from_iter(COMPILER))
}

pub fn for_desktop(workspace: &Workspace) -> Result<Node> {
    with_node(workspace, &[COMPILER, DESKTOP_LIBRARIES])
}

pub fn for_window_tests(workspace: &Workspace) -> Result<Node> {
    if !cfg!(target_os = "linux") {
        return Err("this command drives the window with Xvfb and WebKitWebDriver, which need Linux".into());
    }
    with_node(workspace, &[COMPILER, DESKTOP_LIBRARIES, WINDOW_TEST_TOOLS])
}

pub fn database_servers() -> Result {
    provide(Vec::from_iter(needs::DATABASE_SERVERS))
}

pub fn for_comparisons(workspace: &Workspace) -> Result<Node> {
    if !cfg!(target_os = "linux") {
        return Err("this command reads each program's memory from /proc, which needs Linux".into());
    }
    with_node(workspace, &[COMPILER, needs::DATABASE_SERVERS, needs::NAMESPACE_TOOLS, needs::COMPARISON_TOOLS])
}

pub fn for_interop(workspace: &Workspace) -> Result<Node> {
    if !cfg!(target_os = "linux") {
        return Err("this command keeps the AI apps offline with a network namespace, which needs Linux".into());
    }
    with_node(workspace, &[COMPILER, needs::NAMESPACE_TOOLS])
}

pub fn for_cross_checks(workspace: &Workspace) -> Result<Node> {
    if !cfg!(target_os = "linux") {
        return Err("this command stands in for macOS and Windows on Linux. Here, run `cargo check`".into());
    }
    // Tauri compiles the Windows icon and manifest even for a check.
    if !shell::is_on_path("llvm-rc") {
        if !apt::is_available() {
            return Err("llvm-rc, a part of LLVM, is missing. Install it and try again".into());
        }
        println!("llvm-rc is missing, and will be installed with apt-get.");
        apt::install(&["llvm"])?;
    }
    with_node(workspace, &[COMPILER])
}

pub fn rust_linters(workspace: &Workspace) -> Result {
    for (component, probe) in [("rustfmt", "fmt --version"), ("clippy", "clippy --version")] {
        if shell::ask(&mut workspace.cargo(probe)).is_none() {
            println!("{component} is missing, and will be installed with rustup.");
            shell::run(Command::new("rustup").args(["component", "add", component]))
                .map_err(|error| format!("{error}. Install {component} for this Rust toolchain and try again"))?;
        }
    }
    Ok(())
}

fn with_node(workspace: &Workspace, groups: &[&'static [Need]]) -> Result<Node> {
    let mut needs: Vec<&Need> = groups.iter().copied().flatten().collect();
    if Node::find(workspace).is_none() {
        needs.push(if apt::is_available() { &NPM } else { &needs::RECENT_NODE });
    }
    provide(needs)?;
    let node = Node::find(workspace).map_or_else(|| Node::install_private(workspace), Ok)?;
    node.install_packages()?;
    Ok(node)
}

fn provide(mut needs: Vec<&Need>) -> Result {
    needs.retain(|need| !need.is_met());
    if needs.is_empty() {
        return Ok(());
    }
    if !apt::is_available() {
        let list: String = needs.iter().map(|need| format!("\n  {}", need.what)).collect();
        return Err(format!("these are missing. Install them and try again:{list}").into());
    }
    println!("These packages are missing, and will be installed with apt-get:");
    for need in &needs {
        println!("  {:<32}{}", need.package, need.what);
    }
    apt::install(&needs.iter().map(|need| need.package).collect::<Vec<_>>())
}
