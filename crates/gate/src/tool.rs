use std::sync::Arc;

use keylend_policy::registry::ToolRules;

pub type Tools = Arc<[Arc<Tool>]>;

/// A prompt passes the gate as a tool does, in a list and under names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Tool,
    Prompt,
}

/// A tool as it is listed, with the rules that the gate holds it to.
#[derive(Debug)]
pub struct Tool {
    pub offer: Offer,
    pub name: String,
    pub rules: ToolRules,
    /// The argument that carries a ticket, for a tool that can ask.
    pub confirm_key: Option<&'static str>,
    /// An MCP definition, as one line of JSON.
    pub definition: String,
}

impl Tool {
    /// One of Keylend's own tools, named `<prefix>_<suffix>`. `definition` is its JSON, laid out for reading.
    pub fn built_in(prefix: &str, rules: ToolRules, confirm_key: Option<&'static str>, definition: &str) -> Arc<Self> {
        let definition = definition.lines().map(str::trim).collect();
        Arc::new(Self {
            offer: Offer::Tool,
            name: format!("{prefix}_{}", rules.suffix),
            rules,
            confirm_key,
            definition,
        })
    }
}
