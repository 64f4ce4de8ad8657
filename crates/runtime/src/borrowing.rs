//! How a server with no token of its own comes by one at prorm: minted from a session, renewed, and given back.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Capabilities, Token};
use keylend_prorm::{Account, AtLimit, Fault, Grant, Order, Prorm, displaced, loans};
use keylend_store::State;
use parking_lot::Mutex;

use crate::{ChildTerms, Purpose, StartError};

/// A day's token is replaced after 20 hours.
const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_hours(4);

pub(crate) struct Borrower {
    pub state: Arc<State>,
    pub prorm: Arc<Prorm>,
    pub account: Account,
    pub token: Token,
    pub terms: ChildTerms,
    /// Its credential came from the environment, and there is nothing else to serve.
    pub stands_alone: bool,
    /// What a renewal that has begun is for. At the limit, the loan that would say so is revoked first.
    pub renewing: Mutex<Option<Capabilities>>,
}

impl Borrower {
    /// Returns what to say about it, where that differs from the usual.
    pub async fn begin(&self, purpose: Purpose) -> Result<Option<String>, StartError> {
        let session = || self.account.credential.clone();
        if self.account.credential.is_delegated() {
            self.prorm.grant(Grant::Delegated { credential: session(), capabilities: None });
            return Ok(Some("running on the delegated token in PRORM_TOKEN, as it is.".into()));
        }
        // Until there is something narrower to use, and for good if there never is.
        self.prorm.grant(Grant::NarrowedHere(session()));
        match self.terms {
            ChildTerms::Full => self.prorm.grant(Grant::WholeSession(session())),
            _ if purpose == Purpose::ListTools => {}
            ChildTerms::Narrowed { capabilities, .. } => {
                if let Some(name) = self.displaced_name().await.map_err(StartError::NoChild)? {
                    tracing::warn!("keylend mcp: the account has five live tokens, so this one ends “{name}”.");
                }
                self.borrow(capabilities).await.map_err(StartError::NoChild)?;
            }
            ChildTerms::NonDestructive | ChildTerms::Data => return self.borrow_or_narrow().await.map(Some),
        }
        Ok(None)
    }

    async fn borrow_or_narrow(&self) -> Result<String, StartError> {
        let why_not = match self.account.capabilities().await {
            Err(fault) if fault.is_rejected_credential() && self.stands_alone => {
                return Err(StartError::Rejected(fault));
            }
            Err(fault) => fault.to_string(),
            Ok(None) => "This API has no /me/capabilities.".into(),
            Ok(Some(held)) => {
                let capabilities = held.within(Capabilities::NON_DESTRUCTIVE);
                match self.borrow(capabilities).await {
                    Ok(()) => return Ok(ChildTerms::narrowed_notice(capabilities)),
                    Err(fault) if fault.status() == Some(404) => {
                        "This API has no narrowed MCP sessions (/security/mcp/clients).".into()
                    }
                    Err(fault) => fault.to_string(),
                }
            }
        };
        Ok(format!(
            "no child token was made. {why_not} Running on your session narrowed here to its non-destructive \
             capabilities (enforced by this process, not the API; destructive tools are not offered). \
             --caps insists on a token that the API enforces; --full gives everything."
        ))
    }

    async fn displaced_name(&self) -> Result<Option<String>, Fault> {
        let _ = loans::settle_with(&self.state, &self.account).await;
        let clients = self.account.clients().await?;
        let ended = displaced(&clients, &[], Timestamp::now());
        Ok(ended.map(|client| keylend_policy::text::reveal(client.text("clientName").unwrap_or_default())))
    }

    /// The secret stays in memory. Only the token's id is saved, so that it can be revoked even after a kill.
    async fn borrow(&self, capabilities: Capabilities) -> Result<(), Fault> {
        let (label, at_limit) = match self.terms.renews() {
            true => ("keylend mcp (default: non-destructive)", AtLimit::Refuse),
            false => ("keylend mcp --caps", AtLimit::EndAnother),
        };
        let order = Order {
            name: self.token.name.clone(),
            label: Some(label.into()),
            capabilities,
            days: 1,
            resource: None,
            team: None,
        };
        let (loan, credential) = loans::lend(&self.state, &self.account, &self.token.id, &order, at_limit).await?;
        if let Err(error) = self.state.write(|records| records.save_loan(&loan)) {
            return self.account.revoke(&loan.remote_id).await.and(Err(error.into()));
        }
        self.prorm.grant(Grant::Delegated { credential, capabilities: Some(capabilities) });
        // The schemas can only be had with the session, which the gate is about to lose sight of.
        self.account.cache_schemas(self.state.home()).await;
        Ok(())
    }

    /// A renewal that fails leaves the old token in use until it expires, and never the session.
    pub async fn renew_if_due(&self, now: Timestamp) -> Result<(), Fault> {
        let view =
            self.state.view(&self.token.id)?.filter(|view| view.token.revoked_at.is_none() && self.terms.renews());
        let due = view.and_then(|view| match &view.loan {
            Some(loan) => (loan.expires_at.duration_since(now) <= RENEWAL_MARGIN).then_some(loan.capabilities),
            None => *self.renewing.lock(),
        });
        if let Some(capabilities) = due {
            let held = self.account.capabilities().await?.unwrap_or(capabilities);
            let renewed = self.borrow(capabilities.within(held)).await;
            let mut renewing = self.renewing.lock();
            match renewed {
                Ok(()) => *renewing = None,
                Err(Fault::Unreplaced(_)) => *renewing = Some(capabilities),
                Err(_) => {}
            }
            renewed?;
        }
        loans::settle_with(&self.state, &self.account).await
    }

    /// For once the process's own token has been revoked.
    pub async fn end(&self) {
        if let Err(fault) = loans::settle_with(&self.state, &self.account).await {
            let owed = self.state.read(|records| records.due_loans()).unwrap_or_default();
            for loan in owed.iter().filter(|loan| loan.account == self.account.key) {
                tracing::warn!(
                    "keylend mcp: a prorm token was not revoked. {fault} To end it, run: keylend mcp clients revoke {}",
                    loan.remote_id
                );
            }
        }
    }
}
