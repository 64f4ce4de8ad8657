//! What is wrong with a text, in words for someone who has never seen JSON. None of them quotes a value.

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {mistake}")]
pub(crate) struct Flaw {
    pub line: usize,
    pub mistake: Mistake,
}

impl Flaw {
    pub(crate) fn at(text: &str, offset: usize, mistake: Mistake) -> Self {
        Self { line: line_at(text, offset), mistake }
    }

    /// For a parser that says only where it stopped: what pasting may have left on that line or the one before.
    pub(super) fn near(text: &str, offset: usize, format: &'static str) -> Self {
        let line = line_at(text, offset);
        let trace = |(written, line): (&str, usize)| {
            let mistake = match written {
                _ if written.starts_with("```") => Mistake::Backticks,
                _ if written.contains(['\u{a0}', '\u{200b}']) => Mistake::InvisibleCharacter,
                _ if written.contains(['“', '”']) => Mistake::CurlyQuotes,
                _ if format == "YAML" && written.trim_start_matches(' ').starts_with('\t') => Mistake::Tab,
                _ => return None,
            };
            Some(Self { line, mistake })
        };
        let nearby = text.lines().zip(1..=line).skip(line.saturating_sub(2));
        nearby.filter_map(trace).last().unwrap_or(Self { line, mistake: Mistake::Not(format) })
    }
}

/// An edit did not read back as intended, so it was dropped.
#[derive(Debug, thiserror::Error)]
#[error("the edit would have changed something else")]
pub(crate) struct Unsure;

/// Completes "There is a problem on line 3: …".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Mistake {
    #[error("a character was not saved as UTF-8, so save the file again in that encoding")]
    Encoding,
    #[error("there is a comment, which the app cannot read")]
    Comment,
    #[error("there is a comma with nothing after it")]
    TrailingComma,
    #[error("a comma is missing")]
    MissingComma,
    #[error("there are curly quotes where straight quotes (\") are needed")]
    CurlyQuotes,
    #[error("there are single quotes where double quotes (\") are needed")]
    SingleQuotes,
    #[error("there are backticks (```), perhaps copied along with an example")]
    Backticks,
    #[error("a name needs double quotes (\") around it")]
    UnquotedName,
    #[error("there are single backslashes (\\) where double ones (\\\\) are needed")]
    SingleBackslash,
    #[error("some text has no closing quote, or has a tab or line break inside it")]
    UnclosedText,
    #[error("a bracket is never closed, so the file may have been cut short")]
    UnclosedBracket,
    #[error("a second block of settings starts after the first has ended")]
    SecondDocument,
    #[error("there is an invisible character or an unusual space, perhaps pasted from a web page")]
    InvisibleCharacter,
    #[error("the settings are nested more than 512 levels deep")]
    TooDeep,
    #[error("there is something that is not valid {0}, the format that the app reads")]
    Not(&'static str),
    #[error("a table or a name appears a second time, so it is unclear which one is meant")]
    RepeatedInToml,
    #[error("there is a tab where spaces are needed")]
    Tab,
    #[error("the settings should be names, each followed by a colon and its value")]
    RootNotAMapping,
    #[error("\"{0}\" should hold servers by name, not a list or a single value")]
    NotATable(String),
    #[error("the settings should be one block in curly brackets {{ }}")]
    RootNotAnObject,
    #[error("\"{0}\" should be a block in curly brackets {{ }}")]
    NotAnObject(String),
    #[error("\"{key}\" appears a second time (first on line {first_line}), so it is unclear which one is meant")]
    Repeated { key: String, first_line: usize },
}

/// Counts lines as editors do: LF, CRLF and a lone CR each end one.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    let before = text.get(..offset).unwrap_or(text);
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}
