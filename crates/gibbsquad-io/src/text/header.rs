//! Telling titles, the header and the first data row apart.

use std::borrow::Cow;
use std::collections::HashMap;

use super::number::{self, Cell};
use super::separator::{Record, Sample};
use super::split::Records;
use super::split::line_ends;
use crate::csv_writer::unguarded;
use crate::names::{bracket_balance, numbered_names};

pub(super) struct Header {
    pub names: Vec<String>,
    /// The byte at which the rows start.
    pub body: usize,
    pub title_lines: usize,
    /// Whether the file gives no names, so that they were made up.
    pub is_missing: bool,
}

/// Finds the header of a sample that has at least one record.
pub(super) fn find(text: &str, sample: &Sample) -> Header {
    let records = &sample.records;
    let later = &records[records.len() / 2..];
    // Trailing separators make no columns.
    let width = later.iter().map(Record::used).max().unwrap_or(1).min(sample.width);
    let numeric = numeric_columns(later, width);
    let first_data = (0..records.len()).find(|&at| is_data(&records[at], &records[at + 1..], &numeric));
    let above = &records[..first_data.unwrap_or(records.len())];

    if let Some(at) = header_position(text, above, width, first_data.is_some()) {
        let header = &records[at];
        let is_comment = text[header.start..].starts_with('#');
        let names = is_comment.then(|| commented_names(text, header.end, sample, width)).flatten();
        let names = names.unwrap_or_else(|| header_names(&header.cells, &records[at + 1..], sample.width, width));
        return Header { names, body: header.end, title_lines: at, is_missing: false };
    }
    let body = records[above.len()].start;
    let names = commented_names(text, body, sample, width);
    let is_missing = names.is_none();
    Header { names: names.unwrap_or_else(|| numbered_names(width)), body, title_lines: above.len(), is_missing }
}

fn numeric_columns(rows: &[Record], width: usize) -> Vec<bool> {
    let is_numeric = |column: usize| {
        let kinds = || rows.iter().filter_map(|row| row.kinds.get(column));
        let numbers = kinds().filter(|kind| kind.is_numeric()).count();
        numbers >= kinds().filter(|&&kind| kind == Cell::Text).count()
    };
    (0..width).map(is_numeric).collect()
}

fn is_data(record: &Record, below: &[Record], numeric: &[bool]) -> bool {
    let fits = record.kinds.iter().zip(numeric).all(|(&kind, &numeric)| !numeric || kind != Cell::Text);
    let is_title = record.kinds[0] == Cell::Text && record.used() < numeric.len().min(3);
    let has_values = record.kinds.iter().any(|kind| kind.is_numeric()) || !record.kinds.contains(&Cell::Text);
    fits && has_values && !is_title && !is_pandas_header(record, below)
}

/// pandas names a bare array's columns 0, 1, 2, … and leaves its index unnamed.
fn is_pandas_header(record: &Record, below: &[Record]) -> bool {
    let is_whole = |row: &Record, column: usize| row.cells.get(column).is_some_and(|cell| cell.parse::<i64>().is_ok());
    let counting = |cells: &[Cow<str>]| cells.iter().zip(0..).take_while(|(cell, n)| **cell == n.to_string()).count();
    if below.is_empty() {
        false
    } else if record.cells[0].is_empty() {
        counting(&record.cells[1..]) > 0 && below.iter().all(|row| !row.cells[0].is_empty())
    } else {
        let count = counting(&record.cells);
        let only_names_follow = record.kinds[count..].iter().all(|kind| !kind.is_numeric());
        let fractional = |column| below.iter().all(|row| !is_whole(row, column));
        count > 1 && only_names_follow && (0..count).filter(|&column| fractional(column)).count() > 1
    }
}

/// Which of the lines above the data is the header, if any is.
///
/// It is the first full one, so that a bad first row is reported rather than taken for the header.
fn header_position(text: &str, above: &[Record], width: usize, data_follows: bool) -> Option<usize> {
    let last = above.len().checked_sub(1)?;
    let is_full = |at: &usize| above[*at].used() >= width;
    let is_names = |at: &usize| above[*at].kinds.iter().all(|kind| !kind.is_numeric());
    let follows_gap = |&at: &usize| line_ends(&text[above[at - 1].end..above[at].start]) > 1;
    let is_exact = |at: &usize| joined_names(&above[*at].cells[..above[*at].used()], width).len() == width;
    let after_titles = (1..=last).rev().filter(|_| data_follows).filter(is_full).filter(is_names).find(follows_gap);
    // Lines such as `"a" "b"` above rows that start with a row name are one cell short, and so not full.
    let is_short_header = |at: &usize| above[*at].cells.len() + 1 >= width && is_names(at);
    let is_lone_title = data_follows && above[last].used() == 1 && width > 2;
    let first_full = (0..=last).filter(is_exact).find(|at| *at == 0 || is_names(at) || !is_short_header(&(at - 1)));
    after_titles.or(first_full).or_else(|| (0..=last).find(is_full)).or((!is_lone_title).then_some(last))
}

fn header_names(cells: &[Cow<str>], rows: &[Record], row_cells: usize, width: usize) -> Vec<String> {
    let mut names = joined_names(cells, row_cells);
    while names.len() > width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    if names.len() + 1 == width && has_row_names(rows) {
        names.insert(0, String::new());
    }
    // Only the leading columns can be a row index, so numbers under any other blank are data.
    let indices = names.iter().take_while(|name| name.is_empty()).count();
    for (column, name) in names.iter_mut().enumerate().skip(indices).filter(|(_, name)| name.is_empty()) {
        if rows.iter().any(|row| row.kinds.get(column).is_some_and(|kind| kind.is_numeric())) {
            *name = format!("column {}", column + 1);
        }
    }
    names
}

/// R's `write.table` gives its row names no header cell. They are distinct, and are quoted, text or 1, 2, 3, ….
fn has_row_names(rows: &[Record]) -> bool {
    rows.iter().enumerate().all(|(at, row)| {
        let is_name = row.starts_with_quote || row.kinds[0] == Cell::Text || row.cells[0] == (at + 1).to_string();
        is_name && rows[..at].iter().all(|earlier| earlier.cells[0] != row.cells[0])
    })
}

/// The names in `cells`. If there are too many, an unquoted `S[1,1]` is put together again.
fn joined_names(cells: &[Cow<str>], width: usize) -> Vec<String> {
    let mut names: Vec<String> = Vec::with_capacity(cells.len());
    let mut open = 0;
    for cell in cells {
        match names.last_mut() {
            Some(name) if open > 0 && cells.len() > width => {
                name.push(',');
                name.push_str(cell);
            }
            _ => names.push(unguarded(cell).to_owned()),
        }
        open = (open + bracket_balance(cell)).max(0);
    }
    names
}

/// The names on a `#` line that ends the text before `end`, as Cobaya and `numpy.savetxt` write them.
fn commented_names(text: &str, end: usize, sample: &Sample, width: usize) -> Option<Vec<String>> {
    let lines = text[..end].rsplit(['\n', '\r']).filter(|line| !line.trim().is_empty());
    lines.map_while(|line| line.strip_prefix('#')).find_map(|comment| names_in_comment(comment, sample, width))
}

fn names_in_comment(comment: &str, sample: &Sample, width: usize) -> Option<Vec<String>> {
    let line = comment.replace('\u{a0}', " ");
    let mut cells = Vec::new();
    Records::new(line.trim_start_matches(['#', ' ']), 0, sample.separator).next(&mut cells).ok()??;
    let names = header_names(&cells, &[], sample.width, width);
    let is_name = |name: &String| !number::kind(name).is_numeric() && !name.contains('=');
    (cells.len() >= width && names.len() == width && names.iter().all(is_name)).then_some(names)
}

/// From which byte on the columns stand in which order, where joined files each bring their names in a comment.
///
/// An order has each name's place in the row.
pub(super) fn commented_orders(text: &str, sample: &Sample, header: &Header) -> Vec<(usize, Vec<usize>)> {
    let starts_line = |&at: &usize| text[..at].ends_with(['\n', '\r', '\u{feff}']);
    let order_at = |at: usize| {
        let comment = text[at..].split(['\n', '\r']).next()?;
        let names = names_in_comment(comment, sample, header.names.len())?;
        let places: HashMap<&String, usize> = names.iter().zip(0..).collect();
        let order = header.names.iter().map(|name| places.get(name).copied()).collect::<Option<_>>()?;
        (places.len() == names.len()).then_some((at, order))
    };
    let marks = memchr::memchr_iter(b'#', &text.as_bytes()[header.body..]).map(|at| header.body + at);
    marks.filter(starts_line).filter_map(order_at).collect()
}
