//! A gate on a scratch folder, with the tokens "claude" and "other", which may do anything in "shop" and "diary".

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use keylend_gate::{Call, Clock, Gate, Principal, Reply, Routes};
use keylend_policy::{Capabilities, Lifetime, Token, TokenKind};
use keylend_store::{Activity, Entry, Home, Origin, Outcome, Recorder, SourceKind, SourceRecord, State, StoreError};
use keylend_wire::rpc::RpcError;
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::shop::{Books, Shop};
use crate::window::{Shown, Window};
use crate::{DELETE, confirmed};

/// A two-minute window opens here.
pub const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub struct Rig {
    pub gate: Arc<Gate>,
    pub principal: Principal,
    pub books: Arc<Mutex<Books>>,
    pub window: Window,
    /// A connection apart from the gate's, as the desktop app's is.
    pub owner: State,
    pub recorder: Arc<Recorder>,
    skew: Arc<Mutex<SignedDuration>>,
    folder: Arc<TempDir>,
}

impl Rig {
    pub fn new() -> Self {
        let rig = Self::in_folder(Arc::new(tempfile::tempdir().unwrap()));
        let sources = ["shop", "diary"].map(String::from);
        let filled = rig.owner.write(|records| {
            for name in &sources {
                let kind = SourceKind::Sqlite { path: name.into(), origin: Origin::File };
                records.add_source(&SourceRecord::new(name.clone(), name.clone(), kind))?;
            }
            for id in ["claude", "other"] {
                records.save_token(&Token {
                    capabilities: Capabilities::DELEGABLE,
                    sources: sources.to_vec(),
                    // Just seen, so that the recorder's thread has no cause to write the state under a test.
                    last_used_at: Some(START),
                    last_contact_at: Some(START),
                    ..Token::new(id.into(), "Claude".into(), TokenKind::Pasted, Lifetime::days(30).unwrap(), START)
                })?;
            }
            Ok::<_, StoreError>(())
        });
        filled.unwrap();
        rig
    }

    /// A second gate on the same state, as in another process.
    pub fn another(&self) -> Self {
        Self::in_folder(self.folder.clone())
    }

    fn in_folder(folder: Arc<TempDir>) -> Self {
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let books = Arc::new(Mutex::new(Books { orders: 41, ..Books::default() }));
        let (window, recorder) = (Window::open(), Arc::new(Recorder::new(&home)));
        let (started, skew) = (Instant::now(), Arc::new(Mutex::new(SignedDuration::ZERO)));
        let clock: Clock = Arc::new({
            let skew = skew.clone();
            move || START + started.elapsed() + *skew.lock()
        });
        let [owner, state] = [(); 2].map(|()| State::open(&home).unwrap());
        let routes = Routes::default().with(Shop::new(&home, books.clone()));
        let gate = Arc::new(Gate::new(Arc::new(state), recorder.clone(), routes, window.clone(), clock).unwrap());
        let principal = Principal::new("claude");
        Self { gate, principal, books, window, owner, recorder, skew, folder }
    }

    pub fn call(&self, tool: &str, arguments: &str) -> Pending {
        let (gate, principal, cancel) = (self.gate.clone(), self.principal.clone(), CancellationToken::new());
        let arguments = Some(arguments.into());
        let call = Call::new(tool.into(), arguments, cancel.clone());
        Pending { cancel, task: tokio::spawn(async move { gate.call(&principal, call).await }) }
    }

    pub fn query(&self, arguments: &str) -> Pending {
        self.call("db_run_query", arguments)
    }

    /// The delete again, with a ticket.
    pub fn repeat(&self, ticket: &str) -> Pending {
        self.query(&confirmed(DELETE, ticket))
    }

    pub async fn prompt(&self) -> Shown {
        settle().await;
        self.window.next().expect("nobody was asked")
    }

    /// A delete that is waiting for its answer.
    pub async fn asked(&self) -> (Pending, Shown) {
        (self.query(DELETE), self.prompt().await)
    }

    /// A delete that went unanswered, and its ticket.
    pub async fn handed_over(&self) -> (String, Shown) {
        let (call, shown) = self.asked().await;
        (call.ticket().await, shown)
    }

    pub fn edit(&self, change: impl FnOnce(&mut Token)) {
        self.owner.write(|records| records.update_token("claude", change)).unwrap();
    }

    /// Moves the wall clock alone, as a computer's sleep or its owner does.
    pub fn shift_clock(&self, seconds: i64) {
        self.clock_shift(seconds)();
    }

    /// The same, for later.
    pub fn clock_shift(&self, seconds: i64) -> impl Fn() + Send + use<> {
        let skew = self.skew.clone();
        move || *skew.lock() += SignedDuration::from_secs(seconds)
    }

    pub fn listed(&self) -> Vec<String> {
        self.gate.tools(&self.principal).unwrap().iter().map(|tool| tool.name.clone()).collect()
    }

    /// The arguments of every call that the source was told to run.
    pub fn received(&self) -> Vec<String> {
        self.books.lock().runs.iter().map(|run| run.arguments.clone()).collect()
    }

    /// Also that nobody was asked anything that the test has not looked at.
    #[track_caller]
    pub fn assert_nothing_ran(&self) {
        assert_eq!(self.received(), [""; 0]);
        assert_eq!(self.window.next().map(|shown| shown.prompt), None);
    }

    pub async fn assert_refused(&self, call: Pending, code: &str) {
        assert_eq!(call.code().await, code);
        self.assert_nothing_ran();
    }

    /// Oldest first. It stops the recorder, so it comes last in a test.
    pub fn history(&self) -> Vec<Entry> {
        self.recorder.close();
        let page = Activity::open(self.owner.home()).unwrap().page(None, 1000, None).unwrap();
        page.into_iter().rev().map(|(_, entry)| entry).collect()
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        self.history().iter().map(|entry| entry.outcome).collect()
    }
}

pub struct Pending {
    pub cancel: CancellationToken,
    pub task: JoinHandle<Result<Reply, RpcError>>,
}

impl Pending {
    pub async fn text(self) -> String {
        let reply = match self.task.await.unwrap() {
            Ok(reply) => serde_json::from_str::<Value>(&reply.into_json()).unwrap(),
            Err(no_such_tool) => return no_such_tool.to_string(),
        };
        let text = reply["content"][0]["text"].as_str().unwrap();
        assert_eq!(reply["isError"], text != "ok" && !text.starts_with('{'), "{text}");
        text.to_owned()
    }

    /// "ok", or what an error starts with.
    pub async fn code(self) -> String {
        self.text().await.split(':').next().unwrap().to_owned()
    }

    pub async fn ticket(self) -> String {
        let text = self.text().await;
        let quoted = text.strip_prefix("confirmation required: call again with confirm \"").expect(&text);
        quoted.split_once('"').unwrap().0.to_owned()
    }
}

/// Lets everything that can happen without time passing happen.
pub async fn settle() {
    sleep(Duration::from_millis(1)).await;
}

pub async fn pass(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}
