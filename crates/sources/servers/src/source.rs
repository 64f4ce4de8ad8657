//! The gate's view of all the MCP servers that a token reaches.

use std::sync::Arc;

use futures_util::future::join_all;
use keylend_gate::{
    Arguments, Cleared, Done, EffectDigest, Failure, Forecast, Herald, Offer, Parsed, Permitted, Preview, Source, Tool,
    Tools,
};
use keylend_policy::text::{counted, shorten};
use keylend_policy::{Capabilities, Capability, Deed, Effect, Intent, Refusal, ToolKind, Verb};
use keylend_store::{Pinned, State, StoreError, View};
use keylend_wire::{Members, quoted};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::catalog::{Catalog, Entry};
use crate::relay::Relay;
use crate::resources::{self, Inquiry};
use crate::upstream::Commons;
use crate::uris;

const NO_PREVIEW: &str = "Keylend can't preview what this will do, and can't undo it.";

pub struct Servers {
    commons: Arc<Commons>,
    catalog: Mutex<Arc<Catalog>>,
}

pub struct Request(Kind);

enum Kind {
    /// A tool or a prompt, with its arguments.
    Named(Arc<Entry>, String),
    Inquiry(Box<Inquiry>),
    List(Arc<Catalog>, (&'static str, &'static str)),
}

impl Servers {
    pub fn new(state: Arc<State>, herald: Herald) -> Self {
        Self { commons: Arc::new(Commons { state, herald, generation: 0.into() }), catalog: Mutex::default() }
    }

    /// Returns once every server that was started has gone.
    pub async fn stop(&self) {
        let catalog = self.catalog.lock().clone();
        let running = catalog.servers.iter().filter_map(|server| server.upstream.retire());
        join_all(running.map(async |connection| connection.client.close().await)).await;
    }

    fn catalog(&self, view: &View) -> Result<Arc<Catalog>, StoreError> {
        let mut catalog = self.catalog.lock();
        if !catalog.is_current(view, &self.commons) {
            *catalog = Arc::new(catalog.rebuilt(view, &self.commons)?);
        }
        Ok(catalog.clone())
    }
}

impl Source for Servers {
    type Request = Request;

    fn tools(&self, view: &View) -> Tools {
        self.catalog(view).map(|catalog| catalog.tools.clone()).unwrap_or_default()
    }

    fn notice(&self, view: &View) -> Option<String> {
        view.token
            .capabilities
            .overlaps(Capabilities::of(&[Capability::DataRead, Capability::DataWrite]))
            .then_some(())?;
        let mut notices = Vec::new();
        for server in &self.catalog(view).ok()?.servers {
            let pins = self.commons.state.read(|records| records.pins(&server.upstream.source_id)).unwrap_or_default();
            if let withheld @ 1.. = pins.iter().filter(|pin| pin.proposed.is_some()).count() {
                notices.push(format!(
                    "The server {} has {}, withheld until the owner accepts that in the Keylend app.",
                    server.title,
                    counted(withheld as u64, "new or changed definition")
                ));
            }
            notices.extend(
                server
                    .upstream
                    .fault()
                    .map(|fault| format!("The server {} failed when last used. {fault}", server.title)),
            );
        }
        Some(notices.join(" ")).filter(|notice| !notice.is_empty())
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
        let catalog = self.catalog(view)?;
        // The catalog holds only what the token reaches, so a request that names no server is within any lock.
        let anywhere = (view.token.lock.clone(), Effect::Reads);
        let (deed, (resource, effect), kind) = match tool.offer {
            Offer::Tool | Offer::Prompt | Offer::Instructions => {
                let entry = catalog.entry(tool.offer, &tool.name).filter(|entry| entry.tool.rules == tool.rules);
                let entry = entry.ok_or(Refusal::NoSuchTool)?;
                let place = (Some(entry.server.upstream.source_id.clone()), entry.kind.demands().1);
                (entry.deed.clone(), place, Kind::Named(entry, arguments.as_str().to_owned()))
            }
            Offer::Method => {
                let inquiry = Inquiry::read(&catalog, &tool.name, arguments)?;
                (inquiry.deed(None), anywhere, Kind::Inquiry(inquiry.into()))
            }
            Offer::Listing => {
                let (method, key, _) =
                    uris::LISTS.into_iter().find(|(method, ..)| *method == tool.name).ok_or(Refusal::NoSuchTool)?;
                (listing(), anywhere, Kind::List(catalog, (method, key)))
            }
        };
        Ok(Parsed { intent: Intent { needs: None, resource, effect }, deed, request: Request(kind) })
    }

    /// The server is started first, so that nobody is asked about a tool that it no longer has.
    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        let Request(Kind::Named(entry, _)) = call.request() else { return Ok(Forecast::OnlyAdds) };
        let asks = entry.kind == ToolKind::Changes;
        relay(entry, &call).ready(asks).await?;
        if !asks {
            return Ok(Forecast::OnlyAdds);
        }
        let description = Members::of(&entry.tool.definition).and_then(|definition| definition.text("description"));
        let said = description.as_deref().and_then(|text| text.trim().lines().next()?.split_inclusive(". ").next());
        let said = said.map(|said| format!("The server says of this tool: “{}”", shorten(said.trim(), 200)));
        let notes = [NO_PREVIEW.to_owned()].into_iter().chain(said).collect();
        Ok(Forecast::NeedsApproval(Preview { notes, ..Preview::of(entry.deed.clone(), effect(entry)) }))
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let call = cleared.call();
        let (entry, arguments) = match &call.request().0 {
            Kind::Named(entry, arguments) => (entry, arguments),
            Kind::Inquiry(inquiry) => return Box::pin(inquiry.run(call)).await,
            Kind::List(catalog, list) => {
                return Ok(Done { reply: Box::pin(resources::gather(catalog, *list, call)).await, deed: listing() });
            }
        };
        let is_approved = cleared.approved_effect().is_some();
        if (is_approved || entry.kind == ToolKind::Changes) && cleared.approved_effect() != Some(effect(entry)) {
            return Err(Failure::EffectChanged);
        }
        let (relay, requester) = (relay(entry, call), call.requester());
        let extras = requester.as_ref().map(|requester| requester.extras()).unwrap_or_default();
        let params = extras.with("name", quoted(&entry.key.1)).with("arguments", arguments);
        let method = if entry.key.0 == Pinned::Tool { "tools/call" } else { "prompts/get" };
        Ok(Done { reply: relay.send(method, params, is_approved).await?, deed: entry.deed.clone() })
    }
}

fn relay<'a>(entry: &'a Entry, call: &'a Permitted<Request>) -> Relay<'a> {
    let is_change = entry.kind != ToolKind::Looks;
    Relay { server: &entry.server, pinned: Some(entry), call, is_change }
}

/// An approval is for this definition, on the server as it is reached now.
fn effect(entry: &Entry) -> EffectDigest {
    EffectDigest(
        Sha256::new().chain_update(entry.digest).chain_update(&entry.server.record.launch_id).finalize().into(),
    )
}

fn listing() -> Deed {
    Deed::new(Verb::List, "the servers' resources")
}
