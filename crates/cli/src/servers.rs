//! `keylend source add server`, and the commands that look after one.

use clap::{Args, Subcommand, ValueEnum};
use keylend_owner::{Change, Difference, NewServer, Owner, ServerDetail, ServerView, Via};
use keylend_policy::ToolKind;
use keylend_policy::text::{counted, shorten};
use keylend_store::Pinned;

use crate::Result;
use crate::launch::LaunchOptions;
use crate::output::{Output, table};

#[derive(Args)]
pub struct ServerOptions {
    /// [default: the name in the snippet]
    #[arg(long, required_unless_present = "snippet")]
    name: Option<String>,
    /// What its tools' names start with; may be empty [default: its name]
    #[arg(long, conflicts_with = "replace")]
    prefix: Option<String>,
    /// Give the server of this name a new key, command or address. Its tools and tokens stay
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    launch: LaunchOptions,
}

#[derive(Subcommand)]
pub enum ServerCommand {
    /// List a server's tools, by kind
    Show { name: String },
    /// Start a server, and show how its tools differ from those that you accepted
    Review { name: String },
    /// Accept changes to a server's tools, by the ids that `review` shows
    Accept {
        name: String,
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Make a tool's kind stricter. Only the window makes one looser
    Kind { name: String, tool: String, kind: Kind },
    /// Sign in to a server again, in the browser
    SignIn { name: String },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Looks,
    Adds,
    Changes,
}

pub fn add(owner: &Owner, ServerOptions { name, prefix, replace, launch }: ServerOptions, output: Output) -> Result {
    let (name, launch) = launch.read(name)?;
    if replace {
        return show(&owner.relaunch_server(&name, Some(&launch), true)?, "Changed", output);
    }
    let added = owner.add_server(&NewServer { name, prefix, launch, sign_in: true })?;
    show(&owner.server(&added.name)?, "Added", output)
}

pub fn run(owner: &Owner, command: ServerCommand, output: Output) -> Result {
    match command {
        ServerCommand::Show { name } => show(&owner.server(&name)?, "The server", output),
        ServerCommand::Review { name } => review(&owner.check_server(&name)?, output),
        ServerCommand::Accept { name, ids } => show(&owner.accept_changes(&name, &ids)?, "Accepted for", output),
        ServerCommand::SignIn { name } => show(&owner.relaunch_server(&name, None, true)?, "Connected to", output),
        ServerCommand::Kind { name, tool, kind } => {
            let kind = match kind {
                Kind::Looks => ToolKind::Looks,
                Kind::Adds => ToolKind::Adds,
                Kind::Changes => ToolKind::Changes,
            };
            show(&owner.set_tool_kind(&name, &tool, kind, Via::CommandLine)?, "Changed", output)
        }
    }
}

pub fn place(server: &ServerView) -> String {
    if server.withheld == 0 { server.place.clone() } else { format!("{} ({} withheld)", server.place, server.withheld) }
}

fn show(detail: &ServerDetail, opening: &str, output: Output) -> Result {
    let (server, mut tools) = (&detail.server, Vec::from_iter(&detail.tools));
    tools.sort_by_key(|tool| tool.kind);
    let rows = tools.into_iter().map(|tool| {
        let about = tool.title.as_deref().or(tool.description.lines().next()).unwrap_or_default();
        [tool.kind.words().to_owned(), tool.listed_name.clone(), shorten(about, 70)]
    });
    let mut words = format!(
        "{opening} “{}”: {}\n{}",
        server.name,
        server.place,
        table(["KIND", "TOOL", "ABOUT"], rows, "No tools.")
    );
    if server.withheld > 0 {
        let withheld = counted(server.withheld as u64, "new or changed definition");
        words += &format!("\nWithheld: {withheld}. To see them, run: keylend source review {:?}", server.name);
    }
    output.show(detail, &words)
}

fn review(detail: &ServerDetail, output: Output) -> Result {
    let name = &detail.server.name;
    let ids: Vec<&str> = detail.withheld.iter().map(|change| &*change.id).collect();
    let ending = match ids.is_empty() {
        true => format!("“{name}” answered, and offers nothing that you have not accepted."),
        false => {
            format!("These are withheld. To accept them all, run: keylend source accept {name:?} {}", ids.join(" "))
        }
    };
    output.show(detail, &detail.withheld.iter().map(described).chain([ending]).collect::<Vec<_>>().join("\n\n"))
}

fn described(change: &Change) -> String {
    let what = match change.offer {
        Pinned::Tool => format!("tool “{}”, which {}", change.name, change.kind.words()),
        Pinned::Prompt => format!("prompt “{}”", change.name),
        Pinned::Instructions => "instructions for the model".into(),
    };
    // Indented, so that the server's text can't pass for a heading of ours.
    let side = |sign: char, value: &Option<String>| {
        value.iter().flat_map(|value| value.lines()).map(|line| format!("\n    {sign} {line}")).collect::<String>()
    };
    let difference = |Difference { path, before, after }: &Difference| {
        format!("\n  {path}{}{}", side('-', before), side('+', after))
    };
    let differences: String = change.differences.iter().map(difference).collect();
    format!("{} {what} (id {}){differences}", if change.is_new { "New" } else { "Changed" }, change.id)
}
