//! Fitting the nodes' kernel to the inputs on which the classifier will be used.

use gibbsquad_core::linalg::{Mat, MatRef, add_scaled, dot, product, second_moments};
use gibbsquad_core::{Points, WeightedPoints};
use gibbsquad_kernel::{Balance, Whitening};
use gibbsquad_model::softmax_by_class;
use gibbsquad_quadrature::Result;
use gibbsquad_sampler::{Stream, fill_normal, resample};
use rand::RngExt;
use rayon::prelude::*;

use crate::tuning::{MOST_INPUTS, inputs_needed};

/// Candidate inputs for each one that is kept.
const CANDIDATES: usize = 6;

/// Parameter vectors in one matrix product.
const BLOCK: usize = 16;

/// Coordinates in which distance is the change in the training rows' logits, each weighted by how uncertain its
/// prediction is. Wide models are only standardised.
pub fn logit_frame(
    features: &Points,
    coding: MatRef<'_, f64>,
    background: &WeightedPoints,
    rng: &mut Stream,
) -> Result<Whitening> {
    let frame = Whitening::of(background)?;
    let dim = background.points().dim();
    let width = features.dim() + 1;
    if dim > Whitening::MAX_DENSE {
        return Ok(frame);
    }
    let step = features.len().div_ceil(20_000);
    let rows = features.len() / step;
    let model =
        Model { inputs: Mat::from_fn(rows, width, |i, k| *features.row(i * step).get(k).unwrap_or(&1.0)), coding };
    let variances = model.variances(&background.points().select(resample(background.weights(), 8 * BLOCK, rng)));
    let weights: Vec<f64> = variances.iter().map(|variance| variance.sqrt() + 0.01).collect();
    let moments = second_moments(&model.inputs, &weights);
    // The fewer the rows, the less they say about the directions that test rows will take.
    let ridge = 0.25 * width as f64 / rows as f64;
    let entry = |i: usize, j: usize| moments[(i % width, j % width)] * if i == j { 1.0 + ridge } else { 1.0 };
    let form = Mat::from_fn(dim, dim, |i, j| if i / width == j / width { entry(i, j) } else { 0.0 });
    Ok(frame.emphasise(form.as_ref())?)
}

/// The kernel meanₓ Σₖ p(k | x, θ)·p(k | x, θ′), scaled, on whitened θ.
pub struct PredictionBalance<'a> {
    model: Model<'a>,
    frame: &'a Whitening,
    /// The background's probabilities, class by class.
    targets: Vec<f64>,
    scale: f64,
}

/// A classifier on some inputs.
struct Model<'a> {
    /// One input in each row, with a last column of ones.
    inputs: Mat<f64>,
    /// How much of each parameter block (column) is in each class's coefficients (row).
    coding: MatRef<'a, f64>,
}

impl<'a> PredictionBalance<'a> {
    /// Favours inputs whose prediction is uncertain, since that is where the nodes can err. `None` if there are none.
    pub fn new(
        features: &Points,
        coding: MatRef<'a, f64>,
        background: &WeightedPoints,
        frame: &'a Whitening,
        nodes: usize,
        rng: &mut Stream,
    ) -> Option<Self> {
        let count = (inputs_needed(features.dim()) * coding.ncols())
            .min(MOST_INPUTS)
            .min(2_000_000 / (nodes * coding.nrows()))
            .max(128);
        let candidates = Model { inputs: invent(features, CANDIDATES * count, rng), coding };
        let draws = background.points().select(resample(background.weights(), 4 * BLOCK, rng));
        let variances = candidates.variances(&draws);
        let kept = resample(&variances, count, rng);
        let total: f64 = kept.iter().map(|&input| variances[input]).sum();
        let model =
            Model { inputs: Mat::from_fn(count, features.dim() + 1, |i, k| candidates.inputs[(kept[i], k)]), coding };
        (total > 1e-12).then(|| Self { targets: model.means(background), model, frame, scale: 1.0 / total })
    }
}

impl Balance for PredictionBalance<'_> {
    fn value_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let dim = self.model.dim();
        let count = nodes.len() / dim;
        let of_block = |block: &[f64]| {
            let parameters: Vec<f64> = block.chunks(dim).flat_map(|node| self.frame.colour(node)).collect();
            self.model.probabilities(&parameters)
        };
        let probabilities: Vec<Vec<f64>> = nodes.par_chunks(BLOCK * dim).map(of_block).collect();
        let mut excess: Vec<f64> = self.targets.iter().map(|target| -target).collect();
        for of_node in probabilities.iter().flat_map(|block| block.chunks(self.targets.len())) {
            add_scaled(&mut excess, 1.0 / count as f64, of_node);
        }
        gradient.par_chunks_mut(BLOCK * dim).zip(probabilities).for_each(|(slots, probabilities)| {
            let slopes = self.model.pull_back(probabilities, &excess);
            let whitened = slopes.chunks(dim).flat_map(|slope| self.frame.whiten_gradient(slope));
            for (slot, slope) in slots.iter_mut().zip(whitened) {
                *slot = slope * self.scale / count as f64;
            }
        });
        0.5 * self.scale * dot(&excess, &excess)
    }
}

impl Model<'_> {
    fn dim(&self) -> usize {
        self.inputs.ncols() * self.coding.ncols()
    }

    /// For each parameter vector, each class and each input.
    fn probabilities(&self, parameters: &[f64]) -> Vec<f64> {
        let (inputs, width) = self.inputs.shape();
        let (classes, blocks) = self.coding.shape();
        let coefficients = Mat::from_fn(width, parameters.len() / self.dim() * classes, |k, column| {
            let own = &parameters[column / classes * self.dim()..];
            (0..blocks).map(|block| self.coding[(column % classes, block)] * own[block * width + k]).sum()
        });
        let logits = product(self.inputs.as_ref(), coefficients.as_ref());
        let mut values = (0..logits.ncols()).map(|column| logits.col_as_slice(column)).collect::<Vec<_>>().concat();
        let mut log_sums = vec![0.0; inputs];
        for own in values.chunks_exact_mut(classes * inputs) {
            softmax_by_class(own, &mut log_sums);
        }
        values
    }

    /// The gradient of Σ `factors`·probabilities for each parameter vector.
    fn pull_back(&self, mut probabilities: Vec<f64>, factors: &[f64]) -> Vec<f64> {
        let (inputs, width) = self.inputs.shape();
        let classes = self.coding.nrows();
        for own in probabilities.chunks_exact_mut(classes * inputs) {
            let mut means = vec![0.0; inputs];
            for (class, factors) in own.chunks(inputs).zip(factors.chunks(inputs)) {
                for ((mean, p), factor) in means.iter_mut().zip(class).zip(factors) {
                    *mean += p * factor;
                }
            }
            for (class, factors) in own.chunks_mut(inputs).zip(factors.chunks(inputs)) {
                for ((p, factor), mean) in class.iter_mut().zip(factors).zip(&means) {
                    *p *= factor - mean;
                }
            }
        }
        let by_logit = MatRef::from_column_major_slice(&probabilities, inputs, probabilities.len() / inputs);
        let by_class = product(self.inputs.transpose(), by_logit);
        let slope = |at: usize| {
            let vector = at / self.dim();
            let block = at % self.dim() / width;
            let k = at % width;
            (0..classes).map(|class| self.coding[(class, block)] * by_class[(k, vector * classes + class)]).sum()
        };
        (0..by_class.ncols() / classes * self.dim()).map(slope).collect()
    }

    fn means(&self, sample: &WeightedPoints) -> Vec<f64> {
        let length = self.inputs.nrows() * self.coding.nrows();
        let per_task = 64 * BLOCK;
        let part = |(points, weights): (&[f64], &[f64])| {
            let mut sums = vec![0.0; length];
            for (points, weights) in points.chunks(BLOCK * self.dim()).zip(weights.chunks(BLOCK)) {
                for (own, &weight) in self.probabilities(points).chunks(length).zip(weights) {
                    add_scaled(&mut sums, weight, own);
                }
            }
            sums
        };
        let tasks =
            sample.points().values().par_chunks(per_task * self.dim()).zip(sample.weights().par_chunks(per_task));
        let mut means = vec![0.0; length];
        for part in tasks.map(part).collect::<Vec<_>>() {
            add_scaled(&mut means, 1.0, &part);
        }
        means
    }

    /// For each input, the variance of the probabilities over the draws, summed over the classes.
    fn variances(&self, draws: &Points) -> Vec<f64> {
        let means = self.means(&WeightedPoints::uniform(draws.clone()));
        let mut variances = vec![0.0; self.inputs.nrows()];
        for draw in draws.rows() {
            for (class, means) in self.probabilities(draw).chunks(variances.len()).zip(means.chunks(variances.len())) {
                for ((sum, p), mean) in variances.iter_mut().zip(class).zip(means) {
                    *sum += (p - mean).powi(2) / draws.len() as f64;
                }
            }
        }
        variances
    }
}

/// A training row moved by a random multiple of the difference of two others, which keeps their shape and tails.
fn invent(features: &Points, count: usize, rng: &mut Stream) -> Mat<f64> {
    let dim = features.dim();
    let mut inputs = Mat::full(count, dim + 1, 1.0);
    let mut noise = vec![0.0; dim];
    for i in 0..count {
        let mut row = || features.row(rng.random_range(0..features.len() as u64) as usize);
        let [base, from, to] = [row(), row(), row()];
        let step = rng.random::<f64>();
        // Uneven steps reach the directions that no training row spans.
        fill_normal(rng, &mut noise);
        for k in 0..dim {
            inputs[(i, k)] = base[k] + step * (1.0 + 0.3 * noise[k]) * (to[k] - from[k]);
        }
    }
    inputs
}

#[cfg(test)]
mod tests {
    use gibbsquad_model::Softmax;
    use gibbsquad_sampler::stream;

    use super::*;

    fn normal(count: usize, dim: usize) -> Points {
        let mut values = vec![0.0; count * dim];
        fill_normal(&mut stream(count as u64, 0), &mut values);
        Points::new(dim, values).unwrap()
    }

    #[test]
    fn probabilities_and_gradient_match_the_model_and_finite_differences() {
        let coding = Mat::identity(3, 3);
        let frame = Whitening::diagonal(vec![0.1; 9], vec![2.0; 9]);
        let background = WeightedPoints::uniform(normal(50, 9));
        let balance =
            PredictionBalance::new(&normal(10, 2), coding.as_ref(), &background, &frame, 19, &mut stream(1, 0))
                .unwrap();
        let second_class = |theta: &[f64]| {
            let mut probabilities = [0.0; 3];
            Softmax::probabilities(theta, &[0, 1].map(|k| balance.model.inputs[(5, k)]), &mut probabilities);
            probabilities[1]
        };
        assert!((balance.targets[balance.model.inputs.nrows() + 5] - background.integrate(second_class)).abs() < 1e-12);

        let nodes = normal(19, 9);
        let mut gradient = vec![0.0; 19 * 9];
        balance.value_and_gradient(nodes.values(), &mut gradient);
        for (at, slope) in gradient.iter().enumerate().step_by(7) {
            let [up, down] = [1e-5, -1e-5].map(|step| {
                let mut moved = nodes.values().to_vec();
                moved[at] += step;
                balance.value_and_gradient(&moved, &mut [0.0; 19 * 9])
            });
            assert!(((up - down) / 2e-5 - slope).abs() < 1e-8);
        }
    }
}
