//! What SQLite's errors mean.

use keylend_gate::Failure;
use rusqlite::{ErrorCode, ffi};

use crate::fault::Fault;

const FAULTY_DEFINITIONS: [&str; 3] = ["foreign key mismatch", "no such table", "no such collation"];

pub(crate) fn failure(error: rusqlite::Error) -> Failure {
    // Other variants print the statement, or the file's path, which are not the model's business.
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        error => error.to_string(),
    };
    let of_file = |code, message: &str| Failure::new(code, format!("{message}. Nothing was changed."));
    let fault = match error.sqlite_error().map(|error| (error.code, error.extended_code.get())) {
        Some((_, ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY)) => Fault::Duplicate,
        Some((_, ffi::SQLITE_CONSTRAINT_NOTNULL)) => Fault::MissingValue,
        Some((ErrorCode::ConstraintViolation, _)) if cause.starts_with("FOREIGN KEY") => Fault::Reference,
        Some((ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch, _)) => Fault::Rule,
        Some((ErrorCode::OperationInterrupted, _)) => return Fault::Timeout.into(),
        Some((ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _)) => return Fault::Busy.into(),
        Some((ErrorCode::DiskFull, _)) => return Fault::DiskFull.into(),
        Some((ErrorCode::SystemIoFailure, _)) => {
            return of_file(
                "database_unreadable",
                "the disk failed to read or write the database's file. It may be full",
            );
        }
        Some((ErrorCode::ReadOnly, _)) => {
            let message = "the database's file or folder is read-only. A copy in another folder would work";
            return of_file("database_read_only", message);
        }
        Some((ErrorCode::CannotOpen | ErrorCode::PermissionDenied, _)) => {
            return of_file("database_unreadable", "Keylend isn't allowed to open the database's file");
        }
        Some((ErrorCode::NotADatabase, _)) => {
            return of_file("database_unreadable", "the file is not a SQLite database, or it is encrypted");
        }
        Some((ErrorCode::DatabaseCorrupt, _)) => {
            return of_file("database_unreadable", "the database's file is damaged");
        }
        _ if FAULTY_DEFINITIONS.iter().any(|known| cause.starts_with(known)) => Fault::Definition,
        _ => Fault::Other,
    };
    fault.quoting(cause)
}
