//! Adding and removing the prorm account.

use jiff::Timestamp;
use keylend_policy::text::reveal;
use keylend_policy::{Capabilities, Capability, Verb};
use keylend_prorm::{Account, Addresses, Credential, loans};
use keylend_store::{AccountRecord, SourceKind, SourceRecord, new_id};

use crate::{AccountChoices, AccountView, Owner, Problem, ResourceChoice, ResourceKind, TeamChoice, online};

pub(crate) const NAME: &str = "prorm";

impl Owner {
    pub fn account(&self) -> Result<Option<AccountView>, Problem> {
        let Some((source, record)) = self.account_record()? else { return Ok(None) };
        let held = record.held.unwrap_or(Capabilities::SESSION);
        Ok(Some(AccountView {
            address: record.api,
            delegated: record.delegated,
            is_keylend: record.is_keylend,
            manages_tokens: !record.delegated && held.contains(Capability::McpClients),
            capabilities: held.within(Capabilities::DELEGABLE).into(),
            pending_revocations: self
                .state
                .read(|records| records.due_loans())?
                .iter()
                .filter(|loan| loan.account == source.id)
                .count(),
            name: source.name,
        }))
    }

    /// With no address, it is prorm's own. Adding it again signs in afresh, and keeps every access.
    pub fn add_prorm(
        &self,
        pasted: &str,
        api_url: Option<&str>,
        mcp_url: Option<&str>,
    ) -> Result<AccountView, Problem> {
        let earlier = self.account_record()?;
        let addresses = match (&earlier, api_url.or(mcp_url)) {
            (Some((_, record)), None) => Addresses::new(Some(&record.api), Some(&record.mcp))?,
            _ => Addresses::new(api_url, mcp_url)?,
        };
        let credential = Credential::pasted(pasted, addresses)?;
        let (api, mcp, delegated) =
            (credential.addresses.api_origin(), credential.addresses.mcp_origin(), credential.is_delegated());
        let id = match earlier {
            Some((_, record)) if record.api != api => {
                return Err(Problem::invalid(format!(
                    "A prorm account at {} has been added already. Remove it first.",
                    record.api
                )));
            }
            Some((_, record)) if delegated && !record.delegated => {
                return Err(Problem::invalid(
                    "A delegated token can't replace a sign-in, which is needed to revoke the tokens made from it. Remove the account first.",
                ));
            }
            Some((source, _)) => source.id,
            None if self.state.read(|records| records.sources())?.iter().any(|source| source.is_named(NAME)) => {
                return Err(Problem::invalid(
                    "A database is already named “prorm”. Remove it, and add it under another name.",
                ));
            }
            None => new_id(),
        };

        let account = Account::given(credential);
        let held = online(async {
            let held = account.capabilities().await?;
            if held.is_none() {
                // Any server answers 404, so something else has to show that this one knows the token.
                account.named("databases").await?;
            }
            if !loans::hand_over(&self.state, &account, &id).await? {
                return Err(Problem::invalid(
                    "That token is for another prorm account than the one that was added. Remove that one first, so that its tokens are revoked.",
                ));
            }
            account.credential.store(self.state.home(), &id).await?;
            account.cache_schemas(self.state.home()).await;
            Ok(held)
        })?;
        let kind = SourceKind::Prorm(AccountRecord {
            api,
            mcp,
            delegated,
            is_keylend: account.credential.is_keylends(),
            held,
            signed_in_at: Timestamp::now(),
        });
        let source = SourceRecord::new(id, NAME.into(), kind);
        if let Err(error) = self.state.write(|records| records.add_source(&source)) {
            let _ = online(loans::release(&self.state, &source.id));
            return Err(error.into());
        }
        self.record(Verb::Add, format!("{} to Keylend", source.title()), None);
        let _ = self.settle();
        self.account()?.ok_or_else(no_account)
    }

    pub fn account_choices(&self) -> Result<AccountChoices, Problem> {
        let (source, _) = self.account_record()?.ok_or_else(no_account)?;
        let (databases, stores, teams) = online(async {
            let account = Account::stored(&source.id).await?;
            tokio::try_join!(account.named("databases"), account.named("stores"), account.named("teams"))
        })?;
        let of = |kind, named: Vec<(String, String)>| {
            named.into_iter().map(move |(id, name)| ResourceChoice { kind, id, name: reveal(&name) })
        };
        Ok(AccountChoices {
            resources: of(ResourceKind::Database, databases).chain(of(ResourceKind::Store, stores)).collect(),
            teams: teams.into_iter().map(|(id, name)| TeamChoice { id, name: reveal(&name) }).collect(),
        })
    }

    /// Sends the revocations that services are owed. With none, it touches neither the keychain nor the network.
    pub fn settle(&self) -> Result<(), Problem> {
        self.state.clean_up_children(Timestamp::now())?;
        if self.state.read(|records| records.due_loans())?.is_empty() {
            Ok(())
        } else {
            online(loans::settle(&self.state))
        }
    }

    /// Its credential stays in the keychain for as long as a revocation needs it.
    pub(crate) fn remove_account(&self, source: &SourceRecord) -> Result<(), Problem> {
        self.state
            .write(|records| records.remove_source(&source.id).and_then(|()| records.call_in_loans_from(&source.id)))?;
        if let Err(problem) = self.settle() {
            tracing::warn!("prorm has not been told to revoke its tokens yet, and will be. {problem}");
        }
        online(loans::release(&self.state, &source.id)).map_err(|problem| {
            Problem::failed(format!(
                "The account was removed, but its token is still in the keychain, under “Keylend”. {problem}"
            ))
        })
    }

    pub(crate) fn account_record(&self) -> Result<Option<(SourceRecord, AccountRecord)>, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        Ok(sources.into_iter().find_map(|source| source.account().cloned().map(|record| (source, record))))
    }
}

pub(crate) fn no_account() -> Problem {
    Problem::invalid("No prorm account has been added.")
}
