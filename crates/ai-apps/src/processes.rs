//! Recognising apps among the running processes.

use std::path::{Path, PathBuf};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::APPS;
use crate::machine::Os;

/// How an app's own process is recognised: any part of its path, since the rest often holds a version number, and
/// its name without `.exe`, or `*`. Windows paths are compared in lower case, with `/`.
#[derive(Debug)]
pub(crate) enum Executable {
    On(Os, &'static str, &'static str),
    Anywhere(&'static str, &'static str),
}

impl Executable {
    pub(crate) fn matches(&self, os: Os, path: &Path) -> bool {
        let (folder, name) = match *self {
            Self::On(only, ..) if only != os => return false,
            Self::On(_, folder, name) | Self::Anywhere(folder, name) => (folder, name),
        };
        let path = path.to_string_lossy();
        let path = match os {
            Os::Windows => path.replace('\\', "/").to_lowercase().into(),
            Os::Linux | Os::Mac => path,
        };
        path.contains(folder) && (name == "*" || path.trim_end_matches(".exe").rsplit('/').next() == Some(name))
    }
}

/// The AI apps' programs that this user had running at one moment.
pub struct Running(Vec<PathBuf>);

impl Running {
    /// One look at the process table, for all the apps.
    pub fn now() -> Self {
        Self::among(|path| APPS.iter().any(|app| app.is_program(Os::CURRENT, path)))
    }

    pub(crate) fn any(&self, is_wanted: impl Fn(&Path) -> bool) -> bool {
        self.0.iter().any(|path| is_wanted(path))
    }

    fn among(is_wanted: impl Fn(&Path) -> bool) -> Self {
        let Ok(mut system) = System::new() else { return Self(Vec::new()) };
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, false, nothing.with_exe(UpdateKind::Always));

        // The window polls this, so owners and arguments are looked up for the likely ones alone.
        let this_process = Pid::from_u32(std::process::id());
        let is_likely = |process: &&Process| {
            process.pid() == this_process || process.exe().is_some_and(|path| is_node(path) || is_wanted(path))
        };
        let likely: Vec<Pid> = system.processes().values().filter(is_likely).map(Process::pid).collect();
        let details = nothing.with_user(UpdateKind::Always).with_cmd(UpdateKind::Always);
        let details = details.with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&likely), true, details);

        let user = system.process(this_process).map(Process::user_id);
        let own = likely.iter().filter_map(|&pid| system.process(pid)).filter(|found| Some(found.user_id()) == user);
        Self(own.filter(|found| !has_another_home(found)).filter_map(program).filter(|path| is_wanted(path)).collect())
    }
}

/// Such a process reads other settings. A sandboxed app's home is inside ours.
fn has_another_home(process: &Process) -> bool {
    let theirs = process.environ().iter().find_map(|variable| variable.to_str()?.strip_prefix("HOME="));
    theirs.zip(std::env::var_os("HOME")).is_some_and(|(theirs, ours)| !Path::new(theirs).starts_with(ours))
}

fn is_node(path: &Path) -> bool {
    path.file_stem().is_some_and(|name| name == "node")
}

/// For Node.js, the script that it runs.
fn program(process: &Process) -> Option<PathBuf> {
    match process.exe()? {
        path if is_node(path) => {
            process.cmd().iter().skip(1).find(|word| !word.as_encoded_bytes().starts_with(b"-")).map(PathBuf::from)
        }
        path => Some(path.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_claude_desktop(os: Os, path: &str) -> bool {
        crate::find("claude-desktop").unwrap().is_program(os, Path::new(path))
    }

    #[test]
    fn claude_desktop_is_recognised_on_every_system() {
        for (os, path) in [
            (Os::Linux, "/usr/lib/claude-desktop/claude-desktop"),
            (Os::Linux, "/usr/lib/claude-desktop/node_modules/electron/dist/electron"),
            (Os::Mac, "/Applications/Claude.app/Contents/MacOS/Claude"),
            (Os::Windows, r"C:\Program Files\WindowsApps\Claude_1.2.0.0_x64__pzs8sxrjxfjjc\app\Claude.exe"),
            (Os::Windows, r"C:\Users\Ada\AppData\Local\AnthropicClaude\app-1.2.0\claude.exe"),
        ] {
            assert!(is_claude_desktop(os, path), "{path}");
        }
    }

    #[test]
    fn claude_code_is_not_mistaken_for_claude_desktop() {
        for (os, path) in [
            (Os::Linux, "/home/ada/.local/bin/claude"),
            (Os::Linux, "/home/ada/.config/Claude/claude-code/2.1.0/claude"),
            (Os::Linux, "/home/ada/claude-desktop/claude"),
            (Os::Mac, "/opt/homebrew/bin/claude"),
            (Os::Mac, "/Users/ada/claude-code/2.1.0/claude.app/Contents/MacOS/claude"),
            (Os::Windows, r"C:\Users\Ada\.local\bin\claude.exe"),
            (Os::Windows, r"C:\Users\Ada\AppData\Local\Packages\Claude_pzs8sxrjxfjjc\claude-code\claude.exe"),
        ] {
            assert!(!is_claude_desktop(os, path), "{path}");
        }
    }

    #[test]
    fn a_running_program_is_found_and_an_absent_one_is_not() {
        let this_test = std::env::current_exe().unwrap();
        assert!(!Running::among(|path| path.file_name() == this_test.file_name()).0.is_empty());
        assert!(Running::among(|path| path.ends_with("no-such-program")).0.is_empty());
    }

    #[test]
    fn each_program_is_taken_for_one_app() {
        for (id, os, path) in [
            ("claude-code", Os::Linux, "/home/ada/.local/share/claude/versions/2.1.358"),
            ("claude-code", Os::Windows, r"C:\Users\Ada\.local\bin\claude.exe"),
            ("cursor", Os::Mac, "/Applications/Cursor.app/Contents/MacOS/Cursor"),
            ("vscode", Os::Linux, "/usr/share/code/code"),
            ("vscode", Os::Windows, r"C:\Program Files\Microsoft VS Code\Code.exe"),
            ("zed", Os::Linux, "/home/ada/.local/zed.app/libexec/zed-editor"),
            ("gemini-cli", Os::Mac, "/opt/homebrew/bin/gemini"),
            ("lm-studio", Os::Windows, r"C:\Program Files\LM Studio\LM Studio.exe"),
        ] {
            let found: Vec<_> =
                APPS.iter().filter(|app| app.is_program(os, Path::new(path))).map(|app| app.id).collect();
            assert_eq!(found, [id], "{path}");
        }
    }
}
