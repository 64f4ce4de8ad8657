//! Finding out which era a server speaks, and what it offers.

use std::sync::Arc;
use std::time::Duration;

use keylend_wire::{Members, quoted, rpc};
use tokio::time::timeout;

use crate::client::Link;
use crate::inbox::Weight;
use crate::{ClientError, Errand, Options, Target};

/// Some legacy servers ignore a request that they don't know.
const PROBE_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    Legacy,
    Modern,
}

pub struct Hello {
    pub era: Era,
    pub instructions: Option<String>,
    capabilities: Members<'static>,
}

impl Hello {
    /// "tools", "prompts", "resources" or "completions".
    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.object(capability).is_some()
    }

    pub fn can(&self, capability: &str, flag: &str) -> bool {
        self.capabilities.object(capability).is_some_and(|flags| flags.get(flag) == Some("true"))
    }

    fn read(era: Era, result: &Members<'_>) -> Self {
        let capabilities = result.object("capabilities").unwrap_or_default().into_owned();
        Self { era, instructions: result.text("instructions").filter(|text| !text.trim().is_empty()), capabilities }
    }
}

/// We declare only what we can pass on.
pub(crate) fn capabilities(elicitation: Option<&str>) -> String {
    Members::from_iter(elicitation.map(|json| ("elicitation", json))).json()
}

pub(crate) async fn open(target: &Target, options: &Options) -> Result<(Arc<Link>, Hello), ClientError> {
    match attempt(target, options, options.era).await {
        // Some legacy servers end on any first message but their own.
        Err(ClientError::Stopped(_)) if options.era != Some(Era::Legacy) => {
            attempt(target, options, Some(Era::Legacy)).await
        }
        outcome => outcome,
    }
}

async fn attempt(target: &Target, options: &Options, era: Option<Era>) -> Result<(Arc<Link>, Hello), ClientError> {
    let link = Link::new(target, options)?;
    let greeted = timeout(options.patience, greet(&link, options, era)).await;
    match greeted.unwrap_or(Err(ClientError::Silent(options.patience.as_secs()))) {
        Ok(hello) => {
            link.era.get_or_init(|| hello.era);
            Ok((link, hello))
        }
        Err(error) => {
            link.close().await;
            Err(error)
        }
    }
}

async fn greet(link: &Link, options: &Options, era: Option<Era>) -> Result<Hello, ClientError> {
    let is_other_era = |error: &ClientError| {
        matches!(error, ClientError::Rpc(_) | ClientError::Status(_) | ClientError::Garbled | ClientError::Dropped)
    };
    if era != Some(Era::Legacy) {
        let patience = if era.is_some() { options.patience / 2 } else { PROBE_PATIENCE };
        match timeout(patience, discover(link)).await {
            Ok(Err(error)) if is_other_era(&error) => {}
            Ok(outcome) => return outcome,
            Err(_) => {}
        }
    }
    match initialize(link, options).await {
        // A modern server may have been slow to start, or may have been updated.
        Err(error) if is_other_era(&error) => {
            timeout(PROBE_PATIENCE, discover(link)).await.ok().and_then(Result::ok).ok_or(error)
        }
        outcome => outcome,
    }
}

async fn discover(link: &Link) -> Result<Hello, ClientError> {
    let result =
        link.exchange(Era::Modern, "server/discover", Members::default(), Weight::Greeting, &Errand::default()).await?;
    let versions: Vec<String> = result.read("supportedVersions").unwrap_or_default();
    let is_modern = versions.iter().any(|version| version == rpc::MODERN) && result.object("capabilities").is_some();
    is_modern.then(|| Hello::read(Era::Modern, &result)).ok_or(ClientError::Garbled)
}

async fn initialize(link: &Link, options: &Options) -> Result<Hello, ClientError> {
    let [.., newest] = rpc::LEGACY;
    let params = Members::default()
        .with("protocolVersion", quoted(newest))
        .with("capabilities", capabilities(options.elicitation.as_deref()))
        .with("clientInfo", rpc::KEYLEND);
    let result = link.exchange(Era::Legacy, "initialize", params, Weight::Greeting, &Errand::default()).await?;
    let version = result.text("protocolVersion").ok_or(ClientError::Garbled)?;
    let (hello, done) =
        (Hello::read(Era::Legacy, &result), rpc::notification("notifications/initialized", &Members::default()));
    match &link.endpoint {
        Some(endpoint) => endpoint.begin_session(version, done).await?,
        None => drop(link.inbox.outbox.send(done)),
    }
    Ok(hello)
}
