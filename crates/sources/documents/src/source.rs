//! The gate's view of the documents: `docs_search`, `docs_pages` and `docs_page`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_policy::text::{reveal, shorten};
use keylend_policy::{Deed, Effect, Intent, Verb, registry};
use keylend_store::{Home, SourceRecord, View};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::passages::cut;
use crate::ranking::in_turns;
use crate::words::Query;
use crate::{DocumentText, Shelf, ShelfError, Watch, manual};

const HITS: usize = 5;
const MOST_HITS: usize = 50;
const PAGES_LISTED: usize = 200;
const LONGEST_QUERY: usize = 2000;
/// About ten thousand of a model's tokens.
const LARGEST_PART: usize = 40_000;
/// Clients give up on a call after 60 s.
const LONGEST_READING: Duration = Duration::from_secs(40);

type Shared = Arc<Mutex<Shelf>>;

pub struct Documents {
    home: Home,
    tools: Tools,
    manual: OnceLock<Shared>,
    /// By source id.
    folders: Mutex<HashMap<String, Shared>>,
}

pub enum Request {
    Search(Search),
    Pages(Pages),
    Page(Page),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    query: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pages {
    filter: Option<String>,
    offset: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    slug: String,
    part: Option<usize>,
}

impl Documents {
    pub fn new(home: &Home) -> Self {
        let tools = Arc::new([
            Tool::built_in("docs", registry::DOCS_SEARCH, None, include_str!("tools/search.json")),
            Tool::built_in("docs", registry::DOCS_PAGES, None, include_str!("tools/pages.json")),
            Tool::built_in("docs", registry::DOCS_PAGE, None, include_str!("tools/page.json")),
        ]);
        Self { home: home.clone(), tools, manual: OnceLock::new(), folders: Mutex::default() }
    }

    fn reached(&self, view: &View) -> Reached {
        let mut known = self.folders.lock();
        known.retain(|id, _| view.sources.iter().any(|source| source.id == *id));
        let shelf = |source: &SourceRecord| {
            let mut shelf = Shelf::of_folder(&self.home, &source.id, &source.name, source.documents()?);
            shelf.is_kept = true;
            Some(known.entry(source.id.clone()).or_insert_with(|| Arc::new(shelf.into())).clone())
        };
        let manual = self.manual.get_or_init(|| Arc::new(Shelf::manual().into())).clone();
        Reached { folders: view.sources.iter().filter_map(shelf).collect(), manual, notes: Vec::new() }
    }
}

impl Source for Documents {
    type Request = Request;

    fn tools(&self, _: &View) -> Tools {
        self.tools.clone()
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, _: &View) -> Result<Parsed<Request>, Failure> {
        check_types(arguments)?;
        let request = match tool.rules {
            registry::DOCS_SEARCH => Request::Search(arguments.parse()?),
            registry::DOCS_PAGES => Request::Pages(arguments.parse()?),
            _ => Request::Page(arguments.parse()?),
        };
        Ok(Parsed {
            intent: Intent { needs: None, resource: None, effect: Effect::Reads },
            deed: request.deed(),
            request,
        })
    }

    async fn preview(&self, _: Permitted<Request>) -> Result<Forecast, Failure> {
        Ok(Forecast::OnlyAdds)
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let (mut reached, deadline) = (self.reached(cleared.call().view()), Instant::now() + LONGEST_READING);
        let answer = move || {
            let call = cleared.call();
            let watch = &|_: &str, _| !call.cancel().is_cancelled() && Instant::now() < deadline;
            let mut answer = match call.request() {
                Request::Search(search) => reached.search(search, watch)?,
                Request::Pages(pages) => reached.pages(pages, watch),
                Request::Page(page) => reached.page(page, watch)?,
            };
            if let Some(answer) = answer.as_object_mut().filter(|_| !reached.notes.is_empty()) {
                answer.insert("notes".into(), reached.notes.into());
            }
            Ok(Done { reply: Reply::text(&answer.to_string()), deed: call.request().deed() })
        };
        tokio::task::spawn_blocking(answer).await?
    }
}

/// serde would name a type of Rust's, and not the argument.
fn check_types(arguments: &Arguments) -> Result<(), Failure> {
    for (key, value) in
        arguments.parse::<serde_json::Map<String, Value>>()?.iter().filter(|(_, value)| !value.is_null())
    {
        match key.as_str() {
            "limit" | "offset" | "part" if !value.is_u64() => {
                return Err(Failure::invalid(format!("\"{key}\" must be a whole number.")));
            }
            "query" | "filter" | "slug" if !value.is_string() => {
                return Err(Failure::invalid(format!("\"{key}\" must be text.")));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Request {
    fn deed(&self) -> Deed {
        match self {
            Self::Search(Search { query, .. }) => {
                Deed::new(Verb::Search, format!("documents for “{}”", shorten(query, 60)))
            }
            Self::Pages(_) => Deed::new(Verb::List, "documents"),
            Self::Page(Page { slug, .. }) => Deed::new(Verb::Read, format!("the document “{}”", shorten(slug, 100))),
        }
    }
}

/// The shelves of one call. One that can't be read is named in `notes`, and the rest still answer.
struct Reached {
    folders: Vec<Shared>,
    manual: Shared,
    notes: Vec<String>,
}

impl Reached {
    fn ask<T: Default>(&mut self, shelf: &Shared, look: impl FnOnce(&mut Shelf) -> Result<T, ShelfError>) -> T {
        let mut shelf = shelf.lock();
        look(&mut shelf).unwrap_or_else(|error| {
            let note = match error {
                ShelfError::Stopped => format!("“{}” is left out: it is still being read. Try again.", shelf.name),
                error => format!("“{}” is left out: {error} The owner can check it in the Keylend app.", shelf.name),
            };
            self.notes.extend(Some(note).filter(|note| !self.notes.contains(note)));
            T::default()
        })
    }

    fn all(&self) -> Vec<Shared> {
        self.folders.iter().chain([&self.manual]).cloned().collect()
    }

    /// One index's scores say nothing of another's, so folders take turns. The manual follows, unless it is asked for.
    fn search(&mut self, Search { query, limit }: &Search, watch: Watch<'_>) -> Result<Value, Failure> {
        let limit = Some(limit.unwrap_or(HITS)).filter(|limit| (1..=MOST_HITS).contains(limit));
        let limit = limit.ok_or_else(|| Failure::invalid(format!("\"limit\" must be from 1 to {MOST_HITS}.")))?;
        let query = Some(query).filter(|query| query.len() <= LONGEST_QUERY).and_then(|query| Query::new(query));
        let query =
            query.ok_or_else(|| Failure::invalid("\"query\" must have a word to look for, in 2,000 bytes at most."))?;
        let mut groups = [self.folders.clone(), vec![self.manual.clone()]];
        groups.rotate_left(query.mentions(manual::NAME).into());
        let mut hits = Vec::new();
        for shelves in &groups {
            let room = limit - hits.len();
            let asked = shelves.iter().filter(|_| room > 0);
            let mut found =
                in_turns(asked.map(|shelf| self.ask(shelf, |shelf| shelf.ranked(&query, room, watch))).collect());
            found.sort_by_key(|(attempt, _)| *attempt);
            hits.extend(found.into_iter().take(room).map(|(_, hit)| hit));
        }
        Ok(json!({"results": hits}))
    }

    fn pages(&mut self, Pages { filter, offset }: &Pages, watch: Watch<'_>) -> Value {
        let filter = filter.as_deref().unwrap_or_default();
        let pages: Vec<_> =
            self.all().iter().flat_map(|shelf| self.ask(shelf, |shelf| shelf.pages(filter, watch))).collect();
        let rest = pages.get(offset.unwrap_or(0)..).unwrap_or_default();
        json!({"pages": rest.get(..PAGES_LISTED).unwrap_or(rest), "total": pages.len(), "more": rest.len() > PAGES_LISTED})
    }

    fn page(&mut self, Page { slug, part }: &Page, watch: Watch<'_>) -> Result<Value, Failure> {
        let found = self.all().iter().find_map(|shelf| self.ask(shelf, |shelf| shelf.read(slug, watch)));
        let DocumentText { page, text } = found.ok_or_else(|| {
            let (slug, notes) = (reveal(&shorten(slug, 100)), self.notes.iter().map(|note| format!(" {note}")));
            let message = format!("there is no page “{slug}”. docs_pages and docs_search give slugs.");
            Failure::new("not_found", message + &String::from_iter(notes))
        })?;
        let cuts = std::iter::successors(Some(cut(&text, LARGEST_PART)), |(_, rest)| {
            (!rest.is_empty()).then(|| cut(rest, LARGEST_PART))
        });
        let parts: Vec<&str> = cuts.map(|(part, _)| part).collect();
        let part = part.unwrap_or(1);
        let text = part.checked_sub(1).and_then(|at| parts.get(at));
        let text = text.ok_or_else(|| Failure::invalid(format!("\"part\" must be from 1 to {}.", parts.len())))?;
        self.notes.extend(page.problem);
        Ok(json!({"slug": page.slug, "title": page.title, "part": part, "parts": parts.len(), "text": text}))
    }
}
