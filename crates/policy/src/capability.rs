//! What a token can be allowed to do, and sets of such things.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! capabilities {
    ($($variant:ident $id:literal $explanation:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
        #[ts(export)]
        pub enum Capability {
            $(#[serde(rename = $id)] $variant,)*
        }

        impl Capability {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// Completes "It can …", for an owner who is not a programmer.
            pub const fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation,)* }
            }
        }
    };
}

capabilities! {
    DocsRead "docs:read" "read documentation",
    CatalogRead "catalog:read" "see which kinds of database exist",
    AccountRead "account:read" "see whose account it is using",
    ResourceRead "resource:read" "see your databases and how their tables are laid out",
    DataRead "data:read" "read the rows in your tables",
    DataWrite "data:write" "add rows, and ask you to let it change or delete them",
    ResourceProvision "resource:provision" "create new databases",
    ResourceOperate "resource:operate" "back up, resize, pause and resume databases",
    ResourceDelete "resource:delete" "ask you to let it delete a whole database",
    MigrationApply "migration:apply" "change how tables are laid out",
    KeyRead "key:read" "see an account's API keys and connection details",
    KeyWrite "key:write" "issue API keys, and ask you to let it revoke them",
    AccessRead "access:read" "see who can sign in to a database",
    AccessWrite "access:write" "create database sign-ins, and ask you to let it end them",
    BillingRead "billing:read" "see an account's bill",
    BillingManage "billing:manage" "change what an account pays",
    TeamRead "team:read" "see an account's teams and their members",
    TeamManageMembers "team:manage-members" "invite and remove team members",
    ProjectRead "project:read" "see a team's projects",
    ProjectWrite "project:write" "add databases to a team's projects",
    SessionRead "session:read" "see where an account is signed in",
    SessionManage "session:manage" "sign an account out",
    SessionManageMembers "session:manage-members" "sign team members out",
    DeviceRead "device:read" "see an account's devices",
    DeviceManage "device:manage" "remove an account's devices",
    DeviceManageMembers "device:manage-members" "remove team members' devices",
    AccessRuleRead "access-rule:read" "see an account's access rules",
    AccessRuleWrite "access-rule:write" "add access rules",
    McpClients "mcp:clients" "give access to other AI apps",
    AdminDashboard "admin:dashboard" "see the service's statistics",
    AdminUsers "admin:users" "look up the service's users",
    AdminOperations "admin:operations" "see the service's operations",
}

impl Capability {
    const fn bit(self) -> u64 {
        1 << self as u8
    }

    fn namespace(self) -> &'static str {
        namespace(self.id())
    }
}

fn namespace(id: &str) -> &str {
    id.split_once(':').map_or(id, |(namespace, _)| namespace)
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CapabilityError {
    #[error("unknown_capability: there is no capability {0:?}. Choose from: {all}", all = Capabilities::DELEGABLE)]
    Unknown(String),
    #[error("not_delegable: {0} can never be given to an AI app")]
    NotDelegable(String),
    #[error("admin_not_delegable: {0} can never be given to an AI app")]
    Admin(String),
    #[error("Choose at least one thing that the AI app can do.")]
    Empty,
}

impl CapabilityError {
    fn for_rejected(id: &str) -> Self {
        let names_one =
            |capability: &Capability| capability.id() == id || id.strip_suffix(":*") == Some(capability.namespace());
        match namespace(id) {
            "admin" => Self::Admin(id.to_owned()),
            // These namespaces are masked whole, whatever ids they hold.
            "access-rule" | "behaviour" => Self::NotDelegable(id.to_owned()),
            _ if Capability::ALL.iter().any(names_one) => Self::NotDelegable(id.to_owned()),
            _ => Self::Unknown(id.to_owned()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Capability>", into = "Vec<Capability>")]
pub struct Capabilities(u64);

impl Capabilities {
    pub const NONE: Self = Self(0);

    /// All that an account's own session may use here. Staff tools are never offered.
    pub const SESSION: Self = Self::of(Capability::ALL).without(Self::of(&[
        Capability::AdminDashboard,
        Capability::AdminUsers,
        Capability::AdminOperations,
    ]));

    /// All that a token may ever hold.
    pub const DELEGABLE: Self = Self::SESSION.without(Self::of(&[
        Capability::SessionManage,
        Capability::SessionManageMembers,
        Capability::DeviceManage,
        Capability::DeviceManageMembers,
        Capability::AccessRuleRead,
        Capability::AccessRuleWrite,
        Capability::BillingManage,
        Capability::TeamManageMembers,
        Capability::McpClients,
    ]));

    /// The delegable ones that no destructive tool needs and whose ordinary use overwrites nothing.
    pub const NON_DESTRUCTIVE: Self = Self::DELEGABLE.without(Self::of(&[
        Capability::ResourceDelete,
        Capability::KeyWrite,
        Capability::AccessWrite,
        Capability::DataWrite,
        Capability::MigrationApply,
    ]));

    pub const fn of(mut capabilities: &[Capability]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = capabilities {
            bits |= first.bit();
            capabilities = rest;
        }
        Self(bits)
    }

    /// Those of `ids` that are known here. A service may have added others.
    pub fn known(ids: &[String]) -> Self {
        Capability::ALL.iter().copied().filter(|capability| ids.iter().any(|id| id == capability.id())).collect()
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn contains(self, capability: Capability) -> bool {
        self.0 & capability.bit() != 0
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(move |&capability| self.contains(capability))
    }

    /// Returns the set if a token may hold it.
    pub fn delegated(self) -> Result<Self, CapabilityError> {
        match self.without(Self::DELEGABLE).iter().next() {
            Some(masked) => Err(CapabilityError::for_rejected(masked.id())),
            None if self.is_empty() => Err(CapabilityError::Empty),
            None => Ok(self),
        }
    }
}

/// Reads comma-separated ids for a token. `ns:*` stands for the delegable ids of that namespace.
impl FromStr for Capabilities {
    type Err = CapabilityError;

    fn from_str(list: &str) -> Result<Self, CapabilityError> {
        let mut all = Self::NONE;
        for id in list.split(',').map(str::trim).filter(|id| !id.is_empty()) {
            let wildcard = id.strip_suffix(":*");
            let named: Self =
                Self::DELEGABLE.iter().filter(|one| one.id() == id || wildcard == Some(one.namespace())).collect();
            if named.is_empty() {
                return Err(CapabilityError::for_rejected(id));
            }
            all = all.with(named);
        }
        all.delegated()
    }
}

impl fmt::Display for Capabilities {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.iter().map(Capability::id).collect::<Vec<_>>().join(", "))
    }
}

impl FromIterator<Capability> for Capabilities {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        Self(capabilities.into_iter().fold(0, |bits, capability| bits | capability.bit()))
    }
}

impl From<Vec<Capability>> for Capabilities {
    fn from(capabilities: Vec<Capability>) -> Self {
        Self::of(&capabilities)
    }
}

impl From<Capabilities> for Vec<Capability> {
    fn from(capabilities: Capabilities) -> Self {
        capabilities.iter().collect()
    }
}
