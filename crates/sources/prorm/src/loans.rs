//! Lending a delegated token to one of Keylend's own tokens, and making sure that the service hears when it ends.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::Capabilities;
use keylend_store::{Loan, State, new_id};

use crate::{Account, Credential, Fault, Minted, Order, displaced};

/// Begins the key of an account that was given in the environment. Only a process that has it can settle its loans.
pub(crate) const GIVEN: &str = "given:";

/// Mints a token to replace any that `token_id` has. The caller saves the loan, which makes the earlier one due.
pub async fn lend(
    state: &State,
    account: &Account,
    token_id: &str,
    order: &Order,
) -> Result<(Loan, Credential), Fault> {
    // Whatever is owed goes first, so that it doesn't count towards the limit.
    let settled = settle_with(state, account).await;
    let earlier = state.read(|records| records.loan_of(token_id))?;
    if (settled.is_err() || earlier.is_some()) && displaced(&account.clients().await?, &[], Timestamp::now()).is_some()
    {
        settled?;
        if let Some(earlier) = earlier {
            account.revoke(&earlier.remote_id).await?;
            forget(state, &earlier).await?;
        }
    }
    let Minted { credential, client } = account.mint(order).await?;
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

/// Sends this account's revocations. One that is refused does not hold up the rest.
pub async fn settle_with(state: &State, account: &Account) -> Result<(), Fault> {
    let mut outcome = Ok(());
    for loan in state.read(|records| records.due_loans())?.iter().filter(|loan| loan.account == account.key) {
        let sent = if Timestamp::now() < loan.expires_at { account.revoke(&loan.remote_id).await } else { Ok(false) };
        match sent {
            Ok(_) => forget(state, loan).await?,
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
