//! A database on a server, as it is stored.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Engine {
    Sqlite,
    Postgres,
    /// And MariaDB.
    Mysql,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hosted {
    pub engine: Engine,
    /// A name, an IP address, or the absolute path of a socket.
    pub host: String,
    pub port: u16,
    pub user: String,
    pub database: String,
    pub tls: Tls,
    pub password: Password,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Tls {
    Off,
    /// With `authority`, which is PEM, only the certificates in it are trusted.
    Verified {
        authority: Option<String>,
    },
}

/// Where the password is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Password {
    None,
    /// The entry also says which server it may be sent to.
    Keychain {
        key: String,
    },
    Variable {
        name: String,
    },
    File {
        path: PathBuf,
    },
}

impl Engine {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Sqlite => "SQLite",
            Self::Postgres => "PostgreSQL",
            Self::Mysql => "MySQL",
        }
    }
}
