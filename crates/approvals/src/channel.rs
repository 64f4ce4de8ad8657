//! The local socket: where it is, who may be at its other end, and what is said over it.

use std::io;

use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{ListenerOptions, Name};
use keylend_gate::{Answer, Caller, Prompt};
use keylend_store::Home;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FromGate {
    Ask(Box<Prompt>),
    Caller(Caller),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FromDesk {
    Queued,
    Answer(Answer),
}

/// One JSON value to a line, between two processes of one user.
pub(crate) struct Channel {
    lines: Lines<BufReader<Stream>>,
}

impl Channel {
    pub async fn connect(home: &Home) -> io::Result<Self> {
        let address = Address::of(home)?;
        Self::checked(Stream::connect(address.name.borrow()).await?)
    }

    pub fn checked(stream: Stream) -> io::Result<Self> {
        if !is_this_user(&stream)? {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end belongs to another user"));
        }
        Ok(Self { lines: BufReader::new(stream).lines() })
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.lines.get_mut().write_all(&line).await
    }

    /// `None` once the other end has gone, or has said something that we don't understand. Safe to cancel.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(&self.lines.next_line().await.ok()??).ok()
    }
}

/// Only for the holder of the desk's lock: it replaces the socket that a killed process left.
pub(crate) fn listen(home: &Home) -> io::Result<Listener> {
    let address = Address::of(home)?;
    ListenerOptions::new().name(address.name.borrow()).try_overwrite(true).reclaim_name(false).create_tokio()
}

struct Address {
    name: Name<'static>,
    #[cfg(target_os = "linux")]
    _folder: std::fs::File,
}

#[cfg(unix)]
const SOCKET: &str = "approvals.sock";

impl Address {
    /// A socket's path may be only about 100 bytes long, so it goes through the folder's descriptor.
    #[cfg(target_os = "linux")]
    fn of(home: &Home) -> io::Result<Self> {
        use std::os::fd::AsRawFd;

        let folder = std::fs::File::open(home.path())?;
        let path = format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd());
        Ok(Self { name: path.to_fs_name::<interprocess::local_socket::GenericFilePath>()?, _folder: folder })
    }

    #[cfg(all(unix, not(target_os = "linux")))]
    fn of(home: &Home) -> io::Result<Self> {
        Ok(Self { name: home.path().join(SOCKET).to_fs_name::<interprocess::local_socket::GenericFilePath>()? })
    }

    #[cfg(windows)]
    fn of(home: &Home) -> io::Result<Self> {
        use sha2::{Digest, Sha256};

        let name = format!("keylend-{}", hex::encode(Sha256::digest(home.path().as_os_str().as_encoded_bytes())));
        Ok(Self { name: name.to_ns_name::<interprocess::local_socket::GenericNamespaced>()? })
    }
}

#[cfg(unix)]
fn is_this_user(stream: &Stream) -> io::Result<bool> {
    Ok(stream.peer_creds()?.euid() == Some(rustix::process::geteuid().as_raw()))
}

#[cfg(windows)]
fn is_this_user(stream: &Stream) -> io::Result<bool> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let Some(peer) = stream.peer_creds()?.pid() else { return Ok(false) };
    let (ours, theirs) = (Pid::from_u32(std::process::id()), Pid::from_u32(peer));
    if ours == theirs {
        return Ok(true);
    }
    let mut system = System::new().map_err(io::Error::other)?;
    let only_users = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[ours, theirs]), true, only_users);
    let user = |pid| system.process(pid).and_then(|process| process.user_id());
    Ok(user(ours).is_some() && user(ours) == user(theirs))
}
