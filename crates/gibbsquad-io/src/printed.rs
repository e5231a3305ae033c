//! What one run of a simulator printed: a number, a header and a row, or JSON, after any lines of its own log.

use encoding_rs::UTF_8;
use serde_json::Value;

use crate::array::{Array, Axis, Cells};
use crate::csv_writer::unguarded;
use crate::draws::Reason;
use crate::error::{Error, Result, quoted};
use crate::names::{self, IndexName};
use crate::text::Delimited;
use crate::text::number::{self, Cell, Decimal};

const UNNAMED: &str = "value";

/// The outputs of one run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Printed {
    /// Those that are numbers, or true and false. NaN stands for one that is marked as missing.
    pub arrays: Vec<Array>,
    /// The names of those that are text or empty.
    pub left_out: Vec<String>,
}

impl Printed {
    /// Reads the end of what a run printed. `source` is what messages call it.
    ///
    /// # Errors
    ///
    /// If it holds no number, has several rows, or is ambiguous.
    pub fn parse(source: &str, bytes: &[u8]) -> Result<Self> {
        let text = UTF_8.decode(bytes).0;
        let is_content = |line: &&str| !line.chars().all(|c| ",;|\t -=:".contains(c)) && !line.starts_with("# ");
        let mut lines = text.split(['\n', '\r']).map(|line| line.trim_matches(' ')).rev().filter(is_content);
        let last = lines.next().ok_or_else(|| Error::empty(source, "it is empty"))?;
        let before = lines.next();
        let mut printed = Self::default();
        if last.ends_with(['}', ']'])
            && let Some(value) = last_json(source, &text)?
        {
            printed.add_json(source, value)?;
        } else {
            printed.add_row(source, before, last)?;
        }
        if printed.arrays.iter().all(|array| array.cells.numbers().is_none_or(<[f64]>::is_empty)) {
            return Err(Error::in_file(source, format!("it ends with {}, which holds no number", quoted(last))));
        }
        Ok(printed)
    }

    fn add_row(&mut self, source: &str, before: Option<&str>, last: &str) -> Result<()> {
        let refuse = |cause: &str| Err(Error::in_file(source, format!("it ends with {}: {cause}", quoted(last))));
        let cells = cells_of(last);
        let above = before.map_or(Vec::new(), cells_of);
        let follows_numbers = above.first().is_some_and(|cell| is_number(cell));
        if !follows_numbers && !is_printed_by_r(last) && last.contains([',', ';', '\t', '|', ' ']) {
            let text = before.map(|before| format!("{before}\n{last}\n"));
            let table = text.and_then(|text| Delimited::parse(source.into(), text.into_bytes()).ok());
            // Two lines of a log can look like a table whose separator is the space.
            let is_plain = last.contains([',', ';', '\t', '|']) || cells.iter().all(|cell| is_value(cell));
            if let Some(table) = table.filter(|table| is_plain && !table.lacks_header) {
                return self.add_table(&table);
            }
        }
        if cells.is_empty() || !cells.iter().all(|cell| is_value(cell)) {
            return refuse("the last thing printed must be a number, a header and a row, or a JSON object");
        }
        if follows_numbers {
            return refuse("there are several rows of numbers; print a header and one row, or a JSON object");
        }
        if let [cell] = cells[..] {
            let name = before.filter(|line| is_name(line)).map_or(UNNAMED, |line| line.trim_matches('"'));
            return self.add_cell(source, name, cell, Decimal::Point);
        }
        if last.split(',').count() == 2 && last.trim_start_matches('-').split(',').all(is_digits) {
            return refuse("that could be one number or two; print a header above it");
        }
        if above.len() > 1 && above.len().abs_diff(cells.len()) == 1 && above.iter().all(|cell| is_name(cell)) {
            return refuse(&format!("that is {} cells, under a header of {}", cells.len(), above.len()));
        }
        let number = |cell: &&str| number::value(cell, Decimal::Point).map_err(|cause| Error::in_file(source, cause));
        let values = cells.iter().map(number).collect::<Result<_>>()?;
        self.arrays.push(Array::column(UNNAMED, Cells::Numbers(values)));
        Ok(())
    }

    fn add_table(&mut self, table: &Delimited) -> Result<()> {
        names::check_distinct(&table.file, &table.names)?;
        let mut rows = table.rows();
        let cells = rows.next()?.map_or(&[][..], |(_, cells)| cells);
        for (name, cell) in table.names.iter().zip(cells) {
            if IndexName::of(name) != Some(IndexName::Certain) {
                self.add_cell(&table.file, unguarded(name), cell, table.decimal)?;
            }
        }
        Ok(())
    }

    fn add_cell(&mut self, source: &str, name: &str, cell: &str, decimal: Decimal) -> Result<()> {
        if cell.is_empty() || number::classify(cell, decimal) == Cell::Text {
            self.left_out.push(name.to_owned());
            return Ok(());
        }
        let values = vec![number::value(cell, decimal).map_err(|cause| Error::at(source, None, Some(name), cause))?];
        let is_logical = ["true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word));
        let cells = if is_logical { Cells::Logical(values) } else { Cells::Numbers(values) };
        self.arrays.push(Array { name: name.to_owned(), axes: Vec::new(), cells });
        Ok(())
    }

    fn add_json(&mut self, source: &str, value: Value) -> Result<()> {
        match value {
            Value::Object(entries) => {
                entries.iter().try_for_each(|(name, value)| self.add_value(source, name, &[], value))
            }
            // One record, as pandas and jsonlite write a frame.
            Value::Array(mut records) if records.len() == 1 && records[0].is_object() => {
                self.add_json(source, records.remove(0))
            }
            other => self.add_value(source, UNNAMED, &[], &other),
        }
    }

    /// The keys of an object within an object are labels: `cost[drug]`.
    fn add_value(&mut self, source: &str, name: &str, outer: &[Axis], value: &Value) -> Result<()> {
        let within = |label: String| [outer, &[Axis { length: 1, name: None, labels: Some(vec![label]) }]].concat();
        match value {
            Value::Object(entries) => {
                for (key, entry) in entries {
                    self.add_value(source, name, &within(key.clone()), entry)?;
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (position, item) in items.iter().enumerate() {
                    self.add_value(source, name, &within(position.to_string()), item)?;
                }
            }
            _ => match Array::of_json(name, value).map_err(|cause| Error::in_file(source, cause))? {
                Some(array) => self.arrays.push(Array { axes: [outer, &array.axes].concat(), ..array }),
                None => self.left_out.push(Array::left_out(name, Reason::Unselected).element(outer, 0).to_string()),
            },
        }
        Ok(())
    }
}

impl Array {
    /// A number or nested lists of numbers, with NaN for a null among them. `None` for text, or null alone.
    ///
    /// # Errors
    ///
    /// If the lists are ragged.
    pub fn of_json(name: &str, value: &Value) -> Result<Option<Self>> {
        let mut axes = Vec::new();
        let mut level = vec![value];
        while let Some(Value::Array(first)) = level.first() {
            let alike = |value: &'_ Value| value.as_array().is_some_and(|items| items.len() == first.len());
            if !level.iter().copied().all(alike) {
                return Err(Error::new(format!("the lists in {} differ in length", quoted(name))));
            }
            axes.push(Axis::plain(first.len()));
            level = level.iter().filter_map(|value| value.as_array()).flatten().collect();
        }
        let number = |value: &&Value| match value {
            Value::Number(number) => number.as_f64(),
            Value::Bool(flag) => Some(f64::from(*flag)),
            Value::Null if !axes.is_empty() => Some(f64::NAN),
            // As jsonlite writes them.
            Value::String(text) => ["NaN", "NA", "Inf", "-Inf"].contains(&text.as_str()).then_some(f64::NAN),
            _ => None,
        };
        let Some(values) = level.iter().map(number).collect::<Option<Vec<f64>>>() else { return Ok(None) };
        let is_logical = level.iter().all(|value| value.is_boolean());
        let cells = if is_logical { Cells::Logical(values) } else { Cells::Numbers(values) };
        Ok(Some(Self { name: name.to_owned(), axes, cells }))
    }
}

/// The JSON that ends the text and starts at the start of a line, if one does.
fn last_json(source: &str, text: &str) -> Result<Option<Value>> {
    /// Lines of a log may start like JSON too, so only the last so many are tried.
    const TRIES: usize = 1000;
    let starts = text.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
    let mut starts = starts.filter(|&at| text[at..].starts_with(['{', '['])).take(TRIES).peekable();
    let first = text.len() - text.trim_start().len();
    let Some(&likeliest) = starts.peek().or(text[first..].starts_with('{').then_some(&first)) else { return Ok(None) };
    // Python writes these, although JSON has no such words.
    let parse = |at: usize| {
        serde_json::from_str(&text[at..]).or_else(|_| {
            serde_json::from_str(
                &text[at..].replace("-Infinity", "NaN").replace("Infinity", "NaN").replace("NaN", "\"NaN\""),
            )
        })
    };
    match parse(likeliest).or_else(|error| starts.find_map(|at| parse(at).ok()).ok_or(error)) {
        Ok(value) => Ok(Some(value)),
        Err(cause) if text[likeliest..].starts_with('{') => {
            Err(Error::in_file(source, format!("its JSON is not valid: {cause}")))
        }
        Err(_) => Ok(None),
    }
}

fn is_number(cell: &str) -> bool {
    number::kind(cell).is_numeric()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_value(cell: &str) -> bool {
    number::kind(cell) != Cell::Text
}

/// R's `print` numbers its line.
fn is_printed_by_r(line: &str) -> bool {
    line.starts_with("[1] ")
}

fn cells_of(line: &str) -> Vec<&str> {
    let line = line.strip_prefix("[1] ").unwrap_or(line);
    let separators: &[char] = if line.contains(';') { &[';'] } else { &[',', '\t', ' '] };
    line.split(separators).map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
}

/// Whether a line above a number names it, or is part of a log, such as `Solving...` or `Used the stiff solver`.
fn is_name(line: &str) -> bool {
    let is_quoted = line.starts_with('"') && line.ends_with('"');
    is_quoted
        || !(line.contains([' ', ':', '=', '%', '/']) || line.ends_with(['.', '!']) || line.starts_with(['-', '*']))
}
