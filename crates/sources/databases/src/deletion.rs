//! What deleting a whole database comes to.

use std::path::Path;

use keylend_gate::{EffectDigest, Failure, Preview, Sample};
use keylend_policy::text::{counted, grouped};
use keylend_policy::{Deed, Verb};
use keylend_store::{Engine, Password, SourceRecord};
use sea_query::{Asterisk, Expr, ExprTrait, SelectStatement};
use sha2::{Digest, Sha256};

use crate::budget::Budget;
use crate::cell::Cell;
use crate::library;
use crate::schema::TableKind;
use crate::sqlite::Session;
use crate::statement::Statement;
use crate::undo::DAYS_KEPT;

pub(crate) fn preview(database: &SourceRecord, path: &Path, budget: &Budget) -> Result<Preview, Failure> {
    let title = database.title();
    let (deed, fate, counts) = if library::is_our_file(database) {
        let deed = Deed::new(Verb::Delete, format!("the whole database {title}"));
        (deed, "Its file is moved to Keylend's bin.", rows_by_table(path, budget)?)
    } else {
        let fate = match database.hosted() {
            Some(_) => "Nothing on its server changes. You can add it again.",
            None => "Your file stays where it is, unchanged. You can add it again.",
        };
        (Deed::new(Verb::Remove, format!("the database {title} from Keylend")), fate, Vec::new())
    };
    let undoing = match database.hosted().map(|hosted| &hosted.password) {
        Some(Password::Keychain { .. }) => "Keylend can't undo this: it forgets the password.".into(),
        _ => format!("You can undo this from History for {DAYS_KEPT} days."),
    };
    let effect = EffectDigest(Sha256::digest(format!("{:?}", (&database.id, &counts))).into());
    let (caption, columns) = (counted(counts.len() as u64, "table"), vec!["Table".into(), "Rows".into()]);
    let contents = Sample { caption, columns, rows: counts, ..Sample::default() };
    Ok(Preview {
        notes: vec!["Every AI app loses access to it.".into(), fate.into(), undoing],
        samples: Some(contents).filter(|contents| !contents.rows.is_empty()).into_iter().collect(),
        name_to_type: Some(database.name.clone()),
        ..Preview::of(deed, effect)
    })
}

fn rows_by_table(path: &Path, budget: &Budget) -> Result<Vec<Vec<Option<String>>>, Failure> {
    Session::read_only(path)?.read(budget, |session, schema| {
        let mut counts = Vec::new();
        for table in schema.tables.iter().filter(|table| table.kind == TableKind::Table) {
            let mut count = SelectStatement::new();
            count.expr(Expr::col(Asterisk).count()).from(table.reference());
            session.run(&Statement::of(Engine::Sqlite, &count), &mut |row| {
                if let [Cell::Integer(rows)] = row {
                    counts.push(vec![Some(table.name.clone()), Some(grouped(rows.unsigned_abs()))]);
                }
                Ok(())
            })?;
        }
        Ok(counts)
    })
}
