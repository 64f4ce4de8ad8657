//! "Test connection": runs the very command in an AI app's settings, as that app would.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::join_all;
use keylend_ai_apps::{AiApp, ConfigFile, Entry};
use keylend_gate::Reply;
use keylend_mcp_client::{Client, ClientError, Era, Errand, Options, Program, Target};
use keylend_policy::text::{capitalised, counted, reveal};
use keylend_policy::{Launch, Token, registry};
use keylend_servers::{ServerError, library};
use keylend_store::SourceRecord;
use keylend_wire::{Members, quoted};
use serde_json::{Value, json};

use crate::{CheckReport, CheckStep, EntryState, Owner, Problem, connection};

/// Tells the server that this is not the AI app itself, so that it is not taken for contact or use.
pub const TEST_VARIABLE: &str = "KEYLEND_CHECK";

const PATIENCE: Duration = Duration::from_secs(15);
/// For all servers together, since they start side by side.
const SERVER_PATIENCE: Duration = Duration::from_secs(30);

/// A step's value and what to say about it, or what went wrong.
type Found<T> = Result<(T, String), String>;

impl Owner {
    pub async fn check(&self, app_id: &str, config: Option<PathBuf>) -> Result<CheckReport, Problem> {
        let app = connection::find_app(app_id)?;
        let path = self.connected_config(app, config)?;
        let token = self.holder(app, &path)?;
        let state = token.as_ref().map(|token| self.entry_state(app.id, &path, &token.id));
        // A paused database refuses to be read, which is no fault of the connection.
        let unpaused = self.sources()?.into_iter().filter(|source| source.paused_by.is_none());
        let databases: Vec<String> = unpaused.map(|source| source.name).collect();
        let mut report = CheckReport { ok: true, steps: Vec::new() };
        if let Some(entry) = report.note("Find Keylend in its settings", find_entry(app, path, state))
            && let Some(client) = report.note("Start and say hello", start(&entry).await)
        {
            if let Some(tools) = report.note("List what it can do", list(&client).await)
                && report.note("Read once", read(&client, &tools, &databases).await).is_some()
            {
                report.note("Try something forbidden", trespass(&client, &tools).await);
            }
            client.close().await;
        }
        let servers = self.servers_reached(token.as_ref())?;
        if report.ok && !servers.is_empty() {
            report.note("Start its servers", self.start_servers(&servers).await);
        }
        Ok(report)
    }

    fn servers_reached(&self, token: Option<&Token>) -> Result<Vec<SourceRecord>, Problem> {
        let mut sources = self.state.read(|records| records.sources())?;
        sources.retain(|source| source.server().is_some() && token.is_some_and(|token| token.reaches(&source.id)));
        Ok(sources)
    }

    /// Their tools are listed from the pins, so no earlier step has started them.
    async fn start_servers(&self, servers: &[SourceRecord]) -> Found<()> {
        let looks = servers
            .iter()
            .map(|source| tokio::time::timeout(SERVER_PATIENCE, library::look_again(&self.state, source)));
        let failure = |(source, look): (&SourceRecord, Result<Result<(), ServerError>, _>)| {
            let why = match look {
                Ok(answered) => Problem::from(answered.err()?).to_string(),
                Err(_) => format!("It didn't answer within {} seconds.", SERVER_PATIENCE.as_secs()),
            };
            Some(format!("“{}”: {why}", source.name))
        };
        let failures: Vec<String> = servers.iter().zip(join_all(looks).await).filter_map(failure).collect();
        match failures.is_empty() {
            true => Ok(((), format!("{} answered.", counted(servers.len() as u64, "server")))),
            false => Err(failures.join(" ")),
        }
    }
}

impl CheckReport {
    fn note<T>(&mut self, title: &str, found: Found<T>) -> Option<T> {
        let (value, detail) = found.map_or_else(|why| (None, why), |(value, detail)| (Some(value), detail));
        self.ok &= value.is_some();
        let detail = reveal(&detail.lines().collect::<Vec<_>>().join(" "));
        self.steps.push(CheckStep { title: title.into(), ok: value.is_some(), detail });
        value
    }
}

/// A command that someone has changed is still tried, since it may be what they want.
fn find_entry(app: &'static AiApp, path: PathBuf, state: Option<EntryState>) -> Found<Entry> {
    let trouble = state.as_ref().and_then(|state| state.trouble(app));
    let is_worth_trying = match &state {
        Some(EntryState::Moved { from }) => std::fs::exists(from).unwrap_or_default(),
        state => *state != Some(EntryState::SwitchedOff),
    };
    match ConfigFile::new(app, path.clone()).entry().map_err(|error| error.to_string())?.filter(|_| is_worth_trying) {
        Some(entry) => Ok((entry, trouble.unwrap_or_else(|| "The entry is there.".into()))),
        None => Err(trouble.unwrap_or_else(|| {
            format!("There is no Keylend entry in {}. Quit {}, then connect it.", path.display(), app.name)
        })),
    }
}

/// The tools that an AI app would be offered.
pub(crate) async fn tools_through(entry: &Entry) -> Result<Vec<String>, String> {
    let (client, _) = start(entry).await?;
    let listed = list(&client).await;
    client.close().await;
    Ok(listed?.0)
}

async fn start(entry: &Entry) -> Found<Client> {
    let variables = vec![(TEST_VARIABLE.into(), "1".into())];
    let program = Program { command: entry.command.clone(), args: entry.args.clone(), variables, ..Program::default() };
    let started =
        Client::start(&Target::Program(program), &Options { era: Some(Era::Legacy), ..Options::new(PATIENCE) }).await;
    let failed = |error| match error {
        ClientError::NotFound(program) => format!("{} couldn't be started: it is not there.", masked_program(&program)),
        error => error.to_string(),
    };
    Ok((started.map_err(failed)?, "Keylend started and answered.".into()))
}

async fn list(client: &Client) -> Found<Vec<String>> {
    let tools = client.list("tools/list", "tools").await.map_err(|error| error.to_string())?;
    let tools: Vec<String> = tools.iter().filter_map(|tool| Members::of(tool)?.text("name")).collect();
    let detail = format!("It is offered {}.", counted(tools.len() as u64, "tool"));
    Ok((tools, detail))
}

async fn call(client: &Client, tool: &str, arguments: &Value) -> Result<Reply, ClientError> {
    let params = Members::default().with("name", quoted(tool)).with("arguments", arguments.to_string());
    client.request("tools/call", params, &Errand::default()).await.map(Reply)
}

async fn text_from(client: &Client, tool: &str, arguments: &Value) -> Result<String, String> {
    let reply = call(client, tool, arguments).await.map_err(|error| without_code(&error.to_string()))?;
    reply.complaint().map_or_else(|| Ok(reply.words()), |complaint| Err(without_code(&complaint)))
}

/// Goes as deep as the access allows: a row, else a layout, else the access itself.
async fn read(client: &Client, tools: &[String], databases: &[String]) -> Found<()> {
    let ask = async |tool: &str, arguments: Value| {
        let text = text_from(client, tool, &arguments).await?;
        serde_json::from_str::<Value>(&text).map_err(|_| format!("{tool} gave an answer that is not Keylend's."))
    };
    let access = ask("keylend_whoami", json!({})).await?;
    if let Some(ended) = access.get("message").and_then(Value::as_str) {
        return Err(without_code(ended.split_inclusive('.').next().unwrap_or(ended)));
    }
    if tools.iter().any(|tool| tool.starts_with("prorm_")) {
        let notices = access.get("notices").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        if let Some(fault) =
            notices.into_iter().find(|notice| !notice.starts_with("At prorm,") && !notice.starts_with("The server "))
        {
            return Err(fault.into());
        }
        let harmless = ["prorm_list_databases", "prorm_whoami", "prorm_list_engines"];
        if let Some(tool) = harmless.into_iter().find(|name| tools.iter().any(|tool| tool == name)) {
            text_from(client, tool, &json!({})).await?;
            if !tools.iter().any(|tool| tool == "db_get_database") {
                return Ok(((), "It read from your prorm account.".into()));
            }
        }
    }
    let sources = access.get("sources").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let database = sources.into_iter().find(|&name| databases.iter().any(|database| database == name));
    let Some(id) = database.filter(|_| tools.iter().any(|tool| tool == "db_get_database")) else {
        return Ok(((), "It read what it is allowed to do.".into()));
    };
    let layout = ask("db_get_database", json!({"id": id})).await?;
    let tables = layout.get("tables").and_then(Value::as_array).into_iter().flatten();
    let table = tables.filter(|table| table.get("unreadable").is_none()).find_map(|table| table.get("name"));
    let reads_rows =
        access.get("caps").and_then(Value::as_array).is_some_and(|caps| caps.contains(&json!("data:read")));
    let Some(table) = table.filter(|_| reads_rows) else {
        return Ok(((), format!("It read how {} is laid out.", capitalised(id))));
    };
    ask("db_run_query", json!({"id": id, "query": {"select": {"from": table, "limit": 1}}})).await?;
    Ok(((), format!("It read from {}.", capitalised(id))))
}

/// With no arguments, the call could do nothing even if it were let through.
async fn trespass(client: &Client, tools: &[String]) -> Found<()> {
    let mut forbidden =
        [registry::DELETE_DATABASE, registry::CREATE_DATABASE].map(|tool| format!("db_{}", tool.suffix)).into_iter();
    let tool = forbidden.find(|name| !tools.contains(name)).unwrap_or_else(|| "db_run_sql".into());
    match call(client, &tool, &json!({})).await {
        Err(ClientError::Rpc(said)) if said.message.starts_with("No such tool") => {
            Ok(((), "Keylend refused it.".into()))
        }
        Ok(_) => Err(format!("{tool} is not offered, but was not refused.")),
        Err(error) => Err(error.to_string()),
    }
}

/// Errors start with a code that is meant for the model.
fn without_code(message: &str) -> String {
    capitalised(message.split_once(": ").filter(|(code, _)| !code.contains(' ')).map_or(message, |(_, rest)| rest))
}

/// A program that is not found is often a whole command line, keys and all.
fn masked_program(program: &str) -> String {
    match (Launch::Command { command: program.into(), args: Vec::new(), variables: Vec::new(), folder: None }).masked()
    {
        Launch::Command { command: masked, .. } | Launch::Address { url: masked, .. } => masked,
    }
}
