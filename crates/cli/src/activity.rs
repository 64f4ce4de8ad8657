//! `keylend activity`

use keylend_owner::Owner;

use crate::Result;
use crate::output::{Output, local_time, table};

pub fn run(owner: &Owner, limit: u32, before: Option<i64>, client: Option<&str>, output: Output) -> Result {
    let items = owner.history(before, limit, client)?;
    let rows = items.iter().map(|item| [local_time(item.at), item.sentence.clone()]);
    output.show(&items, &table(["WHEN", "WHAT"], rows, "Nothing has happened yet."))
}
