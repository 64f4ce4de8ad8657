use std::collections::BTreeMap;

use encoding_rs::WINDOWS_1252;
use keylend_sheets::{Dialect, Document, Edit, Hunk, Obstacle, SheetError, Value};
use proptest::prelude::*;

use crate::{check, read};

type Values<'a> = Vec<(usize, Value<'a>)>;

fn edited(
    bytes: &[u8],
    edits: BTreeMap<u32, Edit<'_>>,
    added: &[Values<'_>],
) -> Result<(Vec<u8>, Vec<Hunk>), SheetError> {
    let before = read(bytes);
    let dialect = before.dialect.unwrap();
    let text = dialect.decode(bytes)?;
    let mut document = Document::new(&text, dialect)?;
    let hunks = document.edit(&before.layout, &edits, added)?;
    let deleted = edits.values().filter(|edit| matches!(edit, Edit::Delete)).count();
    document.require_rows(before.layout.rows + added.len() as u64 - deleted as u64, &before.layout)?;
    Ok((document.bytes()?, hunks))
}

fn undone(bytes: &[u8], dialect: Dialect, hunks: &[Hunk]) -> Result<Vec<u8>, Vec<Obstacle>> {
    let text = dialect.decode(bytes).unwrap();
    let mut document = Document::new(&text, dialect).unwrap();
    document.undo(hunks).map(|()| document.bytes().unwrap())
}

fn value(text: &str) -> Value<'_> {
    let typed = text.parse().map(Value::Number).or_else(|_| text.parse().map(Value::Boolean));
    typed.unwrap_or(Value::Text(text.into()))
}

fn set(row: u32, place: usize, text: &str) -> BTreeMap<u32, Edit<'_>> {
    [(row, Edit::Set(vec![(place, value(text))]))].into()
}

/// What takes the place of `old`.
fn respelled((old, new): (&str, &str)) -> String {
    let (bytes, _) = edited(format!("a;b\nx;{old}\n").as_bytes(), set(2, 1, new), &[]).unwrap();
    String::from_utf8(bytes).unwrap().strip_prefix("a;b\nx;").unwrap().trim_end().into()
}

#[test]
fn a_new_value_is_written_like_the_old() {
    check(
        &[
            (("£1,234.50", "1000000"), "£1,000,000.00"),
            (("1.234,50 €", "-9876.125"), "-9.876,125 €"),
            (("(4.50)", "-3"), "(3.00)"),
            (("(4.50)", "3"), "3.00"),
            (("12,5%", "0.071"), "7,1%"),
            (("7", "2.5"), "2,5"),
            (("\"7\"", "8"), "\"8\""),
            (("4.50", "4.5"), "4.50"),
            (("31.03.2026", "2027-01-05"), "05.01.2027"),
            (("3/31/26 2:05 PM", "2027-01-05 00:30:00"), "1/5/27 12:30 AM"),
            (("31-Mar-26", "2027-12-05"), "05-Dec-27"),
            (("31 March 2026", "2027-12-05"), "05 December 2027"),
            (("31/03/26", "1930-01-05"), "1930-01-05"),
            (("2026-03-31T10:00:00Z", "2027-01-05 09:30:00"), "2027-01-05T09:30:00Z"),
            (("14:30", "09:05:00"), "09:05"),
            (("WAHR", "false"), "FALSCH"),
            (("tea", "a;b \"c\""), "\"a;b \"\"c\"\"\""),
        ],
        respelled,
    );
}

#[test]
fn text_never_becomes_a_formula_and_reads_back_as_it_was_given() {
    for text in ["=1+1", "+44 20", "-2+3", "@SUM(A1)", "'=A1", "＝1", " =1", "\u{200B}=1", "=\"1\"", "a,=1", "a\n=1"] {
        let (bytes, _) = edited(b"a;b\nx;tea\n", set(2, 1, text), &[]).unwrap();
        let written = String::from_utf8(bytes.clone()).unwrap();
        let cell = written.strip_prefix("a;b\nx;").unwrap();
        assert!(cell.trim_start_matches('"').starts_with('\'') || cell.starts_with("\"a"), "{cell}");
        assert_eq!(read(&bytes).column(1), format!("\"{}\"", keylend_sheets::tidy(text)));
    }
}

#[test]
fn a_new_row_goes_above_the_total_in_the_manner_of_the_last() {
    let file = "\"Item\",\"Price\",\"Note\"\r\n\"Tea\",\"£4.50\",\"\"\r\nTotal,£4.50,";
    let (bytes, _) = edited(file.as_bytes(), BTreeMap::new(), &[vec![(0, value("Jam")), (1, value("2"))]]).unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), file.replace("Total", "\"Jam\",\"£2.00\",\"\"\r\nTotal"));
}

#[test]
fn the_other_cells_of_a_changed_row_keep_every_byte() {
    for cell in ["\"Big\" nail", " \"a, b\"", "\"\"", " x "] {
        let (bytes, _) = edited(format!("Qty,Item\n5,{cell}\n").as_bytes(), set(2, 0, "6"), &[]).unwrap();
        assert_eq!(String::from_utf8(bytes).unwrap(), format!("Qty,Item\n6,{cell}\n"));
    }
}

#[test]
fn what_the_file_could_not_hold_is_refused() {
    let western = WINDOWS_1252.encode("Item,Qty\nCrème brûlée,2\nJam,3\n").0;
    assert!(matches!(edited(&western, set(2, 0, "Чай"), &[]), Err(SheetError::Unencodable('Ч', _))));
    assert!(matches!(edited(&western, set(2, 1, "some"), &[]), Err(SheetError::Unfit { .. })));
    assert!(matches!(edited(&western, set(3, 0, "Total"), &[]), Err(SheetError::WouldMisread)));
    assert!(matches!(edited(&western, BTreeMap::new(), &[vec![]]), Err(SheetError::WouldMisread)));
    assert!(matches!(edited(b"\xEF\xBB\xBFa,b\nx,1\n\xFF,2\n", set(2, 1, "5"), &[]), Err(SheetError::Inexact(_))));
}

#[test]
fn undo_finds_its_rows_in_a_file_that_was_saved_since_or_says_which_it_cannot() {
    let file = b"a,b\nw,1\nx,2\ny,3\nz,4\n";
    let edits = set(2, 1, "9").into_iter().chain([(4, Edit::Delete)]).collect();
    let (changed, hunks) = edited(file, edits, &[vec![(0, value("z")), (1, value("4"))]]).unwrap();
    assert_eq!(changed, b"a,b\nw,9\nx,2\nz,4\nz,4\n");
    let undo = |now: &str| match undone(now.as_bytes(), read(now).dialect.unwrap(), &hunks) {
        Ok(bytes) => String::from_utf8(bytes).unwrap(),
        Err(obstacles) => format!("{obstacles:?}"),
    };
    check(
        &[
            (
                "a,b\r\nv,0\r\n\"w\",9\r\nx,2\r\nz,4\r\nz,4\r\nq,5\r\n",
                "a,b\r\nv,0\r\nw,1\r\nx,2\r\ny,3\r\nz,4\r\nq,5\r\n",
            ),
            ("a,b\nw,8\nx,2\nz,4\nz,4\n", r#"[Changed(2, "w,9")]"#),
            ("a,b\nw,9\nx,2\nz,4\n", r#"[Changed(5, "z,4")]"#),
            ("a,b\nw,9\nx,2\nz,4\nz,4\ny,3\n", r#"[ExistsAgain("y,3")]"#),
            ("b,a\nw,9\nx,2\nz,4\nz,4\n", "[Headings]"),
        ],
        undo,
    );
}

fn files() -> impl Strategy<Value = Vec<u8>> {
    let name = prop::sample::select(vec!["Tea", "\"Tea\"", "\"a\r\nb\"", " Crème ", "\"5\"\" pipe\"", "'=1", "\"x\"y"]);
    let end = || prop::sample::select(vec!["\n", "\r\n", "\n\n", "\r\n;\r\n"]);
    let rows = prop::collection::vec((end(), name, 0..3), 1..8);
    (rows, prop::option::of(end()), 0..4).prop_map(|(rows, last_end, encoding)| {
        let rows: String = rows.iter().map(|(end, name, count)| format!("{end}{name};{count},50")).collect();
        let text = format!("Désignation générale;Quantité{rows}{}", last_end.unwrap_or_default());
        match encoding {
            0 => text.into_bytes(),
            1 => format!("\u{FEFF}{text}").into_bytes(),
            2 => WINDOWS_1252.encode(&text).0.into_owned(),
            _ => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 500, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_change_reads_back_and_its_undoing_restores_every_byte(
        file in files(),
        fates in prop::collection::vec(0..3, 8),
        additions in 0..3_usize,
    ) {
        let before = read(&file);
        let (mut edits, mut expected) = (BTreeMap::new(), Vec::new());
        for ((&number, row), fate) in before.numbers.iter().zip(&before.rows).zip(fates) {
            match fate {
                0 => drop(edits.insert(number, Edit::Delete)),
                1 => {
                    edits.extend(set(number, 1, "1.5"));
                    expected.push(vec![row[0].clone(), "1.5".into()]);
                }
                _ => expected.push(row.clone()),
            }
        }
        expected.extend(vec![vec!["\"Tea\"".to_owned(), "2.5".into()]; additions]);
        let (changed, hunks) = edited(&file, edits, &vec![vec![(0, value("Tea")), (1, value("2.5"))]; additions]).unwrap();
        prop_assert_eq!(read(&changed).rows, expected);
        prop_assert_eq!(undone(&changed, before.dialect.unwrap(), &hunks).unwrap(), file);
    }
}
