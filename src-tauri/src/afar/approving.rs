//! Showing a server's prompts in this computer's approval window, and sending back the person's answers.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use keylend_gate::{Approver, Caller, Decision, Prompt, Sample};
use keylend_klock::{SecretKey, Trouble, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};
use tauri::async_runtime::spawn;
use tokio::sync::{OnceCell, watch};
use tokio::time::sleep;

use super::Server;
use crate::notifications;

const MOST_SHOWN: usize = 100;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// A locked keychain would put its own prompt up at each try.
const KEYCHAIN_RETRY: Duration = Duration::from_secs(5 * 60);
const CHECK_IN_EVERY: Duration = Duration::from_secs(45 * 60);

#[derive(Deserialize)]
struct Waiting {
    version: String,
    requests: Vec<Asking>,
}

#[derive(Deserialize)]
struct Asking {
    prompt: Prompt,
    caller: Caller,
}

impl Server {
    /// Until the device is revoked.
    pub(super) async fn keep_in_touch(self: Arc<Self>) {
        let (mut retry, mut has_been_in_touch) = (FIRST_RETRY, false);
        loop {
            let Err(trouble) = self.attend(|| (retry, has_been_in_touch) = (FIRST_RETRY, true)).await;
            tracing::debug!(%trouble, "a server's requests are not being received");
            match trouble {
                _ if trouble.is_final() => {
                    if has_been_in_touch {
                        notifications::tell(
                            &format!("{} no longer asks you", self.enrolment.url),
                            &trouble.to_string(),
                        );
                    }
                    return;
                }
                Trouble::Keychain(_) => sleep(KEYCHAIN_RETRY).await,
                _ => sleep(retry).await,
            }
            retry = (retry * 2).min(LONGEST_RETRY);
        }
    }

    /// When it fails, every prompt comes down: nobody could answer it.
    async fn attend(self: &Arc<Self>, mut heard: impl FnMut()) -> Result<std::convert::Infallible, Trouble> {
        let connection = self.connection().await?;
        while !connection.check_in().await?.approves {
            sleep(CHECK_IN_EVERY).await;
        }
        let (mut shown, mut seen) = (HashMap::<String, watch::Sender<Caller>>::new(), None);
        loop {
            let Waiting { version, mut requests } = connection.post("/klock/approvals", &json!({"seen": seen})).await?;
            requests.truncate(MOST_SHOWN);
            shown.retain(|digest, _| requests.iter().any(|asking| asking.prompt.digest == *digest));
            for Asking { prompt, caller } in requests {
                let show = || {
                    let (caller, changes) = watch::channel(Caller::Waiting);
                    spawn(self.clone().ask(prompt.clone(), changes));
                    caller
                };
                shown.entry(prompt.digest.clone()).or_insert_with(show).send_replace(caller);
            }
            // So that a server which never waits can't keep this computer busy.
            if seen.replace(version.clone()) == Some(version) {
                sleep(FIRST_RETRY / 4).await;
            }
            heard();
        }
    }

    /// The prompt stays up for as long as `caller` has a sender, and comes back if its answer can't be sent.
    async fn ask(self: Arc<Self>, prompt: Prompt, mut caller: watch::Receiver<Caller>) -> Option<()> {
        let notes = prompt.notes.iter().map(|note| note.replace("from History", "from the server's History")).collect();
        // Nothing that a server sends may pass for a token of this computer's.
        let prompt = Prompt { server: Some(self.enrolment.url.clone()), token_id: String::new(), notes, ..prompt };
        let key = OnceCell::new();
        loop {
            let mut conversation = self.window.show(prompt.clone()).await.ok()?;
            caller.mark_changed();
            let trouble = loop {
                tokio::select! {
                    biased;
                    answer = conversation.answers.recv() => {
                        if let Err(trouble) = self.send_answer(&key, &prompt.digest, answer?.decision).await {
                            break trouble;
                        }
                    }
                    changed = caller.changed() => {
                        let _ = conversation.caller.send(changed.ok().map(|()| *caller.borrow())?);
                    }
                }
            };
            if trouble.has_code("not_waiting") {
                notifications::tell("Your answer came too late", &trouble.to_string());
                return None;
            }
            notifications::tell("Your answer did not reach the server", &trouble.to_string());
            caller.has_changed().ok()?;
        }
    }

    /// The key is read once, so that taking an approval back never waits on the keychain.
    async fn send_answer(&self, key: &OnceCell<SecretKey>, digest: &str, decision: Decision) -> Result<Value, Trouble> {
        let (connection, key) = (self.connection().await?, key.get_or_try_init(|| self.approval_key()).await?);
        let verdict = Verdict {
            sid: connection.badge.session.clone(),
            digest: digest.into(),
            approve: decision == Decision::Approve,
        };
        connection.post("/klock/approvals/answer", &json!({"answer": key.seal(&verdict)?})).await
    }

    pub async fn listed_rows(&self, digest: &str, sample: usize, offset: usize) -> Result<Sample, Trouble> {
        let page = json!({"digest": digest, "sample": sample, "offset": offset});
        self.connection().await?.post("/klock/approvals/rows", &page).await
    }
}
