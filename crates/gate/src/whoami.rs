//! `keylend_whoami`: the tool that every token has, even one that has ended.

use std::sync::Arc;

use keylend_policy::{Capabilities, Capability, Deed, Effect, Intent, Standing, Verb, registry};
use keylend_store::View;
use serde_json::json;

use crate::{
    Arguments, Cleared, Clock, Done, Failure, Forecast, Parsed, Permitted, Reply, Routes, Source, Tool, Tools,
};

const DEFINITION: &str = r#"{
    "name": "keylend_whoami",
    "title": "Check access",
    "description": "Says what this connection may do, which data it reaches and when it ends. Call it when another tool is refused or missing: if access has ended, it says why and what the owner can do.",
    "inputSchema": {"type": "object", "properties": {}},
    "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}
}"#;

/// Without one of these, a token has no use for the names of its sources.
const SEES_SOURCES: Capabilities = Capabilities::of(&[
    Capability::ResourceRead,
    Capability::ResourceDelete,
    Capability::DataRead,
    Capability::DataWrite,
]);

pub(crate) struct WhoAmI {
    tools: Tools,
    others: Routes,
    clock: Clock,
}

impl WhoAmI {
    pub fn new(clock: Clock, others: Routes) -> Self {
        Self { tools: Arc::new([Tool::built_in("keylend", registry::WHOAMI, None, DEFINITION)]), others, clock }
    }

    fn describe(&self, view: &View) -> Done {
        let (View { token, sources, .. }, now) = (view, (self.clock)());
        let client = json!({"id": token.id, "name": token.name});
        let mut answer = match token.ended(now) {
            Some(ended) => json!({"client": client, "state": token.standing(now), "message": ended.to_string()}),
            None => {
                let named = sources.iter().filter(|source| match source.documents() {
                    Some(_) => token.capabilities.contains(Capability::DocsRead),
                    None => token.capabilities.overlaps(SEES_SOURCES),
                });
                json!({
                    "client": client,
                    "state": Standing::Live,
                    "caps": token.capabilities,
                    "sources": named.map(|source| &source.name).collect::<Vec<_>>(),
                    "lockedToOne": token.lock.is_some(),
                    "expiresAt": token.expires_at(),
                })
            }
        };
        if let (Some(answer), notices @ [_, ..]) = (answer.as_object_mut(), &*self.others.notices(view)) {
            answer.insert("notices".into(), notices.into());
        }
        Done { reply: Reply::text(&answer.to_string()), deed: deed() }
    }
}

fn deed() -> Deed {
    Deed::new(Verb::Check, "what it is allowed to do")
}

impl Source for WhoAmI {
    type Request = ();

    fn tools(&self, _: &View) -> Tools {
        self.tools.clone()
    }

    fn parse(&self, _: &Tool, _: &Arguments, _: &View) -> Result<Parsed<()>, Failure> {
        Ok(Parsed { intent: Intent { needs: None, resource: None, effect: Effect::Reads }, deed: deed(), request: () })
    }

    async fn preview(&self, call: Permitted<()>) -> Result<Forecast, Failure> {
        Ok(Forecast::NoEffect(self.describe(call.view())))
    }

    async fn run(&self, call: Cleared<()>) -> Result<Done, Failure> {
        Ok(self.describe(call.call().view()))
    }
}
