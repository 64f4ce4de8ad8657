//! The sample files in `tests/fixtures/config`, each against its `expect.json`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Scratch, entry};

#[derive(Deserialize)]
struct Expected {
    client: String,
    file: String,
    outcome: String,
    keeps: Vec<String>,
    why: String,
    link_to: Option<String>,
}

struct Case {
    name: String,
    expected: Expected,
    original: Vec<u8>,
    scratch: Scratch,
}

fn cases(outcome: &str) -> Vec<Case> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/config");
    let folders: Vec<PathBuf> =
        fs::read_dir(fixtures).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert_eq!(folders.len(), 32);
    folders.iter().map(|folder| load(folder)).filter(|case| case.expected.outcome == outcome).collect()
}

fn load(folder: &Path) -> Case {
    let expected: Expected = serde_json::from_slice(&fs::read(folder.join("expect.json")).unwrap()).unwrap();
    let original = fs::read(folder.join(expected.link_to.as_ref().unwrap_or(&expected.file))).unwrap();
    let scratch = Scratch::of(&expected.client, &original);
    #[cfg(unix)]
    if let Some(link_to) = &expected.link_to {
        let target = scratch.path.with_file_name(link_to);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::rename(&scratch.path, target).unwrap();
        std::os::unix::fs::symlink(link_to, &scratch.path).unwrap();
    }
    let name = folder.file_name().unwrap().to_str().unwrap().to_owned();
    Case { name, expected, original, scratch }
}

#[test]
fn other_peoples_files_keep_every_byte_when_our_entry_is_added() {
    let added = cases("added");
    assert_eq!(added.len(), 22);
    for Case { name, expected, original, scratch } in added {
        assert_eq!(scratch.config().entry().unwrap(), None, "{name}");
        let edit = scratch.set(&entry("a"));

        let text = scratch.text();
        assert_eq!(scratch.config().entry().unwrap(), Some(entry("a")), "{name}");
        assert!(!text.starts_with('\u{feff}'), "{name}");
        assert!(!scratch.set(&entry("a")).changed, "{name}");
        for kept in &expected.keeps {
            assert!(text.contains(kept), "{name} lost {kept}");
        }
        let crlf_lines = if original.contains(&b'\r') { text.matches('\n').count() } else { 0 };
        assert_eq!(text.matches("\r\n").count(), crlf_lines, "{name} mixes line ends");
        assert_eq!(scratch.path.is_symlink(), cfg!(unix) && expected.link_to.is_some(), "{name}");
        assert_eq!(fs::read(edit.backup.unwrap()).unwrap(), original, "{name}");
    }
}

#[test]
fn other_peoples_files_keep_every_byte_after_adding_and_removing() {
    for Case { name, original, scratch, .. } in cases("added") {
        scratch.set(&entry("a"));
        scratch.set(&entry("b"));
        assert!(scratch.remove().changed, "{name}");

        assert_eq!(scratch.text(), encoding_rs::UTF_8.decode(&original).0, "{name}");
    }
}

#[test]
fn other_peoples_files_keep_every_byte_when_refused_with_cause_and_line() {
    let refused = cases("refused");
    assert_eq!(refused.len(), 10);
    for Case { name, expected, original, scratch } in refused {
        let cause = match name.split_once("--").unwrap().1 {
            "truncated" => "no closing quote",
            "duplicate-table" => "a second time",
            "servers-array" => "\"mcpServers\" should be a block",
            "comments" => "a comment",
            "duplicate-servers-key" => "\"mcpServers\" appears a second time (first on line 2)",
            "smart-quotes" => "curly quotes",
            "trailing-comma" => "a comma with nothing after it",
            "two-documents" => "a second block",
            "unescaped-backslashes" => "single backslashes",
            _ => panic!("say here which cause {name} should name"),
        };
        let line: usize = expected.why.trim_start_matches("Line ").split(':').next().unwrap().parse().unwrap();

        let error = scratch.refusal();
        let message = error.to_string();
        assert_eq!(error.line(), Some(line), "{name}: {message}");
        assert!(message.contains(cause) && message.contains(&format!("line {line}:")), "{name}: {message}");
        assert_eq!(scratch.config().remove_entry(&scratch.backups).unwrap_err().to_string(), message);
        assert_eq!(fs::read(&scratch.path).unwrap(), original, "{name}");
    }
}
