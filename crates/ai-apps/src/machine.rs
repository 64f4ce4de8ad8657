//! A computer's well-known folders as plain data, so every system's path rules can be tested on any system.

use std::env;
use std::path::{Path, PathBuf};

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
    LocalAppData(&'static str),
}

/// Where one person's programs and settings are kept.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) os: Os,
    root: PathBuf,
    home: PathBuf,
    settings: PathBuf,
    local_app_data: PathBuf,
}

impl Machine {
    /// This computer, or `None` if the user has no home folder.
    pub fn current() -> Option<Machine> {
        let home = env::home_dir().filter(|home| home.is_absolute())?;
        let machine = Machine { root: PathBuf::from("/"), ..Machine::with_home(&home) };
        Some(machine.moved_by(|name| env::var_os(name).map(PathBuf::from)))
    }

    /// This operating system with every folder under `home`, even the system-wide ones: for tests.
    pub fn with_home(home: &Path) -> Machine {
        Machine::new(Os::CURRENT, home)
    }

    pub(crate) fn new(os: Os, home: &Path) -> Machine {
        let settings = match os {
            Os::Linux => ".config",
            Os::Mac => "Library/Application Support",
            Os::Windows => "AppData/Roaming",
        };
        Machine {
            os,
            root: home.to_owned(),
            home: home.to_owned(),
            settings: below(home, settings),
            local_app_data: below(home, "AppData/Local"),
        }
    }

    fn moved_by(self, variable: impl Fn(&str) -> Option<PathBuf>) -> Machine {
        // An empty or relative value counts as unset, as the XDG specification requires.
        let folder = |name, default| variable(name).filter(|path| path.is_absolute()).unwrap_or(default);
        match self.os {
            Os::Linux => Machine { settings: folder("XDG_CONFIG_HOME", self.settings), ..self },
            Os::Mac => self,
            Os::Windows => Machine {
                settings: folder("APPDATA", self.settings),
                local_app_data: folder("LOCALAPPDATA", self.local_app_data),
                ..self
            },
        }
    }

    pub(crate) fn locate(&self, place: Place) -> PathBuf {
        match place {
            Place::Root(path) => below(&self.root, path),
            Place::Home(path) => below(&self.home, path),
            Place::Settings(path) => below(&self.settings, path),
            Place::LocalAppData(path) => below(&self.local_app_data, path),
        }
    }
}

/// Joins part by part, so that a path shown to a Windows user has only backslashes.
pub(crate) fn below(folder: &Path, path: &str) -> PathBuf {
    path.split('/').fold(folder.to_owned(), |joined, part| joined.join(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings_with(os: Os, name: &str, value: &Path) -> PathBuf {
        let machine = Machine::new(os, Path::new("home")).moved_by(|asked| (asked == name).then(|| value.to_owned()));
        machine.locate(Place::Settings("App"))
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
