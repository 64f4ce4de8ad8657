//! Who may reach `keylend serve` at all: lockdown, and access rules.

use std::net::IpAddr;

use ipnet::IpNet;
use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use keylend_policy::text::{reveal, shorten};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{json_at, to_json};
use crate::{Records, StoreError, new_id};

const MOST_RULES: usize = 100;

/// A rule, as somebody asks for it. It needs a range, hours or both.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export)]
pub struct RuleOrder {
    pub range: Option<String>,
    /// "08:00-18:00"
    pub hours: Option<String>,
    /// The server's own, unless one is named.
    pub time_zone: Option<String>,
}

/// It lets in requests from its range during its hours.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AccessRule {
    pub id: String,
    #[ts(as = "Option<String>")]
    pub range: Option<IpNet>,
    /// From the first until the second, which may be on the next day.
    #[ts(as = "Option<(String, String)>")]
    pub hours: Option<(Time, Time)>,
    pub time_zone: String,
    pub mode: RuleMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum RuleMode {
    /// It changes nothing, but History says what it would have kept out.
    Report,
    Enforce,
}

#[derive(Debug)]
pub struct Guard {
    pub is_locked_down: bool,
    pub rules: Vec<AccessRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Admitted,
    /// Let in, but only because no rule is enforced.
    Reported,
    Refused,
}

impl RuleOrder {
    /// Every rule starts in report mode.
    pub fn rule(&self) -> Result<AccessRule, String> {
        let given =
            |text: &Option<String>| text.clone().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let wrong = |text: &str, why| format!("“{}” is not {why}.", reveal(&shorten(text, 60)));
        let range = given(&self.range).map(|text| {
            let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            range.map(|range| range.trunc()).map_err(|_| wrong(&text, "an address or a range, like 192.168.1.0/24"))
        });
        let hours = given(&self.hours).map(|text| {
            let time = |text: &str| Time::strptime("%H:%M", text.trim().replace("24:00", "0:00")).ok();
            let span = text.split_once(['-', '–']).and_then(|(from, until)| time(from).zip(time(until)));
            span.filter(|(from, until)| from != until || text.ends_with("24:00"))
                .ok_or_else(|| wrong(&text, "a span of hours, like 08:00-18:00"))
        });
        let zone = given(&self.time_zone).map_or_else(
            || Ok(TimeZone::system()),
            |name| TimeZone::get(&name).map_err(|_| wrong(&name, "a time zone, like Europe/Berlin")),
        );
        let time_zone = zone?.iana_name().unwrap_or("UTC").to_owned();
        match (range.transpose()?, hours.transpose()?) {
            (None, None) => Err("A rule needs a range of addresses, a span of hours, or both.".into()),
            (range, hours) => Ok(AccessRule { id: new_id(), range, hours, time_zone, mode: RuleMode::Report }),
        }
    }
}

impl AccessRule {
    /// "from 10.0.0.0/8 between 08:00 and 18:00 (Europe/Berlin)"
    pub fn words(&self) -> String {
        let clock = |time: Time| time.strftime("%H:%M").to_string();
        let hours = self
            .hours
            .map(|(from, until)| format!("between {} and {} ({})", clock(from), clock(until), self.time_zone));
        Vec::from_iter(self.range.map(|range| format!("from {range}")).into_iter().chain(hours)).join(" ")
    }

    fn admits(&self, address: IpAddr, now: Timestamp) -> bool {
        let is_open = |(from, until): (Time, Time)| {
            let time = TimeZone::get(&self.time_zone).map(|zone| zone.to_datetime(now).time());
            time.is_ok_and(
                |time| if from < until { (from..until).contains(&time) } else { !(until..from).contains(&time) },
            )
        };
        self.range.is_none_or(|range| range.contains(&address)) && self.hours.is_none_or(is_open)
    }
}

impl Guard {
    /// Once any rule is enforced, a request has to fit one that is.
    pub fn admission(&self, address: IpAddr, now: Timestamp) -> Admission {
        let is_enforcing = self.rules.iter().any(|rule| rule.mode == RuleMode::Enforce);
        let mut deciding = self.rules.iter().filter(|rule| rule.mode == RuleMode::Enforce || !is_enforcing);
        match (self.rules.is_empty() || deciding.any(|rule| rule.admits(address, now)), is_enforcing) {
            (true, _) => Admission::Admitted,
            (false, false) => Admission::Reported,
            (false, true) => Admission::Refused,
        }
    }

    pub fn require_room(&self) -> Result<(), String> {
        (self.rules.len() < MOST_RULES)
            .then_some(())
            .ok_or(format!("There are {MOST_RULES} rules already. Remove one first."))
    }
}

impl Records<'_> {
    pub fn guard(&self) -> Result<Guard, StoreError> {
        let rules = self.query("SELECT record FROM access_rules ORDER BY rowid", [], |row| json_at(row, "record"))?;
        Ok(Guard { is_locked_down: self.is_locked_down()?, rules })
    }

    pub(crate) fn is_locked_down(&self) -> Result<bool, StoreError> {
        Ok(self.query("SELECT locked_down FROM settings", [], |row| row.get(0))?.pop().unwrap_or(true))
    }

    pub fn set_locked_down(&self, is_locked_down: bool) -> Result<(), StoreError> {
        self.execute("UPDATE settings SET locked_down = ?", [is_locked_down])
    }

    pub fn save_rule(&self, rule: &AccessRule) -> Result<(), StoreError> {
        let sql = "INSERT INTO access_rules VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET record = ?2";
        self.execute(sql, [&rule.id, &self.checked(to_json(rule))?])
    }

    pub fn remove_rule(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM access_rules WHERE id = ?", [id])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(range: &str, hours: &str, mode: RuleMode) -> AccessRule {
        let order =
            RuleOrder { range: Some(range.into()), hours: Some(hours.into()), time_zone: Some("Asia/Tokyo".into()) };
        AccessRule { mode, ..order.rule().unwrap() }
    }

    fn admission(rules: &[AccessRule], address: &str, tokyo: &str) -> Admission {
        let now = format!("2027-01-08T{tokyo}+09:00").parse().unwrap();
        Guard { is_locked_down: false, rules: rules.into() }.admission(address.parse().unwrap(), now)
    }

    #[test]
    fn hours_are_those_of_the_rules_zone_and_may_cross_midnight() {
        let night = [rule("", "22:00-6:00", RuleMode::Enforce)];
        for (time, expected) in [("22:00", true), ("05:59", true), ("06:00", false), ("21:59", false)] {
            assert_eq!(admission(&night, "10.0.0.1", time) == Admission::Admitted, expected, "{time}");
        }
    }

    #[test]
    fn a_rule_in_report_mode_neither_shuts_out_nor_lets_in() {
        let rules = [rule("10.0.0.7/8", "", RuleMode::Report), rule("192.168.1.5", "", RuleMode::Enforce)];
        assert_eq!(admission(&rules[..1], "172.16.0.1", "12:00"), Admission::Reported);
        assert_eq!(admission(&rules[..1], "10.9.9.9", "12:00"), Admission::Admitted);
        assert_eq!(admission(&rules, "10.9.9.9", "12:00"), Admission::Refused);
        assert_eq!(admission(&rules, "192.168.1.5", "12:00"), Admission::Admitted);
    }
}
