//! An entry in any app's spelling, read as a server to start or reach.

mod expansion;
mod obstacle;
mod reading;

pub(crate) use expansion::{Expander, Expansion, is_name};
use keylend_policy::Launch;
pub use obstacle::Obstacle;
pub(crate) use reading::{is_entry, launch_of, words_in};
use serde_json::Value;

use crate::ENTRY_NAME;

/// A server that an AI app reaches without Keylend. Not `Debug`, since it holds secrets.
pub struct DirectServer {
    pub name: String,
    /// With variables filled in where it can be moved. Otherwise as written, if it can be read at all.
    pub launch: Option<Launch>,
    pub obstacle: Option<Obstacle>,
    pub tools: ToolFilter,
    pub(crate) settings: Value,
}

/// The tools that an entry lets its app use, by the server's own names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolFilter {
    only: Option<Vec<String>>,
    except: Vec<String>,
}

impl ToolFilter {
    pub fn allows(&self, tool: &str) -> bool {
        let names = |list: &Vec<String>| list.iter().any(|name| name == tool);
        self.only.as_ref().is_none_or(names) && !names(&self.except)
    }

    fn of(entry: &Value) -> Self {
        let list = |key: &str| {
            // Gemini CLI also accepts `tool(arguments)`.
            let names = entry.get(key)?.as_array()?.iter().filter_map(|name| name.as_str()?.split('(').next());
            Some(names.map(str::to_owned).collect::<Vec<_>>())
        };
        // For Goose alone, an empty list allows everything.
        let available = list("available_tools").filter(|names| !names.is_empty());
        Self {
            only: ["includeTools", "enabled_tools"].into_iter().find_map(list).or(available),
            except: ["excludeTools", "disabled_tools", "disabledTools"]
                .into_iter()
                .filter_map(list)
                .flatten()
                .collect(),
        }
    }
}

impl DirectServer {
    /// `None` for a part of the app that is listed among its servers.
    pub(crate) fn read(name: &str, entry: &Value, root: &Value, expander: Expander) -> Option<Self> {
        if matches!(entry.get("type").and_then(Value::as_str), Some("builtin" | "platform" | "frontend")) {
            return None;
        }
        let written = launch_of(entry, Expander { expansion: Expansion::Off, ..expander }).ok();
        let movable = match is_switched_off(name, entry, root) {
            true => Err(Obstacle::SwitchedOff),
            false => launch_of(entry, expander).and_then(|launch| require_portable(entry, launch)),
        };
        let (launch, obstacle) =
            movable.map_or_else(|obstacle| (written, Some(obstacle)), |launch| (Some(launch), None));
        Some(Self { name: name.into(), launch, obstacle, tools: ToolFilter::of(entry), settings: entry.clone() })
    }
}

/// In the entry itself, or in Gemini CLI's lists beside its servers.
pub(crate) fn is_switched_off(name: &str, entry: &Value, root: &Value) -> bool {
    let lists = |list: &str| Some(root.get("mcp")?.get(list)?.as_array()?.iter().any(|listed| listed == name));
    entry.get("disabled") == Some(&true.into())
        || entry.get("enabled") == Some(&false.into())
        || lists("excluded") == Some(true)
        || lists("allowed") == Some(false)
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
            let program = command.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
            if program == ENTRY_NAME {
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
