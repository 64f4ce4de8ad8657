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
        let bytes = find(&connect()?, key)?.ok_or(Error::NoEntry)?.get_secret().map_err(explain)?;
        String::from_utf8(bytes).map_err(|error| Error::BadEncoding(error.into_bytes()))
    }

    fn set(&self, key: &str, text: &str) -> Result<()> {
        let service = connect()?;
        if let Some(item) = find(&service, key)? {
            return item.set_secret(text.as_bytes(), CONTENT_TYPE).map_err(explain);
        }
        let collection = service.get_default_collection().map_err(explain)?;
        if collection.is_locked().map_err(explain)? {
            collection.unlock().map_err(explain)?;
        }
        let label = format!("keyring:{key}@{SERVICE}");
        collection.create_item(&label, attributes(key), text.as_bytes(), true, CONTENT_TYPE).map(drop).map_err(explain)
    }

    fn remove(&self, key: &str) -> Result<()> {
        find(&connect()?, key)?.ok_or(Error::NoEntry)?.delete().map_err(explain)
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

/// Has the keychain ask for its password if the item is locked.
fn find<'a>(service: &'a SecretService<'a>, key: &str) -> Result<Option<Item<'a>>> {
    let mut found = service.search_items(attributes(key)).map_err(explain)?;
    let Some(item) = found.unlocked.pop().or_else(|| found.locked.pop()) else { return Ok(None) };
    if item.is_locked().map_err(explain)? {
        item.unlock().map_err(explain)?;
    }
    Ok(Some(item))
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
