//! Where programs are. AI apps pass on a bare `PATH`, without the folders that hold `npx` and `uvx`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

const SHARED: &[&str] =
    &["/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin", "/bin", "/snap/bin"];
const IN_HOME: &[&str] = &[
    ".local/bin",
    ".cargo/bin",
    ".volta/bin",
    ".bun/bin",
    ".deno/bin",
    ".docker/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/fnm/aliases/default/bin",
    "Library/Application Support/fnm/aliases/default/bin",
    "AppData/Roaming/npm",
    "AppData/Local/Microsoft/WinGet/Links",
    "scoop/shims",
];

/// `first`, then this process's own, then the places where installers put things.
pub(crate) fn folders(first: impl IntoIterator<Item = OsString>) -> Vec<PathBuf> {
    let given: Vec<OsString> = first.into_iter().chain(env::var_os("PATH")).collect();
    let home = env::home_dir().unwrap_or_default();
    let usual = (newest_nvm_node(&home).into_iter())
        .chain(IN_HOME.iter().map(|folder| home.join(folder)))
        .chain(env::var_os("PROGRAMFILES").map(|folder| Path::new(&folder).join("nodejs")))
        .chain(SHARED.iter().map(PathBuf::from))
        .filter(|folder| folder.is_dir());
    let mut seen = HashSet::new();
    // A relative folder would mean whichever project the AI app has open.
    given
        .iter()
        .flat_map(env::split_paths)
        .chain(usual)
        .filter(|it| it.is_absolute() && seen.insert(it.clone()))
        .collect()
}

fn newest_nvm_node(home: &Path) -> Option<PathBuf> {
    let number = |entry: &fs::DirEntry| -> Vec<u32> {
        entry.file_name().to_string_lossy().split(['v', '.']).filter_map(|part| part.parse().ok()).collect()
    };
    Some(fs::read_dir(home.join(".nvm/versions/node")).ok()?.flatten().max_by_key(number)?.path().join("bin"))
}
