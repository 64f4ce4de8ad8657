use std::sync::Arc;

use keylend_policy::registry::ToolRules;

/// A tool as it is listed, with the rules that the gate holds it to.
#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub rules: ToolRules,
    /// The argument that carries a ticket, for a tool that can ask.
    pub confirm_key: Option<&'static str>,
    /// An MCP tool definition, as one line of JSON.
    pub definition: String,
}

impl Tool {
    /// One of Keylend's own tools, named `<prefix>_<suffix>`. `definition` is its JSON, laid out for reading.
    pub fn built_in(prefix: &str, rules: ToolRules, confirm_key: Option<&'static str>, definition: &str) -> Arc<Self> {
        let definition = definition.lines().map(str::trim).collect();
        Arc::new(Self { name: format!("{prefix}_{}", rules.suffix), rules, confirm_key, definition })
    }
}
