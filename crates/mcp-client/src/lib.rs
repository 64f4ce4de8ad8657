//! Starting an MCP server and talking to it as an AI app does.

use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ErrorCode};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(15);
const LAST_WORDS_WAIT: Duration = Duration::from_secs(1);
const MOST_LAST_WORDS: u64 = 2000;
/// All that an AI app passes on to a server.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"]
};

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{program} couldn't be started: {cause}")]
    Start { program: String, cause: std::io::Error },
    #[error("It stopped before answering. {0}")]
    Stopped(String),
    #[error("It didn't answer within {} seconds.", PATIENCE.as_secs())]
    Silent,
    /// The protocol's answer to an unknown tool.
    #[error("{0}")]
    InvalidParams(String),
    /// The tool ran, and reported this.
    #[error("{0}")]
    ToolFailed(String),
    #[error("{0}")]
    Protocol(String),
}

pub struct Client(RunningService<RoleClient, ()>);

impl Client {
    /// Starts the server, and completes the handshake.
    pub async fn start(program: &str, arguments: &[String], variables: &[(&str, &str)]) -> Result<Self, ClientError> {
        let mut command = Command::new(program);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(arguments).env_clear().envs(inherited).envs(variables.iter().copied());
        let spawned = TokioChildProcess::builder(command).stderr(Stdio::piped()).spawn();
        let (transport, stderr) = spawned.map_err(|cause| ClientError::Start { program: program.to_owned(), cause })?;
        let last_words = tokio::spawn(async move {
            let (mut stderr, mut said) = (stderr?, Vec::new());
            (&mut stderr).take(MOST_LAST_WORDS).read_to_end(&mut said).await.ok()?;
            // A server whose stderr is full would stop.
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok()?;
            Some(String::from_utf8_lossy(&said).trim().to_owned())
        });
        match timeout(PATIENCE, ().serve(transport)).await.map_err(|_| ClientError::Silent)? {
            Ok(running) => Ok(Self(running)),
            Err(error) => match timeout(LAST_WORDS_WAIT, last_words).await {
                Ok(Ok(Some(said))) if !said.is_empty() => Err(ClientError::Stopped(said)),
                _ => Err(ClientError::Stopped(error.to_string())),
            },
        }
    }

    pub async fn tool_names(&self) -> Result<Vec<String>, ClientError> {
        Ok(answer(self.0.list_all_tools()).await?.into_iter().map(|tool| tool.name.into_owned()).collect())
    }

    /// Returns the text of the result.
    pub async fn call(&self, tool: &str, arguments: &Value) -> Result<String, ClientError> {
        let mut request = CallToolRequestParams::new(tool.to_owned());
        request.arguments = arguments.as_object().cloned();
        let result = answer(self.0.call_tool(request)).await?;
        let text = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
        if result.is_error == Some(true) { Err(ClientError::ToolFailed(text)) } else { Ok(text) }
    }

    pub async fn close(self) {
        let _ = self.0.cancel().await;
    }
}

async fn answer<T>(request: impl Future<Output = Result<T, ServiceError>>) -> Result<T, ClientError> {
    timeout(PATIENCE, request).await.map_err(|_| ClientError::Silent)?.map_err(|error| match error {
        ServiceError::McpError(error) if error.code == ErrorCode::INVALID_PARAMS => {
            ClientError::InvalidParams(error.message.into_owned())
        }
        ServiceError::McpError(error) => ClientError::Protocol(error.message.into_owned()),
        error => ClientError::Protocol(error.to_string()),
    })
}
