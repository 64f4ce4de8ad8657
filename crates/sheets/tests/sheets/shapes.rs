use keylend_sheets::{Aside, SheetError};

use crate::{check, read, read_with};

const CLEAN: &str = r#"Item|Qty|Price / "Tea" 2 4.5 / "Jam" 3 1.25"#;

fn table(csv: &str) -> String {
    read(csv.replace("BODY", "Item,Qty,Price\nTea,2,4.5\nJam,3,1.25\n")).table()
}

#[test]
fn what_surrounds_the_table_changes_nothing() {
    let cases = [
        "Stock list\nBODY",
        "Stock list,,\n,,\nBODY",
        "Shop:,Leeds\nDate:,2026-03-04\nBODY",
        "Shop,Leeds\nPrinted,2026-03-04\n\nBODY",
        "Report for Leeds, March, 2026\n\nBODY",
        "Report,2026-03-04,Page 1\n\nBODY",
        "Goods,Amounts,\nBODY",
        "sep=,\nBODY",
        ",,,,\n,Item,,Qty,Price\n\n,Tea,,2,4.5\n,,,,\n,Jam,,3,1.25\n",
        "Item,Qty,Price\n,pcs,£\nTea,2,4.5\nJam,3,1.25\n",
        "BODYTotal,5,5.75\n",
        "BODYTOTAL:,,99\n",
        "BODY\nTotal sales,,5.75\nAverage,2.5,2.88\n\nPrinted by till 4\n",
        "BODY,5,5.75\n",
        "BODY,Total,5.75\n",
        "BODY* Prices include tax\n",
        "Item,Qty,Price\nTea,2,4.5\nTea Total,,4.5\nJam,3,1.25\nJam Total,,1.25\nGrand Total,5,5.75\n",
        "Item,Qty,Price\nTea,2,4.5\nTea Total,2,4.5\nJam,3,1.25\nJam Total,3,1.25\nGrand Total,5,5.75\n",
        "Item,Qty,Price\nTea,2,4.5\nItem,Qty,Price\nJam,3,1.25\n",
    ];
    check(&cases.map(|case| (case, CLEAN)), table);
}

#[test]
fn rows_that_only_look_like_totals_or_notes_are_kept() {
    let cases = [
        ("Firm,Town,Owed\nShell,Leeds,5\nTotal,Paris,5\n", "2"),
        ("Firm,Owed\nShell,5\nTotal,7\nEsso,1\n", "3"),
        ("Firm,Owed\nShell,5\nTotal Wine,7\n", "2"),
        ("Name,Age\nAna,5\nZoe Lee,\n", "2"),
        ("Name,Age\nAna,5\n\nOld friends,\nBo,6\n", "3"),
        ("Name,Age\nAna,1\nBo,1\nCy,2\n", "3"),
        ("Colour,Size\nred,S\n#ff0000,\n", "2"),
        ("Rating,Votes\nGood,5\nPoor,4\nAverage,7\n", "3"),
    ];
    check(&cases, |csv| read(csv).rows.len().to_string());
}

#[test]
fn left_out_rows_are_named_as_a_spreadsheet_numbers_them() {
    let read = read("\nItem,Qty\r\n\"Green\r\ntea\",2\r\n\r\nJam,3\r\nTotal,5\r\n");
    assert_eq!((read.layout.header_row, read.layout.asides), (2, vec![(6, Aside::Total)]));
}

#[test]
fn headings_are_found_and_made_unique() {
    check(
        &[
            (",Qty,qty,Qty 2\nTea,1,2,3\n", "Column A|Qty|qty 3|Qty 2"),
            ("Name,,Town\nAna,Lee,Leeds\nBo,Ng,York\n", "Name|Column B|Town"),
            ("\"Unit\nprice\", Qty \n1,2\n", "Unit price|Qty"),
            (",Jan,,Feb,\nItem,Qty,Sum,Qty,Sum\nTea,1,2,3,4\n", "Item|Jan Qty|Jan Sum|Feb Qty|Feb Sum"),
            ("Region,2025,2026\nNorth,5,6\n", "Region|2025|2026"),
            ("Region,2026\nNorth,5\nSouth,6\n", "Region|2026"),
            ("Item,2026-03-01,2026-03-02\nTea,5,6\n", "Item|2026-03-01|2026-03-02"),
            ("Style,36,38,40\nJeans,5,6,0\nChinos,1,0,2\n", "Style|36|38|40"),
            ("Item,1,2,3,Total\nTea,5,6,0,11\n", "Item|1|2|3|Total"),
            ("Tea,2,4.5\nJam,3,1.25\n", "Column A|Column B|Column C"),
            ("Tea,2,\nJam,3,late\nBun,4,\n", "Column A|Column B|Column C"),
            ("Item,Qty\nTea,2,late\nJam,3\n", "Item|Qty|Column C"),
            ("Name,Town,Note\nAna,,\nBo,York,\nCy,,\n", "Name|Town|Note"),
            ("Friends\n\nName\nAna\nBo\n", "Name"),
            ("_rowid_,rowid,oid\n1,2,3\n", "_rowid_ 2|rowid|oid"),
        ],
        |csv| read(csv).names().join("|"),
    );
}

#[test]
fn a_chosen_header_row_is_used() {
    let chosen = |row| read_with("a.csv", b"a,b\n\nc,d\ne,f\n", Some(row), &[]);
    assert_eq!(chosen(3).unwrap().table(), r#"c|d / "e" "f""#);
    assert_eq!(chosen(0).unwrap().rows.len(), 3);
    assert!(matches!(chosen(2), Err(SheetError::NoSuchHeader(2))));
}
