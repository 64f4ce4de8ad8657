//! A server that is a program: started with only its own variables, and never left behind.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use keylend_wire::{Line, LineReader, write_lines};
use process_wrap::tokio::ChildWrapper;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::inbox::Inbox;
use crate::{ClientError, LARGEST_MESSAGE, Secrets, search_path};

mod tether;

const MOST_LAST_WORDS: usize = 1500;
const LAST_WORDS_WAIT: Duration = Duration::from_millis(200);
/// A server gets a rest after this much that answers nothing, so that a flood leaves time for the others.
const FLOOD_BYTES: usize = 64 << 10;
const FLOOD_LINE_COST: usize = 256;
const FLOOD_REST: Duration = Duration::from_millis(1);
/// All that an AI app passes on to a server, besides `PATH`.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATHEXT",
        "PROCESSOR_ARCHITECTURE",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "SHELL", "TERM", "USER"]
};

#[derive(Clone, Default)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    /// The `PATH` with which it is known to have worked.
    pub search_path: Option<String>,
}

impl Program {
    fn prepared(&self, secrets: &Secrets) -> Result<Command, ClientError> {
        let own_path =
            self.variables.iter().filter(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
        // `npx` looks for `node`, which lies beside it.
        let beside = Path::new(&self.command).parent().map(OsString::from);
        let folders = search_path::folders(own_path.chain(&self.search_path).map(OsString::from).chain(beside));
        let path = env::join_paths(folders).map_err(|error| ClientError::Start(error.to_string()))?;
        if let Some(folder) = self.folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(ClientError::Start(format!("its folder, {}, is not there", folder.display())));
        }
        let found = which::which_in(&self.command, Some(&path), self.folder.as_deref().unwrap_or(Path::new(".")));
        let is_there = || Path::new(&self.command).is_absolute() && Path::new(&self.command).exists();
        let mut command = Command::new(found.map_err(|_| match is_there() {
            true => ClientError::Start(format!("{} is not a program that can be run", self.command)),
            false => ClientError::NotFound(secrets.blank_errors(&self.command)),
        })?);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)));
        command.args(&self.args).env_clear().envs(inherited).envs(self.variables.iter().cloned()).env("PATH", path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        Ok(command)
    }
}

/// The task ends once the inbox has closed and the process has gone.
pub(crate) fn start(
    program: &Program,
    inbox: Arc<Inbox>,
    queued: UnboundedReceiver<String>,
) -> Result<JoinHandle<()>, ClientError> {
    let failed = |error: io::Error| ClientError::Start(error.to_string());
    let command = program.prepared(&inbox.secrets.lock())?;
    let (mut child, tether) = tether::spawn(command).map_err(failed)?;
    let (input, output, mut errors) = streams(&mut *child).ok_or_else(|| failed(io::ErrorKind::BrokenPipe.into()))?;
    // Fewer turns for a large result.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&output, 256 << 10);

    Ok(tokio::spawn(async move {
        let writer = tokio::spawn(write_lines(queued, input, drop));
        let mut said = Vec::new();
        // One of its own children may keep the pipe open after it has gone.
        let exited = async {
            let _ = child.wait().await;
            sleep(LAST_WORDS_WAIT).await;
        };
        let overhearing = async {
            overhear(&mut errors, &mut said).await;
            std::future::pending().await
        };
        tokio::select! {
            () = overhearing => {}
            () = read(output, &inbox) => {}
            () = exited => {}
            () = inbox.closed.cancelled() => {}
        }
        if !inbox.closed.is_cancelled() {
            // No new request may go out while the old ones wait to be told why they failed.
            inbox.closed.cancel();
            let _ = timeout(LAST_WORDS_WAIT, overhear(&mut errors, &mut said)).await;
            let said = inbox.secrets.lock().blank_errors(&String::from_utf8_lossy(&said));
            inbox.close(&ClientError::Stopped(ending(&said)));
        }
        writer.abort();
        tether.end(&mut *child).await;
    }))
}

fn streams(child: &mut dyn ChildWrapper) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
    Some((child.stdin().take()?, child.stdout().take()?, child.stderr().take()?))
}

/// A line that is not a message is passed over: many servers log to the wrong stream.
async fn read(output: ChildStdout, inbox: &Inbox) {
    let (mut lines, mut unasked) = (LineReader::new(output, LARGEST_MESSAGE), 0);
    while let Some(line) = lines.next().await {
        let Line::Whole(line) = line else { return inbox.close(&ClientError::TooLarge(LARGEST_MESSAGE >> 20)) };
        unasked = if inbox.receive(line, None) { 0 } else { unasked + line.len() + FLOOD_LINE_COST };
        if unasked > FLOOD_BYTES {
            unasked = 0;
            sleep(FLOOD_REST).await;
        }
    }
}

/// Its error stream is read only to explain a failure, since it may hold secrets. Left unread, it would stall the server.
async fn overhear(errors: &mut ChildStderr, said: &mut Vec<u8>) {
    while errors.take(FLOOD_BYTES as u64).read_to_end(said).await.is_ok_and(|read| read == FLOOD_BYTES) {
        said.drain(..said.len().saturating_sub(FLOOD_BYTES / 4));
        sleep(FLOOD_REST).await;
    }
}

/// The end of what it said, without the frames of a stack trace.
fn ending(said: &str) -> String {
    let lines = said.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "));
    let said = lines.collect::<Vec<_>>().join(" ");
    let start = said.ceil_char_boundary(said.len().saturating_sub(MOST_LAST_WORDS));
    said.get(start..).unwrap_or_default().to_owned()
}
