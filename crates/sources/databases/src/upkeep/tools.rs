//! The upkeep tools, and what each call of one asks for.

use std::sync::Arc;

use keylend_gate::{Arguments, Failure, Parsed, Tool, Tools};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Effect, Intent, Refusal, Verb, registry};
use keylend_store::{SourceRecord, View};
use serde_json::Value;

use crate::layout;
use crate::library::{self, Relabelling};
use crate::query::{Fields, choices};

pub enum Request {
    ListEngines,
    ListOperations,
    GetOperation(String),
    /// A database that is out of reach is reported only after the call has been found to be allowed.
    On(Result<SourceRecord, Failure>, Action),
}

pub enum Action {
    Relabel(Relabelling),
    BackUp,
    SetPaused(bool),
}

pub(super) fn all() -> Tools {
    Arc::new([
        Tool::built_in("db", registry::LIST_ENGINES, None, include_str!("tools/list_engines.json")),
        Tool::built_in("db", registry::UPDATE_DATABASE, Some("confirm"), include_str!("tools/update_database.json")),
        Tool::built_in("db", registry::BACKUP_DATABASE, None, include_str!("tools/backup_database.json")),
        Tool::built_in("db", registry::PAUSE_DATABASE, None, include_str!("tools/pause_database.json")),
        Tool::built_in("db", registry::RESUME_DATABASE, None, include_str!("tools/resume_database.json")),
        Tool::built_in("db", registry::LIST_OPERATIONS, None, include_str!("tools/list_operations.json")),
        Tool::built_in("db", registry::GET_OPERATION, None, include_str!("tools/get_operation.json")),
    ])
}

pub(super) fn parse(tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
    let arguments: Value = arguments.parse()?;
    let fields = |known| Fields::of(&arguments, "the arguments", known);
    let on = |fields: Fields<'_>, action| Ok::<_, Failure>(Request::On(named(view, fields.text("id")?), action));
    let request = match tool.rules {
        registry::LIST_ENGINES => fields(&[]).map(|_| Request::ListEngines)?,
        registry::LIST_OPERATIONS => fields(&[]).map(|_| Request::ListOperations)?,
        registry::GET_OPERATION => Request::GetOperation(fields(&["id"])?.text("id")?.to_owned()),
        registry::UPDATE_DATABASE => {
            let fields = fields(&["id", "name", "description"])?;
            on(fields, Action::Relabel(relabelling(fields)?))?
        }
        registry::BACKUP_DATABASE => on(fields(&["id"])?, Action::BackUp)?,
        registry::PAUSE_DATABASE => on(fields(&["id"])?, Action::SetPaused(true))?,
        registry::RESUME_DATABASE => on(fields(&["id"])?, Action::SetPaused(false))?,
        _ => return Err(Refusal::NoSuchTool.into()),
    };
    Ok(Parsed { intent: request.intent(), deed: request.deed(), request })
}

fn relabelling(fields: Fields<'_>) -> Result<Relabelling, Failure> {
    let name = fields.get("name").map(|_| layout::database_name(fields)).transpose()?;
    match (name, fields.optional_text("description")?) {
        (None, None) => Err(Failure::invalid("give a new \"name\", a \"description\", or both.")),
        (name, description) => Ok(Relabelling { name: name.map(Into::into), description: description.map(Into::into) }),
    }
}

fn named(view: &View, name: &str) -> Result<SourceRecord, Failure> {
    library::among(view).find(|source| source.is_named(name)).cloned().ok_or_else(|| {
        let known = choices(name, library::among(view).map(|source| source.name.as_str()));
        Failure::new("not_found", format!("there is no database {:?}. {known}", shorten(name, 80)))
    })
}

impl Request {
    fn intent(&self) -> Intent {
        let Self::On(database, action) = self else {
            return Intent { needs: None, resource: None, effect: Effect::Reads };
        };
        let effect = match action {
            Action::Relabel(_) => Effect::Destroys,
            Action::BackUp | Action::SetPaused(_) => Effect::Adds,
        };
        Intent { needs: None, resource: database.as_ref().ok().map(|database| database.id.clone()), effect }
    }

    pub(super) fn deed(&self) -> Deed {
        match self {
            Self::ListEngines => Deed::new(Verb::List, "the kinds of database that Keylend works with"),
            Self::ListOperations => Deed::new(Verb::List, "recent backups and pauses"),
            Self::GetOperation(_) => Deed::new(Verb::Check, "how a backup or a pause went"),
            Self::On(database, action) => {
                let title = database.as_ref().map_or_else(|_| "a database".to_owned(), SourceRecord::title);
                match action {
                    Action::Relabel(_) => Deed::new(Verb::Change, format!("the name or description of {title}")),
                    Action::BackUp => Deed::new(Verb::Make, format!("a backup of {title}")),
                    Action::SetPaused(true) => Deed::new(Verb::Pause, title),
                    Action::SetPaused(false) => Deed::new(Verb::Resume, title),
                }
            }
        }
    }
}
