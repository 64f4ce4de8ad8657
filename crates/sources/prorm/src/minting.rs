//! Minting a delegated token without ending another unannounced, and without leaving one that nobody holds.

use std::time::Duration;

use jiff::Timestamp;
use keylend_policy::text::reveal;
use keylend_store::{Loan, State, Turn};

use crate::{Account, Client, Fault, Minted, Order, displaced, loans};

const LONGEST_QUEUE: Duration = Duration::from_secs(20);

/// What to do when the account already has as many live tokens as it may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtLimit {
    Refuse,
    /// The owner has been told which one.
    EndAnother,
}

/// `replaced` is revoked first if the account has no room for both.
pub async fn mint(
    state: &State,
    account: &Account,
    order: &Order,
    replaced: Option<Loan>,
    at_limit: AtLimit,
) -> Result<Minted, Fault> {
    // An AI app may start several servers at once, which would all see the same free place.
    let _turn = Turn::wait(state.home(), "minting", LONGEST_QUEUE).await?.ok_or(Fault::Busy)?;
    // Whatever is owed goes first, so that it doesn't count towards the limit.
    let settled = loans::settle_with(state, account).await;
    let before = account.clients().await?;
    if let Some(ended) = displaced(&before, &[], Timestamp::now()) {
        settled?;
        let makes_room = |loan: &Loan| displaced(&before, &[&loan.remote_id], Timestamp::now()).is_none();
        if let Some(replaced) = replaced.filter(makes_room) {
            account.revoke(&replaced.remote_id).await?;
            loans::forget(state, &replaced).await?;
            return send(state, account, order, &before).await.map_err(|fault| Fault::Unreplaced(fault.into()));
        }
        if at_limit == AtLimit::Refuse {
            return Err(Fault::Full(reveal(ended.text("clientName").unwrap_or_default())));
        }
    }
    send(state, account, order, &before).await
}

/// If the answer is lost, the token that it carried is looked for and called in.
async fn send(state: &State, account: &Account, order: &Order, before: &[Client]) -> Result<Minted, Fault> {
    let fault = match account.mint(order).await {
        Err(fault) if fault.is_inconclusive() => fault,
        outcome => return outcome,
    };
    let Ok(after) = account.clients().await else {
        return Err(Fault::MintUnconfirmed(fault.into(), order.name.clone()));
    };
    let is_orphan = |client: &&Client| {
        before.iter().all(|known| known.id != client.id)
            && !client.is_revoked()
            && client.text("clientName") == Some(&order.name)
            && client.time("lastSeenAt").is_none()
    };
    for orphan in after.iter().filter(is_orphan) {
        loans::call_in(state, &account.key, &orphan.id)?;
    }
    let _ = loans::settle_with(state, account).await;
    Err(fault)
}
