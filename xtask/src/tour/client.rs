//! Just enough of an MCP client to stand in for Claude: JSON-RPC, one message a line.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::scratch::Scratch;
use crate::{Result, shell};

/// As long as AI apps wait.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    server: Child,
    lines: Receiver<io::Result<String>>,
    last_id: u64,
}

impl Client {
    /// Starts the command in a settings file's `entry`, and shakes hands.
    pub fn start(scratch: &Scratch, entry: &Value) -> Result<Self> {
        let program = entry.get("command").and_then(Value::as_str).ok_or("the entry has no command")?;
        let arguments: Vec<String> = serde_json::from_value(entry.get("args").cloned().unwrap_or_default())?;
        let mut command = scratch.command(Path::new(program));
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        println!("$ {}", shell::describe(&command));

        let mut server = command.spawn().map_err(|error| format!("could not start {program}: {error}"))?;
        let output = BufReader::new(server.stdout.take().ok_or("the server has no output")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line)));

        let mut client = Self { server, lines, last_id: 0 };
        let about = json!({"name": "keylend-tour", "version": env!("CARGO_PKG_VERSION")});
        client
            .request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about}))?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    pub fn tool_names(&mut self) -> Result<Vec<String>> {
        let list = self.request("tools/list", json!({}))?;
        let tools = list.get("tools").and_then(Value::as_array).ok_or("the server listed no tools")?;
        Ok(tools.iter().filter_map(|tool| Some(tool.get("name")?.as_str()?.to_owned())).collect())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        loop {
            let line = self.lines.recv_timeout(PATIENCE).map_err(|why| format!("no answer to {method}: {why}"))??;
            let message: Value = serde_json::from_str(&line).map_err(|_| format!("not JSON-RPC: {line}"))?;
            if message.get("id").and_then(Value::as_u64) == Some(self.last_id) {
                return Ok(message.get("result").cloned().ok_or(format!("{method} failed: {line}"))?);
            }
        }
    }

    /// Closes the server's input, as an AI app does when it quits, and waits for a clean exit.
    pub fn finish(mut self) -> Result {
        drop(self.server.stdin.take());
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => return Err("the server outlived its input".into()),
            }
        }
        let status = self.server.wait()?;
        if status.success() { Ok(()) } else { Err(format!("the server failed ({status})").into()) }
    }

    fn send(&mut self, message: &Value) -> Result {
        let input = self.server.stdin.as_mut().ok_or("the server's input is closed")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    /// A step that fails must not leave the server running.
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
