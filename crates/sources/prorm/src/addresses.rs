//! Where the service is.

use std::env;

use keylend_mcp_client::web;
use reqwest::Url;

const API: &str = "https://api.prod-orm.io";
const MCP: &str = "https://mcp.prod-orm.io";

/// A mistake in an address or a pasted token. It never repeats what was typed, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub(crate) String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Addresses {
    api: Url,
    mcp: Url,
    docs: Url,
}

impl Addresses {
    /// One origin alone stands for both, so that a token for another deployment never reaches the public one.
    pub fn new(api: Option<&str>, mcp: Option<&str>) -> Result<Self, BadInput> {
        let (api, mcp) = (origin(api.or(mcp).unwrap_or(API))?, origin(mcp.or(api).unwrap_or(MCP))?);
        Ok(Self { docs: below(&mcp, &["mcp", "docs"]), api, mcp })
    }

    /// Where `PRORM_TOKEN` is used.
    pub fn from_environment() -> Result<Self, BadInput> {
        let variable = |name| env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        let mut addresses = Self::new(variable("PRORM_API_URL").as_deref(), variable("PRORM_MCP_URL").as_deref())?;
        if let Some(docs) = variable("PRORM_MCP_DOCS_URL") {
            addresses.docs = checked(&docs)?;
        }
        Ok(addresses)
    }

    pub fn api_origin(&self) -> String {
        self.api.origin().ascii_serialization()
    }

    pub fn mcp_origin(&self) -> String {
        self.mcp.origin().ascii_serialization()
    }

    pub(crate) fn is_prorms_own(&self) -> bool {
        self.api_origin() == API || self.mcp_origin() == MCP
    }

    pub(crate) fn all_tools(&self) -> Url {
        below(&self.mcp, &["mcp"])
    }

    pub(crate) fn api(&self, path: &[&str]) -> Url {
        below(&self.api, path)
    }

    pub(crate) fn account_tools(&self) -> Url {
        below(&self.mcp, &["mcp", "account"])
    }

    pub(crate) fn docs(&self) -> Url {
        self.docs.clone()
    }
}

/// Each part is escaped, so none can lead to another route.
fn below(origin: &Url, path: &[&str]) -> Url {
    let mut url = origin.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.clear().extend(path);
    }
    url
}

fn checked(address: &str) -> Result<Url, BadInput> {
    web::checked(address).map_err(BadInput)
}

fn origin(address: &str) -> Result<Url, BadInput> {
    let url = checked(address)?;
    // People paste the address that they would give an MCP client.
    let is_bare = matches!(url.path().trim_end_matches('/'), "" | "/mcp" | "/mcp/account") && url.query().is_none();
    if is_bare {
        Ok(below(&url, &[]))
    } else {
        Err(BadInput("A server address must have no path after its host.".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_origin_stands_for_both() {
        for (api, mcp) in [(Some("http://[::1]:9/"), None), (None, Some(" http://[::1]:9/mcp "))] {
            let addresses = Addresses::new(api, mcp).unwrap();
            assert_eq!([addresses.api_origin(), addresses.mcp_origin()], ["http://[::1]:9"; 2]);
        }
    }

    #[test]
    fn a_credential_never_travels_in_the_clear_or_in_an_address() {
        for address in [
            "",
            "http://example.com",
            "http://localhost.example.com",
            "https://a:b@example.com",
            "https://example.com/v1",
        ] {
            assert!(Addresses::new(Some(address), None).is_err(), "{address}");
        }
    }

    #[test]
    fn an_id_stays_one_part_of_a_path() {
        let url = Addresses::new(Some("https://example.com"), None).unwrap().api(&["clients", "../a?b#c"]);
        assert_eq!(url.as_str(), "https://example.com/clients/..%2Fa%3Fb%23c");
    }
}
