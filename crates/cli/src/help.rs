//! The examples under `--help`, and `keylend completions`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use crate::Result;
use crate::arguments::Arguments;

pub const KEYLEND: &str = "\
Examples:
  keylend source add sample                    # add some data
  keylend connect claude-desktop --days 7      # let Claude Desktop read it for a week
  keylend activity                             # see what it did
  keylend doctor                               # when something is wrong

Each command has its own --help. The exit status is 0, 1 for a failure, or 2 for a usage error.";

pub const MCP: &str = "\
Examples:
  keylend mcp --tools                          # what an AI app with no token would get
  keylend mcp --caps resource:read,data:read --hours 2
  keylend mcp --definition refund.yaml --store refunds";

pub const CLIENTS: &str = "\
Examples:
  keylend mcp clients create --name Reports --preset read --days 7 --source shop
  keylend mcp clients list --all
  keylend mcp clients revoke ID --yes";

pub const SERVE: &str = "\
Examples:
  keylend serve                                # for this computer alone
  keylend serve --listen 0.0.0.0:8443 --origin https://keylend.example.com:8443 --tls-cert chain.pem --tls-key key.pem
  keylend serve --behind-proxy --origin https://keylend.example.com";

pub const SESSIONS: &str = "\
Examples:
  keylend sessions create --name Owner         # everything, on all the data there is now
  keylend sessions create --name Accounts --preset read --source shop
  keylend sessions revoke ID --yes";

pub const DEVICES: &str = "\
Examples:
  keylend devices enrol --name Owner --url https://keylend.example.com      # everything, and approves
  keylend devices enrol --name Accounts --url https://keylend.example.com --preset read --source shop --approver
  keylend devices revoke ID --yes";

pub const RULES: &str = "\
Examples:
  keylend rules add --range 192.168.1.0/24 --hours 08:00-18:00
  keylend activity --search \"access rules\"      # what they would keep out
  keylend rules enforce ID";

pub const RELAY: &str = "\
Examples:
  keylend relay --api https://keylend.example.com --root KEY --behind-proxy --origin https://mcp.example.com

KEY is printed by `keylend devices enrol`. The server needs that same --origin.";

pub const SOURCE: &str = "\
Examples:
  keylend source add spreadsheet Stock.xlsx
  keylend source add sqlite shop.db --name shop
  keylend source add postgres postgres://reader@db.example.com/shop
  keylend source add documents Handbook
  keylend source add server --name files -- npx -y @modelcontextprotocol/server-filesystem Notes
  keylend source list";

pub const CONNECT: &str = "\
APP is claude-desktop, claude-code, cursor, vscode, windsurf, zed, codex, gemini-cli, cline, lm-studio, goose or opencode.

Examples:
  keylend connect claude-desktop               # read all the data there is now
  keylend connect cursor --preset write --source shop --days 1
  keylend connect zed --table shop orders      # only that table";

pub const DISCONNECT: &str = "\
Examples:
  keylend disconnect claude-desktop
  keylend disconnect --everything              # before uninstalling Keylend";

pub const IMPORT: &str = "\
Examples:
  keylend import claude-desktop --list
  keylend import claude-desktop --server files
  keylend import claude-desktop --put-back";

pub const ACTIVITY: &str = "\
Examples:
  keylend activity --outcome refused
  keylend activity --source shop --search orders
  keylend activity --export history.csv";

pub const ALLOW: &str = "\
Examples:
  keylend allow 42                             # the id that `keylend activity` gives beside a refusal
  keylend allow --end ID";

pub const COMPLETIONS: &str = "\
Examples:
  keylend completions bash                     # save it as ~/.local/share/bash-completion/completions/keylend
  keylend completions zsh                      # save it as _keylend in a folder of $fpath
  keylend completions fish                     # save it as ~/.config/fish/completions/keylend.fish";

pub fn completions(shell: Shell) -> Result {
    let (mut command, mut script) = (Arguments::command(), Vec::new());
    // The commands are only described once they are built.
    command.build();
    clap_complete::generate(shell, &mut with_choices(command), "keylend", &mut script);
    stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// These are parsed by Keylend, for the sake of its own errors, so clap does not know their values.
fn with_choices(command: Command) -> Command {
    let offer = |argument: Arg| match argument.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
        Some("APP") => argument.value_parser(PossibleValuesParser::new(keylend_owner::app_ids())),
        _ if argument.get_id() == "preset" => argument.value_parser(["docs", "read", "write"]),
        _ => argument,
    };
    command.mut_args(offer).mut_subcommands(with_choices)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_example_is_a_command() {
        let texts = [KEYLEND, MCP, CLIENTS, SOURCE, CONNECT, DISCONNECT, IMPORT, ACTIVITY, ALLOW, COMPLETIONS];
        for example in texts.iter().flat_map(|text| text.lines()).filter(|line| line.starts_with("  keylend")) {
            let words = example.split_whitespace().take_while(|word| *word != "#");
            assert!(Arguments::try_parse_from(words).is_ok(), "{example}");
        }
    }
}
