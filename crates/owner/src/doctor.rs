//! "Something's wrong?": checks each link from an AI app's settings to the data, and says what would mend it.

use std::env;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use keylend_policy::text::{capitalised, counted, reveal};
use keylend_policy::{Standing, TokenKind};
use keylend_store::{Activity, Home, SourceKind, SourceRecord};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::connection::find_app;
use crate::{AccessView, EntryState, Holder, Owner, Problem, online};

/// For all sources together, since they are tried side by side.
const PATIENCE: Duration = Duration::from_secs(35);

/// What `keylend doctor --json` prints.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Diagnosis {
    pub ok: bool,
    /// Keylend itself, then each AI app, then each source.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Finding {
    /// "Keylend", "Claude Desktop" or "Shop"
    pub subject: String,
    pub ok: bool,
    /// A sentence or two. Where there is no `fix`, it says what to do.
    pub detail: String,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Fix {
    ResumeAll,
    Connect,
    /// Take out an entry that was left behind.
    Disconnect {
        id: String,
    },
    /// Each of these four names an access.
    Resume {
        id: String,
    },
    Renew {
        id: String,
    },
    Repair {
        id: String,
        app: String,
    },
    /// Choose data for it.
    Edit {
        id: String,
    },
    ResumeDatabase {
        name: String,
    },
    /// Look at a server's changed tools.
    Review {
        name: String,
    },
    /// Load its entity definitions again.
    Reload {
        name: String,
    },
    /// Its own page has what it takes: a new password, a sign-in, or removing it.
    OpenSource {
        name: String,
    },
    ShowFile {
        path: String,
    },
}

type Verdict = Result<String, (String, Option<Fix>)>;

fn finding(subject: &str, verdict: Verdict) -> Finding {
    let (ok, (detail, fix)) = (verdict.is_ok(), verdict.map_or_else(|trouble| trouble, |detail| (detail, None)));
    Finding { subject: capitalised(subject), ok, detail: reveal(&detail), fix }
}

fn trouble(detail: impl ToString, fix: Fix) -> Verdict {
    Err((detail.to_string(), Some(fix)))
}

fn unusable(problem: Problem) -> (String, Option<Fix>) {
    let fix = match &problem {
        Problem::State { path, .. } | Problem::Config { path, .. } => {
            Some(Fix::ShowFile { path: path.to_string_lossy().into() })
        }
        _ => None,
    };
    (problem.to_string(), fix)
}

impl Owner {
    /// Works even when the state can't be opened. It mends nothing, but notes a server's changed tools as any start does.
    /// `program` is `keylend`.
    pub fn diagnose(home: &Home, program: &std::path::Path) -> Diagnosis {
        let desktop = program.with_file_name(format!("keylend-desktop{}", env::consts::EXE_SUFFIX));
        let window = match (desktop.is_file(), keylend_approvals::has_display(home)) {
            (true, true) => Ok("It can ask you before anything is destroyed.".into()),
            (true, false) => {
                Err(("It can't ask you anything, so changes are refused. Open the Keylend app once.".into(), None))
            }
            (false, _) => Err((
                format!("{} is missing, so it can't ask you anything. Install Keylend again.", desktop.display()),
                None,
            )),
        };
        let history = Activity::open(home)
            .and_then(|activity| activity.page(None, 100, None))
            .map(|_| "History is in order.".into())
            .map_err(|error| unusable(error.into()));
        let mut findings = vec![finding("Keylend", history), finding("Keylend", window)];
        match Self::open(home.clone(), program.into()).and_then(Self::examine) {
            Ok(rest) => findings.extend(rest),
            Err(problem) => findings.insert(0, finding("Keylend", Err(unusable(problem)))),
        }
        Diagnosis { ok: findings.iter().all(|finding| finding.ok), findings }
    }

    fn examine(self) -> Result<Vec<Finding>, Problem> {
        let (owner, mut findings) = (std::sync::Arc::new(self), Vec::new());
        let sources = owner.state.read(|records| records.sources())?;
        let accesses = owner.accesses(|token| token.revoked_at.is_none())?;
        let is_paused = owner.is_all_paused()?;
        findings.extend(is_paused.then(|| finding("Keylend", trouble("Every AI app is paused.", Fix::ResumeAll))));
        findings
            .extend(accesses.is_empty().then(|| finding("Keylend", trouble("No AI app is connected.", Fix::Connect))));
        for gone in owner.accesses(|token| token.revoked_at.is_some() && matches!(token.kind, TokenKind::App { .. }))? {
            if matches!(gone.holder, Holder::App { entry: EntryState::Present | EntryState::Moved { .. }, .. }) {
                let left =
                    "Its access was removed, but Keylend is still in its settings. Quit it, then take Keylend out.";
                findings.push(finding(&gone.name, trouble(left, Fix::Disconnect { id: gone.id })));
            }
        }

        let tried = sources.iter().map(|source| {
            let (owner, source, (done, outcome)) = (owner.clone(), source.clone(), mpsc::channel());
            let _ = std::thread::Builder::new().spawn(move || done.send(owner.try_source(&source)));
            outcome
        });
        let (tried, deadline): (Vec<_>, _) = (tried.collect(), Instant::now() + PATIENCE);
        for access in accesses.iter().filter(|access| access.holder.is_changeable()) {
            findings
                .extend(owner.try_access(access, is_paused).into_iter().map(|verdict| finding(&access.name, verdict)));
        }
        for (source, outcome) in sources.iter().zip(tried) {
            let silence = |_| {
                trouble(
                    format!("It didn't answer within {} seconds.", PATIENCE.as_secs()),
                    Fix::OpenSource { name: source.name.clone() },
                )
            };
            findings.push(finding(
                &source.title(),
                outcome.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or_else(silence),
            ));
        }
        Ok(findings)
    }

    fn try_access(&self, access: &AccessView, is_all_paused: bool) -> Vec<Verdict> {
        let id = access.id.clone();
        let standing = match access.standing {
            Standing::Paused => trouble("Its access is paused.", Fix::Resume { id }),
            Standing::Idle => trouble("Its access ended after 7 days without use.", Fix::Renew { id }),
            Standing::Expired | Standing::Revoked => trouble("Its access has ended.", Fix::Renew { id }),
            Standing::Live if access.account_ended => {
                trouble("Its access to your prorm account has ended.", Fix::Renew { id })
            }
            Standing::Live
                if access.terms.sources.is_empty() && access.preset != Some(keylend_policy::Preset::Docs) =>
            {
                trouble("It has been given no data.", Fix::Edit { id })
            }
            Standing::Live => {
                let extras =
                    access.extras.iter().map(|extra| format!(" As an exception, for up to an hour: {}.", extra.allows));
                Ok(format!("Its access is in force. {}{}", access.summary, String::from_iter(extras)))
            }
        };
        let Holder::App { app, config_path, entry } = &access.holder else { return vec![standing] };
        let repair = |detail: &str| trouble(detail, Fix::Repair { id: access.id.clone(), app: app.clone() });
        let settings = match entry {
            EntryState::Present => Ok("Keylend is in its settings.".into()),
            EntryState::Missing => repair("Keylend is missing from its settings."),
            EntryState::Changed => repair("Keylend's command in its settings has been changed."),
            EntryState::Moved { .. } => repair("Its settings name a place where Keylend no longer is."),
            EntryState::SwitchedOff => {
                Err((format!("Keylend is switched off in {}. Switch it on there.", access.name), None))
            }
            EntryState::Unreadable { message } => {
                trouble(message, Fix::ShowFile { path: config_path.to_string_lossy().into() })
            }
        };
        let mut verdicts = vec![standing, settings];
        if verdicts.iter().all(Result::is_ok) && !is_all_paused {
            let tools = self
                .entry(&["--client", &access.id])
                .and_then(|entry| online(async { crate::check::tools_through(&entry).await.map_err(Problem::failed) }));
            verdicts.push(
                tools
                    .map(|tools| format!("That command starts, and offers {}.", counted(tools.len() as u64, "tool")))
                    .map_err(unusable),
            );
            let to_reload = find_app(app).map_or("", |app| app.to_reload);
            let silence = || (format!("It has not reached Keylend yet. {to_reload}"), None);
            verdicts.push(access.last_contact_at.map(|_| "It has reached Keylend.".into()).ok_or_else(silence));
        }
        verdicts
    }

    fn try_source(&self, source: &SourceRecord) -> Verdict {
        let name = source.name.clone();
        let failed = |problem: Problem| (problem.to_string(), Some(Fix::OpenSource { name: source.name.clone() }));
        match &source.kind {
            _ if source.upkeep.paused_by.is_some() => trouble("It is paused.", Fix::ResumeDatabase { name }),
            SourceKind::Sqlite { .. } | SourceKind::Hosted(_) | SourceKind::Spreadsheet(_) => {
                Ok(format!("It opens, and has {}.", counted(self.tables(&name).map_err(failed)?.len() as u64, "table")))
            }
            SourceKind::Server(_) => match self.check_server(&name).map_err(failed)?.withheld.len() as u64 {
                0 => Ok("It starts and answers.".into()),
                changes => trouble(
                    format!("It has {} for you to look at before any AI app gets them.", counted(changes, "change")),
                    Fix::Review { name },
                ),
            },
            SourceKind::Prorm(_) => {
                let held = online(async { keylend_prorm::Account::stored(&source.id).await?.capabilities().await });
                held.map(|_| "You are signed in.".into()).map_err(failed)
            }
            SourceKind::Entities(record) => match self.entity_views(&name).map_err(unusable)? {
                _ if keylend_entities::files::is_outdated(record) => {
                    trouble("Its definition has been edited, and the earlier one still applies.", Fix::Reload { name })
                }
                _ => Ok("Its definitions and records open.".into()),
            },
            SourceKind::Documents { .. } => Ok(format!(
                "It has {}.",
                counted(self.document_pages(Some(&name), "", &|_| true).map_err(failed)?.len() as u64, "page")
            )),
        }
    }
}
