//! A server's settings are shown masked, so edited ones come back with masks in place of the values that stay.

use keylend_policy::{Launch, Setting};

use crate::Problem;

const MASK: &str = "•••";

pub(crate) fn has_mask(launch: &Launch) -> bool {
    let (target, args, settings) = match launch {
        Launch::Command { command, args, variables, .. } => (command, args.as_slice(), variables),
        Launch::Address { url, headers } => (url, [].as_slice(), headers),
    };
    [target]
        .into_iter()
        .chain(args)
        .chain(settings.iter().map(|setting| &setting.value))
        .any(|text| text.contains(MASK))
}

pub(crate) fn require_unmasked(launch: &Launch) -> Result<(), Problem> {
    match has_mask(launch) {
        true => Err(Problem::invalid(format!(
            "“{MASK}” stands for a hidden value. Keylend keeps one only in the same place, \
             for the same program or address, so type it in again. Nothing was changed."
        ))),
        false => Ok(()),
    }
}

/// Puts back each value that is still as it was shown. None follows the settings to another program or address.
pub(crate) fn restored(mut edited: Launch, real: &Launch) -> Launch {
    match (&mut edited, real.masked(), real) {
        (
            Launch::Command { command, args, variables, .. },
            Launch::Command { command: was, args: shown_args, variables: shown, .. },
            Launch::Command { command: real_command, args: real_args, variables: real, .. },
        ) if *command == was => {
            command.clone_from(real_command);
            restore_arguments(args, &shown_args, real_args);
            restore_settings(variables, &shown, real);
        }
        (
            Launch::Address { url, headers },
            Launch::Address { url: was, headers: shown },
            Launch::Address { url: real_url, headers: real },
        ) if *url == was => {
            url.clone_from(real_url);
            restore_settings(headers, &shown, real);
        }
        _ => {}
    }
    edited
}

fn restore_settings(edited: &mut [Setting], shown: &[Setting], real: &[Setting]) {
    for setting in edited {
        if let Some((_, real)) = shown.iter().zip(real).find(|(shown, _)| *shown == setting) {
            setting.clone_from(real);
        }
    }
}

/// Masks look alike, so the argument before one tells them apart. One that is still in doubt stays masked.
fn restore_arguments(edited: &mut Vec<String>, shown: &[String], real: &[String]) {
    if edited == shown {
        return real.clone_into(edited);
    }
    let before = |args: &[String], at: usize| args.get(at.checked_sub(1)?).cloned();
    let restore = |(at, arg): (usize, &String)| {
        let mut alike: Vec<usize> = (0..shown.len()).filter(|&place| shown.get(place) == Some(arg)).collect();
        if alike.len() > 1 {
            alike.retain(|&place| before(shown, place) == before(edited, at));
        }
        if let [place] = *alike { real.get(place).unwrap_or(arg).clone() } else { arg.clone() }
    };
    *edited = edited.iter().enumerate().map(restore).collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(command: &str, args: &str, key: &str) -> Launch {
        let variables = vec![Setting { name: "API_KEY".into(), value: key.into() }];
        Launch::Command {
            command: command.into(),
            args: args.split(' ').map(Into::into).collect(),
            variables,
            folder: None,
        }
    }

    fn address(url: &str, key: &str) -> Launch {
        Launch::Address { url: url.into(), headers: vec![Setting { name: "Authorization".into(), value: key.into() }] }
    }

    #[test]
    fn values_that_were_left_alone_are_kept() {
        let real = command("notes", "--token one --secret two /a", "three");
        assert_eq!(restored(real.masked(), &real), real);
        assert_eq!(
            restored(command("notes", "/b --secret ••• --token new", MASK), &real),
            command("notes", "/b --secret two --token new", "three")
        );
        let real = address("https://example.com/mcp?key=one", "Bearer two");
        assert_eq!(restored(real.masked(), &real), real);
    }

    #[test]
    fn a_mask_in_the_command_is_restored_or_refused() {
        let real = command("env GITHUB_TOKEN=ghp_0123456789abcdefghij npx", "/a", "three");
        assert!(has_mask(&command("env GITHUB_TOKEN=••• npx", "/a", "new")));
        assert_ne!(real.masked(), real);
        assert_eq!(restored(real.masked(), &real), real);
        assert!(require_unmasked(&restored(command("env GITHUB_TOKEN=••• other", "/a", "new"), &real)).is_err());
    }

    #[test]
    fn a_mask_that_stands_for_nothing_certain_is_refused() {
        let real = command("notes", "--token one --secret two", "three");
        for edited in
            [command("other", "/a", MASK), command("notes", "--other •••", "new"), command("notes", "/a", "•••4")]
        {
            assert!(require_unmasked(&restored(edited, &real)).is_err());
        }
        let real = address("https://example.com/mcp", "Bearer two");
        assert!(require_unmasked(&restored(address("https://example.org/mcp", MASK), &real)).is_err());
    }
}
