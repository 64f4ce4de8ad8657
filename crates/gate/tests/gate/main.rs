//! The gate between a source that records what it receives and a window that the test answers.
//!
//! Time is paused. It moves only once every task is idle and no disk write is in flight, so nothing here races.
#![cfg(test)]

mod access;
mod approval;
mod arguments;
mod history;
mod lapses;
mod rechecks;
mod rig;
mod shop;
mod tickets;
mod window;

const SELECT: &str = r#"{"id":"shop","verb":"select"}"#;
const INSERT: &str = r#"{"id":"shop","verb":"insert"}"#;
const DELETE: &str = r#"{"id":"shop","verb":"delete"}"#;

/// The arguments with one more member, whose value is JSON.
fn plus(arguments: &str, key: &str, value: &str) -> String {
    format!("{},\"{key}\":{value}}}", arguments.strip_suffix('}').unwrap())
}

fn confirmed(arguments: &str, ticket: &str) -> String {
    plus(arguments, "confirm", &format!("\"{ticket}\""))
}
