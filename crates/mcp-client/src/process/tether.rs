//! Ties a server, and all that it starts, to this process, even if this one is killed outright.

use std::io;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;
use tokio::time::timeout;

/// For a server to end by itself once its input has closed, and again once it has been asked to.
const GRACE: Duration = Duration::from_millis(500);

/// A shell that leads the server's process group. Its input closes however we end, and it then ends the group.
#[cfg(unix)]
pub(super) struct Tether(tokio::process::Child);

#[cfg(unix)]
pub(super) fn spawn(mut command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    use std::process::Stdio;

    const WATCH: &str = "trap '' TERM; read -r _; kill -s TERM 0; /bin/sleep 1; kill -s KILL 0";
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", WATCH]).env_clear().current_dir("/").process_group(0);
    let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(shell.id().and_then(|id| id.try_into().ok()).ok_or(io::ErrorKind::NotFound)?);
    Ok((CommandWrap::from(command).spawn()?, Tether(shell)))
}

#[cfg(unix)]
impl Tether {
    pub async fn end(mut self, server: &mut dyn ChildWrapper) {
        use rustix::process::{Pid, Signal, kill_process_group};

        // The shell has not been waited for, so its id can't have gone to another group.
        let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) else { return };
        for signal in [Signal::TERM, Signal::KILL] {
            let _ = timeout(GRACE, server.wait()).await;
            let _ = kill_process_group(group, signal);
        }
        let _ = server.start_kill();
        let _ = timeout(GRACE, async { tokio::join!(server.wait(), self.0.wait()) }).await;
    }
}

/// Windows ends a job when its last handle closes.
#[cfg(windows)]
pub(super) struct Tether;

#[cfg(windows)]
pub(super) fn spawn(command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    Ok((
        CommandWrap::from(command).wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject).spawn()?,
        Tether,
    ))
}

#[cfg(windows)]
impl Tether {
    pub async fn end(self, server: &mut dyn ChildWrapper) {
        let _ = timeout(GRACE, server.wait()).await;
        let _ = server.start_kill();
    }
}
