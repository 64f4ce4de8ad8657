//! Recognising an app among the running processes.

use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::machine::Os;

/// How an app's own process is recognised. For Windows, write it in lower case with `/`.
#[derive(Debug)]
pub(crate) struct Executable {
    pub os: Os,
    /// Any part of the path: the rest often holds a version number.
    pub folder: &'static str,
    pub name: &'static str,
}

impl Executable {
    pub(crate) fn matches(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        let path = match self.os {
            Os::Windows => path.replace('\\', "/").to_lowercase().into(),
            Os::Linux | Os::Mac => path,
        };
        path.contains(self.folder) && path.rsplit('/').next() == Some(self.name)
    }
}

/// Whether this user is running a program that `is_wanted` accepts.
pub(crate) fn any_running(is_wanted: impl Fn(&Path) -> bool) -> bool {
    let Ok(mut system) = System::new() else { return false };
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, nothing.with_exe(UpdateKind::Always));
    let matching = system.processes().values().filter(|process| process.exe().is_some_and(&is_wanted));
    let found: Vec<Pid> = matching.map(|process| process.pid()).collect();
    if found.is_empty() {
        return false;
    }

    // The window polls this, so owners are looked up for the matches alone.
    let this_process = Pid::from_u32(std::process::id());
    let mut asked = found.clone();
    if !asked.contains(&this_process) {
        asked.push(this_process);
    }
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&asked), true, nothing.with_user(UpdateKind::Always));
    let owner = |pid| system.process(pid).map(|process| process.user_id());
    found.into_iter().any(|pid| owner(pid) == owner(this_process))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_claude_desktop(os: Os, path: &str) -> bool {
        let executables = crate::find("claude-desktop").unwrap().executables;
        executables.iter().any(|executable| executable.os == os && executable.matches(Path::new(path)))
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
        assert!(any_running(|path| path.file_name() == this_test.file_name()));
        assert!(!any_running(|path| path.ends_with("no-such-program")));
    }
}
