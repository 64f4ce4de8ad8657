//! One message to a line.

use std::collections::VecDeque;
use std::io;
use std::pin::pin;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

const BUFFER: usize = 64 << 10;
/// A buffer up to this size is kept for as long as large lines keep coming.
const LARGEST_KEPT: usize = 4 << 20;

/// Lines that arrived together are passed on in groups, so that the programs on either side work meanwhile.
const MOST_IN_A_ROW: usize = 8;

/// Takes lines, with their line ends.
pub type Outbox = mpsc::UnboundedSender<String>;

pub enum Line<'a> {
    /// Trimmed.
    Whole(&'a [u8]),
    /// Over the limit. The rest of it will be skipped.
    TooLong,
}

pub struct LineReader<R> {
    input: BufReader<R>,
    limit: usize,
    line: Vec<u8>,
    is_handed_over: bool,
    is_skipping: bool,
    in_a_row: usize,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(input: R, limit: usize) -> Self {
        let input = BufReader::with_capacity(BUFFER, input);
        Self { input, limit, line: Vec::new(), is_handed_over: false, is_skipping: false, in_a_row: 0 }
    }

    /// `None` at the end. It may be dropped part of the way, and nothing is lost.
    pub async fn next(&mut self) -> Option<Line<'_>> {
        self.in_a_row = if self.input.buffer().is_empty() { 0 } else { self.in_a_row + 1 };
        if self.in_a_row >= MOST_IN_A_ROW {
            self.in_a_row = 0;
            tokio::task::yield_now().await;
        }
        loop {
            if std::mem::take(&mut self.is_handed_over) {
                let keeps_room = (BUFFER..LARGEST_KEPT).contains(&self.line.len());
                self.line.clear();
                if !keeps_room {
                    self.line.shrink_to(BUFFER);
                }
            }
            let room = (self.limit + 1).saturating_sub(self.line.len()) as u64;
            (&mut self.input).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            if self.line.is_empty() {
                return None;
            }
            self.is_handed_over = true;
            let is_cut = self.line.len() > self.limit && !self.line.ends_with(b"\n");
            match std::mem::replace(&mut self.is_skipping, is_cut) {
                true => {}
                false if is_cut => return Some(Line::TooLong),
                false => break,
            }
        }
        Some(Line::Whole(self.line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.line).trim_ascii()))
    }
}

/// Ends when every [`Outbox`] has been dropped. Lines that are waiting go out in one write.
/// `backlog` is told how many bytes have piled up behind a reader that is not keeping up.
pub async fn write_lines(
    mut queued: mpsc::UnboundedReceiver<String>,
    mut output: impl AsyncWrite + Unpin,
    backlog: impl Fn(usize),
) -> io::Result<()> {
    let (mut piled, mut bytes) = (VecDeque::<String>::new(), 0);
    loop {
        let lines = match piled.pop_front() {
            Some(lines) => {
                bytes -= lines.len();
                backlog(bytes);
                lines
            }
            None => {
                let Some(first) = queued.recv().await else { return Ok(()) };
                with_more(first, &mut queued)
            }
        };
        let mut writing = pin!(async {
            output.write_all(lines.as_bytes()).await?;
            output.flush().await
        });
        loop {
            tokio::select! {
                biased;
                written = &mut writing => break written?,
                Some(next) = queued.recv() => {
                    let next = with_more(next, &mut queued);
                    bytes += next.len();
                    piled.push_back(next);
                    backlog(bytes);
                }
            }
        }
    }
}

fn with_more(mut lines: String, queued: &mut mpsc::UnboundedReceiver<String>) -> String {
    while lines.len() < BUFFER
        && let Ok(next) = queued.try_recv()
    {
        lines.push_str(&next);
    }
    lines
}
