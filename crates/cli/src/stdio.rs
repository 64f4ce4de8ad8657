//! `keylend mcp`

use std::process::ExitCode;
use std::{env, path};

use keylend_entities::library;
use keylend_gate::Principal;
use keylend_owner::Problem;
use keylend_policy::{Lifetime, TokenSecret, checked_name};
use keylend_prorm::Credential;
use keylend_runtime::{ChildTerms, Identity, Purpose, Runtime};
use keylend_store::Home;
use serde_json::{Value, json};

use crate::arguments::Server;
use crate::output::{Output, table};
use crate::signals::stop_signal;
use crate::{Result, block_on, desktop_program};

const DEFAULT_HOURS: u32 = 12;

pub fn run(home: &Home, server: Server, output: Output) -> Result {
    let identity = identity(&server)?;
    let desktop = desktop_program()?;
    let purpose = if server.tools { Purpose::ListTools } else { Purpose::Serve };
    block_on(async {
        // Before any token is made, so that no signal can skip its revocation.
        let stop_signal = stop_signal()?;
        let runtime = Runtime::start(home, identity, desktop, purpose).await?;
        let is_test = env::var_os(keylend_owner::TEST_VARIABLE).is_some();
        let principal = Principal { is_test, ..Principal::new(&runtime.token.id) };
        if let Some(notice) = runtime.notice.as_ref().filter(|_| !server.tools) {
            tracing::info!("keylend mcp: {notice}");
        }
        let served = if server.tools {
            runtime.gate.refresh(&principal).await;
            list_tools(&runtime, &principal, output)
        } else {
            tokio::select! {
                served = keylend_mcp_server::serve_stdio(runtime.gate.clone(), principal) => {
                    served.map(|()| ExitCode::SUCCESS).map_err(Into::into)
                }
                () = runtime.keep_up() => Ok(ExitCode::SUCCESS),
                () = stop_signal => Ok(ExitCode::SUCCESS),
            }
        };
        runtime.stop().await;
        served
    })?
}

/// The first credential that is given applies, alone. A bad one never falls back to a wider one.
fn identity(server: &Server) -> Result<Identity> {
    let narrowed = |capabilities| {
        Lifetime::hours(server.hours.unwrap_or(DEFAULT_HOURS))
            .map(|lifetime| ChildTerms::Narrowed { capabilities, lifetime })
    };
    if let Some(store) = &server.store {
        let mount = library::mount_alone(&server.definitions, &path::absolute(store)?, server.filled.given());
        let (mount, name) =
            (mount.map_err(Problem::from)?.into(), server.name.as_deref().map(checked_name).transpose()?);
        return Ok(Identity::Definitions { mount, name, terms: server.caps.map_or(Ok(ChildTerms::Data), narrowed)? });
    }
    if let Some(id) = &server.client {
        return Ok(Identity::Client(id.clone()));
    }
    if let Some(secret) = env::var_os("KEYLEND_TOKEN") {
        if server.caps.is_some() {
            return Err("--caps makes a token of its own, so it can't be used with KEYLEND_TOKEN.".into());
        }
        return Ok(Identity::Secret(TokenSecret::pasted(&secret.to_string_lossy())));
    }
    let terms = match server.caps {
        Some(capabilities) => narrowed(capabilities)?,
        None if server.full => ChildTerms::Full,
        None => ChildTerms::NonDestructive,
    };
    Ok(match Credential::from_environment().transpose()? {
        Some(credential) => Identity::Prorm(credential.into(), terms),
        None => Identity::Child(terms),
    })
}

fn list_tools(runtime: &Runtime, principal: &Principal, output: Output) -> Result {
    let tools = runtime.gate.tools(principal)?;
    let definitions: Vec<Value> =
        tools.iter().map(|tool| serde_json::from_str(&tool.definition)).collect::<serde_json::Result<_>>()?;
    let text = |definition: &Value, key| definition.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let words = table(["TOOL", "DOES"], definitions.iter().map(|tool| [text(tool, "name"), text(tool, "title")]), "");
    output.show(&json!({"tools": definitions}), &words)
}
