//! What PostgreSQL's errors mean.

use keylend_gate::Failure;
use keylend_policy::text::root_cause;
use tokio_postgres::error::Severity;

use crate::fault::Fault;

const OLDEST_VERSION: u32 = 12;
/// How versions from 14 on, and those before, say that no rule admits an unencrypted connection.
const PLAIN_REFUSED: [&str; 2] = ["no encryption", "SSL off"];

pub(super) fn failure(error: tokio_postgres::Error) -> Failure {
    let Some(told) = error.as_db_error() else {
        let (stage, cause) = (error.to_string(), root_cause(&error));
        return match () {
            () if cause == "server does not support TLS" => Fault::OnlyPlain.into(),
            () if stage.contains("TLS") => Fault::Untrusted.quoting(cause),
            () if cause == "password missing" => Fault::SignIn.quoting("it wants a password"),
            () => Fault::Unreachable.quoting(cause),
        };
    };
    let code = told.code().code();
    let fault = match (code, code.get(..2).unwrap_or_default()) {
        ("40001" | "40P01", _) => return Failure::EffectChanged,
        ("23505", _) => Fault::Duplicate,
        ("23503" | "23001", _) => Fault::Reference,
        ("23502", _) => Fault::MissingValue,
        (_, "23" | "P0" | "44") => Fault::Rule,
        (_, "22") => Fault::BadValue,
        ("28000", _) if PLAIN_REFUSED.iter().any(|ending| told.message().ends_with(ending)) => Fault::OnlyEncrypted,
        (_, "28") => Fault::SignIn,
        ("3D000", _) => Fault::NoDatabase,
        ("42501", _) => Fault::Forbidden,
        ("25006", _) => Fault::ReadOnly,
        ("53100", _) => Fault::DiskFull,
        ("55P03", _) => Fault::Busy,
        ("57014", _) => Fault::Timeout,
        ("26000" | "42P05", _) => {
            let advice =
                "this address is a pooler that doesn't keep prepared statements. Use the direct or session address";
            return Fault::Unreachable.quoting(advice);
        }
        _ if matches!(told.parsed_severity(), Some(Severity::Fatal | Severity::Panic)) => Fault::Unreachable,
        ("0A000", _) if told.message().contains("recovery") => Fault::ReadOnly,
        _ => Fault::Other,
    };
    fault.quoting([Some(told.message()), told.detail()].into_iter().flatten().collect::<Vec<_>>().join(". "))
}

/// Of a statement that can't fail on a connection that works.
pub(super) fn broken(error: tokio_postgres::Error) -> Failure {
    Fault::Unreachable.quoting(root_cause(&error))
}

pub(super) fn require_recent(version: &str) -> Result<(), Failure> {
    match version.split(|character: char| !character.is_ascii_digit()).next().and_then(|major| major.parse().ok()) {
        Some(major @ ..OLDEST_VERSION) => Err(Failure::new(
            "database_unreadable",
            format!("the server is PostgreSQL {major}, and Keylend needs {OLDEST_VERSION} or later."),
        )),
        _ => Ok(()),
    }
}
