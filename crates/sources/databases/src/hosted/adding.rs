//! Trying a server's address, and keeping it only if it works.

use keylend_gate::Failure;
use keylend_policy::checked_name;
use keylend_store::keychain::{self, KeychainError};
use keylend_store::{Engine, Hosted, Password, SourceKind, SourceRecord, State, Tls, new_id};
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

use super::{Address, Freshness, Server, password};
use crate::budget::Budget;
use crate::fault::Fault;
use crate::library::{AddError, Added, free_name, require_free};

const PERHAPS_ONLY_ENCRYPTED: &str = ". If they are right, the server may take only encrypted connections";

/// What kept a server from being added, where another choice in its address may get past that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hindrance {
    NoKeychain,
    /// The server takes only encrypted connections, or may.
    OnlyEncrypted,
    OnlyPlain,
    Untrusted,
}

impl Hindrance {
    pub fn of(error: &AddError) -> Option<Self> {
        match error {
            AddError::NoKeychain => Some(Self::NoKeychain),
            AddError::Refused(Failure::Quoting { message, .. }) if message.ends_with(PERHAPS_ONLY_ENCRYPTED) => {
                Some(Self::OnlyEncrypted)
            }
            AddError::Refused(failure) if Fault::OnlyEncrypted.alone_caused(failure) => Some(Self::OnlyEncrypted),
            AddError::Refused(failure) if Fault::OnlyPlain.alone_caused(failure) => Some(Self::OnlyPlain),
            AddError::Refused(failure) if Fault::Untrusted.alone_caused(failure) => Some(Self::Untrusted),
            _ => None,
        }
    }
}

/// Signs in, and returns how many tables and views can be read.
pub async fn test(address: &Address) -> Result<usize, AddError> {
    let (hosted, typed) = address.resolve()?;
    sign_in(hosted, typed).await
}

async fn sign_in(hosted: Hosted, typed: Option<SecretString>) -> Result<usize, AddError> {
    // MariaDB refuses a connection that should have been encrypted in the words that it has for a wrong password.
    let is_ambiguous = hosted.engine == Engine::Mysql && hosted.tls == Tls::Off && !hosted.host.starts_with('/');
    let explained = |mut failure: Failure| {
        if let Failure::Quoting { message, quote, .. } = &mut failure
            && is_ambiguous
            && quote.contains("(using password:")
        {
            message.push_str(PERHAPS_ONLY_ENCRYPTED);
        }
        AddError::Refused(failure)
    };
    let server = Server::new(hosted, typed);
    let schema = Budget::full(&CancellationToken::new()).allow(server.schema(Freshness::Whole)).await;
    Ok(schema.map_err(explained)?.listed().count())
}

/// Without a name, it takes the database's own. Adding the same one again gives it the new password and encryption.
pub async fn add(state: &State, address: &Address, name: Option<&str>) -> Result<Added, AddError> {
    let name = name.map(checked_name).transpose()?;
    save(state, address, |sources, hosted| {
        let is_same = |other: &Hosted| {
            (other.engine, &other.host, other.port, &other.user, &other.database)
                == (hosted.engine, &hosted.host, hosted.port, &hosted.user, &hosted.database)
        };
        match (sources.iter().find(|source| source.hosted().is_some_and(is_same)), name) {
            (Some(same), Some(name)) if !same.is_named(&name) => Err(AddError::AlreadyAdded(same.name.clone())),
            (Some(same), _) => Ok(Added { source: same.clone(), is_new: false }),
            (None, name) => {
                let wanted = checked_name(&hosted.database).unwrap_or_else(|_| "data".into());
                let name = name.map_or_else(|| Ok(free_name(sources, &wanted)), |name| require_free(sources, name))?;
                Ok(Added {
                    source: SourceRecord::new(new_id(), name, SourceKind::Hosted(hosted.clone().into())),
                    is_new: true,
                })
            }
        }
    })
    .await
}

async fn save(
    state: &State,
    address: &Address,
    choose: impl FnOnce(&[SourceRecord], &Hosted) -> Result<Added, AddError>,
) -> Result<Added, AddError> {
    let (mut hosted, typed) = address.resolve()?;
    sign_in(hosted.clone(), typed.clone()).await?;
    if let Some(typed) = typed {
        hosted.password = password::store(state.home(), &hosted, &typed).map_err(|error| match error {
            KeychainError::Missing => AddError::NoKeychain,
            error => AddError::Keychain(error),
        })?;
    }
    let saved = state.write(|records| {
        let mut added = choose(&records.sources()?, &hosted)?;
        let replaced = added.source.hosted().filter(|_| !added.is_new).map(|earlier| earlier.password.clone());
        added.source.kind = SourceKind::Hosted(hosted.clone().into());
        records.add_source(&added.source)?;
        Ok((added, replaced))
    });
    let unused = saved.as_ref().map_or(Some(&hosted.password), |(_, replaced)| replaced.as_ref());
    if let Some(Password::Keychain { key }) = unused {
        let _ = keychain::delete(key);
    }
    saved.map(|(added, _)| added)
}
