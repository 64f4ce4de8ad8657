//! The `db_*` tools that look after a database, and never show what is in it.

mod backing_up;
mod operations;
mod relabelling;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_policy::{Capability, registry};
use keylend_store::{Pauser, SourceRecord, State, View};
use serde_json::{Value, json};
use tools::{Action, Request};

use crate::{backups, library};

/// Clients give up on a call after 60 s.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct DatabaseUpkeep {
    state: Arc<State>,
    tools: Tools,
    without_backup: Tools,
    patience: Duration,
}

impl DatabaseUpkeep {
    pub fn new(state: Arc<State>) -> Self {
        let tools = tools::all();
        let without_backup = tools.iter().filter(|tool| tool.rules != registry::BACKUP_DATABASE).cloned().collect();
        Self { state, tools, without_backup, patience: PATIENCE }
    }

    /// How long a call waits for its backup before it leaves that running.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }
}

impl Source for DatabaseUpkeep {
    type Request = Request;

    /// An AI app may never ask again, so a token keeps these when its last database goes, and has them before it
    /// creates its first.
    fn tools(&self, view: &View) -> Tools {
        let has_lost_all = view.sources.is_empty() && !view.token.sources.is_empty();
        let creates = view.token.capabilities.contains(Capability::ResourceProvision) && view.token.lock.is_none();
        if has_lost_all || creates || library::among(view).any(|database| database.file().is_some()) {
            self.tools.clone()
        } else if library::among(view).next().is_some() {
            self.without_backup.clone()
        } else {
            Tools::default()
        }
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
        tools::parse(tool, arguments, view)
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        blocking(&self.state, move |state| {
            let Request::On(database, action) = call.request() else { return Ok(Forecast::OnlyAdds) };
            let database = database.as_ref().map_err(Clone::clone)?;
            match action {
                Action::Relabel(change) => return relabelling::preview(state, &database.id, change),
                Action::BackUp => backups::require_room(state.home(), database)?,
                Action::SetPaused(_) => {}
            }
            Ok(Forecast::OnlyAdds)
        })
        .await
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let (call, state) = (cleared.call(), &self.state);
        let answer = match call.request() {
            Request::ListEngines => engines(),
            Request::ListOperations => operations::list(state, call.view()).await?,
            Request::GetOperation(id) => operations::get(state, call.view(), id).await?,
            Request::On(Err(failure), _) => return Err(failure.clone()),
            Request::On(Ok(database), Action::BackUp) => {
                require_unpaused(database)?;
                return backing_up::run(state, database, call, self.patience).await;
            }
            Request::On(Ok(database), Action::Relabel(change)) => {
                let (id, change, approved) = (database.id.clone(), change.clone(), cleared.approved_effect());
                return blocking(state, move |state| relabelling::run(state, &id, &change, approved)).await;
            }
            &Request::On(Ok(ref database), Action::SetPaused(paused)) => {
                let id = database.id.clone();
                let set = move |state: &State| library::set_paused(state, &id, paused, Pauser::AiApp).map_err(refusal);
                json!({"operation": operations::describe(state.home(), &blocking(state, set).await?, database)})
            }
        };
        Ok(Done { reply: Reply::text(&answer.to_string()), deed: call.request().deed() })
    }
}

/// The server has one thread, which must not wait for a lock or the disk.
async fn blocking<T: Send + 'static>(
    state: &Arc<State>,
    work: impl FnOnce(&State) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let state = state.clone();
    tokio::task::spawn_blocking(move || work(&state)).await?
}

fn engines() -> Value {
    let engine = |id: &str, name: &str, is_file: bool, added: &str| {
        json!({
            "id": id, "name": name, "howAdded": added,
            "canCreate": is_file, "canBackUp": is_file, "canQuery": true, "canPause": true,
        })
    };
    let by_owner = "The owner adds a database on an existing server, in the Keylend app.";
    json!({"engines": [
        engine("sqlite", "SQLite", true, "db_create_database makes one, or the owner adds a file in the Keylend app."),
        engine("postgres", "PostgreSQL", false, by_owner),
        engine("mysql", "MySQL or MariaDB", false, by_owner),
        engine("spreadsheet", "Spreadsheets", false, "The owner adds a file or a folder in the Keylend app. Workbooks are read-only."),
    ]})
}

fn require_unpaused(database: &SourceRecord) -> Result<(), Failure> {
    match database.upkeep.paused_by {
        None => Ok(()),
        Some(Pauser::Owner) => Err(refusal(library::AddError::PausedByOwner)),
        Some(Pauser::AiApp) => Err(Failure::new(
            "database_paused",
            "an AI app has paused this database. Nothing was done. db_resume_database resumes it.",
        )),
    }
}

fn refusal(error: library::AddError) -> Failure {
    use library::AddError::{Description, Name, NameTaken, PausedByOwner, Removed};
    match error {
        PausedByOwner => Failure::new(
            "database_paused",
            "the owner has paused this database. Nothing was done. Only they can resume it, in the Keylend app.",
        ),
        // Not what has the name, which may be something that this token doesn't reach.
        NameTaken(_) => Failure::new("name_taken", "that name is not available. Nothing was done. Choose another."),
        Name(_) | Description => Failure::invalid(error.to_string()),
        Removed => Failure::new("not_found", error.to_string()),
        other => other.into(),
    }
}
