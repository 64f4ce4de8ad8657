//! The options that say how a server is reached. A secret comes from standard input, never from an argument.

use std::env;
use std::io::{IsTerminal, Read, stdin};

use clap::{ArgGroup, Args};
use keylend_policy::text::{listed, reveal};
use keylend_policy::{Launch, Setting};

use crate::Result;

const LONGEST_INPUT: u64 = 1 << 20;

#[derive(Args)]
#[command(group = ArgGroup::new("way").args(["url", "snippet", "command"]).required(true))]
pub struct LaunchOptions {
    /// A Streamable HTTP server. If it wants a sign-in, the browser opens
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// A header for --url. Its value is read from standard input; repeat for more, a line each
    #[arg(long = "header", value_name = "NAME", conflicts_with_all = ["snippet", "command"])]
    headers: Vec<String>,
    /// A variable for the command. With no value, that is read from standard input; repeat for more, a line each
    #[arg(long = "env", value_name = "NAME[=VALUE]", conflicts_with_all = ["snippet", "url"])]
    variables: Vec<String>,
    /// Read the settings snippet from its README on standard input
    #[arg(long)]
    snippet: bool,
    /// The command that starts it, run in this folder
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl LaunchOptions {
    /// Also returns the server's name, which a snippet may supply.
    pub fn read(self, name: Option<String>) -> Result<(String, Launch)> {
        let mut words = self.command.into_iter();
        let (given, separator) = if self.url.is_some() { (self.headers, ':') } else { (self.variables, '=') };
        let (typed, asked): (Vec<_>, Vec<_>) = given.iter().partition(|setting| setting.contains(separator));
        let setting = |(name, value): (&str, &str)| Setting { name: name.into(), value: value.into() };
        let typed = typed.into_iter().filter_map(|typed| typed.split_once(separator)).map(setting).collect();
        let mut launch = match (self.url, words.next()) {
            (Some(url), _) => Launch::Address { url, headers: typed },
            (None, Some(command)) => {
                let folder = env::current_dir()?
                    .into_os_string()
                    .into_string()
                    .map_err(|_| "This folder's name is not valid Unicode.")?;
                Launch::Command { command, args: words.collect(), variables: typed, folder: Some(folder) }
            }
            (None, None) => return from_snippet(name),
        };
        if launch.shows_password() {
            return Err("A URL that holds a password is refused as an argument, where other programs can see it. \
                Give the server's settings with --snippet, on standard input."
                .into());
        }
        let credentials: Vec<String> = launch.credentials().into_iter().map(str::to_owned).collect();
        let (Launch::Address { headers: settings, .. } | Launch::Command { variables: settings, .. }) = &mut launch;
        if let Some(Setting { name, .. }) =
            settings.iter().find(|it| credentials.iter().any(|secret| it.value.contains(secret)))
        {
            let name = reveal(name);
            return Err(format!(
                "{name} holds a secret, so give only its name. Its value is read from standard input."
            )
            .into());
        }
        settings.extend(secrets(&asked)?);
        Ok((name.unwrap_or_default(), launch))
    }
}

fn secrets(names: &[&String]) -> Result<Vec<Setting>> {
    let piped = if names.is_empty() || stdin().is_terminal() { None } else { Some(input()?) };
    let mut lines = piped.as_deref().map(str::lines);
    let secret = |&name: &&String| {
        let value = match &mut lines {
            Some(lines) => lines.next().unwrap_or_default().to_owned(),
            None => rpassword::prompt_password(format!("{}: ", reveal(name)))?,
        };
        match value.trim() {
            "" => Err(format!("Standard input gave no value for {}. Give a line for each name.", reveal(name)).into()),
            value => Ok(Setting { name: name.clone(), value: value.into() }),
        }
    };
    names.iter().map(secret).collect()
}

fn from_snippet(name: Option<String>) -> Result<(String, Launch)> {
    let mut servers = keylend_owner::read_pasted(&input()?)?;
    let names = listed(servers.iter().filter_map(|server| Some(format!("“{}”", reveal(server.name.as_ref()?)))));
    if servers.len() > 1 {
        servers.retain(|server| server.name == name);
    }
    let server =
        servers.pop().ok_or_else(|| format!("That snippet holds several servers: {names}. Choose one with --name."))?;
    Ok((name.or(server.name).ok_or("That snippet gives the server no name. Add --name.")?, server.launch))
}

pub fn input() -> Result<String> {
    let mut bytes = Vec::new();
    if stdin().take(LONGEST_INPUT + 1).read_to_end(&mut bytes)? as u64 > LONGEST_INPUT {
        return Err("Standard input is over the limit of 1 MiB.".into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
