//! What one column's cells could be, counted as they go by, and the reading that follows from that.

use keylend_policy::text::{counted, shorten};
use keylend_store::Reading;

use crate::date::{self, Moment};
use crate::number::{self, Figure};
use crate::value::{error_in, is_placeholder, truth};
use crate::{Cell, Question, time};

/// A column that is mostly words by then is text, and is looked at no further.
const ENOUGH_WORDS: u64 = 2000;
/// A double holds 15 digits exactly.
const TOO_LONG_FOR_A_NUMBER: usize = 16;
/// When every value is this long, they are barcodes or the like.
const LONG_ID: usize = 12;
/// Excel's numbers for the days from 1954 to 2064.
const LIKELY_DAYS: std::ops::Range<f64> = 20_000.0..60_000.0;
#[rustfmt::skip]
const CODE_HEADINGS: &[&str] = &[
    "telephone", "tel", "telefon", "teléfono", "fax", "zip", "postcode", "postal", "plz", "ean", "upc", "gtin", "barcode",
    "isbn",
];
#[rustfmt::skip]
const DATE_HEADINGS: &[&str] = &[
    "date", "datum", "fecha", "дата", "day", "when", "dob", "born", "birthday", "joined", "hired", "created", "updated",
    "ordered", "shipped", "delivered", "start", "end", "deadline", "expiry", "expires",
];
const TYPED: [Reading; 7] = {
    use Reading::{Boolean, DateDmy, DateMdy, DateYmd, Number, NumberComma, Time};
    [Number, NumberComma, DateDmy, DateMdy, DateYmd, Time, Boolean]
};

/// A row's number, and what its cell holds.
type Example = Option<(u32, String)>;

#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// Cells of any kind.
    pub filled: u64,
    pub errors: u64,
    /// Those that are not errors or placeholders.
    values: u64,
    words: u64,
    /// Its cells, from the first on, that say yes or no in any way.
    truths: u64,
    /// For each of [`TYPED`], how many it reads, and the first that it doesn't.
    fits: [(u64, Example); 7],
    /// The first that is two numbers, and the first that is two dates.
    two_numbers: Example,
    two_dates: Example,
    /// How far the first numbers of its dates range, and the last.
    date_ends: Option<[(i16, i16); 2]>,
    /// Some date has a day and a month that could change places.
    may_swap: bool,
    is_code: bool,
    has_short_number: bool,
    /// Its numbers that could be dates: as days, and as 20260331.
    day_numbers: [u64; 2],
    has_bare_number: bool,
    pub unit: String,
    other_unit: Example,
    pub has_time: bool,
    /// The row of a total that its numbers add up to a multiple of.
    pub outgrown_total: Option<u32>,
    /// For new cells: its last, or its largest number, which shows how thousands are written.
    pub model: String,
    largest: f64,
    /// Under each decimal mark: of all of its numbers, and of those since the last total.
    pub sums: [[f64; 2]; 2],
}

/// What the rest of its sheet shows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    pub number: Option<Reading>,
    pub date: Option<Reading>,
}

fn note(example: &mut Example, row: u32, text: &str) {
    example.get_or_insert_with(|| (row, shorten(text, 40)));
}

fn words_of(heading: &str) -> Vec<String> {
    heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// "Barcode" and "Home phone no.", but not "Mobile sales".
fn names_a_code(heading: &str, has_decimals: bool) -> bool {
    let is_filler = |word: &&String| ["number", "no", "nr", "code"].contains(&word.as_str());
    words_of(heading).iter().rfind(|word| !is_filler(word)).is_some_and(|word| match word.as_str() {
        // Also a kind of sale.
        "mobile" | "phone" => !has_decimals,
        // As numbers, 1.1 and 1.10 would be one.
        "sku" | "version" => has_decimals,
        word => CODE_HEADINGS.contains(&word),
    })
}

impl Tally {
    pub fn add(&mut self, Cell { text, is_exact, .. }: Cell<'_>, row: u32) {
        self.truths += u64::from(self.truths == self.filled && truth(text, true).is_some());
        self.filled += 1;
        if self.words >= ENOUGH_WORDS && self.words * 2 > self.values {
            (self.words, self.values) = (self.words + 1, self.values + 1);
            return;
        }
        let fits = if let Some(figure) = number::parse(text, is_exact) {
            self.add_number(&figure, row, text);
            let [point, comma] = figure.values.map(|value| value.is_some());
            [point, comma, false, false, false, false, false]
        } else if let Some(written) = date::parse(text) {
            let [day, month, year] = self.add_date(&written, row, text);
            [false, false, day, month, year, false, false]
        } else {
            let is_time = time::parse(text).is_some_and(|time| !time.has_zone());
            [false, false, false, false, false, is_time, truth(text, false).is_some()]
        };
        if !fits.contains(&true) {
            let is_error = error_in(text).is_some();
            self.errors += u64::from(is_error);
            if is_error || is_placeholder(text) {
                return;
            }
            self.words += 1;
        } else if let [false, false, ..] = fits {
            text.clone_into(&mut self.model);
        }
        self.values += 1;
        for ((count, misfit), fits) in self.fits.iter_mut().zip(fits) {
            if fits { *count += 1 } else { note(misfit, row, text) }
        }
    }

    fn add_number(&mut self, figure: &Figure<'_>, row: u32, text: &str) {
        self.is_code |= figure.is_code || figure.bare_digits >= TOO_LONG_FOR_A_NUMBER;
        self.has_short_number |= figure.bare_digits < LONG_ID;
        let [point, comma] = figure.values;
        if point.zip(comma).is_some_and(|(point, comma)| point != comma) {
            note(&mut self.two_numbers, row, text);
        }
        for sums in &mut self.sums {
            sums.iter_mut().zip(figure.values).for_each(|(sum, value)| *sum += value.unwrap_or_default());
        }
        let (value, [days, run_together]) = (point.or(comma).unwrap_or_default(), &mut self.day_numbers);
        if value.abs() >= self.largest {
            self.largest = value.abs();
            text.clone_into(&mut self.model);
        }
        *days += u64::from(LIKELY_DAYS.contains(&value));
        *run_together += u64::from(figure.bare_digits == 8 && Moment::of_number(value, false).is_some());
        match figure.unit {
            "" => self.has_bare_number |= value != 0.0,
            unit if self.unit.is_empty() => self.unit = unit.into(),
            unit if self.unit != unit => note(&mut self.other_unit, row, text),
            _ => {}
        }
    }

    fn add_date(&mut self, written: &date::Written<'_>, row: u32, text: &str) -> [bool; 3] {
        let moments = written.moments();
        let mut read = moments.iter().flatten();
        if let Some(first) = read.next() {
            self.has_time |= first.has_time();
            self.may_swap = self.may_swap || (moments[0] != moments[1] && !written.is_dotted());
            if read.any(|other| other != first) {
                note(&mut self.two_dates, row, text);
                let ranges = self.date_ends.get_or_insert([(i16::MAX, 0); 2]).iter_mut();
                ranges
                    .zip(written.ends())
                    .for_each(|((low, high), end)| (*low, *high) = (end.min(*low), end.max(*high)));
            }
        }
        moments.map(|moment| moment.is_some())
    }

    const fn is_empty(&self) -> bool {
        self.values == 0
    }

    /// Most of its cells are numbers, dates, times or truths.
    pub const fn is_typed(&self) -> bool {
        self.words * 2 < self.values
    }

    fn fit(&self, reading: Reading) -> u64 {
        TYPED.iter().zip(&self.fits).find(|(typed, _)| **typed == reading).map_or(self.values, |(_, (count, _))| *count)
    }

    pub fn reads_whole_as(&self, reading: Reading) -> bool {
        let are_days = reading.is_date() && self.day_numbers.contains(&self.values);
        self.fit(reading) == self.values || are_days || (reading == Reading::Boolean && self.truths == self.filled)
    }

    /// What this column alone proves about how its sheet is written.
    pub fn proves(&self) -> Option<Reading> {
        let pairs = [[Reading::Number, Reading::NumberComma], [Reading::DateDmy, Reading::DateMdy]];
        pairs.into_iter().filter(|_| !self.is_code && !self.is_empty() && !self.may_lead_with_year()).find_map(
            |[one, other]| match [one, other].map(|reading| self.fit(reading) == self.values) {
                [true, false] => Some(one),
                [false, true] => Some(other),
                _ => None,
            },
        )
    }

    /// `mark` is for a column of whole numbers, in case one with a fraction is written to it.
    pub fn reading(&self, heading: &str, habits: Habits, mark: Reading) -> Result<Reading, Question> {
        let most = self.fits.iter().map(|(count, _)| *count).max().unwrap_or_default();
        let mut best: Vec<Reading> = TYPED.into_iter().filter(|&reading| self.fit(reading) == most).collect();
        let are_numbers = best.iter().any(|reading| reading.is_number());
        let is_named_a_code = self.unit.is_empty() && names_a_code(heading, self.proves().is_some());
        if !self.is_typed() || (are_numbers && (self.is_code || !self.has_short_number || is_named_a_code)) {
            return Ok(Reading::Text);
        }
        let example = |example: &Example| example.clone().map(|(row, text)| format!("“{text}” in row {row}"));
        let ask = |text: String, answers: Vec<Reading>| Err(Question { text, answers });
        if are_numbers && self.two_numbers.is_none() && best.len() > 1 {
            best = vec![habits.number.unwrap_or(mark)];
        } else if !are_numbers && best.len() > 1 {
            self.narrow_dates(&mut best);
        }
        let Some(&first) = best.first() else { return Ok(Reading::Text) };
        if most < self.values {
            let misfit = TYPED.iter().zip(&self.fits).find(|(typed, _)| **typed == first);
            let misfit = misfit.and_then(|(_, (_, misfit))| example(misfit)).unwrap_or_default();
            let (kind, others) = (first.noun(), counted(self.values - most, "cell"));
            return ask(format!("Most of it is {kind}, but {others} can't be read so, such as {misfit}."), best);
        }
        if let Some(other) = example(&self.other_unit) {
            return ask(format!("It mixes “{}” with other units, such as {other}.", self.unit), best);
        }
        if let Some(row) = self.outgrown_total {
            return ask(
                format!("It adds up to a multiple of the total in row {row}, so some of its rows must be subtotals."),
                best,
            );
        }
        if self.unit == "%" && self.has_bare_number {
            return ask("Some of its numbers are percentages and some are not.".into(), best);
        }
        if are_numbers
            && self.unit.is_empty()
            && words_of(heading).iter().any(|word| DATE_HEADINGS.contains(&word.as_str()))
        {
            match self.day_numbers.map(|count| count == self.values) {
                [_, true] => return Ok(Reading::DateYmd),
                [true, _] => {
                    return ask("Its numbers may be Excel's numbers for days.".into(), vec![Reading::DateYmd, first]);
                }
                _ => {}
            }
        }
        let (habit, doubtful) =
            if are_numbers { (habits.number, &self.two_numbers) } else { (habits.date, &self.two_dates) };
        match habit.filter(|habit| best.contains(habit)) {
            _ if best.len() == 1 => Ok(first),
            Some(habit) => Ok(habit),
            None => ask(format!("{} can be read in more than one way.", example(doubtful).unwrap_or_default()), best),
        }
    }

    /// In 26/03/04, 26/03/19 and so on, the number that stands still may well be the year.
    fn may_lead_with_year(&self) -> bool {
        let spans =
            self.date_ends.filter(|_| self.fit(Reading::DateYmd) > 0).map(|ends| ends.map(|(low, high)| high - low));
        spans.is_some_and(|[first, last]| (first == 0 && last > 0) || (first <= 2 && last > first + 1))
    }

    fn narrow_dates(&self, orders: &mut Vec<Reading>) {
        if self.two_dates.is_none() && !self.may_swap {
            orders.truncate(1);
        } else if !self.may_lead_with_year() {
            orders.retain(|&order| order != Reading::DateYmd);
        }
        if !self.may_swap && orders.contains(&Reading::DateDmy) {
            orders.retain(|&order| order != Reading::DateMdy);
        }
    }
}
