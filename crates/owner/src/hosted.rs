//! Databases on a server, and looking into any database.

use keylend_databases::hosted::{self, Address};
use keylend_databases::{Keeper, TableOutline};
use keylend_policy::Verb;
use keylend_store::keychain::{self, KeychainError};

use crate::sources::database_named;
use crate::{Owner, Problem, SourceView, online};

/// Fills a form from a pasted URL.
pub fn read_database_url(pasted: &str) -> Result<Address, Problem> {
    hosted::read_url(pasted).map_err(Problem::invalid)
}

/// Whether a typed password would have somewhere to be kept. A keychain that is only locked counts.
pub fn has_keychain() -> bool {
    !matches!(keychain::read("absent"), Err(KeychainError::Missing))
}

impl Owner {
    /// Signs in, keeping nothing, and returns how many tables and views can be read.
    pub fn test_hosted(&self, address: &Address) -> Result<usize, Problem> {
        online(hosted::test(address))
    }

    /// It is kept only if it works. One that was added before gets the new password and encryption.
    pub fn add_hosted(&self, address: &Address, name: Option<&str>) -> Result<SourceView, Problem> {
        let added = online(hosted::add(&self.state, address, name))?;
        if !added.is_new {
            self.record(Verb::Change, format!("how Keylend signs in to {}", added.source.title()), None);
        }
        Ok(self.note_added(added))
    }

    /// How a database on a server is reached, to be changed and added again. A stored password is left out.
    pub fn hosted_address(&self, name: &str) -> Result<Address, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        let hosted = database_named(&sources, name)?.hosted();
        hosted.map(Address::of).ok_or_else(|| Problem::invalid("That database is a file, not on a server."))
    }

    pub fn tables(&self, name: &str) -> Result<Vec<TableOutline>, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        online(Keeper::new(self.state.home()).tables(database_named(&sources, name)?))
    }
}
