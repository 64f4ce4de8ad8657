//! Answering a select.

use std::sync::Arc;

use keylend_gate::{Cleared, Done, Failure, Permitted, Reply};
use keylend_policy::{Deed, Verb, rows};
use keylend_store::SourceRecord;

use crate::backends::Backends;
use crate::budget::Budget;
use crate::hosted::{Freshness, Server};
use crate::lens::Lens;
use crate::page::Page;
use crate::query::{Query, QueryVerb, Selection};
use crate::schema::Schema;
use crate::source::{misrouted, shown};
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
    let path = backends.path(database);
    if let Some(done) = backends
        .files
        .read_at_once(&path, call.arrived(), cancel, |session, schema| from_file(call, session, schema, Pace::Brief))?
    {
        return Ok(done);
    }
    let call = call.clone();
    let done = backends
        .files
        .read(path, cancel.clone(), move |session, schema| from_file(&call, session, schema, Pace::Patient));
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
) -> Result<Option<Done>, Failure> {
    let (database, query) = asked(call)?;
    let lens = Lens::new(schema, shown(call, database));
    let selection = Selection::plan(query, lens.schema())?;
    if pace == Pace::Brief && !selection.can_be_cut_short() {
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
    let (table, title) = (&selection.table.name, database.title());
    let deed = if selection.summarises {
        Deed::new(Verb::Read, format!("a summary of {} in {title}", rows::rows(None, table)))
    } else {
        rows::deed(QueryVerb::Select, Some(count), table, &title)
    };
    Done { reply: Reply::text(&json), deed }
}
