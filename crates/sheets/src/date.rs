//! Dates in their usual spellings. A time is kept as the clock showed it, without its zone.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use jiff::fmt::temporal::DateTimePrinter;
use keylend_policy::text::capitalised;

use crate::time::{self, Clock};

const LONGEST: usize = 64;
/// A two-digit year from here on is of the 1900s, as in Windows.
const PIVOT: i16 = 50;
const MONTHS: [&str; 7] = [
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche";
const FILLERS: [&str; 16] =
    ["st", "nd", "rd", "th", "er", "of", "at", "de", "um", "à", "年", "月", "日", "년", "월", "일"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    pub date: Date,
    pub clock: Clock,
}

pub(crate) struct Written<'a> {
    /// Without its time.
    text: &'a str,
    parts: [Part; 3],
    time: Option<time::Written<'a>>,
    /// It has a weekday or an ordinal, which another date would not share.
    is_wordy: bool,
}

#[derive(Clone, Default)]
struct Part {
    at: Range<usize>,
    value: i16,
    /// The months of the language in which this one is named.
    months: Option<&'static str>,
}

impl Moment {
    pub fn has_time(self) -> bool {
        self.clock != Clock::default()
    }

    pub fn iso(self, with_time: bool) -> String {
        let mut text = String::with_capacity(32);
        let _ = DateTimePrinter::new().print_date(&self.date, &mut text);
        if with_time {
            text.push(' ');
            self.clock.write_to(&mut text);
        }
        text
    }

    /// From Excel's count of days, or a date run together as 20260331.
    pub fn of_number(number: f64, is_1904: bool) -> Option<Self> {
        const DAY: f64 = 86_400_000.0;
        if (1.8e7..2.2e7).contains(&number) && number.fract() == 0.0 {
            let digits = number as i32;
            let date = Date::new((digits / 10_000) as i16, (digits / 100 % 100) as i8, (digits % 100) as i8).ok()?;
            return Some(Self { date, clock: Clock::default() });
        }
        let milliseconds = (Some(number).filter(|days| (0.0..3e6).contains(days))? * DAY).round();
        let epoch = match is_1904 {
            true => date(1904, 1, 1),
            // Excel counts a 29 February 1900, which never was.
            false if number < 61.0 => date(1899, 12, 31),
            false => date(1899, 12, 30),
        };
        let date = epoch.checked_add(((milliseconds / DAY) as i64).days()).ok()?;
        Some(Self { date, clock: Clock::of_milliseconds((milliseconds % DAY) as u64) })
    }
}

pub(crate) fn parse(text: &str) -> Option<Written<'_>> {
    (text.len() <= LONGEST && text.bytes().any(|byte| byte.is_ascii_digit())).then_some(())?;
    let (text, time) = match text.bytes().position(|byte| byte == b':') {
        Some(colon) => {
            let hour = text.bytes().take(colon).rev().take_while(u8::is_ascii_digit).count();
            let (day, time) = text.split_at_checked(colon - hour)?;
            (day, Some(time::parse(time).filter(|time| time.clock.hour < 24)?))
        }
        None => (text, None),
    };
    if let Some(parts) = padded(text) {
        return Some(Written { text, parts, time, is_wordy: false });
    }
    let (mut parts, mut count, mut is_wordy, mut at) = (<[Part; 3]>::default(), 0, false, 0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let (value, months, length) = match rest.as_bytes() {
            [b' ' | b'/' | b'-' | b'.' | b',', ..] => (None, None, 1),
            [b'0'..=b'9', ..] => {
                let digits = rest.bytes().take_while(u8::is_ascii_digit);
                let length = Some(digits.clone().count()).filter(|length| matches!(length, 1 | 2 | 4))?;
                (Some(digits.fold(0, |value, digit| value * 10 + i16::from(digit - b'0'))), None, length)
            }
            _ => {
                let word = rest.split(|c: char| !c.is_alphabetic()).next().filter(|word| !word.is_empty())?;
                let month = meaning(word, &mut is_wordy)?;
                (month.map(|(month, _)| month), month.map(|(_, months)| months), word.len())
            }
        };
        if let Some(value) = value {
            *parts.get_mut(count)? = Part { at: at..at + length, value, months };
            count += 1;
        }
        at += length;
    }
    Some(Written { text, parts, time, is_wordy }).filter(|written| count == 3 && written.is_parted_as_a_date())
}

/// The commonest forms, 2026-03-31 and 31/03/2026, which need no search for their parts.
fn padded(text: &str) -> Option<[Part; 3]> {
    let part = |at: Range<usize>| {
        let digit = |value: i16, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + i16::from(byte - b'0'));
        Some(Part { value: text.as_bytes().get(at.clone())?.iter().try_fold(0, digit)?, at, months: None })
    };
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] | [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T'] => {
            Some([part(0..4)?, part(5..7)?, part(8..10)?])
        }
        [_, _, left @ (b'.' | b'/'), _, _, right, _, _, _, _, rest @ ..]
            if left == right && matches!(rest, [] | [b' ']) =>
        {
            Some([part(0..2)?, part(3..5)?, part(6..10)?])
        }
        _ => None,
    }
}

/// A month and its language, or nothing for a word that adds nothing. `None` for a word that is no part of a date.
fn meaning(word: &str, is_wordy: &mut bool) -> Option<Option<(i16, &'static str)>> {
    if word == "T" {
        return Some(None);
    }
    let word = word.to_lowercase();
    if FILLERS.contains(&word.as_str()) {
        *is_wordy |= matches!(word.as_str(), "st" | "nd" | "rd" | "th" | "er");
        return Some(None);
    }
    let word = match word.as_str() {
        "mrz" => "mär",
        "mrt" => "maa",
        word if word.len() < 3 => return None,
        word => word,
    };
    let in_language =
        |months: &'static str| Some((months.split(' ').position(|name| name.starts_with(word))? as i16 + 1, months));
    let month = MONTHS.into_iter().find_map(in_language);
    *is_wordy |= month.is_none();
    (month.is_some() || WEEKDAYS.split(' ').any(|name| name.starts_with(word))).then_some(month)
}

impl Written<'_> {
    fn separators(&self) -> [&str; 2] {
        let [first, second, third] = &self.parts;
        let gap =
            |left: &Part, right: &Part| self.text.get(left.at.end..right.at.start).unwrap_or_default().trim_ascii();
        [gap(first, second), gap(second, third)]
    }

    fn is_parted_as_a_date(&self) -> bool {
        let ([left, right], [.., last]) = (self.separators(), &self.parts);
        match self.parts.iter().filter(|part| part.months.is_some()).count() {
            // 1.2.10 is a version.
            0 if left == "." && last.at.len() < 4 => right == "." && self.parts.iter().all(|part| part.at.len() > 1),
            0 => (left == right && matches!(left, "/" | "-" | ".")) || !left.is_ascii(),
            named => named == 1,
        }
    }

    /// Nobody who parts a date with dots puts its month first.
    pub fn is_dotted(&self) -> bool {
        self.separators() == ["."; 2]
    }

    /// Under each [`Order`].
    pub fn moments(&self) -> [Option<Moment>; 3] {
        let first = self.moment(Order::Dmy);
        if self.parts[0].at.len() == 4 { [first; 3] } else { [first, self.moment(Order::Mdy), self.moment(Order::Ymd)] }
    }

    /// Its first and last numbers.
    pub const fn ends(&self) -> [i16; 2] {
        [self.parts[0].value, self.parts[2].value]
    }

    /// Its year, month and day.
    fn roles(&self, order: Order) -> Option<[&Part; 3]> {
        let [first, second, third] = &self.parts;
        Some(match order {
            _ if first.months.is_some() => [third, first, second],
            _ if first.at.len() == 4 => [first, second, third],
            Order::Ymd if third.at.len() == 2 && first.at.len() == 2 => [first, second, third],
            _ if second.months.is_some() => [third, second, first],
            Order::Dmy => [third, second, first],
            Order::Mdy => [third, first, second],
            Order::Ymd => return None,
        })
    }

    pub fn moment(&self, order: Order) -> Option<Moment> {
        let [year, month, day] = self.roles(order).filter(|[year, _, day]| year.months.or(day.months).is_none())?;
        let year = match (year.at.len(), year.value) {
            (2, short) => short + if short < PIVOT { 2000 } else { 1900 },
            (4, year @ (1800..=2200 | 9999)) => year,
            _ => return None,
        };
        let date = Date::new(year, month.value.try_into().ok()?, day.value.try_into().ok()?).ok()?;
        Some(Moment { date, clock: self.time.as_ref().map(|time| time.clock).unwrap_or_default() })
    }

    /// Writes another date in the same manner.
    pub fn like(&self, order: Order, moment: Moment) -> Option<String> {
        let [year, month, day] = self.roles(order).filter(|_| !self.is_wordy)?;
        let width = if month.at.len() == 1 || day.at.len() == 1 { 1 } else { 2 };
        let years = moment.date.year() % if year.at.len() == 2 { 100 } else { 10_000 };
        let months = match month.months {
            Some(names) => {
                let (model, name) =
                    (self.text.get(month.at.clone())?, names.split(' ').nth(moment.date.month() as usize - 1)?);
                let name: String = name.chars().take(if model.chars().count() == 3 { 3 } else { usize::MAX }).collect();
                if model.starts_with(char::is_uppercase) { capitalised(&name) } else { name }
            }
            None => format!("{:0width$}", moment.date.month()),
        };
        let mut new = [(year, format!("{years:02}")), (month, months), (day, format!("{:0width$}", moment.date.day()))];
        new.sort_by_key(|(part, _)| std::cmp::Reverse(part.at.start));
        let mut text = self.text.to_owned();
        new.iter().for_each(|(part, with)| text.replace_range(part.at.clone(), with));
        Some(match &self.time {
            Some(time) => text + &time.like(moment.clock),
            None if moment.has_time() => format!("{text} {}", moment.clock),
            None => text,
        })
    }
}
