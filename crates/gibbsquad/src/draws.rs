//! Checking draws, and what `thin` and `inspect` both need to know about their chains.

use gibbsquad_core::Dependence;
use gibbsquad_eval::{Batches, Rhat};
use gibbsquad_kernel::normalise;
use rayon::prelude::*;

use crate::error::listed;
use crate::{Draws, Error, Result};

/// The weights, scaled to sum to 1, of draws that anyone may have built by hand.
pub(crate) fn checked_weights(draws: &Draws) -> Result<Vec<f64>> {
    let rows = draws.rows();
    let weights = draws.weights.clone().unwrap_or_else(|| vec![1.0; rows]);
    let has_labels = [&draws.chains, &draws.iterations].into_iter().flatten().all(|labels| labels.len() == rows);
    if rows == 0 || draws.values.len() != rows * draws.dim() || weights.len() != rows || !has_labels {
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

/// About `wanted` batches, whose means give the draws' own error.
pub(crate) fn batches(draws: &Draws, weights: &[f64], wanted: usize) -> Batches {
    match draws.dependence {
        Dependence::Independent => Batches::independent(weights, wanted),
        _ => Batches::of_chains(&draws.chain_rows(), weights, wanted),
    }
}

pub(crate) fn rhats(draws: &Draws, weights: &[f64]) -> Vec<Option<f64>> {
    let is_chains = draws.dependence != Dependence::Independent;
    let test = is_chains.then(|| Rhat::of_chains(draws.chain_rows(), weights)).flatten();
    (0..draws.dim()).into_par_iter().map(|k| test.as_ref()?.of(|row| draws.row(row)[k])).collect()
}

/// A warning that names the columns whose R-hat is too high, worst first.
pub(crate) fn disagreement(draws: &Draws, rhats: &[Option<f64>]) -> Option<String> {
    let mut bad: Vec<(f64, &String)> =
        rhats.iter().zip(&draws.names).filter_map(|(rhat, name)| Some(((*rhat)?, name))).collect();
    bad.retain(|&(rhat, _)| rhat > Rhat::DISAGREEMENT);
    bad.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = bad.first()?.0;
    let who = match (draws.dependence, chain_count(draws)) {
        (Dependence::Walkers(_), _) => "the walkers",
        (_, 1) => "the two halves of the chain",
        _ => "the chains",
    };
    let names = listed(&bad.iter().map(|(_, name)| name.escape_debug()).collect::<Vec<_>>());
    Some(format!("{who} disagree on {names} (R-hat up to {worst:.2}), so the draws may not represent the posterior"))
}

pub(crate) fn chain_count(draws: &Draws) -> usize {
    draws.chain_rows().len()
}
