//! The one join of results to nodes, for files and for frames.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gibbsquad_core::Column;
use gibbsquad_io::{IndexName, Lookup, Tabular};

use super::Runs;
use super::keys::{Keys, REPLICATE, replicate_of};
use crate::error::listed;
use crate::{Error, NodeRows, Result};

/// The outputs of the tables that were added so far.
pub(super) struct Join<'a> {
    rows: &'a NodeRows,
    /// Each run, by its node and its replicate, has a slot in every output.
    slots: BTreeMap<(usize, String), usize>,
    outputs: Vec<Output>,
    positions: HashMap<String, usize>,
    files: Vec<String>,
    /// The tables that no model column ties to these nodes, and those that one does.
    unconfirmed: BTreeSet<String>,
    confirmed: HashSet<String>,
    text: BTreeSet<String>,
    notes: BTreeSet<String>,
    /// The slots at which a column was empty throughout its table. That is a gap if it turns out to be an output.
    blanks: HashMap<String, Vec<usize>>,
}

struct Output {
    name: String,
    element: Option<Column>,
    values: Vec<f64>,
    is_logical: bool,
    /// For each slot, whether its value is from a row with no gap.
    is_from_whole_row: Vec<bool>,
    /// The slots for which a table had a gap.
    tried: BTreeSet<usize>,
}

impl<'a> Join<'a> {
    pub fn new(rows: &'a NodeRows) -> Self {
        Self {
            rows,
            slots: BTreeMap::new(),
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

        let slots = self.slots_of(table, keys);
        let respelled = self.respellings(table, &slots);
        let columns = self.numeric_columns(table, keys, &slots)?;
        let mut blanks_of = |column: usize| Some((column, self.blanks.remove(&table.names()[column])?));
        let blanks: HashMap<usize, Vec<usize>> = columns.iter().filter_map(|(column, _)| blanks_of(*column)).collect();
        for &slot in blanks.values().flatten() {
            self.outputs.iter_mut().for_each(|output| output.is_from_whole_row[slot] = false);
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
            output.tried.extend(blanks.get(&column).into_iter().flatten());
            output.is_logical |= is_logical(table, column, &numbers);
            for (&(row, node), &slot) in keys.nodes.iter().zip(&slots) {
                if !output.take(slot, numbers[row], is_whole[row]) {
                    let remedy = format!("if it was run again on purpose, number its runs in a column {REPLICATE}");
                    let message = format!("node {} is repeated, and already has a value; {remedy}", node + 1);
                    return Err(table.error(Some(row), Some(column), &message).into());
                }
            }
        }
        Ok(())
    }

    /// The slot of each keyed row.
    fn slots_of(&mut self, table: &dyn Tabular, keys: &Keys) -> Vec<usize> {
        let slot = |&(row, node): &(usize, usize)| {
            let next = self.slots.len();
            *self.slots.entry((node, replicate_of(table, row))).or_insert(next)
        };
        let slots = keys.nodes.iter().map(slot).collect();
        for output in &mut self.outputs {
            output.values.resize(self.slots.len(), f64::NAN);
            output.is_from_whole_row.resize(self.slots.len(), false);
        }
        slots
    }

    /// The columns that are outputs, each with its numbers.
    fn numeric_columns(&mut self, table: &dyn Tabular, keys: &Keys, slots: &[usize]) -> Result<Vec<(usize, Vec<f64>)>> {
        let mut columns = Vec::new();
        for (column, name) in table.names().iter().enumerate().filter(|&(column, _)| !keys.is_key[column]) {
            let is_unnamed = IndexName::of(name) == Some(IndexName::Certain);
            match table.numbers_with_gaps(column) {
                Ok(numbers) if is_unnamed && numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0) => {}
                Ok(numbers) if self.positions.contains_key(name) || !is_blank(table, column, &numbers) => {
                    columns.push((column, numbers));
                }
                Ok(_) => {
                    self.blanks.entry(name.clone()).or_default().extend(slots);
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
    fn respellings(&self, table: &dyn Tabular, slots: &[usize]) -> HashMap<usize, usize> {
        let is_known = |name: &String| self.positions.contains_key(name);
        // The frames of one call are one source, in which `R` and `r` are two outputs.
        if self.files.iter().all(|file| file == table.file()) || table.names().iter().all(is_known) {
            return HashMap::new();
        }
        let names: Vec<String> = self.outputs.iter().map(|output| output.name.clone()).collect();
        let lookup = Lookup::new(&names);
        let as_earlier = |(column, name): (usize, &String)| {
            let position = lookup.find(name)?;
            let has_room = slots.iter().any(|&slot| !self.outputs[position].values[slot].is_finite());
            (has_room && table.find(&names[position]) == Some(column)).then_some((column, position))
        };
        table.names().iter().enumerate().filter(|(_, name)| !is_known(name)).filter_map(as_earlier).collect()
    }

    fn position_of(&mut self, table: &dyn Tabular, column: usize) -> usize {
        let name = &table.names()[column];
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        let values = vec![f64::NAN; self.slots.len()];
        let is_from_whole_row = vec![false; values.len()];
        self.positions.insert(name.clone(), self.outputs.len());
        let element = table.element(column);
        self.outputs.push(Output {
            name: name.clone(),
            element,
            values,
            is_logical: false,
            is_from_whole_row,
            tried: BTreeSet::new(),
        });
        self.outputs.len() - 1
    }

    pub fn finish(mut self) -> Result<Runs> {
        let count = self.rows.points.len();
        let mut notes = Vec::from_iter(self.notes);
        let (indices, outputs): (Vec<Output>, Vec<Output>) =
            self.outputs.into_iter().partition(|output| output.is_row_index(count));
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
        let (values, replicates) = outputs.iter().map(|output| output.by_node(&self.slots, count)).unzip();
        let is_logical = outputs.iter().map(|output| output.is_logical).collect();
        let failed_replicates = outputs.iter().map(|output| output.failed_replicates(&self.slots)).collect();
        Ok(Runs { names, columns, values, replicates, failed_replicates, is_logical, notes, ..Runs::default() })
    }
}

/// Whether every cell is empty, as in a column for error messages when there were none.
fn is_blank(table: &dyn Tabular, column: usize, numbers: &[f64]) -> bool {
    numbers.iter().enumerate().all(|(row, number)| number.is_nan() && table.spelling(row, column).is_empty())
}

/// Whether its first value is spelled as true or false.
fn is_logical(table: &dyn Tabular, column: usize, numbers: &[f64]) -> bool {
    let first = numbers.iter().position(|number| number.is_finite());
    first.is_some_and(|row| ["true", "false"].iter().any(|word| table.spelling(row, column).eq_ignore_ascii_case(word)))
}

impl Output {
    /// A value for each of `count` nodes, and the further ones.
    fn by_node(&self, slots: &BTreeMap<(usize, String), usize>, count: usize) -> (Vec<f64>, Vec<(usize, f64)>) {
        let (mut values, mut replicates) = (vec![f64::NAN; count], Vec::new());
        for (&(node, _), &slot) in slots.iter().filter(|&(_, &slot)| self.values[slot].is_finite()) {
            if values[node].is_nan() {
                values[node] = self.values[slot];
            } else {
                replicates.push((node, self.values[slot]));
            }
        }
        (values, replicates)
    }

    /// The replicates that failed at nodes where another did not.
    fn failed_replicates(&self, slots: &BTreeMap<(usize, String), usize>) -> usize {
        let has_value = |node: usize| {
            let of_node = slots.range((node, String::new())..(node + 1, String::new()));
            of_node.into_iter().any(|(_, &slot)| self.values[slot].is_finite())
        };
        let has_failed = |slot: &usize| self.tried.contains(slot) && !self.values[*slot].is_finite();
        slots.iter().filter(|&((node, _), slot)| has_failed(slot) && has_value(*node)).count()
    }

    /// Takes a slot's value, unless two whole runs are rivals. A run that partly failed gives way to any later one.
    fn take(&mut self, slot: usize, value: f64, is_from_whole_row: bool) -> bool {
        if self.is_from_whole_row[slot] {
            return !is_from_whole_row;
        }
        if value.is_finite() {
            (self.values[slot], self.is_from_whole_row[slot]) = (value, is_from_whole_row);
        } else {
            self.tried.insert(slot);
        }
        true
    }

    /// Whether it is named like an index, and its values are different row numbers.
    fn is_row_index(&self, nodes: usize) -> bool {
        let mut seen = vec![false; self.values.len().max(nodes) + 1];
        let is_new_row = |&value: &f64| {
            let is_row = value.fract() == 0.0 && (0.0..seen.len() as f64).contains(&value);
            is_row && !std::mem::replace(&mut seen[value as usize], true)
        };
        IndexName::of(&self.name).is_some() && self.values.iter().filter(|value| !value.is_nan()).all(is_new_row)
    }
}
