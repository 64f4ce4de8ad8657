//! Variables that a server gets from its app's own environment. Behind Keylend it has only those of its launch.

use keylend_policy::{Launch, Setting};

use super::{Expander, Obstacle, is_name, program_name};

const CONTAINER_PROGRAMS: [&str; 5] = ["docker", "podman", "nerdctl", "finch", "container"];

/// Adds each variable that a container is to be handed by name alone, as in `docker run -e NAME`.
pub(super) fn with_inherited(mut launch: Launch, expander: Expander) -> Result<Launch, Obstacle> {
    let Launch::Command { command, args, variables, .. } = &mut launch else { return Ok(launch) };
    // To other programs, `-e` means other things.
    let words: Vec<&String> = [&*command]
        .into_iter()
        .chain(&*args)
        .skip_while(|word| !CONTAINER_PROGRAMS.contains(&program_name(word)))
        .collect();
    let named = words.iter().zip(words.iter().skip(1)).filter_map(|(before, word)| match before.as_str() {
        "-e" | "--env" => Some(word.as_str()),
        _ => word.strip_prefix("--env="),
    });
    for name in named.filter(|name| is_name(name)) {
        if !variables.iter().any(|variable| variable.name == name) {
            let value = expander.variable(name).map_err(|_| Obstacle::Inherited(name.into()))?;
            variables.push(Setting { name: name.into(), value });
        }
    }
    variables.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(launch)
}
