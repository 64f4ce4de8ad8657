//! "Disconnect everything": leaving other programs and the keychain as Keylend found them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use keylend_ai_apps::{APPS, AiApp, ConfigFile};
use keylend_policy::text::{counted, reveal};
use keylend_policy::{Token, TokenKind, Verb};
use keylend_store::{Enrolment, Password, SourceRecord, keychain};
use serde::Serialize;
use ts_rs::TS;

use crate::connection::{find_app, this_machine};
use crate::import::require_closed;
use crate::{MoveOutcome, Owner, Problem};

/// In sentences. Doing it again finishes what is `left`.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct Departure {
    pub done: Vec<String>,
    pub left: Vec<String>,
}

impl Departure {
    fn note(&mut self, done: Result<Option<String>, Problem>, left: &str) {
        match done {
            Ok(done) => self.done.extend(done.as_deref().map(reveal)),
            Err(problem) => self.left.push(reveal(&format!("{left} {problem}"))),
        }
    }
}

impl Owner {
    /// Access stops first, whatever else fails. No data and no History is erased.
    pub fn disconnect_everything(&self) -> Result<Departure, Problem> {
        let (tokens, mut departure) = (self.revoke_all()?, Departure::default());
        let live = tokens.iter().filter(|token| token.revoked_at.is_none());
        let (sessions, apps): (Vec<_>, Vec<_>) = live.partition(|token| token.kind.is_session());
        for (ended, noun) in [(apps, "AI app"), (sessions, "sign-in")].iter().filter(|(ended, _)| !ended.is_empty()) {
            departure.done.push(format!("{} lost access.", counted(ended.len() as u64, noun)));
        }
        self.put_everything_back(&mut departure)?;

        let (machine, mut files) = (this_machine()?, BTreeSet::new());
        files.extend(APPS.iter().map(|app| (app.id.to_owned(), app.config_path(&machine))));
        files.extend(tokens.iter().filter_map(|token| match &token.kind {
            TokenKind::App { app, config } => Some((app.clone(), config.clone())),
            _ => None,
        }));
        for (app, path) in files {
            let app = find_app(&app)?;
            departure.note(
                self.clear_entry(app, path, &tokens),
                &format!("Keylend may still be in {}'s settings.", app.name),
            );
        }
        for source in self.state.read(|records| records.sources())? {
            departure.note(
                self.clear_secret(&source),
                &format!("The keychain may still hold the secret of {}.", source.title()),
            );
        }
        for Enrolment { id, url, .. } in self.enrolments()? {
            let left = self.leave(&id).map(|is_known| {
                let advice =
                    if is_known { "" } else { " The server couldn't be told, so ask its owner to revoke this device." };
                Some(format!("This computer is no longer enrolled at {url}.{advice}"))
            });
            departure.note(left, &format!("The keychain may still hold this computer's keys for {url}."));
        }
        if !self
            .settle()
            .is_ok_and(|()| self.state.read(|records| records.due_loans()).is_ok_and(|owed| owed.is_empty()))
        {
            departure.left.push(
                "prorm could not be told to revoke its tokens, so your sign-in stays in the keychain until it can."
                    .into(),
            );
        }
        self.record(Verb::End, "every connection to Keylend".into(), None);
        Ok(departure)
    }

    /// Returns them all, as they were.
    fn revoke_all(&self) -> Result<Vec<Token>, Problem> {
        self.state.write(|records| {
            let tokens = records.tokens()?;
            for token in &tokens {
                records
                    .update_token(&token.id, |token| token.revoke("everything was disconnected", Timestamp::now()))?;
            }
            records.set_all_paused(false)?;
            Ok(tokens)
        })
    }

    fn put_everything_back(&self, departure: &mut Departure) -> Result<(), Problem> {
        let imports = self.state.read(|records| records.imports())?;
        for (app_id, config) in BTreeSet::from_iter(imports.iter().map(|import| (&import.app, &import.config))) {
            let moved = imports.iter().filter(|import| (&import.app, &import.config) == (app_id, config));
            let (app, names) = (find_app(app_id)?.name, Vec::from_iter(moved.map(|import| import.name.clone())));
            match self.put_back(app_id, Some(config.clone()), &names) {
                Ok(outcomes) => outcomes.into_iter().for_each(|server| {
                    let done = match server.outcome {
                        MoveOutcome::Failed { problem } => Err(problem),
                        _ => Ok(Some(format!("“{}” is back in {app}'s settings.", server.name))),
                    };
                    departure
                        .note(done, &format!("“{}” is not back in {app}, and Keylend keeps its copy.", server.name));
                }),
                Err(problem) => departure
                    .note(Err(problem), &format!("{app}'s servers are not back, and Keylend keeps its copies.")),
            }
        }
        Ok(())
    }

    /// An entry for another state folder's access is not ours to take out.
    fn clear_entry(
        &self,
        app: &'static AiApp,
        path: std::path::PathBuf,
        tokens: &[Token],
    ) -> Result<Option<String>, Problem> {
        let was_connected =
            tokens.iter().any(|token| matches!(&token.kind, TokenKind::App { config, .. } if *config == path));
        let file = ConfigFile::new(app, path.clone());
        let entry = file.entry().or_else(|error| if was_connected { Err(error) } else { Ok(None) })?;
        if !entry.is_some_and(|entry| tokens.iter().any(|token| entry.args.contains(&token.id))) {
            return Ok(None);
        }
        require_closed(app, &path)?;
        file.remove_entry(&self.state.home().backups())?;
        Ok(Some(format!("Keylend is out of {}'s settings.", app.name)))
    }

    /// The source goes with its secret, being of no use without it.
    fn clear_secret(&self, source: &SourceRecord) -> Result<Option<String>, Problem> {
        let key = match (source.hosted().map(|hosted| &hosted.password), source.server()) {
            (Some(Password::Keychain { key }), _) => Some(key),
            (_, Some(server)) if server.sealed => Some(&server.launch_id),
            // A revocation that is still owed needs it, so here it is only found to be within reach.
            _ if source.account().is_some() => match keychain::read(&source.id) {
                Ok(_) | Err(keychain::KeychainError::NoEntry) => None,
                Err(error) => return Err(Problem::failed(error)),
            },
            _ => return Ok(None),
        };
        // First, so that a locked keychain leaves the source there to try again by.
        key.map(|key| keychain::delete(key)).transpose().map_err(Problem::failed)?;
        self.remove_source(&source.name)?;
        Ok(Some(format!(
            "{} was removed, with its secret in the keychain.",
            keylend_policy::text::capitalised(&source.title())
        )))
    }
}
