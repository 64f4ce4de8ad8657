//! `load`, against a server that answers as it is told to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use serde_json::{Value, json};

/// Makes ten calls that must each be answered with "right". The server hangs up in place of an empty `answer`.
fn load(answer: &'static str) -> Value {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            stream.set_nodelay(true).unwrap();
            for _ in BufReader::new(&stream).lines().map_while(Result::ok).take_while(|_| !answer.is_empty()) {
                answer.bytes().for_each(|byte| drop((&stream).write_all(&[byte])));
            }
        }
    });
    let file = format!("{}/requests-{port}.jsonl", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&file, json!(["ask\n", "right"]).to_string()).unwrap();
    let args = ["load", &port, &file, "--connections", "1", "--calls", "10", "--timeout", "1"];
    serde_json::from_slice(&Command::new(env!("CARGO_BIN_EXE_mcp-probe")).args(args).output().unwrap().stdout).unwrap()
}

#[test]
fn counts_right_answers() {
    for answer in [
        "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nright",
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 5\r\n\r\nright",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nri\r\n3\r\nght\r\n0\r\n\r\n",
    ] {
        let report = load(answer);
        assert!(report["calls"] == 10 && report["errors"] == 0, "{report}");
    }
}

#[test]
fn counts_any_other_as_an_error() {
    for (answer, errors) in [
        ("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nwrong", 10),
        ("HTTP/1.1 401 Unauthorized\r\nContent-Length: 5\r\n\r\nright", 10),
        ("HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\nright \"isError\":true", 10),
        ("", 10),
        ("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nright", 1),
    ] {
        let report = load(answer);
        assert!(report["calls"] == 0 && report["errors"] == errors, "{report}");
    }
}
