//! The emulator's prediction at every draw.

use std::collections::{HashMap, HashSet};

use gibbsquad_core::{Column, Points, Remedy, Sample};
use gibbsquad_eval::Predicted;
use gibbsquad_io::CsvWriter;
use rayon::prelude::*;

use super::Analysis;
use crate::nodes::DRAW;
use crate::{Error, Monitor, Nodes, Result};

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

impl Analysis {
    /// Each output at each of the `draws`, or by default at those with a weight that the nodes hold.
    ///
    /// # Errors
    ///
    /// If it has no emulator; if the draws lack a column of the nodes or change its sign, or none are given and the
    /// nodes hold only a part of theirs; beyond [`MAX_PREDICTIONS`]; and if `monitor` cancels.
    pub fn predictions(&self, draws: Option<&Sample>, monitor: &dyn Monitor) -> Result<DrawPredictions> {
        let (nodes, names) = (&self.nodes, &self.asked.names);
        let emulator = self.emulator("predictions")?;
        let (draws, points, weights) = draws.map_or_else(|| held_draws(nodes), |sample| given_draws(nodes, sample))?;
        if points.len().saturating_mul(names.len()) > MAX_PREDICTIONS {
            let size = format!("{} outputs at {} draws", names.len(), points.len());
            return Err(Error::Input(format!("{size} are more than the limit of {MAX_PREDICTIONS} predictions")));
        }
        if let Some(column) = emulator.column_of_wrong_sign(&points) {
            let sign = if nodes.points().row(0)[column] > 0.0 { "positive" } else { "negative" };
            let name = &nodes.rows().names[column];
            return Err(Error::Input(format!(
                "column {name:?} is {sign} in all runs and their draws, but not in these: nothing can be predicted there"
            )));
        }
        let outputs = names.iter().cloned().zip(emulator.predict(&self.quantities(), &points, monitor)?).collect();
        let are_equal = weights.iter().all(|&weight| weight == weights[0]);
        Ok(DrawPredictions { draws, weights: (!are_equal).then_some(weights), outputs })
    }
}

/// Positions, points and weights.
type Rows = (Vec<usize>, Points, Vec<f64>);

fn held_draws(nodes: &Nodes) -> Result<Rows> {
    let held = nodes.target()?.population;
    if held.is_compressed {
        let cause = "predictions need every draw, and this record holds only a part of so many";
        return Err(Error::Undecided(cause.into(), Remedy::AllDraws));
    }
    let mut order: Vec<usize> = (0..held.rows.len()).collect();
    order.sort_unstable_by_key(|&place| held.rows[place]);
    let (rows, weights) = order.iter().map(|&place| (held.rows[place], held.weights[place])).unzip();
    Ok((rows, held.points.select(order), weights))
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
    Ok(((0..sample.points().len()).collect(), points, sample.weights().to_vec()))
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
        let weights = self.weights.iter().map(|weights| (".weight".to_owned(), &weights[..]));
        let means = self.outputs.iter().map(|(name, predicted)| (name.clone(), &predicted.means[..]));
        let sds = self.outputs.iter().map(|(name, predicted)| (format!("{name}{ending}"), &predicted.sds[..]));
        weights.chain(means).chain(sds).collect()
    }

    /// One row for each draw, numbered from 1 as in the nodes' file.
    pub fn to_csv(&self) -> Vec<u8> {
        const ROWS_AT_ONCE: usize = 512;
        let columns = self.columns();
        let mut header = CsvWriter::new();
        header.text(DRAW).texts(columns.iter().map(|(name, _)| name));
        let part = |rows: Vec<(usize, &usize)>| {
            let mut csv = CsvWriter::new();
            for (row, &draw) in rows {
                csv.integer(draw as i64 + 1);
                for (_, values) in &columns {
                    csv.number(values[row]);
                }
                csv.end_row();
            }
            csv.finish()
        };
        let mut parts = vec![header.finish()];
        parts.par_extend(self.draws.par_iter().enumerate().chunks(ROWS_AT_ONCE).map(part));
        parts.concat()
    }
}
