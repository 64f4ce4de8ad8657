//! What a token's servers offer, built from their pins and rebuilt only when something has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use keylend_gate::{Offer, Tool, Tools};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, ToolKind, Verb, registry};
use keylend_store::{PinHead, Pinned, ServerRecord, SourceRecord, StoreError, View};
use keylend_wire::Members;

use crate::definition::CONFIRM_KEYS;
use crate::upstream::{Commons, Upstream};
use crate::uris::{self, Naming};
use crate::{names, resources};

#[derive(Default)]
pub(crate) struct Catalog {
    pub tools: Tools,
    /// In the order in which they were added.
    pub servers: Vec<Arc<Server>>,
    entries: HashMap<(Offer, String), Arc<Entry>>,
    generation: u64,
}

pub(crate) struct Server {
    pub title: String,
    pub record: ServerRecord,
    pub naming: Arc<Naming>,
    pub upstream: Arc<Upstream>,
}

/// A listed tool or prompt.
pub(crate) struct Entry {
    pub server: Arc<Server>,
    pub tool: Arc<Tool>,
    /// With the server's own name for it.
    pub key: (Pinned, String),
    pub digest: [u8; 32],
    pub kind: ToolKind,
    pub deed: Deed,
}

fn reached(view: &View) -> impl Iterator<Item = (&SourceRecord, &ServerRecord)> {
    view.sources
        .iter()
        .filter(|_| view.token.revoked_at.is_none())
        .filter_map(|source| Some((source, source.server()?)))
}

impl Catalog {
    pub fn entry(&self, offer: Offer, listed_name: &str) -> Option<Arc<Entry>> {
        self.entries.get(&(offer, listed_name.to_owned())).cloned()
    }

    pub fn is_current(&self, view: &View, commons: &Commons) -> bool {
        let known = self.servers.iter().map(|server| (&server.upstream.source_id, server.record.revision));
        self.generation == commons.generation.load(Ordering::Relaxed)
            && known.eq(reached(view).map(|(source, server)| (&source.id, server.revision)))
    }

    /// A server that is running stays so, if it is still reached in the same way.
    pub fn rebuilt(&self, view: &View, commons: &Arc<Commons>) -> Result<Self, StoreError> {
        let (mut next, mut tools) =
            (Self { generation: commons.generation.load(Ordering::Relaxed), ..Self::default() }, Vec::new());
        for (source, record) in reached(view) {
            let running =
                self.servers.iter().map(|server| &server.upstream).find(|it| it.record.launch_id == record.launch_id);
            let upstream = running.cloned().unwrap_or_else(|| Upstream::new(commons, &source.id, record));
            let naming = Arc::new(next.naming(source, record));
            *upstream.naming.lock() = naming.clone();
            let server = Arc::new(Server { title: source.title(), record: record.clone(), naming, upstream });
            for head in offered_here(commons.state.read(|records| records.pin_heads(&source.id))?, &server.upstream) {
                if let Some(entry) = Entry::new(&server, head) {
                    tools.push(entry.tool.clone());
                    next.entries.insert((entry.tool.offer, entry.tool.name.clone()), Arc::new(entry));
                }
            }
            next.servers.push(server);
        }
        tools.extend(next.methods());
        Ok(Self { tools: tools.into(), ..next })
    }

    fn naming(&self, source: &SourceRecord, record: &ServerRecord) -> Naming {
        let is_claimed = |scheme: &&String| self.servers.iter().any(|earlier| earlier.claims(scheme));
        let plain = format!("keylend://{}/", names::prefix_from(&source.name).to_lowercase());
        let is_taken = self.servers.iter().any(|earlier| earlier.naming.mark == plain);
        let mark = if is_taken { format!("keylend://{}/", source.id) } else { plain };
        Naming { mark, contested: record.schemes.iter().flatten().filter(is_claimed).cloned().collect() }
    }

    /// The definition of each names the servers with resources, so that it changes when they do.
    fn methods(&self) -> Vec<Arc<Tool>> {
        let with_resources = self.servers.iter().filter(|server| server.record.schemes.is_some());
        let definition: String = with_resources.map(|server| &*server.upstream.source_id).collect();
        let listings = uris::LISTS.map(|(method, ..)| (Offer::Listing, method));
        let on_resources = listings.into_iter().chain(resources::METHODS.map(|method| (Offer::Method, method)));
        let completion = (!self.servers.is_empty()).then_some((Offer::Method, resources::COMPLETE));
        let tool = |(offer, name): (Offer, &str)| {
            let (name, definition) = (name.to_owned(), definition.clone());
            Arc::new(Tool { offer, name, alias: None, rules: registry::SERVER_LOOKS, confirm_key: None, definition })
        };
        on_resources.filter(|_| !definition.is_empty()).chain(completion).map(tool).collect()
    }
}

/// A running server may lack something that is pinned, or may be older than a change that has been accepted.
fn offered_here(mut heads: Vec<PinHead>, upstream: &Upstream) -> Vec<PinHead> {
    heads.retain(|head| head.listed.is_some());
    if let Some(offered) = upstream.offered() {
        let digest = |head: &PinHead| offered.get(&(head.offer, head.name.clone())).copied();
        if heads.iter().any(|head| digest(head).is_some_and(|digest| Some(digest) != head.digest)) {
            upstream.retire();
        } else {
            heads.retain(|head| digest(head).is_some());
        }
    }
    heads
}

impl Server {
    pub fn claims(&self, scheme: &String) -> bool {
        self.record.schemes.as_ref().is_some_and(|schemes| schemes.contains(scheme))
    }
}

impl Entry {
    fn new(server: &Arc<Server>, head: PinHead) -> Option<Self> {
        let (offer, definition) = match head.offer {
            Pinned::Tool => (Offer::Tool, head.listed?),
            Pinned::Prompt => (Offer::Prompt, head.listed?),
            Pinned::Instructions => {
                let (prefix, text) = (&server.record.prefix, Members::of(&head.listed?)?.text("description")?);
                let names = if prefix.is_empty() {
                    String::new()
                } else {
                    format!(", whose tools' names start with {prefix}_")
                };
                (Offer::Instructions, format!("From the server {}{names}:\n{text}", server.title))
            }
        };
        let (verb, noun) = if offer == Offer::Tool { (Verb::Run, "“") } else { (Verb::Use, "the prompt “") };
        let deed = Deed::new(verb, [noun, &shorten(&head.name, 64), "” on the server ", &server.title].concat());
        let confirm_key = CONFIRM_KEYS.into_iter().find(|key| head.confirm_key.as_deref() == Some(key));
        let tool = Arc::new(Tool {
            offer,
            name: head.listed_name,
            alias: None,
            rules: head.kind.demands().0,
            confirm_key,
            definition,
        });
        Some(Self {
            server: server.clone(),
            tool,
            key: (head.offer, head.name),
            digest: head.digest?,
            kind: head.kind,
            deed,
        })
    }
}
