use std::sync::Arc;

use jiff::Timestamp;
use keylend_policy::registry::{Scope, ToolRules};
use keylend_policy::{Intent, Refusal, Token, Verdict, decide, is_listed};

pub type Tools = Arc<[Arc<Tool>]>;

/// Whatever a source offers passes the gate as a tool does, under names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Offer {
    Tool,
    Prompt,
    /// Words for the model at the start. Its definition is the text.
    Instructions,
    /// A request such as `resources/read`, named after its method, with its params as arguments.
    Method,
    /// The same, for one that AI apps make unprompted. It is not use, and is left out of History.
    Listing,
}

/// A tool as it is listed, with the rules that the gate holds it to.
#[derive(Debug)]
pub struct Tool {
    pub offer: Offer,
    pub name: String,
    /// Another name by which it can be called.
    pub alias: Option<String>,
    pub rules: ToolRules,
    /// The argument that carries a ticket, for a tool that can ask.
    pub confirm_key: Option<&'static str>,
    /// An MCP definition, as one line of JSON.
    pub definition: String,
}

impl Tool {
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.alias.as_deref() == Some(name)
    }

    pub(crate) fn is_for(&self, token: &Token) -> bool {
        self.suits(&token.for_tool(&self.name))
    }

    pub(crate) fn decide(&self, token: &Token, intent: &Intent, now: Timestamp) -> Verdict {
        let token = token.for_call(&self.name, intent.resource.as_deref());
        if self.suits(&token) { decide(&token, &self.rules, intent, now) } else { Verdict::Refuse(Refusal::NoSuchTool) }
    }

    fn suits(&self, token: &Token) -> bool {
        let can_be_switched_off = self.offer == Offer::Tool && self.rules.scope != Scope::Caller;
        is_listed(token, &self.rules) && !(can_be_switched_off && token.switched_off.contains(&self.name))
    }

    /// One of Keylend's own tools, named `<prefix>_<suffix>`. `definition` is its JSON, laid out for reading.
    pub fn built_in(prefix: &str, rules: ToolRules, confirm_key: Option<&'static str>, definition: &str) -> Arc<Self> {
        let definition = definition.lines().map(str::trim).collect();
        Arc::new(Self {
            offer: Offer::Tool,
            name: format!("{prefix}_{}", rules.suffix),
            alias: None,
            rules,
            confirm_key,
            definition,
        })
    }
}
