//! The two-class likelihood.

use gibbsquad_core::simd::prelude::*;
use gibbsquad_core::simd::{dispatch, exp_lanes, f64x8, level, log_lanes};
use gibbsquad_core::tiles::LANES;
use gibbsquad_core::{Error, map_lanes};

use crate::Likelihood;
use crate::design::{Design, Line, ROWS, lines_of, logit};

/// 1/(1 + e⁻ᶻ), without overflow.
pub fn sigmoid(logit: f64) -> f64 {
    let small = libm::exp(-logit.abs());
    (if logit >= 0.0 { 1.0 } else { small }) / (1.0 + small)
}

/// Replaces each logit by its [`sigmoid`].
pub fn sigmoids(logits: &mut [f64]) {
    map_lanes!(logits, |simd, z| f64x8::splat(simd, 1.0) / (exp_lanes(simd, (-z).min(700.0)) + 1.0));
}

/// p(y = 1 | x, θ) = sigmoid(θ·[x, 1]).
#[derive(Debug, Clone)]
pub struct Logistic {
    design: Design,
    /// +1 for class 1 and −1 for class 0.
    signs: Vec<Line>,
}

impl Logistic {
    /// `features` is row-major, with one row for each label and no intercept column.
    ///
    /// # Errors
    ///
    /// If there are no rows, the lengths don't match, or a feature is not finite.
    pub fn new(features: &[f64], labels: &[bool]) -> Result<Self, Error> {
        let signs: Vec<f64> = labels.iter().map(|&label| if label { 1.0 } else { -1.0 }).collect();
        Ok(Self { design: Design::new(features, labels.len())?, signs: lines_of(&signs) })
    }

    /// Counts each row so many times.
    ///
    /// # Errors
    ///
    /// Unless each row has a finite weight that is not negative.
    pub fn weighted(self, weights: &[f64]) -> Result<Self, Error> {
        Ok(Self { design: self.design.weighted(weights)?, ..self })
    }

    /// p(y = 1 | x, θ) for one row of features.
    pub fn probability(coefficients: &[f64], features: &[f64]) -> f64 {
        sigmoid(logit(coefficients, features))
    }
}

impl Likelihood for Logistic {
    fn dim(&self) -> usize {
        self.design.width()
    }

    fn classes(&self) -> usize {
        2
    }

    fn log_likelihood(&self, coefficients: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        self.design.log_likelihood(coefficients, gradient, |block, logits| link(&self.signs[block], &mut logits[0]))
    }
}

/// For the margin m, log sigmoid(m) = min(m, 0) − log(1 + e^−|m|), which cannot overflow.
fn link(signs: &Line, logits: &mut Line) -> Line {
    let mut terms = [0.0; ROWS];
    let lanes = logits.as_chunks_mut::<LANES>().0.iter_mut().zip(signs.as_chunks::<LANES>().0);
    dispatch!(level(), simd => {
        for ((logits, signs), terms) in lanes.zip(terms.as_chunks_mut::<LANES>().0) {
            let sign = f64x8::load_array_ref(simd, signs);
            let margin = f64x8::load_array_ref(simd, logits) * sign;
            let small = exp_lanes(simd, -margin.abs());
            (margin.min(0.0) - log_lanes(simd, small + 1.0)).store_array(terms);
            (sign * margin.simd_lt(0.0).select(f64x8::splat(simd, 1.0), small) / (small + 1.0)).store_array(logits);
        }
    });
    terms
}
