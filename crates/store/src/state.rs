//! Tokens, sources and the pause switch, shared by every Keylend process.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Capabilities, Capability, Lifetime, Token, TokenKind};
use parking_lot::Mutex;
use rusqlite::params;

use crate::database::{Database, Log, Survives};
use crate::records::MIGRATIONS;
use crate::{Guard, Home, Loan, Presence, Records, Sighting, SourceRecord, StoreError};

const ENDED_CHILD_KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct State {
    home: Home,
    cache: Mutex<Cache>,
}

struct Cache {
    database: Database,
    revision: u64,
    /// When the last look at the file began.
    checked_at: Option<Instant>,
    views: HashMap<String, Arc<View>>,
    guard: Option<Arc<Guard>>,
}

impl Cache {
    fn catch_up(&mut self, moment: Instant) -> Result<(), StoreError> {
        if self.checked_at <= Some(moment) {
            let (began, revision) = (Instant::now(), self.database.revision()?);
            self.checked_at = Some(began);
            if std::mem::replace(&mut self.revision, revision) != revision {
                self.views.clear();
                self.guard = None;
            }
        }
        Ok(())
    }
}

/// One token and what it reaches, at one moment.
#[derive(Debug)]
pub struct View {
    /// `paused` is also set while every AI app is paused, and `sources` has those that its extras add.
    pub token: Token,
    pub sources: Vec<SourceRecord>,
    pub loan: Option<Loan>,
}

impl State {
    pub fn open(home: &Home) -> Result<Self, StoreError> {
        let mut database = Database::at(home.state_file(), MIGRATIONS, Log::KeptEmpty);
        database.revision()?;
        Ok(Self {
            home: home.clone(),
            cache: Mutex::new(Cache { database, revision: 0, checked_at: None, views: HashMap::new(), guard: None }),
        })
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn revision(&self) -> Result<u64, StoreError> {
        self.cache.lock().database.revision()
    }

    /// Never stale: a cached view is used only once the file is known not to have changed.
    pub fn view(&self, token_id: &str) -> Result<Option<Arc<View>>, StoreError> {
        self.view_since(token_id, Instant::now())
    }

    /// Holds every change made before `moment`. Calls that arrived together can so share one look at the file.
    pub fn view_since(&self, token_id: &str, moment: Instant) -> Result<Option<Arc<View>>, StoreError> {
        let mut cache = self.cache.lock();
        cache.catch_up(moment)?;
        let is_current = |view: &&Arc<View>| view.token.extras.iter().all(|extra| Timestamp::now() <= extra.until);
        if let Some(view) = cache.views.get(token_id).filter(is_current) {
            return Ok(Some(view.clone()));
        }
        let view = read(&mut cache.database, |records| {
            let sources = records.sources()?;
            let Some(token) = records.token(token_id)?.or_else(|| (token_id == Token::GUEST).then(|| guest(&sources)))
            else {
                return Ok::<_, StoreError>(None);
            };
            let loan = records.loan_of(token.kind.issuer().unwrap_or(token_id))?;
            let mut token = records.in_force(token)?;
            token.paused |= records.all_paused()? || (token.kind.is_remote() && records.is_locked_down()?);
            let lent = token
                .extras
                .iter()
                .filter(|extra| extra.wish.adds_source)
                .filter_map(|extra| extra.wish.source.clone());
            token.sources.extend(lent.filter(|id| sources.iter().any(|source| source.id == *id)));
            let sources = sources.into_iter().filter(|source| token.reaches(&source.id)).collect();
            Ok(Some(Arc::new(View { token, sources, loan })))
        })?;
        cache.views.extend(view.clone().map(|view| (token_id.to_owned(), view)));
        Ok(view)
    }

    /// As fresh as [`Self::view_since`].
    pub fn guard_since(&self, moment: Instant) -> Result<Arc<Guard>, StoreError> {
        let mut cache = self.cache.lock();
        cache.catch_up(moment)?;
        if let Some(guard) = &cache.guard {
            return Ok(guard.clone());
        }
        let guard = read(&mut cache.database, |records| records.guard())?;
        Ok(cache.guard.insert(Arc::new(guard)).clone())
    }

    /// Looks at one consistent moment.
    pub fn read<T, E: From<StoreError>>(&self, look: impl FnOnce(&Records<'_>) -> Result<T, E>) -> Result<T, E> {
        read(&mut self.cache.lock().database, look)
    }

    /// Makes all of a change or none, and has it on disk before returning.
    pub fn write<T, E: From<StoreError>>(&self, change: impl FnOnce(&Records<'_>) -> Result<T, E>) -> Result<T, E> {
        let path = self.home.state_file();
        self.cache.lock().database.write(Survives::PowerLoss, |connection| change(&Records { connection, path: &path }))
    }

    pub(crate) fn note(&self, token_id: &str, sighting: Sighting, at: Timestamp) -> Result<(), StoreError> {
        let path = self.home.state_file();
        self.cache.lock().database.write(Survives::Crash, |connection| {
            Records { connection, path: &path }.execute(
                "UPDATE tokens SET last_contact_at = ?2, last_used_at = iif(?3, ?2, last_used_at) WHERE id = ?1",
                params![token_id, at.as_millisecond(), sighting == Sighting::Use],
            )
        })
    }

    /// Revokes the child tokens of processes that were killed, and forgets those, and minted ones, that ended long ago.
    pub fn clean_up_children(&self, now: Timestamp) -> Result<(), StoreError> {
        let is_left_over = |token: &Token| match (&token.kind, token.revoked_at) {
            (TokenKind::Child { process, .. }, None) => !Presence::is_running(&self.home, process),
            (TokenKind::Child { .. } | TokenKind::Minted { .. }, Some(revoked_at)) => {
                now.duration_since(revoked_at) > ENDED_CHILD_KEPT
            }
            _ => false,
        };
        Presence::sweep(&self.home);
        if !self.read(|records| records.tokens())?.iter().any(is_left_over) {
            return Ok(());
        }
        self.write(|records| {
            records.tokens()?.into_iter().filter(is_left_over).try_for_each(|mut token| {
                if token.revoked_at.is_some() {
                    return records.forget_token(&token.id);
                }
                token.revoke("its process ended", now);
                records.save_token(&token)
            })
        })
    }
}

/// Its lifetime never begins, so it never ends.
fn guest(sources: &[SourceRecord]) -> Token {
    let never = Timestamp::MAX.checked_sub(Lifetime::DAY.duration()).unwrap_or(Timestamp::MIN);
    Token {
        capabilities: Capabilities::of(&[Capability::DocsRead]),
        sources: sources.iter().filter(|source| source.is_public()).map(|source| source.id.clone()).collect(),
        ..Token::new(Token::GUEST.into(), "A guest".into(), TokenKind::Guest, Lifetime::DAY, never)
    }
}

fn read<T, E: From<StoreError>>(
    database: &mut Database,
    look: impl FnOnce(&Records<'_>) -> Result<T, E>,
) -> Result<T, E> {
    let path = database.path().to_owned();
    database.read(|connection| {
        let transaction = connection.unchecked_transaction()?;
        Ok(look(&Records { connection: &transaction, path: &path }))
    })?
}
