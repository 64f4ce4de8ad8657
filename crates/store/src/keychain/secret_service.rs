//! Linux's keychain. `keyring` would store the same items, but gives no say in how the connection is made.

use std::collections::HashMap;

use keyring::{Error, Result};
use secret_service::blocking::{Item, SecretService};
use secret_service::{EncryptionType, Error as ServiceError};
use zbus::blocking::Connection;

use super::SERVICE;
use super::pieces::Shelf;

const CONTENT_TYPE: &str = "application/octet-stream";

pub(super) struct System;

impl Shelf for System {
    const LONGEST: usize = usize::MAX;

    fn get(&self, key: &str) -> Result<String> {
        let service = connect()?;
        let bytes = find(&service, key)?.next().ok_or(Error::NoEntry)??.get_secret().map_err(explain)?;
        String::from_utf8(bytes).map_err(|error| Error::BadEncoding(error.into_bytes()))
    }

    fn set(&self, key: &str, text: &str) -> Result<()> {
        let service = connect()?;
        if change_each(&service, key, |item| item.set_secret(text.as_bytes(), CONTENT_TYPE))? {
            return Ok(());
        }
        let collection = service.get_default_collection().map_err(explain)?;
        if collection.is_locked().map_err(explain)? {
            collection.unlock().map_err(explain)?;
        }
        let label = format!("keyring:{key}@{SERVICE}");
        collection.create_item(&label, attributes(key), text.as_bytes(), true, CONTENT_TYPE).map(drop).map_err(explain)
    }

    fn remove(&self, key: &str) -> Result<()> {
        change_each(&connect()?, key, |item| item.delete())?.then_some(()).ok_or(Error::NoEntry)
    }
}

/// Made for each use, since a kept one is dead once the keychain has restarted.
fn connect() -> Result<SecretService<'static>> {
    let bus = Connection::session().map_err(|_| Error::NoDefaultStore)?;
    // GNOME Keyring now and then handles a caller's first message before it has noted the caller, and crashes if that
    // message opens a session. This one is harmless, and the caller is known once it has been answered.
    bus.call_method(
        Some("org.freedesktop.secrets"),
        "/org/freedesktop/secrets",
        Some("org.freedesktop.DBus.Properties"),
        "Get",
        &("org.freedesktop.Secret.Service", "Collections"),
    )
    .map_err(|_| Error::NoDefaultStore)?;
    SecretService::connect_with_existing(EncryptionType::Dh, bus).map_err(|_| Error::NoDefaultStore)
}

/// There are several where a person has copied an item. Reaching a locked one has the keychain ask for its password.
fn find<'a>(service: &'a SecretService<'a>, key: &str) -> Result<impl Iterator<Item = Result<Item<'a>>>> {
    let found = service.search_items(attributes(key)).map_err(explain)?;
    let locked = found.locked.into_iter().map(|item| item.unlock().map(|()| item).map_err(explain));
    Ok(found.unlocked.into_iter().map(Ok).chain(locked))
}

/// Every copy, so that none keeps an old secret. Says whether there was any.
fn change_each(
    service: &SecretService<'_>,
    key: &str,
    change: impl Fn(&Item<'_>) -> std::result::Result<(), ServiceError>,
) -> Result<bool> {
    // All are unlocked first, so that a dismissed prompt changes none.
    let items: Vec<_> = find(service, key)?.collect::<Result<_>>()?;
    items.iter().try_for_each(change).map_err(explain)?;
    Ok(!items.is_empty())
}

fn attributes(key: &str) -> HashMap<&str, &str> {
    HashMap::from([("service", SERVICE), ("username", key)])
}

fn explain(error: ServiceError) -> Error {
    match error {
        ServiceError::Locked | ServiceError::NoResult | ServiceError::Prompt => Error::NoStorageAccess(error.into()),
        _ => Error::PlatformFailure(error.into()),
    }
}
