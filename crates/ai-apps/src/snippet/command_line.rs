//! A pasted command or address, turned into the settings that it stands for. No shell ever sees it.

use serde_json::{Map, Value, json};

use super::{SnippetError, settings_in};
use crate::Machine;
use crate::servers::{Expander, Expansion, is_name};

/// Also says whether the settings may still hold placeholders.
pub(super) fn read(text: &str, machine: &Machine) -> Result<(Value, Expansion), SnippetError> {
    let lines: Vec<&str> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut line = lines.join("\n");
    // Curly quotes inside straight ones are the person's own.
    let outside = line.split(['"', '\'']).step_by(2).any(|part| part.contains(['“', '”']));
    if outside {
        line = line.replace(['“', '”'], "\"");
    }
    if line.contains('‘') {
        line = line.replace(['‘', '’'], "'");
    }
    let line = ["$ ", "% ", "> "].into_iter().find_map(|prompt| line.strip_prefix(prompt)).unwrap_or(&line);
    if is_address(line) && !line.contains(char::is_whitespace) {
        return Ok((json!({"url": line}), Expansion::Pasted));
    }
    let words = shlex::split(&prepared(line, machine)?).ok_or(SnippetError::UnclosedQuote)?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let as_json = |text| settings_in(text)?.ok_or(SnippetError::NoServer);
    Ok(match words.as_slice() {
        ["claude", "mcp", "add-json", rest @ ..] => {
            let name_and_json = rest.windows(2).find_map(|pair| match *pair {
                [name, text] if text.trim_start().starts_with('{') => Some((name, text)),
                _ => None,
            });
            let (name, text) = name_and_json.ok_or(SnippetError::Incomplete("the server's name or settings"))?;
            (json!({"servers": {name: as_json(text)?}}), Expansion::Pasted)
        }
        [_, "--add-mcp", text] => (as_json(text)?, Expansion::Pasted),
        ["claude" | "codex" | "gemini", "mcp", "add", rest @ ..] => (added(rest)?, Expansion::None),
        ["env", words @ ..] | words => {
            let (variables, words) = words.split_at(words.iter().take_while(|word| assignment(word).is_some()).count());
            (entry(words, variables.iter().filter_map(|word| assignment(word)).collect(), Map::new())?, Expansion::None)
        }
    })
}

/// What follows `mcp add`: options, a name, more options, and the command or the address.
fn added(words: &[&str]) -> Result<Value, SnippetError> {
    let (mut name, mut kind, mut variables, mut headers) = (None, None, Map::new(), Map::new());
    let (mut launch, mut words) = (Vec::new(), words.iter().copied().peekable());
    while let Some(word) = words.next() {
        let (option, attached) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        let mut value = || attached.or_else(|| words.next()).ok_or(SnippetError::Incomplete("an option's value"));
        match option {
            "--" => launch.extend(words.by_ref()),
            "-t" | "--transport" => kind = Some(value()?),
            "-s" | "--scope" | "--timeout" | "--description" => _ = value()?,
            "--trust" => {}
            "--url" => launch.push(value()?),
            "-e" | "--env" => {
                variables.extend([assignment(value()?).ok_or(SnippetError::Incomplete("a variable's value"))?]);
                variables.extend(std::iter::from_fn(|| assignment(words.next_if(|word| assignment(word).is_some())?)));
            }
            "-H" | "--header" => {
                let (name, value) = value()?.split_once(':').ok_or(SnippetError::Incomplete("a header's value"))?;
                headers.insert(name.trim().into(), value.trim().into());
            }
            _ if launch.first().is_some_and(|first| !is_address(first)) => launch.push(word),
            _ if word.starts_with('-') => return Err(SnippetError::UnknownOption(option.chars().take(32).collect())),
            _ if name.is_none() => name = Some(word),
            _ => launch.push(word),
        }
    }
    let mut entry = entry(&launch, variables, headers)?;
    if let Some(members) = entry.as_object_mut() {
        members.insert("type".into(), kind.into());
    }
    Ok(json!({"servers": {name.ok_or(SnippetError::Incomplete("the server's name"))?: entry}}))
}

fn entry(words: &[&str], variables: Map<String, Value>, headers: Map<String, Value>) -> Result<Value, SnippetError> {
    match words {
        [] => Err(SnippetError::Incomplete("the program to start")),
        [url] if is_address(url) => Ok(json!({"url": url, "headers": headers})),
        [command, args @ ..] => Ok(json!({"command": command, "args": args, "env": variables})),
    }
}

fn is_address(word: &str) -> bool {
    ["http://", "https://"].into_iter().any(|scheme| word.to_ascii_lowercase().starts_with(scheme))
}

fn assignment(word: &str) -> Option<(String, Value)> {
    word.split_once('=').filter(|(name, _)| is_name(name)).map(|(name, value)| (name.into(), value.into()))
}

/// Does what a shell would before splitting, or refuses. The backslashes of a Windows path stay.
fn prepared(line: &str, machine: &Machine) -> Result<String, SnippetError> {
    let expander = Expander { expansion: Expansion::Pasted, machine, folder: &machine.home };
    let in_quotes =
        |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$").replace('`', "\\`");
    let (mut done, mut quote, mut rest) = (String::new(), None, line);
    while let Some(character) = rest.chars().next() {
        let starts_word = done.is_empty() || done.ends_with([' ', '=']);
        rest = rest.get(character.len_utf8()..).unwrap_or_default();
        let mut filled = None;
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\' | '`' | '^') if rest.starts_with('\n') => {
                rest = rest.trim_start();
                done.push(' ');
                continue;
            }
            (_, '\\') if rest.starts_with([' ', '"', '\'', '$', '\\', '&', ';', '(', ')']) => {
                let (escaped, after) = rest.split_at(1);
                done.extend(["\\", escaped]);
                rest = after;
                continue;
            }
            (_, '\\') => done.push('\\'),
            (_, '$') if rest.starts_with('(') => return Err(SnippetError::NeedsShell),
            (_, '$') if rest.starts_with(|first: char| first == '{' || first.is_ascii_uppercase()) => {
                let length = match rest.starts_with('{') {
                    true => rest.find('}').map_or(rest.len(), |at| at + 1),
                    false => rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
                };
                let (name, after) = rest.split_at(length);
                let value = expander.expand(&format!("${{{}}}", name.trim_matches(['{', '}'])), None);
                filled = Some(
                    value.map_err(|obstacle| SnippetError::Unusable { subject: "That command".into(), obstacle })?,
                );
                rest = after;
            }
            (None, '"' | '\'') => quote = Some(character),
            (None, '~') if starts_word && (rest.is_empty() || rest.starts_with(['/', ' '])) => {
                filled = Some(machine.home.to_string_lossy().into_owned());
            }
            (None, '\n' | '`') => return Err(SnippetError::NeedsShell),
            // Inside a word these are more likely part of an address or a placeholder.
            (None, '|' | '&' | ';' | '>' | '<')
                if rest.starts_with([' ', '&', '|']) && (starts_word || character == ';') =>
            {
                return Err(SnippetError::NeedsShell);
            }
            _ => {}
        }
        match (filled, quote) {
            (Some(text), Some(_)) => done.push_str(&in_quotes(&text)),
            (Some(text), None) => done.push_str(&format!("\"{}\"", in_quotes(&text))),
            (None, _) => done.push(character),
        }
    }
    Ok(done)
}
