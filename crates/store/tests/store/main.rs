//! State and history on real files, always in a scratch folder.
#![cfg(test)]

mod children;
mod files;
mod history;
mod home;
mod recorder;
mod state;
mod upgrading;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Deed, Lifetime, Preset, Token, TokenKind, Verb};
use keylend_store::{Activity, Entry, Home, Outcome, State};
use tempfile::TempDir;

struct Scratch {
    home: Home,
    folder: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { home: Home::locate(Some(folder.path().join("home"))).unwrap(), folder }
    }

    /// Each has a connection of its own, as another process would.
    fn state(&self) -> State {
        State::open(&self.home).unwrap()
    }

    fn activity(&self) -> Activity {
        Activity::open(&self.home).unwrap()
    }

    /// Oldest first.
    fn history(&self) -> Vec<Entry> {
        self.activity().page(None, u32::MAX, None).unwrap().into_iter().rev().map(|(_, entry)| entry).collect()
    }

    fn objects(&self) -> Vec<String> {
        self.history().into_iter().map(|entry| entry.deed.object).collect()
    }

    /// Looks through the databases and their logs.
    fn holds(&self, bytes: &[u8]) -> bool {
        let files = std::fs::read_dir(self.home.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()));
        files.into_iter().any(|file| file.windows(bytes.len()).any(|window| window == bytes))
    }
}

fn day(number: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000).unwrap() + SignedDuration::from_hours(24 * number)
}

fn token(id: &str) -> Token {
    let token = Token::new(id.into(), "Claude".into(), TokenKind::Pasted, Lifetime::DAY, day(0));
    Token { capabilities: Preset::Read.capabilities(), ..token }
}

fn save(state: &State, token: &Token) {
    state.write(|records| records.save_token(token)).unwrap();
}

fn seen(state: &State, id: &str) -> Option<Token> {
    state.view(id).unwrap().map(|view| view.token.clone())
}

fn entry(object: impl ToString, outcome: Outcome) -> Entry {
    Entry { outcome, ..Entry::by_owner(Deed::new(Verb::Read, object.to_string()), None, day(0)) }
}
