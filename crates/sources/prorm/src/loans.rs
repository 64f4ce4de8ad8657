//! Lending a delegated token to one of Keylend's own tokens, and making sure that the service hears when it ends.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::Capabilities;
use keylend_store::{Loan, State, new_id};

use crate::{Account, AtLimit, Credential, Fault, Minted, Order, mint};

/// Begins the key of an account that was given in the environment. Only a process that has it can settle its loans.
pub(crate) const GIVEN: &str = "given:";

/// Mints a token to replace any that `token_id` has. The caller saves the loan, which makes the earlier one due.
pub async fn lend(
    state: &State,
    account: &Account,
    token_id: &str,
    order: &Order,
    at_limit: AtLimit,
) -> Result<(Loan, Credential), Fault> {
    let earlier = state.read(|records| records.loan_of(token_id))?;
    let Minted { credential, client } = mint(state, account, order, earlier, at_limit).await?;
    let loan = Loan {
        id: new_id(),
        account: account.key.clone(),
        token_id: Some(token_id.into()),
        capabilities: order.capabilities,
        expires_at: client.time("expiresAt").unwrap_or_else(|| in_days(order.days)),
        remote_id: client.id,
    };
    Ok((loan, credential))
}

/// Notes that the service is owed the revocation of any token of this account, made here or not.
pub fn call_in(state: &State, account_key: &str, remote_id: &str) -> Result<Loan, Fault> {
    state.write(|records| {
        let known = records.loans()?.into_iter().find(|loan| loan.remote_id == remote_id);
        let loan = known.map_or_else(
            || Loan {
                id: new_id(),
                account: account_key.into(),
                token_id: None,
                remote_id: remote_id.into(),
                capabilities: Capabilities::NONE,
                expires_at: in_days(keylend_policy::Lifetime::MOST_DAYS),
            },
            |loan| Loan { token_id: None, ..loan },
        );
        records.save_loan(&loan)?;
        Ok(loan)
    })
}

/// Tells the service, and forgets the loan. Returns whether the service knew its token.
pub async fn repay(state: &State, account: &Account, loan: &Loan) -> Result<bool, Fault> {
    let was_known = match Timestamp::now() < loan.expires_at {
        true => account.revoke(&loan.remote_id).await,
        false => Ok(false),
    };
    let was_known = match was_known {
        // Its id was typed, not minted here, and the service says that it is no id at all.
        Err(fault) if loan.capabilities.is_empty() && matches!(fault.status(), Some(400 | 422)) => false,
        was_known => was_known?,
    };
    forget(state, loan).await.map(|()| was_known)
}

/// Sends this account's revocations. One that is refused does not hold up the rest.
pub async fn settle_with(state: &State, account: &Account) -> Result<(), Fault> {
    let mut outcome = Ok(());
    for loan in state.read(|records| records.due_loans())?.iter().filter(|loan| loan.account == account.key) {
        match repay(state, account, loan).await {
            Ok(_) => {}
            Err(fault @ Fault::Refused { .. }) if !fault.is_rejected_credential() => outcome = Err(fault),
            Err(fault) => return Err(fault),
        }
    }
    outcome
}

/// Sends the revocations of every account in the keychain. With none owed, it touches neither that nor the network.
pub async fn settle(state: &State) -> Result<(), Fault> {
    let (mut accounts, mut outcome) = (BTreeSet::new(), Ok(()));
    for loan in state.read(|records| records.due_loans())? {
        if Timestamp::now() >= loan.expires_at {
            forget(state, &loan).await?;
            outcome = outcome.and(release(state, &loan.account).await);
        } else if !loan.account.starts_with(GIVEN) {
            // The token still works at the service, so no copy of it should wait here.
            Credential::erase(&loan.id).await?;
            accounts.insert(loan.account);
        }
    }
    for key in accounts {
        let settled = async {
            settle_with(state, &Account::stored(&key).await?).await?;
            release(state, &key).await
        };
        outcome = outcome.and(settled.await);
    }
    outcome
}

/// Readies the loans for a session that is about to be stored under `key`: it takes over those that a removed account
/// left owed. Returns false, changing nothing, if the loans already under `key` are another account's.
pub async fn hand_over(state: &State, session: &Account, key: &str) -> Result<bool, Fault> {
    let mut loans = state.read(|records| records.loans())?;
    loans.retain(|loan| !loan.account.starts_with(GIVEN) && Timestamp::now() < loan.expires_at);
    let (own, others): (Vec<Loan>, Vec<Loan>) = loans.into_iter().partition(|loan| loan.account == key);
    let own: Vec<Loan> = own.into_iter().filter(|loan| !loan.capabilities.is_empty()).collect();
    if session.credential.is_delegated() || (own.is_empty() && others.is_empty()) {
        return Ok(true);
    }
    let clients = match session.clients().await {
        Err(Fault::Refused { .. }) if own.is_empty() => return Ok(true),
        clients => clients?,
    };
    let is_listed = |loan: &Loan| clients.iter().any(|client| client.id == loan.remote_id);
    if !own.is_empty() && !own.iter().any(is_listed) {
        return Ok(false);
    }
    session.credential.store(state.home(), key).await?;
    for loan in others.into_iter().filter(is_listed) {
        state.write(|records| records.save_loan(&Loan { account: key.into(), ..loan.clone() }))?;
        release(state, &loan.account).await?;
    }
    Ok(true)
}

/// Erases a removed account's credential, once no revocation needs it.
pub async fn release(state: &State, key: &str) -> Result<(), Fault> {
    let is_needed = state.read(|records| {
        Ok::<_, Fault>(
            records.sources()?.iter().any(|source| source.id == key)
                || records.loans()?.iter().any(|loan| loan.account == key),
        )
    })?;
    if is_needed || key.starts_with(GIVEN) { Ok(()) } else { Credential::erase(key).await }
}

/// For a loan whose token no longer works at the service.
pub async fn forget(state: &State, loan: &Loan) -> Result<(), Fault> {
    if !loan.account.starts_with(GIVEN)
        && let Err(fault) = Credential::erase(&loan.id).await
    {
        tracing::warn!("A prorm token that no longer works is still in the keychain. {fault}");
    }
    Ok(state.write(|records| records.forget_loan(&loan.id))?)
}

fn in_days(days: u32) -> Timestamp {
    Timestamp::now().checked_add(SignedDuration::from_hours(i64::from(days) * 24)).unwrap_or(Timestamp::MAX)
}
