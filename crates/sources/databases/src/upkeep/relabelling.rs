//! `db_update_database`. A name stands in the owner's questions and a description reaches other AI apps, so it asks.

use keylend_gate::{Done, EffectDigest, Failure, Forecast, Preview, Reply, Sample};
use keylend_policy::{Deed, Verb};
use keylend_store::{Records, SourceRecord, State};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{refusal, require_unpaused};
use crate::library::Relabelling;

struct Plan {
    before: SourceRecord,
    after: SourceRecord,
}

pub(super) fn preview(state: &State, id: &str, change: &Relabelling) -> Result<Forecast, Failure> {
    let plan = state.read(|records| Plan::of(records, id, change))?;
    if plan.before == plan.after {
        let deed = Deed::new(Verb::Change, format!("nothing about {}", plan.before.title()));
        return Ok(Forecast::NoEffect(Done { reply: plan.reply(), deed }));
    }
    Ok(Forecast::NeedsApproval(Preview {
        notes: plan.notes(),
        samples: vec![plan.sample()],
        ..Preview::of(plan.deed(), plan.effect())
    }))
}

pub(super) fn run(
    state: &State,
    id: &str,
    change: &Relabelling,
    approved: Option<EffectDigest>,
) -> Result<Done, Failure> {
    state.write(|records| {
        let plan = Plan::of(records, id, change)?;
        if approved != Some(plan.effect()) {
            return Err(Failure::EffectChanged);
        }
        records.add_source(&plan.after)?;
        Ok(Done { reply: plan.reply(), deed: plan.deed() })
    })
}

impl Plan {
    fn of(records: &Records<'_>, id: &str, change: &Relabelling) -> Result<Self, Failure> {
        let (before, after) = change.plan(records, id).map_err(refusal)?;
        require_unpaused(&before)?;
        Ok(Self { before, after })
    }

    fn renames(&self) -> bool {
        self.before.name != self.after.name
    }

    fn describes(&self) -> bool {
        self.before.upkeep.description != self.after.upkeep.description
    }

    fn deed(&self) -> Deed {
        let (title, name) = (self.before.title(), &self.after.name);
        let object = match (self.renames(), self.describes()) {
            (true, true) => format!("the name of {title} to “{name}”, and its description"),
            (true, false) => format!("the name of {title} to “{name}”"),
            (false, _) => format!("the description of {title}"),
        };
        Deed::new(Verb::Change, object)
    }

    fn notes(&self) -> Vec<String> {
        let renamed = "Every AI app will have to use the new name, and Keylend's questions will show it.";
        // A sample's cells are cut short, and all of this has to be seen.
        let described = self.after.upkeep.description.as_ref().filter(|_| self.describes());
        let described = described.map(|text| format!("Every AI app that reaches it will read this: “{text}”"));
        let notes = [self.renames().then(|| renamed.into()), described, Some("Its data stays as it is.".into())];
        notes.into_iter().flatten().collect()
    }

    fn sample(&self) -> Sample {
        Sample {
            caption: "The database".into(),
            columns: vec!["Name".into(), "Description".into()],
            rows: vec![labels(&self.before)],
            after: vec![labels(&self.after)],
            ..Sample::default()
        }
    }

    fn effect(&self) -> EffectDigest {
        let change = json!([self.before.id, labels(&self.before), labels(&self.after)]);
        EffectDigest(Sha256::digest(change.to_string()).into())
    }

    fn reply(&self) -> Reply {
        let SourceRecord { name, upkeep, .. } = &self.after;
        Reply::text(
            &json!({"id": name, "engine": crate::lens::engine(&self.after), "description": upkeep.description})
                .to_string(),
        )
    }
}

fn labels(database: &SourceRecord) -> Vec<Option<String>> {
    vec![Some(database.name.clone()), Some(database.upkeep.description.clone().unwrap_or_default())]
}
