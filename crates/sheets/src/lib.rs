//! Spreadsheets as people really save them. A sheet is read twice: once to survey its header and types, and once for
//! its values. A CSV or TSV file can also be changed, a row at a time.

mod ahead;
mod asides;
mod book;
mod date;
mod error;
mod header;
mod labels;
mod layout;
mod names;
mod number;
mod packed;
mod row;
mod survey;
mod tally;
mod text;
mod time;
mod value;
mod values;
mod workbook;

pub use asides::Aside;
pub use book::{Book, EXTENSIONS, Sheet, is_spreadsheet};
pub use error::SheetError;
pub use layout::{Column, Layout, Question, Wish};
pub use names::column_letters;
pub use row::{Cell, Row, tidy};
pub use survey::{Guide, Precedent, Survey, Surveyor};
pub use text::{Dialect, Document, Edit, Hunk, Obstacle, read_whole};
pub use time::time_in_full;
pub use value::{Gap, Value};
pub use values::Values;
