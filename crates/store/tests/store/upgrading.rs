use keylend_policy::{Capabilities, Capability, Lifetime, SecretHash, Token, TokenKind, ToolKind};
use keylend_store::{Origin, StoreError, Upkeep};
use rusqlite::Connection;

use crate::{Scratch, day};

#[test]
fn a_released_state_file_opens_with_everything_in_it() {
    let scratch = Scratch::new();
    Connection::open(scratch.home.state_file()).unwrap().execute_batch(include_str!("format-4.sql")).unwrap();
    let kind = TokenKind::App { app: "claude-desktop".into(), config: "/c.json".into() };
    let app = Token {
        capabilities: Capabilities::of(&[Capability::DataRead, Capability::DataWrite]),
        sources: ["shop", "notes", "account"].map(Into::into).into(),
        lock: Some("shop".into()),
        team: Some("team".into()),
        switched_off: ["notes_erase".into()].into(),
        renewed_at: day(1),
        last_used_at: Some(day(2)),
        last_contact_at: Some(day(3)),
        paused: true,
        ..Token::new("app".into(), "Claude".into(), kind, Lifetime::days(7).unwrap(), day(0))
    };

    // The second time, it is already in the new format, and has been written to.
    for _ in 0..2 {
        let checked = scratch.state().write(|records| {
            assert!(records.all_paused()?);
            assert_eq!(records.token("app")?.as_ref(), Some(&app));
            let pasted = records.token_with_secret(SecretHash([0; 32]))?.unwrap();
            assert_eq!((pasted.id.as_str(), pasted.revoked_at), ("pasted", Some(day(1))));

            let sources = records.sources()?;
            let [shop, notes, account] = &sources[..] else { panic!("{sources:?}") };
            assert_eq!(shop.file(), Some(("databases/shop.db".as_ref(), Origin::Sample)));
            assert_eq!((notes.server().unwrap().revision, account.account().unwrap().signed_in_at), (2, day(0)));
            assert!(sources.iter().all(|source| source.upkeep == Upkeep::default()));

            let (pin, loan) = (records.pin_heads("notes")?.remove(0), records.loan_of("app")?.unwrap());
            assert_eq!((pin.listed_name.as_str(), pin.kind), ("notes_erase", ToolKind::Changes));
            assert_eq!((loan.remote_id.as_str(), loan.expires_at), ("remote", day(7)));
            assert_eq!(records.imports()?[0].switched_off, app.switched_off);
            assert!(records.operations()?.is_empty() && records.removals()?.is_empty());

            records.save_token(&pasted)?;
            records.add_source(shop)?;
            Ok::<_, StoreError>(())
        });
        checked.unwrap();
    }
}
