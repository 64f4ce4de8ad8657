//! What the owner sends and is shown. The window's TypeScript types are generated from these.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use keylend_policy::{Capability, Preset, Shown, Standing};
use keylend_store::{Engine, Origin, Pauser};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a token is to allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Terms {
    pub capabilities: Vec<Capability>,
    /// Source names.
    pub sources: Vec<String>,
    /// The one database or server, of those sources, that it is locked to.
    pub lock: Option<String>,
    /// Or the one database or store of the account.
    #[serde(default)]
    pub account_lock: Option<crate::Resource>,
    /// The id of the account's team that it acts in.
    #[serde(default)]
    pub team: Option<String>,
    /// Tools that it does not get, under their listed names.
    #[serde(default)]
    pub switched_off: Vec<String>,
    /// The tables and columns that it sees, by the name of a database among its sources. The rest are seen whole.
    #[serde(default)]
    pub shown: BTreeMap<String, Shown>,
    pub days: u32,
}

/// All that the main window shows, apart from History.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Overview {
    pub apps: Vec<AppView>,
    /// Oldest first, without the revoked.
    pub accesses: Vec<AccessView>,
    /// The ids and names of the newest that were revoked, whose lines are still in History.
    pub removed: Vec<(String, String)>,
    /// Databases alone.
    pub sources: Vec<SourceView>,
    pub servers: Vec<crate::ServerView>,
    pub entities: Vec<crate::EntitiesView>,
    pub documents: Vec<crate::DocumentsView>,
    pub account: Option<crate::AccountView>,
    /// The servers that this computer looks after.
    pub enrolments: Vec<keylend_store::Enrolment>,
    /// This computer's own server refuses everyone.
    pub locked_down: bool,
    /// Every AI app is paused, whatever its own standing.
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AppView {
    pub id: String,
    pub name: String,
    pub maker: String,
    pub installed: bool,
    pub running: bool,
    /// While it runs, it saves its settings over any edit.
    pub must_quit: bool,
    /// How to make it see an edit, as a sentence: "Quit it and open it again."
    pub to_reload: String,
    pub config_path: PathBuf,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AccessView {
    pub id: String,
    pub name: String,
    pub holder: Holder,
    pub standing: Standing,
    pub terms: Terms,
    /// What a session holds beyond its terms, which say only what can be lent.
    pub managing: Vec<Capability>,
    /// Absent for Custom.
    pub preset: Option<Preset>,
    /// "Can read Shop, but can't change anything."
    pub summary: String,
    pub tools: Vec<String>,
    /// What it has been allowed for an hour, beyond its terms.
    pub extras: Vec<crate::ExtraView>,
    /// It names the account, but its token there has ended. Renewing mends that.
    pub account_ended: bool,
    #[ts(as = "String")]
    pub created_at: Timestamp,
    #[ts(as = "String")]
    pub expires_at: Timestamp,
    /// Sooner than that, if going unused would end it first.
    #[ts(as = "String")]
    pub ends_at: Timestamp,
    #[ts(as = "Option<String>")]
    pub last_used_at: Option<Timestamp>,
    /// Absent until the AI app itself has reached Keylend. A connection test does not count.
    #[ts(as = "Option<String>")]
    pub last_contact_at: Option<Timestamp>,
    #[ts(as = "Option<String>")]
    pub revoked_at: Option<Timestamp>,
    pub revoked_reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[ts(export)]
pub enum Holder {
    /// An AI app whose settings Keylend wrote.
    App { app: String, config_path: PathBuf, entry: EntryState },
    /// Whatever the owner pasted the token into.
    Pasted,
    /// A running `keylend mcp` that was started with no token. It can be paused or revoked, but not edited or renewed.
    Process,
    /// A person who signs in to `keylend serve`, and may make tokens there.
    Session,
    /// Whatever such a person gave a token to. It too can only be paused or revoked.
    Minted,
}

impl Holder {
    /// Whether the owner can edit and renew its access.
    pub const fn is_changeable(&self) -> bool {
        !matches!(self, Self::Process | Self::Minted)
    }
}

/// Keylend's entry in an AI app's settings, as it is on disk now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum EntryState {
    Present,
    /// Gone, most often because the AI app saved its settings over it.
    Missing,
    /// Someone has given it another command. Repairing undoes that.
    Changed,
    /// It names the place where Keylend's program was before.
    Moved {
        from: String,
    },
    /// In the AI app, which is the only place to switch it on again.
    SwitchedOff,
    Unreadable {
        message: String,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SourceView {
    /// What AI apps and [`Terms`] call it.
    pub name: String,
    /// What the owner's sentences call it.
    pub title: String,
    pub engine: Engine,
    /// Present for spreadsheets, which are queried in a SQLite copy.
    pub spreadsheet: Option<SpreadsheetKind>,
    /// To show: its path, or "user@host:port/database".
    pub place: String,
    pub description: Option<String>,
    pub paused_by: Option<Pauser>,
    /// Whether the connection to its server is. Absent for a file.
    pub encrypted: Option<bool>,
    /// Absent, like `path`, for a database on a server.
    pub origin: Option<Origin>,
    pub path: Option<PathBuf>,
    /// The file is no longer where it was.
    pub missing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum SpreadsheetKind {
    File,
    Folder,
}

/// The options on the screen where access is chosen.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Choices {
    pub presets: Vec<PresetChoice>,
    pub default_preset: Preset,
    /// Every one that a token may hold.
    pub capabilities: Vec<CapabilityChoice>,
    pub days: Vec<u32>,
    pub default_days: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct PresetChoice {
    pub preset: Preset,
    pub title: String,
    pub explanation: String,
    pub capabilities: Vec<Capability>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct CapabilityChoice {
    pub capability: Capability,
    /// "Read the rows in your tables"
    pub explanation: String,
    /// It can lead to something being deleted or overwritten.
    pub destructive: bool,
    /// Some tool on this computer uses it. The rest have no effect on databases.
    pub local: bool,
}

/// What connecting would mean, to be read before agreeing to it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Summary {
    /// "Claude Desktop can read Shop, but can't change anything."
    pub access: String,
    #[ts(as = "String")]
    pub ends_at: Timestamp,
    /// Where the data goes, when it can read any.
    pub privacy: Option<String>,
    /// What Keylend does not protect against.
    pub limits: String,
}

/// The result of connecting, repairing or editing.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Granted {
    pub access: AccessView,
    /// The AI app will see the change only after it is quit and reopened.
    pub restart_needed: bool,
    pub backup: Option<PathBuf>,
}

/// A new token, this once. Not `Debug`, so that it stays out of logs.
#[derive(Serialize, TS)]
#[ts(export)]
pub struct Issued {
    pub access: AccessView,
    pub token: String,
    /// JSON to paste into an MCP client's settings.
    pub settings: String,
}

/// Access has stopped, whatever became of the AI app's settings.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Removed {
    pub name: String,
    /// Why Keylend's entry could not be taken out.
    pub entry_left: Option<crate::Problem>,
    /// The account's service has not been told yet, and will be.
    pub revocation_pending: bool,
}

/// What `keylend check --json` prints.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct CheckReport {
    pub ok: bool,
    /// In order, up to the first that failed.
    pub steps: Vec<CheckStep>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct CheckStep {
    pub title: String,
    pub ok: bool,
    pub detail: String,
}
