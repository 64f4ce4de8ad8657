//! A gate's end: puts a prompt in the desktop app's window, starting the app if need be.

use std::path::PathBuf;
use std::time::Duration;

use keylend_gate::{Approver, BoxFuture, Conversation, NoWindow, Prompt};
use keylend_store::Home;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};

use crate::channel::{Channel, FromDesk, FromGate};
use crate::launch;

/// Enough for a slow computer to start the app, and well inside the time for which a call waits.
const LONGEST_START: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(15);

pub struct Window {
    home: Home,
    desktop_program: PathBuf,
    /// Requests that arrive together start the app once.
    starting: Mutex<()>,
}

impl Window {
    pub fn new(home: Home, desktop_program: PathBuf) -> Self {
        Self { home, desktop_program, starting: Mutex::default() }
    }

    async fn queue(&self, prompt: Prompt) -> Result<Channel, NoWindow> {
        let mut channel = self.reach().await?;
        let sent = channel.send(&FromGate::Ask(Box::new(prompt))).await;
        match (sent, channel.receive().await) {
            (Ok(()), Some(FromDesk::Queued)) => Ok(channel),
            _ => Err(NoWindow("Keylend did not accept the request".into())),
        }
    }

    async fn reach(&self) -> Result<Channel, NoWindow> {
        let _starting = self.starting.lock().await;
        if let Ok(channel) = Channel::connect(&self.home).await {
            return Ok(channel);
        }
        let mut reason = "Keylend is not open, and there is no display to open it on";
        for display in launch::displays(&self.home) {
            let mut exit = launch::start(&self.desktop_program, &self.home, &display)
                .map_err(|error| NoWindow(format!("the Keylend app could not be started ({error})")))?;
            loop {
                // A copy that ends well has handed over to another, which may itself still be starting.
                let failed = exit.try_recv().is_ok_and(|status| !status.success());
                match Channel::connect(&self.home).await {
                    Ok(channel) => return Ok(channel),
                    Err(_) if failed => break,
                    Err(_) => sleep(POLL).await,
                }
            }
            reason = "Keylend is not open, and could not open its window";
        }
        Err(NoWindow(reason.into()))
    }
}

impl Approver for Window {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        Box::pin(async move {
            let queued = timeout(LONGEST_START, self.queue(prompt)).await;
            Ok(converse(queued.map_err(|_| NoWindow("Keylend is not responding".into()))??))
        })
    }
}

fn converse(mut channel: Channel) -> Conversation {
    let (answered, answers) = mpsc::unbounded_channel();
    let (caller, mut caller_changes) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut open = true;
        while open {
            open = tokio::select! {
                biased;
                message = channel.receive() => match message {
                    Some(FromDesk::Answer(answer)) => answered.send(answer).is_ok(),
                    Some(FromDesk::Queued) | None => false,
                },
                change = caller_changes.recv() => match change {
                    Some(caller) => channel.send(&FromGate::Caller(caller)).await.is_ok(),
                    None => false,
                },
            };
        }
    });
    Conversation { answers, caller }
}
