//! The command line, of this process or of a second copy that handed over to it.

use std::ffi::OsString;
use std::path::PathBuf;

pub const USAGE: &str = "\
Usage: keylend-desktop [--background] [--home DIR]

  --background  Start in the tray, without the main window
  --home DIR    Keylend's state folder (default: $KEYLEND_HOME, or ~/.keylend)";

#[derive(Debug, PartialEq, Eq)]
pub enum Invocation {
    Run(Launch),
    Help,
    Version,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub background: bool,
    pub home: Option<PathBuf>,
}

impl Invocation {
    pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, String> {
        let mut arguments = arguments.into_iter().map(Into::into);
        let mut launch = Launch::default();
        while let Some(argument) = arguments.next() {
            match argument.to_str() {
                Some("--background") => launch.background = true,
                Some("--home") => launch.home = Some(arguments.next().ok_or("--home needs a folder.")?.into()),
                Some("--help" | "-h") => return Ok(Self::Help),
                Some("--version" | "-V") => return Ok(Self::Version),
                _ => return Err(format!("Unknown argument: {}", argument.display())),
            }
        }
        Ok(Self::Run(launch))
    }

    pub const fn wants_main_window(&self) -> bool {
        matches!(self, Self::Run(Launch { background: false, .. }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_a_gate_passes() {
        let expected = Launch { background: true, home: Some("/state".into()) };
        assert_eq!(Invocation::parse(["--background", "--home", "/state"]), Ok(Invocation::Run(expected)));
    }

    #[test]
    fn refuses_what_it_does_not_know() {
        assert_eq!(Invocation::parse(["--yes"]), Err("Unknown argument: --yes".into()));
        assert_eq!(Invocation::parse(["--home"]), Err("--home needs a folder.".into()));
    }
}
