//! The emulator's prediction at every draw, or a joint sample there.

use std::collections::{HashMap, HashSet};

use gibbsquad_core::{Column, Points, Remedy, Sample};
use gibbsquad_eval::Predicted;
use gibbsquad_io::CsvWriter;
use rayon::prelude::*;

use super::Analysis;
use crate::nodes::DRAW;
use crate::{Error, Monitor, Nodes, Result};

const WEIGHT: &str = ".weight";

/// The most draws times outputs.
pub const MAX_PREDICTIONS: usize = 50_000_000;

/// What [`Analysis::predictions`] returns.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawPredictions {
    /// Positions among the kept draws, from 0 and in order.
    pub draws: Vec<usize>,
    /// Their weights, unless they are equal.
    pub weights: Option<Vec<f64>>,
    /// Each output with its name.
    pub outputs: Vec<(String, Predicted)>,
}

/// What [`Analysis::samples`] returns.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawSamples {
    /// Positions among the kept draws, from 0 and in order.
    pub draws: Vec<usize>,
    /// The rows of each chain among those, in order. Independent draws are one chain.
    pub chains: Vec<Vec<usize>>,
    /// Their weights, unless they are equal.
    pub weights: Option<Vec<f64>>,
    /// Each output with its name. NaN is undefined.
    pub outputs: Vec<(String, Vec<f64>)>,
}

/// The draws to predict at.
struct Rows {
    draws: Vec<usize>,
    points: Points,
    weights: Option<Vec<f64>>,
    chains: Vec<Vec<usize>>,
}

impl Analysis {
    /// Each output at each of the `draws`, or by default at those with a weight that the nodes hold.
    ///
    /// # Errors
    ///
    /// If it has no emulator; if the draws lack a column of the nodes or change its sign, or none are given and the
    /// nodes hold only a part of theirs; beyond [`MAX_PREDICTIONS`]; and if `monitor` cancels.
    pub fn predictions(&self, draws: Option<&Sample>, monitor: &dyn Monitor) -> Result<DrawPredictions> {
        let Rows { draws, points, weights, .. } = self.rows_for("predictions", draws)?;
        let predicted = self.emulator("predictions")?.predict(&self.quantities(), &points, monitor)?;
        Ok(DrawPredictions { draws, weights, outputs: self.names().zip(predicted).collect() })
    }

    /// One run of all outputs at each of the `draws`, as the emulator would make it. Unlike the predictions, they have
    /// the outputs' whole spread and their dependence, so other tools can take them for real runs.
    ///
    /// # Errors
    ///
    /// As [`predictions`](Self::predictions).
    pub fn samples(&self, draws: Option<&Sample>, monitor: &dyn Monitor) -> Result<DrawSamples> {
        let Rows { draws, points, weights, chains } = self.rows_for("samples", draws)?;
        let values = self.emulator("samples")?.samples(&self.quantities(), &points, monitor)?;
        Ok(DrawSamples { draws, chains, weights, outputs: self.names().zip(values).collect() })
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.asked.per_run().map(|(row, _)| row.name.clone())
    }

    fn rows_for(&self, answers: &str, draws: Option<&Sample>) -> Result<Rows> {
        let (nodes, emulator) = (&self.nodes, self.emulator(answers)?);
        let rows = draws.map_or_else(|| held_draws(nodes, answers), |sample| given_draws(nodes, sample))?;
        let (points, outputs) = (&rows.points, self.asked.per_run().count());
        if points.len().saturating_mul(outputs) > MAX_PREDICTIONS {
            let size = format!("{} outputs at {} draws", outputs, points.len());
            return Err(Error::Input(format!("{size} are more than the limit of {MAX_PREDICTIONS} {answers}")));
        }
        if let Some(column) = emulator.column_of_wrong_sign(points) {
            let sign = if nodes.points().row(0)[column] > 0.0 { "positive" } else { "negative" };
            let name = &nodes.rows().names[column];
            return Err(Error::Input(format!(
                "column {name:?} is {sign} in all runs and their draws, but not in these: nothing can be predicted there"
            )));
        }
        Ok(rows)
    }
}

fn unless_equal(weights: Vec<f64>) -> Option<Vec<f64>> {
    weights.iter().any(|&weight| weight != weights[0]).then_some(weights)
}

fn held_draws(nodes: &Nodes, answers: &str) -> Result<Rows> {
    let held = nodes.target()?.population;
    if held.is_compressed {
        let cause = format!("{answers} need every draw, and this record holds only a part of so many");
        return Err(Error::Undecided(cause, Remedy::AllDraws));
    }
    let mut order: Vec<usize> = (0..held.rows.len()).collect();
    order.sort_unstable_by_key(|&place| held.rows[place]);
    let (draws, weights): (Vec<usize>, _) = order.iter().map(|&place| (held.rows[place], held.weights[place])).unzip();

    let mut chains = vec![(0..draws.len()).collect()];
    if nodes.have_chains() {
        let labels = held.layout().chain_labels(held.batch_sizes.iter().copied());
        let mut rows = held.rows.iter().map(|row| draws.partition_point(|other| other < row));
        chains = labels.chunk_by(|a, b| a == b).map(|chain| rows.by_ref().take(chain.len()).collect()).collect();
    }
    Ok(Rows { draws, points: held.points.select(order), weights: unless_equal(weights), chains })
}

fn given_draws(nodes: &Nodes, sample: &Sample) -> Result<Rows> {
    let places: HashMap<&String, usize> = sample.names().iter().zip(0..).collect();
    let lacks = |name: &String| Error::Input(format!("the draws need the nodes' columns, and lack {name:?}"));
    let place = |name: &String| places.get(name).copied().ok_or_else(|| lacks(name));
    let columns = nodes.rows().names.iter().map(place).collect::<Result<Vec<usize>>>()?;
    let mut points = Points::empty(columns.len());
    for draw in sample.points().rows() {
        let value = |(ours, &column): (&Column, &usize)| as_value_of(ours, &sample.columns()[column], draw[column]);
        points.push(&nodes.rows().columns.iter().zip(&columns).map(value).collect::<Result<Vec<f64>>>()?);
    }
    let weights = unless_equal(sample.weights().to_vec());
    Ok(Rows { draws: (0..points.len()).collect(), points, weights, chains: sample.chain_rows() })
}

/// Other draws may number a category's levels in another way.
fn as_value_of(ours: &Column, theirs: &Column, value: f64) -> Result<f64> {
    let refuse = |cause: String| Error::Input(format!("column {:?}: {cause}", ours.to_string()));
    match theirs.level(value) {
        Some(level) => ours.value_of(level).ok_or_else(|| refuse(format!("the nodes' draws have no level {level:?}"))),
        None if ours.levels.is_some() => Err(refuse("it is a category, but these draws hold numbers".into())),
        None => Ok(value),
    }
}

impl DrawPredictions {
    /// The columns after `.draw`: any `.weight`, each output, and then their sds, such as `peak_sd`.
    pub fn columns(&self) -> Vec<(String, &[f64])> {
        let names: HashSet<&str> = self.outputs.iter().map(|(name, _)| name.as_str()).collect();
        let mut ending = String::from("_sd");
        while names.iter().any(|name| names.contains(format!("{name}{ending}").as_str())) {
            ending.insert(0, '_');
        }
        let weights = self.weights.iter().map(|weights| (WEIGHT.to_owned(), &weights[..]));
        let means = self.outputs.iter().map(|(name, predicted)| (name.clone(), &predicted.means[..]));
        let sds = self.outputs.iter().map(|(name, predicted)| (format!("{name}{ending}"), &predicted.sds[..]));
        weights.chain(means).chain(sds).collect()
    }

    /// One row for each draw, numbered from 1 as in the nodes' file.
    pub fn to_csv(&self) -> Vec<u8> {
        to_csv(&self.draws, &self.columns())
    }
}

impl DrawSamples {
    /// The columns after `.draw`: any `.weight`, and each output.
    pub fn columns(&self) -> Vec<(String, &[f64])> {
        let weights = self.weights.iter().map(|weights| (WEIGHT.to_owned(), &weights[..]));
        weights.chain(self.outputs.iter().map(|(name, values)| (name.clone(), &values[..]))).collect()
    }

    /// One row for each draw, numbered from 1 as in the nodes' file.
    pub fn to_csv(&self) -> Vec<u8> {
        to_csv(&self.draws, &self.columns())
    }
}

fn to_csv(draws: &[usize], columns: &[(String, &[f64])]) -> Vec<u8> {
    const ROWS_AT_ONCE: usize = 512;
    let mut header = CsvWriter::new();
    header.text(DRAW).texts(columns.iter().map(|(name, _)| name));
    let part = |rows: Vec<(usize, &usize)>| {
        let mut csv = CsvWriter::new();
        for (row, &draw) in rows {
            csv.integer(draw as i64 + 1);
            for (_, values) in columns {
                csv.number(values[row]);
            }
            csv.end_row();
        }
        csv.finish()
    };
    let mut parts = vec![header.finish()];
    parts.par_extend(draws.par_iter().enumerate().chunks(ROWS_AT_ONCE).map(part));
    parts.concat()
}
