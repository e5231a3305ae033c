//! The table of nodes.

use gibbsquad_core::{Column, LongIntegers, Points, Sample};
use gibbsquad_eval::gain_over_random;
use gibbsquad_io::CsvWriter;
use gibbsquad_sampler::{Pick, Stream};

use crate::wording::named;
use crate::{Error, Result};

/// The column of a node's number, from 1.
pub const NODE: &str = ".node";
/// The column of its row among the kept draws, from 1.
pub const DRAW: &str = ".draw";
/// The column of its chain.
pub const CHAIN: &str = ".chain";
/// The column that tells apart several runs of one node.
pub const REPLICATE: &str = ".replicate";

/// Nodes as `nodes.csv` shows them. Node i, counted from 0, has the number i + 1.
#[derive(Debug, Clone, PartialEq)]
pub struct NodeRows {
    /// The model columns.
    pub names: Vec<String>,
    /// What each name stands for.
    pub columns: Vec<Column>,
    /// The nodes.
    pub points: Points,
    /// The digits that those have lost.
    pub long_integers: LongIntegers,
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
        let of_nodes = |(&k, digits): (&usize, &Vec<String>)| {
            Some((k, draws.iter().map(|draw| Some(digits[(*draw)?].clone())).collect::<Option<_>>()?))
        };
        let mut rows = Self {
            long_integers: sample.long_integers().iter().filter_map(of_nodes).collect(),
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
        let is_true = |(k, column): (usize, &Column)| {
            (!column.is_whole || self.has_whole_values(k)) && self.points.rows().all(|point| column.admits(point[k]))
        };
        let has_digits = self.long_integers.iter().all(|(&k, digits)| k < self.points.dim() && digits.len() == count);
        let has_origins = self.draws.len() == count && self.chains.len() == count;
        let has_steered = self.steered.is_sorted_by(|a, b| a < b) && self.steered.iter().all(|&node| node < count);
        has_columns && has_digits && has_origins && has_steered && self.columns.iter().enumerate().all(is_true)
    }

    /// A node's text in column `k`, where its number is not all: a category's level, or a long integer's digits.
    pub fn text(&self, node: usize, k: usize) -> Option<&str> {
        let digits = || Some(self.long_integers.get(&k)?[node].as_str());
        self.columns[k].level(self.points.row(node)[k]).or_else(digits)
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
            return Err(refuse(&format!(": their columns are {}", named(&self.names))));
        }
        if self.columns.iter().zip(sample.columns()).any(|(ours, theirs)| ours.levels != theirs.levels) {
            return Err(refuse(": their categories differ"));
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
            .is_none_or(|gain| gain.on_smooth >= FAR_WORSE_THAN_RANDOM)
    }

    /// `.node`, `.draw`, `.chain` where known, and the model columns.
    pub fn to_csv(&self) -> Vec<u8> {
        self.table(0..self.points.len(), CsvWriter::text)
    }

    /// A node's `.node`, `.draw` and `.chain`.
    pub fn ids(&self, node: usize) -> [Option<String>; 3] {
        let draw = self.draws[node].map(|draw| draw as i64 + 1);
        [Some(node as i64 + 1), draw, self.chains[node]].map(|id| id.map(|id| id.to_string()))
    }

    /// The header and one node's row, for a program to read.
    pub fn csv_of(&self, node: usize) -> Vec<u8> {
        self.table([node], CsvWriter::verbatim)
    }

    fn table(&self, nodes: impl IntoIterator<Item = usize>, add_text: AddText) -> Vec<u8> {
        let mut csv = CsvWriter::new();
        let id_count = if self.chains.iter().any(Option::is_some) { 3 } else { 2 };
        csv.texts(&[NODE, DRAW, CHAIN][..id_count]).texts(&self.names).end_row();
        for node in nodes {
            csv.texts(&self.ids(node).map(Option::unwrap_or_default)[..id_count]);
            for (k, &value) in self.points.row(node).iter().enumerate() {
                match self.text(node, k) {
                    Some(text) => add_text(&mut csv, text),
                    None => csv.number(value),
                };
            }
            csv.end_row();
        }
        csv.finish()
    }
}

type AddText = for<'a> fn(&'a mut CsvWriter, &str) -> &'a mut CsvWriter;
