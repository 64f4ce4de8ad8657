//! Finding a database's password, wherever the owner chose to keep it.

use std::borrow::Cow;
use std::path::Path;
use std::{env, fs, io};

use keylend_gate::Failure;
use keylend_store::keychain::{self, KeychainError};
use keylend_store::{Home, Hosted, Password, Tls, new_id};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

const LARGEST_FILE: u64 = 1 << 20;

/// Stored ahead of the password, so that editing the state can't send that elsewhere, or send it less safely.
fn origin(hosted: &Hosted) -> String {
    let Hosted { engine, host, port, tls, .. } = hosted;
    let trust = match tls {
        Tls::Off => "plain",
        Tls::Verified { authority } => authority.as_deref().unwrap_or("verified"),
    };
    format!("{} {host} {port} {}\n", engine.title(), hex::encode(Sha256::digest(trust)))
}

pub(super) fn store(home: &Home, hosted: &Hosted, password: &SecretString) -> Result<Password, KeychainError> {
    let key = new_id();
    keychain::write(home, &key, (origin(hosted) + password.expose_secret()).into())?;
    Ok(Password::Keychain { key })
}

pub(super) fn find(hosted: &Hosted) -> Result<Option<SecretString>, Failure> {
    let missing = |why: String| Failure::new("password_unavailable", format!("{why} Nothing was changed."));
    let password = match &hosted.password {
        Password::None => return Ok(None),
        Password::Keychain { key } => {
            let entry = keychain::read(key).map_err(|error| missing(error.to_string()))?;
            let password = entry.expose_secret().strip_prefix(&origin(hosted)).map(str::to_owned);
            password.ok_or_else(|| missing("the stored password is for another server, so it was not sent.".into()))?
        }
        Password::Variable { name } => env::var(name).map_err(|_| {
            missing(format!("the password is to come from the variable {name}, which is not set for this program."))
        })?,
        Password::File { path } => {
            let bytes = read(path).map_err(|why| missing(format!("the password's file can't be read: {why}.")))?;
            // Spaces are kept, since a password may end in one.
            let line = text_of(&bytes).split(['\r', '\n']).find(|line| !line.trim().is_empty()).map(str::to_owned);
            line.ok_or_else(|| missing("the password's file is empty.".into()))?
        }
    };
    Ok(Some(password.into()))
}

/// A small file that the owner named, or else why it can't be read.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let why = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        kind => kind.to_string(),
    };
    match fs::metadata(path).map_err(why)? {
        file if !file.is_file() => Err("it is not an ordinary file".into()),
        file if file.len() > LARGEST_FILE => Err("it is over 1 MiB".into()),
        _ => fs::read(path).map_err(why),
    }
}

/// As an editor may have saved it.
pub(super) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
