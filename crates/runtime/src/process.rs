//! The gate of a process that serves one token, from its start to its end.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use keylend_approvals::Window;
use keylend_databases::backups;
use keylend_gate::{Gate, Principal};
use keylend_policy::Token;
use keylend_prorm::{Fault, Prorm, loans};
use keylend_servers::Servers;
use keylend_store::{Home, Recorder, State};

use crate::borrowing::Borrower;
use crate::identity::Resolved;
use crate::routes::Served;
use crate::{ChildTerms, Identity, StartError, child};

/// The calendar is checked often, because a timer stands still while the computer sleeps.
const UPKEEP: Duration = Duration::from_secs(15);
/// An AI app's first requests come before any upkeep.
const HANDSHAKE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Serve,
    /// Nothing will be called, so no token is minted at a service.
    ListTools,
}

pub struct Runtime {
    pub gate: Arc<Gate>,
    pub token: Token,
    /// What to tell whoever started the process.
    pub notice: Option<String>,
    state: Arc<State>,
    recorder: Arc<Recorder>,
    prorm: Arc<Prorm>,
    servers: Option<Arc<Servers>>,
    terms: Option<ChildTerms>,
    borrower: Option<Borrower>,
}

impl Runtime {
    /// `desktop_program` is started when a call needs approval and no window is open.
    pub async fn start(
        home: &Home,
        identity: Identity,
        desktop_program: PathBuf,
        purpose: Purpose,
    ) -> Result<Self, StartError> {
        let (state, recorder) = (Arc::new(State::open(home)?), Arc::new(Recorder::new(home)));
        let Resolved { token, terms, account, served } = identity.resolve(&state, &recorder).await?;
        let stands_alone = matches!(served, Served::Account);
        let prorm = Arc::new(if stands_alone { Prorm::alone(home) } else { Prorm::stored(home) });
        let (routes, servers) = served.routes(&state, prorm.clone());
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
        match runtime.reach_account(purpose).await {
            Ok(()) => Ok(runtime),
            Err(error) => {
                runtime.stop().await;
                Err(error)
            }
        }
    }

    async fn reach_account(&mut self, purpose: Purpose) -> Result<(), StartError> {
        let Some(borrower) = &self.borrower else { return Ok(()) };
        self.notice = borrower.begin(purpose).await?.or(self.notice.take());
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
        if let Some(servers) = &self.servers {
            servers.stop().await;
        }
        self.recorder.close();
    }
}
