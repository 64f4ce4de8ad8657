//! Real files in scratch folders, read and changed as the source does it.
#![cfg(test)]

mod changing;
mod dialects;
mod shapes;
mod typing;
mod workbooks;

use keylend_sheets::{Book, Dialect, Guide, Layout, SheetError, Surveyor, Value, Wish};

/// A sheet as it was read. Text is in quotation marks, and a cell with no value is "-".
#[derive(Debug)]
struct Read {
    layout: Layout,
    dialect: Option<Dialect>,
    rows: Vec<Vec<String>>,
    numbers: Vec<u32>,
}

impl Read {
    fn names(&self) -> Vec<&str> {
        self.layout.columns.iter().map(|column| column.name.as_str()).collect()
    }

    fn column(&self, place: usize) -> String {
        self.rows.iter().map(|row| row[place].as_str()).collect::<Vec<_>>().join(" ")
    }

    fn table(&self) -> String {
        let rows = self.rows.iter().map(|row| row.join(" "));
        [self.names().join("|")].into_iter().chain(rows).collect::<Vec<_>>().join(" / ")
    }
}

fn read_with(name: &str, bytes: &[u8], header_row: Option<u32>, wishes: &[Option<Wish>]) -> Result<Read, SheetError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let mut book = Book::open(&path, None)?;
    let (sheet, mut surveyor) = (book.sheets().remove(0).name, Surveyor::new(Guide { header_row, ..book.guide() }));
    book.rows(&sheet, &mut |row| surveyor.add(row))?;
    let (layout, mut rows, mut numbers) = (surveyor.finish()?.layout(wishes), Vec::new(), Vec::new());
    book.values(&sheet, &layout, &mut |values| {
        let cells = layout.columns.iter().zip(values.iter()).map(|(column, value)| match value {
            Ok(Value::Text(text)) if column.reading == keylend_store::Reading::Text => format!("\"{text}\""),
            Ok(Value::Null) | Err(_) => "-".into(),
            Ok(value) => value.to_text().into_owned(),
        });
        rows.push(cells.collect());
        numbers.push(values.number);
        Ok::<_, SheetError>(())
    })?;
    assert_eq!(rows.len() as u64, layout.rows);
    Ok(Read { layout, dialect: book.dialect(), rows, numbers })
}

fn read(csv: impl AsRef<[u8]>) -> Read {
    read_with("sheet.csv", csv.as_ref(), None, &[]).unwrap()
}

/// Reports every case that differs, and not only the first.
#[track_caller]
fn check<C: std::fmt::Debug + Copy>(cases: &[(C, &str)], outcome: impl Fn(C) -> String) {
    let outcomes = cases.iter().map(|&(case, expected)| (case, expected, outcome(case)));
    let wrong: Vec<_> = outcomes
        .filter(|(_, expected, got)| expected != got)
        .map(|(case, expected, got)| format!("{case:?}\n  expected {expected}\n  got      {got}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
