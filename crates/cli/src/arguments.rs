//! The command line. Scripts depend on these spellings.

use std::env;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use keylend_policy::Capabilities;

use crate::entities::{EntitiesCommand, FilledOptions};
use crate::help;
use crate::hosted::HostedOptions;
use crate::servers::{ServerCommand, ServerOptions};
use crate::spreadsheets::SpreadsheetCommand;
use crate::terms::{TermsOptions, days};
use crate::upkeep::UpkeepCommand;

/// Lends AI apps narrow, expiring access to your data, and asks you before anything is destroyed.
#[derive(Parser)]
#[command(name = "keylend", version, after_help = help::KEYLEND)]
pub struct Arguments {
    /// Keylend's state folder [default: $KEYLEND_HOME, or ~/.keylend]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub home: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long, global = true, display_order = 101)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// The command in an AI app's settings is taken as it stands, since building the parser is a tenth of a start.
    pub fn read() -> Self {
        match env::args_os().skip(1).collect::<Vec<_>>().as_slice() {
            [mcp, flag, id]
                if (mcp == "mcp" && flag == "--client")
                    && let Some(id) = id.to_str().filter(|id| id.starts_with(char::is_alphanumeric)) =>
            {
                let server = Server { client: Some(id.into()), ..Server::default() };
                Self { home: None, json: false, command: Command::Mcp { server, command: None } }
            }
            _ => Self::parse(),
        }
    }
}

// Deferred, so that starting the server does not first build every other command.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run the MCP server on standard input and output, or manage its tokens
    ///
    /// It runs as --client, else on KEYLEND_TOKEN, else on PRORM_TOKEN. With no token, or a prorm session, it makes one that
    /// can destroy nothing, and revokes that when it stops.
    #[command(after_help = help::MCP)]
    Mcp {
        #[command(flatten)]
        server: Server,
        #[command(subcommand)]
        command: Option<McpCommand>,
    },
    /// Add, list, look after and remove data
    #[command(after_help = help::SOURCE)]
    Source {
        #[command(subcommand)]
        command: SourceCommand,
    },
    /// Give an AI app access, and write its settings
    #[command(after_help = help::CONNECT)]
    Connect {
        #[command(flatten)]
        app: App,
        #[command(flatten)]
        terms: TermsOptions,
    },
    /// Remove an AI app's access, and take Keylend out of its settings
    #[command(after_help = help::DISCONNECT)]
    Disconnect {
        /// The AI app, such as claude-desktop
        #[arg(value_name = "APP", required_unless_present = "everything")]
        id: Option<String>,
        /// Its settings file, when that is not in the usual place
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        /// Revoke every token, put moved servers back, and clear Keylend's entries and keychain items
        #[arg(long, conflicts_with_all = ["id", "config"])]
        everything: bool,
        /// Don't ask first
        #[arg(long, short, requires = "everything", conflicts_with = "id")]
        yes: bool,
    },
    /// Serve MCP and the token API over HTTP. Its address is the first line that it prints
    #[command(after_help = help::SERVE)]
    Serve(crate::serve::ServeOptions),
    /// Create, list and revoke people's own sign-ins to `keylend serve`
    #[command(after_help = help::SESSIONS)]
    Sessions {
        #[command(subcommand)]
        command: Option<crate::sessions::SessionsCommand>,
    },
    /// Enrol, list and revoke the computers that look after `keylend serve` and approve its calls
    #[command(after_help = help::DEVICES)]
    Devices {
        #[command(subcommand)]
        command: Option<crate::devices::DevicesCommand>,
    },
    /// Say from where and at what hours `keylend serve` may be used
    #[command(after_help = help::RULES)]
    Rules {
        #[command(subcommand)]
        command: Option<crate::guarding::RulesCommand>,
    },
    /// Make `keylend serve` refuse every session and token
    Lockdown {
        /// End a lockdown. This is the only way back
        #[arg(long)]
        lift: bool,
    },
    /// Stand in front of `keylend serve`, holding no data and no secret. Its address is the first line that it prints
    #[command(after_help = help::RELAY)]
    Relay(crate::serve::RelayOptions),
    /// Check each link from the AI apps' settings to your data, and say what would mend it
    Doctor,
    /// Test an AI app's connection, by running the command in its settings
    Check {
        #[command(flatten)]
        app: App,
    },
    /// Move an AI app's own MCP servers behind Keylend, or put them back
    #[command(after_help = help::IMPORT)]
    Import(crate::import::Import),
    /// Put Keylend's command back in an AI app's settings, after it was dropped or changed, or Keylend has moved
    Repair {
        #[command(flatten)]
        app: App,
    },
    /// Show what was asked, decided and done, newest first
    #[command(after_help = help::ACTIVITY)]
    Activity(crate::activity::ActivityOptions),
    /// Allow, for an hour, a call that was refused for want of access. Deleting and overwriting still ask you
    #[command(after_help = help::ALLOW)]
    Allow {
        /// As `keylend activity` shows it
        #[arg(required_unless_present = "end")]
        id: Option<i64>,
        /// End what this token has been allowed, now
        #[arg(long, value_name = "TOKEN_ID", conflicts_with = "id")]
        end: Option<String>,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Take back a change that an AI app made, unless its rows have changed since
    Undo {
        /// As `keylend activity` shows it
        id: i64,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Refuse every call, until `keylend resume`
    Pause {
        /// Only this token's calls
        #[arg(long, value_name = "ID")]
        client: Option<String>,
    },
    /// Undo `keylend pause`
    Resume {
        /// Only this token's calls
        #[arg(long, value_name = "ID")]
        client: Option<String>,
    },
    /// Print the script that makes your shell complete Keylend's commands
    #[command(after_help = help::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
#[command(group = clap::ArgGroup::new("filled").args(["actor_argument", "role_argument"]).multiple(true).requires("definitions"))]
pub struct Server {
    /// Run as the token with this id
    #[arg(long, value_name = "ID", conflicts_with_all = ["caps", "full"])]
    pub client: Option<String>,
    /// Run with exactly these capabilities, such as resource:read,data:*
    #[arg(long, value_name = "A,B", conflicts_with = "full")]
    pub caps: Option<Capabilities>,
    /// How long --caps lasts, from 1 to 24 [default: 12]
    #[arg(long, value_name = "N", requires = "caps", conflicts_with_all = ["client", "full"], value_parser = value_parser!(u32).range(1..=24))]
    pub hours: Option<u32>,
    /// Run with every capability. Deleting and overwriting still ask you
    #[arg(long)]
    pub full: bool,
    /// List the tools, without starting the server
    #[arg(long)]
    pub tools: bool,
    /// Serve this entity definition and nothing else, as `entity mcp` does; repeat for more
    #[arg(long = "definition", value_name = "FILE", num_args = 1.., requires = "store", conflicts_with_all = ["client", "full"])]
    pub definitions: Vec<PathBuf>,
    /// The folder that holds the records of --definition
    #[arg(long, value_name = "DIR", requires = "definitions")]
    pub store: Option<PathBuf>,
    /// What the records of --definition call the AI app [default: keylend mcp (HOST)]
    #[arg(long, requires = "definitions")]
    pub name: Option<String>,
    #[command(flatten)]
    pub filled: FilledOptions,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum McpCommand {
    /// Create, list, edit, renew and revoke tokens. With PRORM_TOKEN, those of that account
    #[command(after_help = help::CLIENTS, args_conflicts_with_subcommands = true)]
    Clients {
        /// With no command: list the revoked and the expired too
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        command: Option<ClientsCommand>,
    },
}

#[derive(Subcommand)]
pub enum ClientsCommand {
    /// Make a token for any MCP client. It is shown once
    #[command(group = clap::ArgGroup::new("abilities").args(["preset", "caps"]).required(true))]
    Create {
        /// What History and the approval window call it
        #[arg(long)]
        name: String,
        #[command(flatten)]
        terms: TermsOptions,
        /// Make a non-destructive prorm token, for an assistant that reaches prorm directly
        #[arg(long, conflicts_with = "sources")]
        hosted: bool,
    },
    /// List tokens, never showing their secrets
    List {
        /// Include the revoked and the expired
        #[arg(long)]
        all: bool,
        /// List the prorm account's tokens, wherever they were made
        #[arg(long)]
        account: bool,
    },
    /// Change what a token can do. Whatever is left out stays as it is
    Edit {
        id: String,
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        terms: TermsOptions,
        /// Lift its lock to one database
        #[arg(long, conflicts_with = "resource")]
        unlock: bool,
    },
    /// Start a token's lifetime again
    Renew {
        id: String,
        /// From 1 to 30 [default: as long as before]
        #[arg(long, value_name = "N", value_parser = days())]
        days: Option<u32>,
    },
    /// End a token for good
    Revoke {
        id: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Subcommand)]
pub enum SourceCommand {
    /// Add data. Tokens that exist already don't reach it
    #[command(after_help = help::SOURCE)]
    Add {
        #[command(subcommand)]
        kind: SourceKind,
    },
    /// List the data that has been added
    List,
    /// Stop sharing data. Your own file stays where it is
    Remove { name: String },
    /// Let anyone who can reach `keylend serve` read a folder of documents
    Publish { name: String },
    /// Undo `keylend source publish`
    Unpublish { name: String },
    #[command(flatten)]
    Upkeep(UpkeepCommand),
    #[command(flatten)]
    Spreadsheet(SpreadsheetCommand),
    #[command(flatten)]
    Entities(EntitiesCommand),
    #[command(flatten)]
    Server(ServerCommand),
}

#[derive(Subcommand)]
pub enum SourceKind {
    /// The sample database "shop"
    Sample,
    /// A prorm account, or with --api-url a Keylend server. Its token is read from standard input, and kept in the keychain
    Prorm {
        /// The API's origin [default: $PRORM_API_URL, or prorm's own]
        #[arg(long, value_name = "URL")]
        api_url: Option<String>,
        /// The MCP server's origin [default: $PRORM_MCP_URL, or the API's when that is given]
        #[arg(long, value_name = "URL")]
        mcp_url: Option<String>,
    },
    /// An MCP server: a command, an address, or the snippet from its README
    Server(ServerOptions),
    /// A PostgreSQL database. Its password is read from standard input, and kept in the keychain
    Postgres(HostedOptions),
    /// A MySQL or MariaDB database, in the same way
    Mysql(HostedOptions),
    /// An .xlsx, .xls, .ods, .csv or .tsv file, or a folder of them
    Spreadsheet {
        path: PathBuf,
        /// [default: the file's or folder's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Entity definitions, in YAML or JSON
    Entities {
        #[arg(value_name = "FILE", required_unless_present = "sample")]
        files: Vec<PathBuf>,
        /// Keylend's own sample, "expenses"
        #[arg(long, conflicts_with_all = ["files", "name", "FilledOptions"])]
        sample: bool,
        /// [default: the first file's name]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        filled: FilledOptions,
    },
    /// A folder of Markdown and text files
    Documents {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// [default: the folder's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// A SQLite file
    Sqlite {
        file: PathBuf,
        /// [default: the file's name]
        #[arg(long)]
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct App {
    /// The AI app, such as claude-desktop
    #[arg(value_name = "APP")]
    pub id: String,
    /// Its settings file, when that is not in the usual place
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}
