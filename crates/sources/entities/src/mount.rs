//! A set of definitions, ready to be called: their catalog, their ledger and their tools.

use std::collections::BTreeMap;
use std::path::PathBuf;

use keylend_gate::Tools;
use keylend_kernel::{Catalog, Defects, Definition};
use keylend_store::{EntitiesRecord, Filled, SourceRecord};

use crate::tools::{Describer, dotted_names};
use crate::{Ledger, files};

pub struct Mount {
    /// Absent for definitions that are served alone.
    pub(crate) source_id: Option<String>,
    /// " in Refunds"
    pub(crate) place: String,
    pub(crate) catalog: Catalog,
    /// By entity, the versions in which a record may be created.
    pub(crate) current: BTreeMap<String, Vec<u32>>,
    pub(crate) filled: Filled,
    pub(crate) ledger: Ledger,
    pub(crate) tools: Tools,
}

impl Mount {
    /// Without a source, its tools are listed under their dotted names.
    pub fn new(ledger: PathBuf, record: &EntitiesRecord, source: Option<&SourceRecord>) -> Result<Self, Defects> {
        let mut catalog = files::catalog(&record.files)?;
        let versions =
            |entity: &str| (entity.to_owned(), catalog.versions(entity).map(|found| found.version).collect());
        let current: BTreeMap<String, Vec<u32>> = catalog.entities().map(versions).collect();
        record
            .retired
            .iter()
            .filter_map(|snapshot| Definition::from_snapshot(snapshot))
            .for_each(|old| catalog.add(old));
        let tool = |dotted: String| {
            let (entity, tool) = dotted.split_once('.')?;
            let describer =
                Describer { catalog: &catalog, entity, current: current.get(entity)?, filled: &record.filled };
            let (plain, dotted) = (record.listed_names.get(&dotted)?.clone(), dotted.clone());
            Some(if source.is_some() {
                describer.tool(tool, plain, dotted)
            } else {
                describer.tool(tool, dotted, plain)
            })
        };
        Ok(Self {
            source_id: source.map(|source| source.id.clone()),
            place: source.map(|source| format!(" in {}", source.title())).unwrap_or_default(),
            tools: dotted_names(&catalog).into_iter().filter_map(tool).collect(),
            filled: record.filled.clone(),
            ledger: Ledger::at(ledger),
            catalog,
            current,
        })
    }

    pub fn entities(&self) -> impl Iterator<Item = &str> {
        self.catalog.entities()
    }
}
