//! Why a call was turned away, as `{refused, by, kind, detail}`.

use keylend_gate::{Failure, Reply};
use keylend_policy::text::shorten;
use keylend_store::StoreError;
use serde::Serialize;

const INPUT: &str = "invalid_recording";
const BY_STORE: [&str; 4] = ["not_found", "revision_conflict", "record_conflict", "store_backend"];

#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Input(String),
    #[error("there is no {entity} {:?}.", shorten(id, 80))]
    NotFound { entity: String, id: String },
    #[error("expected revision {expected}, but found {found}. Get the record again, and decide afresh.")]
    RevisionConflict { expected: i64, found: i64 },
    #[error("expected no record with that id, but found one at revision {0}. Choose another id.")]
    Exists(i64),
    #[error("the record_id {:?} has been used for another call. Give each new call its own.", shorten(.0, 80))]
    RecordConflict(String),
    #[error(transparent)]
    Backend(#[from] StoreError),
    #[error(transparent)]
    Kernel(#[from] keylend_kernel::Refusal),
}

impl Refusal {
    pub const fn kind(&self) -> &'static str {
        match self {
            Self::Input(_) => INPUT,
            Self::NotFound { .. } => "not_found",
            Self::RevisionConflict { .. } | Self::Exists(_) => "revision_conflict",
            Self::RecordConflict(_) => "record_conflict",
            Self::Backend(_) => "store_backend",
            Self::Kernel(refusal) => refusal.kind(),
        }
    }

    pub fn by(&self) -> &'static str {
        by(self.kind())
    }
}

fn by(kind: &str) -> &'static str {
    match kind {
        INPUT => "input",
        _ if BY_STORE.contains(&kind) => "store",
        _ if keylend_kernel::Refusal::KINDS.contains(&kind) => "kernel",
        _ => "gate",
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.kind(), refusal.to_string())
    }
}

/// The gate's own refusals take the same form, so that a caller has only one to read.
pub(crate) fn reply(failure: &Failure) -> Reply {
    #[derive(Serialize)]
    struct Refused<'a> {
        refused: bool,
        by: &'a str,
        kind: &'a str,
        detail: &'a str,
    }
    let words = failure.to_string();
    let (code, detail) = words.split_once(": ").unwrap_or(("internal_error", &words));
    let kind = if code == "invalid_arguments" { INPUT } else { code };
    Reply::structured(&Refused { refused: true, by: by(kind), kind, detail }).failed()
}
