//! Resources keep their URIs, unless two servers use the same scheme. The later one's are then marked with its name.

use keylend_wire::{Members, array, quoted};

/// A list's method, its key, and the member of each item that is a URI.
pub(crate) const LISTS: [(&str, &str, &str); 2] =
    [("resources/list", "resources", "uri"), ("resources/templates/list", "resourceTemplates", "uriTemplate")];
pub(crate) const MOST_SCHEMES: usize = 50;
/// The members of a result below which URIs stand.
const HOLDERS: [&str; 6] = ["content", "contents", "messages", "resource", "resources", "resourceTemplates"];
const DEEPEST: usize = 3;

pub(crate) fn scheme(uri: &str) -> Option<String> {
    Some(uri.split_once(':')?.0.to_ascii_lowercase()).filter(|scheme| scheme.len() <= 64)
}

/// How one server's resources are known to the AI app.
#[derive(Default)]
pub(crate) struct Naming {
    /// "keylend://files/"
    pub mark: String,
    /// Those of its schemes that an earlier server has too.
    pub contested: Vec<String>,
}

impl Naming {
    /// `None` if it stays as it is.
    pub fn outward(&self, uri: &str) -> Option<String> {
        self.contested.contains(&scheme(uri)?).then(|| format!("{}{uri}", self.mark))
    }

    pub fn mark_all(&self, result: &mut Members<'_>) {
        if !self.contested.is_empty() {
            self.mark_within(result, 0);
        }
    }

    fn mark_within(&self, object: &mut Members<'_>, depth: usize) {
        for key in ["uri", "uriTemplate"] {
            if let Some(marked) = object.text(key).and_then(|uri| self.outward(&uri)) {
                object.set(key, quoted(&marked));
            }
        }
        let marked = |json: &str| match Members::of(json) {
            Some(mut inner) => {
                self.mark_within(&mut inner, depth + 1);
                inner.json()
            }
            None => json.to_owned(),
        };
        for key in HOLDERS.into_iter().filter(|_| depth < DEEPEST) {
            let items = object.items(key).map(|items| array(items.into_iter().map(marked)));
            if let Some(json) = items.or_else(|| object.get(key).map(marked)) {
                object.set(key, json);
            }
        }
    }
}
