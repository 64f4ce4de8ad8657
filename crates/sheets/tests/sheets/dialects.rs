use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use crate::{check, read, read_with};

#[test]
fn the_delimiter_is_found() {
    check(
        &[
            ("a;b\r1,5;2,5\r", "a|b / 1.5 2.5"),
            ("Name, first;Price, net\nLee, Ann;1,5\n", r#"Name, first|Price, net / "Lee, Ann" 1.5"#),
            ("a\tb\nx;y\t1,5\n", r#"a|b / "x;y" 1.5"#),
            ("a|b\nx|2\n", r#"a|b / "x" 2"#),
            ("a,b\n\"x;y;z\",2\n\"p;q;r\",3\n", r#"a|b / "x;y;z" 2 / "p;q;r" 3"#),
            ("id,tags\n1,x;y;z\n2,p;q;r\n", r#"id|tags / 1 "x;y;z" / 2 "p;q;r""#),
            ("a, b\n1, \"x, y\"\n", r#"a|b / 1 "x, y""#),
            ("Price\n1,5\n2,25\n", "Price / 1.5 / 2.25"),
            ("Name\nLee, Ann\nBo\nCy\nDi\n", r#"Name / "Lee, Ann" / "Bo" / "Cy" / "Di""#),
            ("Name\nAna\nBo\na;b\n", r#"Name / "Ana" / "Bo" / "a;b""#),
            ("a,b\n5\" pipe,2\n\x1A", r#"a|b / "5" pipe" 2"#),
            ("\u{FEFF}\"a\",\"b\"\n1,2", "a|b / 1 2"),
        ],
        |csv| read(csv).table(),
    );
}

#[test]
fn code_pages_and_utf_16_read_as_utf_8_does() {
    let samples: [(&Encoding, &str); 9] = [
        (WINDOWS_1252, "Item,Price\nTea,£4.50\nJam,£1.20\n"),
        (WINDOWS_1252, "Item,Price\nTea,€4.50\n"),
        (WINDOWS_1252, "Item,Price\nCrème brûlée,4.5\nBaker’s dozen,2\n"),
        (WINDOWS_1252, "Artikel;Preis\nKäse;4,50 €\nSoße;1,20 €\n"),
        (WINDOWS_1252, "Artículo;Año\nPiña;2026\nJamón;2025\n"),
        (WINDOWS_1250, "Towar;Cena\nŻółty ser;4,50 zł\nMąka;2,10 zł\nŚledź w śmietanie;9,99 zł\n"),
        (WINDOWS_1251, "Товар;Цена\nЧай зелёный;4,50\nМолоко;2,10\n"),
        (SHIFT_JIS, "商品,価格\nお茶,450\nりんごジュース,120\n"),
        (GBK, "商品,价格\n绿茶,450\n苹果汁,120\n"),
    ];
    for (encoding, text) in samples {
        let clean = read(text).table();
        assert_eq!(read(encoding.encode(text).0).table(), clean);
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(
                read(format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()).table(),
                clean
            );
        }
    }
}

#[test]
fn an_accent_far_down_the_file_is_read_rightly() {
    let text = format!("Item,Qty\n{}Crème brûlée,2\n", "Tea,1\n".repeat(100_000));
    assert_eq!(read(WINDOWS_1252.encode(&text).0).rows.last().unwrap()[0], "\"Crème brûlée\"");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (long, wide) = (format!("a,b\n1,\"{}", "x".repeat(17 << 20)), "1,".repeat(1001));
    let cases: [(&[u8], &str); 8] = [
        (b"", "it is empty"),
        (b"a,b\n1,\"x\n2,y\n", "in row 2 is not closed"),
        (b"a,b\n1,\"x\n2,5\" pipe\n3,z\n", "in row 2 is not closed"),
        (long.as_bytes(), "row 2 is over the limit"),
        (wide.as_bytes(), "1000 columns"),
        (b"<html><body><table><tr><td>1", "a web page"),
        (b"%PDF-1.7", "a PDF"),
        (b"\0\x01\x02\x03\0\0\0\0", "not text"),
    ];
    for (bytes, cause) in cases {
        let error = read_with("a.csv", bytes, None, &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
