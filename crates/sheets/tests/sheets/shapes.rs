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
        "Item,Qty,Price\n,-,-\nTea,2,4.5\nJam,3,1.25\n",
        "BODYTotal,5,5.75\n",
        "BODYTOTAL:,,99\n",
        "BODYTotal stock,5,5.76\n",
        "BODYTotal,5 items,5.75\n",
        "BODYSubtotal,,5.75\nVAT,,1.15\nTotal due,,6.90\n",
        "Item,Qty,Price\nTotal,5,5.75\nTea,2,4.5\nJam,3,1.25\n",
        "Store,Leeds\nDate,14/03/2026\n\nBODY",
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
        ("Item,Qty,Price\nTea,1,2\nJam,2,3\nColgate Total,,4\n", "3"),
        ("Item,Qty\nTea,1\nJam,1\nBun,7\n\nDi Ross,\n", "4"),
        ("SKU,Item\nMISC,\n1,Tea\n2,Jam\n", "3"),
        ("Name,Age\nAna,1\nBo,1\nCy,2\n", "3"),
        ("Colour,Size\nred,S\n#ff0000,\n", "2"),
        ("Rating,Votes\nGood,5\nPoor,4\nAverage,7\n", "3"),
    ];
    check(&cases, |csv| read(csv).rows.len().to_string());
}

#[test]
fn a_report_with_subtotals_adds_up_to_its_total() {
    let reports = [
        "Who,Date,Sum\nAmy,,\n,01/15/2026,10\n,01/16/2026,20\nTotal for Amy,,30\nBob,,\n,01/17/2026,12\nTotal for Bob,,12\nTOTAL,,42\n",
        "Item,Sum\nDrinks,\nTea,10\nCoffee,20\nTotal Drinks,30\nFood,\nBun,12\nTotal Food,12\n",
        "Shop,Item,Sum\nLeeds,Tea,10\nLeeds,Mug,20\nLeeds,Total,30\nYork,Tea,12\nYork,Total,12\n",
        "Shop,Qty,Sum\nLeeds,1,10\nLeeds,2,20\n,3,30\nYork,1,12\n,1,12\n,4,42\n",
        "Ort;Ware;Summe\nOst;Tee;10\nOst;Brot;20\nOst Ergebnis;;30\nWest;Tee;12\nWest Ergebnis;;12\nGesamtergebnis;;42\n",
        "Shop,Item,Sum\nEast,Tea,10\nEast,Mug,20\nEast Total,,29\nWest,Tea,12\nWest Total,,12\nGrand Total,,41\n",
        "Item,Currency,Sum\nA,EUR,10\nB,EUR,32\nTotal,EUR,42\n",
    ];
    let sum = |csv| read(csv).rows.iter().filter_map(|row| row.last()?.parse::<f64>().ok()).sum::<f64>().to_string();
    check(&reports.map(|report| (report, "42")), sum);
}

#[test]
fn a_total_that_does_not_add_up_is_pointed_out_and_unlabelled_subtotals_are_asked_about() {
    assert_eq!(read("Item,Sum\nTea,1\nJam,2\nTotal,9\n").layout.odd_total, Some(4));
    let pivot = read("Row Labels,Sales\nEast,30\nTea,10\nMug,20\nWest,12\nTea,12\nGrand Total,42\n");
    assert!(pivot.layout.columns[1].question.as_ref().unwrap().text.contains("must be subtotals"));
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
            ("Rent,2000\nWages,3500\n", "Column A|Column B"),
            ("1,Tea,2,3\n2,Jam,5,3\n", "Column A|Column B|Column C|Column D"),
            ("A100,4,2.50\n1002,1,3\n1003,2,1\n", "Column A|Column B|Column C"),
            ("Style,6,8,10,16\nJeans,1,2,3,4\nCords,5,6,0,1\nChinos,0,0,1,0\n", "Style|6|8|10|16"),
            ("Store,Leeds\nDate,14/03/2026\n\nItem,Sales\nTea,4\nJam,5\n", "Item|Sales"),
            (
                "Report,Sales\nFrom,01/03/2026,To,31/03/2026\nItem,Qty,Price,Sum\nTea,1,2,2\nJam,1,3,3\n",
                "Item|Qty|Price|Sum",
            ),
            ("Sum of Sales,Years\nShop,2025,2026,All\nLeeds,1,2,3\nYork,4,1,5\n", "Shop|2025|2026|All"),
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
