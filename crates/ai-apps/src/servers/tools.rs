//! Which of a server's tools its app may use.

use serde_json::Value;

const ONLY_KEYS: [&str; 2] = ["includeTools", "enabled_tools"];
const AVAILABLE_KEY: &str = "available_tools";
const EXCEPT_KEYS: [&str; 3] = ["excludeTools", "disabled_tools", "disabledTools"];
const APPROVED_KEYS: [&str; 2] = ["autoApprove", "alwaysAllow"];

/// The tools that an entry lets its app use, by the server's own names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolFilter {
    only: Option<Vec<String>>,
    except: Vec<String>,
    server: String,
    /// OpenCode's top-level `tools`: patterns for `SERVER_TOOL`, each on or off.
    switches: Vec<(String, bool)>,
}

impl ToolFilter {
    pub fn allows(&self, tool: &str) -> bool {
        let names = |list: &Vec<String>| list.iter().any(|name| name == tool);
        self.only.as_ref().is_none_or(names) && !names(&self.except) && self.is_switched_on(tool)
    }

    pub(crate) fn of(server: &str, entry: &Value, switches: Option<&Value>) -> Self {
        let list = |key: &str| {
            // Gemini CLI also accepts `tool(arguments)`.
            let names = entry.get(key)?.as_array()?.iter().filter_map(|name| name.as_str()?.split('(').next());
            Some(names.map(str::to_owned).collect::<Vec<_>>())
        };
        // For Goose alone, an empty list allows everything.
        let available = list(AVAILABLE_KEY).filter(|names| !names.is_empty());
        let switches = switches.and_then(Value::as_object).into_iter().flatten();
        Self {
            only: ONLY_KEYS.into_iter().find_map(list).or(available),
            except: EXCEPT_KEYS.into_iter().filter_map(list).flatten().collect(),
            server: server.into(),
            switches: switches.filter_map(|(pattern, is_on)| Some((pattern.clone(), is_on.as_bool()?))).collect(),
        }
    }

    /// The longest pattern that matches decides, and between equals "off" does.
    fn is_switched_on(&self, tool: &str) -> bool {
        let name = format!("{}_{tool}", self.server).replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let matching = self.switches.iter().filter(|(pattern, _)| matches(pattern, &name));
        matching.max_by_key(|(pattern, is_on)| (pattern.len(), !is_on)).is_none_or(|(_, is_on)| *is_on)
    }
}

pub(crate) fn lists_tools(key: &str) -> bool {
    [&ONLY_KEYS[..], &[AVAILABLE_KEY], &EXCEPT_KEYS, &APPROVED_KEYS].concat().contains(&key)
}

/// `*` is any text, and `?` any character. `name` is ASCII.
fn matches(pattern: &str, name: &str) -> bool {
    // Each length of `name` that the pattern so far can cover, shortest first.
    let step = |ends: Vec<usize>, wanted: u8| match wanted {
        b'*' => ends.first().map_or_else(Vec::new, |&shortest| (shortest..=name.len()).collect()),
        _ => {
            let fits = |at: &usize| name.as_bytes().get(*at).is_some_and(|&found| wanted == found || wanted == b'?');
            ends.into_iter().filter(fits).map(|at| at + 1).collect()
        }
    };
    pattern.bytes().fold(vec![0], step).contains(&name.len())
}
