//! One output's values, as tables bring them run by run.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_core::Column;
use gibbsquad_io::IndexName;

/// Each run, by its node and its replicate, has a slot in every output.
pub(super) type Slots = BTreeMap<(usize, String), usize>;

pub(super) struct Output {
    pub name: String,
    pub element: Option<Column>,
    pub is_logical: bool,
    values: Vec<f64>,
    /// For each slot, whether its value is from a row with no gap.
    is_from_whole_row: Vec<bool>,
    /// The slots for which a table had a gap.
    tried: BTreeSet<usize>,
    has_overflowed: bool,
}

impl Output {
    pub fn new(name: String, element: Option<Column>) -> Self {
        Self {
            name,
            element,
            is_logical: false,
            values: Vec::new(),
            is_from_whole_row: Vec::new(),
            tried: BTreeSet::new(),
            has_overflowed: false,
        }
    }

    pub fn make_room(&mut self, slots: usize) {
        self.values.resize(slots, f64::NAN);
        self.is_from_whole_row.resize(slots, false);
    }

    pub fn has_value(&self, slot: usize) -> bool {
        self.values[slot].is_finite()
    }

    /// The row in this slot had a gap after all, so a later one may replace it.
    pub fn reopen(&mut self, slot: usize) {
        self.is_from_whole_row[slot] = false;
    }

    pub fn add_gap(&mut self, slot: usize) {
        self.tried.insert(slot);
    }

    /// A value for each of `count` nodes, and the further ones.
    pub fn by_node(&self, slots: &Slots, count: usize) -> (Vec<f64>, Vec<(usize, f64)>) {
        let mut values = vec![f64::NAN; count];
        let mut replicates = Vec::new();
        for (&(node, _), &slot) in slots.iter().filter(|&(_, &slot)| self.has_value(slot)) {
            if values[node].is_nan() {
                values[node] = self.values[slot];
            } else {
                replicates.push((node, self.values[slot]));
            }
        }
        (values, replicates)
    }

    /// The replicates that failed at nodes where another did not.
    pub fn failed_replicates(&self, slots: &Slots) -> usize {
        let has_any_value = |node: usize| {
            let of_node = slots.range((node, String::new())..(node + 1, String::new()));
            of_node.into_iter().any(|(_, &slot)| self.has_value(slot))
        };
        let has_failed = |slot: &usize| self.tried.contains(slot) && !self.has_value(*slot);
        slots.iter().filter(|&((node, _), slot)| has_failed(slot) && has_any_value(*node)).count()
    }

    /// Whether it was ever infinite, or some run had no row for it.
    pub fn has_failures(&self) -> bool {
        self.has_overflowed || (0..self.values.len()).any(|slot| !self.has_value(slot) && !self.tried.contains(&slot))
    }

    /// Takes a slot's value, unless two whole runs are rivals. A run that partly failed gives way to any later one.
    pub fn take(&mut self, slot: usize, value: f64, is_from_whole_row: bool) -> bool {
        if self.is_from_whole_row[slot] {
            return !is_from_whole_row;
        }
        if value.is_finite() {
            self.values[slot] = value;
            self.is_from_whole_row[slot] = is_from_whole_row;
        } else {
            self.add_gap(slot);
            self.has_overflowed |= value.is_infinite();
        }
        true
    }

    /// Whether it is named like an index, and its values are different row numbers.
    pub fn is_row_index(&self, nodes: usize) -> bool {
        let mut seen = vec![false; self.values.len().max(nodes) + 1];
        let is_new_row = |&value: &f64| {
            let is_row = value.fract() == 0.0 && (0.0..seen.len() as f64).contains(&value);
            is_row && !std::mem::replace(&mut seen[value as usize], true)
        };
        IndexName::of(&self.name).is_some() && self.values.iter().filter(|value| !value.is_nan()).all(is_new_row)
    }
}
