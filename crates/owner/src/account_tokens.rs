//! The delegated tokens of an account, wherever they were made.

use jiff::Timestamp;
use keylend_policy::text::{counted, listed, reveal, shorten};
use keylend_policy::{Capabilities, Lifetime, Preset, Verb, checked_name};
use keylend_prorm::{Account, AtLimit, Client, Credential, Fault, Minted, Order, displaced, loans, mint};
use keylend_store::Loan;

use crate::account::no_account;
use crate::{AccountToken, AccountTokenState, Hosted, Owner, Problem, Terms, online};

/// The account's tokens, our loans and those of them that are due.
type Look = (Vec<Client>, Vec<Loan>, Vec<Loan>);

/// One account's tokens: the stored account's, or those of a session given in the environment.
pub struct AccountDesk<'a> {
    owner: &'a Owner,
    given: Option<Credential>,
}

impl Owner {
    pub fn desk(&self, given: Option<Credential>) -> AccountDesk<'_> {
        AccountDesk { owner: self, given }
    }

    pub fn account_tokens(&self) -> Result<Vec<AccountToken>, Problem> {
        self.desk(None).tokens()
    }

    /// False if the service could not be told. It will be.
    pub fn revoke_account_token(&self, id: &str) -> Result<bool, Problem> {
        Ok(self.desk(None).revoke(id)?.is_none())
    }

    /// The token that a new one would end. `access_id` is access whose own token the new one replaces.
    pub fn displaced_token(&self, access_id: Option<&str>) -> Result<Option<AccountToken>, Problem> {
        if self.account()?.is_none_or(|account| account.delegated) {
            return Ok(None);
        }
        let replaced = access_id.map(|id| self.state.read(|records| records.loan_of(id))).transpose()?.flatten();
        // A replacement makes its own room, and what an edit takes away must not wait for the service.
        self.desk(None).displaced(access_id).or_else(|problem| replaced.map(|_| None).ok_or(problem))
    }

    pub fn create_hosted_token(&self, name: &str, terms: &Terms) -> Result<Hosted, Problem> {
        self.desk(None).create_hosted(name, terms)
    }
}

impl AccountDesk<'_> {
    pub fn tokens(&self) -> Result<Vec<AccountToken>, Problem> {
        let (clients, loans, due) = self.look()?;
        Ok(clients.iter().map(|client| view(client, &loans, &due)).collect())
    }

    pub fn displaced(&self, access_id: Option<&str>) -> Result<Option<AccountToken>, Problem> {
        let (clients, loans, due) = self.look()?;
        let replaced = loans.iter().filter(|loan| loan.token_id.is_some() && loan.token_id.as_deref() == access_id);
        let leaving: Vec<&str> = replaced.chain(&due).map(|loan| loan.remote_id.as_str()).collect();
        Ok(displaced(&clients, &leaving, Timestamp::now()).map(|client| view(client, &loans, &due)))
    }

    /// It stops working here at once. Returns why the service could not be told, if it couldn't.
    pub fn revoke(&self, id: &str) -> Result<Option<Problem>, Problem> {
        let state = &self.owner.state;
        let key = match &self.given {
            Some(credential) if credential.is_delegated() => return Err(Fault::NeedsSession.into()),
            Some(credential) => Account::given(credential.clone()).key,
            None => self.owner.account_record()?.ok_or_else(no_account)?.0.id,
        };
        let unknown = || Problem::invalid("Neither Keylend nor the prorm account has a token with that id.");
        if !Client::could_have_id(id) {
            return Err(unknown());
        }
        let was_ours = state.read(|records| records.loans())?.iter().any(|loan| loan.remote_id == id);
        let loan = loans::call_in(state, &key, id)?;
        let sent = online(async { Ok::<_, Problem>(loans::repay(state, &self.open().await?, &loan).await?) });
        if matches!(sent, Ok(false)) && !was_ours {
            return Err(unknown());
        }
        self.owner.record(Verb::Revoke, format!("the prorm token {}", shorten(id, 40)), None);
        Ok(sent.err())
    }

    /// Its calls go straight to prorm, where no window of ours can ask, so it gets nothing that could destroy.
    pub fn create_hosted(&self, name: &str, terms: &Terms) -> Result<Hosted, Problem> {
        let destructive = Capabilities::of(&terms.capabilities).without(Capabilities::NON_DESTRUCTIVE);
        if !destructive.is_empty() {
            let asked = listed(destructive.iter().map(|capability| capability.id()));
            return Err(Problem::invalid(format!(
                "A hosted assistant bypasses Keylend's approval window, so it can have only non-destructive capabilities, and not {asked}."
            )));
        }
        self.create(name, terms)
    }

    /// The token is returned this once, and is not kept.
    pub fn create(&self, name: &str, terms: &Terms) -> Result<Hosted, Problem> {
        let mut order = Order {
            name: checked_name(name)?,
            label: None,
            capabilities: Capabilities::of(&terms.capabilities).delegated()?,
            days: Lifetime::days(terms.days)?.in_days(),
            resource: terms.account_lock.clone(),
            team: terms.team.clone(),
        };
        let Minted { credential, client } = online(async {
            let account = self.open().await?;
            // A quick pick means as much of it as the account holds.
            if Preset::matching(order.capabilities).is_some()
                && let Some(held) = account.capabilities().await?
            {
                order.capabilities = order.capabilities.within(held).delegated()?;
            }
            Ok::<_, Problem>(mint(&self.owner.state, &account, &order, None, AtLimit::EndAnother).await?)
        })?;
        self.owner.record(
            Verb::Give,
            format!("{} a prorm token for {}", order.name, counted(order.days.into(), "day")),
            None,
        );

        let name = if credential.is_keylends() { "keylend" } else { "prorm" };
        Ok(Hosted { record: client.json, ..Hosted::at(&credential.addresses.mcp_origin(), name, credential.expose()) })
    }

    async fn open(&self) -> Result<Account, Problem> {
        let account = match &self.given {
            Some(credential) => Account::given(credential.clone()),
            None => Account::stored(&self.owner.account_record()?.ok_or_else(no_account)?.0.id).await?,
        };
        if account.credential.is_delegated() { Err(Fault::NeedsSession.into()) } else { Ok(account) }
    }

    /// A loan that has ended there ends here too.
    fn look(&self) -> Result<Look, Problem> {
        let state = &self.owner.state;
        state.clean_up_children(Timestamp::now())?;
        online(async {
            let account = self.open().await?;
            let _ = loans::settle_with(state, &account).await;
            let clients = account.clients().await?;
            let (all, due) = state.read(|records| Ok::<_, Problem>((records.loans()?, records.due_loans()?)))?;
            for loan in all
                .iter()
                .filter(|loan| clients.iter().any(|client| client.id == loan.remote_id && client.is_revoked()))
            {
                loans::forget(state, loan).await?;
            }
            Ok::<_, Problem>((clients, all, due))
        })
    }
}

fn view(client: &Client, loans: &[Loan], due: &[Loan]) -> AccountToken {
    let shown = |key| client.text(key).map(|text| reveal(&shorten(text, 120)));
    let is_its = |loan: &&Loan| loan.remote_id == client.id;
    let capabilities = client.json.get("caps").and_then(|caps| caps.as_array()).into_iter().flatten();
    AccountToken {
        id: client.id.clone(),
        name: shown("clientName").unwrap_or_default(),
        label: shown("label"),
        capabilities: capabilities.filter_map(|id| id.as_str().map(reveal)).collect(),
        resource: client.resource(),
        state: match (client.is_revoked(), client.is_live(Timestamp::now()), due.iter().find(is_its)) {
            (true, ..) => AccountTokenState::Revoked,
            (_, false, _) => AccountTokenState::Expired,
            (_, _, Some(_)) => AccountTokenState::Revoking,
            (_, _, None) => AccountTokenState::Live,
        },
        created_at: client.time("createdAt"),
        expires_at: client.time("expiresAt"),
        last_used_at: client.time("lastSeenAt"),
        revoked_reason: shown("revokedReason"),
        access_id: loans.iter().find(is_its).and_then(|loan| loan.token_id.clone()),
        record: client.json.clone(),
    }
}
