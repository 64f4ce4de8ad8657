//! Saving access together with the delegated token that it needs at the account.

use jiff::Timestamp;
use keylend_policy::{Capabilities, Lifetime, Token, Verb};
use keylend_prorm::{Account, AtLimit, Fault, Order, loans};
use keylend_store::{AccountRecord, Loan, Records, SourceKind, SourceRecord};

use crate::{Owner, Problem, Resource, access, online};

/// The account from which this token's delegated one is minted, if it needs one.
pub(crate) fn session_of<'a>(token: &Token, sources: &'a [SourceRecord]) -> Option<&'a SourceRecord> {
    let lends = |account: &AccountRecord| {
        !account.delegated && account.held.is_none_or(|held| held.overlaps(token.capabilities))
    };
    sources.iter().find(|source| token.reaches(&source.id) && source.account().is_some_and(lends))
}

impl Owner {
    /// Saves the token's terms, and does `also` in the same transaction. If either fails, what was minted is revoked.
    pub(crate) fn save_lending<T>(
        &self,
        token: &Token,
        also: impl FnOnce(&Records<'_>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        let lent = session_of(token, &sources).map(|source| online(self.lend(source, token))).transpose();
        let saved = lent.or_else(|problem| Err(self.narrow_despite(token, problem)?)).and_then(|loan| {
            let loan = loan.flatten();
            let saved = self.state.write(|records| {
                // The network may have taken seconds, in which the owner paused or removed this access.
                let current =
                    records.token(&token.id)?.map(|_| access::find_unrevoked(records, &token.id)).transpose()?;
                let current = current.as_ref().unwrap_or(token);
                let (paused, last_used_at, last_contact_at) =
                    (current.paused, current.last_used_at, current.last_contact_at);
                let extras = current.within(token).extras;
                records.save_token(&Token { extras, paused, last_used_at, last_contact_at, ..token.clone() })?;
                loan.as_ref().map_or_else(|| records.call_in_loan_of(&token.id), |loan| records.save_loan(loan))?;
                also(records)
            });
            if let (Err(_), Some(loan)) = (&saved, loan) {
                self.owe(loan);
            }
            saved
        });
        let _ = self.settle();
        saved
    }

    /// The gate needs no service to take something away. Returns what to tell the owner.
    fn narrow_despite(&self, wanted: &Token, problem: Problem) -> Result<Problem, Problem> {
        let narrowed = self.state.write(|records| {
            let current = records.token(&wanted.id)?.filter(|current| current.revoked_at.is_none());
            let narrowed = current.and_then(|current| Some(current.within(wanted)).filter(|less| *less != current));
            narrowed.map(|token| records.save_token(&token).map(|()| token)).transpose()
        })?;
        let Some(token) = narrowed else { return Ok(problem) };
        self.record(Verb::Change, format!("what {} can do", token.name), Some(&token));
        Ok(Problem::failed(format!(
            "What you took away applies now. Nothing was added, and its token at prorm was not replaced. {problem}"
        )))
    }

    /// `None` if the account holds none of the token's capabilities.
    async fn lend(&self, source: &SourceRecord, token: &Token) -> Result<Option<Loan>, Fault> {
        let account = Account::stored(&source.id).await?;
        let held = account.capabilities().await?;
        self.note_held(source, held)?;
        let capabilities =
            token.capabilities.within(Capabilities::DELEGABLE).within(held.unwrap_or(Capabilities::DELEGABLE));
        if capabilities.is_empty() {
            return Ok(None);
        }
        let hours_left = token.expires_at().duration_since(Timestamp::now()).as_hours();
        let order = Order {
            name: token.name.clone(),
            label: Some("Keylend".into()),
            capabilities,
            days: (u32::try_from(hours_left / 24).unwrap_or_default() + 1)
                .min(token.lifetime.in_days())
                .min(Lifetime::MOST_DAYS),
            resource: token.lock.as_deref().and_then(Resource::of_lock),
            team: token.team.clone(),
        };
        let (loan, credential) = loans::lend(&self.state, &account, &token.id, &order, AtLimit::EndAnother).await?;
        if let Err(fault) = credential.store(self.state.home(), &loan.id).await {
            self.owe(loan);
            let _ = loans::settle_with(&self.state, &account).await;
            return Err(fault);
        }
        account.cache_schemas(self.state.home()).await;
        Ok(Some(loan))
    }

    fn owe(&self, loan: Loan) {
        if let Err(error) = self.state.write(|records| records.save_loan(&Loan { token_id: None, ..loan })) {
            tracing::error!("A prorm token that was never used has not been revoked. {error}");
        }
    }

    /// An account gains and loses capabilities as its owner's roles change.
    fn note_held(&self, source: &SourceRecord, held: Option<Capabilities>) -> Result<(), Fault> {
        let Some(record) = source.account().filter(|record| record.held != held) else { return Ok(()) };
        let changed =
            SourceRecord { kind: SourceKind::Prorm(AccountRecord { held, ..record.clone() }), ..source.clone() };
        self.state.write(
            |records| if records.sources()?.contains(source) { Ok(records.add_source(&changed)?) } else { Ok(()) },
        )
    }
}
