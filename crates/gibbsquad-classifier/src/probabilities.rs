//! Class probabilities under the nodes and under each draw of the check sample.

use std::sync::OnceLock;

use gibbsquad_core::linalg::{Mat, add_scaled, dot, product};
use gibbsquad_core::normal_quantile;
use gibbsquad_model::{sigmoid, sigmoids, softmax, softmax_by_class};
use gibbsquad_sampler::stream;
use rand::seq::SliceRandom;

use crate::Classifier;
use crate::classifier::logit_count;

/// The rows in one matrix product: as many as keep their logits in the cache.
const LOGITS_AT_ONCE: usize = 1 << 16;

/// A classifier, laid out for many rows.
pub(crate) struct Predictor<'a> {
    classifier: &'a Classifier,
    /// The logits of a row: 1 for two classes.
    logits: usize,
    /// A row for each logit and draw of the check sample, logit after logit.
    check: OnceLock<Mat<f64>>,
    /// For each of those, the effect of a category that only the prior knows.
    effects: OnceLock<Vec<f64>>,
}

impl<'a> Predictor<'a> {
    pub fn new(classifier: &'a Classifier) -> Self {
        let logits = logit_count(classifier.classes.len());
        Self { classifier, logits, check: OnceLock::new(), effects: OnceLock::new() }
    }

    pub fn rows_at_once(&self) -> usize {
        (LOGITS_AT_ONCE / (self.logits * self.classifier.check.len())).max(4)
    }

    /// The normal quantiles, in another fixed order for each logit.
    fn effects(&self) -> &[f64] {
        self.effects.get_or_init(|| {
            let count = self.classifier.check.len();
            let sd = self.classifier.prior_sd;
            let mut values: Vec<f64> =
                (0..count).map(|k| sd * normal_quantile((k as f64 + 0.5) / count as f64)).collect();
            let shuffled = |logit: usize| {
                values.shuffle(&mut stream(0, logit as u64));
                values.clone()
            };
            (0..self.logits).flat_map(shuffled).collect()
        })
    }

    /// The average over the nodes. Where the row has values that training never saw, each meets many of their effects.
    pub fn at_nodes(&self, row: &[f64]) -> Vec<f64> {
        let Classifier { encoding, nodes, check, classes, .. } = self.classifier;
        let (mut terms, unseen) = encoding.encode(row);
        terms.push(1.0);
        let repeats = if unseen > 0 { check.len().div_ceil(nodes.len()) } else { 1 };
        let mut sums = vec![0.0; classes.len()];
        let mut one = vec![0.0; classes.len()];
        let mut logits = Vec::new();
        for (number, node) in nodes.rows().enumerate() {
            logits.clear();
            logits.extend(node.chunks_exact(terms.len()).map(|own| dot(own, &terms)));
            for draw in number * repeats..(number + 1) * repeats {
                one[..logits.len()].copy_from_slice(&logits);
                if unseen > 0 {
                    for (slot, effects) in one.iter_mut().zip(self.effects().chunks(check.len())) {
                        *slot += (unseen as f64).sqrt() * effects[draw % check.len()];
                    }
                }
                if let [first, second] = &mut one[..] {
                    *second = sigmoid(*first);
                    *first = 1.0 - *second;
                } else {
                    softmax(&mut one);
                }
                add_scaled(&mut sums, 1.0, &one);
            }
        }
        sums.iter().map(|sum| sum / (repeats * nodes.len()) as f64).collect()
    }

    /// A column for each of the `rows`: its probability under each draw, class after class. Of two classes, only the
    /// second's.
    pub fn at_draws(&self, rows: &[&[f64]]) -> Mat<f64> {
        let Classifier { encoding, check, .. } = self.classifier;
        let draws = check.len();
        let width = check.dim() / self.logits;
        let coefficients = self.check.get_or_init(|| {
            Mat::from_fn(self.logits * draws, width, |at, term| check.row(at % draws)[at / draws * width + term])
        });
        let encoded: Vec<(Vec<f64>, usize)> = rows.iter().map(|row| encoding.encode(row)).collect();
        let inputs = Mat::from_fn(width, rows.len(), |term, row| encoded[row].0.get(term).copied().unwrap_or(1.0));
        let mut values = product(coefficients.as_ref(), inputs.as_ref());
        for (row, &(_, unseen)) in encoded.iter().enumerate() {
            let logits = values.col_as_slice_mut(row);
            if unseen > 0 {
                add_scaled(logits, (unseen as f64).sqrt(), self.effects());
            }
            if self.logits == 1 { sigmoids(logits) } else { softmax_by_class(logits, &mut vec![0.0; draws]) }
        }
        values
    }
}
