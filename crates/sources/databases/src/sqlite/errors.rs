//! SQLite's errors, as something that a model can act on or pass to the owner.

use keylend_gate::Failure;
use rusqlite::ErrorCode;

pub(super) const INTERRUPTED: &str = "timeout";
pub(super) const BUSY: &str = "database_busy";

pub(crate) fn failure(error: rusqlite::Error) -> Failure {
    // Other variants print the statement, or the file's path, which are not the model's business.
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        error => error.to_string(),
    };
    let (code, message) = match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch) => ("constraint_failed", cause),
        Some(ErrorCode::OperationInterrupted) => {
            (INTERRUPTED, "the query took too long. Narrow it with \"where\", or join fewer tables".into())
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            (BUSY, "another program has this database locked. Try again, or ask the owner to close it".into())
        }
        Some(ErrorCode::ReadOnly) => (
            "database_read_only",
            "the database's file or folder is read-only. A copy in another folder would work".into(),
        ),
        Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            ("database_unreadable", "Keylend isn't allowed to open the database's file".into())
        }
        Some(ErrorCode::NotADatabase) => {
            ("database_unreadable", "the file is not a SQLite database, or it is encrypted".into())
        }
        Some(ErrorCode::DatabaseCorrupt) => ("database_unreadable", "the database's file is damaged".into()),
        _ if ["foreign key mismatch", "no such table", "no such collation"]
            .iter()
            .any(|known| cause.starts_with(known)) =>
        {
            (
                "query_failed",
                format!("{cause}. The fault is in how this database is defined, so trying again won't help"),
            )
        }
        _ => ("query_failed", cause),
    };
    Failure::new(code, format!("{message}. Nothing was changed."))
}

pub(super) fn has_code(failure: &Failure, sought: &str) -> bool {
    matches!(failure, Failure::Failed { code, .. } if *code == sought)
}
