//! What can go wrong in any engine, as something that a model can act on or pass to the owner.

use std::io;

use keylend_gate::Failure;
use keylend_policy::text::shorten;

const LONGEST_QUOTE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Duplicate,
    Reference,
    MissingValue,
    Rule,
    BadValue,
    Timeout,
    Busy,
    ReadOnly,
    DiskFull,
    Forbidden,
    SignIn,
    NoDatabase,
    Unreachable,
    Untrusted,
    /// The server offers no encryption.
    OnlyPlain,
    OnlyEncrypted,
    /// In how the database itself is defined.
    Definition,
    Other,
}

impl Fault {
    const fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Duplicate => ("constraint_failed", "another row already has that value"),
            Self::Reference => ("constraint_failed", "this would leave a row referring to one that doesn't exist"),
            Self::MissingValue => ("constraint_failed", "a column that needs a value would have none"),
            Self::Rule => ("constraint_failed", "one of the database's own rules forbids this"),
            Self::BadValue => ("invalid_value", "a value doesn't fit its column"),
            Self::Timeout => ("timeout", "the query took too long. Narrow it with \"where\", or join fewer tables"),
            Self::Busy => {
                ("database_busy", "another program has this database locked. Try again, or ask the owner to close it")
            }
            Self::ReadOnly => ("database_read_only", "the database is read-only"),
            Self::DiskFull => ("disk_full", "the disk is full"),
            Self::Forbidden => ("database_forbidden", "the user that Keylend signs in as isn't allowed to do this"),
            Self::SignIn => (
                "database_sign_in",
                "the server didn't accept the user name and password. The owner can give them again in the Keylend app",
            ),
            Self::NoDatabase => ("database_missing", "the server has no database of that name"),
            Self::Unreachable => {
                ("database_unreachable", "the database's server can't be reached. It may be stopped or restarting")
            }
            Self::Untrusted => (
                "database_untrusted",
                "no verified, encrypted connection could be made, so the password was not sent. \
                 The server may need a CA file from its provider",
            ),
            Self::OnlyPlain => {
                ("database_untrusted", "the server doesn't offer encryption, so the password was not sent")
            }
            Self::OnlyEncrypted => (
                "database_sign_in",
                "the server refused this user, and may take only encrypted connections. \
                 The owner can add it again with encryption on",
            ),
            Self::Definition => {
                ("query_failed", "the fault is in how this database is defined, so trying again won't help")
            }
            Self::Other => ("query_failed", "the database refused this"),
        }
    }

    pub fn quoting(self, quote: impl AsRef<str>) -> Failure {
        let (code, message) = self.words();
        Failure::Quoting {
            code,
            message: message.into(),
            quote: shorten(quote.as_ref().trim_end_matches('.'), LONGEST_QUOTE),
        }
    }

    pub fn caused(self, failure: &Failure) -> bool {
        failure.has_code(self.words().0)
    }

    /// As [`Self::caused`], but tells apart the faults that share a code.
    pub fn alone_caused(self, failure: &Failure) -> bool {
        matches!(failure, Failure::Failed { message, .. } | Failure::Quoting { message, .. } if message.starts_with(self.words().1))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let (code, message) = fault.words();
        Self::new(code, format!("{message}. Nothing was changed."))
    }
}

/// Of the files in which Keylend keeps a change's rows.
pub(crate) fn unsaved(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => Failure::new(
            "disk_full",
            "this computer's disk is full, so Keylend can't keep a record of the change. Nothing was changed.",
        ),
        kind => Failure::new(
            "state_unreadable",
            format!("Keylend can't keep or read its record of the change: {kind}. Nothing was changed."),
        ),
    }
}
