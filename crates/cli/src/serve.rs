//! `keylend serve` and `keylend relay`

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use ipnet::IpNet;
use keylend_hosting::{Listener, Listening, Origin, Relay, Server};
use keylend_klock::PublicKey;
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
    /// The addresses of relays, whose word is taken for where a caller is; repeat for more
    #[arg(long = "relay", value_name = "RANGE", value_parser = range)]
    relays: Vec<IpNet>,
}

#[derive(Args)]
#[command(mut_arg("listen", |listen| listen.default_value("127.0.0.1:7466")))]
pub struct RelayOptions {
    /// The server's address
    #[arg(long, value_name = "URL")]
    api: Origin,
    /// The server's root key
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    root: PublicKey,
    #[command(flatten)]
    socket: SocketOptions,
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

fn range(text: &str) -> std::result::Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(Into::into))
        .map_err(|_| "it needs an address or a range, like 10.0.0.0/8")
}

impl SocketOptions {
    /// Prints its address.
    async fn bind(self, relays: Vec<IpNet>, output: Output) -> Result<Listener> {
        let (tls, is_behind_proxy) = (self.tls_cert.zip(self.tls_key), self.behind_proxy);
        let listener =
            Listening { address: self.listen, origins: self.origins, tls, is_behind_proxy, relays }.bind().await?;
        let line = if output.json { json!({"url": listener.url}).to_string() } else { listener.url.clone() };
        writeln!(io::stdout(), "{line}")?;
        Ok(listener)
    }
}

pub fn run(home: &Home, owner: Owner, options: ServeOptions, output: Output) -> Result {
    on_every_core(async {
        let (server, signal) = (Server::new(home, owner, desktop_program()?)?, stop_signal()?);
        let listener = options.socket.bind(options.relays, output).await?;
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

pub fn relay(options: RelayOptions, output: Output) -> Result {
    keylend_store::logging::start_on_stderr("keylend relay");
    on_every_core(async {
        let (relay, signal) = (Relay::new(&options.api, options.root)?, stop_signal()?);
        relay.run(options.socket.bind(Vec::new(), output).await?, signal).await;
        Ok(ExitCode::SUCCESS)
    })
}

fn on_every_core(work: impl Future<Output = Result>) -> Result {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A thread that is blocked on standard input can't be joined.
    runtime.shutdown_background();
    outcome
}
