//! The one table of what each built-in tool needs.
//!
//! Rows go by suffix, so that a source may offer a tool under its own prefix and still follow the same rules.

use Scope::{AllResources, Caller, OneResource, Public};

use crate::Capabilities;
use crate::Capability::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolRules {
    pub suffix: &'static str,
    /// Any one of these makes the tool visible. Empty means that every token sees it.
    pub needs: Capabilities,
    /// Every call of it deletes or overwrites.
    pub destructive: bool,
    /// It needs a fresh proof of the owner's presence, which no delegated token can give.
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
    /// Touches nothing of the owner's, so a lock does not hide it.
    Public,
}

impl ToolRules {
    pub fn is_documentation(&self) -> bool {
        DOCS.contains(self) || *self == PUBLISHED
    }

    const fn destructive(self) -> Self {
        Self { destructive: true, ..self }
    }

    const fn step_up(self) -> Self {
        Self { step_up: true, ..self }
    }
}

const fn tool(suffix: &'static str, needs: &[Capability], scope: Scope) -> ToolRules {
    ToolRules { suffix, needs: Capabilities::of(needs), destructive: false, step_up: false, scope }
}

pub const WHOAMI: ToolRules = tool("whoami", &[], Caller);
pub const LIST_DATABASES: ToolRules = tool("list_databases", &[ResourceRead], AllResources);
pub const GET_DATABASE: ToolRules = tool("get_database", &[ResourceRead], OneResource);
pub const RUN_QUERY: ToolRules = tool("run_query", &[DataRead, DataWrite], OneResource);
pub const APPLY_CHANGES: ToolRules = tool("apply_changes", &[DataWrite], OneResource);
pub const CREATE_DATABASE: ToolRules = tool("create_database", &[ResourceProvision], AllResources);
pub const DELETE_DATABASE: ToolRules = tool("delete_database", &[ResourceDelete], OneResource).destructive();
pub const LIST_ENGINES: ToolRules = tool("list_engines", &[CatalogRead], Public);
pub const UPDATE_DATABASE: ToolRules = tool("update_database", &[ResourceOperate], OneResource);
pub const BACKUP_DATABASE: ToolRules = tool("backup_database", &[ResourceOperate], OneResource);
pub const PAUSE_DATABASE: ToolRules = tool("pause_database", &[ResourceOperate], OneResource);
pub const RESUME_DATABASE: ToolRules = tool("resume_database", &[ResourceOperate], OneResource);
pub const LIST_OPERATIONS: ToolRules = tool("list_operations", &[ResourceRead], AllResources);
pub const GET_OPERATION: ToolRules = tool("get_operation", &[ResourceRead], AllResources);
/// Published documentation, under any name.
pub const PUBLISHED: ToolRules = tool("", &[], Public);
/// A tool that a service lists and this table does not.
pub const UNKNOWN: ToolRules = tool("", &[], AllResources).destructive();

/// The tools of an MCP server, by their kind. Its prompts and resources go as its tools that look.
pub const SERVER_LOOKS: ToolRules = tool("", &[DataRead], OneResource);
pub const SERVER_ADDS: ToolRules = tool("", &[DataWrite], OneResource);
pub const SERVER_CHANGES: ToolRules = SERVER_ADDS.destructive();

/// The tools of an entity. Whether a write asks depends on the record, so its preview says.
pub const ENTITY_READS: ToolRules = tool("entity_reads", &[DataRead], OneResource);
pub const ENTITY_WRITES: ToolRules = tool("entity_writes", &[DataWrite], OneResource);

/// A locked token keeps these, for the manual. It reaches a folder only if that is what it is locked to.
pub const DOCS: &[ToolRules] = &[DOCS_SEARCH, DOCS_PAGES, DOCS_PAGE];
pub const DOCS_SEARCH: ToolRules = tool("search", &[DocsRead], Public);
pub const DOCS_PAGES: ToolRules = tool("pages", &[DocsRead], Public);
pub const DOCS_PAGE: ToolRules = tool("page", &[DocsRead], Public);

/// Those for looking after a server.
pub const OVERSIGHT: &[ToolRules] =
    &[LIST_SESSIONS, REVOKE_SESSION, LOCKDOWN, LIST_DEVICES, REVOKE_DEVICE, LIST_ACCESS_RULES, ADD_ACCESS_RULE];
pub const LIST_SESSIONS: ToolRules = tool("list_sessions", &[SessionRead], AllResources);
pub const REVOKE_SESSION: ToolRules = tool("revoke_session", &[SessionManage], AllResources).destructive();
pub const LOCKDOWN: ToolRules = tool("lockdown", &[SessionManage], AllResources).destructive().step_up();
pub const LIST_DEVICES: ToolRules = tool("list_devices", &[DeviceRead], AllResources);
pub const REVOKE_DEVICE: ToolRules = tool("revoke_device", &[DeviceManage], AllResources).destructive().step_up();
pub const LIST_ACCESS_RULES: ToolRules = tool("list_access_rules", &[AccessRuleRead], AllResources);
pub const ADD_ACCESS_RULE: ToolRules = tool("add_access_rule", &[AccessRuleWrite], AllResources).step_up();

/// Those of the databases on this computer.
pub const LOCAL: &[ToolRules] = &[
    WHOAMI,
    LIST_DATABASES,
    GET_DATABASE,
    RUN_QUERY,
    APPLY_CHANGES,
    CREATE_DATABASE,
    DELETE_DATABASE,
    LIST_ENGINES,
    UPDATE_DATABASE,
    BACKUP_DATABASE,
    PAUSE_DATABASE,
    RESUME_DATABASE,
    LIST_OPERATIONS,
    GET_OPERATION,
];

/// Those of a prorm account.
pub const ACCOUNT: &[ToolRules] = &[
    tool("whoami", &[AccountRead], AllResources),
    LIST_ENGINES,
    tool("list_regions", &[CatalogRead], Public),
    LIST_DATABASES,
    GET_DATABASE,
    RUN_QUERY,
    CREATE_DATABASE,
    UPDATE_DATABASE,
    BACKUP_DATABASE,
    tool("resize_database", &[ResourceOperate], OneResource),
    PAUSE_DATABASE,
    RESUME_DATABASE,
    DELETE_DATABASE,
    tool("list_stores", &[ResourceRead], AllResources),
    tool("get_store", &[ResourceRead], OneResource),
    tool("create_store", &[ResourceProvision], AllResources),
    tool("delete_store", &[ResourceDelete], OneResource).destructive(),
    LIST_OPERATIONS,
    GET_OPERATION,
    tool("connect_database", &[KeyRead], OneResource),
    tool("connect_store", &[KeyRead], OneResource),
    tool("list_keys", &[KeyRead], OneResource),
    tool("issue_key", &[KeyWrite], OneResource),
    tool("revoke_key", &[KeyWrite], OneResource).destructive(),
    tool("list_logins", &[AccessRead], OneResource),
    tool("get_access", &[AccessRead], OneResource),
    tool("create_login", &[AccessWrite], OneResource),
    tool("list_passwordless_sessions", &[AccessRead], OneResource),
    tool("issue_passwordless_binding", &[AccessWrite], OneResource),
    tool("revoke_passwordless", &[AccessWrite], OneResource).destructive(),
    tool("billing_estimate", &[BillingRead], AllResources),
    tool("billing_upcoming", &[BillingRead], AllResources),
    tool("list_teams", &[TeamRead], AllResources),
    tool("team_members", &[TeamRead], AllResources),
    tool("invite_member", &[TeamManageMembers], AllResources),
    tool("team_projects", &[ProjectRead], AllResources),
    tool("attach_resource", &[ProjectWrite], AllResources),
    LIST_SESSIONS,
    REVOKE_SESSION,
    LOCKDOWN,
    LIST_DEVICES,
    REVOKE_DEVICE,
    LIST_ACCESS_RULES,
    ADD_ACCESS_RULE,
    tool("admin_stats", &[AdminDashboard], AllResources).step_up(),
    tool("admin_find_user", &[AdminUsers], AllResources).step_up(),
    tool("admin_user_sessions", &[AdminUsers], AllResources).step_up(),
    tool("admin_operations", &[AdminOperations], AllResources).step_up(),
];
