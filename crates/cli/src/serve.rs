//! `keylend serve`

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use keylend_hosting::{Listener, Listening, Origin, Server};
use keylend_owner::Owner;
use keylend_store::Home;
use serde_json::json;

use crate::output::Output;
use crate::signals::stop_signal;
use crate::{Result, desktop_program};

#[derive(Args)]
pub struct ServeOptions {
    #[command(flatten)]
    socket: SocketOptions,
    /// Stop when standard input ends, so that it never outlives the program that started it
    #[arg(long)]
    until_input_ends: bool,
}

#[derive(Args)]
pub struct SocketOptions {
    /// An address and a port; port 0 takes any that is free. One that is not this computer's own needs TLS
    #[arg(long, value_name = "ADDR", default_value = keylend_owner::USUAL_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// An address by which it is reached, or a web page that may call it; repeat for more
    #[arg(long = "origin", value_name = "URL")]
    origins: Vec<Origin>,
    /// Its certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// A proxy in front of it provides TLS, and adds each caller to X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
}

fn address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("it needs an address and a port, like 127.0.0.1:7465")
}

impl SocketOptions {
    /// Prints its address.
    pub async fn bind(self, output: Output) -> Result<Listener> {
        let (tls, is_behind_proxy) = (self.tls_cert.zip(self.tls_key), self.behind_proxy);
        let listener = Listening { address: self.listen, origins: self.origins, tls, is_behind_proxy }.bind().await?;
        let line = if output.json { json!({"url": listener.url}).to_string() } else { listener.url.clone() };
        writeln!(io::stdout(), "{line}")?;
        Ok(listener)
    }
}

pub fn run(home: &Home, owner: Owner, options: ServeOptions, output: Output) -> Result {
    on_every_core(async {
        let (server, signal) = (Server::new(home, owner, desktop_program()?)?, stop_signal()?);
        let listener = options.socket.bind(output).await?;
        tracing::info!("keylend serve: MCP is at {}/mcp. Ctrl-C stops it.", listener.url);
        let input_ended = async { tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await };
        let stop = async {
            tokio::select! {
                () = signal => {}
                _ = input_ended, if options.until_input_ends => {}
            }
        };
        server.run(listener, stop).await;
        Ok(ExitCode::SUCCESS)
    })
}

pub fn on_every_core(work: impl Future<Output = Result>) -> Result {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A thread that is blocked on standard input can't be joined.
    runtime.shutdown_background();
    outcome
}
