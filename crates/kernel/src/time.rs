//! The language's timestamps: a date, perhaps a time, and never an offset.

use jiff::civil::Date;

/// Its date, then its hour, minute, second and nanosecond, so that moments compare in order. A second may be the 60th.
pub fn read_time(text: &str) -> Option<(Date, [u32; 4])> {
    let (date, time) = text.trim().split_at_checked(10)?;
    let [year, month, day] = numbers(date, '-', [4, 2, 2])?;
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    if time.is_empty() {
        return Some((date, [0; 4]));
    }
    let time = time.strip_prefix(['T', 't', ' '])?;
    let time = time.strip_suffix(['Z', 'z']).unwrap_or(time);
    let (clock, fraction) = time.split_once('.').unwrap_or((time, "0"));
    let [hour, minute, second] = numbers(clock, ':', [2, 2, 2])?;
    let [nanosecond] = numbers(&format!("{fraction:0<9}"), '.', [9]).filter(|_| !fraction.is_empty())?;
    (hour < 24 && minute < 60 && second <= 60).then_some((date, [hour, minute, second, nanosecond]))
}

fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let is_laid_out = text.split(separator).map(str::len).eq(widths);
    let read = |part: &str| part.parse().ok().filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
    is_laid_out.then(|| text.split(separator).map(read).collect::<Option<Vec<u32>>>()?.try_into().ok())?
}
