//! A result in JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::keys::{Keys, has_text_key};
use super::lines::pattern;
use super::printed::{Printed, TableColumn, UNNAMED};
use crate::array::{Array, Axis, Cells};
use crate::error::{Error, Result, quoted};
use crate::reason::Reason;

/// Also as Python prints it: with `NaN`, single quotes, tuples and NumPy's arrays.
pub(super) fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
        .or_else(|cause| from_python(text).and_then(|it| serde_json::from_str(&it).ok()).ok_or(cause))
}

/// `None` at the first thing that is no literal.
fn from_python(text: &str) -> Option<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let strings = r#""(?:\\.|[^"\\])*"|'[^'\\]*'"#;
        pattern(&format!(r"{strings}|(?:np\.\w+|array)\(|[\w.+-]+|\S"))
    });
    let mut json = String::new();
    // For each open bracket, what closes it. NumPy's wrappers leave nothing.
    let mut closers = Vec::new();
    for token in TOKEN.find_iter(text).map(|found| found.as_str()) {
        let is_separator = matches!(token, "," | ":" | ")" | "]" | "}");
        if !is_separator && closers.last() == Some(&"]") && !json.ends_with(['[', ',']) {
            json.push(',');
        }
        let spelled = match token {
            "(" | "[" | "{" => {
                closers.push(if token == "{" { "}" } else { "]" });
                token.replace('(', "[")
            }
            ")" | "]" | "}" => closers.pop()?.to_owned(),
            "," | ":" => token.to_owned(),
            "True" | "False" | "true" | "false" => token.to_lowercase(),
            "None" | "null" => "null".to_owned(),
            _ if token.ends_with('(') => {
                closers.push("");
                String::new()
            }
            _ if token.starts_with('"') => token.to_owned(),
            _ if token.starts_with('\'') => Value::from(token.trim_matches('\'')).to_string(),
            _ => {
                let number: f64 = token.parse().ok()?;
                let is_key = closers.last() == Some(&"}") && !json.ends_with(':');
                if is_key {
                    Value::from(token)
                } else if number.is_finite() {
                    Value::from(number)
                } else {
                    "NaN".into()
                }
                .to_string()
            }
        };
        json += &spelled;
    }
    Some(json)
}

impl Printed {
    pub(super) fn add_json(&mut self, source: &str, value: &Value) -> Result<()> {
        if let Some(columns) = keyed_table(value) {
            return self.add_table(source, columns);
        }
        match value {
            Value::Object(entries) => {
                entries.iter().try_for_each(|(name, value)| self.add_value(source, name, &[], value))
            }
            // One record, as pandas and jsonlite write a frame.
            Value::Array(records) if records.len() == 1 && records[0].is_object() => self.add_json(source, &records[0]),
            other => self.add_value(source, UNNAMED, &[], other),
        }
    }

    /// The keys of an object within an object are labels: `cost[drug]`.
    fn add_value(&mut self, source: &str, name: &str, outer: &[Axis], value: &Value) -> Result<()> {
        let within = |label: &str| [outer, &[Axis::single(label)]].concat();
        if let Some(columns) = keyed_table(value) {
            let table = Self::of_table(source, columns)?;
            let nested = |array: Array| Array {
                name: name.into(),
                axes: [within(&array.name), array.axes].concat(),
                cells: array.cells,
            };
            self.arrays.extend(table.arrays.into_iter().map(nested));
            self.left_out.extend(table.left_out);
            return Ok(());
        }
        match value {
            Value::Object(entries) => {
                for (key, entry) in entries {
                    self.add_value(source, name, &within(key), entry)?;
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (position, item) in items.iter().enumerate() {
                    self.add_value(source, name, &within(&position.to_string()), item)?;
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

/// The columns of a list of records that have a key, or of lists of one length among which one of text is a key.
pub(super) fn keyed_table(value: &Value) -> Option<Vec<TableColumn>> {
    match value {
        Value::Array(items) if items.len() > 1 => {
            let records: Vec<&Map<String, Value>> = items.iter().map(Value::as_object).collect::<Option<_>>()?;
            let mut names = Map::new();
            names.extend(records.iter().flat_map(|record| record.keys()).map(|name| (name.clone(), Value::Null)));
            // jsonlite leaves out what is missing.
            let of_name = |name: &String| column(name, records.iter().map(|it| it.get(name).unwrap_or(&Value::Null)));
            let columns: Vec<TableColumn> = names.keys().map(of_name).collect::<Option<_>>()?;
            Keys::find(&columns).is_ok_and(|keys| keys.is_some()).then_some(columns)
        }
        Value::Object(entries) => {
            let lists: Vec<&Vec<Value>> = entries.values().map(Value::as_array).collect::<Option<_>>()?;
            let has_text = lists.iter().any(|list| list.first().is_some_and(Value::is_string));
            if !has_text || lists.iter().any(|list| list.len() != lists[0].len()) {
                return None;
            }
            let columns = entries.keys().zip(lists).map(|(name, list)| column(name, list.iter()));
            columns.collect::<Option<Vec<_>>>().filter(|columns| has_text_key(columns))
        }
        _ => None,
    }
}

/// `None` if a cell holds several values.
fn column<'a>(name: &str, cells: impl Iterator<Item = &'a Value>) -> Option<TableColumn> {
    let cells: Vec<Value> = cells.cloned().collect();
    if cells.iter().any(|cell| cell.is_array() || cell.is_object()) {
        return None;
    }
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    let texts = Cells::Text(cells.iter().map(text).collect());
    Some((name.to_owned(), Array::of_json(name, &cells.into()).ok()?.map_or(texts, |array| array.cells)))
}

impl Array {
    /// A number or nested lists of numbers, with NaN for a null. `None` for text.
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
            Value::Null => Some(f64::NAN),
            // As jsonlite writes them.
            Value::String(text) => ["NaN", "NA", "Inf", "-Inf"].contains(&text.as_str()).then_some(f64::NAN),
            _ => None,
        };
        let Some(values) = level.iter().map(number).collect::<Option<Vec<f64>>>() else { return Ok(None) };
        let is_logical = level.iter().any(|value| value.is_boolean()) && !level.iter().any(|value| value.is_number());
        let cells = if is_logical { Cells::Logical(values) } else { Cells::Numbers(values) };
        Ok(Some(Self { name: name.to_owned(), axes, cells }))
    }
}
