//! The `db_*` tools, and what each call of one asks for.

use std::sync::Arc;

use keylend_gate::{Arguments, Failure, Parsed, Tool, Tools};
use keylend_policy::text::{counted, shorten};
use keylend_policy::{Capability, Deed, Effect, Intent, Verb, registry, rows};
use keylend_store::{SourceRecord, View};
use serde_json::Value;

use crate::change::numbered;
use crate::layout::Layout;
use crate::library;
use crate::query::{Fields, Query, QueryVerb, choices, refuse_long_numbers};

const MOST_CHANGES: usize = 1000;

pub enum Request {
    List,
    Create(Layout),
    /// A database that is out of reach is reported only after the call has been found to be allowed.
    On(Result<SourceRecord, Failure>, Action),
}

pub enum Action {
    Describe { table: Option<String> },
    Select(Query),
    Change { queries: Vec<Query>, is_list: bool },
    Delete,
}

pub(crate) fn all() -> Tools {
    Arc::new([
        Tool::built_in("db", registry::LIST_DATABASES, None, include_str!("tools/list_databases.json")),
        Tool::built_in("db", registry::GET_DATABASE, None, include_str!("tools/get_database.json")),
        Tool::built_in("db", registry::RUN_QUERY, Some("confirm"), include_str!("tools/run_query.json")),
        Tool::built_in("db", registry::APPLY_CHANGES, Some("confirm"), include_str!("tools/apply_changes.json")),
        Tool::built_in("db", registry::CREATE_DATABASE, None, include_str!("tools/create_database.json")),
        Tool::built_in("db", registry::DELETE_DATABASE, Some("confirm"), include_str!("tools/delete_database.json")),
    ])
}

pub(crate) fn parse(tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
    let (written, mut arguments): (&str, Value) = (arguments.as_str(), arguments.parse()?);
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
            match Query::new(arguments.get_mut("query").map(Value::take))? {
                query if query.verb == QueryVerb::Select => (id, Action::Select(query)),
                query => (id, Action::Change { queries: vec![query], is_list: false }),
            }
        }
        registry::APPLY_CHANGES => changes(arguments)?,
        registry::DELETE_DATABASE => {
            (Fields::of(&arguments, "the arguments", &["id"])?.text("id")?.to_owned(), Action::Delete)
        }
        _ => return Err(keylend_policy::Refusal::NoSuchTool.into()),
    };

    let database = library::among(view).find(|source| source.is_named(&id)).cloned().ok_or_else(|| {
        let known = choices(&id, library::among(view).map(|source| source.name.as_str()));
        Failure::new("not_found", format!("there is no database {:?}. {known}", shorten(&id, 80)))
    });
    // A server can keep a decimal exactly, where SQLite keeps only a double.
    if database.as_ref().is_ok_and(|database| database.hosted().is_some()) {
        refuse_long_numbers(written)?;
    }
    let title = database.as_ref().map_or_else(|_| format!("“{}”", shorten(&id, 80)), SourceRecord::title);
    let (needs, effect, deed) = match &action {
        Action::Describe { .. } => (None, Effect::Reads, describing(&title)),
        Action::Delete => (None, Effect::Destroys, Deed::new(Verb::Delete, format!("the database {title}"))),
        Action::Select(query) => asked_of(std::slice::from_ref(query), &title),
        Action::Change { queries, .. } => asked_of(queries, &title),
    };
    let resource = database.as_ref().ok().map(|database| database.id.clone());
    Ok(Parsed { intent: Intent { needs, resource, effect }, deed, request: Request::On(database, action) })
}

fn changes(mut arguments: Value) -> Result<(String, Action), Failure> {
    let fields = Fields::of(&arguments, "the arguments", &["id", "changes"])?;
    let (id, count) = (fields.text("id")?.to_owned(), fields.list("changes", MOST_CHANGES)?.len());
    if count == 0 {
        return Err(fields.needs("changes", "an array of one or more inserts, updates, deletes or upserts"));
    }
    let write = |change: &mut Value| match Query::new(Some(change.take()))? {
        query if query.verb == QueryVerb::Select => {
            Err(Failure::invalid("a select changes nothing: use db_run_query."))
        }
        query => Ok(query),
    };
    let changes = arguments.get_mut("changes").and_then(Value::as_array_mut).into_iter().flatten().enumerate();
    let queries = changes.map(|(number, change)| write(change).map_err(|failure| numbered(failure, number, count)));
    Ok((id, Action::Change { queries: queries.collect::<Result<_, _>>()?, is_list: true }))
}

/// Either one query, or several writes.
fn asked_of(queries: &[Query], title: &str) -> (Option<Capability>, Effect, Deed) {
    if let [query] = queries {
        let (needs, effect) = query.verb.demands();
        return (Some(needs), effect, rows::deed(query.verb, None, query.table_as_written(), title));
    }
    let effect =
        if queries.iter().all(|query| query.verb == QueryVerb::Insert) { Effect::Adds } else { Effect::Destroys };
    let deed = Deed::new(Verb::Make, format!("{} in {title}", counted(queries.len() as u64, "change")));
    (Some(Capability::DataWrite), effect, deed)
}

pub(crate) fn listing() -> Deed {
    Deed::new(Verb::List, "your databases")
}

pub(crate) fn describing(title: &str) -> Deed {
    Deed::new(Verb::Check, format!("how {title} is laid out"))
}
