//! Comparing what a server offers with what its owner accepted.

use std::collections::HashMap;

use keylend_policy::text::is_portable;
use keylend_store::{Namer, Pin, PinHead, Pinned, Records, ServerRecord, SourceKind, SourceRecord, StoreError};

use crate::definition;
use crate::offers::Offered;

/// A server may offer less to an AI app that can do less, so only the owner's own look shows that something has gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    Gate,
    Owner,
}

/// Whatever is new or changed becomes a proposal, and is withheld.
pub(crate) fn compare(mut pins: Vec<Pin>, offers: &[Offered], look: Look, namer: &mut Namer<'_>) -> Vec<Pin> {
    let mut unpinned: HashMap<(Pinned, &str), &Offered> = offers.iter().map(|it| ((it.offer, &*it.name), it)).collect();
    pins.retain_mut(|pin| {
        let key = unpinned.get(&(pin.head.offer, &*pin.head.name)).map(|&it| (it.offer, &*it.name));
        match key.and_then(|key| unpinned.remove(&key)) {
            Some(offered) if pin.head.digest == Some(offered.digest) => settle(pin),
            Some(offered) => (pin.proposed, pin.head.listed) = (Some(offered.definition.clone()), None),
            // Its pin stays, so that it would come back with the kind that the owner gave it.
            None if look == Look::Owner => (pin.proposed, pin.head.listed) = (None, None),
            None => {}
        }
        pin.accepted.is_some() || key.is_some()
    });

    let new = offers.iter().filter(|it| unpinned.contains_key(&(it.offer, &*it.name)));
    let mut new: Vec<Pin> = new.map(proposal).collect();
    // A name that needs no mending has the first claim on its own spelling.
    for is_turn in [true, false] {
        for Pin { head, .. } in new.iter_mut().filter(|pin| pin.head.name.chars().all(is_portable) == is_turn) {
            head.listed_name = namer.name(head.offer, &head.name);
        }
    }
    pins.append(&mut new);
    pins
}

/// The kind that accepting its proposal gives it. A change can make a tool stricter, but never looser.
pub(crate) fn proposed_kind(pin: &Pin) -> keylend_policy::ToolKind {
    let claimed = pin.proposed.as_deref().map_or(pin.head.kind, |it| definition::claimed_kind(pin.head.offer, it));
    if pin.accepted.is_some() { claimed.max(pin.head.kind) } else { claimed }
}

pub(crate) fn accept(pin: &mut Pin) {
    pin.head.kind = proposed_kind(pin);
    if let Some(proposed) = pin.proposed.take() {
        (pin.head.digest, pin.accepted) = (Some(definition::digest(&proposed)), Some(proposed));
        settle(pin);
    }
}

fn settle(pin: &mut Pin) {
    pin.proposed = None;
    if let (Some(accepted), None) = (&pin.accepted, &pin.head.listed) {
        definition::list(&mut pin.head, accepted);
    }
}

fn proposal(Offered { offer, name, definition, .. }: &Offered) -> Pin {
    let (offer, name, kind) = (*offer, name.clone(), definition::claimed_kind(*offer, definition));
    let head = PinHead { offer, name, listed_name: String::new(), kind, digest: None, listed: None, confirm_key: None };
    Pin { head, accepted: None, proposed: Some(definition.clone()) }
}

/// Changes a server's record and its pins together. Returns `None` if the server has been removed.
pub(crate) fn update<T, E: From<StoreError>>(
    records: &Records<'_>,
    source_id: &str,
    change: impl FnOnce(&mut ServerRecord, &mut Vec<Pin>) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let source = records.sources()?.into_iter().find(|source| source.id == source_id);
    let Some(SourceRecord { id, name, kind: SourceKind::Server(mut server), upkeep }) = source else { return Ok(None) };
    let before = records.pins(source_id)?;
    let (mut pins, record_before) = (before.clone(), server.clone());
    let value = change(&mut server, &mut pins)?;
    if pins != before || server != record_before {
        server.revision += 1;
        records.replace_pins(source_id, &pins)?;
        records.add_source(&SourceRecord { id, name, kind: SourceKind::Server(server), upkeep })?;
    }
    Ok(Some(value))
}

/// [`compare`], with names that no other server has.
pub(crate) fn compare_stored(
    records: &Records<'_>,
    (source_id, prefix): (&str, &str),
    pins: &mut Vec<Pin>,
    offers: &[Offered],
    look: Look,
) -> Result<(), StoreError> {
    let own = pins.iter().map(|pin| (pin.head.offer, pin.head.listed_name.clone()));
    let mut namer = Namer::new(prefix, records.names_listed_elsewhere(source_id)?.into_iter().chain(own));
    *pins = compare(std::mem::take(pins), offers, look, &mut namer);
    Ok(())
}
