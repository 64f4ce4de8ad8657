//! The path of `keylend` that goes into an AI app's settings. It must still be right after an update or a restart.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Problem;

/// Windows starts no longer path without the `\\?\` prefix.
const MAX_PATH: usize = 260;

/// `program` is where the system says that `keylend` is, and `system` is one of `std::env::consts::OS`'s names.
pub(crate) fn lasting_path(program: &Path, system: &str) -> Result<PathBuf, Problem> {
    match system {
        "macos" => on_macos(program),
        "windows" => Ok(on_windows(program)),
        _ => Ok(on_linux(program)),
    }
}

/// Once an update has replaced a running program, the kernel adds " (deleted)" to its name.
fn on_linux(program: &Path) -> PathBuf {
    let former = program.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
    former.filter(|_| !program.exists()).map_or(program, Path::new).to_owned()
}

fn on_macos(program: &Path) -> Result<PathBuf, Problem> {
    // macOS names the link through which a program was started, and `keylend-desktop` is not beside that.
    let program = dunce::canonicalize(program).unwrap_or_else(|_| program.to_owned());
    if program.ancestors().any(|folder| is_translocation(folder) || is_disk_image(folder)) {
        return Err(Problem::invalid(
            "Move Keylend to Applications first, then open it from there. \
             It is running from a temporary place, where an AI app would not find it again.",
        ));
    }
    Ok(program)
}

/// Gatekeeper runs a downloaded app that was never moved from a random folder, which goes when the app quits.
fn is_translocation(folder: &Path) -> bool {
    folder.ends_with("AppTranslocation")
}

/// Other drives are in `Volumes` too, and are a fair place to keep an app. Ours has the link to drag Keylend onto.
fn is_disk_image(folder: &Path) -> bool {
    folder.parent().and_then(Path::file_name) == Some(OsStr::new("Volumes")) && folder.join("Applications").is_symlink()
}

/// Windows repeats the spelling with which a program was started, and the same place must not look like a move.
fn on_windows(program: &Path) -> PathBuf {
    let is_plain = |path: &&str| path.get(1..3) == Some(r":\") && path.len() < MAX_PATH;
    let plain = program.to_str().and_then(|path| path.strip_prefix(r"\\?\")).filter(is_plain);
    plain.map_or(program, Path::new).to_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    const IN_APP: &str = "Keylend.app/Contents/MacOS/keylend";

    fn file(disk: &TempDir, path: &str) -> PathBuf {
        let path = dunce::canonicalize(disk.path()).unwrap().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        path
    }

    fn assert_refused(program: &Path) {
        let message = lasting_path(program, "macos").unwrap_err().to_string();
        assert!(message.starts_with("Move Keylend to Applications first"), "{message}");
    }

    #[test]
    fn a_program_replaced_on_linux_is_named_by_its_replacement() {
        let disk = TempDir::new().unwrap();
        let program = file(&disk, "usr/bin/keylend");
        assert_eq!(lasting_path(&program, "linux").unwrap(), program);
        assert_eq!(lasting_path(&program.with_file_name("keylend (deleted)"), "linux").unwrap(), program);

        let really_so_named = file(&disk, "old/keylend (deleted)");
        assert_eq!(lasting_path(&really_so_named, "linux").unwrap(), really_so_named);
    }

    #[test]
    fn a_mac_app_may_be_kept_on_any_real_drive() {
        let disk = TempDir::new().unwrap();
        for folder in ["Applications", "Users/ann/Applications", "Volumes/Work", "Volumes/Work/Applications"] {
            let program = file(&disk, &format!("{folder}/{IN_APP}"));
            assert_eq!(lasting_path(&program, "macos").unwrap(), program);
        }
    }

    #[test]
    fn a_translocated_mac_app_is_refused() {
        let disk = TempDir::new().unwrap();
        assert_refused(&file(&disk, &format!("private/var/folders/x1/T/AppTranslocation/0A1B-2C3D/d/{IN_APP}")));
    }

    #[cfg(unix)]
    #[test]
    fn a_mac_app_still_on_its_disk_image_is_refused() {
        let disk = TempDir::new().unwrap();
        let program = file(&disk, &format!("Volumes/Keylend 1/{IN_APP}"));
        std::os::unix::fs::symlink("/Applications", disk.path().join("Volumes/Keylend 1/Applications")).unwrap();
        assert_refused(&program);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_on_a_mac_is_followed_into_the_app() {
        let disk = TempDir::new().unwrap();
        let (program, link) = (file(&disk, &format!("Applications/{IN_APP}")), disk.path().join("keylend"));
        std::os::unix::fs::symlink(&program, &link).unwrap();
        assert_eq!(lasting_path(&link, "macos").unwrap(), program);
    }

    #[test]
    fn a_windows_path_keeps_its_prefix_only_where_it_needs_it() {
        let lasting = |path: &str| lasting_path(Path::new(path), "windows").unwrap().into_os_string();
        let plain = r"C:\Users\Zoë Ng\AppData\Local\Keylend\keylend.exe";
        assert_eq!(lasting(plain), plain);
        assert_eq!(lasting(&format!(r"\\?\{plain}")), plain);
        for path in [r"\\?\UNC\office\apps\keylend.exe", &format!(r"\\?\C:\{}keylend.exe", r"folder\".repeat(40))] {
            assert_eq!(lasting(path), path);
        }
    }
}
