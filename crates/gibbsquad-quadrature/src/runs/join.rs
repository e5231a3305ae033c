//! The one join of results to nodes, for files and for frames.

use std::collections::{BTreeSet, HashMap};

use gibbsquad_core::Column;
use gibbsquad_io::{IndexName, Lookup, Tabular};

use super::Runs;
use super::keys::{Keys, replicate_of};
use super::output::{Output, Slots};
use crate::nodes::REPLICATE;
use crate::wording::listed;
use crate::{Error, NodeRows, Result};

/// The outputs of the tables that were added so far.
pub(super) struct Join<'a> {
    rows: &'a NodeRows,
    slots: Slots,
    outputs: Vec<Output>,
    positions: HashMap<String, usize>,
    /// Each table's file, and whether a model column ties it to these nodes.
    files: Vec<(String, bool)>,
    text: BTreeSet<String>,
    notes: BTreeSet<String>,
    /// The slots at which a column was empty throughout its table. That is a gap if it turns out to be an output.
    blanks: HashMap<String, Vec<usize>>,
}

impl<'a> Join<'a> {
    pub fn new(rows: &'a NodeRows) -> Self {
        Self {
            rows,
            slots: Slots::new(),
            outputs: Vec::new(),
            positions: HashMap::new(),
            files: Vec::new(),
            text: BTreeSet::new(),
            notes: BTreeSet::new(),
            blanks: HashMap::new(),
        }
    }

    pub fn add(&mut self, table: &dyn Tabular, keys: &Keys) -> Result<()> {
        self.files.push((table.file().to_owned(), !keys.is_unconfirmed));
        let slots = self.slots_of(table, keys);
        let respelled = self.respellings(table, &slots);
        let columns = self.numeric_columns(table, keys, &slots)?;
        let mut blanks_of = |column: usize| Some((column, self.blanks.remove(&table.names()[column])?));
        let blanks: HashMap<usize, Vec<usize>> = columns.iter().filter_map(|(column, _)| blanks_of(*column)).collect();
        for &slot in blanks.values().flatten() {
            for output in &mut self.outputs {
                output.reopen(slot);
            }
        }
        let is_whole = |row: usize| columns.iter().all(|(_, numbers)| numbers[row].is_finite());
        let is_whole: Vec<bool> = (0..table.rows()).map(is_whole).collect();
        for (column, numbers) in columns {
            let position = respelled.get(&column).copied().unwrap_or_else(|| self.position_of(table, column));
            let output = &mut self.outputs[position];
            if respelled.contains_key(&column) {
                let spelling = &table.names()[column];
                self.notes.insert(format!("column {spelling:?} is taken for the output {:?}", output.name));
            }
            for &slot in blanks.get(&column).into_iter().flatten() {
                output.add_gap(slot);
            }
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
            output.make_room(self.slots.len());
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
                    self.text.insert(name.clone());
                }
                Err(error) if !table.is_text(column) => {
                    return Err(Error::Input(format!("{error}; mark a failed run with NA or an empty cell")));
                }
                _ => self.text.extend((!is_unnamed).then(|| name.clone())),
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
        if self.files.iter().all(|(file, _)| file == table.file()) || table.names().iter().all(is_known) {
            return HashMap::new();
        }
        let names: Vec<String> = self.outputs.iter().map(|output| output.name.clone()).collect();
        let lookup = Lookup::new(&names);
        let as_earlier = |(column, name): (usize, &String)| {
            let position = lookup.find(name)?;
            let has_room = slots.iter().any(|&slot| !self.outputs[position].has_value(slot));
            (has_room && table.find(&names[position]) == Some(column)).then_some((column, position))
        };
        table.names().iter().enumerate().filter(|(_, name)| !is_known(name)).filter_map(as_earlier).collect()
    }

    fn position_of(&mut self, table: &dyn Tabular, column: usize) -> usize {
        let name = &table.names()[column];
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        let mut output = Output::new(name.clone(), table.element(column));
        output.make_room(self.slots.len());
        self.positions.insert(name.clone(), self.outputs.len());
        self.outputs.push(output);
        self.outputs.len() - 1
    }

    pub fn finish(mut self) -> Result<Runs> {
        let count = self.rows.points.len();
        let caveat = self.unconfirmed_note();
        let mut notes = Vec::from_iter(self.notes);
        let (indices, outputs): (Vec<Output>, Vec<Output>) =
            self.outputs.into_iter().partition(|output| output.is_row_index(count));
        notes.extend(
            indices.iter().map(|index| format!("column {:?} numbers the rows, so it is no output", index.name)),
        );
        self.text.retain(|name| outputs.iter().all(|output| output.name != *name));
        notes.extend(self.text.iter().map(|name| format!("column {name:?} holds no numbers, so it is no output")));
        if outputs.is_empty() {
            let mut files: Vec<String> = self.files.into_iter().map(|(file, _)| file).collect();
            files.dedup();
            let place = if files.is_empty() { String::new() } else { format!("{}: ", listed(&files)) };
            let cause = "there is no output; the results need an output, as a column of numbers";
            return Err(Error::Input(format!("{place}{cause}")));
        }
        notes.extend(caveat);
        let names: Vec<String> = outputs.iter().map(|output| output.name.clone()).collect();
        let columns = Column::complete(&names, |k| outputs[k].element.clone());
        let (values, replicates) = outputs.iter().map(|output| output.by_node(&self.slots, count)).unzip();
        let is_logical = outputs.iter().map(|output| output.is_logical).collect();
        let failed_replicates = outputs.iter().map(|output| output.failed_replicates(&self.slots)).collect();
        let has_failures = outputs.iter().map(Output::has_failures).collect();
        Ok(Runs {
            names,
            columns,
            values,
            replicates,
            failed_replicates,
            has_failures,
            is_logical,
            notes,
            ..Runs::default()
        })
    }

    /// Names the files in which no table has a model column.
    fn unconfirmed_note(&self) -> Option<String> {
        let mut unconfirmed: BTreeSet<&String> = self.files.iter().map(|(file, _)| file).collect();
        for (file, _) in self.files.iter().filter(|&&(_, is_confirmed)| is_confirmed) {
            unconfirmed.remove(file);
        }
        let example = self.rows.varying_name().filter(|_| !unconfirmed.is_empty())?;
        let doubt = "with no model column, results cannot be told from those of other nodes";
        Some(format!("{}: {doubt}; copy one, such as {example:?}", listed(&Vec::from_iter(unconfirmed))))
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
