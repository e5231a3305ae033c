//! Kernel ridge surrogates of many outputs at once, chosen by leave-one-out.

use gibbsquad_core::linalg::{Eigen, Mat, MatRef, dot, product};
use gibbsquad_core::{BatchLayout, Error};

/// What the best surrogate says about one output.
#[derive(Debug, Clone)]
pub(super) struct Fit {
    /// The error at each node of a surrogate fitted to the others.
    pub residuals: Vec<f64>,
    /// The share of their square that the surrogate puts down to noise, and not to the spaces between nodes.
    pub noise_share: f64,
    /// The surrogate's mean over the draws, less the node average.
    pub gap: f64,
    /// The surrogate's centred sum over each batch.
    pub batch_sums: Vec<f64>,
    loss: f64,
}

/// One eigendecomposition K = U·Λ·Uᵀ, which serves every output and ridge.
pub(super) struct Smoother {
    /// The eigenvectors that sum to zero. Keeping to them leaves the intercept unpenalised.
    vectors: Mat<f64>,
    values: Vec<f64>,
    /// The gap and then the centred batch sums, for a unit coefficient on each node.
    effects: Mat<f64>,
}

impl Smoother {
    /// From a conditionally positive definite kernel between the nodes, and its weighted sum over each batch of draws
    /// (row) for each node (column).
    pub fn new(gram: &Mat<f64>, batch_sums: &Mat<f64>, layout: &BatchLayout) -> Result<Self, Error> {
        let count = gram.nrows();
        let means: Vec<f64> = (0..count).map(|j| gram.col_as_slice(j).iter().sum::<f64>() / count as f64).collect();
        let grand = means.iter().sum::<f64>() / count as f64;
        let centred = |i: usize, j: usize| gram[(i, j)] - means[i] - means[j] + grand;
        let unit = ((0..count).map(|i| centred(i, i)).sum::<f64>() / count as f64).max(1e-9);
        // The shift gives the constant vector the eigenvalue −1, below all others.
        let shifted = Mat::from_fn(count, count, |i, j| centred(i, j) / unit - 1.0 / count as f64);
        let eigen = Eigen::of(shifted.as_ref())?;

        let mut effects = Mat::zeros(layout.weights.len() + 1, count);
        for (j, node_mean) in means.iter().enumerate() {
            let column = effects.col_as_slice_mut(j);
            column[1..].copy_from_slice(batch_sums.col_as_slice(j));
            column[0] = layout.centre(&mut column[1..]) - node_mean;
            for effect in column {
                *effect /= unit;
            }
        }
        let values = eigen.values[1..].iter().map(|value| value.max(0.0)).collect();
        Ok(Self { vectors: eigen.vectors.subcols(1, count - 1).to_owned(), values, effects })
    }

    /// The best fit of each column of `outputs`, over all smoothers and ridges.
    pub fn best_fits(smoothers: &[Self], outputs: MatRef<'_, f64>, ridges: &[f64]) -> Vec<Fit> {
        let better = |(first, second): (Fit, Fit)| if second.loss < first.loss { second } else { first };
        let fits = smoothers.iter().map(|smoother| smoother.fits(outputs, ridges));
        fits.reduce(|best, fits| best.into_iter().zip(fits).map(better).collect()).unwrap_or_default()
    }

    /// With A = U·(Λ + ridge)⁻¹·Uᵀ, the coefficients are c = A·y, and the leave-one-out residuals are cᵢ/Aᵢᵢ.
    fn fits(&self, outputs: MatRef<'_, f64>, ridges: &[f64]) -> Vec<Fit> {
        let count = outputs.nrows();
        let spectrum = product(self.vectors.transpose(), outputs);
        let blank =
            Fit { residuals: Vec::new(), noise_share: 1.0, gap: 0.0, batch_sums: Vec::new(), loss: f64::INFINITY };
        let mut fits = vec![blank; outputs.ncols()];
        let mut best_coefficients = Mat::zeros(count, outputs.ncols());
        for &ridge in ridges {
            let inverses: Vec<f64> = self.values.iter().map(|value| 1.0 / (value + ridge)).collect();
            let scaled = Mat::from_fn(count - 1, outputs.ncols(), |k, output| spectrum[(k, output)] * inverses[k]);
            let coefficients = product(self.vectors.as_ref(), scaled.as_ref());
            let diagonal = self.diagonal(&inverses);
            for (output, fit) in fits.iter_mut().enumerate() {
                let coefficients = coefficients.col_as_slice(output);
                let residuals: Vec<f64> = coefficients.iter().zip(&diagonal).map(|(c, a)| c / a).collect();
                let loss = dot(&residuals, &residuals);
                if loss < fit.loss {
                    // Of a residual's variance 1/Aᵢᵢ, the ridge is the noise.
                    let noise: f64 = residuals.iter().zip(&diagonal).map(|(e, a)| e * e * ridge * a).sum();
                    fit.noise_share = (noise / loss).min(1.0);
                    fit.residuals = residuals;
                    fit.loss = loss;
                    best_coefficients.col_as_slice_mut(output).copy_from_slice(coefficients);
                }
            }
        }
        let effects = product(self.effects.as_ref(), best_coefficients.as_ref());
        for (output, fit) in fits.iter_mut().enumerate() {
            fit.gap = effects[(0, output)];
            fit.batch_sums = effects.col_as_slice(output)[1..].to_vec();
        }
        fits
    }

    /// The diagonal of U·diag(inverses)·Uᵀ.
    fn diagonal(&self, inverses: &[f64]) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.vectors.nrows()];
        for (k, inverse) in inverses.iter().enumerate() {
            for (sum, u) in diagonal.iter_mut().zip(self.vectors.col_as_slice(k)) {
                *sum += u * u * inverse;
            }
        }
        diagonal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn residuals_and_gap_match_refitting_by_hand() {
        // With K = xy the surrogate is a straight line, shrunk by the ridge.
        let x = [0.0, 1.0, 2.5, 4.0, 7.0];
        let y = [1.0, 2.9, 6.2, 8.7, 15.1];
        let draws_mean = 3.5;
        let gram = Mat::from_fn(5, 5, |i, j| x[i] * x[j]);
        let batch_sums = Mat::from_fn(1, 5, |_, j| draws_mean * x[j]);
        let smoother =
            Smoother::new(&gram, &batch_sums, &BatchLayout { weights: vec![1.0], per_chain: vec![1] }).unwrap();
        let ridges = crate::AverageTuning::default().ridges;
        let fit = &smoother.fits(Mat::from_fn(5, 1, |i, _| y[i]).as_ref(), &ridges)[0];

        let predict = |skip: usize, ridge: f64, at: f64| {
            let kept: Vec<usize> = (0..5).filter(|&i| i != skip).collect();
            let mean = |v: &[f64]| kept.iter().map(|&i| v[i]).sum::<f64>() / kept.len() as f64;
            let moment = |v: &[f64]| kept.iter().map(|&i| (x[i] - mean(&x)) * (v[i] - mean(v))).sum::<f64>();
            mean(&y) + moment(&y) / (moment(&x) + ridge) * (at - mean(&x))
        };
        let variance = dot(&x, &x) / 5.0 - 2.9 * 2.9;
        let loss = |ridge: f64| (0..5).map(|i| (y[i] - predict(i, ridge, x[i])).powi(2)).sum::<f64>();
        let ridge =
            ridges.map(|ridge| ridge * variance).into_iter().min_by(|a, b| loss(*a).total_cmp(&loss(*b))).unwrap();
        for i in 0..5 {
            assert!((fit.residuals[i] - (y[i] - predict(i, ridge, x[i]))).abs() < 1e-8);
        }
        assert!((fit.gap - (predict(5, ridge, draws_mean) - 6.78)).abs() < 1e-8);
    }
}
