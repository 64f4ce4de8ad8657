//! The system's keychain, the only place where a secret is stored. No call here waits for long.

use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use keyring::Error;
use secrecy::{ExposeSecret, SecretString};

use self::system::System;
use crate::Home;

mod pieces;
#[cfg_attr(target_os = "linux", path = "keychain/secret_service.rs")]
mod system;

const SERVICE: &str = "Keylend";
/// A locked keychain blocks on its own prompt, for as long as nobody answers.
const PATIENCE: Duration = Duration::from_secs(4);
const BUS_VARIABLE: &str = "DBUS_SESSION_BUS_ADDRESS";
const BUS_FILE: &str = "keychain-bus";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeychainError {
    #[error(
        "This computer has no keychain that Keylend can reach, and Keylend keeps secrets nowhere else. \
         Start one, such as GNOME Keyring or KWallet, then try again."
    )]
    Missing,
    #[error("The keychain is locked, or has not been set up. Unlock it, then try again.")]
    Locked,
    #[error("The keychain no longer holds this secret. Sign in again, or give the key again, in the Keylend app.")]
    NoEntry,
    #[error("The keychain could not be used: {0}.")]
    Failed(String),
}

pub fn read(key: &str) -> Result<SecretString, KeychainError> {
    with_keychain(key, |key| pieces::read(&System, key).map(Into::into))
}

pub fn write(home: &Home, key: &str, secret: SecretString) -> Result<(), KeychainError> {
    with_keychain(key, move |key| pieces::write(&System, key, secret.expose_secret()))?;
    let default_bus = || env::var("XDG_RUNTIME_DIR").map(|folder| format!("unix:path={folder}/bus"));
    if let Ok(address) = env::var(BUS_VARIABLE).or_else(|_| default_bus()) {
        let _ = fs::write(home.path().join(BUS_FILE), address);
    }
    Ok(())
}

pub fn delete(key: &str) -> Result<(), KeychainError> {
    with_keychain(key, |key| pieces::delete(&System, key))
        .or_else(|error| if error == KeychainError::NoEntry { Ok(()) } else { Err(error) })
}

/// For async callers, since each call above may block for a few seconds.
pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, KeychainError> + Send + 'static,
) -> Result<T, KeychainError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| KeychainError::Failed(error.to_string()))?
}

/// AI apps strip the variable that says where the keychain is. This is the value that it had when last written to.
pub fn forgotten_bus(home: &Home) -> Option<(&'static str, String)> {
    if !cfg!(target_os = "linux") || env::var_os(BUS_VARIABLE).is_some() {
        return None;
    }
    let address = fs::read_to_string(home.path().join(BUS_FILE)).ok().filter(|address| !address.contains('\0'))?;
    let socket = address.split(',').next().and_then(|first| first.strip_prefix("unix:path="));
    socket.is_none_or(|socket| fs::exists(socket).unwrap_or_default()).then_some((BUS_VARIABLE, address))
}

fn with_keychain<T: Send + 'static>(
    key: &str,
    act: impl FnOnce(&str) -> keyring::Result<T> + Send + 'static,
) -> Result<T, KeychainError> {
    let (key, (done, outcome)) = (key.to_owned(), mpsc::channel());
    let work = move || drop(done.send(act(&key)));
    thread::Builder::new()
        .name("keychain".into())
        .spawn(work)
        .map_err(|error| KeychainError::Failed(error.to_string()))?;
    outcome.recv_timeout(PATIENCE).map_err(|_| KeychainError::Locked)?.map_err(|error| match error {
        Error::NoDefaultStore => KeychainError::Missing,
        Error::NoStorageAccess(_) => KeychainError::Locked,
        Error::NoEntry => KeychainError::NoEntry,
        error => KeychainError::Failed(error.to_string()),
    })
}
