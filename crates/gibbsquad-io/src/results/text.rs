//! Finding the result in a text that may also hold a log. It is the last thing there, unless that is in doubt.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;

use encoding_rs::UTF_8;
use serde_json::Value;

use super::blocks::{Block, Blocks, Content};
use super::grid::{Grid, cells_of};
use super::json::keyed_table;
use super::lines::{
    is_about_resources, is_alarm, is_bookkeeping, is_name, is_number, is_omission, is_value, loose_cells, pairs,
    values_in,
};
use super::printed::{Printed, TableColumn, UNNAMED};
use crate::array::{Array, Axis};
use crate::error::{Error, Result, listed, quoted};
use crate::text::number::{self, Cell, Decimal};
use crate::text::split::Separator;

/// How far back a rival to the last result is looked for, in blocks.
const LOOK_BACK: usize = 200;

const FORMS: &str = "a result is a number, a table under a header, lines of name: value, or JSON";

/// Rows of numbers without a header may be a log if they were printed, but not if they fill a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Printed,
    File,
}

pub(super) fn read(source: &str, bytes: &[u8], origin: Origin) -> Result<Printed> {
    let text = UTF_8.decode(bytes).0;
    let blocks = Blocks::of(&text);
    let last = blocks.line_above().ok_or_else(|| Error::empty(source, "it is empty"))?;
    let mut reader = Reader { source, origin, last, blocks, printed: Printed::default() };
    reader.read()?;
    if reader.printed.has_values() { Ok(reader.printed) } else { Err(reader.refusal("which holds no number")) }
}

struct Reader<'a> {
    source: &'a str,
    origin: Origin,
    /// The text's last line.
    last: &'a str,
    blocks: Blocks<'a>,
    printed: Printed,
}

impl<'a> Reader<'a> {
    fn read(&mut self) -> Result<()> {
        let mut named: Vec<(String, String)> = Vec::new();
        // The lines below what is being read: whether there are any, and the first that has a named number.
        let mut is_last = true;
        let mut named_line = None;
        while let Some(Block { content, first, last }) = self.blocks.next() {
            if named_line.is_none() && is_omission(last) {
                return Err(
                    self.ambiguity(&format!("{} shows that a part was left out; write the table as CSV", quoted(last)))
                );
            }
            match content {
                Content::BadJson(cause) if is_last => {
                    return Err(Error::in_file(self.source, format!("its JSON is not valid: {cause}")));
                }
                Content::Named(pairs) if pairs.iter().any(|(_, value)| !values_in(value).0.is_empty()) => {
                    named_line =
                        named_line.or(Some(last)).filter(|_| !is_about_resources(last) || named_line.is_some());
                    named.extend(pairs);
                }
                Content::Named(_) | Content::Prose | Content::BadJson(_) if named_line.is_none() && may_spoil(last) => {
                    return Err(self.refusal(&format!("which is no result; {FORMS}")));
                }
                // What may be a result that cannot be read gets a note.
                Content::Named(pairs) if named_line.is_some() => {
                    named.extend(pairs.into_iter().filter(|(_, value)| value.split(['$', ' ']).any(is_number)));
                }
                Content::Named(_) | Content::Prose | Content::BadJson(_) => {}
                Content::Numbers(cells) if is_last => return self.take_numbers(&cells, last),
                Content::Numbers(_) if named.is_empty() => break,
                Content::Numbers(_) => return Err(self.rivals(last)),
                Content::Table(grid) if named_line.is_some() && (grid.shows_progress() || !grid.has_header) => break,
                Content::Table(grid) if grid.names.len() == 1 && !is_last && named_line.is_none() => break,
                Content::Table(grid) => {
                    self.take_table(grid, first)?;
                    break;
                }
                Content::Json(value) => {
                    self.take_json(value)?;
                    break;
                }
            }
            is_last = false;
        }
        if self.printed == Printed::default() && named.is_empty() {
            return Err(self.refusal(&format!("which holds no number as a result; {FORMS}")));
        }
        self.take_named(named)
    }

    /// `named` has the last first.
    fn take_named(&mut self, mut named: Vec<(String, String)>) -> Result<()> {
        if self.printed.has_values() {
            named.retain(|(name, value)| !is_about_resources(name) && !is_about_resources(value));
        }
        let mut counts: HashMap<&str, usize> = HashMap::new();
        let above: HashSet<String> = self.printed.arrays.iter().map(|array| array.name.clone()).collect();
        for name in named.iter().map(|(name, _)| name).chain(&above) {
            *counts.entry(name).or_default() += 1;
        }
        if let Some((name, _)) = named.first().filter(|(name, _)| counts[name.as_str()] > 1) {
            return Err(self.ambiguity(&format!("{} comes more than once; print it once, or as a table", quoted(name))));
        }
        let mut repeated = Vec::from_iter(counts.iter().filter(|(_, count)| **count > 1).map(|(name, _)| *name));
        repeated.sort_unstable();
        if !repeated.is_empty() {
            self.printed
                .doubts
                .push(format!("lines that give {} again and again are taken for a log", listed(&repeated)));
        }
        for (name, value) in named.iter().rev().filter(|(name, _)| counts[name.as_str()] == 1) {
            let (values, unit) = values_in(value);
            if values.is_empty() {
                self.printed.left_out.push(name.clone());
                continue;
            }
            self.take_values(name, &values)?;
            let is_unit = !unit.is_empty() && !is_about_resources(name) && !is_bookkeeping(unit);
            self.printed.units.extend(is_unit.then(|| (name.clone(), unit.to_owned())));
        }
        Ok(())
    }

    fn take_values(&mut self, name: &str, values: &[&str]) -> Result<()> {
        let cells = cells_of(self.source, name, values, Decimal::Point)?;
        let axes = if values.len() == 1 { Vec::new() } else { vec![Axis::plain(values.len())] };
        self.printed.arrays.push(Array { name: name.to_owned(), axes, cells });
        Ok(())
    }

    /// Like objects, one on each line, are a table's rows in a file. Printed, all but the last may be a log.
    fn take_json(&mut self, last: Value) -> Result<()> {
        let names = |value: &Value| value.as_object().map(|entries| Vec::from_iter(entries.keys().cloned()));
        let alike = |block: Block| match block.content {
            Content::Json(value) if value.is_object() && names(&value) == names(&last) => Some(value),
            _ => None,
        };
        let most = if self.origin == Origin::File { usize::MAX } else { 1 };
        let mut records: Vec<Value> = self.blocks.by_ref().take(most).map_while(alike).collect();
        let is_repeated = !records.is_empty();
        records.reverse();
        records.push(last.clone());
        match keyed_table(&records.into()).filter(|_| self.origin == Origin::File) {
            Some(columns) => self.printed.add_table(self.source, columns),
            None => {
                let doubt = "of several JSON objects only the last is read; for a curve, give one list of them";
                self.printed.doubts.extend(is_repeated.then(|| doubt.to_owned()));
                self.printed.add_json(self.source, &last)
            }
        }
    }

    /// The last line, which has no header.
    fn take_numbers(&mut self, cells: &[&str], line: &str) -> Result<()> {
        if cells.len() > 1 && has_marks_within_numbers(line) {
            return Err(self.ambiguity(
                "that could be one number or two, as a comma may be decimal or part thousands; print plain numbers, under a header",
            ));
        }
        let above = self.blocks.line_above().map_or(Vec::new(), loose_cells);
        let is_vector = above.first().is_some_and(|cell| *cell == "[1]") && above.len() > 1 && is_number(above[1]);
        if is_vector || above.first().is_some_and(|cell| is_number(cell)) {
            return Err(self.several_rows());
        }
        let is_list = |pairs: Vec<(&str, &str)>| pairs.last().is_some_and(|(_, value)| values_in(value).0.len() > 1);
        if self.blocks.line_above().and_then(pairs).is_some_and(is_list) && cells.len() > 1 {
            return Err(self.ambiguity("that could go on from the line above; print each name with all its values"));
        }
        let is_header = above.len() > 1 && above.iter().all(|cell| is_name(cell));
        if cells.len() > 1 && is_header && above.len().abs_diff(cells.len()) == 1 {
            return Err(self.ambiguity(&format!("that is {} cells, under a header of {}", cells.len(), above.len())));
        }
        for block in self.blocks.by_ref().take(LOOK_BACK) {
            let is_rival = match &block.content {
                Content::Json(value) => value.is_object(),
                // Solvers print a row for each step, each under a title.
                Content::Numbers(others) => cells.len() > 1 && others.len() == cells.len(),
                Content::Table(grid) => grid.has_header && grid.names.len() > 1 && !grid.shows_progress(),
                Content::Named(pairs) if self.printed.doubts.is_empty() && pairs.iter().any(|it| is_number(&it.1)) => {
                    self.printed
                        .doubts
                        .push(format!("the last number is the result, and {} part of a log", quoted(block.last)));
                    false
                }
                _ => false,
            };
            if is_rival {
                return Err(self.rivals(block.first));
            }
        }
        self.take_values(UNNAMED, cells)
    }

    fn take_table(&mut self, grid: Grid<'a>, first: &str) -> Result<()> {
        let is_alone = self.blocks.line_above().is_none();
        if self.blocks.line_above().is_some_and(|line| line.starts_with('$')) {
            return Err(self.ambiguity("that table is part of a list; print the table alone, or the list as JSON"));
        }
        let is_column = grid.names.len() == 1 && grid.rows.len() > 1;
        let mut earlier = self.blocks.by_ref().peekable();
        let grid = with_earlier_pages(grid, &mut earlier);
        let has_header = grid.has_header;
        let is_spaced = grid.separator == Separator::Whitespace;
        let omits_rows = grid.omits_rows();
        let curve_names = (grid.rows.len() > 1).then(|| grid.names.clone());
        let mut columns = grid.into_columns(self.source)?;
        if has_header && is_spaced {
            columns = unwrapped(self.source, columns, &mut earlier)?;
        }
        let rival = earlier.take(LOOK_BACK).find(|block| match &block.content {
            Content::Json(value) => value.is_object() && columns.len() == 1,
            Content::Table(other) if has_header => Some(&other.names) == curve_names.as_ref(),
            Content::Table(_) | Content::Numbers(_) => !has_header,
            _ => false,
        });
        if omits_rows {
            return Err(self.ambiguity(&format!("the table under {} leaves out rows; write it as CSV", quoted(first))));
        }
        if (self.origin == Origin::Printed && (is_column || !has_header)) || (is_column && !has_header && !is_alone) {
            return Err(self.several_rows());
        }
        match (rival, &columns[..]) {
            (Some(rival), _) => Err(self.rivals(rival.first)),
            (None, [(_, cells)]) if !has_header => {
                self.printed.arrays.push(Array::column(UNNAMED, cells.clone()));
                Ok(())
            }
            (None, _) => self.printed.add_table(self.source, columns),
        }
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::in_file(self.source, format!("it ends with {}, {cause}", quoted(self.last)))
    }

    fn ambiguity(&self, cause: &str) -> Error {
        Error::ambiguous(self.source, format!("it ends with {}: {cause}", quoted(self.last)))
    }

    fn rivals(&self, other: &str) -> Error {
        self.ambiguity(&format!(
            "either that or {} could be the result; print only one, or write it to a file",
            quoted(other)
        ))
    }

    fn several_rows(&self) -> Error {
        self.ambiguity(
            "several rows of numbers could be a log or a table; print a header that names two or more columns, or JSON",
        )
    }
}

type Earlier<'a, 'b> = Peekable<&'b mut Blocks<'a>>;

/// The table above, if it `fits`. So many lines of prose may stand between, and are used up.
fn next_table<'a>(earlier: &mut Earlier<'a, '_>, titles: usize, fits: impl Fn(&Grid) -> bool) -> Option<Grid<'a>> {
    for _ in 0..titles {
        earlier.next_if(|block| matches!(block.content, Content::Prose | Content::Named(_)));
    }
    let block =
        earlier.next_if(|block| matches!(&block.content, Content::Table(grid) if grid.has_header && fits(grid)))?;
    if let Content::Table(grid) = block.content { Some(grid) } else { None }
}

/// Whether it is an earlier page of one table. A single row under the same header is an earlier result.
fn is_page_before(page: &Grid, grid: &Grid) -> bool {
    page.names == grid.names && page.rows.len() > 1 && page.rows[0][0] != grid.rows[0][0]
}

/// With the pages above it, each of which repeats its header.
fn with_earlier_pages<'a>(last: Grid<'a>, earlier: &mut Earlier<'a, '_>) -> Grid<'a> {
    let mut later = Vec::new();
    let mut first = last;
    while let Some(page) = next_table(earlier, 0, |page| is_page_before(page, &first)) {
        later.push(std::mem::replace(&mut first, page).rows);
    }
    first.rows.extend(later.into_iter().rev().flatten());
    first
}

/// With the columns that R or ngspice printed above these, for want of width.
fn unwrapped(source: &str, mut columns: Vec<TableColumn>, earlier: &mut Earlier) -> Result<Vec<TableColumn>> {
    /// ngspice repeats its title above each part.
    const TITLES: usize = 3;
    let is_vector = columns[0].1.len() == 1 && !columns[0].0.is_empty();
    loop {
        let is_spaced = |grid: &Grid| grid.separator == Separator::Whitespace;
        let fits = |grid: &Grid| {
            is_spaced(grid) && if is_vector { grid.rows.len() == 1 } else { grid.names[0] == columns[0].0 }
        };
        let Some(part) = next_table(earlier, if is_vector { 0 } else { TITLES }, fits) else { return Ok(columns) };
        let mut part = with_earlier_pages(part, earlier).into_columns(source)?;
        let is_shared = |column: &TableColumn| part.iter().any(|(name, _)| *name == column.0);
        let has_same_rows = if is_vector { !columns.iter().any(is_shared) } else { part[0] == columns[0] };
        if !has_same_rows || columns.iter().any(|column| is_shared(column) && !part.contains(column)) {
            return Ok(columns);
        }
        columns.retain(|column| !is_shared(column));
        part.append(&mut columns);
        columns = part;
    }
}

/// Whether a line below a result may mean that it is none: it sounds an alarm, or has a number of its own.
fn may_spoil(line: &str) -> bool {
    let has_number = || line.split(' ').map(|word| word.trim_end_matches(['.', ','])).any(is_number);
    is_alarm(line) || (has_number() && !is_bookkeeping(line))
}

/// Whether it reads as fewer numbers than it has cells: `3,14`, `50,123.50`, `1.234,5` or `1,5 2,5`.
fn has_marks_within_numbers(line: &str) -> bool {
    let is_marked = |word: &str| word.contains(',') && !word.ends_with(',') && number::kind(word) != Cell::Text;
    let words: Vec<&str> = line.split_whitespace().collect();
    !line.contains(';')
        && (is_marked(line) || (words.iter().any(|word| is_marked(word)) && words.iter().all(|word| is_value(word))))
}
