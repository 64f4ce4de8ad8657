//! The token that a server started with none makes for itself. It lasts only as long as that process.

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Capabilities, Capability, Lifetime, Token, TokenKind};
use keylend_store::{Presence, State, StoreError, new_id};

const RENEWED_AFTER: SignedDuration = SignedDuration::from_hours(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChildTerms {
    NonDestructive,
    Narrowed {
        capabilities: Capabilities,
        lifetime: Lifetime,
    },
    Full,
    /// Reads and writes, for `--definition`.
    Data,
}

impl ChildTerms {
    pub(crate) const fn renews(self) -> bool {
        !matches!(self, Self::Narrowed { .. })
    }

    pub(crate) fn notice(self) -> String {
        match self {
            Self::NonDestructive => Self::narrowed_notice(Capabilities::NON_DESTRUCTIVE),
            Self::Narrowed { capabilities, lifetime } => {
                format!("running on a narrowed session ({capabilities}) for {} h.", lifetime.in_hours())
            }
            Self::Data => {
                "serving these definitions alone. A step that overwrites, is final or needs a human asks you in the \
                Keylend window."
                    .into()
            }
            Self::Full => "warning: --full gives this AI app every capability that you hold. \
                Deleting and overwriting still ask you in the Keylend window."
                .into(),
        }
    }

    pub(crate) fn narrowed_notice(capabilities: Capabilities) -> String {
        format!(
            "running on a narrowed session (non-destructive: {} capabilities). --full for everything.",
            capabilities.iter().count()
        )
    }
}

/// What a child reaches.
#[derive(Default)]
pub(crate) struct Reach {
    pub stored_sources: bool,
    /// An account's own session is among them.
    pub session: bool,
    /// Served from a store of its own.
    pub entities: Vec<String>,
    /// What the owner calls the AI app that uses those.
    pub name: Option<String>,
}

pub(crate) fn issue(
    state: &State,
    process: &Presence,
    terms: ChildTerms,
    reach: Reach,
    now: Timestamp,
) -> Result<Token, StoreError> {
    state.clean_up_children(now)?;
    let kind = TokenKind::Child {
        process: process.id().to_owned(),
        whole_session: reach.session && terms == ChildTerms::Full,
        entities: reach.entities,
    };
    let (capabilities, lifetime) = match terms {
        ChildTerms::NonDestructive => (Capabilities::NON_DESTRUCTIVE, Lifetime::DAY),
        ChildTerms::Narrowed { capabilities, lifetime } => (capabilities, lifetime),
        ChildTerms::Data => (Capabilities::of(&[Capability::DataRead, Capability::DataWrite]), Lifetime::DAY),
        ChildTerms::Full => (kind.ceiling(), Lifetime::DAY),
    };
    let host: String = gethostname::gethostname().to_string_lossy().chars().take(60).collect();
    state.write(|records| {
        let sources = records.sources()?.into_iter().map(|source| source.id).filter(|_| reach.stored_sources).collect();
        let token = Token {
            capabilities,
            sources,
            ..Token::new(new_id(), reach.name.unwrap_or_else(|| format!("keylend mcp ({host})")), kind, lifetime, now)
        };
        records.save_token(&token).map(|()| token)
    })
}

/// A token that the owner has revoked stays revoked.
pub(crate) fn renew_if_due(state: &State, token_id: &str, now: Timestamp) -> Result<(), StoreError> {
    let is_due =
        |token: &Token| token.revoked_at.is_none() && now.duration_since(token.renewed_at).abs() >= RENEWED_AFTER;
    if !state.view(token_id)?.is_some_and(|view| is_due(&view.token)) {
        return Ok(());
    }
    state.write(|records| records.update_token(token_id, |token| token.renewed_at = now))
}

pub(crate) fn end(state: &State, token_id: &str) {
    let revoke = |token: &mut Token| token.revoke("its process ended", Timestamp::now());
    if let Err(error) = state.write(|records| records.update_token(token_id, revoke)) {
        tracing::warn!("{error} To end this session's token, run: keylend mcp clients revoke {token_id}");
    }
}

#[cfg(test)]
mod tests {
    use keylend_policy::Standing;
    use keylend_store::Home;

    use super::*;

    #[test]
    fn a_child_is_renewed_every_twenty_hours_until_it_is_revoked() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let (state, process) = (State::open(&home).unwrap(), Presence::announce(&home).unwrap());
        let hour = |hours: i64| Timestamp::from_second(1_800_000_000 + hours * 3600).unwrap();
        let id = issue(
            &state,
            &process,
            ChildTerms::NonDestructive,
            Reach { stored_sources: true, ..Reach::default() },
            hour(0),
        )
        .unwrap()
        .id;
        let after_check = |hours| {
            renew_if_due(&state, &id, hour(hours)).unwrap();
            state.view(&id).unwrap().unwrap().token.clone()
        };

        assert_eq!(after_check(19).expires_at(), hour(24));
        assert_eq!(after_check(20).expires_at(), hour(44));
        assert_eq!(after_check(39).expires_at(), hour(44));
        assert_eq!(after_check(40).expires_at(), hour(64));
        end(&state, &id);
        assert_eq!(after_check(61).standing(hour(61)), Standing::Revoked);
    }
}
