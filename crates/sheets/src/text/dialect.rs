//! How a text file is encoded, and what parts its cells.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::decoded;
use crate::{Guide, SheetError, number};

const SAMPLE: usize = 256 << 10;
/// The encoding is told from two of these, starting with the first that is not plain ASCII.
const PIECE: usize = 32 << 10;
const SAMPLE_ROWS: usize = 200;
/// Of two that part the rows equally well, the later is the less likely to be in the text by chance.
pub(super) const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    pub(crate) encoding: &'static Encoding,
    pub(crate) delimiter: u8,
}

impl Dialect {
    pub(super) fn of(file: &File) -> Result<Self, SheetError> {
        let (encoding, mut sample) = (encoding_of(file)?, Vec::new());
        decoded(file, encoding)?.take(SAMPLE as u64).read_to_end(&mut sample)?;
        let is_binary = |byte: &&u8| matches!(byte, 0..=8 | 14..=25);
        if sample.iter().filter(is_binary).count() * 16 > sample.len() {
            return Err(SheetError::OtherKind("not text in any known encoding"));
        }
        let start = sample.trim_ascii_start().get(..16).unwrap_or_default().to_ascii_lowercase();
        if [&b"<html"[..], b"<!doctype", b"<table", b"<?xml", b"<meta"].iter().any(|tag| start.starts_with(tag)) {
            return Err(SheetError::OtherKind("a web page or XML"));
        }
        Ok(Self { encoding, delimiter: delimiter_of(&sample) })
    }

    pub(crate) fn guide(self) -> Guide {
        Guide { has_semicolons: self.delimiter == b';', ..Guide::default() }
    }
}

fn encoding_of(mut file: &File) -> Result<&'static Encoding, SheetError> {
    file.rewind()?;
    let (mut file, mut detector) =
        (BufReader::with_capacity(PIECE, file), EncodingDetector::new(Iso2022JpDetection::Deny));
    if let Some((encoding, _)) = Encoding::for_bom(file.fill_buf()?) {
        return Ok(encoding);
    }
    // It passes quickly over plain ASCII, and slowly over all that follows anything else.
    let (mut telling_pieces, mut has_pounds) = (0, false);
    while telling_pieces < 2 {
        let piece = file.fill_buf()?;
        let length = piece.len();
        telling_pieces += usize::from(detector.feed(piece, length == 0)) + if length == 0 { 2 } else { 0 };
        has_pounds |= telling_pieces > 0 && piece.windows(3).any(is_pound_sign);
        file.consume(length);
    }
    Ok(detector.guess(has_pounds.then_some(b"uk"), Utf8Detection::Allow))
}

/// Told nothing of the country, the detector takes a British shop's £4.50 for Ł4.50.
fn is_pound_sign(bytes: &[u8]) -> bool {
    matches!(bytes, [before, 0xA3, after] if [before, after].iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()))
}

/// Excel's first line, "sep=;".
pub(super) fn declared_delimiter(text: &[u8]) -> Option<u8> {
    match text.strip_prefix(b"\"").unwrap_or(text) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] => Some(*delimiter).filter(u8::is_ascii),
        _ => None,
    }
}

fn delimiter_of(sample: &[u8]) -> u8 {
    let scored = DELIMITERS.map(|delimiter| (score(sample, delimiter), delimiter));
    let best = scored.into_iter().filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score);
    // A single column needs one that is not in its text.
    let unused = [b',', b';', b'\t'].into_iter().find(|&delimiter| rows(sample, delimiter).all(|row| row.len() == 1));
    declared_delimiter(sample).or(best.map(|(_, delimiter)| delimiter)).or(unused).unwrap_or(b',')
}

fn rows(sample: &[u8], delimiter: u8) -> impl Iterator<Item = csv::ByteRecord> {
    super::records::reader(sample, delimiter).into_byte_records().flatten().take(SAMPLE_ROWS)
}

/// How many rows it parts alike. Zero if the file is more likely a single column that has it in its text.
fn score(sample: &[u8], delimiter: u8) -> usize {
    let rows: Vec<csv::ByteRecord> = rows(sample, delimiter).collect();
    let parted = || rows.iter().filter(|row| row.len() > 1);
    let mut widths: HashMap<usize, usize> = HashMap::new();
    parted().for_each(|row| *widths.entry(row.len()).or_default() += 1);
    let is_one_number = |row: &csv::ByteRecord| {
        let whole = row.iter().collect::<Vec<_>>().join(&delimiter);
        number::parse(String::from_utf8_lossy(&whole).trim(), false).is_some()
    };
    let from_first = rows.iter().skip_while(|row| row.len() == 1).count();
    let has_lone_heading = from_first < rows.len();
    if has_lone_heading
        && (parted().all(is_one_number)
            || (parted().count() == 1 && rows.len() > 2)
            || parted().count() * 2 < from_first
            || from_first * 10 < rows.len())
    {
        return 0;
    }
    widths.into_values().max().unwrap_or_default()
}
