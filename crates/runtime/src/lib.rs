//! Builds a gate from the stored sources, for one caller. This is the one place that names every kind of source.

mod borrowing;
mod child;
mod shared;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use borrowing::Borrower;
pub use child::ChildTerms;
use child::Reach;
use jiff::Timestamp;
use keylend_approvals::Window;
use keylend_databases::{DatabaseUpkeep, Databases, backups};
use keylend_documents::Documents;
use keylend_entities::{Entities, Mount};
use keylend_gate::{Gate, Herald, Principal, Routes};
use keylend_oversight::Oversight;
use keylend_policy::text::shorten;
use keylend_policy::{Token, TokenKind, TokenSecret, mask_secrets};
use keylend_prorm::{Account, Credential, Fault, Prorm, loans};
use keylend_servers::Servers;
use keylend_store::{Home, Recorder, State, StoreError};
pub use shared::{Opened, Shared};

/// The calendar is checked often, because a timer stands still while the computer sleeps.
const UPKEEP: Duration = Duration::from_secs(15);
/// An AI app's first requests come before any upkeep.
const HANDSHAKE: Duration = Duration::from_millis(20);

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

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("invalid_token: no access has the id {id:?} in {}. Connect the AI app again in the Keylend app.", home.display())]
    UnknownClient { id: String, home: PathBuf },
    #[error("invalid_token: KEYLEND_TOKEN is not a token that was issued in {}. Copy it again, or make a new one.", .0.display())]
    UnknownSecret(PathBuf),
    #[error("The system has no source of randomness: {0}")]
    Random(String),
    #[error("PRORM_TOKEN can't be used. {0}")]
    Rejected(Fault),
    #[error("--caps runs only on a token that prorm enforces, and none could be made. {0}")]
    NoChild(Fault),
}

pub struct Runtime {
    pub gate: Arc<Gate>,
    pub token: Token,
    /// What to tell whoever started the process.
    pub notice: Option<String>,
    state: Arc<State>,
    recorder: Arc<Recorder>,
    prorm: Arc<Prorm>,
    servers: Arc<Servers>,
    terms: Option<ChildTerms>,
    borrower: Option<Borrower>,
}

/// Every stored source, in the order in which their tools are listed.
pub fn stored_routes(state: &Arc<State>, prorm: Arc<Prorm>) -> (Routes, Arc<Servers>) {
    let herald = Herald::default();
    let servers = Arc::new(Servers::new(state.clone(), herald.clone()));
    let databases =
        Routes::hearing(herald).with(Databases::new(state.clone())).with(DatabaseUpkeep::new(state.clone()));
    let routes = databases
        .with(Oversight::new(state.clone()))
        .with(Entities::stored(state.home()))
        .sharing(prorm)
        .sharing(servers.clone());
    // Last, so that a server's tool which was pinned as `docs_search` keeps that name.
    (routes.with(Documents::new(state.home())), servers)
}

impl Runtime {
    /// `desktop_program` is started when a call needs approval and no window is open. With `only_lists`, no token
    /// is minted at a service.
    pub async fn start(
        home: &Home,
        identity: Identity,
        desktop_program: PathBuf,
        only_lists: bool,
    ) -> Result<Self, StartError> {
        let (state, recorder) = (Arc::new(State::open(home)?), Arc::new(Recorder::new(home)));
        let stands_alone = matches!(identity, Identity::Prorm(..));
        let child = |terms, reach| child::issue(&state, recorder.presence()?, terms, reach, Timestamp::now());
        let mut only = None;
        let (token, terms, account) = match identity {
            Identity::Client(id) => (by_id(&state, &id)?, None, None),
            Identity::Secret(secret) => {
                let token = state.read(|records| records.token_with_secret(secret.hash()))?;
                (token.ok_or_else(|| StartError::UnknownSecret(home.path().into()))?, None, None)
            }
            Identity::Child(terms) => {
                let session = stored_session(&state, terms).await?;
                (
                    child(terms, Reach { stored_sources: true, session: session.is_some(), ..Reach::default() })?,
                    Some(terms),
                    session,
                )
            }
            Identity::Prorm(credential, mut terms) => {
                if credential.is_delegated() {
                    // It is already narrowed, so nothing is taken from it here.
                    terms = require_no_caps(terms).map(|()| ChildTerms::Full)?;
                }
                let reach = Reach { session: !credential.is_delegated(), ..Reach::default() };
                (child(terms, reach)?, Some(terms), Some(Account::given(*credential)))
            }
            Identity::Definitions { mount, name, terms } => {
                let reach = Reach { name, entities: mount.entities().map(Into::into).collect(), ..Reach::default() };
                only = Some(Routes::only(Entities::alone(*mount)));
                (child(terms, reach)?, Some(terms), None)
            }
        };

        let prorm = Arc::new(if stands_alone { Prorm::alone(home) } else { Prorm::stored(home) });
        let (stored, servers) = stored_routes(&state, prorm.clone());
        let routes = if stands_alone { Routes::default().sharing(prorm.clone()) } else { only.unwrap_or(stored) };
        let window = Window::new(home.clone(), desktop_program);
        let gate = Gate::new(state.clone(), recorder.clone(), routes, window, Arc::new(Timestamp::now));
        let gate = Arc::new(gate.map_err(|error| StartError::Random(error.to_string()))?);
        let borrower = account.zip(terms).map(|(account, terms)| Borrower {
            state: state.clone(),
            prorm: prorm.clone(),
            account,
            token: token.clone(),
            terms,
            stands_alone,
            renewing: parking_lot::Mutex::default(),
        });
        let mut runtime = Self {
            gate,
            token,
            notice: terms.map(ChildTerms::notice),
            state,
            recorder,
            prorm,
            servers,
            terms,
            borrower,
        };
        match runtime.reach_account(only_lists).await {
            Ok(()) => Ok(runtime),
            Err(error) => {
                runtime.stop().await;
                Err(error)
            }
        }
    }

    async fn reach_account(&mut self, only_lists: bool) -> Result<(), StartError> {
        let Some(borrower) = &self.borrower else { return Ok(()) };
        self.notice = borrower.begin(only_lists).await?.or(self.notice.take());
        if borrower.stands_alone {
            self.gate.refresh(&Principal { is_test: true, ..Principal::new(&self.token.id) }).await;
            let fault = self.state.view(&self.token.id)?.and_then(|view| self.prorm.fault(&view));
            if let Some(fault) = fault.filter(Fault::is_rejected_credential) {
                return Err(StartError::Rejected(fault));
            }
        }
        Ok(())
    }

    /// Renews this process's tokens, sends revocations that are owed, and sweeps up after killed backups.
    /// It never finishes: run it beside the server.
    pub async fn keep_up(&self) {
        let mut last_fault = None;
        tokio::time::sleep(HANDSHAKE).await;
        loop {
            let fault = self.upkeep().await.err();
            // Asking again would put the keychain's own prompt up again and again.
            let pause = if matches!(fault, Some(Fault::Keychain(_))) { UPKEEP * 20 } else { UPKEEP };
            let fault = fault.map(|fault| fault.to_string());
            if let Some(fault) = fault.as_ref().filter(|_| fault != last_fault) {
                tracing::warn!("keylend mcp: a renewal or a revocation will be tried again. {fault}");
            }
            last_fault = fault;
            tokio::time::sleep(pause).await;
        }
    }

    async fn upkeep(&self) -> Result<(), Fault> {
        // Unreadable state is reported by every call, so it needs no warning here.
        let _ = backups::settle(&self.state);
        if self.terms.is_some_and(ChildTerms::renews) {
            child::renew_if_due(&self.state, &self.token.id, Timestamp::now())?;
        }
        match &self.borrower {
            Some(borrower) => borrower.renew_if_due(Timestamp::now()).await,
            None => loans::settle(&self.state).await,
        }
    }

    pub async fn stop(self) {
        self.gate.withdraw_requests().await;
        if self.terms.is_some() {
            child::end(&self.state, &self.token.id);
        }
        if let Some(borrower) = &self.borrower {
            borrower.end().await;
        }
        self.servers.stop().await;
        self.recorder.close();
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
