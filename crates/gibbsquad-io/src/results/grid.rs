//! A table within a printed text: its rows, and the header and units above them.

use std::borrow::Cow;

use super::lines::{Line, is_name, is_number, is_value};
use super::printed::TableColumn;
use crate::array::Cells;
use crate::csv_writer::unguarded;
use crate::dates::seconds_of_date;
use crate::error::{Error, Result};
use crate::names::{bracket_balance, numbered_names};
use crate::text::number::{self, Cell, Decimal};
use crate::text::split::Separator;

/// Those that no bracket, slash or per cent sign gives away.
#[rustfmt::skip]
const UNITS: [&str; 48] = [
    "s", "sec", "ms", "min", "h", "hr", "d", "day", "days", "yr", "year", "years", "m", "mm", "cm", "km", "ft", "m2",
    "m3", "g", "kg", "t", "mol", "K", "C", "degC", "deg", "rad", "rpm", "Hz", "N", "kN", "Nm", "Pa", "kPa", "MPa", "bar",
    "J", "kJ", "W", "kW", "MW", "kWh", "V", "A", "ppm", "USD", "EUR",
];

/// The first names of a table that shows a solver's progress.
const PROGRESS: [&str; 7] = ["it", "iter", "iteration", "iterations", "step", "epoch", "pass"];

type Row<'a> = Vec<Cow<'a, str>>;

pub(super) struct Grid<'a> {
    /// Made up, unless it `has_header`. The column of row names has an empty one.
    pub names: Vec<String>,
    pub has_header: bool,
    pub rows: Vec<Row<'a>>,
    pub separator: Separator,
    /// Its first line.
    pub start: usize,
}

impl<'a> Grid<'a> {
    /// The table with a header that ends the `lines`, or else the widest without one that has several rows.
    pub fn ending(lines: &[Line<'a>], separators: &[Separator]) -> Option<Self> {
        let last = lines.last()?.text;
        let is_present = |separator: &&Separator| match **separator {
            Separator::Byte(byte) => last.as_bytes().contains(&byte),
            Separator::Whitespace => true,
        };
        let mut headless: Option<Self> = None;
        for grid in separators.iter().filter(is_present).filter_map(|&separator| Self::split_by(lines, separator)) {
            if grid.has_header {
                return Some(grid);
            }
            headless = headless.or(Some(grid).filter(|grid| grid.rows.len() > 1));
        }
        separators.contains(&Separator::Whitespace).then(|| Self::aligned(lines)).flatten().or(headless)
    }

    fn split_by(lines: &[Line<'a>], separator: Separator) -> Option<Self> {
        let split = |line: &Line<'a>| separator.split(line.text);
        let last = split(lines.last()?);
        let mut numeric: Vec<usize> = (0..last.len()).filter(|&k| is_number(&last[k])).collect();
        if numeric.is_empty() {
            numeric.extend((0..last.len()).filter(|&k| is_value(&last[k]) && !last[k].is_empty()));
        }
        let &first_numeric = numeric.first()?;
        let is_row = |row: &Row| {
            let has_values = numeric.iter().filter(|&&k| row.get(k).is_some_and(|cell| is_value(cell))).count();
            row.len() == last.len() && is_value(&row[first_numeric]) && 2 * has_values >= numeric.len()
        };
        // A word among the numbers, such as `overflow`, must not make its row a header and drop those above.
        let is_datum = |cell: &str| is_number(cell) || seconds_of_date(cell).is_some();
        let is_spoilt_row = |row: &Row, above: &[Line<'a>]| {
            let keys = if separator == Separator::Whitespace { 1 } else { last.len() };
            row.len() == last.len()
                && (0..keys).any(|k| is_datum(&row[k]) && is_datum(&last[k]))
                && above.last().is_some_and(|line| split(line).len() == last.len())
        };
        let with_lines_above = (0..lines.len()).rev().map(|at| (split(&lines[at]), &lines[..at]));
        let belongs = |(row, above): &(Row, &[Line<'a>])| is_row(row) || is_spoilt_row(row, above);
        let mut rows: Vec<Row> = with_lines_above.take_while(belongs).map(|(row, _)| row).collect();
        rows.reverse();
        let start = lines.len() - rows.len();
        let mut grid = Self { names: numbered_names(last.len()), has_header: false, rows, separator, start };
        if let Some((names, start)) = grid.header(lines) {
            grid = Self { names, has_header: true, start, ..grid };
        } else if grid.starts_with_years() {
            grid.names = grid.rows.remove(0).iter().map(|cell| cell.to_string()).collect();
            grid.has_header = true;
        }
        Some(grid)
    }

    /// The names, and the line that has them.
    fn header(&self, lines: &[Line<'a>]) -> Option<(Vec<String>, usize)> {
        let names_in =
            |text: &str| self.names_in(&self.separator.split(text.trim_start_matches('#').trim_matches(' ')));
        if let Some(names) = lines[self.start].comment.and_then(names_in).filter(|_| self.rows[0].len() > 1) {
            return Some((names, self.start));
        }
        let above = self.start.checked_sub(1)?;
        let line = lines[above];
        let cells = self.separator.split(line.text);
        let higher = above.checked_sub(1).map(|at| lines[at].text);
        if self.rows[0].len() == 1 {
            let name = higher.filter(|name| is_name(name) && is_bracketed(line.text));
            let (name, start) = name.map_or((line.text, above), |name| (name, above - 1));
            return is_name(name).then(|| (vec![name.trim_matches('"').to_owned()], start));
        }
        let is_spaced = self.separator == Separator::Whitespace;
        // One row of words and numbers is a line of a log, unless R or pandas has lined it up under its header.
        let is_lined_up = line.padded.starts_with(' ') && line.padded.len() == lines[self.start].padded.len();
        let is_plain = self.rows[0].len() == cells.len() && self.rows[0].iter().all(|cell| is_value(cell));
        if is_spaced && self.rows.len() == 1 && !is_lined_up && !is_plain {
            return None;
        }
        // pandas prints the name of an index on a line of its own.
        if let Some(higher) = higher.filter(|_| is_spaced && cells.len() == 1 && line.padded.ends_with(' ')) {
            let cells: Vec<Cow<str>> = cells.into_iter().chain(self.separator.split(higher)).collect();
            return self.names_in(&cells).map(|names| (names, above - 1));
        }
        let own = names_in(line.text)?;
        let under_names = higher.and_then(names_in).filter(|_| are_units(&cells, is_spaced));
        Some(under_names.map_or((own, above), |names| (names, above - 1)))
    }

    /// A name for each column, if these cells are such names.
    fn names_in(&self, cells: &[Cow<str>]) -> Option<Vec<String>> {
        let width = self.rows[0].len();
        let mut names: Vec<String> = Vec::new();
        for cell in cells {
            // An unquoted `S[1,1]` or `time (s)` has been split.
            let is_split =
                |name: &&mut String| cells.len() > width && (bracket_balance(name) > 0 || is_bracketed(cell));
            match (names.last_mut().filter(is_split), self.separator) {
                (Some(name), Separator::Byte(byte)) => *name += &format!("{}{cell}", char::from(byte)),
                (Some(name), Separator::Whitespace) => *name += &format!(" {cell}"),
                (None, _) => names.push(unguarded(cell).to_owned()),
            }
        }
        while names.len() > width && names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        if names.len() + 1 == width && self.rows.iter().all(|row| row[width - 1].is_empty()) {
            names.push(String::new());
        } else if names.len() + 1 == width && self.has_row_names() {
            names.insert(0, String::new());
        }
        let is_label = |name: &String| name.ends_with([':', '=']);
        let has_words = names.iter().any(|name| !is_value(name));
        let starts_with_a_name = names.iter().find(|name| !name.is_empty()).is_some_and(|name| !is_number(name));
        let is_prose = self.separator == Separator::Whitespace && names.iter().any(|it| is_number(it) || is_label(it));
        (names.len() == width && has_words && starts_with_a_name && !is_prose).then_some(names)
    }

    /// R and pandas give them no cell in the header. One row with too many cells is more likely a mistake.
    fn has_row_names(&self) -> bool {
        let is_row_name = |row: &Row| !is_number(&row[0]) || row[0].bytes().all(|byte| byte.is_ascii_digit());
        let is_first = |row: &Row| !is_number(&row[0]) || ["0", "1"].contains(&&*row[0]);
        let has_split_numbers = self.separator == Separator::Byte(b',') && !is_first(&self.rows[0]);
        let is_alone = self.rows.len() == 1 && self.separator != Separator::Whitespace;
        self.rows.iter().all(is_row_name) && !has_split_numbers && !is_alone
    }

    /// Whether the first row is a header such as `region,2020,2030`, above numbers that are not whole.
    fn starts_with_years(&self) -> bool {
        let [first, second, ..] = &self.rows[..] else { return false };
        let years: Option<Vec<u32>> = first[1..].iter().map(|cell| cell.parse().ok()).collect();
        let rise = years.is_some_and(|years| years.len() > 1 && years.is_sorted_by(|a, b| a < b));
        rise && !is_value(&first[0]) && second[1..].iter().all(|cell| cell.contains('.'))
    }

    /// A frame whose cells may hold spaces. R and pandas end each cell under the end of its name.
    fn aligned(lines: &[Line<'a>]) -> Option<Self> {
        let length = |line: &Line| line.padded.chars().count();
        let width = length(lines.last()?);
        let is_row = |line: &&Line| length(line) == width && line.text.split(' ').any(is_number);
        let count = lines.iter().rev().take_while(is_row).count();
        let start = lines.len().checked_sub(count + 1).filter(|&at| count > 0 && length(&lines[at]) == width)?;
        let block: Vec<Vec<char>> = lines[start..].iter().map(|line| line.padded.chars().collect()).collect();
        let is_gap = |at: usize| block.iter().all(|line| line.get(at).is_none_or(|&c| c == ' '));
        let first_name = block[0].iter().position(|&c| c != ' ').filter(|&at| at > 0)?;
        let ends_everywhere = |&at: &usize| is_gap(at) && block.iter().all(|line| line[at - 1] != ' ');
        // Row names may hold spaces, and so may the cells beside them, unless the names are numbers.
        let mut gaps = (0..first_name).filter(|&at| is_gap(at));
        let after_row_names = if block[1][0].is_ascii_digit() { gaps.next() } else { gaps.next_back() }?;
        let mut cuts = vec![0, after_row_names];
        cuts.extend((first_name + 1..=width).filter(ends_everywhere));
        let cells = |line: &Vec<char>| -> Vec<String> {
            cuts.windows(2).map(|cut| String::from_iter(&line[cut[0]..cut[1]]).trim().to_owned()).collect()
        };
        let rows: Vec<Row> = block[1..].iter().map(|line| cells(line).into_iter().map(Cow::Owned).collect()).collect();
        let is_table = cuts.last() == Some(&width) && rows[0].iter().any(|cell| is_number(cell));
        is_table.then(|| Self {
            names: cells(&block[0]),
            has_header: true,
            rows,
            separator: Separator::Whitespace,
            start,
        })
    }

    pub fn shows_progress(&self) -> bool {
        PROGRESS
            .iter()
            .any(|name| self.names[0].eq_ignore_ascii_case(name) || self.rows[0][0].eq_ignore_ascii_case(name))
    }

    /// Whether the rows' numbers jump, as where data.table has left out the middle.
    pub fn omits_rows(&self) -> bool {
        let last = self.rows.last().and_then(|row| row[0].strip_suffix(':')?.parse::<usize>().ok());
        self.names[0].is_empty() && last.is_some_and(|last| last > self.rows.len())
    }

    pub fn into_columns(self, source: &str) -> Result<Vec<TableColumn>> {
        let proofs = |mark| self.rows.iter().flatten().filter(|cell| number::proven_mark(cell) == Some(mark)).count();
        let has_commas = self.rows.iter().flatten().any(|cell| cell.contains(',') && is_number(cell));
        let is_implied = || self.separator == Separator::Byte(b';') && proofs(Decimal::Point) == 0;
        let is_comma = has_commas && (is_implied() || proofs(Decimal::Comma) > proofs(Decimal::Point));
        let decimal = if is_comma { Decimal::Comma } else { Decimal::Point };
        let column = |(k, name): (usize, &String)| {
            // A matrix's `[1,]` and data.table's `1:` only number the rows.
            let bare = |cell: &'_ str| cell.trim_matches(['[', ']', ',', ':']).to_owned();
            let texts: Vec<Cow<str>> = self
                .rows
                .iter()
                .map(|row| if name.is_empty() { bare(&row[k]).into() } else { Cow::from(&*row[k]) })
                .collect();
            Ok((name.clone(), cells_of(source, name, &texts, decimal)?))
        };
        self.names.iter().enumerate().map(column).collect()
    }
}

/// Numbers if most are, and otherwise text.
pub(super) fn cells_of(source: &str, name: &str, texts: &[impl AsRef<str>], decimal: Decimal) -> Result<Cells> {
    let texts = || texts.iter().map(AsRef::as_ref);
    let kinds: Vec<Cell> = texts().map(|text| number::classify(text, decimal)).collect();
    let words = kinds.iter().filter(|&&kind| kind == Cell::Text).count();
    let numbers = kinds.iter().filter(|kind| kind.is_numeric()).count();
    if (words > 0 && 4 * words >= numbers) || texts().all(str::is_empty) {
        return Ok(Cells::Text(texts().map(|text| unguarded(text).to_owned()).collect()));
    }
    let value = |(text, kind): (&str, &Cell)| {
        number::value(text, decimal).map_err(|cause| match kind {
            Cell::Ambiguous => Error::ambiguous(source, cause),
            _ => Error::at(source, None, Some(name), cause),
        })
    };
    let values = texts().zip(&kinds).map(value).collect::<Result<_>>()?;
    let is_logical = texts().any(|text| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false"));
    Ok(if is_logical { Cells::Logical(values) } else { Cells::Numbers(values) })
}

fn is_bracketed(cell: &str) -> bool {
    cell.starts_with(['(', '[', '<']) && cell.ends_with([')', ']', '>']) && !cell.starts_with("[,")
}

/// Any two lines of words look like a header and its units where spaces part them, so there all must be units.
fn are_units(cells: &[Cow<str>], is_spaced: bool) -> bool {
    let is_unit = |cell: &&Cow<str>| {
        is_bracketed(cell)
            || UNITS.contains(&&***cell)
            || (cell.len() <= 10 && cell.contains(['/', '%', '°', '^', '$']))
    };
    let named = || cells.iter().filter(|cell| !cell.is_empty() && *cell != "-");
    let units = named().filter(is_unit).count();
    units > 0 && if is_spaced { units == named().count() } else { 2 * units >= named().count() }
}
