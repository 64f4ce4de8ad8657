//! The devices that are enrolled at this computer's server.

use jiff::{SignedDuration, Timestamp};
use keylend_klock::{Authority, PublicKey, Ticket};
use keylend_policy::text::{reveal, shorten};
use keylend_policy::{
    Capabilities, Capability, Deed, Device, DeviceKeys, Standing, Token, TokenKind, TokenSecret, Verb, checked_name,
};
use keylend_store::new_id;

use crate::{DeviceView, Owner, Problem, Terms, access};

/// Saving a renewal makes every gate read its token again, so it is not done at each check-in.
const RENEWED_AFTER: SignedDuration = SignedDuration::from_mins(30);

/// Not `Debug`, so that the ticket stays out of logs.
pub struct Invitation {
    pub ticket: String,
    pub root: String,
    pub session: String,
    pub device: String,
    pub ends_at: Timestamp,
}

impl Owner {
    /// `url` is the server's origin. `managing` is what the person gets beyond `terms`.
    pub fn invite_device(
        &self,
        name: &str,
        url: &str,
        terms: &Terms,
        managing: Capabilities,
        approves: bool,
    ) -> Result<Invitation, Problem> {
        keylend_mcp_client::web::checked(url).map_err(Problem::invalid)?;
        let root = self.state.write(|_| Authority::load_or_make(self.state.home()))?.root();
        let enrol_by = Timestamp::now().checked_add(Device::TICKET_LASTS).map_err(Problem::failed)?;
        let (id, secret) = (new_id(), TokenSecret::for_session(access::random()?));
        let device = Device { id: id.clone(), approves, enrol_by, keys: None, stepped_up_at: None, is_revoked: false };
        let session = access::blank(checked_name(name)?, TokenKind::Session { device: Some(device.into()) });
        let capabilities = managing.with(Capabilities::of(&[Capability::McpClients]));
        let session = self.issue(Token { capabilities, ..session }, terms, &secret)?.id;
        let ticket = Ticket { url: url.into(), root, secret: secret.expose().into() }.written();
        Ok(Invitation { ticket, root: root.to_string(), session, device: id, ends_at: enrol_by })
    }

    /// Returns the session's id. `None` if the ticket is unknown, used or out of date.
    pub fn redeem(
        &self,
        secret: &str,
        signing: PublicKey,
        approval: PublicKey,
        computer: &str,
    ) -> Result<Option<String>, Problem> {
        let (computer, now) = (reveal(&shorten(computer, 60)), Timestamp::now());
        let keys = DeviceKeys { signing: signing.into(), approval: approval.into(), computer: computer.clone() };
        let redeemed = self.state.write(|records| {
            let found = records.token_with_secret(TokenSecret::pasted(secret).hash())?;
            let Some(mut session) = found.filter(|token| token.standing(now) == Standing::Live) else {
                return Ok(None);
            };
            match &mut session.kind {
                TokenKind::Session { device: Some(device) } if device.keys.is_none() => device.keys = Some(keys),
                _ => return Ok(None),
            }
            (session.renewed_at, session.last_contact_at) = (now, Some(now));
            records.save_token(&session).map(|()| Some(session))
        })?;
        redeemed.iter().for_each(|session| {
            self.record_by(session, Deed::new(Verb::Connect, format!("the computer “{computer}”")))
        });
        Ok(redeemed.map(|session| session.id))
    }

    /// A device that keeps checking in keeps its session.
    pub fn check_in(&self, session: &Token) -> Result<(), Problem> {
        let now = Timestamp::now();
        if now.duration_since(session.renewed_at) < RENEWED_AFTER {
            return Ok(());
        }
        let renew = |token: &mut Token| (token.renewed_at, token.last_contact_at) = (now, Some(now));
        Ok(self.state.write(|records| records.update_token(&session.id, renew))?)
    }

    /// For once the person's own confirmation has been verified.
    pub fn step_up(&self, session: &Token) -> Result<(), Problem> {
        self.state.write(|records| {
            records.update_token(&session.id, |token| {
                if let TokenKind::Session { device: Some(device) } = &mut token.kind {
                    device.stepped_up_at = Some(Timestamp::now());
                }
            })
        })?;
        self.record_by(session, Deed::new(Verb::Confirm, "a step-up"));
        Ok(())
    }

    /// Makes the token under which a session's calls through relays are made, unless it exists.
    pub fn add_forwarded(&self, id: &str, session: &Token) -> Result<(), Problem> {
        let (name, kind) =
            (format!("mcp (klock forward) ({})", session.name), TokenKind::Forwarded { issuer: session.id.clone() });
        let token = Token { id: id.into(), ..access::blank(name, kind) };
        Ok(self
            .state
            .write(|records| if records.token(id)?.is_some() { Ok(()) } else { records.save_token(&token) })?)
    }

    pub fn devices(&self) -> Result<Vec<DeviceView>, Problem> {
        Ok(self.state.read(keylend_oversight::devices)?)
    }

    /// With `by`, the device asked for it itself.
    pub fn revoke_device(&self, id: &str, by: Option<&Token>) -> Result<DeviceView, Problem> {
        let found = self.devices()?.into_iter().find(|device| device.id == id);
        let device =
            found.ok_or_else(|| Problem::invalid("No device has that id. To list them, run: keylend devices list"))?;
        let reason = if by.is_some() { "the device left" } else { "removed by its owner" };
        self.state.write(|records| {
            records.update_token(&device.session, |token| token.revoke_device(reason, Timestamp::now()))
        })?;
        self.record_as(by, Deed::new(Verb::Revoke, format!("{}'s device", device.name)));
        let _ = self.settle();
        Ok(device)
    }

    /// Returns the keyset's new number.
    pub fn rotate_keys(&self, keeps_previous: bool) -> Result<u64, Problem> {
        let seq = self.state.write(|_| Authority::rotate(self.state.home(), keeps_previous))?.seq();
        self.record(Verb::Change, "the server's signing key".into(), None);
        Ok(seq)
    }

    /// With no session, it is the owner's own deed.
    pub(crate) fn record_as(&self, session: Option<&Token>, deed: Deed) {
        match session {
            Some(session) => self.record_by(session, deed),
            None => self.record(deed.verb, deed.object, None),
        }
    }
}
