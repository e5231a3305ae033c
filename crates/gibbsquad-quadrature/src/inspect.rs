//! What some draws hold, and how well they mixed.

use gibbsquad_core::{Dependence, RankSizes, SplitChains, Term};
use rayon::prelude::*;
use serde::Serialize;

use crate::mixing::{disagreement, rhats};
use crate::{Result, ToSample};

/// What Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021) ask of every column.
const GOOD_RHAT: f64 = 1.01;
const GOOD_SIZE: f64 = 400.0;

/// Up to this many draws, each is a batch of its own.
const BATCHES: usize = 16_384;

/// A summary of some draws.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspection {
    /// The number of draws kept.
    pub draws: usize,
    /// The number of chains, or of walkers.
    pub chains: usize,
    /// Whether the draws count as independent.
    pub independent: bool,
    /// The model columns, and for a category the share of each level.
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
    /// The effective sample size of the ranks.
    pub ess_bulk: Option<f64>,
    /// The smaller effective sample size of the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// The rank-normalised split R-hat. Constant columns, very short chains and independent draws have none.
    pub rhat: Option<f64>,
    /// Which of `ess_bulk` and `ess_tail` are below 400, and whether `rhat` is above 1.01.
    pub attention: Vec<&'static str>,
}

/// Summarises `draws`.
///
/// # Errors
///
/// If they are empty, not finite, or their weights or chains do not fit them.
pub fn inspect(draws: &impl ToSample) -> Result<Inspection> {
    let sample = &*draws.to_sample()?;
    let weights = sample.weights();
    let chains = sample.chain_rows();
    let independent = sample.dependence() == Dependence::Independent;
    let batches = sample.batches(BATCHES);
    let is_plain_chains = !independent && weights.iter().all(|&weight| weight == weights[0]);
    let split_chains = is_plain_chains.then(|| SplitChains::new(&chains));
    let rhats = rhats(sample);
    let repeat_chance: f64 = weights.iter().map(|weight| weight * weight).sum();
    let bessel = if repeat_chance < 1.0 { (1.0 - repeat_chance).sqrt().recip() } else { 1.0 };

    let summarise = |term: Term| {
        let k = term.column;
        let name = &sample.names()[k];
        let level = term.level.and_then(|value| sample.columns()[k].level(value));
        let column = term.values(sample.points());
        let scale = term.standardiser(sample);
        let sizes = match &split_chains {
            Some(chains) => chains.as_ref().and_then(|chains| chains.sizes(&column)),
            None => RankSizes::of_batches(&batches, weights, &column),
        };
        ColumnSummary {
            name: level.map_or_else(|| name.clone(), |level| format!("{name}: {level}")),
            mean: scale.mean(),
            sd: scale.sd() * bessel,
            ess: batches.effective_size(weights, &column),
            ess_bulk: sizes.map(|sizes| sizes.bulk),
            ess_tail: sizes.map(|sizes| sizes.tail),
            rhat: rhats[k],
            attention: attention(sizes, rhats[k]),
        }
    };
    let remarks = sample.remarks.clone();
    let burn_in =
        remarks.unmarked_burn_in.then(|| "this format does not mark its burn-in, so none was dropped".to_owned());
    Ok(Inspection {
        draws: weights.len(),
        chains: chains.len(),
        independent,
        columns: Term::all_of(sample, sample.columns()).into_par_iter().map(summarise).collect(),
        dropped: remarks.dropped,
        notes: remarks.notes.into_iter().chain(burn_in).chain(disagreement(sample, &rhats)).collect(),
    })
}

fn attention(sizes: Option<RankSizes>, rhat: Option<f64>) -> Vec<&'static str> {
    let doubts = [
        ("ess_bulk", sizes.is_some_and(|sizes| sizes.bulk < GOOD_SIZE)),
        ("ess_tail", sizes.is_some_and(|sizes| sizes.tail < GOOD_SIZE)),
        ("rhat", rhat.is_some_and(|rhat| rhat > GOOD_RHAT)),
    ];
    doubts.into_iter().filter_map(|(field, is_doubtful)| is_doubtful.then_some(field)).collect()
}
