//! People's own sign-ins to `keylend serve`.

use keylend_policy::{Capabilities, Capability, Token, TokenKind, TokenSecret, checked_name};

use crate::{AccessView, Owner, Problem, Terms, access};

/// Where it listens unless it is told otherwise.
pub const USUAL_ADDRESS: &str = "127.0.0.1:7465";

impl Owner {
    /// It can lend whatever `terms` give it. With `manages`, it can look after the server too.
    /// The secret is returned this once.
    pub fn create_session(
        &self,
        name: &str,
        terms: &Terms,
        manages: bool,
    ) -> Result<(AccessView, TokenSecret), Problem> {
        let secret = TokenSecret::for_session(access::random()?);
        let capabilities = if manages { Capabilities::SESSION } else { Capabilities::of(&[Capability::McpClients]) };
        let session = Token { capabilities, ..access::blank(checked_name(name)?, TokenKind::Session { device: None }) };
        Ok((self.access(&self.issue(session, terms, &secret)?.id)?, secret))
    }
}
