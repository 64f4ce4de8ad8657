//! The socket: where it may listen, TLS, and the limits on connections.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{ACCESS_CONTROL_REQUEST_HEADERS, CACHE_CONTROL};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use ipnet::IpNet;
use parking_lot::Mutex;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_service::Service;

use crate::origins::{self, Origins};
use crate::{CannotStart, Origin};

/// Half of the files that a process may usually have open.
const MOST_CONNECTIONS: usize = 512;
const MOST_FROM_ONE_ADDRESS: usize = 128;
/// For a TLS handshake, for a request's headers, and between requests.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
const LARGEST_HEAD: usize = 64 << 10;
const LONGEST_FINISH: Duration = Duration::from_secs(7);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
pub(crate) const FORWARDED_FOR: &str = "x-forwarded-for";

pub struct Listening {
    pub address: SocketAddr,
    pub origins: Vec<Origin>,
    /// A certificate chain and its key, both in PEM.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// A proxy provides TLS, and names each caller last in `X-Forwarded-For`.
    pub is_behind_proxy: bool,
    /// Relays, which name each caller in the same way.
    pub relays: Vec<IpNet>,
}

pub struct Listener {
    socket: TcpListener,
    /// Where it listens.
    pub url: String,
    door: Arc<Door>,
}

struct Door {
    origins: Arc<Origins>,
    tls: Option<TlsAcceptor>,
    is_behind_proxy: bool,
    relays: Vec<IpNet>,
    connections: Mutex<HashMap<IpAddr, usize>>,
}

/// Where a request came from.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub address: IpAddr,
}

impl Peer {
    pub fn of(head: &Parts) -> Self {
        head.extensions.get().copied().unwrap_or(Self { address: Ipv4Addr::UNSPECIFIED.into() })
    }
}

/// One IPv6 host may use a whole /64.
pub(crate) fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
        address => address,
    }
}

impl Listening {
    pub async fn bind(self) -> Result<Listener, CannotStart> {
        let Self { address, origins, tls, is_behind_proxy, relays } = self;
        if !address.ip().is_loopback() && tls.is_none() && !is_behind_proxy {
            return Err(CannotStart(format!(
                "{address} can be reached from other computers, so it needs TLS: give --tls-cert and --tls-key, \
                 or --behind-proxy if a proxy in front of it provides that."
            )));
        }
        let tls = tls.map(|(certificate, key)| acceptor(&certificate, &key)).transpose()?;
        let cannot = |error: std::io::Error| {
            // The desktop app knows this one by its words, which the system's own would not be everywhere.
            let cause = if error.kind() == std::io::ErrorKind::AddrInUse {
                error.kind().to_string()
            } else {
                error.to_string()
            };
            CannotStart(format!("Keylend can't listen on {address}: {cause}. Choose another with --listen."))
        };
        let socket = TcpListener::bind(address).await.map_err(cannot)?;
        let (address, scheme) = (socket.local_addr().map_err(cannot)?, if tls.is_some() { "https" } else { "http" });
        let origins = Arc::new(Origins::new(scheme, address, origins));
        let door = Arc::new(Door { origins, tls, is_behind_proxy, relays, connections: Mutex::default() });
        Ok(Listener { socket, url: format!("{scheme}://{address}"), door })
    }
}

fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, CannotStart> {
    let unusable =
        |path: &Path, why: &dyn std::fmt::Display| CannotStart(format!("{} can't be used: {why}.", path.display()));
    let chain: Result<Vec<_>, _> = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain = Some(chain.map_err(|why| unusable(certificate, &why))?).filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| unusable(certificate, &"it holds no certificate in PEM"))?;
    let secret =
        PrivateKeyDer::from_pem_file(key).map_err(|why| unusable(key, &format!("no private key was read ({why})")))?;
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    let config = config.map_err(|why| unusable(key, &format!("it is not the key of that certificate ({why})")))?;
    Ok(Arc::new(config).into())
}

impl Listener {
    pub(crate) fn origins(&self) -> Arc<Origins> {
        self.door.origins.clone()
    }

    /// Once `stop` is cancelled, requests that have begun get a few seconds to finish.
    pub(crate) async fn serve(self, router: Router, stop: CancellationToken) {
        let (Self { socket, door, .. }, connections) = (self, TaskTracker::new());
        while let Some(accepted) = stop.run_until_cancelled(socket.accept()).await {
            match accepted {
                Ok((stream, peer)) => {
                    let seat = Seat::take(&door, peer.ip().to_canonical());
                    seat.map(|seat| connections.spawn(seat.attend(stream, router.clone(), stop.clone())));
                }
                Err(error) => {
                    tracing::warn!("a connection was not accepted: {error}");
                    sleep(ACCEPT_RETRY).await;
                }
            }
        }
        drop(socket);
        connections.close();
        let _ = timeout(LONGEST_FINISH, connections.wait()).await;
    }
}

/// One of the connections that may be open.
struct Seat {
    door: Arc<Door>,
    address: IpAddr,
}

impl Seat {
    fn take(door: &Arc<Door>, address: IpAddr) -> Option<Self> {
        let mut connections = door.connections.lock();
        let own = connections.get(&network_of(address)).copied().unwrap_or_default();
        let is_many = door.is_behind_proxy || door.is_relay(address) || address.is_loopback();
        (connections.values().sum::<usize>() < MOST_CONNECTIONS && (is_many || own < MOST_FROM_ONE_ADDRESS))
            .then_some(())?;
        connections.insert(network_of(address), own + 1);
        Some(Self { door: door.clone(), address })
    }

    async fn attend(self, stream: TcpStream, router: Router, stop: CancellationToken) {
        let _ = stream.set_nodelay(true);
        // Drops a caller that has stopped reading.
        #[cfg(target_os = "linux")]
        let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 60_000);
        let Some(tls) = &self.door.tls else { return self.converse(stream, router, &stop).await };
        if let Some(Ok(Ok(stream))) = stop.run_until_cancelled(timeout(LONGEST_SILENCE, tls.accept(stream))).await {
            Box::pin(self.converse(stream, router, &stop)).await;
        }
    }

    async fn converse(&self, stream: impl AsyncRead + AsyncWrite + Unpin, router: Router, stop: &CancellationToken) {
        let (door, address) = (self.door.clone(), self.address);
        let service = service_fn(move |request| {
            let (door, router) = (door.clone(), router.clone());
            async move { Ok::<_, Infallible>(door.admit(address, request, router).await) }
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(LONGEST_SILENCE).max_header_size(LARGEST_HEAD);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let (mut connections, network) = (self.door.connections.lock(), network_of(self.address));
        if let Some(rest @ 1..) = connections.remove(&network).map(|count| count.saturating_sub(1)) {
            connections.insert(network, rest);
        }
    }
}

impl Door {
    fn is_relay(&self, address: IpAddr) -> bool {
        self.relays.iter().any(|range| range.contains(&address))
    }

    /// Each proxy or relay that is trusted names the one before it. Anything further back could be made up.
    fn caller(&self, mut address: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all(FORWARDED_FOR).iter().rev();
        let named = lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(','));
        for (hop, earlier) in named.enumerate() {
            match earlier.trim().parse::<IpAddr>() {
                Ok(earlier) if (hop == 0 && self.is_behind_proxy) || self.is_relay(address) => {
                    address = earlier.to_canonical()
                }
                _ => break,
            }
        }
        address
    }

    async fn admit(&self, address: IpAddr, mut request: Request<Incoming>, mut router: Router) -> Response {
        let page = match self.origins.check(request.headers()) {
            Ok(page) => page,
            Err(refused) => return refused.into_response(),
        };
        let address = self.caller(address, request.headers());
        request.extensions_mut().insert(Peer { address });

        let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let mut response = match request.method() == Method::OPTIONS && page.is_some() {
            true => StatusCode::NO_CONTENT.into_response(),
            false => router.call(request).await.into_response(),
        };
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if let Some(page) = page {
            origins::allow(page, asked, response.headers_mut());
        }
        response
    }
}
