//! Folders of Markdown and text files, and Keylend's own manual, to be searched and read.

mod folder;
mod index;
mod manual;
mod page;
mod passages;
mod ranking;
mod shelf;
mod source;
mod watching;
mod words;

pub use folder::EXTENSIONS;
pub use manual::NAME as MANUAL_NAME;
pub use page::{DocumentHit, DocumentPage, DocumentText};
pub use shelf::{Shelf, ShelfError, Watch};
pub use source::Documents;
