//! The way to each database, whichever its engine.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use keylend_gate::Failure;
use keylend_store::{Home, SourceRecord};
use keylend_wire::Requester;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::budget::Budget;
use crate::hosted::{Freshness, Server};
use crate::schema::Schema;
use crate::spreadsheets::{self, Saving, Sheets};
use crate::sqlite::{Pool, Writer};
use crate::statement::Transaction;
use crate::{files, library};

pub(crate) struct Backends {
    home: Home,
    pub files: Pool,
    /// SQLite takes one writer at a time, and makes the others poll for their turn.
    pub writing_files: tokio::sync::Mutex<()>,
    servers: Mutex<HashMap<String, Arc<Server>>>,
}

impl Backends {
    pub fn new(home: &Home) -> Self {
        Self {
            home: home.clone(),
            files: Pool::new(),
            writing_files: tokio::sync::Mutex::default(),
            servers: Mutex::default(),
        }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn path(&self, database: &SourceRecord) -> PathBuf {
        match database.spreadsheet() {
            Some(_) => spreadsheets::copy_of(&self.home, database),
            None => library::path_of(&self.home, database),
        }
    }

    /// Reads whatever has changed in a spreadsheet. Any other database is always as it is.
    pub async fn refresh(
        &self,
        database: &SourceRecord,
        cancel: &CancellationToken,
        requester: Option<Arc<dyn Requester>>,
    ) -> Result<(), Failure> {
        let Ok(sheets) = Sheets::of(&self.home, database) else { return Ok(()) };
        sheets.refresh(cancel, requester).await
    }

    /// `None` for a file.
    pub fn server(&self, database: &SourceRecord) -> Option<Arc<Server>> {
        let hosted = database.hosted()?;
        let mut servers = self.servers.lock();
        if servers.get(&database.id).is_none_or(|server| server.hosted != *hosted) {
            servers.insert(database.id.clone(), Server::new(hosted.clone(), None));
        }
        servers.get(&database.id).cloned()
    }

    /// Lets go of its file, or of its connections.
    pub fn close(&self, database: &SourceRecord) {
        self.files.close(&self.path(database));
        self.servers.lock().remove(&database.id);
    }

    pub async fn schema(&self, database: &SourceRecord, cancel: &CancellationToken) -> Result<Arc<Schema>, Failure> {
        match self.server(database) {
            Some(server) => Budget::full(cancel).allow(server.schema(Freshness::Whole)).await,
            None => {
                let schema =
                    self.files.read(self.path(database), cancel.clone(), |_, schema| Ok(schema.clone())).await?;
                database.spreadsheet().map_or(Ok(()), |record| spreadsheets::require_corrected(&schema, record))?;
                Ok(schema)
            }
        }
    }

    /// Nothing is kept unless `work` commits.
    pub async fn transact<T: Send + 'static>(
        &self,
        database: &SourceRecord,
        budget: Budget,
        work: impl FnOnce(&mut dyn Transaction) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        if let Some(server) = self.server(database) {
            return server.transact(budget, work).await;
        }
        let (_turn, path) = (self.writing_files.lock().await, self.path(database));
        self.files.close(&path);
        let sheets = Sheets::of(&self.home, database);
        let transact = move || {
            let Ok(sheets) = sheets else { return work(&mut Writer::begin(&path, budget)?) };
            let mut saving = Saving::begin(sheets, budget)?;
            let outcome = work(&mut saving);
            saving.finish();
            outcome
        };
        tokio::task::spawn_blocking(transact).await?.map_err(|failure| self.discard_spoilt_copy(database, failure))
    }

    /// A spreadsheet's copy that has been damaged says nothing of the owner's file, and is simply made again.
    pub fn discard_spoilt_copy(&self, database: &SourceRecord, failure: Failure) -> Failure {
        if database.spreadsheet().is_none() || !failure.has_code("database_unreadable") {
            return failure;
        }
        self.close(database);
        files::erase(&self.path(database)).map_or(failure, |()| spreadsheets::outdated())
    }
}
