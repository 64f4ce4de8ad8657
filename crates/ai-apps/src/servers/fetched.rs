//! Values that an entry fetches into its command line or address. They were kept out of the settings, so they must
//! stay out of Keylend's files too, whatever they look like.

use keylend_policy::{Launch, Setting};

use super::Obstacle;

pub(super) struct Fetched {
    /// `None` if it came from a file.
    pub variable: Option<String>,
    pub value: String,
}

/// A variable's value is private, and is masked wherever else the launch has it.
pub(super) fn as_variables(fetched: &[Fetched]) -> impl Iterator<Item = Setting> {
    fetched.iter().zip(1_usize..).map(|(Fetched { variable, value }, number)| Setting {
        name: variable.clone().unwrap_or_else(|| format!("FILE_{number}_SECRET")),
        value: value.clone(),
    })
}

pub(super) fn require_hidden(launch: Launch, fetched: &[Fetched]) -> Result<Launch, Obstacle> {
    let shown = match launch.masked() {
        Launch::Command { command, args, .. } => [vec![command], args].concat(),
        Launch::Address { url, .. } => vec![url],
    };
    let parts = launch.private_parts();
    let is_hidden =
        |value: &str| parts.iter().any(|part| part.contains(value)) && !shown.iter().any(|word| word.contains(value));
    match fetched.iter().find(|one| !is_hidden(&one.value)) {
        Some(Fetched { variable: Some(name), .. }) => Err(Obstacle::Exposed(format!("the variable {name}"))),
        Some(Fetched { variable: None, .. }) => Err(Obstacle::Exposed("a file".into())),
        None => Ok(launch),
    }
}
