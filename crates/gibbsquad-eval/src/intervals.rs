//! From an estimator's assessments to intervals that hold all at once.

use std::sync::{Mutex, PoisonError};

use gibbsquad_core::{Error, Monitor};

use crate::estimator::each_question;
use crate::maxima::{Maxima, Noise};
use crate::{Assessment, Band, Estimator, Interval, Question, check_level};

/// Checks what [`intervals`] would be asked, before any run is paid for.
///
/// # Errors
///
/// If there are fewer than three nodes, or a probability is out of range.
pub fn check_request(nodes: usize, level: f64, quantiles: &[f64]) -> Result<(), Error> {
    check_nodes(nodes)?;
    check_level(level)?;
    check_quantiles(quantiles)
}

/// Checks the number of nodes that have results.
///
/// # Errors
///
/// If it is below three.
pub fn check_nodes(nodes: usize) -> Result<(), Error> {
    if nodes < 3 {
        return Err(Error::Settings(format!("an interval needs results from at least 3 nodes, not {nodes}")));
    }
    Ok(())
}

fn check_quantiles(quantiles: &[f64]) -> Result<(), Error> {
    match quantiles.iter().find(|&&p| !(p > 0.0 && p < 1.0)) {
        Some(p) => Err(Error::Settings(format!("a quantile is a probability between 0 and 1, such as 0.05, not {p}"))),
        None => Ok(()),
    }
}

/// Intervals for the `questions`, which all hold at once with probability about `level`.
///
/// The coverage is measured, not proved.
///
/// # Errors
///
/// If a probability is out of range, the estimator fails, or `monitor` cancels.
pub fn intervals(
    estimator: &dyn Estimator,
    questions: &[Question],
    level: f64,
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    // Flat outputs take no part in the simulation, so they keep Bonferroni's share of the risk.
    let bonferroni = Band::new(level, questions.iter().map(Question::answers).sum())?;
    let noise = Noise::new(estimator.sources());
    let maxima = Mutex::new(Maxima::none());
    let assessments = assess(estimator, questions, monitor, |loadings| {
        let of_block = noise.maxima(loadings);
        maxima.lock().unwrap_or_else(PoisonError::into_inner).merge(&of_block);
    })?;
    let maxima = maxima.into_inner().unwrap_or_else(PoisonError::into_inner);
    let band = maxima.band(&bonferroni);
    let interval = |(assessment, question): (&Assessment, &Question)| {
        let band = if assessment.scale.is_constant() { &bonferroni } else { &band };
        assessment.interval(band, question, questions.len())
    };
    Ok(assessments.iter().zip(questions).map(interval).collect())
}

/// As [`intervals`], but each holds with probability about `level` by itself.
///
/// # Errors
///
/// The same.
pub fn pointwise_intervals(
    estimator: &dyn Estimator,
    questions: &[Question],
    level: f64,
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    let band = Band::new(level, 1)?;
    let assessments = assess(estimator, questions, monitor, |_| {})?;
    Ok(assessments
        .iter()
        .zip(questions)
        .map(|(one, question)| one.interval(&band, question, questions.len()))
        .collect())
}

/// Each question's assessment, without its loadings. They are most of the memory, so each block's go to `on_loadings`.
fn assess(
    estimator: &dyn Estimator,
    questions: &[Question],
    monitor: &dyn Monitor,
    on_loadings: impl Fn(&[Vec<f64>]) + Sync,
) -> Result<Vec<Assessment>, Error> {
    questions.iter().try_for_each(|question| check_quantiles(&question.quantiles))?;
    each_question(&estimator.blocks(questions), "estimating", monitor, |block| {
        let mut assessments = estimator.assess(&block.iter().map(|&place| &questions[place]).collect::<Vec<_>>())?;
        let mut loadings = Vec::new();
        for Assessment { mean, shares, chances, .. } in &mut assessments {
            let chances = chances.iter_mut().map(|chance| &mut chance.estimand);
            for estimand in [mean].into_iter().chain(shares).chain(chances) {
                loadings.push(std::mem::take(&mut estimand.loadings));
            }
        }
        on_loadings(&loadings);
        Ok(assessments)
    })
}
