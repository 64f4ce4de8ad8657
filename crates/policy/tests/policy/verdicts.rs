use jiff::Timestamp;
use keylend_policy::registry::{self, Scope, ToolRules};
use keylend_policy::{
    Capabilities, Capability, Effect, Intent, Preset, Refusal, Standing, Token, Verdict, decide, is_listed,
};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::{DAY, any_capabilities, at, seeded, token};

const SOURCES: &[&str] = &["shop", "diary"];
const HIDDEN: Verdict = Verdict::Refuse(Refusal::NoSuchTool);

#[derive(Clone, Debug)]
struct Case {
    token: Token,
    tool: ToolRules,
    intent: Intent,
    now: Timestamp,
}

impl Case {
    fn verdict(&self) -> Verdict {
        decide(&self.token, &self.tool, &self.intent, self.now)
    }

    fn is_listed(&self) -> bool {
        is_listed(&self.token, &self.tool)
    }

    fn is_refused(&self) -> bool {
        matches!(self.verdict(), Verdict::Refuse(_))
    }

    fn with(&self, change: impl FnOnce(&mut Token)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.token);
        changed
    }
}

fn any_source() -> impl Strategy<Value = String> {
    select(SOURCES).prop_map(str::to_owned)
}

prop_compose! {
    /// A live token, and any tool but the one that describes the caller.
    fn any_case()(
        withheld in subsequence(Capability::ALL, 0..16),
        sources in subsequence(SOURCES, 1..=2),
        lock in weighted(0.2, any_source()),
        tool in select(registry::LOCAL).prop_filter("acts on data", |tool| tool.scope != Scope::Caller),
        needs in weighted(0.5, select(&[Capability::DataRead, Capability::DataWrite][..])),
        resource in weighted(0.7, any_source()),
        effect in select(&[Effect::Reads, Effect::Adds, Effect::Destroys, Effect::Unknown][..]),
        now in 0..7 * DAY,
    ) -> Case {
        let capabilities = Capabilities::DELEGABLE.without(withheld.into());
        let token = Token { capabilities, sources: sources.into_iter().map(Into::into).collect(), lock, ..token(30) };
        Case { token, tool, intent: Intent { needs, resource, effect }, now: at(now) }
    }
}

/// The case with its token paused, expired, idle and revoked, in that order.
fn endings(case: &Case) -> [Case; 4] {
    [
        case.with(|token| token.paused = true),
        Case { now: at(30 * DAY), ..case.clone() },
        Case { now: at(8 * DAY), ..case.clone() },
        case.with(|token| token.revoke("removed", at(0))),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn narrowing_never_lists_or_allows_more(case in any_case(), taken in any_capabilities(), source in any_source()) {
        for narrower in [
            case.with(|token| token.capabilities = token.capabilities.without(taken)),
            case.with(|token| token.sources.retain(|id| *id != source)),
            case.with(|token| token.lock = token.lock.take().or(Some(source.clone()))),
        ] {
            prop_assert!(case.is_listed() || !narrower.is_listed());
            prop_assert!(narrower.is_refused() || narrower.verdict() == case.verdict());
        }
    }

    #[test]
    fn a_call_asks_exactly_when_it_may_destroy(case in any_case()) {
        let may_destroy = case.tool.destructive || matches!(case.intent.effect, Effect::Destroys | Effect::Unknown);
        let expected = if may_destroy { Verdict::Ask } else { Verdict::Allow };
        prop_assert!(case.is_refused() || case.verdict() == expected);
    }

    #[test]
    fn a_call_passes_only_with_the_capabilities_and_the_source(case in any_case()) {
        let Case { token, tool, intent, .. } = &case;
        let entitled = tool.needs.iter().any(|needed| token.capabilities.contains(needed))
            && intent.needs.is_none_or(|needed| token.capabilities.contains(needed))
            && intent.resource.as_ref().is_none_or(|id| token.sources.contains(id));
        prop_assert!(entitled || case.is_refused());
        prop_assert!(!entitled || token.lock.is_some() || !case.is_refused());
    }

    #[test]
    fn an_ended_token_is_neither_allowed_nor_asked_about(case in any_case()) {
        for ended in endings(&case) {
            prop_assert_ne!(ended.token.standing(ended.now), Standing::Live);
            prop_assert!(ended.is_refused());
        }
    }

    #[test]
    fn only_revocation_empties_the_list(case in any_case()) {
        let listed = case.is_listed();
        prop_assert_eq!(endings(&case).map(|ended| ended.is_listed()), [listed, listed, listed, false]);
    }

    #[test]
    fn a_hidden_tool_is_unknown_whatever_else_is_wrong(case in any_case()) {
        for case in endings(&case).iter().chain([&case]) {
            prop_assert!(case.is_listed() || case.verdict() == HIDDEN);
        }
    }

    #[test]
    fn a_locked_token_finds_no_tool_for_anything_else(case in any_case(), lock in any_source()) {
        prop_assume!(case.tool.scope != Scope::Public);
        let locked = case.with(|token| token.lock = Some(lock.clone()));
        if case.tool.scope == Scope::OneResource && case.intent.resource == Some(lock) {
            prop_assert_eq!(locked.verdict(), case.with(|token| token.lock = None).verdict());
        } else {
            prop_assert_eq!(locked.verdict(), HIDDEN);
        }
    }

    #[test]
    fn no_token_sees_a_step_up_tool(mut case in any_case()) {
        case.tool.step_up = true;
        prop_assert!(!case.is_listed() && case.verdict() == HIDDEN);
    }

    #[test]
    fn every_token_may_ask_who_it_is(case in any_case()) {
        let intent = Intent { needs: None, resource: None, effect: Effect::Reads };
        let case = Case { tool: registry::WHOAMI, intent, ..case }.with(|token| token.capabilities = Capabilities::NONE);
        for case in endings(&case).iter().chain([&case]) {
            prop_assert!(case.is_listed() && case.verdict() == Verdict::Allow);
        }
    }
}

#[test]
fn each_refusal_starts_with_its_code() {
    let token = Token { capabilities: Preset::Read.capabilities(), ..token(30) };
    let intent = Intent { needs: Some(Capability::DataWrite), resource: None, effect: Effect::Adds };
    let case = Case { token, tool: registry::RUN_QUERY, intent, now: at(0) };
    let code = |case: &Case| match case.verdict() {
        Verdict::Refuse(refusal) => refusal.to_string().split(':').next().unwrap().to_owned(),
        passed => panic!("{passed:?}"),
    };
    assert_eq!(code(&case), "capability_missing");
    assert_eq!(
        endings(&case).each_ref().map(code),
        ["session_frozen", "token_expired", "token_expired", "No such tool"]
    );
}
