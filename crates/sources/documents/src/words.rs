//! Text as FTS5 is to see it. A query's words are always quoted, so none is ever taken for syntax.

/// Control characters, which FTS5 takes for spaces. They are cleared from a page before these are put in.
pub(crate) const MATCH_START: char = '\u{2}';
pub(crate) const MATCH_END: char = '\u{3}';
pub(crate) const NEXT_PASSAGE: char = '\u{1E}';
const GAP: char = '\u{1F}';
const MARKS: [char; 4] = [MATCH_START, MATCH_END, NEXT_PASSAGE, GAP];

const MOST_WORDS: usize = 32;
/// In words: about a paragraph.
const NEAR: usize = 30;
/// A model often asks a whole question.
const IDLE_WORDS: &str = "a about an and any are as at be by can could do does for from has have how i if in is it \
    me my of on or our should so that the their there this to was we what when where which who why will with would you your";

/// These scripts put no spaces between words, so each character is indexed as one.
const fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
        || matches!(character, '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}')
        || matches!(character, '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

pub(crate) fn for_index(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if is_unspaced(character) => spaced.extend([GAP, character, GAP]),
            _ if MARKS.contains(&character) => spaced.push(' '),
            _ => spaced.push(character),
        }
    }
    spaced
}

pub(crate) fn as_written(indexed: &str) -> String {
    indexed.replace(MARKS, "")
}

pub(crate) struct Query(Vec<String>);

impl Query {
    /// Words in double quotes must stand together. `None` if there is no word at all.
    pub fn new(text: &str) -> Option<Self> {
        let pieces = text.split(['"', '“', '”']).zip([false, true].into_iter().cycle());
        let mut words: Vec<String> = pieces
            .flat_map(|(piece, is_quoted)| if is_quoted { vec![piece] } else { piece.split_whitespace().collect() })
            .map(|word| word.trim_end_matches(|last: char| last.is_ascii_punctuation()).to_lowercase())
            .map(|word| word.strip_suffix("'s").or(word.strip_suffix("’s")).map_or(word.clone(), Into::into))
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        let is_idle = |word: &String| IDLE_WORDS.split(' ').any(|idle| idle == word);
        if !words.iter().all(is_idle) {
            words.retain(|word| !is_idle(word));
        }
        words.truncate(MOST_WORDS);
        (!words.is_empty()).then_some(Self(words))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    /// What to search for in turn: all of its words close together, all of them in one part, and then any of them.
    pub fn attempts(&self) -> Vec<String> {
        let all: Vec<_> = self.0.iter().map(|word| quoted(word)).collect();
        let any: Vec<_> =
            self.0.iter().flat_map(|word| pairs(word)).map(|part| quoted(&part)).take(MOST_WORDS).collect();
        let near = (all.len() > 1).then(|| format!("NEAR({}, {NEAR})", all.join(" ")));
        let mut attempts: Vec<_> = near.into_iter().chain([all.join(" AND "), any.join(" OR ")]).collect();
        attempts.dedup();
        attempts
    }

    /// For when nothing else is found: any word that starts with one of its own.
    pub fn last_resort(&self) -> Option<String> {
        let starts = self.0.iter().filter(|word| word.chars().count() > 2).map(|word| quoted(word) + "*");
        starts.reduce(|left, right| format!("{left} OR {right}"))
    }
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", for_index(&word.replace('\0', " ")))
}

/// A sentence with no spaces is sought two characters at a time.
fn pairs(word: &str) -> Vec<String> {
    let characters: Vec<char> = word.chars().collect();
    let pairs = characters.array_windows().filter(|&&[left, right]| is_unspaced(left) && is_unspaced(right));
    let pairs: Vec<String> = pairs.map(String::from_iter).collect();
    if pairs.is_empty() { vec![word.into()] } else { pairs }
}
