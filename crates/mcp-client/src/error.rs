use keylend_wire::rpc::RpcError;

/// Each is a sentence or two about "it", the server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClientError {
    #[error("Its program “{0}” wasn't found on this computer.{advice}", advice = how_to_get(.0))]
    NotFound(String),
    #[error("It couldn't be started: {0}.")]
    Start(String),
    #[error("It stopped before answering.{}", if .0.is_empty() { String::new() } else { format!(" It said: {}", .0) })]
    Stopped(String),
    #[error("It didn't answer within {0} seconds.")]
    Silent(u64),
    #[error("It can't be reached: {0}.")]
    Unreachable(String),
    /// With the `WWW-Authenticate` header.
    #[error("It wants a sign-in or a key, and accepted none.")]
    Unauthorized(Option<String>),
    #[error("Signing in to it didn't work: {0}.")]
    SignIn(String),
    #[error("{}", status_in_words(*.0))]
    Status(u16),
    #[error("The connection to it was lost.")]
    Dropped,
    /// The link had ended before the request went out, so another link may carry it.
    #[error("Its session had ended.")]
    Ended,
    #[error("The request was withdrawn before it was sent.")]
    Withdrawn,
    #[error("What it sent is not MCP.")]
    Garbled,
    #[error("What it sent is over the limit of {0} MiB.")]
    TooLarge(usize),
    #[error("It has a question for the user, which the AI app didn't answer or can't show.")]
    Unanswered,
    #[error(transparent)]
    Rpc(#[from] RpcError),
}

impl ClientError {
    /// Whether the server may have acted on the request without saying so.
    pub const fn leaves_doubt(&self) -> bool {
        use ClientError::{Dropped, Garbled, Silent, Status, Stopped, TooLarge, Unanswered};
        matches!(self, Stopped(_) | Silent(_) | Status(408 | 500..) | Dropped | Garbled | TooLarge(_) | Unanswered)
    }
}

fn how_to_get(program: &str) -> &'static str {
    match program {
        "npx" | "node" | "npm" => " It comes with Node.js: install that, then try again.",
        "uvx" | "uv" => " It comes with uv: install that, then try again.",
        _ => " Install it, or give its full path.",
    }
}

fn status_in_words(status: u16) -> String {
    let meaning = match status {
        300..400 => "It sent Keylend on to another address, which is not followed. Use the address where it really is",
        403 => "It refused: the key or sign-in doesn't allow this",
        404 | 405 => "No Streamable HTTP server answers at that address. Such an address often ends in /mcp, not /sse",
        429 => "It is getting too many requests. Try again later",
        500.. => "It is having trouble. Try again later",
        _ => "It refused the request",
    };
    format!("{meaning} (HTTP {status}).")
}
