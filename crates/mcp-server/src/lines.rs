//! Sorts the AI app's lines between rmcp and the session. A bad one is answered, and the next is read as usual.

use std::future::ready;
use std::io;
use std::sync::Arc;

use keylend_wire::{Line, LineReader};
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::watch;

use crate::incoming::{self, Incoming, Rejection};
use crate::session::Session;
use crate::stdio::Input;

const LONGEST_LINE: usize = 16 << 20;
/// While an AI app leaves more than this unread, its next requests wait in the pipe.
const LARGEST_BACKLOG: usize = 4 << 20;

pub(crate) struct Lines {
    input: LineReader<Input>,
    session: Arc<Session>,
    backlog: watch::Receiver<usize>,
    /// Before that, rmcp takes any notification for a failed handshake.
    is_rmcp_serving: bool,
}

impl Lines {
    pub fn new(input: Input, session: Arc<Session>, backlog: watch::Receiver<usize>) -> Self {
        Self { input: LineReader::new(input, LONGEST_LINE), session, backlog, is_rmcp_serving: false }
    }

    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if *self.backlog.borrow() > LARGEST_BACKLOG {
                self.backlog.wait_for(|bytes| *bytes <= LARGEST_BACKLOG).await.ok()?;
            }
            let incoming = match self.input.next().await? {
                Line::Whole([]) => continue,
                Line::Whole(line) => incoming::read(line),
                Line::TooLong => Err(Rejection::too_long()),
            };
            match incoming {
                Ok(Incoming::ForGate(request)) => self.session.start(request),
                Ok(Incoming::Answer { id, result }) => self.session.answered(&id, result),
                Ok(Incoming::Request { method, params, message }) => {
                    if method == "initialize" {
                        self.session.greeted(&params);
                    }
                    self.is_rmcp_serving |= matches!(&*method, "initialize" | "subscriptions/listen");
                    return Some(*message);
                }
                Ok(Incoming::Notification { cancels, message }) => {
                    let was_ours = cancels.is_some_and(|id| self.session.cancel(&id));
                    if let Some(message) = message.filter(|_| self.is_rmcp_serving && !was_ours) {
                        return Some(*message);
                    }
                }
                Err(Rejection { id, error }) => self.session.send(keylend_wire::rpc::error(&id, &error)),
            }
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        ready(serde_json::to_string(&message).map(|line| self.session.send(line + "\n")).map_err(io::Error::from))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let gone = self.session.caller_gone.clone();
        let message = gone.run_until_cancelled(self.next_message()).await.flatten();
        if message.is_none() {
            gone.cancel();
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
