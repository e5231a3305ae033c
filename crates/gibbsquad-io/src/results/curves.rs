//! From a table's columns to outputs.

use super::keys::{Keys, groups, is_row_number};
use super::printed::{Printed, ROW_AXIS, TableColumn};
use crate::array::{Array, Axis, Cells};
use crate::dates::spell_time;
use crate::error::{Error, Result, quoted};
use crate::names::{IndexName, check_distinct};

impl Printed {
    /// From a table. With a row for each time, date or key, each other column is a curve.
    ///
    /// # Errors
    ///
    /// If the columns differ in length or share a name, or nothing tells apart rows of the same time.
    pub fn of_table(source: &str, columns: Vec<TableColumn>) -> Result<Self> {
        let mut printed = Self::default();
        printed.add_table(source, columns)?;
        Ok(printed)
    }

    pub(super) fn add_table(&mut self, source: &str, columns: Vec<TableColumn>) -> Result<()> {
        check_distinct(source, &Vec::from_iter(columns.iter().map(|(name, _)| name.clone())))?;
        let rows = columns.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let (columns, unread): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|it| !matches!(it.1, Cells::LeftOut(_)));
        self.left_out.extend(unread.into_iter().map(|(name, _)| name));
        if columns.iter().any(|(_, cells)| cells.len() != rows) {
            return Err(Error::in_file(source, "its columns differ in length"));
        }
        let keys = Keys::find(&columns).map_err(|cause| Error::ambiguous(source, cause))?;
        let keys = keys.map_or(Vec::new(), |Keys(keys)| keys);
        let curves: Vec<(Vec<Axis>, Vec<usize>)> = match keys.split_last() {
            Some((&along, others)) => {
                groups(&columns, others).into_iter().map(|rows| curve(&columns, others, along, rows)).collect()
            }
            None if rows == 1 => vec![(Vec::new(), vec![0])],
            None => vec![(vec![Axis { name: Some(ROW_AXIS.into()), ..Axis::plain(rows) }], (0..rows).collect())],
        };
        if let Some(&time) = keys.last().filter(|_| curves.iter().map(|(_, kept)| kept.len()).sum::<usize>() < rows) {
            self.doubts.push(format!("of rows with the same {}, the last is taken", quoted(&columns[time].0)));
        }
        for (k, column) in columns.iter().enumerate() {
            let (name, cells) = column;
            let is_index = IndexName::of(name) == Some(IndexName::Certain) || (rows > 1 && is_row_number(column));
            if keys.contains(&k) || is_index {
                continue;
            }
            if cells.numbers().is_none() {
                self.left_out.push(name.clone());
                continue;
            }
            for (axes, rows) in &curves {
                self.arrays.push(Array {
                    name: name.clone(),
                    axes: axes.clone(),
                    cells: cells.select(rows.iter().copied()),
                });
            }
        }
        Ok(())
    }
}

/// The axes of one curve, and its rows in order.
fn curve(columns: &[TableColumn], others: &[usize], along: usize, mut rows: Vec<usize>) -> (Vec<Axis>, Vec<usize>) {
    let label = |k: usize, row: usize| match &columns[k].1 {
        Cells::Text(cells) => cells[row].clone(),
        other => other.numbers().map(|values| spell_time(values[row])).unwrap_or_default(),
    };
    if let Some(values) = columns[along].1.numbers() {
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    }
    let mut labelled: Vec<(String, usize)> = rows.iter().map(|&row| (label(along, row), row)).collect();
    // Of rows at the same time, the last is after the jump.
    labelled.reverse();
    labelled.dedup_by(|a, b| a.0 == b.0);
    labelled.reverse();
    let axis = |k: usize, labels: Vec<String>| {
        let name = Some(columns[k].0.clone()).filter(|name| IndexName::of(name) != Some(IndexName::Certain));
        Axis { length: labels.len(), name, labels: Some(labels) }
    };
    let mut axes: Vec<Axis> = others.iter().map(|&k| axis(k, vec![label(k, rows[0])])).collect();
    let (labels, rows) = labelled.into_iter().unzip();
    axes.push(axis(along, labels));
    (axes, rows)
}
