//! Enrolling this computer at somebody's server, and leaving it.

use std::time::Duration;

use keylend_klock::{Badge, Connection, SecretKey, Ticket};
use keylend_policy::Verb;
use keylend_policy::text::{reveal, shorten};
use keylend_store::{Enrolment, keychain, new_id};
use serde_json::{Value, json};

use crate::{Owner, Problem, online};

const LONGEST_GOODBYE: Duration = Duration::from_secs(5);

impl Owner {
    pub fn enrolments(&self) -> Result<Vec<Enrolment>, Problem> {
        Ok(self.state.read(|records| records.enrolments())?)
    }

    /// It takes the place of any earlier enrolment at that address.
    pub fn enrol(&self, pasted: &str) -> Result<Enrolment, Problem> {
        let ticket: Ticket = pasted.parse().map_err(Problem::invalid)?;
        let (id, url, home) = (new_id(), ticket.url.clone(), self.state.home());
        let earlier = self.enrolments()?.into_iter().find(|earlier| earlier.url == url);
        let approval = SecretKey::generate().map_err(Problem::failed)?;
        // First, so that a locked keychain does not cost the ticket.
        keychain::write(home, &Badge::approval_entry(&id), String::from(approval.clone()).into())
            .map_err(Problem::failed)?;
        let enrolled = online(async {
            let computer = gethostname::gethostname().to_string_lossy().into_owned();
            let connection = Connection::enrol(ticket, approval.public(), computer).await?;
            let grant = connection.grant().await?;
            connection.badge.store(home, &id)?;
            let enrolment =
                Enrolment { id: id.clone(), url, person: reveal(&shorten(&grant.sub, 80)), approves: grant.approves };
            self.state.write(|records| records.add_enrolment(&enrolment))?;
            Ok::<_, Problem>(enrolment)
        });
        let enrolment = enrolled.inspect_err(|_| drop(erase_keys(&id)))?;
        self.record(Verb::Connect, format!("this computer to the server at {}", enrolment.url), None);
        earlier.map(|earlier| self.leave(&earlier.id)).transpose()?;
        Ok(enrolment)
    }

    /// Its keys are erased in any case. Returns whether the server knows that the device has gone.
    pub fn leave(&self, id: &str) -> Result<bool, Problem> {
        let found = self.enrolments()?.into_iter().find(|enrolment| enrolment.id == id);
        let Enrolment { url, .. } = found.ok_or_else(|| Problem::invalid("This computer is not enrolled there."))?;
        let is_known = online(async {
            let connection = Connection::new(Badge::load(id)?)?;
            let told =
                tokio::time::timeout(LONGEST_GOODBYE, connection.post::<Value>("/klock/leave", &json!({}))).await;
            Ok::<_, Problem>(told.is_ok_and(|told| told.err().is_none_or(|trouble| trouble.is_final())))
        });
        erase_keys(id)?;
        self.state.write(|records| records.remove_enrolment(id))?;
        self.record(Verb::Remove, format!("this computer from the server at {url}"), None);
        Ok(is_known.unwrap_or_default())
    }
}

fn erase_keys(id: &str) -> Result<(), Problem> {
    keychain::delete(&Badge::approval_entry(id)).and_then(|()| keychain::delete(id)).map_err(Problem::failed)
}
