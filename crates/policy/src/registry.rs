//! The one table of what each built-in tool needs.
//!
//! Rows go by suffix, so that a source may offer a tool under its own prefix and still follow the same rules.

use crate::Capabilities;
use crate::Capability::{self, DataRead, DataWrite, ResourceDelete, ResourceProvision, ResourceRead};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolRules {
    pub suffix: &'static str,
    /// Any one of these makes the tool visible. Empty means that every token sees it.
    pub needs: Capabilities,
    /// Every call of it deletes or overwrites.
    pub destructive: bool,
    /// It needs a fresh proof of the owner's presence, which no token can give.
    pub step_up: bool,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Describes the caller's own token, so it answers even when that has ended.
    Caller,
    /// Acts on the one resource that the call names, so a locked token may use it.
    OneResource,
    /// Looks across resources, or makes new ones.
    AllResources,
}

const fn tool(suffix: &'static str, needs: &[Capability], scope: Scope) -> ToolRules {
    ToolRules { suffix, needs: Capabilities::of(needs), destructive: false, step_up: false, scope }
}

pub const WHOAMI: ToolRules = tool("whoami", &[], Scope::Caller);
pub const LIST_DATABASES: ToolRules = tool("list_databases", &[ResourceRead], Scope::AllResources);
pub const GET_DATABASE: ToolRules = tool("get_database", &[ResourceRead], Scope::OneResource);
pub const RUN_QUERY: ToolRules = tool("run_query", &[DataRead, DataWrite], Scope::OneResource);
pub const CREATE_DATABASE: ToolRules = tool("create_database", &[ResourceProvision], Scope::AllResources);
pub const DELETE_DATABASE: ToolRules =
    ToolRules { destructive: true, ..tool("delete_database", &[ResourceDelete], Scope::OneResource) };

pub const ALL: &[ToolRules] = &[WHOAMI, LIST_DATABASES, GET_DATABASE, RUN_QUERY, CREATE_DATABASE, DELETE_DATABASE];
