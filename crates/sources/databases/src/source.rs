//! The gate's view of the databases.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_policy::{Capability, Shown};
use keylend_store::{Home, Pauser, SourceRecord, State, View};
use serde_json::json;

use crate::backends::Backends;
use crate::budget::Budget;
use crate::change::Change;
use crate::lens::{self, Lens};
use crate::library::{self, AddError};
use crate::statement::Transaction;
use crate::tools::{self, Action, Request};
use crate::{deletion, reading, spreadsheets, undo};

const SWEPT_EVERY: SignedDuration = SignedDuration::from_hours(1);

pub struct Databases {
    state: Arc<State>,
    tools: Tools,
    backends: Backends,
    /// When old undo records were last erased.
    swept_at: parking_lot::Mutex<Timestamp>,
}

impl Databases {
    pub fn new(state: Arc<State>) -> Self {
        Self { backends: Backends::new(state.home()), state, tools: tools::all(), swept_at: Timestamp::MIN.into() }
    }

    /// The database that a call names, if it can be used now.
    fn usable<'a>(
        &self,
        database: &'a Result<SourceRecord, Failure>,
        action: &Action,
    ) -> Result<&'a SourceRecord, Failure> {
        let database = database.as_ref().map_err(Clone::clone)?;
        let Some(pauser) = database.upkeep.paused_by.filter(|_| !matches!(action, Action::Delete)) else {
            return Ok(database);
        };
        self.backends.close(database);
        let way_on = match pauser {
            Pauser::Owner => "The owner can resume it in the Keylend app",
            Pauser::AiApp => "db_resume_database resumes it, and so can the owner",
        };
        Err(Failure::new("database_paused", format!("this database is paused. Nothing was done. {way_on}.")))
    }

    /// The same, with a spreadsheet's copy up to date.
    async fn ready<'a>(
        &self,
        database: &'a Result<SourceRecord, Failure>,
        action: &Action,
        call: &Permitted<Request>,
    ) -> Result<&'a SourceRecord, Failure> {
        let database = self.usable(database, action)?;
        if !matches!(action, Action::Delete) {
            self.backends.refresh(database, call.cancel(), call.requester()).await?;
        }
        Ok(database)
    }

    /// For work on the list of databases itself.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&State) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (_turn, state) = (self.backends.writing_files.lock().await, self.state.clone());
        tokio::task::spawn_blocking(move || work(&state)).await?
    }

    async fn forecast(&self, call: &Permitted<Request>) -> Result<Forecast, Failure> {
        let Request::On(database, action) = call.request() else { return Ok(Forecast::OnlyAdds) };
        let database = self.ready(database, action, call).await?;
        let budget = Budget::full(call.cancel());
        match action {
            Action::Change { .. } => {
                let (call, home) = (call.clone(), self.state.home().clone());
                self.backends
                    .transact(database, budget, move |transaction| change(&call, &home)?.preview(transaction))
                    .await
            }
            Action::Delete => {
                let (path, database) = (self.backends.path(database), database.clone());
                self.blocking(move |_| deletion::preview(&database, &path, &budget).map(Forecast::NeedsApproval)).await
            }
            Action::Describe { .. } | Action::Select(_) => Ok(Forecast::OnlyAdds),
        }
    }

    /// Anything but a select.
    async fn act(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let call = cleared.call().clone();
        let (database, action) = match call.request() {
            Request::List => return Ok(list(call.view())),
            Request::Create(_) => return self.blocking(move |state| alter(state, &cleared)).await,
            Request::On(database, action) => (self.ready(database, action, &call).await?, action),
        };
        match action {
            Action::Describe { table } => {
                let schema = self.backends.schema(database, call.cancel()).await?;
                let description = Lens::new(&schema, shown(&call, database)).describe(database, table.as_deref())?;
                Ok(Done { reply: Reply::text(&description), deed: tools::describing(&database.title()) })
            }
            Action::Change { .. } => {
                self.sweep_if_due();
                // First, or this change could be taken for one that was interrupted.
                undo::settle(&self.backends, database, call.cancel()).await;
                let (home, receipt) = (self.state.home().clone(), cleared.receipt().ok_or_else(misrouted)?);
                let run = move |transaction: &mut dyn Transaction| {
                    change(cleared.call(), &home)?.run(transaction, &cleared, receipt)
                };
                self.backends.transact(database, Budget::full(call.cancel()), run).await
            }
            Action::Delete => {
                self.backends.close(database);
                self.blocking(move |state| alter(state, &cleared)).await
            }
            Action::Select(_) => Err(misrouted()),
        }
    }

    fn sweep_if_due(&self) {
        let (now, mut swept_at) = (Timestamp::now(), self.swept_at.lock());
        if now.duration_since(*swept_at) > SWEPT_EVERY {
            *swept_at = now;
            let home = self.state.home().clone();
            tokio::task::spawn_blocking(move || undo::sweep(&home, now));
        }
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
        let forecast = match self.forecast(&call).await {
            Err(failure) if failure.has_code(spreadsheets::CHANGED) => self.forecast(&call).await,
            forecast => forecast,
        };
        forecast.map_err(discreetly(&call))
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let discreetly = discreetly(cleared.call());
        match cleared.call().request() {
            Request::On(database, action @ Action::Select(_)) => {
                reading::select(&self.backends, self.usable(database, action)?, &cleared).await.map_err(discreetly)
            }
            // Boxed, so that a select does not pay for the much larger state of the rest.
            _ => Box::pin(self.act(cleared)).await.map_err(discreetly),
        }
    }
}

pub(crate) fn shown<'a>(call: &'a Permitted<Request>, database: &SourceRecord) -> Option<&'a Shown> {
    call.view().token.shown.get(&database.id)
}

/// An engine's own words may name what is hidden from the caller, or quote its values.
fn discreetly(call: &Permitted<Request>) -> fn(Failure) -> Failure {
    match call.request() {
        Request::On(Ok(database), _) if shown(call, database).is_some() => Failure::unquoted,
        _ => std::convert::identity,
    }
}

fn change<'a>(call: &'a Permitted<Request>, home: &'a Home) -> Result<Change<'a>, Failure> {
    let Request::On(Ok(database), Action::Change { queries, is_list }) = call.request() else {
        return Err(misrouted());
    };
    Ok(Change { queries, is_list: *is_list, database, shown: shown(call, database), home })
}

fn list(view: &View) -> Done {
    let databases: Vec<_> = library::among(view).map(lens::heading).collect();
    Done { reply: Reply::text(&json!({"databases": databases}).to_string()), deed: tools::listing() }
}

fn alter(state: &State, cleared: &Cleared<Request>) -> Result<Done, Failure> {
    let call = cleared.call();
    match call.request() {
        Request::Create(layout) => {
            call.still_stands()?;
            let created = library::create(state, layout, &call.view().token.id)?;
            Ok(Done { reply: Reply::text(&lens::heading(&created).to_string()), deed: layout.deed() })
        }
        Request::On(Ok(database), Action::Delete) => {
            let preview =
                deletion::preview(database, &library::path_of(state.home(), database), &Budget::full(call.cancel()))?;
            if cleared.approved_effect() != Some(preview.effect) {
                return Err(Failure::EffectChanged);
            }
            call.still_stands()?;
            let (what, fate) = match library::remove(state, database, cleared.receipt())? {
                Some(_) => ("file", "moved to Keylend's bin folder"),
                None => (if database.hosted().is_some() { "server" } else { "file" }, "left where it is"),
            };
            Ok(Done {
                reply: Reply::text(&json!({"deleted": database.name, what: fate}).to_string()),
                deed: preview.deed,
            })
        }
        _ => Err(misrouted()),
    }
}

pub(crate) fn misrouted() -> Failure {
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
