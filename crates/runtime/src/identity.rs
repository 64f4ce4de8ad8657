//! From what a process was started with to the token that it runs on.

use jiff::Timestamp;
use keylend_entities::Mount;
use keylend_policy::text::shorten;
use keylend_policy::{Token, TokenKind, TokenSecret, mask_secrets};
use keylend_prorm::{Account, Credential, Fault};
use keylend_store::{Recorder, State};

use crate::child::{self, Reach};
use crate::routes::Served;
use crate::{ChildTerms, StartError};

/// What a process runs as.
pub enum Identity {
    /// A token's id, as written in an AI app's config.
    Client(String),
    Secret(TokenSecret),
    /// No token was given, so the process makes one for itself.
    Child(ChildTerms),
    /// The same, for this prorm account and no stored source.
    Prorm(Box<Credential>, ChildTerms),
    /// The same, for these definitions and nothing else.
    Definitions {
        mount: Box<Mount>,
        name: Option<String>,
        terms: ChildTerms,
    },
}

pub(crate) struct Resolved {
    pub token: Token,
    /// Only for a token that the process made for itself.
    pub terms: Option<ChildTerms>,
    /// The account from which such a token borrows.
    pub account: Option<Account>,
    pub served: Served,
}

impl Identity {
    /// Finds its token, or makes one.
    pub(crate) async fn resolve(self, state: &State, recorder: &Recorder) -> Result<Resolved, StartError> {
        let existing = |token| Resolved { token, terms: None, account: None, served: Served::Stored };
        let (terms, reach, account, served) = match self {
            Self::Client(id) => return by_id(state, &id).map(existing),
            Self::Secret(secret) => {
                let token = state.read(|records| records.token_with_secret(secret.hash()))?;
                return token.map(existing).ok_or_else(|| StartError::UnknownSecret(state.home().path().into()));
            }
            Self::Child(terms) => {
                let session = stored_session(state, terms).await?;
                let reach = Reach { stored_sources: true, session: session.is_some(), ..Reach::default() };
                (terms, reach, session, Served::Stored)
            }
            Self::Prorm(credential, mut terms) => {
                if credential.is_delegated() {
                    // It is already narrowed, so nothing is taken from it here.
                    terms = require_no_caps(terms).map(|()| ChildTerms::Full)?;
                }
                let reach = Reach { session: !credential.is_delegated(), ..Reach::default() };
                (terms, reach, Some(Account::given(*credential)), Served::Account)
            }
            Self::Definitions { mount, name, terms } => {
                let reach = Reach { name, entities: mount.entities().map(Into::into).collect(), ..Reach::default() };
                (terms, reach, None, Served::Definitions(mount))
            }
        };
        let token = child::issue(state, recorder.presence()?, terms, reach, Timestamp::now())?;
        Ok(Resolved { token, terms: Some(terms), account, served })
    }
}

/// An id is no secret, so it must not stand for another process's token, or for somebody's far away.
fn by_id(state: &State, id: &str) -> Result<Token, StartError> {
    let token = state
        .read(|records| records.token(id))?
        .filter(|token| matches!(token.kind, TokenKind::App { .. } | TokenKind::Pasted));
    token.ok_or_else(|| StartError::UnknownClient {
        id: shorten(&mask_secrets(id), 80),
        home: state.home().path().into(),
    })
}

fn require_no_caps(terms: ChildTerms) -> Result<(), StartError> {
    if matches!(terms, ChildTerms::Narrowed { .. }) { Err(StartError::NoChild(Fault::NeedsSession)) } else { Ok(()) }
}

/// A stored delegated token needs no arranging: the gate narrows it. Nor does a locked keychain cost the databases.
async fn stored_session(state: &State, terms: ChildTerms) -> Result<Option<Account>, StartError> {
    let sources = state.read(|records| records.sources())?;
    let Some((id, account)) = sources.iter().find_map(|source| Some((&source.id, source.account()?))) else {
        return Ok(None);
    };
    if account.delegated {
        return require_no_caps(terms).map(|()| None);
    }
    match Account::stored(id).await {
        Ok(account) => Ok(Some(account)),
        Err(fault) if terms.renews() => {
            tracing::warn!("keylend mcp: running without your prorm account. {fault}");
            Ok(None)
        }
        Err(fault) => Err(StartError::NoChild(fault)),
    }
}
