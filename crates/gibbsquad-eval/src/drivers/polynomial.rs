//! Functions of an array's elements: as many terms of a polynomial as the draws can support.

use std::ops::Range;

use gibbsquad_core::Error;
use gibbsquad_core::linalg::{Eigen, Mat, add_scaled, dot, product, second_moments};

use super::{Basis, standard_ranks, standardised};

/// Curved terms are added up to this many in all, and while each has so many draws.
const MOST_TERMS: usize = 200;
const DRAWS_FOR_A_TERM: f64 = 10.0;
/// Beyond this many elements, or a third of the draws, neighbours are summed.
const MOST_ELEMENTS: usize = 1000;

pub(super) struct Polynomial {
    draws: usize,
    /// Each function at each draw.
    functions: Vec<Vec<f64>>,
}

impl Polynomial {
    pub fn new(elements: &[Vec<f64>], weights: &[f64], effective: f64) -> Result<Self, Error> {
        Self::of_terms(with_curved(linear_terms(elements, weights, effective), weights, effective), weights)
    }

    /// With no curved term.
    pub fn linear(elements: &[Vec<f64>], weights: &[f64], effective: f64) -> Result<Self, Error> {
        Self::of_terms(linear_terms(elements, weights, effective), weights)
    }

    fn of_terms(terms: Vec<Vec<f64>>, weights: &[f64]) -> Result<Self, Error> {
        let terms: Vec<Vec<f64>> = terms.into_iter().map(|term| standardised(term, weights)).collect();
        let draws = weights.len();
        let plain = Mat::from_fn(draws, terms.len(), |row, term| terms[term][row]);
        let Eigen { values, vectors } = Eigen::of(second_moments(&plain, weights).as_ref())?;
        let rotated = product(plain.as_ref(), vectors.as_ref());
        let independent = values.iter().enumerate().filter(|&(_, &variance)| variance > 1e-9);
        let function = |(k, variance): (usize, &f64)| rotated.col(k).iter().map(|x| x / variance.sqrt()).collect();
        Ok(Self { draws, functions: independent.map(function).collect() })
    }
}

fn linear_terms(elements: &[Vec<f64>], weights: &[f64], effective: f64) -> Vec<Vec<f64>> {
    let in_a_sum = elements.len().div_ceil(((effective / 3.0) as usize).clamp(1, MOST_ELEMENTS));
    let scores: Vec<Vec<f64>> = elements.iter().map(|element| standardised(element.clone(), weights)).collect();
    let sum = |part: &[Vec<f64>]| (0..weights.len()).map(|row| part.iter().map(|x| x[row]).sum()).collect();
    scores.chunks(in_a_sum).map(sum).collect()
}

/// The `linear` terms; then, each as a whole if it fits, their squares, their products, and powers of their ranks.
fn with_curved(linear: Vec<Vec<f64>>, weights: &[f64], effective: f64) -> Vec<Vec<f64>> {
    let count = linear.len();
    let most = ((effective / DRAWS_FOR_A_TERM) as usize).min(MOST_TERMS);
    let times = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<f64>>();
    let mut terms = linear.clone();
    if terms.len() + count <= most {
        terms.extend(linear.iter().map(|x| times(x, x)));
    }
    if terms.len() + count * (count - 1) / 2 <= most {
        for (k, x) in linear.iter().enumerate() {
            terms.extend(linear[..k].iter().map(|other| times(x, other)));
        }
    }
    let powers = (most.saturating_sub(terms.len()) / count).min(5) as i32;
    for x in linear.iter().filter(|_| powers > 0) {
        let ranks = standard_ranks(x, weights);
        terms.extend((1..=powers).map(|power| ranks.iter().map(|rank| rank.powi(power)).collect()));
    }
    terms
}

impl Basis for Polynomial {
    fn coefficients(&self, weighted: &[f64], rows: Range<usize>) -> Vec<f64> {
        self.functions.iter().map(|function| dot(&function[rows.clone()], &weighted[rows.clone()])).collect()
    }

    fn combine(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.draws];
        for (function, coefficient) in self.functions.iter().zip(coefficients) {
            add_scaled(&mut sums, *coefficient, function);
        }
        sums
    }

    fn squares(&self) -> Vec<f64> {
        (0..self.draws).map(|row| self.functions.iter().map(|function| function[row].powi(2)).sum()).collect()
    }
}
