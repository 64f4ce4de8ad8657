//! Filling in the variables in an entry, as its app would.

use std::fs::{self, File};
use std::io::Read;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use serde_json::Value;

use super::Obstacle;
use super::fetched::Fetched;
use crate::Machine;

const MOST_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expansion {
    /// The text as written: no variable or file is looked at.
    Off,
    None,
    /// `${NAME}` and `${NAME:-default}`
    Braced,
    /// Those, and `$NAME`
    Shell,
    /// `${env:NAME}`, `${userHome}`, `${input:id}` and the like
    Editor,
    /// `{env:NAME}` and `{file:path}`
    OpenCode,
    /// Every marked form is noticed, but only the home folder is filled in: pasted text must not read our variables.
    Pasted,
}

#[derive(Clone, Copy)]
pub(crate) struct Expander<'a> {
    pub expansion: Expansion,
    pub machine: &'a Machine,
    /// Of the settings file.
    pub folder: &'a Path,
}

impl Expander<'_> {
    /// `own` is the entry's variables. A server such as `mcp-remote` fills those in by itself.
    pub(crate) fn expand(&self, text: &str, own: Option<&Value>) -> Result<String, Obstacle> {
        self.expand_noting(text, own, &mut Vec::new())
    }

    /// Adds to `fetched` each value that came from a variable or a file, unless it is a path.
    pub(super) fn expand_noting(
        &self,
        text: &str,
        own: Option<&Value>,
        fetched: &mut Vec<Fetched>,
    ) -> Result<String, Obstacle> {
        let (mut done, mut rest, mut found) = (String::new(), text, Vec::new());
        while let Some(first) = rest.chars().next() {
            let (length, value) = self.reference(rest, own)?.unwrap_or((first.len_utf8(), None));
            let (written, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
            done.push_str(value.as_deref().unwrap_or(written));
            found.extend(value.and_then(|value| self.fetched(written, value)));
            rest = after;
        }
        // As in `/home/${USER}/notes`.
        let is_path = || Path::new(&done).is_absolute() && Path::new(&done).exists();
        if !found.is_empty() && !is_path() {
            fetched.append(&mut found);
        }
        Ok(done)
    }

    /// `None` for a path, and for a default, which the settings themselves hold.
    fn fetched(&self, reference: &str, value: String) -> Option<Fetched> {
        // A Base64 key may start with a slash too, but not with a folder that exists.
        let path = Path::new(&value);
        let is_path = path.is_absolute() && path.ancestors().any(|folder| folder.parent().is_some() && folder.exists());
        if value.is_empty() || is_path || path == self.machine.home {
            return None;
        }
        let inside = reference.trim_start_matches(['$', '{']).trim_end_matches('}');
        if inside.starts_with("file:") {
            return Some(Fetched { variable: None, value });
        }
        let name = inside.strip_prefix("env:").unwrap_or(inside).split(":-").next()?;
        (self.variable(name).ok()? == value).then(|| Fetched { variable: Some(name.into()), value })
    }

    pub(super) fn variable(&self, name: &str) -> Result<String, Obstacle> {
        let value = match self.expansion {
            Expansion::Off => return Ok(format!("${name}")),
            Expansion::Pasted if matches!(name, "HOME" | "USERPROFILE") => self.machine.home.to_str(),
            Expansion::Pasted => return Err(Obstacle::Placeholder(format!("a value for {name}"))),
            _ => self.machine.variable(name).and_then(|value| value.to_str()),
        };
        value.map(str::to_owned).ok_or_else(|| Obstacle::Unset(name.into()))
    }

    pub(super) fn with_home(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| path.into(), |below| self.machine.home.join(below))
    }

    pub(super) fn read(&self, path: &Path) -> Result<String, Obstacle> {
        let unreadable = || Obstacle::File(path.display().to_string());
        match self.expansion {
            Expansion::Off => return Ok(String::new()),
            Expansion::Pasted => return Err(Obstacle::Placeholder("settings from a file".into())),
            _ if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= MOST_FILE_BYTES) => {
                return Err(unreadable());
            }
            _ => {}
        }
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_FILE_BYTES).read_to_end(&mut bytes))
            .map_err(|_| unreadable())?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed { Err(unreadable()) } else { Ok(text.into_owned()) }
    }

    /// The length of the reference at the start of `text`, and its value unless it stays as written.
    fn reference(&self, text: &str, own: Option<&Value>) -> Result<Option<(usize, Option<String>)>, Obstacle> {
        use Expansion::{Braced, Editor, OpenCode, Pasted, Shell};
        let enclosed = |opening: &str| {
            let inside = text.strip_prefix(opening)?;
            let inside = inside.get(..inside.bytes().take(512).position(|byte| byte == b'}')?)?;
            Some((opening.len() + inside.len() + 1, inside))
        };
        let found = match (self.expansion, enclosed("${"), enclosed("{")) {
            (Braced | Shell, Some((length, inside)), _) => (length, self.shell(inside, own)?),
            (Editor, Some((length, inside)), _) => (length, self.editor(inside)?),
            (Pasted, Some((length, inside)), _) => {
                (length, self.editor(inside)?.map_or_else(|| self.shell(inside, own), |value| Ok(Some(value)))?)
            }
            (OpenCode | Pasted, _, Some((length, inside)))
                if inside.starts_with("env:") || inside.starts_with("file:") =>
            {
                (length, self.editor(inside)?)
            }
            (Shell, None, _) if text.starts_with('$') => {
                let name = text.split(|c: char| !is_in_name(c)).nth(1).unwrap_or_default();
                // One that is not set stays as it is. Unless it looks like a variable, it is part of a password.
                let is_meant = self.machine.variable(name).is_some() || !name.contains(char::is_lowercase);
                (name.len() + 1, if is_meant { self.shell(name, own)? } else { None })
            }
            _ => return Ok(None),
        };
        Ok(Some(found))
    }

    fn shell(&self, inside: &str, own: Option<&Value>) -> Result<Option<String>, Obstacle> {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        if !is_name(name) {
            return Ok(None);
        }
        match (self.variable(name), default) {
            (Ok(value), Some(default)) if value.is_empty() => Ok(Some(default.into())),
            (Err(_), Some(default)) => Ok(Some(default.into())),
            (Err(_), None) if own.is_some_and(|own| own.get(name).is_some()) => Ok(None),
            (value, _) => value.map(Some),
        }
    }

    fn editor(&self, inside: &str) -> Result<Option<String>, Obstacle> {
        Ok(Some(match inside.split_once(':').unwrap_or((inside, "")) {
            ("env", name) => self.variable(name)?,
            ("file", path) => self.read(&self.folder.join(self.with_home(path)))?.trim().into(),
            ("userHome", _) => self.machine.home.to_string_lossy().into(),
            ("pathSeparator" | "/", _) => MAIN_SEPARATOR_STR.into(),
            ("input" | "command" | "config", _) => return Err(Obstacle::Placeholder(format!("${{{inside}}}"))),
            (name, _) if name.starts_with("workspace") || name == "cwd" => return Err(Obstacle::Project),
            _ => return Ok(None),
        }))
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_name)
}
