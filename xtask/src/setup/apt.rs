//! Installing packages on Debian, Ubuntu and their descendants.

use std::path::Path;
use std::process::Command;

use crate::{Result, shell};

pub fn is_available() -> bool {
    Path::new("/etc/debian_version").exists() && shell::is_on_path("apt-get")
}

pub fn install(packages: &[&str]) -> Result {
    let is_root = shell::ask(Command::new("id").arg("-u")).as_deref() == Some("0");
    if !is_root && !shell::is_on_path("sudo") {
        let packages = packages.join(" ");
        return Err(format!("there is no sudo here. As root, run: apt-get update && apt-get install {packages}").into());
    }
    // One unreachable third-party source fails the update, though the packages may well be available.
    if let Err(error) = shell::run(apt_get(is_root).arg("update")) {
        println!("{error}; trying with the package lists that are here.");
    }
    // A freshly started machine is often still busy with its own updates, hence the wait for the lock.
    shell::run(apt_get(is_root).args(["install", "--yes", "-o", "DPkg::Lock::Timeout=300"]).args(packages))
}

fn apt_get(is_root: bool) -> Command {
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    // Set through `env`, because sudo drops the caller's variables.
    command.args((!is_root).then_some("env")).args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
    command
}
