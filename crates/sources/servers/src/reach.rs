//! From a stored server to something that can be connected to. Its secrets come from the keychain.

use std::sync::Arc;

use keylend_mcp_client::oauth::Grant;
use keylend_mcp_client::{Address, Bearer, Program, Secrets, Target, web};
use keylend_policy::text::{reveal, shorten};
use keylend_policy::{Launch, Setting};
use keylend_store::keychain::{self, KeychainError, off_thread};
use keylend_store::{Home, ServerRecord};
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use crate::ServerError;
use crate::renewal::Renewal;

/// The whole launch is kept with its secrets, so that editing our files can't send one anywhere else.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sealed {
    pub launch: Launch,
    pub grant: Option<Grant>,
}

impl Sealed {
    pub async fn of(server: &ServerRecord) -> Result<Self, KeychainError> {
        if server.sealed {
            Self::read(&server.launch_id).await
        } else {
            Ok(Self { launch: server.launch.clone(), grant: None })
        }
    }

    pub async fn read(key: &str) -> Result<Self, KeychainError> {
        let key = key.to_owned();
        let text = off_thread(move || keychain::read(&key)).await?;
        serde_json::from_str(text.expose_secret()).map_err(|_| KeychainError::NoEntry)
    }

    pub async fn write(&self, home: &Home, key: &str) -> Result<(), KeychainError> {
        let text = serde_json::to_string(self).map_err(|error| KeychainError::Failed(error.to_string()))?;
        let (home, key) = (home.clone(), key.to_owned());
        off_thread(move || keychain::write(&home, &key, text.into())).await
    }

    pub fn is_private(&self) -> bool {
        self.grant.is_some() || self.launch.is_private()
    }

    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        self.launch.credentials().into_iter().for_each(|credential| secrets.keep(credential));
        self.launch.private_parts().into_iter().for_each(|part| secrets.suspect(part));
        secrets
    }

    /// `server` says where a renewed sign-in is kept.
    pub fn target(&self, home: &Home, server: &ServerRecord) -> Result<Target, ServerError> {
        Ok(match self.launch.clone() {
            Launch::Command { command, args, variables, folder } => Target::Program(Program {
                command,
                args,
                variables: variables.into_iter().map(variable).collect::<Result<_, _>>()?,
                folder: folder.map(Into::into),
                search_path: server.search_path.clone(),
            }),
            Launch::Address { url, headers } => {
                let url = web::checked(&url).map_err(ServerError::Invalid)?;
                let renewal = |grant| Arc::new(Renewal::new(home, &server.launch_id, &url, grant)) as Arc<dyn Bearer>;
                let bearer = self.grant.clone().map(renewal);
                let mut headers: reqwest::header::HeaderMap = headers.iter().map(header).collect::<Result<_, _>>()?;
                if bearer.is_some() {
                    headers.remove(reqwest::header::AUTHORIZATION);
                }
                Target::Address(Address { url, headers, bearer })
            }
        })
    }
}

fn variable(Setting { name, value }: Setting) -> Result<(String, String), ServerError> {
    let is_usable = !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0');
    if is_usable { Ok((name, value)) } else { Err(unusable("variable", name.split('=').next().unwrap_or_default())) }
}

fn header(Setting { name, value }: &Setting) -> Result<(HeaderName, HeaderValue), ServerError> {
    let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name.trim()), HeaderValue::try_from(value.trim())) else {
        return Err(unusable("header", name.split(':').next().unwrap_or_default()));
    };
    value.set_sensitive(true);
    Ok((name, value))
}

fn unusable(what: &str, name: &str) -> ServerError {
    let name = reveal(&shorten(name, 40));
    ServerError::Invalid(format!(
        "The {what} “{name}” can't be used: its name or its value holds a character that is not allowed."
    ))
}
