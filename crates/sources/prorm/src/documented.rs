//! What prorm documents of each account tool, and the owner's words for it. Its rules are in the registry.

use keylend_policy::Verb::{self, *};

use crate::ResourceKind;

const NOTHING: &[ResourceKind] = &[];
const DATABASE: &[ResourceKind] = &[ResourceKind::Database];
const STORE: &[ResourceKind] = &[ResourceKind::Store];
const EITHER: &[ResourceKind] = &[ResourceKind::Database, ResourceKind::Store];

const QUERY: &str = r#"Runs a described query, never SQL. "query" holds one verb: select, insert, update, delete or upsert, as in {"select":{"from":"orders","where":{"status":"paid"},"limit":5}}. Update, delete and upsert wait for the owner to approve in the Keylend window."#;

pub(crate) struct Documented {
    pub suffix: &'static str,
    pub only_reads: bool,
    /// What its `id` may name.
    pub acts_on: &'static [ResourceKind],
    /// The required ones, between spaces.
    pub arguments: &'static str,
    pub description: &'static str,
    pub verb: Verb,
    /// Follows the verb. An argument's name in braces stands for its value.
    pub object: &'static str,
    pub warning: Option<&'static str>,
}

const fn reads(
    suffix: &'static str,
    acts_on: &'static [ResourceKind],
    arguments: &'static str,
    description: &'static str,
) -> Documented {
    Documented { suffix, only_reads: true, acts_on, arguments, description, verb: Use, object: "", warning: None }
}

const fn changes(
    suffix: &'static str,
    acts_on: &'static [ResourceKind],
    arguments: &'static str,
    description: &'static str,
) -> Documented {
    Documented { only_reads: false, ..reads(suffix, acts_on, arguments, description) }
}

impl Documented {
    pub fn of(suffix: &str) -> Option<&'static Self> {
        ALL.iter().find(|tool| tool.suffix == suffix)
    }

    const fn told(self, verb: Verb, object: &'static str) -> Self {
        Self { verb, object, ..self }
    }

    const fn warning(self, warning: &'static str) -> Self {
        Self { warning: Some(warning), ..self }
    }
}

/// Staff tools are left out: they are never offered.
const ALL: &[Documented] = &[
    reads("whoami", NOTHING, "", "Says whose account this is, and what the caller may do.")
        .told(Check, "whose prorm account it is using"),
    reads("list_engines", NOTHING, "", "Lists the engines that can be provisioned.")
        .told(List, "prorm's database engines"),
    reads("list_regions", NOTHING, "", "Lists the regions in which to provision.").told(List, "prorm's regions"),
    reads("list_databases", NOTHING, "", "Lists the account's databases.").told(List, "your prorm databases"),
    reads("get_database", DATABASE, "id", "Describes one database in full.").told(Check, "the prorm database {id}"),
    reads("run_query", DATABASE, "id query", QUERY).told(Run, "a query on the prorm database {id}"),
    changes(
        "create_database",
        NOTHING,
        "name engine",
        "Provisions a database. Takes further options, such as a region.",
    )
    .told(Create, "the prorm database {name}"),
    changes("update_database", DATABASE, "id", "Changes a database's settings, given as further arguments.")
        .told(Change, "the settings of the prorm database {id}"),
    changes("backup_database", DATABASE, "id", "Starts a backup, and returns an operation.")
        .told(Start, "a backup of the prorm database {id}"),
    changes(
        "resize_database",
        DATABASE,
        "id",
        "Resizes a database as further arguments say, and returns an operation.",
    )
    .told(Change, "the size of the prorm database {id}"),
    changes("pause_database", DATABASE, "id", "Pauses a database, and returns an operation.")
        .told(Pause, "the prorm database {id}"),
    changes("resume_database", DATABASE, "id", "Resumes a database, and returns an operation.")
        .told(Resume, "the prorm database {id}"),
    changes("delete_database", DATABASE, "id", "Deletes a database and all of its data.")
        .told(Delete, "the whole prorm database {id}")
        .warning("Every table and row in it goes, and programs that use it stop working."),
    reads("list_stores", NOTHING, "", "Lists the account's data stores.").told(List, "your prorm data stores"),
    reads("get_store", STORE, "id", "Describes one data store in full.").told(Check, "the prorm data store {id}"),
    changes("create_store", NOTHING, "", "Provisions a data store, described by the arguments.")
        .told(Create, "a prorm data store"),
    changes("delete_store", STORE, "id", "Deletes a data store and all of its data.")
        .told(Delete, "the whole prorm data store {id}")
        .warning("Everything in it goes, and programs that use it stop working."),
    reads("list_operations", NOTHING, "", "Lists backups, resizes and other operations.")
        .told(List, "the operations at prorm"),
    reads("get_operation", NOTHING, "id", "Says how one operation is going.").told(Check, "the prorm operation {id}"),
    reads("connect_database", DATABASE, "id", "Says how to reach a database from code.")
        .told(Read, "how to connect to the prorm database {id}"),
    reads("connect_store", STORE, "id", "Says how to reach a data store from code.")
        .told(Read, "how to connect to the prorm data store {id}"),
    reads("list_keys", EITHER, "id", "Lists a resource's API keys.").told(List, "the API keys of {id}"),
    changes("issue_key", EITHER, "id", "Issues an API key for a resource. Takes further options.")
        .told(Issue, "an API key for {id}"),
    changes("revoke_key", EITHER, "id keyId", "Revokes an API key.")
        .told(Revoke, "the API key {keyId} of {id}")
        .warning("Programs that use this key stop working."),
    reads("list_logins", EITHER, "id", "Lists a database's engine logins.").told(List, "the logins of {id}"),
    reads("get_access", EITHER, "id", "Gives a database's access settings.").told(Check, "who can reach {id}"),
    changes("create_login", EITHER, "id", "Creates an engine login, described by further arguments.")
        .told(Create, "a login for {id}"),
    reads("list_passwordless_sessions", DATABASE, "id", "Lists a database's passwordless sessions.")
        .told(List, "the passwordless sessions of {id}"),
    changes(
        "issue_passwordless_binding",
        DATABASE,
        "id",
        "Returns a ticket with which a host enrols, and never a secret. Takes further options.",
    )
    .told(Issue, "a passwordless enrolment ticket for {id}"),
    changes("revoke_passwordless", DATABASE, "id sessionId", "Ends a passwordless session.")
        .told(End, "the passwordless session {sessionId} of {id}")
        .warning("The computer that uses it loses its connection to the database."),
    reads("billing_estimate", NOTHING, "", "Estimates what this month costs.").told(Read, "this month's prorm costs"),
    reads("billing_upcoming", NOTHING, "", "Gives the next invoice.").told(Read, "your next prorm invoice"),
    reads("list_teams", NOTHING, "", "Lists the account's teams.").told(List, "your prorm teams"),
    reads("team_members", NOTHING, "team", "Lists a team's members.").told(List, "the members of the team {team}"),
    changes("invite_member", NOTHING, "team", "Invites a person, named by further arguments, to a team.")
        .told(Invite, "someone to the team {team}"),
    reads("team_projects", NOTHING, "team", "Lists a team's projects.").told(List, "the projects of the team {team}"),
    changes("attach_resource", NOTHING, "", "Attaches a database or store to a team's project.")
        .told(Add, "a resource to a prorm project"),
    reads("list_sessions", NOTHING, "", "Lists the account's sessions.")
        .told(List, "where your prorm account is signed in"),
    changes("revoke_session", NOTHING, "id", "Signs one session out.")
        .told(End, "the prorm sign-in {id}")
        .warning("Whoever uses it is signed out, even if that is you or Keylend."),
    changes("lockdown", NOTHING, "", "Locks the account down, in an emergency.")
        .told(Start, "a lockdown of your prorm account")
        .warning("This is prorm's emergency stop, and may lock you and Keylend out too."),
    reads("list_devices", NOTHING, "", "Lists the account's devices.").told(List, "your prorm devices"),
    changes("revoke_device", NOTHING, "id", "Revokes a device.")
        .told(Revoke, "the prorm device {id}")
        .warning("That device can no longer use your account."),
    reads("list_access_rules", NOTHING, "", "Lists the account's access rules.").told(List, "your prorm access rules"),
    changes("add_access_rule", NOTHING, "", "Adds an access rule, which always starts in report mode.")
        .told(Add, "a prorm access rule, in report mode"),
];

#[cfg(test)]
mod tests {
    use keylend_policy::Capabilities;
    use keylend_policy::registry::{ACCOUNT, Scope};

    use super::*;

    #[test]
    fn it_agrees_with_the_registry() {
        let offered: Vec<_> = ACCOUNT.iter().filter(|rules| rules.needs.overlaps(Capabilities::SESSION)).collect();
        assert_eq!((ACCOUNT.len(), offered.len(), ALL.len()), (48, 44, 44));
        for rules in offered {
            let tool = Documented::of(rules.suffix).unwrap();
            assert_eq!(tool.warning.is_some(), rules.destructive, "{}", tool.suffix);
            assert_eq!(tool.acts_on.is_empty(), rules.scope != Scope::OneResource, "{}", tool.suffix);
            assert!(!(rules.destructive && rules.needs.overlaps(Capabilities::NON_DESTRUCTIVE)), "{}", tool.suffix);
        }
    }
}
