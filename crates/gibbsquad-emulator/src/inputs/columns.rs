//! Each column by itself: its centred logarithm if it has one sign, and otherwise its standard score.

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::{Points, Standardiser, Term, WeightedPoints};

use super::Feature;
use crate::ProcessTuning;
use crate::simd::{box_cox_of_logs, logarithms};

/// A column that varies by less than this share is linear under any power.
const LEAST_VARIATION: f64 = 0.01;

/// A column that varies.
#[derive(Debug, Clone)]
pub(super) struct Scaled {
    pub term: Term,
    pub feature: Feature,
    /// Its one sign, if it is seen through its logarithm.
    pub sign: Option<f64>,
    scale: Standardiser,
}

impl Scaled {
    /// `None` if the column is constant.
    pub fn fit(draws: &WeightedPoints, sites: &Points, term: Term, tuning: &ProcessTuning) -> Option<Self> {
        let mut values = term.values(draws.points());
        let weights = draws.weights();
        let scale_of = |values: &[f64]| Standardiser::weighted(values, weights);
        let scale = Some(scale_of(&values)).filter(|scale| !scale.is_constant())?;
        let all = || values.iter().copied().chain(sites.rows().map(|site| term.at(site)));
        let has_one_sign = all().all(|value| value > 0.0) || all().all(|value| value < 0.0);
        if !has_one_sign || scale.sd() < LEAST_VARIATION * scale.mean().abs() {
            return Some(Self { term, feature: Feature::standard(0.0), sign: None, scale });
        }
        let sign = Some(scale.mean().signum());
        logarithms(&mut values);
        let scale = Some(scale_of(&values)).filter(|scale| !scale.is_constant())?;
        for value in &mut values {
            *value -= scale.mean();
        }
        let (if_logs_are_even, if_values_are) = tuning.input_powers;
        let power = if_logs_are_even + (if_values_are - if_logs_are_even) * least_skewed_power(&values, weights);
        Some(Self { term, feature: Feature { power: Some(power), spread: scale.sd(), relevance: 0.0 }, sign, scale })
    }
}

/// The feature of each of these columns at each point, and then so many `spare` columns.
pub(super) fn features(columns: &[Scaled], points: &Points, spare: usize) -> Mat<f64> {
    let mut features = Mat::zeros(points.len(), columns.len() + spare);
    for (k, Scaled { term, feature, scale, .. }) in columns.iter().enumerate() {
        let mut values = term.values(points);
        if feature.power.is_some() {
            logarithms(&mut values);
            for value in &mut values {
                *value -= scale.mean();
            }
        } else {
            values = scale.scores(values);
        }
        features.col_as_slice_mut(k).copy_from_slice(&values);
    }
    features
}

/// The [features], each with sd 1.
pub(super) fn scores(columns: &[Scaled], mut features: Mat<f64>) -> Mat<f64> {
    for (k, scaled) in columns.iter().enumerate() {
        for value in features.col_as_slice_mut(k).iter_mut() {
            *value /= scaled.feature.spread;
        }
    }
    features
}

/// The Box–Cox power from 0 to 1 that leaves a column least skewed, given its centred logarithms.
fn least_skewed_power(logs: &[f64], weights: &[f64]) -> f64 {
    let skewness = |power: f64| {
        let mut values = logs.to_vec();
        box_cox_of_logs(&mut values, power);
        let moment = |centre: f64, order: i32| -> f64 {
            values.iter().zip(weights).map(|(value, weight)| weight * (value - centre).powi(order)).sum()
        };
        let mean = moment(0.0, 1);
        moment(mean, 3) / moment(mean, 2).powf(1.5)
    };
    // Skewness rises with the power, and nearly in a line.
    let at_zero = skewness(0.0);
    let at_half = skewness(0.5);
    let root = 0.5 * at_zero / (at_zero - at_half);
    if root.is_finite() { root.clamp(0.0, 1.0) } else { 0.0 }
}
