//! A cell's value under its column's reading, and how a new value is written there.

use std::borrow::Cow;

use keylend_policy::text::{capitalised, shorten};
use keylend_store::Reading;

use crate::date::{self, Moment, Order};
use crate::number::{self, Mark};
use crate::row::tidy;
use crate::{Cell, Column, SheetError, time};

/// Stands for a formula whose value was never saved.
pub(crate) const UNSAVED: &str = "#UNSAVED!";
#[rustfmt::skip]
const ERRORS: &[&str] = &[
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#DATA!", "#ERROR!",
    "#GETTING_DATA", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOM?", "#N/D", "#N/B", "#¡VALOR!", "#¡DIV/0!",
];
const PLACEHOLDERS: &[&str] =
    &["-", "--", "---", "–", "—", "?", ".", "n/a", "na", "n.a.", "nan", "nat", "null", "none", "\\N", "0000-00-00"];
/// Spreadsheet programs write the first five. The rest count once the owner has said that the column is of yes and no.
const TRUTHS: [[&str; 2]; 10] = [
    ["false", "true"],
    ["falsch", "wahr"],
    ["faux", "vrai"],
    ["falso", "verdadero"],
    ["onwaar", "waar"],
    ["no", "yes"],
    ["n", "y"],
    ["0", "1"],
    ["nein", "ja"],
    ["non", "oui"],
];

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Number(f64),
    Boolean(bool),
    /// Dates and times too, in ISO form.
    Text(Cow<'a, str>),
}

/// Why a filled cell has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Error,
    UnsavedFormula,
    /// It is not of its column's type.
    Misfit,
}

pub(crate) fn error_in(text: &str) -> Option<Gap> {
    text.starts_with('#').then_some(())?;
    if text == UNSAVED { Some(Gap::UnsavedFormula) } else { ERRORS.contains(&text).then_some(Gap::Error) }
}

/// What people put for "nothing" among numbers and dates. Among words it is a word.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let text = text.trim_matches(|c| c == ' ' || number::is_symbol(c));
    PLACEHOLDERS.iter().any(|known| known.eq_ignore_ascii_case(text))
}

/// Its value, and the pair of words that it is one of.
pub(crate) fn truth(text: &str, is_lenient: bool) -> Option<(bool, [&'static str; 2])> {
    let mut pairs = TRUTHS.into_iter().take(if is_lenient { usize::MAX } else { 5 });
    pairs.find_map(|pair| Some((pair.iter().position(|word| word.eq_ignore_ascii_case(text))? == 1, pair)))
}

/// It is a number, a date, a time or a truth under some reading.
pub(crate) fn is_typed(cell: Cell<'_>) -> bool {
    let is_date = |date: date::Written<'_>| date.moment(Order::Dmy).or(date.moment(Order::Mdy)).is_some();
    number::parse(cell.text, cell.is_exact).is_some()
        || date::parse(cell.text).is_some_and(is_date)
        || time::parse(cell.text).is_some()
        || truth(cell.text, false).is_some()
}

enum Way {
    Text,
    Number(Mark),
    Date(Order),
    Time,
    Boolean,
}

impl Column {
    const fn way(&self) -> Way {
        match self.reading {
            Reading::Text => Way::Text,
            Reading::Number => Way::Number(Mark::Point),
            Reading::NumberComma => Way::Number(Mark::Comma),
            Reading::DateDmy => Way::Date(Order::Dmy),
            Reading::DateMdy => Way::Date(Order::Mdy),
            Reading::DateYmd => Way::Date(Order::Ymd),
            Reading::Time => Way::Time,
            Reading::Boolean => Way::Boolean,
        }
    }

    pub(crate) fn read<'a>(&self, Cell { text, is_exact, .. }: Cell<'a>) -> Result<Value<'a>, Gap> {
        error_in(text).map_or(Ok(()), Err)?;
        let value = match self.way() {
            Way::Text => Some(Value::Text(text.into())),
            Way::Number(mark) => number::parse(text, is_exact).and_then(|figure| figure.value(mark)).map(Value::Number),
            Way::Date(order) => self.moment(text, order).map(|moment| {
                let is_iso = matches!(text.as_bytes(), [_, _, _, _, b'-', b'0'..=b'1', _, b'-', _, b'0'..=b'9']);
                let with_time = self.has_time || moment.has_time();
                Value::Text(if is_iso && !with_time { text.into() } else { moment.iso(with_time).into() })
            }),
            Way::Time => time::time_in_full(text).map(|time| Value::Text(time.into())),
            Way::Boolean => truth(text, true).map(|(truth, _)| Value::Boolean(truth)),
        };
        value.or_else(|| is_placeholder(text).then_some(Value::Null)).ok_or(Gap::Misfit)
    }

    fn moment(&self, text: &str, order: Order) -> Option<Moment> {
        match date::parse(text) {
            Some(written) => written.moment(order),
            None => Moment::of_number(text.replace(',', ".").parse().ok()?, self.is_1904),
        }
    }

    fn read_text<'a>(&self, text: &'a str) -> Option<Value<'a>> {
        self.read(Cell { column: self.place, text, is_exact: false }).ok()
    }

    /// Writes `value` in the manner of the cell that it replaces, or else of the column. `None` if `old` has that value.
    pub(crate) fn spell(&self, value: &Value<'_>, old: &str) -> Result<Option<String>, SheetError> {
        let (new, tidy) = (tidy(&value.to_text()), tidy(old));
        let old = self.read_text(&tidy).filter(|old| *old != Value::Null && !tidy.is_empty());
        let model = if old.is_some() { &tidy } else { &self.model };
        let unfit =
            |holds| SheetError::Unfit { column: self.name.clone(), holds, value: shorten(&value.to_text(), 40) };
        let (styled, plain) = match (self.way(), value) {
            (_, Value::Null) => return Ok(Some(String::new())),
            (Way::Text, _) => return Ok(Some(new).filter(|new| *new != tidy)),
            (Way::Number(mark), &Value::Number(number)) if number.abs() < 1e15 => {
                (number::like(model, number, mark), number::plain(number, mark))
            }
            (Way::Number(_), _) => return Err(unfit("numbers of up to 15 digits")),
            (Way::Date(order), _) => {
                let moment = date::parse(&value.to_text()).and_then(|date| date.moment(Order::Ymd));
                let moment = moment.ok_or_else(|| unfit("dates from 1800 to 2200"))?;
                (date::parse(model).and_then(|model| model.like(order, moment)), moment.iso(moment.has_time()))
            }
            (Way::Time, _) => {
                let clock = time::parse(&value.to_text()).ok_or_else(|| unfit("times"))?.clock;
                (time::parse(model).map(|model| model.like(clock)), clock.to_string())
            }
            (Way::Boolean, &Value::Boolean(truth)) => (truth_like(model, truth), truth.to_string()),
            (Way::Boolean, _) => return Err(unfit("true and false")),
        };
        let meant = self.read_text(&plain);
        let is_new = meant != old;
        Ok(is_new.then(|| styled.filter(|styled| self.read_text(styled) == meant).unwrap_or_else(|| plain.clone())))
    }
}

fn truth_like(model: &str, value: bool) -> Option<String> {
    let (_, [no, yes]) = truth(model, true)?;
    let word = if value { yes } else { no };
    Some(match model {
        _ if model == model.to_uppercase() => word.to_uppercase(),
        _ if model.starts_with(char::is_uppercase) => capitalised(word),
        _ => word.into(),
    })
}

impl Value<'_> {
    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Number(number) => number.to_string().into(),
            Self::Boolean(truth) => truth.to_string().into(),
            Self::Text(text) => text.as_ref().into(),
        }
    }
}
