//! One message to a line. A bad line is answered with an error, and the next is read as usual.

use std::future::ready;
use std::io;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::incoming::{self, Rejection};
use crate::outgoing;
use crate::stdio::{Input, Output};

const LONGEST_LINE: usize = 16 << 20;
const BUFFER: usize = 64 << 10;

pub(crate) struct Lines {
    input: BufReader<Input>,
    /// Kept here, because rmcp drops a `receive` whenever it has something else to do.
    line: Vec<u8>,
    skipping_long_line: bool,
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    caller_gone: CancellationToken,
}

impl Lines {
    /// The handle finishes once this has been dropped and all that it sent has been written.
    pub fn new(input: Input, output: Output, caller_gone: CancellationToken) -> (Self, JoinHandle<()>) {
        let (outbox, queued) = mpsc::unbounded_channel();
        let gone = caller_gone.clone();
        let written = tokio::spawn(async move {
            if write_all(queued, output).await.is_err() {
                gone.cancel();
            }
        });
        let input = BufReader::with_capacity(BUFFER, input);
        (Self { input, line: Vec::new(), skipping_long_line: false, outbox, caller_gone }, written)
    }

    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let room = (LONGEST_LINE + 1).saturating_sub(self.line.len()) as u64;
            (&mut self.input).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            if self.line.is_empty() {
                return None;
            }
            let is_cut = self.line.len() > LONGEST_LINE && !self.line.ends_with(b"\n");
            let read = match std::mem::replace(&mut self.skipping_long_line, is_cut) {
                true => Ok(None),
                false if is_cut => Err(Rejection::too_long()),
                false => incoming::read(&self.line),
            };
            self.line.clear();
            self.line.shrink_to(BUFFER);
            match read {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(rejection) => self.outbox.send(outgoing::rejection(&rejection)).ok()?,
            }
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let line = outgoing::line(message).map_err(io::Error::from);
        ready(line.and_then(|line| self.outbox.send(line).map_err(|_| io::ErrorKind::BrokenPipe.into())))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = if self.outbox.is_closed() { None } else { self.next_message().await };
        if message.is_none() {
            self.caller_gone.cancel();
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn write_all(mut queued: mpsc::UnboundedReceiver<Vec<u8>>, mut output: Output) -> io::Result<()> {
    while let Some(mut lines) = queued.recv().await {
        while lines.len() < BUFFER
            && let Ok(next) = queued.try_recv()
        {
            lines.extend(next);
        }
        output.write_all(&lines).await?;
        output.flush().await?;
    }
    Ok(())
}
