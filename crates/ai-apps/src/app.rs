//! One AI app: whether it is here, whether it is open, and which file holds its servers.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::machine::{Machine, Os, Override, Place, below};
use crate::processes::{Executable, Running};
use crate::servers::Expansion;
use crate::syntax::Syntax;

#[derive(Debug)]
pub struct AiApp {
    /// Its name on the command line.
    pub id: &'static str,
    pub name: &'static str,
    pub maker: &'static str,
    /// Who receives whatever the app reads.
    pub reader: &'static str,
    /// While open, it saves its settings over any edit.
    pub must_quit: bool,
    /// How to make it see an edit, as a sentence.
    pub to_reload: &'static str,
    /// Strongest first.
    pub(crate) overrides: &'static [Override],
    /// For an app that has had more than one file, those that it may read, in its order.
    pub(crate) candidates: &'static [Place],
    pub(crate) config: Place,
    pub(crate) syntax: Syntax,
    /// The top-level key that holds its MCP servers.
    pub(crate) servers_key: &'static str,
    /// The key below that in which a later generation of the app keeps them.
    pub(crate) inner_key: Option<&'static str>,
    pub(crate) command_key: CommandKey,
    /// What a new entry holds besides the command.
    pub(crate) extras: fn() -> Value,
    pub(crate) expansion: Expansion,
    /// Its servers get its own variables too. Assumed where that is unknown.
    pub(crate) passes_environment: bool,
    /// The top-level key that switches any server's tools on and off.
    pub(crate) tool_switches: Option<&'static str>,
    /// The family name of its MSIX package.
    pub(crate) windows_package: Option<&'static str>,
    /// Where it is installed: these reveal an app that has never been opened.
    pub(crate) programs: &'static [(Os, Place)],
    /// What starts it in a terminal.
    pub(crate) command: Option<&'static str>,
    pub(crate) executables: &'static [Executable],
}

/// How an entry spells its command.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CommandKey {
    /// This key, with `args` beside it.
    Program(&'static str),
    /// `command`, as a list that ends with the arguments.
    Words,
}

impl AiApp {
    /// Whether its settings, its package or its program exists.
    pub fn is_installed(&self, machine: &Machine) -> bool {
        let config = self.config_path(machine);
        config.exists()
            || config.parent().is_some_and(|folder| folder != machine.home && folder.is_dir())
            || self.installed_package(machine).is_some()
            || self.programs.iter().any(|&(os, place)| os == machine.os && machine.locate(place).exists())
            || self.command.is_some_and(|name| machine.has_command(name))
    }

    /// The file that the app reads, which may not exist yet. Ask again before each use: it can move.
    pub fn config_path(&self, machine: &Machine) -> PathBuf {
        let candidates = || self.candidates.iter().map(|&place| machine.locate(place));
        let ordinary = (self.overrides.iter().find_map(|&moved| machine.follow(moved)))
            .or_else(|| candidates().find(|file| file.exists()))
            .or_else(|| candidates().find(|file| file.parent().is_some_and(Path::is_dir)))
            .unwrap_or_else(|| machine.locate(self.config));
        let (Some(package), Place::Settings(path)) = (self.installed_package(machine), self.config) else {
            return ordinary;
        };
        // Windows shows a packaged app its private copy when there is one, and the ordinary file otherwise.
        // Starting a private copy beside an ordinary file would therefore hide the person's servers.
        let private = below(&below(&package, "LocalCache/Roaming"), path);
        if private.exists() || !ordinary.exists() { private } else { ordinary }
    }

    /// Whether this user has the app open, even if only in the tray.
    pub fn is_running(&self, running: &Running) -> bool {
        running.any(|path| self.is_program(Os::CURRENT, path))
    }

    pub(crate) fn is_program(&self, os: Os, path: &Path) -> bool {
        self.executables.iter().any(|executable| executable.matches(os, path))
    }

    fn installed_package(&self, machine: &Machine) -> Option<PathBuf> {
        let family = self.windows_package.filter(|_| machine.os == Os::Windows)?;
        Some(machine.locate(Place::LocalAppData("Packages")).join(family)).filter(|folder| folder.is_dir())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const PACKAGE: &str = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/";
    const PRIVATE: &str =
        "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    const ORDINARY: &str = "AppData/Roaming/Claude/claude_desktop_config.json";

    /// Whether Claude Desktop is installed, and its file, in a home that holds `paths` (a folder ends in `/`).
    fn look(os: Os, paths: &[&str]) -> (bool, PathBuf) {
        let home = tempfile::tempdir().unwrap();
        for path in paths {
            let (folder, file) = path.rsplit_once('/').unwrap();
            fs::create_dir_all(home.path().join(folder)).unwrap();
            if !file.is_empty() {
                fs::write(home.path().join(path), "{}").unwrap();
            }
        }
        let (app, machine) = (crate::find("claude-desktop").unwrap(), Machine::new(os, home.path()));
        (app.is_installed(&machine), app.config_path(&machine).strip_prefix(home.path()).unwrap().to_owned())
    }

    #[test]
    fn every_app_has_its_documented_file_on_every_system() {
        let home = tempfile::tempdir().unwrap();
        let everywhere = |path| [path; 3];
        for (id, paths) in [
            ("claude-code", everywhere(".claude.json")),
            ("cursor", everywhere(".cursor/mcp.json")),
            ("windsurf", everywhere(".codeium/windsurf/mcp_config.json")),
            ("codex", everywhere(".codex/config.toml")),
            ("gemini-cli", everywhere(".gemini/settings.json")),
            ("cline", everywhere(".cline/data/settings/cline_mcp_settings.json")),
            ("lm-studio", everywhere(".lmstudio/mcp.json")),
            ("opencode", everywhere(".config/opencode/opencode.json")),
            (
                "vscode",
                [
                    ".config/Code/User/mcp.json",
                    "Library/Application Support/Code/User/mcp.json",
                    "AppData/Roaming/Code/User/mcp.json",
                ],
            ),
            ("zed", [".config/zed/settings.json", ".config/zed/settings.json", "AppData/Roaming/Zed/settings.json"]),
            (
                "goose",
                [
                    ".config/goose/config.yaml",
                    ".config/goose/config.yaml",
                    "AppData/Roaming/Block/goose/config/config.yaml",
                ],
            ),
        ] {
            for (os, path) in [Os::Linux, Os::Mac, Os::Windows].into_iter().zip(paths) {
                let (app, machine) = (crate::find(id).unwrap(), Machine::new(os, home.path()));
                assert_eq!(app.config_path(&machine), home.path().join(path));
                assert!(!app.is_installed(&machine), "{id}");
            }
        }
    }

    #[test]
    fn an_empty_home_has_no_app_but_a_place_for_its_file() {
        assert_eq!(look(Os::Linux, &[]), (false, ".config/Claude/claude_desktop_config.json".into()));
        assert_eq!(look(Os::Mac, &[]), (false, "Library/Application Support/Claude/claude_desktop_config.json".into()));
        assert_eq!(look(Os::Windows, &[]), (false, ORDINARY.into()));
    }

    #[test]
    fn a_settings_folder_package_or_program_means_installed() {
        for (os, path) in [
            (Os::Linux, ".config/Claude/"),
            (Os::Linux, "usr/bin/claude-desktop"),
            (Os::Mac, "Library/Application Support/Claude/"),
            (Os::Mac, "Applications/Claude.app/"),
            (Os::Windows, "AppData/Roaming/Claude/"),
            (Os::Windows, "AppData/Local/AnthropicClaude/"),
            (Os::Windows, PACKAGE),
        ] {
            assert!(look(os, &[path]).0, "{path}");
        }
    }

    #[test]
    fn claude_code_or_another_systems_folders_do_not_mean_installed() {
        assert!(!look(Os::Linux, &[".claude/", "usr/bin/claude", "Applications/Claude.app/", PACKAGE]).0);
    }

    #[test]
    fn a_packaged_apps_private_copy_wins_over_the_ordinary_file() {
        assert_eq!(look(Os::Windows, &[PRIVATE, ORDINARY]).1, Path::new(PRIVATE));
    }

    #[test]
    fn a_private_copy_is_never_started_beside_an_ordinary_file() {
        assert_eq!(look(Os::Windows, &[PACKAGE, ORDINARY]).1, Path::new(ORDINARY));
    }

    #[test]
    fn a_packaged_app_with_no_file_gets_a_private_one() {
        assert_eq!(look(Os::Windows, &[PACKAGE]).1, Path::new(PRIVATE));
    }
}
