//! The owner's own look at a server: start it, note all that it offers, and stop it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use keylend_mcp_client::{Client, ClientError, Era, Notice, Options, Target};
use keylend_store::ServerRecord;
use keylend_wire::Members;

use crate::offers::{self, Offered};
use crate::reach::Sealed;
use crate::uris;

/// `npx` and `uvx` may have to download it first.
const PATIENCE: Duration = Duration::from_secs(120);
/// Some servers offer certain tools only to an AI app that can ask its user, and those have to be pinned too.
const EVERY_QUESTION: &str = r#"{"form":{},"url":{}}"#;
const MOST_LOOKS: usize = 3;

pub(crate) struct Survey {
    pub offers: Vec<Offered>,
    is_modern: bool,
    schemes: Option<Vec<String>>,
}

impl Survey {
    pub async fn take(sealed: &Sealed, target: &Target) -> Result<Self, ClientError> {
        let has_changed = Arc::new(AtomicBool::new(false));
        let flag = has_changed.clone();
        let options = Options {
            elicitation: Some(EVERY_QUESTION.into()),
            secrets: sealed.secrets(),
            on_notice: Arc::new(move |notice| {
                flag.fetch_or(notice == Notice::OffersChanged, Ordering::Relaxed);
            }),
            ..Options::new(PATIENCE)
        };
        let client = Client::start(target, &options).await?;
        let survey = tokio::time::timeout(PATIENCE, Self::read(&client, target, &has_changed)).await;
        client.close().await;
        survey.map_err(|_| ClientError::Silent(PATIENCE.as_secs()))?
    }

    pub fn describe(&self, server: &mut ServerRecord) {
        (server.is_modern, server.schemes) = (self.is_modern, self.schemes.clone());
    }

    async fn read(client: &Client, target: &Target, has_changed: &AtomicBool) -> Result<Self, ClientError> {
        let schemes = if client.hello.offers("resources") { Some(schemes(client).await) } else { None };
        let mut offers = Vec::new();
        // A server may still be adding tools just after it has said hello.
        for _ in 0..MOST_LOOKS {
            has_changed.store(false, Ordering::Relaxed);
            offers = offers::read(client, target).await?;
            if !has_changed.load(Ordering::Relaxed) {
                break;
            }
        }
        Ok(Self { offers, is_modern: client.hello.era == Era::Modern, schemes })
    }
}

/// They only speed up finding a resource's server, so a list that fails costs nothing else.
async fn schemes(client: &Client) -> Vec<String> {
    let mut schemes = std::collections::BTreeSet::new();
    for (method, key, member) in uris::LISTS {
        let items = client.list(method, key).await.unwrap_or_default();
        schemes.extend(items.iter().filter_map(|item| uris::scheme(&Members::of(item)?.text(member)?)));
    }
    schemes.into_iter().take(uris::MOST_SCHEMES).collect()
}
