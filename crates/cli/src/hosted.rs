//! `keylend source add postgres` and `mysql`

use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use clap::Args;
use keylend_owner::{Hindrance, Owner, PasswordChoice, Problem, SourceView, read_database_url};
use keylend_store::Engine;

use crate::Result;

#[derive(Args)]
pub struct HostedOptions {
    /// Such as postgres://user@host/database or mysql://user@host/database, with no password in it
    // All of `psql 'URL'` is taken, since a usage error would print the URL, password and all.
    #[arg(required = true, num_args = 1..)]
    url: Vec<String>,
    /// [default: the database's name]
    #[arg(long)]
    name: Option<String>,
    /// Trust the certificates in this file, instead of the usual authorities
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Don't encrypt, even if the server is on another computer
    #[arg(long, conflicts_with = "ca_file")]
    no_tls: bool,
    /// Read the password from this variable whenever it is needed, and keep it nowhere
    #[arg(long, value_name = "NAME", group = "password")]
    password_env: Option<String>,
    /// The same, from this file
    #[arg(long, value_name = "FILE", group = "password")]
    password_file: Option<PathBuf>,
    /// Sign in without a password
    #[arg(long, group = "password")]
    no_password: bool,
}

pub fn add(owner: &Owner, engine: Engine, options: HostedOptions) -> Result<SourceView> {
    let mut address = read_database_url(&options.url.join(" "))?;
    if !matches!(&address.password, PasswordChoice::Typed { password } if password.is_empty()) {
        return Err("That URL holds a password, which other programs can see in a command. Leave it out, and give it \
                    on standard input, or with --password-file or --password-env."
            .into());
    }
    if address.engine != engine {
        return Err(
            format!("That is the URL of a {} database, not of {}.", address.engine.title(), engine.title()).into()
        );
    }
    address.ca_file = options.ca_file.or(address.ca_file);
    address.encrypt = if options.no_tls { Some(false) } else { address.encrypt };
    address.password = match (options.password_env, options.password_file) {
        (Some(name), _) => PasswordChoice::Variable { name },
        (None, Some(path)) => PasswordChoice::File { path },
        (None, None) if options.no_password => address.password,
        (None, None) => PasswordChoice::Typed { password: typed_password()? },
    };
    Ok(owner.add_hosted(&address, options.name.as_deref()).map_err(with_option)?)
}

/// The window shows the same messages, so they name no option themselves.
fn with_option(problem: Problem) -> Problem {
    let Problem::Failed { message, hindrance: Some(hindrance) } = &problem else { return problem };
    let hint = match hindrance {
        Hindrance::NoKeychain => "Use --password-file or --password-env.",
        Hindrance::OnlyEncrypted => "To encrypt, add ?sslmode=require to the URL, or use --ca-file.",
        Hindrance::OnlyPlain => "On a network that you trust, --no-tls does without it.",
        Hindrance::Untrusted => "Give one with --ca-file.",
    };
    Problem::failed(format!("{message} {hint}"))
}

fn typed_password() -> Result<String> {
    if stdin().is_terminal() {
        return Ok(rpassword::prompt_password("Password (it won't be shown): ")?);
    }
    Ok(crate::launch::input()?.trim_end_matches(['\r', '\n']).to_owned())
}
