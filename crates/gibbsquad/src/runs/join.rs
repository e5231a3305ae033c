//! The one join of results to nodes, for files and for frames.

use std::collections::{BTreeSet, HashMap, HashSet};

use gibbsquad_core::Column;
use gibbsquad_io::{IndexName, Lookup, Tabular};

use super::Runs;
use super::keys::Keys;
use crate::error::listed;
use crate::{Error, NodeRows, Result};

/// The outputs of the tables that were added so far.
pub(super) struct Join<'a> {
    rows: &'a NodeRows,
    outputs: Vec<Output>,
    positions: HashMap<String, usize>,
    files: Vec<String>,
    /// The tables that no model column ties to these nodes, and those that one does.
    unconfirmed: BTreeSet<String>,
    confirmed: HashSet<String>,
    text: BTreeSet<String>,
    notes: BTreeSet<String>,
    /// The nodes at which a column was empty throughout its table. That is a gap if it turns out to be an output.
    blanks: HashMap<String, Vec<usize>>,
}

struct Output {
    name: String,
    element: Option<Column>,
    values: Vec<f64>,
    /// For each node, whether its value is from a row with no gap.
    is_from_whole_row: Vec<bool>,
}

impl<'a> Join<'a> {
    pub fn new(rows: &'a NodeRows) -> Self {
        Self {
            rows,
            outputs: Vec::new(),
            positions: HashMap::new(),
            files: Vec::new(),
            unconfirmed: BTreeSet::new(),
            confirmed: HashSet::new(),
            text: BTreeSet::new(),
            notes: BTreeSet::new(),
            blanks: HashMap::new(),
        }
    }

    pub fn add(&mut self, table: &dyn Tabular, keys: &Keys) -> Result<()> {
        let file = table.file().to_owned();
        if keys.is_unconfirmed {
            self.unconfirmed.insert(file.clone());
        } else {
            self.confirmed.insert(file.clone());
        }
        self.files.push(file);

        let respelled = self.respellings(table, keys);
        let columns = self.numeric_columns(table, keys)?;
        for node in columns.iter().filter_map(|(column, _)| self.blanks.remove(&table.names()[*column])).flatten() {
            self.outputs.iter_mut().for_each(|output| output.is_from_whole_row[node] = false);
        }
        let is_whole = |row: usize| columns.iter().all(|(_, numbers)| numbers[row].is_finite());
        let is_whole: Vec<bool> = (0..table.rows()).map(is_whole).collect();
        for (column, numbers) in columns {
            let position = respelled.get(&column).copied().unwrap_or_else(|| self.position_of(table, column));
            let output = &mut self.outputs[position];
            if respelled.contains_key(&column) {
                self.notes.insert(format!(
                    "column {:?} is taken for the output {:?}",
                    table.names()[column],
                    output.name
                ));
            }
            for &(row, node) in &keys.nodes {
                if !output.take(node, numbers[row], is_whole[row]) {
                    let message = format!("node {} is repeated, and already has a value", node + 1);
                    return Err(table.error(Some(row), Some(column), &message).into());
                }
            }
        }
        Ok(())
    }

    /// The columns that are outputs, each with its numbers.
    fn numeric_columns(&mut self, table: &dyn Tabular, keys: &Keys) -> Result<Vec<(usize, Vec<f64>)>> {
        let mut columns = Vec::new();
        for (column, name) in table.names().iter().enumerate().filter(|&(column, _)| !keys.is_key[column]) {
            let is_unnamed = IndexName::of(name) == Some(IndexName::Certain);
            match table.numbers_with_gaps(column) {
                Ok(numbers) if is_unnamed && numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0) => {}
                Ok(numbers) if self.positions.contains_key(name) || !is_blank(table, column, &numbers) => {
                    columns.push((column, numbers));
                }
                Ok(_) => {
                    self.blanks.entry(name.clone()).or_default().extend(keys.nodes.iter().map(|&(_, node)| node));
                    self.text.insert(format!("{name:?}"));
                }
                Err(error) if !table.is_text(column) => {
                    return Err(Error::Input(format!("{error}; mark a failed run with NA or an empty cell")));
                }
                _ => self.text.extend((!is_unnamed).then(|| format!("{name:?}"))),
            }
        }
        Ok(columns)
    }

    /// The earlier outputs that this table spells in another way, by its columns.
    ///
    /// One that has a value at all of the table's nodes already is another output.
    fn respellings(&self, table: &dyn Tabular, keys: &Keys) -> HashMap<usize, usize> {
        let is_known = |name: &String| self.positions.contains_key(name);
        // The frames of one call are one source, in which `R` and `r` are two outputs.
        if self.files.iter().all(|file| file == table.file()) || table.names().iter().all(is_known) {
            return HashMap::new();
        }
        let names: Vec<String> = self.outputs.iter().map(|output| output.name.clone()).collect();
        let lookup = Lookup::new(&names);
        let as_earlier = |(column, name): (usize, &String)| {
            let position = lookup.find(name)?;
            let has_room = keys.nodes.iter().any(|&(_, node)| !self.outputs[position].values[node].is_finite());
            (has_room && table.find(&names[position]) == Some(column)).then_some((column, position))
        };
        table.names().iter().enumerate().filter(|(_, name)| !is_known(name)).filter_map(as_earlier).collect()
    }

    fn position_of(&mut self, table: &dyn Tabular, column: usize) -> usize {
        let name = &table.names()[column];
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        let values = vec![f64::NAN; self.rows.points.len()];
        let is_from_whole_row = vec![false; values.len()];
        self.positions.insert(name.clone(), self.outputs.len());
        self.outputs.push(Output { name: name.clone(), element: table.element(column), values, is_from_whole_row });
        self.outputs.len() - 1
    }

    pub fn finish(mut self) -> Result<Runs> {
        let mut notes = Vec::from_iter(self.notes);
        let (indices, outputs): (Vec<Output>, Vec<Output>) = self.outputs.into_iter().partition(Output::is_row_index);
        notes.extend(
            indices.iter().map(|index| format!("column {:?} numbers the rows, so it is no output", index.name)),
        );
        self.text.retain(|name| outputs.iter().all(|output| format!("{:?}", output.name) != *name));
        notes.extend(self.text.iter().map(|name| format!("column {name} holds no numbers, so it is no output")));
        if outputs.is_empty() {
            self.files.dedup();
            let remedy = "there is no output; the results need an output, as a column of numbers";
            let files = if self.files.is_empty() { String::new() } else { format!("{}: ", listed(&self.files)) };
            return Err(Error::Input(format!("{files}{remedy}")));
        }
        let unconfirmed: Vec<&String> =
            self.unconfirmed.iter().filter(|file| !self.confirmed.contains(*file)).collect();
        if let Some(example) = self.rows.varying_name().filter(|_| !unconfirmed.is_empty()) {
            notes.push(format!(
                "{}: with no model column, results cannot be told from those of other nodes; copy one, such as {example:?}",
                listed(&unconfirmed)
            ));
        }
        let names: Vec<String> = outputs.iter().map(|output| output.name.clone()).collect();
        let columns = Column::complete(&names, |k| outputs[k].element.clone());
        Ok(Runs { names, columns, values: outputs.into_iter().map(|output| output.values).collect(), notes })
    }
}

/// Whether every cell is empty, as in a column for error messages when there were none.
fn is_blank(table: &dyn Tabular, column: usize, numbers: &[f64]) -> bool {
    numbers.iter().enumerate().all(|(row, number)| number.is_nan() && table.spelling(row, column).is_empty())
}

impl Output {
    /// Takes a node's value, unless two whole runs are rivals. A run that partly failed gives way to any later one.
    fn take(&mut self, node: usize, value: f64, is_from_whole_row: bool) -> bool {
        if self.is_from_whole_row[node] {
            return !is_from_whole_row;
        }
        if value.is_finite() {
            (self.values[node], self.is_from_whole_row[node]) = (value, is_from_whole_row);
        }
        true
    }

    /// Whether it is named like an index, and its values are different row numbers.
    fn is_row_index(&self) -> bool {
        let mut seen = vec![false; self.values.len() + 1];
        let is_new_row = |&value: &f64| {
            let is_row = value.fract() == 0.0 && (0.0..seen.len() as f64).contains(&value);
            is_row && !std::mem::replace(&mut seen[value as usize], true)
        };
        IndexName::of(&self.name).is_some() && self.values.iter().filter(|value| !value.is_nan()).all(is_new_row)
    }
}
