//! A computer's well-known folders as plain data, so every system's path rules can be tested on any system.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Os {
    Linux,
    Mac,
    Windows,
}

impl Os {
    pub(crate) const CURRENT: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Mac
    } else {
        Os::Linux
    };
}

/// A `/`-separated path below one of the well-known folders.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Root(&'static str),
    Home(&'static str),
    /// `$XDG_CONFIG_HOME`, `~/Library/Application Support` or `%APPDATA%`.
    Settings(&'static str),
    /// `$XDG_CONFIG_HOME` or `~/.config`, on every system.
    Xdg(&'static str),
    LocalAppData(&'static str),
    /// On Linux, macOS and Windows.
    Each(&'static [Place; 3]),
}

/// Something with which a person moves an app's settings, and the path below where it points.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Override {
    Variable(&'static str, &'static str),
    /// A file in the home folder that holds a folder's path.
    Pointer(&'static str, &'static str),
}

/// Where one person's programs and settings are kept. Not `Debug`, since variables hold secrets.
#[derive(Clone)]
pub struct Machine {
    pub(crate) os: Os,
    pub(crate) home: PathBuf,
    root: PathBuf,
    variables: HashMap<OsString, OsString>,
}

impl Machine {
    /// This computer, or `None` if the user has no home folder.
    pub fn current() -> Option<Machine> {
        let home = env::home_dir().filter(|home| home.is_absolute())?;
        let machine = Machine { root: PathBuf::from("/"), ..Machine::with_home(&home) };
        Some(env::vars_os().fold(machine, |machine, (name, value)| machine.with_variable(name, value)))
    }

    /// This operating system with no variables and every folder under `home`, even the system-wide ones.
    pub fn with_home(home: &Path) -> Machine {
        Machine::new(Os::CURRENT, home)
    }

    #[must_use]
    pub fn with_variable(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Machine {
        self.variables.insert(self.spelling(name.into()), value.into());
        self
    }

    pub(crate) fn new(os: Os, home: &Path) -> Machine {
        Machine { os, root: home.to_owned(), home: home.to_owned(), variables: HashMap::new() }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsString> {
        self.variables.get(&self.spelling(name.into()))
    }

    pub(crate) fn locate(&self, place: Place) -> PathBuf {
        let under =
            |variable, usual, path| below(&self.folder_in(variable).unwrap_or_else(|| below(&self.home, usual)), path);
        match (place, self.os) {
            (Place::Root(path), _) => below(&self.root, path),
            (Place::Home(path), _) => below(&self.home, path),
            (Place::Xdg(path), _) | (Place::Settings(path), Os::Linux) => under("XDG_CONFIG_HOME", ".config", path),
            (Place::Settings(path), Os::Mac) => below(&below(&self.home, "Library/Application Support"), path),
            (Place::Settings(path), Os::Windows) => under("APPDATA", "AppData/Roaming", path),
            (Place::LocalAppData(path), _) => under("LOCALAPPDATA", "AppData/Local", path),
            (Place::Each([place, _, _]), Os::Linux)
            | (Place::Each([_, place, _]), Os::Mac)
            | (Place::Each([_, _, place]), Os::Windows) => self.locate(*place),
        }
    }

    pub(crate) fn follow(&self, moved: Override) -> Option<PathBuf> {
        match moved {
            Override::Variable(name, path) => Some(below(&self.folder_in(name)?, path)),
            Override::Pointer(file, path) => {
                let text = fs::read_to_string(Some(self.home.join(file)).filter(|file| file.is_file())?).ok()?;
                Some(below(Path::new(text.trim()), path)).filter(|path| path.is_absolute())
            }
        }
    }

    pub(crate) fn has_command(&self, name: &str) -> bool {
        let endings: &[&str] = if self.os == Os::Windows { &["exe", "cmd"] } else { &[""] };
        let mut folders = self.variable("PATH").into_iter().flat_map(env::split_paths);
        folders.any(|folder| endings.iter().any(|ending| folder.join(name).with_extension(ending).is_file()))
    }

    /// An empty or relative value counts as unset, as the XDG specification requires.
    fn folder_in(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    fn spelling(&self, name: OsString) -> OsString {
        if self.os == Os::Windows { name.to_ascii_uppercase() } else { name }
    }
}

/// Joins part by part, so that a path shown to a Windows user has only backslashes.
pub(crate) fn below(folder: &Path, path: &str) -> PathBuf {
    path.split_terminator('/').fold(folder.to_owned(), |joined, part| joined.join(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings_with(os: Os, name: &str, value: &Path) -> PathBuf {
        Machine::new(os, Path::new("home")).with_variable(name, value).locate(Place::Settings("App"))
    }

    #[test]
    fn each_system_follows_only_its_own_variable() {
        let moved = env::temp_dir();
        assert_eq!(settings_with(Os::Linux, "XDG_CONFIG_HOME", &moved), moved.join("App"));
        assert_eq!(settings_with(Os::Windows, "APPDATA", &moved), moved.join("App"));
        assert_eq!(settings_with(Os::Linux, "APPDATA", &moved), Path::new("home/.config/App"));
        assert_eq!(
            settings_with(Os::Mac, "XDG_CONFIG_HOME", &moved),
            Path::new("home/Library/Application Support/App")
        );
    }

    #[test]
    fn an_empty_or_relative_variable_is_ignored() {
        for value in ["", "settings"] {
            assert_eq!(settings_with(Os::Linux, "XDG_CONFIG_HOME", Path::new(value)), Path::new("home/.config/App"));
        }
    }
}
