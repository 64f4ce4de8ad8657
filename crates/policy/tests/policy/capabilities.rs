use keylend_policy::{Capabilities, Capability, CapabilityError, Preset, registry};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{any_capabilities, seeded};

/// The delegated mask, spelled out apart from the code that applies it.
fn is_masked(id: &str) -> bool {
    let singly = "session:manage device:manage billing:manage team:manage-members mcp:clients \
                  device:manage-members session:manage-members";
    singly.split(' ').any(|masked| masked == id)
        || ["access-rule:", "behaviour:", "admin:"].iter().any(|namespace| id.starts_with(namespace))
}

fn ids(capabilities: Capabilities) -> Vec<&'static str> {
    capabilities.iter().map(Capability::id).collect()
}

fn ids_where(keep: impl Fn(&str) -> bool) -> Vec<&'static str> {
    Capability::ALL.iter().map(|capability| capability.id()).filter(|id| keep(id)).collect()
}

fn parse(list: &str) -> Result<Capabilities, CapabilityError> {
    list.parse()
}

fn namespace(id: &str) -> &str {
    id.split_once(':').unwrap().0
}

fn any_word() -> impl Strategy<Value = String> {
    let id = || select(ids_where(|_| true));
    prop_oneof![
        8 => id().prop_map(str::to_owned),
        6 => id().prop_map(|id| format!("{}:*", namespace(id))),
        2 => id().prop_map(|id| format!(" {id}\t")),
        1 => id().prop_map(str::to_uppercase),
        1 => id().prop_map(|id| format!("{id}*")),
        1 => "[a-z*: ]{0,6}",
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_list_parses_to_a_masked_capability(words in prop::collection::vec(any_word(), 0..4)) {
        if let Ok(parsed) = parse(&words.join(",")) {
            prop_assert!(!parsed.is_empty() && !ids(parsed).into_iter().any(is_masked), "{parsed}");
        }
    }

    #[test]
    fn a_set_is_delegated_only_when_none_of_it_is_masked(some in any_capabilities(), others in any_capabilities()) {
        for set in [some, some.without(others), some.iter().filter(|one| !is_masked(one.id())).collect()] {
            let fit = !set.is_empty() && !ids(set).into_iter().any(is_masked);
            prop_assert_eq!(set.delegated().ok(), fit.then_some(set));
            prop_assert_eq!(parse(&set.to_string()).ok(), fit.then_some(set));
        }
    }
}

#[test]
fn everything_outside_the_mask_is_delegable() {
    assert_eq!(ids(Capabilities::DELEGABLE), ids_where(|id| !is_masked(id)));
}

#[test]
fn a_wildcard_stands_for_the_delegable_ids_of_its_namespace() {
    for space in ids_where(|_| true).into_iter().map(namespace) {
        let expected = ids_where(|id| namespace(id) == space && !is_masked(id));
        assert_eq!(parse(&format!("{space}:*")).map(ids).ok(), Some(expected).filter(|ids| !ids.is_empty()), "{space}");
    }
}

#[test]
fn one_bad_id_refuses_the_list_with_its_own_code() {
    for (code, bad) in [
        ("not_delegable", ["session:manage", "mcp:*", "access-rule:*", "behaviour:read"]),
        ("admin_not_delegable", ["admin:users", "admin:dashboard", "admin:*", "admin:anything"]),
        ("unknown_capability", ["data:delete", "DATA:READ", "*", "*:*"]),
    ] {
        for id in bad {
            let message = parse(&format!("data:read,{id}")).unwrap_err().to_string();
            assert!(message.starts_with(&format!("{code}: ")) && message.contains(id), "{message}");
        }
    }
    assert_eq!(parse(" , "), Err(CapabilityError::Empty));
}

#[test]
fn presets_are_those_of_the_design() {
    let docs = "docs:read, catalog:read".to_owned();
    let read = format!("{docs}, account:read, resource:read, data:read");
    let write = format!("{read}, data:write");
    for (name, title, list) in
        [("docs", "Docs only", docs), ("read", "Read my data", read), ("write", "Read and write data", write)]
    {
        let preset: Preset = name.parse().unwrap();
        assert_eq!((preset.title(), preset.capabilities().to_string()), (title, list));
        assert_eq!(Preset::matching(preset.capabilities()), Some(preset));
    }
    assert_eq!(Preset::default(), Preset::Read);
    assert_eq!(Preset::matching(Capabilities::DELEGABLE), None);
}

#[test]
fn the_non_destructive_set_leaves_out_whatever_deletes_or_overwrites() {
    let left_out = "resource:delete key:write session:manage device:manage access:write data:write migration:apply \
                    billing:manage";
    let expected = ids_where(|id| !is_masked(id) && !left_out.split(' ').any(|out| out == id));
    assert_eq!(ids(Capabilities::NON_DESTRUCTIVE), expected);
    for tool in registry::LOCAL.iter().filter(|tool| tool.destructive) {
        assert!(!tool.needs.is_empty() && !tool.needs.overlaps(Capabilities::NON_DESTRUCTIVE), "{}", tool.suffix);
    }
}

#[test]
fn tools_need_what_their_prorm_twins_need() {
    let rules: Vec<_> = registry::LOCAL.iter().map(|tool| (tool.suffix, ids(tool.needs), tool.destructive)).collect();
    let expected = [
        ("whoami", vec![], false),
        ("list_databases", vec!["resource:read"], false),
        ("get_database", vec!["resource:read"], false),
        ("run_query", vec!["data:read", "data:write"], false),
        ("apply_changes", vec!["data:write"], false),
        ("create_database", vec!["resource:provision"], false),
        ("delete_database", vec!["resource:delete"], true),
        ("list_engines", vec!["catalog:read"], false),
        ("update_database", vec!["resource:operate"], false),
        ("backup_database", vec!["resource:operate"], false),
        ("pause_database", vec!["resource:operate"], false),
        ("resume_database", vec!["resource:operate"], false),
        ("list_operations", vec!["resource:read"], false),
        ("get_operation", vec!["resource:read"], false),
    ];
    assert_eq!(rules, expected);
}
