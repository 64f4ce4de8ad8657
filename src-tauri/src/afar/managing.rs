//! Looking after a server from the main window. It calls the server's own tools, so the same rules hold as for them.

use jiff::Timestamp;
use keylend_gate::{Approver, Decision, Prompt, UNANSWERED};
use keylend_klock::{StepUp, Trouble, random_text};
use keylend_owner::{DeviceView, RuleChange, SessionView};
use keylend_policy::text::{capitalised, reveal, shorten};
use keylend_policy::{Capabilities, Capability, Device, Verb};
use keylend_store::{AccessRule, RuleOrder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::Server;

const STEP_UP_REQUIRED: &str = "step_up_required";

/// A list is absent where this person may not see it.
#[derive(Default, Serialize, TS)]
#[ts(export)]
pub struct Oversight {
    /// Why the server will not talk to this computer, where that is a state of affairs and no fault.
    barred: Option<Bar>,
    /// This computer's own.
    session: String,
    capabilities: Vec<Capability>,
    sessions: Option<Vec<SessionView>>,
    devices: Option<Vec<DeviceView>>,
    rules: Option<Vec<AccessRule>>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
enum Bar {
    Revoked,
    LockedDown,
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Errand {
    RevokeSession { id: String },
    RevokeDevice { id: String },
    Lockdown,
    AddRule { rule: RuleOrder },
    ChangeRule { id: String, change: RuleChange },
}

impl Server {
    pub async fn oversee(&self) -> Result<Oversight, Trouble> {
        let barred = |bar| Ok(Oversight { barred: Some(bar), ..Oversight::default() });
        let grant = match self.connection().await?.check_in().await {
            Err(trouble) if trouble.is_final() => return barred(Bar::Revoked),
            Err(trouble) if trouble.has_code("locked_down") => return barred(Bar::LockedDown),
            grant => grant?,
        };
        let held = Capabilities::known(&[grant.caps, grant.dormant].concat());
        let (sessions, devices, rules) = tokio::try_join!(
            self.list(held.contains(Capability::SessionRead), "list_sessions", "sessions"),
            self.list(held.contains(Capability::DeviceRead), "list_devices", "devices"),
            self.list(held.contains(Capability::AccessRuleRead), "list_access_rules", "rules"),
        )?;
        Ok(Oversight { barred: None, session: grant.sid, capabilities: held.into(), sessions, devices, rules })
    }

    /// Asks for a step-up where one is needed. False if a person said no, to that or to the errand.
    pub async fn run(&self, errand: &Errand) -> Result<bool, Trouble> {
        let outcome = match self.attempt(errand).await {
            Err(trouble) if trouble.has_code(STEP_UP_REQUIRED) && !self.step_up().await? => return Ok(false),
            Err(trouble) if trouble.has_code(STEP_UP_REQUIRED) => self.attempt(errand).await,
            outcome => outcome,
        };
        outcome.map(|_| true).or_else(|trouble| if trouble.has_code("declined") { Ok(false) } else { Err(trouble) })
    }

    async fn attempt(&self, errand: &Errand) -> Result<Value, Trouble> {
        match errand {
            Errand::RevokeSession { id } => self.call("revoke_session", json!({"id": id})).await,
            Errand::RevokeDevice { id } => self.call("revoke_device", json!({"id": id})).await,
            Errand::Lockdown => self.call("lockdown", json!({})).await,
            Errand::AddRule { rule } => self.call("add_access_rule", json!(rule)).await,
            Errand::ChangeRule { id, change } => {
                self.connection().await?.post("/klock/rules", &json!({"id": id, "change": change})).await
            }
        }
    }

    async fn list<T: DeserializeOwned>(&self, may: bool, tool: &str, key: &str) -> Result<Option<T>, Trouble> {
        if !may {
            return Ok(None);
        }
        let listed = self.call(tool, json!({})).await?;
        listed.get(key).and_then(|list| T::deserialize(list).ok()).map(Some).ok_or(Trouble::Stranger)
    }

    /// It is repeated for as long as its prompt is up.
    async fn call(&self, tool: &str, mut arguments: Value) -> Result<Value, Trouble> {
        loop {
            let params = json!({"name": format!("keylend_{tool}"), "arguments": arguments});
            let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
            let reply: Value = self.connection().await?.post("/mcp/account", &message).await?;
            let text =
                ["/result/content/0/text", "/error/message"].iter().find_map(|place| reply.pointer(place)?.as_str());
            let text = text.ok_or(Trouble::Stranger)?;
            if reply.pointer("/result/isError") == Some(&Value::Bool(false)) {
                return serde_json::from_str(text).map_err(|_| Trouble::Stranger);
            }
            match (text.split('"').nth(1).filter(|_| text.contains(UNANSWERED)), arguments.as_object_mut()) {
                (Some(ticket), Some(arguments)) => arguments.insert("confirm".into(), ticket.into()),
                _ => return Err(refusal(text)),
            };
        }
    }

    async fn step_up(&self) -> Result<bool, Trouble> {
        let (connection, jti) = (self.connection().await?, random_text()?);
        let minutes = Device::STEP_UP_LASTS.as_mins();
        let prompt = Prompt {
            digest: jti.clone(),
            token_id: String::new(),
            asker: "Keylend".into(),
            question: format!("Confirm that it's you, {}?", self.enrolment.person),
            verb: Verb::Confirm,
            notes: vec![format!(
                "For {minutes} minutes, this computer can then revoke devices, change access rules and ask for a lockdown."
            )],
            samples: Vec::new(),
            record: None,
            listing: None,
            name_to_type: None,
            tool: "None: this is a step-up".into(),
            arguments: Vec::new(),
            unpreviewed: false,
            source: None,
            server: Some(self.enrolment.url.clone()),
        };
        let shown = self.window.show(prompt).await.map_err(|why| Trouble::Other(why.to_string()));
        if shown?.answers.recv().await.is_none_or(|answer| answer.decision == Decision::Decline) {
            return Ok(false);
        }
        let confirmed = StepUp { sid: connection.badge.session.clone(), iat: Timestamp::now().as_second(), jti };
        let checked = connection
            .post("/klock/step-up", &json!({"confirmation": self.approval_key().await?.seal(&confirmed)?}))
            .await?;
        connection.accept(checked).await.map(|_| true)
    }
}

/// A tool's failure starts with its code.
fn refusal(text: &str) -> Trouble {
    let (code, message) = match text.split_once(": ").unwrap_or(("", text)) {
        ("confirmation required", _) => {
            ("", "that needs an approver's answer, and none is connected. Nothing was done.")
        }
        parts => parts,
    };
    Trouble::Refused { code: code.into(), message: capitalised(&reveal(&shorten(message, 500))) }
}
