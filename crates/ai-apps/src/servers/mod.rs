//! An entry in any app's spelling, read as a server to start or reach.

mod expansion;
mod fetched;
mod inherited;
mod obstacle;
mod reading;
mod tools;

pub(crate) use expansion::{Expander, Expansion, is_name};
use keylend_policy::Launch;
pub use obstacle::Obstacle;
pub(crate) use reading::{as_written, is_entry, launch_of, words_in};
use serde_json::Value;
pub use tools::ToolFilter;
pub(crate) use tools::lists_tools;

use crate::{AiApp, ENTRY_NAME};

/// A server that an AI app reaches without Keylend. Not `Debug`, since it holds secrets.
pub struct DirectServer {
    pub name: String,
    /// With variables filled in where it can be moved. Otherwise as written, if it can be read at all.
    pub launch: Option<Launch>,
    pub obstacle: Option<Obstacle>,
    pub tools: ToolFilter,
    pub(crate) settings: Value,
}

impl DirectServer {
    /// `None` for a part of the app that is listed among its servers.
    pub(crate) fn read(app: &AiApp, name: &str, entry: &Value, root: &Value, expander: Expander) -> Option<Self> {
        if matches!(entry.get("type").and_then(Value::as_str), Some("builtin" | "platform" | "frontend")) {
            return None;
        }
        let complete =
            |launch| if app.passes_environment { inherited::with_inherited(launch, expander) } else { Ok(launch) };
        let movable = match is_switched_off(name, entry, root) {
            true => Err(Obstacle::SwitchedOff),
            false => launch_of(entry, expander).and_then(|launch| require_portable(entry, launch)).and_then(complete),
        };
        let (launch, obstacle) =
            movable.map_or_else(|obstacle| (as_written(entry), Some(obstacle)), |launch| (Some(launch), None));
        let tools = ToolFilter::of(name, entry, app.tool_switches.and_then(|key| root.get(key)));
        Some(Self { name: name.into(), launch, obstacle, tools, settings: entry.clone() })
    }
}

/// In the entry itself, or in Gemini CLI's lists beside its servers.
pub(crate) fn is_switched_off(name: &str, entry: &Value, root: &Value) -> bool {
    entry.get("disabled") == Some(&true.into())
        || entry.get("enabled") == Some(&false.into())
        || list_against(name, root).is_some()
}

/// Which of Gemini CLI's lists keeps a server of this name from starting.
pub(crate) fn list_against(name: &str, root: &Value) -> Option<&'static str> {
    let lists = |list: &str| Some(root.get("mcp")?.get(list)?.as_array()?.iter().any(|listed| listed == name));
    let excluded = (lists("excluded") == Some(true)).then_some("mcp.excluded");
    excluded.or((lists("allowed") == Some(false)).then_some("mcp.allowed"))
}

fn program_name(command: &str) -> &str {
    command.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe")
}

/// Refuses what would work differently, or with fewer safeguards, once Keylend starts it.
fn require_portable(entry: &Value, launch: Launch) -> Result<Launch, Obstacle> {
    let has = |key: &str| entry.get(key).is_some_and(|value| !value.is_null() && value != false);
    if has("sandboxEnabled") {
        return Err(Obstacle::Sandboxed);
    }
    if ["oauth", "auth", "authProviderType", "headersHelper"].into_iter().any(has) {
        return Err(Obstacle::OwnSignIn);
    }
    match &launch {
        Launch::Address { url, .. } => {
            let says_kind = has("type") || has("httpUrl") || has("transport");
            if !says_kind && url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse")) {
                return Err(Obstacle::OldTransport);
            }
        }
        Launch::Command { command, args, folder, .. } => {
            if program_name(command) == ENTRY_NAME {
                return Err(Obstacle::Keylend);
            }
            let is_relative = |path: &String| matches!(path.split(['/', '\\']).next(), Some("." | ".."));
            let needs_project = match folder {
                Some(folder) => std::path::Path::new(folder).is_relative(),
                None => is_relative(command) || args.iter().any(is_relative),
            };
            if needs_project {
                return Err(Obstacle::Project);
            }
        }
    }
    Ok(launch)
}
