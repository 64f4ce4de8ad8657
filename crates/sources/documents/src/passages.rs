//! A page's title, and its text cut into passages at its headings and paragraphs.

use keylend_policy::text::shorten;

const LONGEST_PASSAGE: usize = 1200;
const LONGEST_HEADING: usize = 150;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Passage {
    /// "Leave › Carrying over"
    pub heading: String,
    pub text: String,
}

pub(crate) struct Outline {
    pub title: String,
    pub passages: Vec<Passage>,
}

/// `path` says whether it is Markdown, and stands in for a title.
pub(crate) fn outline(path: &str, text: &str) -> Outline {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let mut cutter = Cutter::default();
    if ending.starts_with(['t', 'T']) {
        cutter.section = text.into();
    } else {
        cutter.read_markdown(text);
    }
    cutter.end_section(0);
    // So that even an empty page is found by its name.
    if cutter.passages.is_empty() {
        cutter.passages.push(Passage { heading: String::new(), text: String::new() });
    }
    Outline { title: cutter.title.unwrap_or_else(|| stem.into()), passages: cutter.passages }
}

#[derive(Default)]
struct Cutter {
    title: Option<String>,
    /// The headings above the section, each with its level.
    trail: Vec<(usize, String)>,
    section: String,
    passages: Vec<Passage>,
}

impl Cutter {
    fn read_markdown(&mut self, text: &str) {
        let front = front_matter(text);
        let named = front.and_then(|(front, _)| front.lines().find_map(|line| line.strip_prefix("title:")));
        self.title =
            named.map(|title| title.trim().trim_matches(['"', '\''])).filter(|title| !title.is_empty()).map(short);
        self.section = front.map(|(front, _)| format!("{front}\n\n")).unwrap_or_default();
        let (mut lines, mut fence) = (front.map_or(text, |(_, body)| body).lines().peekable(), None);
        while let Some(line) = lines.next() {
            let mark = ["```", "~~~"].into_iter().find(|mark| line.trim_start().starts_with(mark));
            let is_prose = fence.is_none() && mark.is_none();
            fence = if fence == mark { None } else { fence.or(mark) };
            let starts_paragraph = self.section.is_empty() || self.section.ends_with("\n\n");
            let underlined = lines.peek().filter(|_| starts_paragraph).and_then(|next| underlined(line, next));
            match hashed(line).or(underlined).filter(|_| is_prose) {
                Some((level, words)) => {
                    lines.next_if(|_| hashed(line).is_none());
                    self.begin_section(level, words);
                }
                None => self.section.extend([line, "\n"]),
            }
        }
    }

    fn begin_section(&mut self, level: usize, words: &str) {
        self.end_section(level);
        if level == 1 || self.trail.is_empty() && self.passages.is_empty() {
            self.title.get_or_insert_with(|| short(words));
        }
        self.trail.retain(|(above, _)| *above < level);
        self.trail.push((level, short(words)));
    }

    /// `next_level` is that of the heading which follows.
    fn end_section(&mut self, next_level: usize) {
        let section = std::mem::take(&mut self.section);
        let heading = Vec::from_iter(self.trail.iter().map(|(_, words)| words.as_str())).join(" › ");
        let mut rest = section.trim();
        // A heading with nothing at all below it can still be found.
        if rest.is_empty() && self.trail.last().is_some_and(|(level, _)| *level >= next_level) {
            self.passages.push(Passage { heading: heading.clone(), text: String::new() });
        }
        while !rest.is_empty() {
            let (text, after) = cut(rest, LONGEST_PASSAGE);
            self.passages.push(Passage { heading: heading.clone(), text: text.trim().into() });
            rest = after.trim_start_matches('\n');
        }
    }
}

/// What stands between two lines of dashes at the very start, and the rest.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let is_dashes = |line: &&str| line.trim_end() == "---";
    let (_, rest) = text.split_once('\n').filter(|(first, _)| is_dashes(first))?;
    let (front, rest) =
        rest.split_at(rest.split_inclusive('\n').take_while(|line| !is_dashes(line)).map(str::len).sum());
    (!rest.is_empty()).then(|| (front, rest.split_once('\n').map_or("", |(_, body)| body)))
}

fn short(words: &str) -> String {
    shorten(words, LONGEST_HEADING)
}

fn hashed(line: &str) -> Option<(usize, &str)> {
    let words = line.trim_start_matches('#');
    let level = line.len() - words.len();
    let bare = words.trim_end().trim_end_matches('#');
    let words = if bare.ends_with(' ') { bare } else { words };
    ((1..=6).contains(&level) && words.starts_with([' ', '\t']) && !words.trim().is_empty())
        .then(|| (level, words.trim()))
}

fn underlined<'a>(line: &'a str, next: &str) -> Option<(usize, &'a str)> {
    let is_rule_of = |mark: &char| next.trim_end().len() > 1 && next.trim_end().chars().all(|found| found == *mark);
    let level = ['=', '-'].iter().position(is_rule_of)? + 1;
    line.starts_with(char::is_alphanumeric).then(|| (level, line.trim()))
}

/// At most `most` bytes, ending at the best break in their second half.
pub(crate) fn cut(text: &str, most: usize) -> (&str, &str) {
    let (start, _) = text.split_at(text.floor_char_boundary(most));
    let break_at = |mark: &str| start.rfind(mark).map(|at| at + mark.len()).filter(|&at| at > most / 2);
    let best = ["\n\n", "\n", ". ", "。", " "].into_iter().find_map(break_at).filter(|_| start.len() < text.len());
    text.split_at(best.unwrap_or(start.len()))
}
