//! Whether a sample's chains have settled, and agree.

use gibbsquad_core::{Dependence, Remedy, Rhat, Sample};
use rayon::prelude::*;

use crate::wording::named;
use crate::{Error, Result};

pub(crate) fn check_burn_in(sample: &Sample) -> Result<()> {
    if sample.remarks.unmarked_burn_in {
        return Err(Error::Undecided("this format does not mark its burn-in".into(), Remedy::BurnIn));
    }
    Ok(())
}

/// Each column's R-hat, if it has one.
pub(crate) fn rhats(sample: &Sample) -> Vec<Option<f64>> {
    let test = sample.rhat();
    let points = sample.points();
    (0..points.dim()).into_par_iter().map(|k| test.as_ref()?.of(|row| points.row(row)[k])).collect()
}

/// A warning that names the columns whose R-hat is too high, worst first.
pub(crate) fn disagreement(sample: &Sample, rhats: &[Option<f64>]) -> Option<String> {
    let mut bad: Vec<(f64, &String)> =
        rhats.iter().zip(sample.names()).filter_map(|(rhat, name)| Some(((*rhat)?, name))).collect();
    bad.retain(|&(rhat, _)| rhat > Rhat::DISAGREEMENT);
    bad.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = bad.first()?.0;
    let who = match (sample.dependence(), sample.chain_rows().len()) {
        (Dependence::Walkers(_), _) => "the walkers",
        (_, 1) => "the two halves of the chain",
        _ => "the chains",
    };
    let names = named(bad.iter().map(|(_, name)| name));
    Some(format!("{who} disagree on {names} (R-hat up to {worst:.2}), so the draws may not represent the posterior"))
}
