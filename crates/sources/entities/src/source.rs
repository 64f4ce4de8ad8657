//! The gate's view of the entities.

use std::collections::HashMap;
use std::sync::Arc;

use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_kernel::Value;
use keylend_policy::{Deed, Effect, Intent, Verb};
use keylend_store::{Home, SourceRecord, View};
use parking_lot::Mutex;

use crate::asking::{Course, running, spaced};
use crate::call::Input;
use crate::{Call, Commit, Mount, Refusal, host, refusal, tools};

pub struct Entities(Mounts);

/// Or what to tell the model instead.
type Mounted = Result<Arc<Mount>, String>;

enum Mounts {
    /// Whatever the token names.
    Alone(Arc<Mount>),
    /// By source id, each with the record that it was made from.
    Stored(Home, Mutex<HashMap<String, (SourceRecord, Mounted)>>),
}

pub struct Request {
    mount: Arc<Mount>,
    entity: String,
    deed: Deed,
    action: Action,
}

enum Action {
    Get(String),
    List(Value),
    Events(Value),
    Change(Call),
}

impl Entities {
    pub fn stored(home: &Home) -> Self {
        Self(Mounts::Stored(home.clone(), Mutex::default()))
    }

    pub fn alone(mount: Mount) -> Self {
        Self(Mounts::Alone(mount.into()))
    }

    fn mount_of(&self, tool: &Tool, view: &View) -> Option<Arc<Mount>> {
        self.mounts(view).into_iter().flatten().find(|mount| mount.tools.iter().any(|own| own.name == tool.name))
    }

    fn mounts(&self, view: &View) -> Vec<Mounted> {
        let (home, known) = match &self.0 {
            Mounts::Alone(mount) => return vec![Ok(mount.clone())],
            Mounts::Stored(home, known) => (home, known),
        };
        let mount = |source: &SourceRecord| {
            let (record, mut known) = (source.entities()?, known.lock());
            let mount = match known.get(&source.id) {
                Some((earlier, mount)) if earlier == source => return Some(mount.clone()),
                _ => Mount::new(home.entities_file(), record, Some(source)).map(Arc::new),
            };
            let mount = mount.map_err(|defects| format!("“{}” can't be used. {defects}", source.name));
            known.insert(source.id.clone(), (source.clone(), mount.clone()));
            Some(mount)
        };
        view.sources.iter().filter_map(mount).collect()
    }
}

impl Source for Entities {
    type Request = Request;

    fn tools(&self, view: &View) -> Tools {
        match self.mounts(view).as_slice() {
            [Ok(only)] => only.tools.clone(),
            mounts => mounts.iter().flatten().flat_map(|mount| mount.tools.iter().cloned()).collect(),
        }
    }

    fn notice(&self, view: &View) -> Option<String> {
        self.mounts(view).into_iter().find_map(Result::err)
    }

    fn replaced(&self, tool: &Tool, view: &View) -> Vec<(&'static str, String)> {
        let Some(mount) = tool.confirm_key.and_then(|_| self.mount_of(tool, view)) else { return Vec::new() };
        let arguments = mount.filled.actors().chain(mount.filled.roles()).map(|name| ("arguments", name.into()));
        arguments.chain(["actor", "recorded_at"].map(|name| ("recording", name.into()))).collect()
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
        let dotted = tool.name.split_once('.').or_else(|| tool.alias.as_ref()?.split_once('.'));
        let found = self.mount_of(tool, view).zip(dotted);
        let (mount, (entity, name)) = found.ok_or(keylend_policy::Refusal::NoSuchTool)?;
        let mut input = Value::parse(arguments.as_str()).map_err(|error| Refusal::Input(error.to_string()))?;
        let id = || Input::of(Some(&input), "the input")?.text("id");
        let (deed, action) = match name {
            "get" => id().map(|id| (Deed::new(Verb::Read, mount.named(entity, &id)), Action::Get(id)))?,
            "list" => {
                (Deed::new(Verb::List, format!("{} records{}", spaced(entity), mount.place)), Action::List(input))
            }
            "events" => {
                (Deed::new(Verb::Read, format!("the events of {}", mount.named(entity, &id()?))), Action::Events(input))
            }
            _ => {
                host::blank_recording(&mut input);
                let call = Call::read(entity, name, &input, mount.current.get(entity).map_or(&[], Vec::as_slice))?;
                let record = mount.named(entity, &call.id);
                (
                    if name == "create" { Deed::new(Verb::Create, record) } else { running(name, &record) },
                    Action::Change(call),
                )
            }
        };
        // Whether a change only adds depends on the record, so the preview says, and `run` checks again.
        let effect = if matches!(action, Action::Change(_)) { Effect::Adds } else { Effect::Reads };
        let intent = Intent { needs: None, resource: mount.source_id.clone(), effect };
        Ok(Parsed { intent, deed: deed.clone(), request: Request { mount, entity: entity.into(), deed, action } })
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        tokio::task::spawn_blocking(move || forecast(&call)).await?
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        // Another thread would take longer to wake than one record takes to find.
        if matches!(cleared.call().request().action, Action::Get(_)) {
            return act(&cleared);
        }
        tokio::task::spawn_blocking(move || act(&cleared)).await?
    }

    fn refusal(&self, failure: &Failure) -> Option<Reply> {
        Some(refusal::reply(failure))
    }
}

fn forecast(permitted: &Permitted<Request>) -> Result<Forecast, Failure> {
    let Request { mount, action: Action::Change(call), .. } = permitted.request() else {
        return Ok(Forecast::OnlyAdds);
    };
    Ok(match mount.ledger.read(|books| mount.course(books, call, &permitted.view().token.name, None))? {
        Course::Repeat(commit) => Forecast::NoEffect(repeated(mount, &commit)),
        Course::Free(_) => Forecast::OnlyAdds,
        Course::Ask(step, refused) => Forecast::NeedsApproval(mount.preview(&step, refused)),
    })
}

fn act(cleared: &Cleared<Request>) -> Result<Done, Failure> {
    let Request { mount, entity, deed, action } = cleared.call().request();
    let reply = match action {
        Action::Get(id) => Reply::structured(&mount.ledger.get(entity, id)?),
        Action::List(input) => Reply::structured(
            &mount.ledger.read(|books| books.list(entity, input, &tools::states(&mount.catalog, entity)))?,
        ),
        Action::Events(input) => Reply::structured(&mount.ledger.read(|books| books.events(entity, input))?),
        Action::Change(call) => return change(cleared, call),
    };
    Ok(Done { reply, deed: deed.clone() })
}

/// Decided again under the ledger's lock, so of two racing calls the second finds the first's revision.
fn change(cleared: &Cleared<Request>, call: &Call) -> Result<Done, Failure> {
    let (permitted, mount) = (cleared.call(), &cleared.call().request().mount);
    mount.ledger.write(|books| {
        let course = |approver| mount.course(books, call, &permitted.view().token.name, approver);
        let step = match (course(None)?, cleared.approved_effect()) {
            (Course::Repeat(commit), _) => return Ok(repeated(mount, &commit)),
            (Course::Free(step), None) => step,
            (Course::Ask(step, _), Some(approved)) if step.effect() == approved => {
                match cleared.approver().map(Some).map(course) {
                    // Who would answer was not known when it was previewed.
                    Some(theirs) => {
                        if let Course::Ask(step, _) = theirs? {
                            step
                        } else {
                            return Err(Failure::EffectChanged);
                        }
                    }
                    None => step,
                }
            }
            (Course::Free(_) | Course::Ask(..), _) => return Err(Failure::EffectChanged),
        };
        permitted.still_stands()?;
        let commit = books.save(step.commit)?;
        Ok(Done { reply: Reply::structured(&commit), deed: mount.deed(&commit.decision) })
    })
}

fn repeated(mount: &Mount, commit: &Commit) -> Done {
    let record = mount.named(&commit.decision.entity, &commit.decision.id);
    Done { reply: Reply::structured(commit), deed: Deed::new(Verb::Check, format!("a step already taken on {record}")) }
}
