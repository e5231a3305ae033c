//! What some draws hold, and how well they mixed.

use std::collections::BTreeSet;

use gibbsquad_eval::{Batches, Rhat};
use gibbsquad_kernel::linalg::Standardiser;
use gibbsquad_kernel::normalise;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::listed;
use crate::{Draws, Error, Result};

/// Above this R-hat, chains are said to disagree.
const MAX_RHAT: f64 = 1.05;

/// A summary of some draws.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspection {
    /// The number of draws kept.
    pub draws: usize,
    /// The number of chains.
    pub chains: usize,
    /// The model columns.
    pub columns: Vec<ColumnSummary>,
    /// What was left out, and why.
    pub dropped: Vec<String>,
    /// Anything else that the user should know.
    pub notes: Vec<String>,
}

/// One model column, with the weights applied.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with Bessel's correction for Kish's effective number of draws.
    pub sd: f64,
    /// The effective sample size for the mean. A constant column has none.
    pub ess: Option<f64>,
    /// The rank-normalised split R-hat. Constant columns and very short chains have none.
    pub rhat: Option<f64>,
}

/// Summarises `draws`.
///
/// # Errors
///
/// If they are empty, not finite, or their weights or chains do not fit them.
pub fn inspect(draws: &Draws) -> Result<Inspection> {
    let weights = checked_weights(draws)?;
    let (batches, rhats) = (Batches::new(draws.chains.as_deref(), &weights, 16_384), rhats(draws, &weights));
    let repeat_chance: f64 = weights.iter().map(|weight| weight * weight).sum();
    let bessel = if repeat_chance < 1.0 { (1.0 - repeat_chance).sqrt().recip() } else { 1.0 };
    let summarise = |(k, name): (usize, &String)| {
        let column = column_of(draws, k);
        let scale = Standardiser::of(column.iter().copied().zip(weights.iter().copied()));
        let ess = batches.effective_size(&weights, &column);
        ColumnSummary { name: name.clone(), mean: scale.mean(), sd: scale.sd() * bessel, ess, rhat: rhats[k] }
    };
    let burn_in =
        draws.unmarked_burn_in.then(|| "this format does not mark its burn-in, so none was dropped".to_owned());
    Ok(Inspection {
        draws: draws.rows(),
        chains: chain_count(draws),
        columns: draws.names.par_iter().enumerate().map(summarise).collect(),
        dropped: draws.dropped.iter().map(ToString::to_string).collect(),
        notes: draws.notes.iter().cloned().chain(burn_in).chain(disagreement(draws, &rhats)).collect(),
    })
}

/// The weights, scaled to sum to 1, of draws that anyone may have built by hand.
pub(crate) fn checked_weights(draws: &Draws) -> Result<Vec<f64>> {
    let rows = draws.rows();
    let weights = draws.weights.clone().unwrap_or_else(|| vec![1.0; rows]);
    let chains = draws.chains.as_ref().map_or(rows, Vec::len);
    if rows == 0 || draws.values.len() != rows * draws.dim() || weights.len() != rows || chains != rows {
        return Err(Error::Input("the draws need whole rows, and one weight and chain for each if any".into()));
    }
    if let Some(at) = draws.values.iter().position(|value| !value.is_finite()) {
        let (row, name) = (at / draws.dim() + 1, &draws.names[at % draws.dim()]);
        return Err(Error::Input(format!("row {row}, column {name:?}: the value is not finite")));
    }
    Ok(normalise(weights)?)
}

pub(crate) fn column_of(draws: &Draws, k: usize) -> Vec<f64> {
    draws.values[k..].iter().step_by(draws.dim()).copied().collect()
}

pub(crate) fn rhats(draws: &Draws, weights: &[f64]) -> Vec<Option<f64>> {
    let test = Rhat::new(draws.chains.as_deref(), weights);
    (0..draws.dim()).into_par_iter().map(|k| test.as_ref()?.of(|row| draws.row(row)[k])).collect()
}

/// A warning that names the columns whose R-hat is too high, worst first.
pub(crate) fn disagreement(draws: &Draws, rhats: &[Option<f64>]) -> Option<String> {
    let mut bad: Vec<(f64, &String)> =
        rhats.iter().zip(&draws.names).filter_map(|(rhat, name)| Some(((*rhat)?, name))).collect();
    bad.retain(|&(rhat, _)| rhat > MAX_RHAT);
    bad.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = bad.first()?.0;
    let who = if chain_count(draws) > 1 { "the chains disagree" } else { "the two halves of the chain disagree" };
    let names = listed(&bad.iter().map(|(_, name)| name.escape_debug()).collect::<Vec<_>>());
    Some(format!("{who} on {names} (R-hat up to {worst:.2}), so the draws may not represent the posterior"))
}

fn chain_count(draws: &Draws) -> usize {
    draws.chains.as_ref().map_or(1, |chains| chains.iter().collect::<BTreeSet<_>>().len())
}
