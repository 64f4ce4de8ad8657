use std::io::{Cursor, Write};

use keylend_sheets::SheetError;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::read_with;

fn workbook(fill: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, rust_xlsxwriter::XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn table(bytes: &[u8]) -> String {
    read_with("book.xlsx", bytes, None, &[]).unwrap().table()
}

#[test]
fn cells_keep_their_own_types() {
    let format = |code| Format::new().set_num_format(code);
    let bytes = workbook(|sheet| {
        sheet.write_row(0, 0, ["Kg", "Code", "When", "At", "Took", "Share", "Sum", "Bad"])?;
        sheet.write(1, 0, 1.234)?.write_with_format(1, 1, 123, &format("00000"))?;
        sheet.write_with_format(1, 2, 46085.75, &format("dd/mm/yyyy hh:mm"))?;
        sheet.write_with_format(1, 3, 0.5, &format("hh:mm"))?.write_with_format(1, 4, 1.5, &format("[h]:mm"))?;
        sheet.write_with_format(1, 5, 0.25, &format("0%"))?.write(1, 6, Formula::new("A2*2").set_result("2.468"))?;
        sheet.write(1, 7, Formula::new("1/0").set_result("#DIV/0!"))
    });
    let row = r#"1.234 "00123" 2026-03-04 18:00:00 12:00:00 36:00:00 0.25 2.468 -"#;
    assert_eq!(table(&bytes), format!("Kg|Code|When|At|Took|Share|Sum|Bad / {row}"));
}

#[test]
fn a_format_gives_a_code_its_shape_and_an_amount_its_currency() {
    let format = |code| Format::new().set_num_format(code);
    let bytes = workbook(|sheet| {
        sheet.write_row(0, 0, ["Place", "Price", "Paid"])?.write_with_format(
            1,
            0,
            21_341_234,
            &format("00000\\-0000"),
        )?;
        sheet.write_with_format(1, 1, 4.5, &format("\"£\"#,##0.00"))?.write_with_format(
            1,
            2,
            1,
            &format("[$€-407]0.00"),
        )?;
        sheet.write(2, 1, 2)?.write_with_format(2, 2, 2, &format("[$$-409]0.00"))
    });
    let read = read_with("book.xlsx", &bytes, None, &[]).unwrap();
    assert_eq!(read.rows[0][..2], ["\"02134-1234\"", "4.5"]);
    assert_eq!(read.layout.columns[1].unit.as_deref(), Some("£"));
    assert!(read.layout.columns[2].question.as_ref().unwrap().text.contains("other units"));
}

#[test]
fn a_merged_label_belongs_to_each_row_and_a_merged_amount_to_one() {
    let bytes = workbook(|sheet| {
        sheet.merge_range(0, 0, 0, 2, "Orders", &Format::new())?.write_row(1, 0, ["Shop", "Item", "Postage"])?;
        sheet.merge_range(2, 0, 3, 0, "Leeds", &Format::new())?.merge_range(2, 2, 3, 2, "", &Format::new())?;
        sheet.write(2, 2, 5)?.write_column(2, 1, ["Tea", "Jam", "Bun"])
    });
    assert_eq!(table(&bytes), r#"Shop|Item|Postage / "Leeds" "Tea" 5 / "Leeds" "Jam" - / - "Bun" -"#);
}

#[test]
fn a_stray_cell_in_the_far_corner_costs_nothing() {
    let bytes =
        workbook(|sheet| sheet.write_row(0, 0, ["a", "b"])?.write_row(1, 0, [1, 2])?.write(1_048_575, 16_383, 9));
    assert_eq!(table(&bytes), "a|b|Column XFD / 1 2 - / - - 9");
}

#[test]
fn a_file_is_read_as_what_it_is_and_not_as_what_it_is_called() {
    let bytes = workbook(|sheet| sheet.write_row(0, 0, ["a", "b"])?.write_row(1, 0, [1, 2]));
    assert_eq!(read_with("book.xls", &bytes, None, &[]).unwrap().table(), "a|b / 1 2");
    assert_eq!(read_with("book.xls", b"a\tb\n1\t2\n", None, &[]).unwrap().table(), "a|b / 1 2");
}

#[test]
fn a_workbook_cut_short_or_spoilt_anywhere_is_refused_or_read_rightly() {
    let whole = workbook(|sheet| sheet.write_row(0, 0, ["a", "b"])?.write_row(1, 0, [1, 2]));
    for at in (4..whole.len()).step_by(37) {
        assert!(matches!(read_with("book.xlsx", &whole[..at], None, &[]), Err(SheetError::Damaged(_))), "{at}");
        let mut spoilt = whole.clone();
        spoilt[at] ^= 0x55;
        if let Ok(read) = read_with("book.xlsx", &spoilt, None, &[]) {
            assert_eq!(read.table(), "a|b / 1 2", "{at}");
        }
    }
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.xml", SimpleFileOptions::default()).unwrap();
    zip.write_all(b"small, but its entry will say otherwise").unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    let size = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    assert!(matches!(read_with("book.xlsx", &bytes, None, &[]), Err(SheetError::UnpacksTooLarge(1024))));
}
