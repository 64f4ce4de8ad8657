//! Times of day, and lengths of time.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Clock {
    /// Past 23 for a length of time.
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
    pub nanosecond: u32,
}

pub(crate) struct Written<'a> {
    pub clock: Clock,
    has_seconds: bool,
    has_half_day: bool,
    /// With any space before it.
    zone: &'a str,
}

impl Clock {
    /// Without the formatter, which would be a tenth of loading a column of them.
    pub fn write_to(self, text: &mut String) {
        let two = |number: u32| [number / 10 % 10, number % 10].map(|digit| char::from(b'0' + digit as u8));
        text.extend((self.hour >= 100).then(|| (self.hour / 100).to_string()));
        text.extend(two(self.hour));
        for part in [self.minute, self.second] {
            text.push(':');
            text.extend(two(part));
        }
        if self.nanosecond > 0 {
            text.push_str(format!(".{:09}", self.nanosecond).trim_end_matches('0'));
        }
    }

    pub const fn of_milliseconds(total: u64) -> Self {
        let (seconds, nanosecond) = (total / 1000, (total % 1000) as u32 * 1_000_000);
        Self {
            hour: (seconds / 3600) as u32,
            minute: (seconds / 60 % 60) as u32,
            second: (seconds % 60) as u32,
            nanosecond,
        }
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_to(&mut text);
        out.write_str(&text)
    }
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at_checked(text.bytes().take_while(u8::is_ascii_digit).count()).unwrap_or((text, ""))
}

fn sixtieths(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = leading_digits(text.strip_prefix(':')?);
    digits.parse().ok().filter(|&count| count < 60 && digits.len() == 2).map(|count| (count, rest))
}

pub(crate) fn parse(text: &str) -> Option<Written<'_>> {
    let (hours, rest) = Some(leading_digits(text)).filter(|(hours, _)| hours.len() <= 4)?;
    let (minute, rest) = sixtieths(rest)?;
    let seconds = sixtieths(rest);
    let (second, mut rest) = seconds.unwrap_or((0, rest));
    let mut clock = Clock { hour: hours.parse().ok()?, minute, second, nanosecond: 0 };
    if let Some((fraction, after)) = rest.strip_prefix(['.', ',']).filter(|_| seconds.is_some()).map(leading_digits) {
        (clock.nanosecond, rest) = (format!("{fraction:0<9.9}").parse().ok()?, after);
    }
    let half_days = [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)].into_iter().filter(|_| !rest.is_empty());
    let half_day = half_days.into_iter().find_map(|(word, hours)| {
        let (start, after) = rest.trim_start().split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some((hours, after))
    });
    if let Some((hours, after)) = half_day {
        (clock.hour, rest) = (Some(clock.hour).filter(|&hour| hour <= 12)? % 12 + hours, after);
    }
    is_zone(rest.trim_start()).then_some(Written {
        clock,
        has_seconds: seconds.is_some(),
        has_half_day: half_day.is_some(),
        zone: rest,
    })
}

/// "14:30:00" for "2:30 pm".
pub fn time_in_full(text: &str) -> Option<String> {
    parse(text).map(|time| time.clock.to_string())
}

/// Nothing, "Z", "CET", "+02:00" or "GMT-0500".
fn is_zone(text: &str) -> bool {
    let offset = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_offset =
        |digits: &str| digits.len() <= 5 && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    text.len() - offset.len() <= 4 && (offset.is_empty() || offset.strip_prefix(['+', '-']).is_some_and(is_offset))
}

impl Written<'_> {
    pub const fn has_zone(&self) -> bool {
        !self.zone.is_empty()
    }

    /// Writes another time in the same manner.
    pub fn like(&self, clock: Clock) -> String {
        let (hour, half_day) = match self.has_half_day {
            true => ((clock.hour + 11) % 12 + 1, if clock.hour < 12 { " AM" } else { " PM" }),
            false => (clock.hour, ""),
        };
        let mut text = Clock { hour, ..clock }.to_string();
        if !self.has_seconds && (clock.second, clock.nanosecond) == (0, 0) {
            text.truncate(text.len() - ":00".len());
        }
        [text.strip_prefix('0').filter(|_| self.has_half_day).unwrap_or(&text), half_day, self.zone].concat()
    }
}
