//! Delimited text: the one place where tables and draw files are decoded and split into cells.

mod header;
pub(crate) mod number;
mod pieces;
mod separator;
pub(crate) mod split;

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use encoding_rs::UTF_8;

use crate::error::{Error, Place, Result, counted, quoted};
use crate::input::check_shape;
use number::{Decimal, Plain};
use split::{Records, Separator, line_ends};

/// Decoded text whose separator, header and decimal mark are known.
pub(crate) struct Delimited {
    pub file: String,
    pub text: String,
    pub names: Vec<String>,
    pub decimal: Decimal,
    /// The byte at which the rows start.
    pub body: usize,
    /// Lines above the header that are neither comments nor blank.
    pub title_lines: usize,
    pub lacks_header: bool,
    separator: Separator,
    /// See [`header::commented_orders`].
    orders: Vec<(usize, Vec<usize>)>,
}

impl Delimited {
    pub fn parse(file: String, bytes: Vec<u8>) -> Result<Self> {
        let text = decode(&file, bytes)?;
        let sample = separator::sample(&text);
        if sample.records.is_empty() {
            return Err(match sample.unclosed_quote {
                Some(offset) => unclosed_quote(&file, &text, offset),
                None => Error::empty(&file, "the file is empty, or holds only comments"),
            });
        }
        check_shape(&file, 1, sample.widest())?;
        if ["{", "[{", "[[", "<?xml", "<!", "<html"].iter().any(|start| text.trim_start().starts_with(start)) {
            return Err(Error::in_file(&file, "this is JSON or markup, not a table; export it as CSV"));
        }
        let header = header::find(&text, &sample);
        let orders = header::commented_orders(&text, &sample, &header);
        let header::Header { names, body, title_lines, is_missing: lacks_header } = header;
        let separator = sample.separator;
        let decimal = sample.decimal();
        let parsed = Self { file, text, names, decimal, body, title_lines, lacks_header, separator, orders };
        if parsed.rows().next()?.is_none() {
            return Err(Error::empty(&parsed.file, "there is a header but no rows"));
        }
        Ok(parsed)
    }

    pub fn rows(&self) -> Rows<'_> {
        self.rows_within(self.body..self.text.len())
    }

    /// The rows that start within some bytes, the first of which starts a line.
    fn rows_within(&self, bytes: Range<usize>) -> Rows<'_> {
        let records = Records::new(&self.text, bytes.start, self.separator).before(bytes.end);
        Rows { source: self, records, cells: Vec::new() }
    }

    /// How many more headers in comments stand above byte `offset`. The rows come in the first header's order.
    pub fn commented_headers_above(&self, offset: usize) -> usize {
        self.orders.partition_point(|(start, _)| *start < offset)
    }

    /// An error about the row that starts at byte `offset`.
    pub fn error_at(&self, offset: Option<usize>, column: Option<usize>, message: impl Display) -> Error {
        let place = offset.map(|offset| Place::Line(1 + line_ends(&self.text[..offset])));
        Error::at(&self.file, place, column.map(|column| self.names[column].as_str()), message)
    }
}

/// A row's byte offset and cells.
type Row<'a> = (usize, &'a [Cow<'a, str>]);

/// The data rows, each with exactly one cell per name.
pub(crate) struct Rows<'a> {
    source: &'a Delimited,
    records: Records<'a>,
    cells: Vec<Cow<'a, str>>,
}

impl<'a> Rows<'a> {
    /// Reads the next row quickly, if each cell that `is_wanted` holds a plain number. If not, it reads nothing.
    pub fn next_plain(&mut self, is_wanted: &[bool], cells: &mut [Plain<'a>]) -> bool {
        let Delimited { decimal, orders, .. } = self.source;
        *decimal == Decimal::Point && orders.is_empty() && self.records.next_plain(is_wanted, cells)
    }

    pub fn next(&mut self) -> Result<Option<Row<'_>>> {
        let source = self.source;
        let width = source.names.len();
        loop {
            let next = self.records.next(&mut self.cells);
            let Some(offset) = next.map_err(|offset| unclosed_quote(&source.file, &source.text, offset))? else {
                return Ok(None);
            };
            let found = self.cells.len();
            // A rule under the header, or its units where there are none.
            if found > 1 && self.cells.iter().all(|cell| cell.bytes().all(|byte| byte == b'-')) {
                continue;
            }
            if found >= width && self.cells[width..].iter().all(|cell| cell.is_empty()) {
                if let Some((_, order)) = source.orders[..source.commented_headers_above(offset)].last() {
                    self.cells = order.iter().map(|&place| std::mem::take(&mut self.cells[place])).collect();
                }
                return Ok(Some((offset, &self.cells[..width])));
            }
            if source.text[offset..].starts_with('#') {
                continue;
            }
            return Err(self.misshapen(offset));
        }
    }

    /// The row at `offset`, which was read last, has too many cells or too few.
    fn misshapen(&self, offset: usize) -> Error {
        let Delimited { text, names, separator, .. } = self.source;
        let found = self.cells.len();
        let is_last = || Records::new(text, self.records.position(), *separator).next(&mut Vec::new()) == Ok(None);
        let cause = if found > names.len() {
            "; a cell that holds the separator needs quotes"
        } else if is_last() {
            "; the last row is cut short"
        } else {
            ""
        };
        let lone = if found == 1 { format!(" ({})", quoted(&self.cells[0])) } else { String::new() };
        let message = format!("{}{lone} instead of {}{cause}", counted(found, "cell"), names.len());
        self.source.error_at(Some(offset), None, message)
    }
}

fn unclosed_quote(file: &str, text: &str, offset: usize) -> Error {
    Error::at(file, Some(Place::Line(1 + line_ends(&text[..offset]))), None, "a quote is opened and never closed")
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn decode(file: &str, mut bytes: Vec<u8>) -> Result<String> {
    let length = match UTF_8.decode(&bytes) {
        (text, _, true) => {
            let line = 1 + line_ends(text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default());
            let message = "the text is not valid UTF-8; save the file as UTF-8 (\"CSV UTF-8\" in Excel)";
            return Err(Error::at(file, Some(Place::Line(line)), None, message));
        }
        (Cow::Owned(text), ..) => return Ok(text),
        (Cow::Borrowed(text), ..) => text.len(),
    };
    // Keep the buffer rather than copy what may be gigabytes.
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).map_err(|cause| Error::in_file(file, cause))
}
