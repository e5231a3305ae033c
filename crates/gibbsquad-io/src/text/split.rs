//! Splitting text into records of trimmed cells, without copying them.

use std::borrow::Cow;

use super::number::Plain;
use crate::input::MAX_COLUMNS;

/// Each of some joined files may bring its own.
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Separator {
    /// The cells of one line. It has none if a quote is never closed.
    pub fn split(self, line: &str) -> Vec<Cow<'_, str>> {
        let mut cells = Vec::new();
        if Records::new(line, 0, self).record(&mut cells).is_err() {
            cells.clear();
        }
        cells
    }
}

/// A cursor over the records, which skips comments and rows with nothing in them.
pub(super) struct Records<'a> {
    text: &'a str,
    position: usize,
    /// No record starts at or after this byte.
    end: usize,
    separator: Separator,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, position: usize, separator: Separator) -> Self {
        Self { text, position, end: text.len(), separator }
    }

    /// Only the records that start before byte `end`.
    pub fn before(self, end: usize) -> Self {
        Self { end, ..self }
    }

    /// The byte after the last record read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Fills `cells` and gives the record's offset. The error is the offset of a quote that is never closed.
    pub fn next(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<usize>, usize> {
        while let Some(first) = self.peek().filter(|_| self.position < self.end) {
            let start = self.position;
            if is_line_end(first) {
                self.position += 1;
            } else if self.text[start..].starts_with(BYTE_ORDER_MARK) {
                self.position += BYTE_ORDER_MARK.len_utf8();
            } else if is_comment(&self.text.as_bytes()[start..]) {
                self.skip_line();
            } else {
                self.record(cells)?;
                if cells.iter().any(|cell| !cell.is_empty()) {
                    return Ok(Some(start));
                }
            }
        }
        Ok(None)
    }

    /// Reads the next line in one pass, if it has one cell for each of `cells`, and a plain number in those that
    /// `is_wanted` marks. Any other line is left to [`next`](Self::next).
    pub fn next_plain(&mut self, is_wanted: &[bool], cells: &mut [Plain<'a>]) -> bool {
        while self.position < self.end && self.peek().is_some_and(is_line_end) {
            self.position += 1;
        }
        // Anything else may be a comment or a byte-order mark.
        let starts_plainly =
            self.position < self.end && self.peek().is_some_and(|byte| byte.is_ascii() && byte != b'#');
        let start = self.position;
        let is_plain = starts_plainly && self.plain_cells(is_wanted, cells).is_some();
        if !is_plain {
            self.position = start;
        }
        is_plain
    }

    #[inline(always)]
    fn plain_cells(&mut self, is_wanted: &[bool], cells: &mut [Plain<'a>]) -> Option<()> {
        let last = cells.len() - 1;
        for (column, (cell, &is_wanted)) in cells.iter_mut().zip(is_wanted).enumerate() {
            self.skip_padding();
            if is_wanted {
                *cell = Plain::starting(&self.text.as_bytes()[self.position..])?;
                self.position += cell.spelling.len();
            } else {
                self.cell().ok()?;
            }
            let end = self.position;
            self.skip_padding();
            match (self.peek().filter(|&byte| !is_line_end(byte)), self.separator) {
                (None, _) => return (column == last).then_some(()),
                (Some(byte), Separator::Byte(separator)) if byte == separator => self.position += 1,
                (Some(_), Separator::Whitespace) if self.position > end => {}
                (Some(_), _) => return None,
            }
        }
        None
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.position..];
        self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|byte| matches!(byte, b' ' | b'\t') && self.separator != Separator::Byte(byte)) {
            self.position += 1;
        }
    }

    fn record(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<(), usize> {
        cells.clear();
        loop {
            self.skip_padding();
            cells.push(self.cell()?);
            if self.separator == Separator::Whitespace {
                self.skip_padding();
            }
            if cells.len() > MAX_COLUMNS {
                // Already too wide for any caller to accept.
                self.skip_line();
            }
            if self.peek().is_none_or(is_line_end) {
                return Ok(());
            }
            self.position += usize::from(self.separator != Separator::Whitespace);
        }
    }

    fn cell(&mut self) -> Result<Cow<'a, str>, usize> {
        if self.peek() == Some(b'"') { self.quoted_cell() } else { Ok(self.bare_cell()) }
    }

    #[inline]
    fn bare_cell(&mut self) -> Cow<'a, str> {
        let rest = &self.text[self.position..];
        let length = match self.separator {
            Separator::Byte(byte) => memchr::memchr3(byte, b'\n', b'\r', rest.as_bytes()),
            Separator::Whitespace => rest.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')),
        };
        let cell = &rest[..length.unwrap_or(rest.len())];
        self.position += cell.len();
        Cow::Borrowed(trim(cell))
    }

    fn quoted_cell(&mut self) -> Result<Cow<'a, str>, usize> {
        let opening = self.position;
        let bytes = self.text.as_bytes();
        let mut closing = opening + 1;
        loop {
            closing += memchr::memchr(b'"', &bytes[closing..]).ok_or(opening)?;
            if bytes.get(closing + 1) != Some(&b'"') {
                break;
            }
            closing += 2;
        }
        self.position = closing + 1;
        if !self.bare_cell().is_empty() {
            // Text follows the closing quote, so the quotes were part of the cell.
            self.position = opening;
            return Ok(self.bare_cell());
        }
        let inside = trim(&self.text[opening + 1..closing]);
        Ok(if inside.contains('"') { Cow::Owned(inside.replace("\"\"", "\"")) } else { Cow::Borrowed(inside) })
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// `#N/A` and `#1` may be cells, so only a `#` that stands apart surely starts a comment.
fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#'] | [b'#', b' ' | b'\t' | b'#' | b'\n' | b'\r', ..] | [b'#', 0xc2, 0xa0, ..])
}

#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim(),
    }
}

/// Counts LF, CRLF and lone CR alike.
pub(crate) fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
