//! Resources and completion: finding the server that a request is for.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use keylend_gate::{Arguments, Done, Failure, Offer, Permitted, Reply};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Refusal, Verb};
use keylend_wire::{Members, array, quoted};

use crate::catalog::{Catalog, Entry, Server};
use crate::relay::Relay;
use crate::source::Request;
use crate::updates::MOST_URIS;
use crate::uris;

const READ: &str = "resources/read";
const SUBSCRIBE: &str = "resources/subscribe";
pub(crate) const METHODS: [&str; 3] = [READ, SUBSCRIBE, "resources/unsubscribe"];
pub(crate) const COMPLETE: &str = "completion/complete";
/// One slow server must not cost the others their place in a list.
const LIST_PATIENCE: Duration = Duration::from_secs(10);

/// A request about one resource or prompt.
pub(crate) struct Inquiry {
    method: String,
    /// Tried in turn. A URI that no server has listed may still be one's own.
    servers: Vec<Arc<Server>>,
    prompt: Option<Arc<Entry>>,
    /// The server's own URI, or its name for the prompt.
    subject: String,
    params: Members<'static>,
}

impl Inquiry {
    pub fn read(catalog: &Catalog, method: &str, arguments: &Arguments) -> Result<Self, Failure> {
        let given: Members<'_> = arguments.parse()?;
        let reference = if method == COMPLETE { given.object("ref").unwrap_or_default() } else { given.clone() };
        let (servers, prompt, subject, key) = match (reference.text("uri"), reference.text("name")) {
            (Some(uri), _) => {
                let (servers, uri) = holders(catalog, uri);
                (servers, None, uri, "uri")
            }
            (None, Some(name)) if method == COMPLETE => {
                let prompt = catalog.entry(Offer::Prompt, &name).ok_or(Refusal::NoSuchTool)?;
                (vec![prompt.server.clone()], Some(prompt.clone()), prompt.key.1.clone(), "name")
            }
            (None, _) => {
                return Err(Failure::invalid("the resource's uri, or the prompt's name, must be given as a string."));
            }
        };
        let own = reference.with(key, quoted(&subject));
        let params = if method == COMPLETE { given.clone().with("ref", own.json()) } else { own };
        Ok(Self { method: method.into(), servers, prompt, subject, params: params.into_owned() })
    }

    pub fn deed(&self, server: Option<&Server>) -> Deed {
        let subject = shorten(&self.subject, 120);
        let place = server.map(|server| format!(" on the server {}", server.title)).unwrap_or_default();
        match &*self.method {
            READ => Deed::new(Verb::Read, format!("“{subject}”{place}")),
            COMPLETE => Deed::new(Verb::List, format!("suggestions for “{subject}”{place}")),
            SUBSCRIBE => Deed::new(Verb::Start, format!("following “{subject}”{place}")),
            _ => Deed::new(Verb::End, format!("its following of “{subject}”{place}")),
        }
    }

    pub async fn run(&self, call: &Permitted<Request>) -> Result<Done, Failure> {
        let mut first_failure = None;
        for server in &self.servers {
            match self.ask(relay(server, self.prompt.as_deref(), call)).await {
                Ok(reply) => return Ok(Done { reply, deed: self.deed(Some(server)) }),
                Err(failure) => drop(first_failure.get_or_insert(failure)),
            }
        }
        Err(first_failure.unwrap_or(Refusal::NoSuchTool.into()))
    }

    async fn ask(&self, relay: Relay<'_>) -> Result<Reply, Failure> {
        let client = &relay.ready(false).await?.connection.client;
        match &*self.method {
            COMPLETE if !client.hello.offers("completions") => Ok(Reply::raw(r#"{"completion":{"values":[]}}"#)),
            COMPLETE | READ => relay.send(&self.method, self.params.clone(), false).await,
            method => {
                let (is_wanted, followed) = (method == SUBSCRIBE, &relay.server.upstream.subscriptions);
                if is_wanted && followed.lock().len() >= MOST_URIS {
                    return Err(Failure::invalid(format!("at most {MOST_URIS} resources can be followed.")));
                }
                // Keylend declares subscriptions for all its servers. One without them just never has news.
                if client.hello.can("resources", "subscribe") {
                    relay
                        .attempt(false, |to| async move { to.client.subscribe(&self.subject, is_wanted).await })
                        .await?;
                    let _ = if is_wanted {
                        followed.lock().insert(self.subject.clone())
                    } else {
                        followed.lock().remove(&self.subject)
                    };
                }
                Ok(Reply(Members::default()))
            }
        }
    }
}

fn relay<'a>(server: &'a Server, pinned: Option<&'a Entry>, call: &'a Permitted<Request>) -> Relay<'a> {
    Relay { server, pinned, call, is_change: false }
}

fn with_resources(catalog: &Catalog) -> impl Iterator<Item = &Arc<Server>> {
    catalog.servers.iter().filter(|server| server.record.schemes.is_some())
}

fn holders(catalog: &Catalog, uri: String) -> (Vec<Arc<Server>>, String) {
    let marked = with_resources(catalog).find_map(|server| Some((server, uri.strip_prefix(&server.naming.mark)?)));
    if let Some((server, own)) = marked {
        return (vec![server.clone()], own.to_owned());
    }
    let scheme = uris::scheme(&uri).unwrap_or_default();
    let claimants: Vec<_> = with_resources(catalog).filter(|server| server.claims(&scheme)).cloned().collect();
    (if claimants.is_empty() { with_resources(catalog).cloned().collect() } else { claimants }, uri)
}

/// Every server's resources or templates, on one page.
pub(crate) async fn gather(catalog: &Catalog, (method, key): (&str, &'static str), call: &Permitted<Request>) -> Reply {
    let of = async |server: &Arc<Server>| {
        let relay = relay(server, None, call);
        let listing = relay.attempt(false, |to| async move { to.client.list(method, key).await });
        let items = tokio::time::timeout(LIST_PATIENCE, listing).await.ok()?.ok()?;
        let mut page = Members::default().with(key, array(items));
        server.naming.mark_all(&mut page);
        Some(page)
    };
    let pages: Vec<_> = join_all(with_resources(catalog).map(of)).await.into_iter().flatten().collect();
    Reply(Members::default().with(key, array(pages.iter().flat_map(|page| page.items(key).unwrap_or_default()))))
}
