//! What access comes to, in the owner's words.

use keylend_policy::Capability::{
    DataRead, DataWrite, DocsRead, ResourceDelete, ResourceOperate, ResourceProvision, ResourceRead,
};
use keylend_policy::text::{counted, listed, reveal};
use keylend_policy::{Capabilities, Capability, Preset, Shown, Token, TokenKind};
use keylend_store::SourceRecord;

use crate::{Owner, Problem, Resource, Summary, Terms, access, connection};

const SEES_NOTHING: &str = "can't see any of your data.";
const CHANGES_NOTHING: &str = ", but can't change anything";

impl Owner {
    /// Changes nothing.
    pub fn summarise(&self, app_id: Option<&str>, name: &str, terms: &Terms) -> Result<Summary, Problem> {
        let maker = app_id.map(connection::find_app).transpose()?.map_or("whoever runs its AI model", |app| app.reader);
        let name = Some(reveal(name.trim())).filter(|name| !name.is_empty()).unwrap_or_else(|| "The AI app".into());
        let sources = self.state.read(|records| records.sources())?;
        let mut token = access::blank(name.clone(), TokenKind::Pasted);
        access::apply(terms, &sources, &mut token)?;
        let sees_data = token.capabilities.overlaps(Capabilities::of(&[DataRead, DataWrite, ResourceRead]));
        let is_shared = (sees_data && !token.sources.is_empty()) || !documents(&token, &sources).is_empty();
        Ok(Summary {
            access: format!("{name} {}", abilities(&token, &sources)),
            ends_at: token.expires_at(),
            privacy: is_shared.then(|| format!("What {name} reads is sent to {maker}.")),
            limits: format!(
                "Keylend guards only this connection: not {name}'s own built-in tools, \
                 nor any program that can already run commands on this computer."
            ),
        })
    }
}

/// "can read Shop, but can't change anything."
pub(crate) fn abilities(token: &Token, sources: &[SourceRecord]) -> String {
    let sentences = match (main_abilities(token, sources), documents(token, sources)) {
        (sentences, folders) if folders.is_empty() => sentences,
        (sentences, folders) => match sentences.strip_prefix(SEES_NOTHING) {
            Some(rest) => format!("can read the documents in {folders}, and none of your other data.{rest}"),
            None => format!("{sentences} It can also read the documents in {folders}."),
        },
    };
    let reaches_database = sources.iter().any(|source| source.engine().is_some() && token.reaches(&source.id));
    if !(reaches_database && token.capabilities.contains(ResourceOperate)) {
        return sentences;
    }
    let sentences = sentences.replace(CHANGES_NOTHING, "");
    format!("{sentences} It can back up and pause databases, and ask you to let it rename one.")
}

fn documents(token: &Token, sources: &[SourceRecord]) -> String {
    let is_read = |source: &&SourceRecord| source.documents().is_some() && token.reaches(&source.id);
    listed(sources.iter().filter(|_| token.capabilities.contains(DocsRead)).filter(is_read).map(SourceRecord::title))
}

/// "Shop", or "only 2 tables of Shop".
fn part_seen(token: &Token, source: &SourceRecord) -> String {
    let Some(Shown(tables)) = token.shown.get(&source.id) else { return source.title() };
    let (title, count) = (source.title(), counted(tables.len() as u64, "table"));
    match (tables.len(), tables.values().flatten().count()) {
        (0, _) => format!("no tables of {title}"),
        (_, 0) => format!("only {count} of {title}"),
        (all, partial) if all == partial => format!("only some columns of {count} of {title}"),
        (_, partial) => format!("only {count} of {title} ({partial} with columns hidden)"),
    }
}

fn main_abilities(token: &Token, sources: &[SourceRecord]) -> String {
    let reached = || sources.iter().filter(|source| source.documents().is_none() && token.reaches(&source.id));
    let own_entities = if let TokenKind::Child { entities, .. } = &token.kind { entities.as_slice() } else { &[] };
    let own_entities = own_entities.iter().map(|entity| format!("its own {entity} records"));
    let data = match token.lock.as_deref().and_then(Resource::of_lock).filter(|_| reached().next().is_some()) {
        Some(Resource { kind, id }) => format!("the prorm {} “{}”", kind.word(), reveal(&id)),
        None => {
            // Whole ones first, or "only 1 table of Shop and Stock" would seem to be said of both.
            let (in_part, whole): (Vec<_>, Vec<_>) = reached().partition(|source| token.shown.contains_key(&source.id));
            let seen = |source| part_seen(token, source);
            listed(whole.into_iter().map(seen).chain(own_entities).chain(in_part.into_iter().map(seen)))
        }
    };
    // What the sentence below covers, or what tells it nothing of the owner's data.
    let told = Preset::Write.capabilities().with(Capabilities::of(&[ResourceProvision, ResourceDelete]));
    let at_account =
        token.capabilities.without(told).iter().filter(|_| reached().any(|source| source.account().is_some()));
    let more = listed(at_account.map(Capability::explanation));
    if !more.is_empty() {
        let rest = main_abilities(&Token { capabilities: token.capabilities.within(told), ..token.clone() }, sources);
        return format!("{} At prorm it can {more}.", rest.replace(CHANGES_NOTHING, ""));
    }
    let creates = token.capabilities.contains(ResourceProvision) && token.lock.is_none();
    let on_data = |capability| !data.is_empty() && token.capabilities.contains(capability);
    let with_data = match (on_data(DataRead), on_data(DataWrite)) {
        (true, true) => Some(format!("read and add to {data}")),
        (true, false) => Some(format!("read {data}")),
        (false, true) => Some(format!("add to {data}")),
        (false, false) => on_data(ResourceRead).then(|| format!("see the layout of {data}")),
    };
    let can = listed(with_data.into_iter().chain(creates.then(|| "create new databases".to_owned())));
    let asks = match (on_data(DataWrite), on_data(ResourceDelete)) {
        (true, true) => " Changing rows, or deleting rows or a whole database, asks you first.",
        (true, false) => " Changing or deleting asks you first.",
        (false, true) => " It can ask you to let it delete a whole database.",
        (false, false) => "",
    };
    match (can.as_str(), asks) {
        ("", _) => format!("{SEES_NOTHING}{asks}"),
        (_, "") if !creates => format!("can {can}{CHANGES_NOTHING}."),
        _ => format!("can {can}.{asks}"),
    }
}
