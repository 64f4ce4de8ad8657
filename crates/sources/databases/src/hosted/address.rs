//! A server's address as the owner gives it: a form's fields, or a URL that fills them.

use std::net::IpAddr;
use std::path::{self, Path, PathBuf};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use keylend_policy::text::is_invisible;
use keylend_store::{Engine, Hosted, Password, Tls};
use percent_encoding::percent_decode_str;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use super::password;

const LONGEST_FIELD: usize = 255;
const LONGEST_URL: usize = 8192;

/// Not `Debug`, so that a password stays out of logs.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Address {
    pub engine: Engine,
    /// A name, an IP address, or the path of a socket.
    pub host: String,
    /// Absent for the engine's usual one.
    pub port: Option<u16>,
    pub user: String,
    pub database: String,
    /// Absent to encrypt unless the server is on this computer. An encrypted connection is always verified.
    pub encrypt: Option<bool>,
    /// Trusted instead of the usual authorities.
    pub ca_file: Option<PathBuf>,
    /// The certificates of a CA file that was given before, which `ca_file` replaces.
    #[serde(default)]
    pub authority: Option<String>,
    pub password: PasswordChoice,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum PasswordChoice {
    /// To be kept in the keychain. Empty for none.
    Typed {
        password: String,
    },
    Variable {
        name: String,
    },
    File {
        path: PathBuf,
    },
}

/// None of these repeats what was given, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error(
        "That is not a database's address. One looks like postgres://user@host:5432/database or \
         mysql://user@host:3306/database. If its password has # / ? or @ in it, leave that out and give it separately."
    )]
    NotAUrl,
    #[error("The {0} is missing.")]
    Missing(&'static str),
    #[error("The {0} is too long, or holds a character that can't be part of one.")]
    Unusable(&'static str),
    #[error("The CA file can't be used: {0}.")]
    Authority(String),
    #[error("A CA file is of no use without encryption. Leave one of the two out.")]
    Contradiction,
}

/// Takes it as providers show it: perhaps in quotes, or after `DATABASE_URL=`, `psql` or `jdbc:`.
pub fn read_url(pasted: &str) -> Result<Address, AddressError> {
    let (before, after) =
        pasted.split_once("://").filter(|_| pasted.len() <= LONGEST_URL).ok_or(AddressError::NotAUrl)?;
    let scheme = before
        .rsplit([' ', '=', '"', '\'', ':', '\n', '\t', '\u{FEFF}'])
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let engine = match scheme.split('+').next() {
        Some("postgres" | "postgresql") => Engine::Postgres,
        Some("mysql" | "mysql2" | "mariadb") => Engine::Mysql,
        _ => return Err(AddressError::NotAUrl),
    };
    let rest = after.trim_end().trim_end_matches(['"', '\'', ';']);
    let url = Url::parse(&format!("db://{rest}")).map_err(|_| AddressError::NotAUrl)?;
    // A password with one of these in it has been taken for something else.
    if url.fragment().is_some() || url.path().contains('@') || url.query_pairs().any(|(key, _)| key.contains('@')) {
        return Err(AddressError::NotAUrl);
    }
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut address = Address {
        engine,
        host: decoded(url.host_str().unwrap_or_default().trim_matches(['[', ']'])),
        port: url.port(),
        user: decoded(url.username()),
        database: decoded(url.path().trim_matches('/')),
        encrypt: None,
        ca_file: None,
        authority: None,
        password: PasswordChoice::Typed { password: decoded(url.password().unwrap_or_default()) },
    };
    for (key, value) in url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('=')) {
        address.take_option(&key.to_ascii_lowercase().replace(['-', '_'], ""), decoded(value))?;
    }
    Ok(address)
}

impl Address {
    /// With no password, if that is in the keychain.
    pub fn of(hosted: &Hosted) -> Self {
        let Hosted { engine, host, port, user, database, tls, password } = hosted.clone();
        let password = match password {
            Password::None | Password::Keychain { .. } => PasswordChoice::Typed { password: String::new() },
            Password::Variable { name } => PasswordChoice::Variable { name },
            Password::File { path } => PasswordChoice::File { path },
        };
        let (encrypt, authority) = match tls {
            Tls::Off => (false, None),
            Tls::Verified { authority } => (true, authority),
        };
        Self {
            engine,
            host,
            port: Some(port),
            user,
            database,
            encrypt: Some(encrypt),
            ca_file: None,
            authority,
            password,
        }
    }

    /// The options that other programs add mean nothing here.
    fn take_option(&mut self, key: &str, value: String) -> Result<(), AddressError> {
        match key {
            "host" | "socket" => self.host = value,
            "port" => self.port = Some(value.parse().map_err(|_| AddressError::Unusable("port"))?),
            "user" => self.user = value,
            "dbname" => self.database = value,
            "password" => self.password = PasswordChoice::Typed { password: value },
            "sslrootcert" | "sslca" if value != "system" => self.ca_file = Some(value.into()),
            "sslmode" | "ssl" | "usessl" => {
                self.encrypt = match value.to_ascii_lowercase().as_str() {
                    "disable" | "disabled" | "false" | "0" => Some(false),
                    "allow" | "prefer" | "preferred" => None,
                    _ => Some(true),
                };
            }
            _ => {}
        }
        Ok(())
    }

    /// Also gives a password that was typed, which is not yet stored anywhere.
    pub(super) fn resolve(&self) -> Result<(Hosted, Option<SecretString>), AddressError> {
        let host = field(self.host.trim().trim_matches(['[', ']']), "server's address")?;
        let is_socket = host.starts_with('/');
        if !is_socket && host.parse::<IpAddr>().is_err() && host.contains([' ', '/', '@', ':', ',']) {
            return Err(AddressError::Unusable("server's address"));
        }
        let is_here = is_socket
            || host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let tls = match (self.encrypt.unwrap_or(!is_here || self.ca_file.is_some()), &self.ca_file) {
            (false, Some(_)) => return Err(AddressError::Contradiction),
            (true, file) if !is_socket => Tls::Verified {
                authority: file.as_deref().map(authority).transpose()?.or_else(|| self.authority.clone()),
            },
            _ => Tls::Off,
        };
        let (password, typed) = match &self.password {
            PasswordChoice::Typed { password } => {
                (Password::None, Some(password.as_str()).filter(|typed| !typed.is_empty()))
            }
            PasswordChoice::Variable { name } if name.contains('=') => {
                return Err(AddressError::Unusable("variable's name"));
            }
            PasswordChoice::Variable { name } => (Password::Variable { name: field(name, "variable's name")? }, None),
            PasswordChoice::File { path } => {
                let path = path::absolute(path).map_err(|_| AddressError::Missing("password's file"))?;
                (Password::File { path }, None)
            }
        };
        let (engine, usual_port) = match self.engine {
            Engine::Postgres => (self.engine, 5432),
            Engine::Mysql => (self.engine, 3306),
            Engine::Sqlite => return Err(AddressError::NotAUrl),
        };
        let (user, database) = (field(&self.user, "user name")?, field(&self.database, "database's name")?);
        Ok((
            Hosted { engine, host, port: self.port.unwrap_or(usual_port), user, database, tls, password },
            typed.map(Into::into),
        ))
    }
}

fn field(text: &str, what: &'static str) -> Result<String, AddressError> {
    match text.trim() {
        "" => Err(AddressError::Missing(what)),
        text if text.len() > LONGEST_FIELD || text.chars().any(is_invisible) => Err(AddressError::Unusable(what)),
        text => Ok(text.to_owned()),
    }
}

/// The certificates are copied, since a downloaded file rarely stays where it is. Nothing else in the file is.
fn authority(file: &Path) -> Result<String, AddressError> {
    let bytes = password::read(file).map_err(AddressError::Authority)?;
    let text = password::text_of(&bytes);
    // Windows and some providers save a lone certificate as bare DER.
    let found = CertificateDer::pem_slice_iter(text.as_bytes()).map_while(Result::ok).chain([bytes.clone().into()]);
    let usable = found.filter(|der| RootCertStore::empty().add(der.clone()).is_ok());
    let certificates: String = usable
        .map(|der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", STANDARD.encode(der)))
        .collect();
    let none = || AddressError::Authority("it holds no certificate, in either PEM or DER form".into());
    Some(certificates).filter(|certificates| !certificates.is_empty()).ok_or_else(none)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_encrypted(place: &str) -> bool {
        let [postgres, mysql] = ["postgres", "mysql"]
            .map(|scheme| read_url(&format!("{scheme}://ana@{place}")).unwrap().resolve().unwrap().0.tls);
        assert!(postgres == mysql);
        postgres != Tls::Off
    }

    #[test]
    fn only_this_computer_is_unencrypted_by_default() {
        for host in ["db.example", "192.0.2.1", "[2001:db8::1]", "localhost.example", "127.0.0.1.example"] {
            assert!(is_encrypted(&format!("{host}/shop")), "{host}");
        }
        for host in ["localhost", "LOCALHOST:1", "127.0.0.2", "[::1]", "%2Frun%2Fdb"] {
            assert!(!is_encrypted(&format!("{host}/shop")), "{host}");
        }
    }

    #[test]
    fn only_a_plain_refusal_turns_encryption_off() {
        for option in ["sslmode=prefer", "sslmode=allow", "sslmode=disabel", "ssl-mode=PREFERRED", "ssl="] {
            assert!(is_encrypted(&format!("db.example/shop?{option}")), "{option}");
        }
        assert!(is_encrypted("localhost/shop?host=db.example"));
        assert!(is_encrypted("localhost/shop?sslmode=require"));
        assert!(!is_encrypted("db.example/shop?sslmode=disable"));
    }
}
