//! One credential's line to the service, and what the service last said that it may do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use keylend_gate::Tools;
use keylend_policy::Capabilities;
use keylend_store::Home;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::account::Powers;
use crate::cache::{Cache, Listing};
use crate::definitions::{self, Choice};
use crate::published::Published;
use crate::{Account, Addresses, Credential, Fault, relay};

const REREAD: Duration = Duration::from_secs(60);

/// What a process was handed to use, in place of a token from the keychain.
#[derive(Clone)]
pub enum Grant {
    /// A delegated token, which the service holds to exactly what the caller may do.
    Delegated {
        credential: Credential,
        capabilities: Option<Capabilities>,
    },
    /// A session, of which the caller may use only a part.
    NarrowedHere(Credential),
    WholeSession(Credential),
}

pub(crate) enum Secret {
    Held(Box<Credential>),
    InKeychain(String),
    Absent,
}

pub(crate) struct Plan {
    pub addresses: Addresses,
    pub secret: Secret,
    pub is_session: bool,
    pub is_keylend: bool,
    pub is_narrowed_here: bool,
    /// What to offer until the service has answered: an AI app may read the list only once.
    pub expected: Option<Capabilities>,
}

pub(crate) struct Line {
    /// Differs whenever the credential does.
    pub key: String,
    pub plan: Plan,
    pub published: Arc<Published>,
    home: Home,
    account: OnceCell<Account>,
    read_at: tokio::sync::Mutex<Option<Instant>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    powers: Option<Powers>,
    fault: Option<Fault>,
    /// With the documentation listing from which they were built.
    tools: Option<(Tools, Option<Arc<Listing>>)>,
}

impl From<Grant> for Plan {
    fn from(grant: Grant) -> Self {
        let (credential, is_narrowed_here, expected) = match grant {
            Grant::Delegated { credential, capabilities } => {
                (credential, false, capabilities.or(Some(Capabilities::NON_DESTRUCTIVE)))
            }
            Grant::NarrowedHere(credential) => (credential, true, None),
            Grant::WholeSession(credential) => (credential, false, None),
        };
        let (addresses, is_session) = (credential.addresses.clone(), !credential.is_delegated());
        let is_keylend = credential.is_keylends();
        Self { addresses, secret: Secret::Held(credential.into()), is_session, is_keylend, is_narrowed_here, expected }
    }
}

impl Line {
    pub fn new(home: &Home, key: String, plan: Plan) -> Arc<Self> {
        Arc::new(Self {
            key,
            published: Published::new(home, plan.addresses.docs()),
            plan,
            home: home.clone(),
            account: OnceCell::new(),
            read_at: tokio::sync::Mutex::default(),
            seen: Mutex::default(),
        })
    }

    pub async fn account(&self) -> Result<&Account, Fault> {
        let open = async || match &self.plan.secret {
            Secret::Held(credential) => Ok(Account::given(Credential::clone(credential))),
            Secret::InKeychain(key) => Account::stored(key).await,
            Secret::Absent => Err(Fault::NoLoan),
        };
        self.account.get_or_try_init(open).await
    }

    pub fn fault(&self) -> Option<Fault> {
        self.seen.lock().fault.clone()
    }

    pub async fn refresh(&self) {
        let mut read_at = self.read_at.lock().await;
        if read_at.is_none_or(|at| at.elapsed() >= REREAD) {
            let schemas = async {
                if self.plan.is_session
                    && let Ok(account) = self.account().await
                {
                    account.cache_schemas(&self.home).await;
                }
            };
            if self.plan.is_keylend {
                let _ = self.read_powers().await;
            } else {
                let _ = tokio::join!(self.read_powers(), schemas, self.published.refresh());
            }
            self.seen.lock().tools = None;
            *read_at = Some(Instant::now());
        }
    }

    /// As the service says at this moment. What it said before stands if it can't be asked.
    pub async fn read_powers(&self) -> Result<Powers, Fault> {
        let read = async { self.account().await?.powers().await }.await;
        let mut seen = self.seen.lock();
        (seen.fault, seen.tools) = (read.as_ref().err().cloned(), None);
        match &read {
            Ok(powers) => seen.powers = Some(powers.clone()),
            // An expired or frozen token keeps its list, so that each call can say what to do.
            Err(fault @ Fault::Refused { code, .. })
                if fault.is_rejected_credential() && code != "token_expired" && self.is_final() =>
            {
                let (tools, definitions) = (Some(Vec::new()), Some(Vec::new()));
                seen.powers = Some(Powers { capabilities: Some(Capabilities::NONE), tools, definitions });
            }
            Err(_) => {}
        }
        read
    }

    /// Nobody can replace a credential that this process was handed. One in the keychain can be renewed meanwhile.
    fn is_final(&self) -> bool {
        matches!(self.plan.secret, Secret::Held(_))
    }

    pub fn tools(&self) -> Tools {
        let (mut seen, listing) = (self.seen.lock(), self.published.listing());
        if let Some((tools, built_from)) = &seen.tools
            && built_from.as_ref().map(Arc::as_ptr) == listing.as_ref().map(Arc::as_ptr)
        {
            return tools.clone();
        }
        let powers = seen.powers.clone().unwrap_or(Powers { capabilities: self.plan.expected, ..Powers::default() });
        let cached = || Cache::of(&self.home, &self.plan.addresses.account_tools()).read().unwrap_or_default().tools;
        if self.plan.is_keylend {
            return seen.tools.insert((relay::tools(powers.definitions.unwrap_or_else(cached)), listing)).0.clone();
        }
        let mut tools = definitions::account_tools(Choice {
            powers: &powers,
            ceiling: if self.plan.is_session { Capabilities::SESSION } else { Capabilities::DELEGABLE },
            is_narrowed_here: self.plan.is_narrowed_here,
            schemas: &cached(),
        });
        if let Some(listing) = &listing {
            definitions::add_published(listing, &powers.tools.unwrap_or_default(), &mut tools);
        }
        seen.tools.insert((tools.into(), listing)).0.clone()
    }
}
