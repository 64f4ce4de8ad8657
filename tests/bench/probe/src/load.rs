//! Sends prebuilt HTTP requests over many keep-alive connections from one thread, and checks every answer.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::answer::Answer;
use crate::measure::percentile;
use crate::{Result, process};

const MEMORY_SAMPLES: usize = 20;

pub struct Plan {
    pub port: u16,
    pub file: String,
    pub connections: usize,
    pub calls: usize,
    pub time: Duration,
    pub timeout: Duration,
    /// The process whose resident memory is sampled.
    pub watch: Option<i32>,
}

struct Connection {
    stream: TcpStream,
    received: Vec<u8>,
    /// The request that is open, and when it was sent.
    open: Option<(usize, Instant)>,
}

impl Connection {
    fn new(port: u16, poller: &OwnedFd, index: usize) -> io::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        let mut event = libc::epoll_event { events: libc::EPOLLIN as u32, u64: index as u64 };
        // SAFETY: both descriptors are open, and `event` is valid.
        checked(unsafe { libc::epoll_ctl(poller.as_raw_fd(), libc::EPOLL_CTL_ADD, stream.as_raw_fd(), &mut event) })?;
        Ok(Self { stream, received: Vec::new(), open: None })
    }

    /// Reads once, which can't block after the poller has reported it.
    fn receive(&mut self, buffer: &mut [u8]) -> Result<Option<Answer<'_>>> {
        match self.stream.read(buffer)? {
            0 => return Err("the server closed the connection".into()),
            count => self.received.extend_from_slice(&buffer[..count]),
        }
        Answer::read(&self.received)
    }
}

pub fn run(plan: &Plan) -> Result<Value> {
    let requests = read_requests(&plan.file)?;
    // SAFETY: the descriptor is new, so nothing else owns it.
    let poller = unsafe { OwnedFd::from_raw_fd(checked(libc::epoll_create1(libc::EPOLL_CLOEXEC))?) };
    let connect = |index| Connection::new(plan.port, &poller, index);
    let mut connections = (0..plan.connections).map(connect).collect::<io::Result<Vec<_>>>()?;
    let mut events = vec![libc::epoll_event { events: 0, u64: 0 }; plan.connections];
    let mut buffer = vec![0; 64 << 10];
    let (mut times, mut memory, mut errors, mut first_error) = (Vec::new(), Vec::new(), 0, None);
    let own = [std::process::id() as i32];
    let (began, cpu_before) = (Instant::now(), process::cpu_time(&own));

    let mut sent = 0;
    // Returns how many requests it opened. A write that fails shows as a connection that has closed.
    let mut send = |connection: &mut Connection| {
        let now = Instant::now();
        if sent >= plan.calls || now - began >= plan.time {
            return 0;
        }
        let request = sent % requests.len();
        connection.received.clear();
        connection.open = Some((request, now));
        let _ = connection.stream.write_all(requests[request][0].as_bytes());
        sent += 1;
        1
    };
    let mut open: usize = connections.iter_mut().map(&mut send).sum();
    while open > 0 {
        let (most, wait) = (events.len() as i32, plan.timeout.as_millis() as i32);
        // SAFETY: `events` has room for `most` entries.
        let ready = checked(unsafe { libc::epoll_wait(poller.as_raw_fd(), events.as_mut_ptr(), most, wait) })?;
        if ready == 0 {
            errors += open;
            first_error.get_or_insert(format!("{open} requests were never answered"));
            break;
        }
        for index in events[..ready as usize].iter().map(|event| event.u64 as usize) {
            let connection = &mut connections[index];
            let Some((request, since)) = connection.open else {
                *connection = connect(index)?;
                continue;
            };
            let (outcome, closes) = match connection.receive(&mut buffer) {
                Ok(None) => continue,
                Ok(Some(answer)) => (answer.check(&requests[request][1..]), answer.closes),
                Err(error) => (Err(error), true),
            };
            match outcome {
                Ok(()) => times.push(since.elapsed()),
                Err(error) => {
                    errors += 1;
                    first_error.get_or_insert(error.to_string());
                }
            }
            let done = times.len() + errors;
            if let Some(pid) = plan.watch.filter(|_| done % plan.calls.div_ceil(MEMORY_SAMPLES) == 0) {
                memory.push(json!({"calls": done, "mib": process::rss_mib(pid)}));
            }
            connection.open = None;
            if closes {
                *connection = connect(index)?;
            }
            open = open - 1 + send(connection);
        }
    }

    let seconds = began.elapsed().as_secs_f64();
    let cpu = (process::cpu_time(&own) - cpu_before).as_secs_f64();
    let calls = times.len();
    let [p50, p99] = [50, 99].map(|percent| (calls > 0).then(|| percentile(&mut times, percent) * 1e3));
    Ok(json!({
        "calls": calls, "calls_per_s": calls as f64 / seconds, "p50_ms": p50, "p99_ms": p99,
        "errors": errors, "first_error": first_error, "own_cpu_percent": cpu / seconds * 100.0, "rss": memory,
    }))
}

/// Each line is a JSON array: a whole request, then the texts that its answer must hold.
fn read_requests(file: &str) -> Result<Vec<Vec<String>>> {
    let lines = BufReader::new(File::open(file).map_err(|error| format!("cannot read {file}: {error}"))?).lines();
    let requests = lines.map(|line| Ok(serde_json::from_str(&line?)?)).collect::<Result<Vec<Vec<String>>>>()?;
    if requests.is_empty() || requests.iter().any(|request| request.len() < 2) {
        return Err(format!("{file} needs requests, each with some text by which its answer can be checked").into());
    }
    Ok(requests)
}

fn checked(status: i32) -> io::Result<i32> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}
