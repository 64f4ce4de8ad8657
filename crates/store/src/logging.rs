//! Diagnostics go to stderr and to a file for each day. Stdout is left to the protocol.

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::Home;

const DAYS_KEPT: usize = 7;

pub fn start(home: &Home, program: &str) {
    begin(Some(home), program);
}

/// For a program that keeps no files.
pub fn start_on_stderr(program: &str) {
    begin(None, program);
}

fn begin(home: Option<&Home>, program: &str) {
    // Only our own events: libraries log whole messages, which may hold the owner's data.
    let ours = Targets::new().with_target("keylend", Level::INFO);
    let file = home.map(|home| {
        std::fs::create_dir_all(home.logs()).map_err(|error| error.to_string())?;
        let builder = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
        builder.filename_prefix(program).filename_suffix("log").build(home.logs()).map_err(|error| error.to_string())
    });
    let problem = file.as_ref().and_then(|file| file.as_ref().err().cloned());
    let to_stderr = fmt::layer().with_writer(std::io::stderr).without_time().with_target(false).with_level(false);
    let to_file = file.and_then(Result::ok).map(|file| fmt::layer().with_writer(file).with_target(false));
    let _ =
        tracing_subscriber::registry().with(ours).with(to_stderr.log_internal_errors(false)).with(to_file).try_init();
    if let Some(problem) = problem {
        tracing::warn!("{program}: no log file is being kept: {problem}");
    }
}
