//! The main journey in a terminal: real commands, their real output, and a check after each.

mod client;
mod scratch;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{Result, shell};
use client::Client;
use scratch::Scratch;

const CONFIG: &str = "claude_desktop_config.json";

pub fn perform(keylend: &Path) -> Result {
    let scratch = Scratch::new()?;
    let config = scratch.home().join(CONFIG);
    let run = |arguments: &str| shell::run(scratch.command(keylend).args(arguments.split(' ')));
    println!("\nEverything below happens in {}, which is removed afterwards.", scratch.home().display());

    step("1. Add the sample shop: a SQLite database of customers, products and orders.");
    run("source add sample")?;

    step("2. Lend Claude Desktop a key to read and write it for seven days.");
    run(&format!("connect claude-desktop --preset write --days 7 --config {CONFIG}"))?;
    let entry = read_entry(&config)?.ok_or("the settings file has no Keylend entry")?;
    println!("\nIts settings file now holds this, with no secret in it:\n{}", fs::read_to_string(&config)?.trim_end());

    step("3. Test the connection.");
    run(&format!("check claude-desktop --config {CONFIG}"))?;

    step("4. Play Claude: start the command in that entry and speak MCP to it.");
    let mut client = Client::start(&scratch, &entry)?;
    println!("This key sees these tools: {}", client.tool_names()?.join(", "));
    query(&mut client, json!({"select": {"from": "orders", "limit": 3}}))?.rows()?;

    step("5. Ask to delete orders. Only a person can allow that, in a window that cannot open here.");
    try_to_delete(&mut client)?;
    client.finish()?;

    step("6. Read the history.");
    run("activity")?;

    step("7. Take the key back.");
    run(&format!("disconnect claude-desktop --config {CONFIG}"))?;
    if read_entry(&config)?.is_some() {
        return Err("the Keylend entry is still in the settings file".into());
    }

    println!("\nThat is the journey. On a desktop, `cargo xtask run` opens the window, where step 5 asks you.");
    println!("`cargo xtask demo` plays it in that window without a display, and saves screenshots.");
    Ok(())
}

fn step(title: &str) {
    println!("\n== {title}\n");
}

fn read_entry(config: &Path) -> Result<Option<Value>> {
    let bytes = fs::read(config).map_err(|error| format!("could not read {CONFIG}: {error}"))?;
    Ok(serde_json::from_slice::<Value>(&bytes)?.pointer("/mcpServers/keylend").cloned())
}

fn try_to_delete(client: &mut Client) -> Result {
    let before = count_orders(client)?;
    let answer = query(client, json!({"delete": {"from": "orders", "where": {"status": "cancelled"}}}))?;
    if !(answer.is_error && answer.text.starts_with("approval_unavailable:")) {
        return Err("the delete should have been refused with approval_unavailable".into());
    }
    let after = count_orders(client)?;
    if after != before {
        return Err(format!("the refused delete changed the number of orders from {before} to {after}").into());
    }
    println!("\nThe delete was refused, and all {after} orders are still there.");
    Ok(())
}

fn count_orders(client: &mut Client) -> Result<u64> {
    let count = json!({"select": {"from": "orders", "aggregates": [{"fn": "count", "as": "orders"}]}});
    Ok(query(client, count)?.rows()?.pointer("/0/0").and_then(Value::as_u64).ok_or("the count is not a number")?)
}

struct Answer {
    text: String,
    is_error: bool,
}

impl Answer {
    fn rows(&self) -> Result<Value> {
        let table = serde_json::from_str::<Value>(&self.text).ok().filter(|_| !self.is_error);
        let rows = table.and_then(|table| table.get("rows").cloned()).filter(|rows| rows.get(0).is_some());
        Ok(rows.ok_or("the query should have returned rows")?)
    }
}

fn query(client: &mut Client, query: Value) -> Result<Answer> {
    let arguments = json!({"id": "shop", "query": query});
    println!("> db_run_query {arguments}");
    let result = client.request("tools/call", json!({"name": "db_run_query", "arguments": arguments}))?;
    let text = result.pointer("/content/0/text").and_then(Value::as_str).ok_or(format!("no text in {result}"))?;
    println!("< {text}");
    Ok(Answer { text: text.to_owned(), is_error: result.get("isError") == Some(&Value::Bool(true)) })
}
