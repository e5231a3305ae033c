//! Matching users' tables to the nodes, up to what a spreadsheet does to them.

use std::path::Path;

use gibbsquad_core::{Column, Points, Sample, Standardiser};
use gibbsquad_eval::Summary;
use gibbsquad_io::{Table, Tabular, unguarded};
use gibbsquad_sampler::Request;

use super::{DRAW, NODE, NodeRows, Nodes};
use crate::{Result, ToSample, saved};

impl NodeRows {
    /// Reads the nodes that an earlier run chose from `draws`, in order to extend them.
    ///
    /// The record beside the file says which were steered. Without one, those that upset the balance count as steered.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, its nodes are not numbered from 1 up, or they are not the draws they claim to be.
    pub fn read(path: &Path, draws: &impl ToSample) -> Result<Self> {
        let sample = &*draws.to_sample()?;
        let table = Table::read(path)?;
        let keyed = each_node_once(&table)?;
        let columns =
            sample.names().iter().map(|name| table.require(name)).collect::<gibbsquad_io::Result<Vec<_>>>()?;
        let read = |(&column, kind): (&usize, &Column)| match kind.levels {
            // Only draws have categories, so their own values are taken below.
            Some(_) => Ok(vec![f64::NAN; table.rows()]),
            None => table.numbers(column),
        };
        let values = columns.iter().zip(sample.columns()).map(read).collect::<gibbsquad_io::Result<Vec<_>>>()?;
        let draw_column = table.require(DRAW)?;
        let positions = table.numbers_with_gaps(draw_column)?;
        let fault = "these nodes were not chosen from these draws: give the same files and reading options as before";
        let mut points = Points::empty(columns.len());
        let mut origins = Vec::new();
        for &(row, _) in &keyed {
            let unknown = || table.error_at(Some(row), Some(draw_column), fault);
            let position = Some(positions[row]).filter(|position| !position.is_nan());
            let draw =
                position.map(|number| index_of(number, sample.points().len()).ok_or_else(unknown)).transpose()?;
            match draw {
                // The draw itself, in case a spreadsheet has rounded the node.
                Some(draw) => points.push(sample.points().row(draw)),
                None => points.push(&values.iter().map(|column| column[row]).collect::<Vec<_>>()),
            }
            origins.push(draw);
        }
        let mut rows = Self::of(sample, points, origins);
        for (k, &column) in columns.iter().enumerate() {
            rows.check_column(k, &table, column, &keyed, fault)?;
        }
        rows.steered = rows.steered_in_record_of(path).map_or_else(|| rows.unbalanced_in(sample), Ok)?;
        Ok(rows)
    }

    /// From a record beside the `table` that begins with these nodes.
    fn steered_in_record_of(&self, table: &Path) -> Option<Vec<usize>> {
        let records = Nodes::record_places(table).into_iter().flat_map(|place| saved::load(&place, saved::read_nodes));
        let record = records.into_iter().find(|nodes| nodes.rows.draws.starts_with(&self.draws))?;
        Some(record.rows.steered.into_iter().filter(|&node| node < self.points.len()).collect())
    }

    fn unbalanced_in(&self, sample: &Sample) -> Result<Vec<usize>> {
        let request = Request::new(sample, 0);
        Ok(Summary::new(request.measure()?, request.space()?, &self.points, None).unbalanced())
    }

    /// Checks the table's `.draw` column, if it has one, in rows that are `keyed` with their nodes. An empty cell says
    /// nothing.
    pub(crate) fn check_draws(&self, table: &dyn Tabular, keyed: &[(usize, usize)], fault: &str) -> Result<()> {
        let Some(column) = table.find(DRAW) else { return Ok(()) };
        let claims = table.numbers_with_gaps(column)?;
        for &(row, node) in keyed {
            let claimed = claims[row];
            let actual = self.draws[node].map(|draw| draw as f64 + 1.0);
            if !claimed.is_nan() && actual != Some(claimed) {
                let actual = actual.map_or("no draw".to_owned(), |draw| format!("draw {draw}"));
                let message = format!("node {} is {actual}, not draw {claimed}; {fault}", node + 1);
                return Err(table.error(Some(row), Some(column), &message).into());
            }
        }
        Ok(())
    }

    /// Checks a column of the table against model column `k`, up to the digits that the table shows.
    ///
    /// Returns whether that confirms anything, which an empty or constant column does not.
    pub(crate) fn check_column(
        &self,
        k: usize,
        table: &dyn Tabular,
        column: usize,
        keyed: &[(usize, usize)],
        fault: &str,
    ) -> Result<bool> {
        if self.columns[k].levels.is_some() {
            return self.check_category(k, table, column, keyed, fault);
        }
        let ours = self.points.column(k);
        let sd = Standardiser::uniform(&ours).sd();
        let copies = table.numbers_with_gaps(column)?;
        for &(row, node) in keyed.iter().filter(|&&(row, node)| copies[row] != ours[node]) {
            let value = ours[node];
            let theirs = copies[row];
            // Spreadsheets keep as few as three digits, and simulators often work in single precision.
            let rounding = (0.51 * last_digit(&table.spelling(row, column))).min((0.005 * value.abs()).max(0.05 * sd));
            let precision = (2e-7 * value.abs()).min(1e-3 * sd + 1e-14 * value.abs());
            if (theirs - value).abs() > rounding + precision + 1e-307 {
                let message = format!("node {} has {value:?}, not {theirs:?}; {fault}", node + 1);
                return Err(table.error(Some(row), Some(column), &message).into());
            }
        }
        Ok(self.varies(k) && copies.iter().any(|copy| !copy.is_nan()))
    }

    fn check_category(
        &self,
        k: usize,
        table: &dyn Tabular,
        column: usize,
        keyed: &[(usize, usize)],
        fault: &str,
    ) -> Result<bool> {
        let mut has_copies = false;
        for &(row, node) in keyed {
            let ours = self.text(node, k).unwrap_or_default();
            let theirs = table.spelling(row, column);
            if !theirs.is_empty() && unguarded(&theirs) != ours {
                let message = format!("node {} has {ours:?}, not {theirs:?}; {fault}", node + 1);
                return Err(table.error(Some(row), Some(column), &message).into());
            }
            has_copies |= !theirs.is_empty();
        }
        Ok(has_copies && self.varies(k))
    }
}

/// The value of a 1 in the last written digit of a number.
fn last_digit(number: &str) -> f64 {
    let (digits, exponent) = number.split_once(['e', 'E', 'd', 'D']).unwrap_or((number, "0"));
    let decimals = digits.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len());
    libm::pow(10.0, exponent.parse().unwrap_or(0.0) - decimals as f64)
}

/// The index from 0 of a number from 1 to `count`.
fn index_of(number: f64, count: usize) -> Option<usize> {
    (number.fract() == 0.0 && (1.0..=count as f64).contains(&number)).then(|| number as usize - 1)
}

/// The index of the node that has this `number`, which stands in a cell of the table.
pub(crate) fn node_of(table: &dyn Tabular, row: usize, column: usize, number: f64, count: usize) -> Result<usize> {
    let unknown = || format!("node {number} is unknown: the nodes are 1 to {count}");
    index_of(number, count).ok_or_else(|| table.error(Some(row), Some(column), &unknown()).into())
}

/// Each row with its node, in node order, for a table that has every node once.
pub(super) fn each_node_once(table: &Table) -> Result<Vec<(usize, usize)>> {
    let column = table.require(NODE)?;
    let mut rows = vec![None; table.rows()];
    for (row, number) in table.numbers(column)?.into_iter().enumerate() {
        if rows[node_of(table, row, column, number, table.rows())?].replace(row).is_some() {
            return Err(table.error_at(Some(row), Some(column), format!("node {number} is repeated")).into());
        }
    }
    Ok(rows.into_iter().flatten().zip(0..).collect())
}
