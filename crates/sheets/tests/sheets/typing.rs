use keylend_sheets::Wish;
use keylend_store::Reading;
use proptest::test_runner::{Config, RngSeed};

use crate::{check, read, read_with};

fn sheet(heading: &str, cells: &str) -> String {
    cells.split('|').fold(format!("Item\t{heading}\n"), |sheet, cell| format!("{sheet}tea\t{cell}\n"))
}

/// The values, or the answers to the question that is asked.
fn headed(heading: &str, cells: &str) -> String {
    let read = read(sheet(heading, cells));
    match &read.layout.columns[1].question {
        Some(question) => {
            assert_eq!(read.layout.columns[1].reading, Reading::Text);
            format!("{:?}?", question.answers)
        }
        None => read.column(1),
    }
}

fn column(cells: &str) -> String {
    headed("Value", cells)
}

#[test]
fn numbers_are_read_in_their_usual_spellings() {
    check(
        &[
            ("1,234.56|7|.5", "1234.56 7 0.5"),
            ("1.234,56|7|0,125", "1234.56 7 0.125"),
            ("1\u{A0}234,5|12\u{202F}345\u{202F}678", "1234.5 12345678"),
            ("1'234.50|12.-|Fr. 3.50", "1234.5 12 3.5"),
            ("1,23,456.78|12,34,567", "123456.78 1234567"),
            ("1,234|1,234,567", "1234 1234567"),
            ("1.234|2.5", "1.234 2.5"),
            ("£1,234|£20|-£3|£-4|(£5)|£ -", "1234 20 -3 -4 -5 -"),
            ("12,50 €|1.200,00 €|3,00- €", "12.5 1200 -3"),
            ("R$ 1.234,50|R$ 7", "1234.5 7"),
            ("12.3%|100 %|-0.7%|0", "0.123 1 -0.007 0"),
            ("1.5E+03|2e-2|−4|+5", "1500 0.02 -4 5"),
            ("１２．５|3", "12.5 3"),
            ("0.1234567890123456789|1.5e20", "0.12345678901234568 150000000000000000000"),
            ("4|n/a|-|#DIV/0!|NULL||5", "4 - - - - - 5"),
        ],
        column,
    );
}

#[test]
fn codes_stay_text() {
    check(
        &[
            ("123|007|45", r#""123" "007" "45""#),
            ("4111111111111111|12", r#""4111111111111111" "12""#),
            ("5012345678900|5012345678917", r#""5012345678900" "5012345678917""#),
            ("+447700900123|+447700900124", r#""+447700900123" "+447700900124""#),
            ("12E3|14E5", r#""12E3" "14E5""#),
            ("1.2.10|1.3.11", r#""1.2.10" "1.3.11""#),
            ("=\"00123\"|=\"00124\"", r#""00123" "00124""#),
            ("NA|ZA|-", r#""NA" "ZA" "-""#),
            ("500g|1kg", r#""500g" "1kg""#),
            ("5012345678900|12", "5012345678900 12"),
        ],
        column,
    );
    assert_eq!(headed("Phone", "612 345 678"), r#""612 345 678""#);
    assert_eq!(headed("SKU", "1.10|1.1"), r#""1.10" "1.1""#);
    assert_eq!(headed("Barcode", "5.01235E+12"), r#""5.01235E+12""#);
    assert_eq!(headed("Price", "05.25|9.50"), "5.25 9.5");
    assert_eq!(headed("Phone bill", "61.5"), "61.5");
    assert_eq!(headed("Mobile sales", "61|120"), "61 120");
}

#[test]
fn dates_and_times_are_read_in_their_usual_spellings() {
    check(
        &[
            ("03/04/2026|13/04/2026", "2026-04-03 2026-04-13"),
            ("3/4/2026|4/13/2026", "2026-03-04 2026-04-13"),
            ("03.04.2026|05.04.26", "2026-04-03 2026-04-05"),
            ("2026/3/4|2026.03.05|2026年3月6日", "2026-03-04 2026-03-05 2026-03-06"),
            ("4 Mar 2026|March 5th, 2026|06-Mar-26|Sat, 7 March 2026", "2026-03-04 2026-03-05 2026-03-06 2026-03-07"),
            ("4. März 2026|1er août 2026|5 de mayo de 2026", "2026-03-04 2026-08-01 2026-05-05"),
            ("25/12/65|14/01/03", "1965-12-25 2003-01-14"),
            ("3/14/2026 2:30 PM|3/15/2026 12:05:09 AM", "2026-03-14 14:30:00 2026-03-15 00:05:09"),
            ("2026-03-04T10:00:00.250Z|2026-03-04 23:30:00 -0400", "2026-03-04 10:00:00.25 2026-03-04 23:30:00"),
            ("2026-03-04 00:00|2026-03-05", "2026-03-04 2026-03-05"),
            ("04/04/2026|05/05/2026", "2026-04-04 2026-05-05"),
            ("9:05|2:30 pm|36:00:00", "09:05:00 14:30:00 36:00:00"),
            ("TRUE|false|WAHR", "true false true"),
        ],
        column,
    );
    assert_eq!(headed("Sale date", "20260304|20261231"), "2026-03-04 2026-12-31");
}

#[test]
fn what_is_ambiguous_is_asked_and_never_guessed() {
    check(
        &[
            ("03/04/2026|05/06/2026", "[DateDmy, DateMdy]?"),
            ("26/03/04|26/04/19", "[DateDmy, DateYmd]?"),
            ("13/04/2026|04/13/2026", "[DateDmy, DateMdy]?"),
            ("26/03/14|26/03/15", "[DateDmy, DateYmd]?"),
            ("1,234|567", "[Number, NumberComma]?"),
            ("1.234|2.500", "[Number, NumberComma]?"),
            ("1.5|2,5|3.5", "[Number]?"),
            ("4|5|TBC", "[Number]?"),
            ("$4|€5", "[Number]?"),
            ("5%|7", "[Number]?"),
            ("2026-03-04|2026-02-30|2026-03-06", "[DateDmy]?"),
        ],
        column,
    );
    assert_eq!(headed("Date", "46085|46086"), "[DateYmd, Number]?");
}

#[test]
fn the_rest_of_the_table_can_settle_a_column() {
    check(
        &[
            ("a;b\n1,234;2,5\n", "a|b / 1.234 2.5"),
            ("a;b\n1,234;2.5\n", "a|b / 1234 2.5"),
            ("a;b;c\n1,234;2.5;2,5\n", "a|b|c / \"1,234\" 2.5 2.5"),
            ("a;b\n03/04/2026;04/13/2026\n", "a|b / 2026-03-04 2026-04-13"),
        ],
        |csv| read(csv).table(),
    );
}

#[test]
fn a_chosen_type_is_firm_and_a_borrowed_one_must_fit() {
    let wished = |(cells, wish)| {
        read_with("a.csv", sheet("Value", cells).as_bytes(), None, &[None, Some(wish)]).unwrap().column(1)
    };
    check(
        &[
            (("03/04/2026|soon", Wish::Firm(Reading::DateMdy)), "2026-03-04 -"),
            (("46085|46085.5", Wish::Firm(Reading::DateYmd)), "2026-03-04 2026-03-04 12:00:00"),
            (("007|8", Wish::Firm(Reading::Number)), "7 8"),
            (("yes|N", Wish::Firm(Reading::Boolean)), "true false"),
            (("03/04/2026", Wish::IfItFits(Reading::DateMdy)), "2026-03-04"),
            (("13/04/2026", Wish::IfItFits(Reading::DateMdy)), "2026-04-13"),
            (("yes|N", Wish::IfItFits(Reading::Boolean)), "true false"),
        ],
        wished,
    );
}

proptest::proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_refused_or_gives_columns_with_names_of_their_own(text in "[0-9,;\"\r\n\t ./:%£€()+eEaMr#=年１'-]{0,120}") {
        if let Ok(read) = read_with("a.csv", text.as_bytes(), None, &[]) {
            let names: std::collections::HashSet<_> = read.names().iter().map(|name| name.to_lowercase()).collect();
            assert_eq!(names.len(), read.layout.columns.len());
        }
    }
}
