//! MCP requests, as calls on the gate.

use keylend_gate::{Call, Failure, Gate, Offer, Principal, Reply};
use keylend_policy::Refusal;
use keylend_policy::text::shorten;
use keylend_wire::rpc::{RpcError, code};
use keylend_wire::{Members, array};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Method {
    pub name: &'static str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Answered from the gate's own list, under this key.
    List(Offer, &'static str),
    /// Its params hold a name and arguments.
    Named(Offer),
    /// Answered by the sources, with a list under this key.
    Gathered(&'static str),
    /// Its params are its arguments.
    Relayed,
}

const METHODS: [(&str, Kind); 10] = [
    ("tools/call", Kind::Named(Offer::Tool)),
    ("tools/list", Kind::List(Offer::Tool, "tools")),
    ("prompts/get", Kind::Named(Offer::Prompt)),
    ("prompts/list", Kind::List(Offer::Prompt, "prompts")),
    ("resources/list", Kind::Gathered("resources")),
    ("resources/templates/list", Kind::Gathered("resourceTemplates")),
    ("resources/read", Kind::Relayed),
    ("resources/subscribe", Kind::Relayed),
    ("resources/unsubscribe", Kind::Relayed),
    ("completion/complete", Kind::Relayed),
];

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        METHODS.into_iter().find(|(known, _)| *known == name).map(|(name, kind)| Self { name, kind })
    }

    pub fn is_cacheable(self) -> bool {
        matches!(self.kind, Kind::List(..) | Kind::Gathered(_)) || self.name == "resources/read"
    }

    /// Takes the name and the arguments out of `params`.
    pub fn subject(self, params: &mut Members<'static>) -> Result<(String, Option<String>), RpcError> {
        match self.kind {
            Kind::List(..) | Kind::Gathered(_) => Ok((self.name.into(), None)),
            Kind::Relayed => Ok((self.name.into(), Some(std::mem::take(params).json()))),
            Kind::Named(_) => {
                let unnamed = || format!("Invalid params for {}: \"name\" must be a string", self.name);
                let name = params.text("name").ok_or_else(|| RpcError::new(code::INVALID_PARAMS, unnamed()))?;
                Ok((name, params.take("arguments").filter(|arguments| arguments != "null").map(Into::into)))
            }
        }
    }

    pub async fn serve(self, gate: &Gate, principal: &Principal, call: Call) -> Result<Reply, RpcError> {
        let listing = |key, items: String| Reply(Members::default().with(key, items));
        match self.kind {
            Kind::Named(Offer::Tool) => gate.call(principal, call).await,
            Kind::Named(offer) => {
                let absent = format!("No such prompt: {}", shorten(&call.tool, 128));
                gate.pass(principal, offer, call).await.map_err(|failure| error(failure, code::INVALID_PARAMS, absent))
            }
            Kind::List(offer, key) => {
                gate.greet(principal);
                gate.refresh(principal).await;
                let listed =
                    gate.listed(principal, offer).map_err(|why| RpcError::new(code::INTERNAL, why.to_string()))?;
                Ok(listing(key, array(listed.iter().map(|tool| &tool.definition))))
            }
            Kind::Gathered(key) => match gate.pass(principal, Offer::Listing, call).await {
                Err(Failure::Refused(_)) => Ok(listing(key, "[]".into())),
                gathered => gathered.map_err(|why| RpcError::new(code::INTERNAL, why.to_string())),
            },
            Kind::Relayed => gate.pass(principal, Offer::Method, call).await.map_err(|failure| match self.name {
                "completion/complete" => error(failure, code::INVALID_PARAMS, "No such prompt or resource".into()),
                _ => error(failure, code::NO_RESOURCE, "No such resource".into()),
            }),
        }
    }
}

fn error(failure: Failure, absent_code: i64, absent: String) -> RpcError {
    match failure {
        Failure::Refused(Refusal::NoSuchTool) => RpcError::new(absent_code, absent),
        Failure::Relayed(error) => error,
        Failure::Failed { code: "invalid_arguments", .. } => RpcError::new(code::INVALID_PARAMS, failure.to_string()),
        failure => RpcError::new(code::INTERNAL, failure.to_string()),
    }
}
