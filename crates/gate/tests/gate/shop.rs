//! A source that checks nothing for itself but the effect, and records what reaches it.

use std::sync::Arc;

use keylend_gate::{
    Arguments, Cleared, Done, EffectDigest, Failure, Forecast, Parsed, Permitted, Preview, Reply, Sample, Source, Tool,
};
use keylend_policy::{Capability, Deed, Effect, Intent, Verb, registry};
use keylend_store::{Activity, Entry, Home, View};
use parking_lot::Mutex;
use serde::Deserialize;

#[derive(Default)]
pub struct Books {
    /// How many orders a delete would remove, which is all of its effect.
    pub orders: u8,
    pub redefined: bool,
    pub broken: bool,
    /// Happens once, when the gate next has a call read.
    pub on_parse: Option<Box<dyn FnOnce() + Send>>,
    pub parsed: Vec<String>,
    pub previewed: Vec<String>,
    pub runs: Vec<Run>,
}

pub struct Run {
    pub arguments: String,
    pub approved_orders: Option<u8>,
    pub carried_out: bool,
    /// The newest line of History on disk as the run began.
    pub on_disk: Option<Entry>,
}

pub struct Shop {
    books: Arc<Mutex<Books>>,
    activity: Activity,
    editions: [[Arc<Tool>; 3]; 2],
}

#[derive(Deserialize)]
struct Query {
    id: Option<String>,
    #[serde(default)]
    verb: String,
    #[serde(default)]
    label: String,
}

pub struct Request {
    query: Query,
    arguments: String,
}

impl Shop {
    pub fn new(home: &Home, books: Arc<Mutex<Books>>) -> Self {
        let tools = [registry::LIST_DATABASES, registry::RUN_QUERY, registry::DELETE_DATABASE];
        let edition = |definition| tools.map(|rules| Tool::built_in("db", rules, Some("confirm"), definition));
        Self { books, activity: Activity::open(home).unwrap(), editions: ["{}", r#"{"title":"New"}"#].map(edition) }
    }
}

fn done(object: &str) -> Done {
    Done { reply: Reply::text("ok"), deed: Deed::new(Verb::Use, object) }
}

impl Source for Shop {
    type Request = Request;

    fn tools(&self, _: &View) -> keylend_gate::Tools {
        Arc::new(self.editions[usize::from(self.books.lock().redefined)].clone())
    }

    fn parse(&self, _: &Tool, arguments: &Arguments, _: &View) -> Result<Parsed<Request>, Failure> {
        let mut books = self.books.lock();
        books.parsed.push(arguments.as_str().into());
        books.on_parse.take().into_iter().for_each(|happen| happen());
        let query: Query = arguments.parse()?;
        let (needs, effect) = match query.verb.as_str() {
            "" => (None, Effect::Reads),
            "select" => (Some(Capability::DataRead), Effect::Reads),
            "insert" | "insert into a view" => (Some(Capability::DataWrite), Effect::Adds),
            "delete" | "delete, passed off as adding" => (Some(Capability::DataWrite), Effect::Destroys),
            _ => (Some(Capability::DataWrite), Effect::Unknown),
        };
        Ok(Parsed {
            intent: Intent { needs, resource: query.id.clone(), effect },
            deed: Deed::new(Verb::Use, "as attempted"),
            request: Request { query, arguments: arguments.as_str().into() },
        })
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        let (Request { query: Query { verb, label, .. }, arguments }, mut books) = (call.request(), self.books.lock());
        books.previewed.push(arguments.clone());
        let sample = Sample {
            caption: label.clone(),
            columns: vec![label.clone()],
            rows: vec![vec![Some(label.clone())]],
            ..Sample::default()
        };
        Ok(match verb.as_str() {
            _ if books.broken => return Err(Failure::new("broken", "the shop is shut.")),
            "insert" | "delete, passed off as adding" => Forecast::OnlyAdds,
            _ if books.orders == 0 => Forecast::NoEffect(done("to no effect")),
            _ => Forecast::NeedsApproval(Preview {
                record: None,
                listing: None,
                deed: Deed::new(Verb::Delete, format!("{} orders{label}", books.orders)),
                notes: vec![label.clone()],
                samples: vec![sample],
                name_to_type: None,
                effect: EffectDigest([books.orders; 32]),
            }),
        })
    }

    async fn run(&self, call: Cleared<Request>) -> Result<Done, Failure> {
        let mut books = self.books.lock();
        let approved_orders = call.approved_effect().map(|EffectDigest([orders, ..])| orders);
        let result = match approved_orders {
            _ if books.broken => Err(Failure::new("broken", "the shop is shut.")),
            Some(orders) if orders != books.orders => Err(Failure::EffectChanged),
            _ => Ok(done("as done")),
        };
        books.runs.push(Run {
            arguments: call.call().request().arguments.clone(),
            approved_orders,
            carried_out: result.is_ok(),
            on_disk: self.activity.page(None, 1, None).unwrap().pop().map(|(_, entry)| entry),
        });
        result
    }
}
