//! The servers that an app reaches directly: listing them, taking one out, and putting it back.

use std::collections::HashSet;
use std::path::Path;

use keylend_policy::Launch;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::error::Cause;
use super::{ConfigError, ConfigFile, Edit, UNCHANGED, privacy};
use crate::servers::{Expander, as_written};
use crate::syntax::{Document, Piece, Unsure};
use crate::{DirectServer, ENTRY_NAME, Machine};

/// An entry exactly as it was written, and where. Not `Debug`, since it holds secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cutting {
    name: String,
    pieces: Vec<Piece>,
    /// Tells whether the text above it is still as it was.
    above: String,
    settings: Value,
}

impl Cutting {
    /// Where it may hold a secret, in words that can start a sentence.
    pub fn private_place(&self, launch: &Launch) -> Option<String> {
        let text: String = self.pieces.iter().map(|(_, text)| text.as_str()).collect();
        privacy::place(&self.name, launch, &self.settings, &text)
    }
}

impl ConfigFile {
    /// In the order of the file, without our own entry.
    pub fn servers(&self, machine: &Machine) -> Result<Vec<DirectServer>, ConfigError> {
        self.with_document(|_, document| {
            let folder = self.path.parent().unwrap_or(&self.path);
            let expander = Expander { expansion: self.app.expansion, machine, folder };
            let mut seen = HashSet::from([ENTRY_NAME]);
            let names = document.names(&self.section(document)).filter(|name| seen.insert(name)).collect::<Vec<_>>();
            let read = |name| {
                DirectServer::read(
                    self.app,
                    name,
                    document.get(&self.path_of(document, name))?,
                    document.get(&[])?,
                    expander,
                )
            };
            Ok(names.into_iter().filter_map(read).collect())
        })
    }

    /// What [`take_out`](Self::take_out) would take. It refuses what that would, so it serves as a dry run.
    pub fn cutting(&self, server: &DirectServer) -> Result<Cutting, ConfigError> {
        self.with_document(|file, document| {
            file.require_writable()?;
            let (rest, pieces) = self.without(document, server)?;
            let above = digest_above(&rest, &pieces);
            Ok(Cutting { name: server.name.clone(), pieces, above, settings: server.settings.clone() })
        })
    }

    /// Takes the entry out of the file and out of every backup of it. No backup is made: it would equal the result.
    pub fn take_out(&self, server: &DirectServer, backups: &Path) -> Result<(), ConfigError> {
        self.with_document(|file, document| {
            file.require_writable()?;
            let (rest, _) = self.without(document, server)?;
            self.backups(file, backups).rewrite(|bytes| self.scrubbed(bytes, server)).map_err(Cause::NoBackup)?;
            file.replace(rest.text().as_bytes())
        })
    }

    /// Where it was, or after the other servers if the text above has changed.
    pub fn put_back(&self, cutting: &Cutting, backups: &Path) -> Result<Edit, ConfigError> {
        self.with_document(|file, document| {
            let Cutting { name, pieces, above, settings } = cutting;
            let path = self.path_of(document, name);
            match document.get(&path) {
                Some(found) if found == settings => return Ok(UNCHANGED),
                Some(_) => return Err(Cause::NameTaken(keylend_policy::text::reveal(name))),
                None => {}
            }
            let is_unmoved = digest_above(document, pieces) == *above;
            let edited = (if is_unmoved { document.with_pieces(&path, pieces, settings) } else { Err(Unsure) })
                .or_else(|Unsure| document.with_pieces_last(&path, pieces, settings))
                .or_else(|Unsure| {
                    document.with(&path, settings)?.without(&path)?.0.with_pieces_last(&path, pieces, settings)
                })
                .or_else(|Unsure| document.with(&path, settings))?;
            self.save(file, Some(edited.text()), backups)
        })
    }

    fn without(&self, document: &Document, server: &DirectServer) -> Result<(Document, Vec<Piece>), Cause> {
        let path = self.path_of(document, &server.name);
        document.require_clear(&path)?;
        if document.get(&path) != Some(&server.settings) {
            return Err(Cause::ChangedMeanwhile);
        }
        Ok(document.without(&path)?)
    }

    /// A backup without the server, under any name. `None` if that can't be made sure of.
    fn scrubbed(&self, bytes: &[u8], server: &DirectServer) -> Option<String> {
        let mut document = self.parse(bytes).ok()?;
        let written = as_written(&server.settings);
        let names: Vec<String> = document.names(&self.section(&document)).map(str::to_owned).collect();
        for name in &names {
            let path = self.path_of(&document, name);
            let entry = document.get(&path)?;
            if *name == server.name || *entry == server.settings || (written.is_some() && as_written(entry) == written)
            {
                document = document.without(&path).ok()?.0;
            }
        }
        // The same key may be in a comment, or in another entry.
        let launch = server.launch.as_ref()?;
        let mut secrets = launch.credentials();
        secrets.extend(launch.private_parts().into_iter().filter(|part| part.len() >= 16));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let in_json = |secret: &str| json!(secret).to_string().trim_matches('"').to_owned();
        let mask = |text: String, secret: &&str| text.replace(&in_json(secret), "removed").replace(secret, "removed");
        let masked = self.parse(secrets.iter().fold(document.text().to_owned(), mask).as_bytes()).ok()?;
        let as_read = masked.get(&[])?.to_string();
        (!secrets.iter().any(|secret| as_read.contains(&in_json(secret)))).then(|| masked.text().to_owned())
    }
}

/// Too short to test a guess at a secret against.
fn digest_above(document: &Document, pieces: &[Piece]) -> String {
    let above = pieces.last().and_then(|(at, _)| document.text().get(..*at));
    format!("{:.4}", above.map(|above| hex::encode(Sha256::digest(above))).unwrap_or_default())
}
