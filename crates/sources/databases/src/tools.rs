//! The `db_*` tools, and what each call of one asks for.

use std::sync::Arc;

use keylend_gate::{Arguments, Failure, Parsed, Tool, Tools};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Effect, Intent, Verb, registry, rows};
use keylend_store::{SourceRecord, View};
use serde_json::Value;

use crate::layout::Layout;
use crate::library;
use crate::query::{Fields, Query, choices};

pub enum Request {
    List,
    Create(Layout),
    /// A database that is out of reach is reported only after the call has been found to be allowed.
    On(Result<SourceRecord, Failure>, Action),
}

pub enum Action {
    Describe { table: Option<String> },
    Query(Query),
    Delete,
}

pub(crate) fn all() -> Tools {
    Arc::new([
        Tool::built_in("db", registry::LIST_DATABASES, None, include_str!("tools/list_databases.json")),
        Tool::built_in("db", registry::GET_DATABASE, None, include_str!("tools/get_database.json")),
        Tool::built_in("db", registry::RUN_QUERY, Some("confirm"), include_str!("tools/run_query.json")),
        Tool::built_in("db", registry::CREATE_DATABASE, None, include_str!("tools/create_database.json")),
        Tool::built_in("db", registry::DELETE_DATABASE, Some("confirm"), include_str!("tools/delete_database.json")),
    ])
}

pub(crate) fn parse(tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
    let mut arguments: Value = arguments.parse()?;
    let everywhere = |effect| Intent { needs: None, resource: None, effect };
    let (id, action) = match tool.rules {
        registry::LIST_DATABASES => {
            Fields::of(&arguments, "the arguments", &[])?;
            return Ok(Parsed { intent: everywhere(Effect::Reads), deed: listing(), request: Request::List });
        }
        registry::CREATE_DATABASE => {
            let layout = Layout::parse(&arguments)?;
            return Ok(Parsed {
                intent: everywhere(Effect::Adds),
                deed: layout.deed(),
                request: Request::Create(layout),
            });
        }
        registry::GET_DATABASE => {
            let fields = Fields::of(&arguments, "the arguments", &["id", "table"])?;
            let table = fields.optional_text("table")?.filter(|name| !name.is_empty()).map(Into::into);
            (fields.text("id")?.to_owned(), Action::Describe { table })
        }
        registry::RUN_QUERY => {
            let id = Fields::of(&arguments, "the arguments", &["id", "query"])?.text("id")?.to_owned();
            (id, Action::Query(Query::new(arguments.get_mut("query").map(Value::take))?))
        }
        registry::DELETE_DATABASE => {
            (Fields::of(&arguments, "the arguments", &["id"])?.text("id")?.to_owned(), Action::Delete)
        }
        _ => return Err(keylend_policy::Refusal::NoSuchTool.into()),
    };

    let database = library::among(view).find(|source| source.is_named(&id)).cloned().ok_or_else(|| {
        let known = choices(&id, library::among(view).map(|source| source.name.as_str()));
        Failure::new("not_found", format!("there is no database {:?}. {known}", shorten(&id, 80)))
    });
    let title = database.as_ref().map_or_else(|_| format!("“{}”", shorten(&id, 80)), SourceRecord::title);
    let (needs, effect, deed) = match &action {
        Action::Describe { .. } => (None, Effect::Reads, describing(&title)),
        Action::Delete => (None, Effect::Destroys, Deed::new(Verb::Delete, format!("the database {title}"))),
        Action::Query(query) => {
            let (needs, effect) = query.verb.demands();
            (Some(needs), effect, rows::deed(query.verb, None, query.table_as_written(), &title))
        }
    };
    let resource = database.as_ref().ok().map(|database| database.id.clone());
    Ok(Parsed { intent: Intent { needs, resource, effect }, deed, request: Request::On(database, action) })
}

pub(crate) fn listing() -> Deed {
    Deed::new(Verb::List, "your databases")
}

pub(crate) fn describing(title: &str) -> Deed {
    Deed::new(Verb::Check, format!("how {title} is laid out"))
}
