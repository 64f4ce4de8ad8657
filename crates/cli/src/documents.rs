//! `keylend source add documents`, `publish` and `unpublish`

use std::path::Path;

use keylend_owner::{DocumentPage, DocumentsView, Owner};
use keylend_policy::text::{counted, reveal};
use serde::Serialize;

use crate::Result;
use crate::output::Output;
use crate::spreadsheets::with_progress;

const MOST_PROBLEMS_TOLD: usize = 20;

pub fn add(
    owner: &Owner,
    folder: &Path,
    name: Option<&str>,
    done: impl Fn(&str) -> &'static str,
    output: Output,
) -> Result {
    #[derive(Serialize)]
    struct Added<'a> {
        #[serde(flatten)]
        source: &'a DocumentsView,
        pages: usize,
        problems: Vec<&'a DocumentPage>,
    }
    let source = with_progress(|watch| owner.add_documents(folder, name, watch))?;
    let pages = with_progress(|watch| owner.document_pages(Some(&source.name), "", watch))?;
    let problems: Vec<_> = pages.iter().filter(|page| page.problem.is_some()).collect();
    let told =
        |page: &&DocumentPage| format!("\n{}: {}", reveal(&page.slug), page.problem.as_deref().unwrap_or_default());
    let (count, told) =
        (counted(pages.len() as u64, "page"), String::from_iter(problems.iter().take(MOST_PROBLEMS_TOLD).map(told)));
    let words = format!("{} “{}”: {count} in {}{told}", done(&source.name), source.name, source.place);
    output.show(&Added { source: &source, pages: pages.len(), problems }, &words)
}

pub fn set_public(owner: &Owner, name: &str, public: bool, output: Output) -> Result {
    owner.set_documents_public(name, public)?;
    let words = match public {
        true => format!("Anyone who can reach `keylend serve` can now read “{name}”, with no token."),
        false => format!("“{name}” now needs a token that was given it."),
    };
    output.show(&serde_json::json!({"name": name, "public": public}), &words)
}

pub fn place(folder: &DocumentsView) -> String {
    let (missing, public) =
        (if folder.missing { " (missing)" } else { "" }, if folder.public { " (public)" } else { "" });
    format!("{}{missing}{public}", folder.place)
}
