//! The rules for any request that may carry a credential.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Url, redirect, retry};

const LONGEST_CONNECT: Duration = Duration::from_secs(10);
/// Under the time after which servers commonly close an idle connection, so that a change is not sent into one.
const KEPT_IDLE: Duration = Duration::from_secs(4);

/// The error never repeats what was typed, which may be a secret.
pub fn checked(address: &str) -> Result<Url, String> {
    let wrong = |why: &str| format!("That server address can't be used: {why}.");
    let url = Url::parse(address.trim()).map_err(|_| wrong("it must look like https://example.com"))?;
    let host = url.host_str().unwrap_or_default();
    let is_loopback =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if !url.username().is_empty() || url.password().is_some() {
        Err(wrong("it must not hold a name or a password"))
    } else if !(url.scheme() == "https" || url.scheme() == "http" && is_loopback) {
        Err(wrong("it must start with https://, unless it is on this computer"))
    } else if !host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c)) {
        Err(wrong("its host is not a valid name"))
    } else {
        Ok(url)
    }
}

/// A client that follows no redirect and sends nothing twice.
pub fn client_for(url: &Url) -> ClientBuilder {
    let builder = Client::builder()
        .user_agent(concat!("keylend/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .connect_timeout(LONGEST_CONNECT)
        .pool_idle_timeout(KEPT_IDLE);
    // Plain HTTP is for this computer alone: a proxy would see the token, and no certificate need be loaded.
    if url.scheme() == "https" { builder } else { builder.no_proxy().tls_certs_only([]) }
}
