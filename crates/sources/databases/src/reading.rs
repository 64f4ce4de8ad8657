//! Answering a select.

use std::sync::Arc;
use std::time::Instant;

use keylend_gate::{Cleared, Done, Failure, Permitted, Reply};
use keylend_policy::{Deed, Verb, rows};
use keylend_store::SourceRecord;

use crate::backends::Backends;
use crate::budget::Budget;
use crate::fault::Fault;
use crate::hosted::{Freshness, Server};
use crate::lens::Lens;
use crate::page::Page;
use crate::query::{Query, QueryVerb, Selection};
use crate::schema::Schema;
use crate::source::{misrouted, shown};
use crate::spreadsheets;
use crate::sqlite::Session;
use crate::tools::{Action, Request};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// Only work that can be interrupted.
    Brief,
    Patient,
}

pub(crate) async fn select(
    backends: &Backends,
    database: &SourceRecord,
    cleared: &Cleared<Request>,
) -> Result<Done, Failure> {
    let (call, cancel) = (cleared.call(), cleared.call().cancel());
    if let Some(server) = backends.server(database) {
        return Box::pin(Budget::full(cancel).allow(from_server(&server, call))).await;
    }
    let first = from_pool(backends, database, call, false).await;
    // A spreadsheet's copy is trusted until a query finds it behind its files, or finds fault with anything.
    match first {
        Err(failure) if database.spreadsheet().is_some() && !Fault::Timeout.caused(&failure) => {
            backends.discard_spoilt_copy(database, failure);
            Box::pin(backends.refresh(database, cancel, call.requester())).await?;
            Box::pin(from_pool(backends, database, call, true)).await
        }
        first => first,
    }
}

async fn from_pool(
    backends: &Backends,
    database: &SourceRecord,
    call: &Permitted<Request>,
    is_just_loaded: bool,
) -> Result<Done, Failure> {
    let (path, cancel) = (backends.path(database), call.cancel());
    let briefly =
        |session: &Session, schema: &Arc<Schema>| from_file(call, session, schema, Pace::Brief, is_just_loaded);
    let asked_at = if is_just_loaded { Instant::now() } else { call.arrived() };
    if let Some(done) = backends.files.read_at_once(&path, asked_at, cancel, briefly)? {
        return Ok(done);
    }
    let call = call.clone();
    let done = backends.files.read(path, cancel.clone(), move |session, schema| {
        from_file(&call, session, schema, Pace::Patient, is_just_loaded)
    });
    done.await?.ok_or_else(misrouted)
}

fn asked(call: &Permitted<Request>) -> Result<(&SourceRecord, &Query), Failure> {
    match call.request() {
        Request::On(Ok(database), Action::Select(query)) => Ok((database, query)),
        _ => Err(misrouted()),
    }
}

fn from_file(
    call: &Permitted<Request>,
    session: &Session,
    schema: &Schema,
    pace: Pace,
    is_just_loaded: bool,
) -> Result<Option<Done>, Failure> {
    let (database, query) = asked(call)?;
    database.spreadsheet().map_or(Ok(()), |record| spreadsheets::require_corrected(schema, record))?;
    let lens = Lens::new(schema, shown(call, database));
    let selection = Selection::plan(query, lens.schema())?;
    if let Some(record) = database.spreadsheet().filter(|_| !is_just_loaded) {
        (!selection.is_by_pattern).then_some(()).ok_or_else(spreadsheets::outdated)?;
        selection.origins.iter().try_for_each(|origin| origin.require_current(record, false))?;
    }
    if pace == Pace::Brief && !selection.can_be_cut_short {
        return Ok(None);
    }
    let mut page = Page::new(&selection);
    let ran = session.run(&selection.statement, &mut |row| page.add(row));
    Ok(Some(done(page.finish(ran)?, &selection, database)))
}

async fn from_server(server: &Arc<Server>, call: &Permitted<Request>) -> Result<Done, Failure> {
    let ((database, query), schema) = (asked(call)?, server.schema(Freshness::Names).await?);
    let lens = Lens::new(&schema, shown(call, database));
    let selection = Selection::plan(query, lens.schema())?;
    let mut page = Page::new(&selection);
    let ran = server.read(&selection.statement, &mut |row| page.add(row)).await;
    Ok(done(page.finish(ran)?, &selection, database))
}

fn done((json, count): (String, u64), selection: &Selection<'_>, database: &SourceRecord) -> Done {
    let (table, title) = (&selection.subject, database.title());
    let deed = if selection.summarises {
        Deed::new(Verb::Read, format!("a summary of {} in {title}", rows::rows(None, table)))
    } else {
        rows::deed(QueryVerb::Select, Some(count), table, &title)
    };
    Done { reply: Reply::text(&json), deed }
}
