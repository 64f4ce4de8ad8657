//! Finding a database's password, wherever the owner chose to keep it.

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
            let text = read_text(path)
                .map_err(|error| missing(format!("the password's file can't be read: {}.", error.kind())))?;
            text.trim_end_matches(['\r', '\n']).to_owned()
        }
    };
    Ok(Some(password.into()))
}

/// As an editor may have saved it.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    if !file.is_file() || file.len() > LARGEST_FILE {
        return Err(if file.is_file() { io::ErrorKind::FileTooLarge } else { io::ErrorKind::IsADirectory }.into());
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}
