//! Choosing the separator and the decimal mark from the first records.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::number::{self, Cell, Decimal};
use super::split::{Records, Separator};

const SAMPLE_RECORDS: usize = 40;
/// Wide files stop early, but not before the sample is likely to be past any title.
const SAMPLE_BYTES: usize = 1 << 16;
const FEWEST_WIDE_RECORDS: usize = 6;

const COMMA: Separator = Separator::Byte(b',');
const SEMICOLON: Separator = Separator::Byte(b';');

pub(super) struct Record<'a> {
    pub start: usize,
    pub end: usize,
    pub starts_with_quote: bool,
    pub cells: Vec<Cow<'a, str>>,
    pub kinds: Vec<Cell>,
}

impl Record<'_> {
    /// The number of cells up to the last that holds something.
    pub fn used(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn numbers(&self) -> usize {
        self.kinds.iter().filter(|kind| kind.is_numeric()).count()
    }
}

/// The first records, as one separator splits them.
pub(super) struct Sample<'a> {
    pub separator: Separator,
    pub records: Vec<Record<'a>>,
    /// The commonest number of cells in a data row.
    pub width: usize,
    pub unclosed_quote: Option<usize>,
}

/// The first records under the separator that fits them best.
pub(super) fn sample(text: &str) -> Sample<'_> {
    if let Some(separator) = declared(text) {
        return Sample::new(text, text.find(['\n', '\r']).unwrap_or(text.len()), separator);
    }
    let by_comma = Sample::new(text, 0, COMMA);
    let seen = &text.as_bytes()[..by_comma.records.last().map_or(text.len(), |record| record.end)];
    let if_present = |bytes: &[u8], separator| {
        let present = bytes.iter().any(|&byte| memchr::memchr(byte, seen).is_some());
        present.then(|| Sample::new(text, 0, separator)).filter(|sample| sample.width > 1)
    };
    // Ties go against the comma, which may be a decimal mark.
    let mut best = by_comma;
    for byte in *b"|;\t" {
        if let Some(other) = if_present(&[byte], Separator::Byte(byte))
            && (best.width < 2 || other.numbers() >= best.numbers())
        {
            best = other;
        }
    }
    // Spaces also pad cells and part words, so they must explain the file much better.
    if let Some(spaced) = if_present(b" \t", Separator::Whitespace)
        && (best.width < 2 || spaced.numeric_share() > best.numeric_share().max(0.75) && !best.has_empty_cells())
    {
        best = spaced;
    }
    if best.separator == COMMA && best.is_one_column_of_decimal_commas(text) {
        best = Sample::new(text, 0, SEMICOLON);
    }
    best
}

/// The separator on Excel's `sep=;` line.
fn declared(text: &str) -> Option<Separator> {
    let line = text.strip_prefix('"').unwrap_or(text);
    let (key, rest) = line.as_bytes().split_at_checked(4)?;
    let byte = *rest.first().filter(|byte| b",;\t|".contains(byte))?;
    key.eq_ignore_ascii_case(b"sep=").then_some(Separator::Byte(byte))
}

impl<'a> Sample<'a> {
    fn new(text: &'a str, position: usize, separator: Separator) -> Self {
        let mut reader = Records::new(text, position, separator);
        let mut records = Vec::new();
        let mut unclosed_quote = None;
        let mut bytes = 0;
        while records.len() < SAMPLE_RECORDS && (bytes < SAMPLE_BYTES || records.len() < FEWEST_WIDE_RECORDS) {
            let mut cells = Vec::new();
            let next = reader.next(&mut cells);
            unclosed_quote = next.err();
            let Ok(Some(start)) = next else { break };
            let kinds = cells.iter().map(|cell| number::kind(cell)).collect();
            let starts_with_quote = text[start..].starts_with('"');
            records.push(Record { start, end: reader.position(), starts_with_quote, cells, kinds });
            bytes += reader.position() - start;
        }
        // Rows with numbers outvote titles, and the wider wins a tie.
        let mut votes = BTreeMap::new();
        for record in &records {
            *votes.entry(record.cells.len()).or_insert(0) += if record.numbers() > 0 { SAMPLE_RECORDS } else { 1 };
        }
        let width = votes.into_iter().max_by_key(|&(_, votes)| votes).map_or(0, |(width, _)| width);
        Self { separator, records, width, unclosed_quote }
    }

    pub fn widest(&self) -> usize {
        self.records.iter().map(|record| record.cells.len()).max().unwrap_or(0)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.records.iter().flat_map(|record| record.cells.iter().map(AsRef::as_ref))
    }

    fn numbers(&self) -> usize {
        self.records.iter().map(Record::numbers).sum()
    }

    fn numeric_share(&self) -> f64 {
        let rows = self.records.iter().filter(|record| record.numbers() > 0);
        self.numbers() as f64 / rows.map(Record::used).sum::<usize>().max(1) as f64
    }

    /// Splitting on whitespace would swallow these and shift the columns.
    fn has_empty_cells(&self) -> bool {
        self.records.iter().any(|record| record.cells[..record.used()].iter().any(|cell| cell.is_empty()))
    }

    /// One name above rows such as `1,5`, which are not R's row numbers beside their values.
    fn is_one_column_of_decimal_commas(&self, text: &str) -> bool {
        let [header, rows @ ..] = &self.records[..] else { return false };
        header.kinds == [Cell::Text]
            && self.widest() == 2
            && rows.iter().all(|row| number::kind(text[row.start..row.end].trim()) != Cell::Text)
            && (rows.len() < 10 || rows.iter().zip(1..).any(|(row, n)| row.kinds[0] != Cell::Number(f64::from(n))))
            && self.records.iter().filter(|record| record.cells.len() == 2).all(|row| row.numbers() == 2)
    }

    pub fn decimal(&self) -> Decimal {
        if !self.cells().any(|cell| cell.contains(',') && number::kind(cell).is_numeric()) {
            return Decimal::Point;
        }
        let proofs = |mark| self.cells().filter(|cell| number::proven_mark(cell) == Some(mark)).count();
        let commas = proofs(Decimal::Comma);
        let points = proofs(Decimal::Point);
        // Semicolons are what decimal-comma locales write.
        if commas > points || points == 0 && self.separator == SEMICOLON { Decimal::Comma } else { Decimal::Point }
    }
}
