//! The table of nodes, and checking other tables against it.

use std::path::Path;

use gibbsquad_core::{Column, Points, Sample, Standardiser};
use gibbsquad_eval::gain_over_random;
use gibbsquad_io::{CsvWriter, Table, Tabular};
use gibbsquad_sampler::{Pick, Stream};

use crate::error::listed;
use crate::{Error, Nodes, Result, ToSample, saved};

pub(crate) const NODE: &str = ".node";
pub(crate) const DRAW: &str = ".draw";
pub(crate) const CHAIN: &str = ".chain";

/// Nodes as `nodes.csv` shows them. Node i, counted from 0, has the number i + 1.
#[derive(Debug, Clone, PartialEq)]
pub struct NodeRows {
    /// The model columns.
    pub names: Vec<String>,
    /// What each name stands for.
    pub columns: Vec<Column>,
    /// The nodes.
    pub points: Points,
    /// Each node's position among the kept draws, from 0. A free node has none.
    pub draws: Vec<Option<usize>>,
    /// Each node's chain, where known.
    pub chains: Vec<Option<i64>>,
    /// The nodes that a round sent to where the emulator was unsure, in order and from 0. The others are equally
    /// weighted. Only the record holds this.
    pub steered: Vec<usize>,
}

impl NodeRows {
    /// Nodes for a sample, of which they may be these `draws`.
    pub(crate) fn of(sample: &Sample, points: Points, draws: Vec<Option<usize>>) -> Self {
        let chains = draws.iter().map(|draw| sample.chain_of((*draw)?)).collect();
        let mut rows = Self {
            names: sample.names().to_vec(),
            columns: sample.columns().to_vec(),
            points,
            draws,
            chains,
            steered: Vec::new(),
        };
        for k in 0..rows.points.dim() {
            rows.columns[k].is_whole &= rows.has_whole_values(k);
        }
        rows
    }

    pub(crate) fn is_consistent(&self) -> bool {
        let count = self.points.len();
        let has_columns = self.names.len() == self.points.dim() && self.columns.len() == self.points.dim();
        let is_true = |(k, column): (usize, &Column)| !column.is_whole || self.has_whole_values(k);
        let has_origins = self.draws.len() == count && self.chains.len() == count;
        let has_steered = self.steered.is_sorted_by(|a, b| a < b) && self.steered.iter().all(|&node| node < count);
        has_columns && has_origins && has_steered && self.columns.iter().enumerate().all(is_true)
    }

    /// The equally weighted nodes.
    pub(crate) fn balanced(&self) -> impl Iterator<Item = usize> {
        (0..self.points.len()).filter(|node| self.steered.binary_search(node).is_err())
    }

    pub(crate) fn has_whole_values(&self, k: usize) -> bool {
        self.points.rows().all(|point| Column::is_whole_number(point[k]))
    }

    /// The first column that tells nodes apart.
    pub(crate) fn varying_name(&self) -> Option<&str> {
        (0..self.points.dim()).find(|&k| self.varies(k)).map(|k| self.names[k].as_str())
    }

    pub(crate) fn varies(&self, k: usize) -> bool {
        self.points.rows().any(|point| point[k] != self.points.row(0)[k])
    }

    /// These nodes, once they are seen to come from the `sample`. Messages call them by `noun`.
    pub(crate) fn picks_in(&self, sample: &Sample, noun: &str) -> Result<Vec<Pick>> {
        let refuse = |detail: &str| Error::Input(format!("{noun} were not chosen from these draws{detail}"));
        if self.names != sample.names() {
            let columns = listed(&self.names.iter().map(|name| name.escape_debug()).collect::<Vec<_>>());
            return Err(refuse(&format!(": their columns are {columns}")));
        }
        let points = sample.points();
        let pick = |(node, draw): (&[f64], &Option<usize>)| match *draw {
            None => Some(Pick::Point(node.to_vec())),
            Some(row) => (row < points.len() && points.row(row) == node).then_some(Pick::Draw(row)),
        };
        let picks: Option<Vec<Pick>> = self.points.rows().zip(&self.draws).map(pick).collect();
        picks.filter(|_| self.is_consistent()).ok_or_else(|| refuse(""))
    }

    /// The same rows under other weights pass every check of their values, but are no better than random.
    pub(crate) fn stand_for(&self, sample: &Sample, rng: &mut Stream) -> bool {
        const FAR_WORSE_THAN_RANDOM: f64 = 0.5;
        gain_over_random(sample, &self.points.select(self.balanced()), rng)
            .is_none_or(|gain| gain >= FAR_WORSE_THAN_RANDOM)
    }

    /// Reads the nodes that an earlier run chose from `draws`, in order to extend them.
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
        let values = columns.iter().map(|&column| table.numbers(column)).collect::<gibbsquad_io::Result<Vec<_>>>()?;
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
        rows.steered = rows.steered_in_record_of(path);
        Ok(rows)
    }

    /// From a record beside the `table` that begins with these nodes.
    fn steered_in_record_of(&self, table: &Path) -> Vec<usize> {
        let records = Nodes::record_places(table).into_iter().flat_map(|place| saved::load(&place, saved::read_nodes));
        let record = records.into_iter().find(|nodes| nodes.rows.draws.starts_with(&self.draws));
        record.into_iter().flat_map(|nodes| nodes.rows.steered).filter(|&node| node < self.points.len()).collect()
    }

    /// `.node`, `.draw`, `.chain` where known, and the model columns.
    pub fn to_csv(&self) -> Vec<u8> {
        self.csv_of(0..self.points.len())
    }

    /// A node's `.node`, `.draw` and `.chain`.
    pub(crate) fn ids(&self, node: usize) -> [Option<i64>; 3] {
        [Some(node as i64 + 1), self.draws[node].map(|draw| draw as i64 + 1), self.chains[node]]
    }

    /// The header, and the rows of some nodes.
    pub(crate) fn csv_of(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<u8> {
        let mut csv = CsvWriter::new();
        let id_count = if self.chains.iter().any(Option::is_some) { 3 } else { 2 };
        for name in [NODE, DRAW, CHAIN].into_iter().take(id_count).chain(self.names.iter().map(String::as_str)) {
            csv.text(name);
        }
        csv.end_row();
        for node in nodes {
            for id in &self.ids(node)[..id_count] {
                csv.text(&id.map_or(String::new(), |id| id.to_string()));
            }
            for &value in self.points.row(node) {
                csv.number(value);
            }
            csv.end_row();
        }
        csv.finish()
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
        let ours = self.points.column(k);
        let sd = Standardiser::uniform(&ours).sd();
        let copies = table.numbers_with_gaps(column)?;
        for &(row, node) in keyed.iter().filter(|&&(row, node)| copies[row] != ours[node]) {
            let (value, theirs) = (ours[node], copies[row]);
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
