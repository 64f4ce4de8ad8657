//! The definition files that were last tried. Their paths stay here, so the page can try them again but name no others.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use keylend_owner::{EntitiesView, Owner, Problem};
use keylend_store::Filled;

#[derive(Clone, Default)]
pub struct Attempt {
    /// With none, a source's own files are read again.
    pub paths: Vec<PathBuf>,
    /// The name of the source that they are for, unless it is new.
    pub replacing: Option<String>,
}

#[derive(Clone, Default)]
pub struct LastAttempt(Arc<Mutex<Attempt>>);

impl LastAttempt {
    pub fn make(&self, owner: &Owner, attempt: Attempt) -> Result<EntitiesView, Problem> {
        self.held().clone_from(&attempt);
        match attempt.replacing {
            Some(name) => owner.reload_entities(&name, &attempt.paths, Filled::default()),
            None => owner.add_entities(&attempt.paths, None, Filled::default()),
        }
    }

    pub fn get(&self) -> Attempt {
        self.held().clone()
    }

    fn held(&self) -> MutexGuard<'_, Attempt> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
