//! Which names the server answers to, and which web pages may call it.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::header::{self, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use url::Url;

use crate::answers::Refused;

/// A scheme, a host and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    text: String,
    host: String,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text.trim()).ok().filter(|url| {
            let is_bare = matches!(url.path().trim_end_matches('/'), "" | "/mcp") && url.query().is_none();
            is_bare && matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
        });
        let origin =
            url.and_then(|url| Some(Self { text: url.origin().ascii_serialization(), host: url.host_str()?.into() }));
        origin
            .filter(|origin| !origin.host.contains('*'))
            .ok_or("an origin is one address with no path, like https://keylend.example.com")
    }
}

impl Origin {
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

pub(crate) struct Origins {
    address: SocketAddr,
    /// Those that were given, and then the server's own.
    pub all: Vec<Origin>,
}

impl Origins {
    pub fn new(scheme: &str, address: SocketAddr, mut all: Vec<Origin>) -> Self {
        let mut own = Vec::from_iter((!address.ip().is_unspecified()).then(|| address.to_string()));
        if address.ip().is_loopback() || address.ip().is_unspecified() {
            own.extend(["127.0.0.1", "localhost", "[::1]"].map(|host| format!("{host}:{}", address.port())));
        }
        all.extend(own.iter().filter_map(|place| format!("{scheme}://{place}").parse().ok()));
        Self { address, all }
    }

    /// Returns the web page that is calling, if one is. Another site's name can be made to lead here, so both are checked.
    pub fn check(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refused> {
        let refusal = |code, what| {
            let message = format!("This server does not answer {what}. Its owner can allow it with --origin.");
            Refused::new(StatusCode::FORBIDDEN, code, message)
        };
        let mut hosts = headers.get_all(HOST).iter();
        let host = hosts.next().filter(|_| hosts.next().is_none());
        let host = host.and_then(|host| Authority::try_from(host.as_bytes()).ok());
        if !host.is_some_and(|host| !host.as_str().contains('@') && self.is_named(host.host())) {
            return Err(refusal("host_not_allowed", "to that name"));
        }
        let is_listed = |page: &HeaderValue| self.all.iter().any(|origin| page == origin.as_str());
        match headers.get_all(ORIGIN).iter().all(is_listed) {
            true => Ok(headers.get(ORIGIN).cloned()),
            false => Err(refusal("origin_not_allowed", "that web page")),
        }
    }

    /// The address that a request was sent to, as its sender would have written it.
    pub fn url_of(&self, head: &Parts) -> String {
        let host = head.headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let is_at =
            |origin: &&Origin| origin.text.split_once("://").is_some_and(|(_, place)| place.eq_ignore_ascii_case(host));
        // A proxy may pass the name on without its port, or give its own.
        let is_named = |origin: &&Origin| {
            host.parse::<Authority>().is_ok_and(|host| origin.host.eq_ignore_ascii_case(host.host()))
        };
        let origin = self.all.iter().find(is_at).or_else(|| self.all.iter().find(is_named));
        [origin.map_or("", Origin::as_str), head.uri.path_and_query().map_or("", |rest| rest.as_str())].concat()
    }

    /// Whether `url` is an MCP endpoint of ours that takes credentials, and if so whether it omits the documentation.
    pub fn endpoint(&self, url: &str) -> Option<bool> {
        self.all.iter().find_map(|origin| match url.strip_prefix(origin.as_str())? {
            "/mcp" => Some(false),
            "/mcp/account" => Some(true),
            _ => None,
        })
    }

    fn is_named(&self, host: &str) -> bool {
        // A number can't be made to lead anywhere else.
        let is_number = || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        self.all.iter().any(|origin| origin.host.eq_ignore_ascii_case(host))
            || (self.address.ip().is_unspecified() && is_number())
    }
}

/// `asked` is the list of headers in a browser's preflight.
pub(crate) fn allow(page: HeaderValue, asked: Option<HeaderValue>, headers: &mut HeaderMap) {
    let exposed = "www-authenticate, mcp-session-id, retry-after";
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, page);
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE"));
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(exposed));
    headers.insert(header::VARY, HeaderValue::from_static("origin"));
    headers.extend(asked.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked)));
}
