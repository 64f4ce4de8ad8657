//! What has been revoked, in order, for relays to read. A trigger keeps the list, so nothing can be left off it.

use keylend_policy::{SecretHash, Token};

use crate::records::token_from;
use crate::{Records, StoreError};

pub struct Revocation {
    pub token: Token,
    pub secret: SecretHash,
}

impl Records<'_> {
    /// Those after `seq`, and the number of the newest.
    pub fn revocations_since(&self, seq: i64) -> Result<(Vec<Revocation>, i64), StoreError> {
        let sql = "SELECT tokens.* FROM revocations JOIN tokens ON tokens.id = token_id WHERE seq > ? ORDER BY seq";
        let since = self.query(sql, [seq], |row| {
            Ok(Revocation { token: token_from(row)?, secret: SecretHash(row.get("secret_sha256")?) })
        })?;
        let newest = self.query("SELECT coalesce(max(seq), 0) FROM revocations", [], |row| row.get(0))?.pop();
        Ok((since, newest.unwrap_or_default()))
    }
}
