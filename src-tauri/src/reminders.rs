//! A notification before an access ends, once for each ending, with a button that renews it.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use keylend_owner::{AccessView, Owner, Problem};
use keylend_policy::Standing;
use keylend_policy::text::counted;
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Manager};

use crate::backend::Backend;
use crate::changes::Changes;
use crate::main_window;
use crate::notifications::{self, Answer};
use crate::remembered::Remembered;

/// Timers stand still while the computer sleeps, and notifications may not be ready at login.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
const SLACK: Duration = Duration::from_secs(10);

pub fn keep_reminding(app: AppHandle) {
    spawn(async move {
        let mut changes = app.state::<Changes>().subscribe();
        loop {
            let handle = app.clone();
            let wait = app.state::<Backend>().call(move |owner| remind(&handle, owner)).await;
            let since = Timestamp::now();
            let _ = tokio::time::timeout(wait.unwrap_or(LONGEST_WAIT), changes.changed()).await;
            // The computer has slept, so the window's timer for the next ending is late.
            if since.duration_until(Timestamp::now()).unsigned_abs() > LONGEST_WAIT + SLACK {
                app.state::<main_window::Watcher>().announce();
            }
        }
    });
}

/// Returns how long it is until the next is due.
fn remind(app: &AppHandle, owner: &Owner) -> Result<Duration, Problem> {
    let (remembered, now) = (app.state::<Remembered>(), Timestamp::now());
    let accesses = owner.accesses(|token| matches!(token.standing(now), Standing::Live | Standing::Paused))?;
    remembered.with(|told| told.endings.retain(|_, ending| *ending > now));
    let mut wait = LONGEST_WAIT;
    for access in accesses.iter().filter(|access| access.holder.is_changeable()) {
        let notice = SignedDuration::from_hours(if access.terms.days > 1 { 24 } else { 1 });
        let until_due = access.ends_at.duration_since(now) - notice;
        if until_due.is_positive() {
            wait = wait.min(until_due.unsigned_abs());
        } else if remembered.with(|told| told.endings.get(&access.id) != Some(&access.ends_at)) && warn(app, access) {
            remembered.with(|told| told.endings.insert(access.id.clone(), access.ends_at));
        }
    }
    Ok(wait)
}

fn warn(app: &AppHandle, access: &AccessView) -> bool {
    let date = |moment: Timestamp| TimeZone::system().to_datetime(moment).date();
    let day = if date(access.ends_at) == date(Timestamp::now()) { "today" } else { "tomorrow" };
    let when = if access.terms.days > 1 { day } else { "within an hour" };
    let title = format!("{}'s access ends {when}", access.name);
    let body = match access.ends_at < access.expires_at {
        true => "It hasn't been used for six days. Use it or renew it, or do nothing to let it end.".into(),
        false => format!("Renew it for {}, or do nothing to let it end.", days(access)),
    };
    let (app, id) = (app.clone(), access.id.clone());
    notifications::ask(&title, &body, "Renew", move |answer| {
        let renewing = id.clone();
        let renewed = match answer {
            Answer::Button => block_on(app.state::<Backend>().call(move |owner| renew(owner, &renewing))),
            Answer::Click => Ok(None),
        };
        match renewed.inspect_err(|problem| tracing::warn!(%problem, "an access was not renewed")) {
            Ok(Some(access)) => {
                let body = match access.ends_at < access.expires_at {
                    true => format!("It has {} from now, unless it goes unused for 7.", days(&access)),
                    false => format!("It has {} from now.", days(&access)),
                };
                notifications::tell(&format!("{}'s access is renewed", access.name), &body);
            }
            Ok(None) | Err(_) => main_window::show_access(&app, id),
        }
    })
}

/// `None` if prorm would end another token to make room. The access's page asks about that.
fn renew(owner: &Owner, id: &str) -> Result<Option<AccessView>, Problem> {
    let sources = owner.access(id)?.terms.sources;
    let mints = owner.account()?.is_some_and(|account| account.manages_tokens && sources.contains(&account.name));
    if mints && owner.displaced_token(Some(id))?.is_some() {
        return Ok(None);
    }
    owner.renew(id, None).map(Some)
}

fn days(access: &AccessView) -> String {
    counted(access.terms.days.into(), "day")
}
