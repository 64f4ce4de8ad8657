//! The gate's view of the databases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_policy::{Capability, Deed, Verb, rows};
use keylend_store::{SourceRecord, State, View};
use serde_json::json;
use tokio::sync::Mutex;

use crate::change;
use crate::library::{self, AddError};
use crate::query::{Query, QueryVerb, Selection};
use crate::schema::Schema;
use crate::sqlite::{Budget, Pool, Session};
use crate::tools::{self, Action, Request};

pub struct Databases {
    state: Arc<State>,
    tools: Tools,
    pool: Pool,
    /// SQLite takes one writer at a time, and makes the others poll for their turn.
    writing: Mutex<()>,
}

impl Databases {
    pub fn new(state: Arc<State>) -> Self {
        Self { state, tools: tools::all(), pool: Pool::new(), writing: Mutex::default() }
    }

    fn path(&self, database: &SourceRecord) -> PathBuf {
        library::path_of(self.state.home(), database)
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&State) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (_turn, state) = (self.writing.lock().await, self.state.clone());
        tokio::task::spawn_blocking(move || work(&state)).await?
    }
}

impl Source for Databases {
    type Request = Request;

    /// An AI app may never ask again, so a token keeps these when its last database goes, and has them before it
    /// creates its first.
    fn tools(&self, view: &View) -> Tools {
        let has_lost_all = view.sources.is_empty() && !view.token.sources.is_empty();
        let creates = view.token.capabilities.contains(Capability::ResourceProvision) && view.token.lock.is_none();
        if library::among(view).next().is_some() || has_lost_all || creates {
            self.tools.clone()
        } else {
            Tools::default()
        }
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
        tools::parse(tool, arguments, view)
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        self.write(move |state| {
            let Request::On(database, action) = call.request() else { return Ok(Forecast::OnlyAdds) };
            let database = database.as_ref().map_err(Clone::clone)?;
            let (path, budget) = (library::path_of(state.home(), database), Budget::full(call.cancel()));
            match action {
                Action::Query(query) => change::preview(query, database, &path, budget),
                Action::Delete => change::preview_deletion(database, &path, &budget).map(Forecast::NeedsApproval),
                Action::Describe { .. } => Ok(Forecast::OnlyAdds),
            }
        })
        .await
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let call = cleared.call();
        let (database, action) = match call.request() {
            Request::List => return Ok(list(call.view())),
            Request::Create(_) => return self.write(move |state| alter(state, &cleared)).await,
            Request::On(database, action) => (database.as_ref().map_err(Clone::clone)?, action),
        };
        let (path, cancel) = (self.path(database), call.cancel().clone());
        if !matches!(action, Action::Describe { .. } | Action::Query(Query { verb: QueryVerb::Select, .. })) {
            self.pool.close(&path);
            return self.write(move |state| alter(state, &cleared)).await;
        }
        if let Some(done) =
            self.pool.read_at_once(&path, &cancel, |session, schema| read(call, session, schema, Pace::Brief))?
        {
            return Ok(done);
        }
        let done =
            self.pool.read(path, cancel, move |session, schema| read(cleared.call(), session, schema, Pace::Patient));
        done.await?.ok_or_else(misrouted)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// Only work that can be interrupted.
    Brief,
    Patient,
}

fn list(view: &View) -> Done {
    let databases: Vec<_> = library::among(view).map(|source| json!({"id": source.name, "engine": "sqlite"})).collect();
    Done { reply: Reply::text(&json!({"databases": databases}).to_string()), deed: tools::listing() }
}

fn read(call: &Permitted<Request>, session: &Session, schema: &Schema, pace: Pace) -> Result<Option<Done>, Failure> {
    match call.request() {
        Request::On(Ok(database), Action::Describe { table }) => Ok(Some(Done {
            reply: Reply::text(&schema.describe(&database.name, table.as_deref())?),
            deed: tools::describing(&database.title()),
        })),
        Request::On(Ok(database), Action::Query(query)) => {
            let selection = Selection::plan(query, schema)?;
            if pace == Pace::Brief && !selection.can_be_cut_short() {
                return Ok(None);
            }
            let (page, table, title) = (session.select(&selection)?, &selection.table.name, database.title());
            let deed = if selection.summarises {
                Deed::new(Verb::Read, format!("a summary of {} in {title}", rows::rows(None, table)))
            } else {
                rows::deed(query.verb, Some(page.rows), table, &title)
            };
            Ok(Some(Done { reply: Reply::text(&page.json), deed }))
        }
        _ => Err(misrouted()),
    }
}

fn alter(state: &State, cleared: &Cleared<Request>) -> Result<Done, Failure> {
    let call = cleared.call();
    let budget = Budget::full(call.cancel());
    match call.request() {
        Request::Create(layout) => {
            let created = library::create(state, layout, &call.view().token.id)?;
            let reply = Reply::text(&json!({"id": created.name, "engine": "sqlite"}).to_string());
            Ok(Done { reply, deed: layout.deed() })
        }
        Request::On(Ok(database), action) => {
            let path: &Path = &library::path_of(state.home(), database);
            if let Action::Query(query) = action {
                return change::run(query, database, path, budget, cleared.approved_effect());
            }
            let preview = change::preview_deletion(database, path, &budget)?;
            if cleared.approved_effect() != Some(preview.effect) {
                return Err(Failure::EffectChanged);
            }
            let binned = library::remove(state, database, cleared.receipt())?;
            let file = if binned.is_some() { "moved to Keylend's bin folder" } else { "left where it is" };
            Ok(Done {
                reply: Reply::text(&json!({"deleted": database.name, "file": file}).to_string()),
                deed: preview.deed,
            })
        }
        _ => Err(misrouted()),
    }
}

fn misrouted() -> Failure {
    Failure::new("internal_error", "the call reached the wrong place. Nothing was done.")
}

impl From<AddError> for Failure {
    fn from(error: AddError) -> Self {
        match error {
            AddError::Refused(failure) => failure,
            AddError::Store(error) => error.into(),
            AddError::NameTaken(_) => Self::new("name_taken", error.to_string()),
            _ => Self::new("database_failed", error.to_string()),
        }
    }
}
