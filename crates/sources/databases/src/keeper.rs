//! What only the owner may do with a database's contents. No tool leads here.

use keylend_gate::Failure;
use keylend_store::{Home, Receipt, SourceRecord};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::backends::Backends;
use crate::schema::TableKind;
use crate::undo::{self, UndoError};

pub struct Keeper(Backends);

/// A table or view, for ticking what a token may see.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct TableOutline {
    pub name: String,
    /// It shows whatever it was made to, even from tables and columns that are not ticked.
    pub is_view: bool,
    pub columns: Vec<ColumnOutline>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ColumnOutline {
    pub name: String,
    /// It is worked out from other columns, ticked or not.
    pub is_computed: bool,
    /// No row can be added without it.
    pub is_required: bool,
}

impl Keeper {
    pub fn new(home: &Home) -> Self {
        Self(Backends::new(home))
    }

    pub async fn tables(&self, database: &SourceRecord) -> Result<Vec<TableOutline>, Failure> {
        self.0.refresh(database, &CancellationToken::new(), None).await?;
        let schema = self.0.schema(database, &CancellationToken::new()).await?;
        let outlines = schema.listed().map(|table| {
            let columns = table.columns.iter().map(|column| {
                let fills_itself = column.default.is_some() || column.generated || column.numbers_itself;
                ColumnOutline {
                    name: column.name.clone(),
                    is_computed: column.generated,
                    is_required: column.not_null && !fills_itself,
                }
            });
            TableOutline {
                name: table.name.clone(),
                is_view: table.kind != TableKind::Table,
                columns: columns.collect(),
            }
        });
        Ok(outlines.collect())
    }

    /// Finds out what became of any change that was being saved when its process died.
    pub async fn settle(&self, sources: &[SourceRecord]) {
        for database in sources.iter().filter(|source| source.engine().is_some()) {
            undo::settle(&self.0, database, &CancellationToken::new()).await;
        }
    }

    pub async fn undo(&self, sources: &[SourceRecord], receipt: Receipt) -> Result<(), UndoError> {
        undo::undo(&self.0, sources, receipt).await
    }
}
