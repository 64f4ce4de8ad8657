//! Type-checking the macOS and Windows code on Linux. Nothing is linked or run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use crate::workspace::Workspace;
use crate::{Result, setup, shell, tasks};

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// The first for which conda-forge has both standard libraries.
const CONDA_RUST: &str = "1.96.0";

/// Leaves an empty archive, because build scripts copy theirs for Windows.
const ARCHIVER: &str = r#"for word; do case "$word" in *.a) : > "${word#-out:}" ;; esac; done"#;

pub fn run(workspace: &Workspace) -> Result {
    tasks::build_window(&setup::for_cross_checks(workspace)?)?;
    let folder = workspace.target.join("cross");
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(toolchain(&folder)?.into_iter().chain(env::split_paths(&inherited)))?;
    let mut command = Command::new("cargo");
    command.current_dir(&workspace.root).env("PATH", path).env("CARGO_TARGET_DIR", &folder);
    command.args(["check", "--locked", "--keep-going", "--package", "keylend", "--package", "keylend-desktop"]);
    // There are no C headers for these systems here, and a check needs no compiled C.
    command.env("LIBSQLITE3_SYS_USE_PKG_CONFIG", "1");
    let archiver = folder.join("archiver.sh");
    fs::create_dir_all(&folder)?;
    fs::write(&archiver, ARCHIVER)?;
    command.env("TARGET_CC", "true").env("TARGET_AR", format!("sh {}", archiver.display()));
    for target in TARGETS {
        command.args(["--target", target]);
    }
    shell::run(&mut command)
}

/// The folder of a Rust that has both targets, or `None` if the usual one has them.
fn toolchain(folder: &Path) -> Result<Option<PathBuf>> {
    let prefix = folder.join(format!("rust-{CONDA_RUST}"));
    if !TARGETS.iter().all(|target| prefix.join("lib/rustlib").join(target).exists()) {
        let Err(error) = shell::run(Command::new("rustup").args(["target", "add"]).args(TARGETS)) else {
            return Ok(None);
        };
        if !shell::is_on_path("micromamba") {
            return Err(format!("{error}. Install rustup or micromamba, to fetch Rust for those systems").into());
        }
        println!("{error}; Rust {CONDA_RUST} from conda-forge will be put in {}.", prefix.display());
        let packages = iter::once("rust".into()).chain(TARGETS.map(|target| format!("rust-std-{target}")));
        shell::run(
            Command::new("micromamba")
                .args(["create", "--yes", "--channel", "conda-forge", "--prefix"])
                .arg(&prefix)
                .args(packages.map(|package| format!("{package}={CONDA_RUST}"))),
        )?;
    }
    Ok(Some(prefix.join("bin")))
}
