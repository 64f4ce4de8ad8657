//! The tools' definitions. Their rules are in the registry.

use keylend_gate::{Tool, Tools};
use keylend_policy::registry::{self, ToolRules};
use serde_json::{Value, json};

const CONFIRM: &str = "confirm";

/// Rules, a title, a description, and each argument with its own.
type Row = (ToolRules, &'static str, &'static str, &'static [(&'static str, &'static str)]);

const ROWS: [Row; 7] = [
    (registry::LIST_SESSIONS, "List sessions", "Lists the sessions and tokens that can reach this server.", &[]),
    (
        registry::REVOKE_SESSION,
        "Revoke a session",
        "Ends a session or a token for good, with any tokens that it made. A person has to approve.",
        &[("id", "From keylend_list_sessions.")],
    ),
    (
        registry::LOCKDOWN,
        "Lock the server down",
        "Refuses every session and token, this one too, until the owner lifts it on the server itself. Needs a step-up, and a person has to approve.",
        &[],
    ),
    (registry::LIST_DEVICES, "List devices", "Lists the computers that are enrolled at this server.", &[]),
    (
        registry::REVOKE_DEVICE,
        "Revoke a device",
        "Shuts a computer out for good, with its session. Needs a step-up, and a person has to approve.",
        &[("id", "From keylend_list_devices.")],
    ),
    (
        registry::LIST_ACCESS_RULES,
        "List access rules",
        "Lists the rules for where and when this server may be used.",
        &[],
    ),
    (
        registry::ADD_ACCESS_RULE,
        "Add an access rule",
        "Adds a rule that allows a range of addresses, a span of hours, or both together. It starts in report mode, and only a person can enforce it. Needs a step-up.",
        &[
            ("range", "Such as 192.168.1.0/24."),
            ("hours", "Such as 08:00-18:00."),
            ("timeZone", "Such as Europe/Berlin."),
        ],
    ),
];

pub(crate) fn all() -> Tools {
    let tool = |(rules, title, description, arguments): Row| {
        let confirm =
            rules.destructive.then_some((CONFIRM, "Leave out, unless an earlier reply to this same call gave it."));
        let property = |(name, description): (&str, &str)| {
            (name.to_owned(), json!({"type": "string", "description": description}))
        };
        let definition = json!({
            "name": format!("keylend_{}", rules.suffix),
            "title": title,
            "description": description,
            "inputSchema": {
                "type": "object",
                "properties": Value::from_iter(arguments.iter().copied().chain(confirm).map(property)),
                "required": Value::from_iter(arguments.iter().map(|(name, _)| *name).filter(|name| *name == "id")),
                "additionalProperties": false,
            },
            "annotations": {
                "readOnlyHint": !rules.destructive && !rules.step_up,
                "destructiveHint": rules.destructive,
                "openWorldHint": false,
            },
        });
        Tool::built_in("keylend", rules, confirm.map(|_| CONFIRM), &definition.to_string())
    };
    ROWS.into_iter().map(tool).collect()
}
