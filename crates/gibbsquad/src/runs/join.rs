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
}

struct Output {
    name: String,
    element: Option<Column>,
    values: Vec<f64>,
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

        let respelled = self.respellings(table);
        for (column, name) in table.names().iter().enumerate().filter(|&(column, _)| !keys.is_key[column]) {
            let is_unnamed = IndexName::of(name) == Some(IndexName::Certain);
            let numbers = match table.numbers_with_gaps(column) {
                Ok(numbers) if is_unnamed && numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0) => {
                    continue;
                }
                Ok(numbers) if !is_blank(table, column, &numbers) => numbers,
                Err(error) if !table.is_text(column) => {
                    return Err(Error::Input(format!("{error}; mark a failed run with NA or an empty cell")));
                }
                _ => {
                    self.text.extend((!is_unnamed).then(|| format!("{name:?}")));
                    continue;
                }
            };
            let position = respelled.get(&column).copied().unwrap_or_else(|| self.position_of(table, column));
            let values = &mut self.outputs[position].values;
            for &(row, node) in &keys.nodes {
                // A later row may fill in for a run that failed.
                if !values[node].is_finite() {
                    values[node] = numbers[row];
                } else if numbers[row].is_finite() {
                    let message = format!("node {} is repeated, and already has a value", node + 1);
                    return Err(table.error(Some(row), Some(column), &message).into());
                }
            }
        }
        Ok(())
    }

    /// The earlier outputs that this table spells in another way, by its columns.
    fn respellings(&self, table: &dyn Tabular) -> HashMap<usize, usize> {
        let is_known = |name: &String| self.positions.contains_key(name);
        // The frames of one call are one source, in which `R` and `r` are two outputs.
        if self.files.iter().all(|file| file == table.file()) || table.names().iter().all(is_known) {
            return HashMap::new();
        }
        let names: Vec<String> = self.outputs.iter().map(|output| output.name.clone()).collect();
        let lookup = Lookup::new(&names);
        let as_earlier = |(column, name): (usize, &String)| {
            let position = lookup.find(name)?;
            (table.find(&names[position]) == Some(column)).then_some((column, position))
        };
        table.names().iter().enumerate().filter(|(_, name)| !is_known(name)).filter_map(as_earlier).collect()
    }

    fn position_of(&mut self, table: &dyn Tabular, column: usize) -> usize {
        let name = &table.names()[column];
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        let values = vec![f64::NAN; self.rows.points.len()];
        self.positions.insert(name.clone(), self.outputs.len());
        self.outputs.push(Output { name: name.clone(), element: table.element(column), values });
        self.outputs.len() - 1
    }

    pub fn finish(mut self) -> Result<Runs> {
        let mut notes = Vec::new();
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
