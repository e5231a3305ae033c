//! Volume sampling (Belhadji, Bardenet and Chainais): nodes with a density ∝ det K.

use gibbsquad_core::linalg::{Eigen, add_scaled, dot};
use gibbsquad_core::{Error, Monitor};
use gibbsquad_kernel::Kernel;
use rand::RngExt;

use super::Operator;
use crate::{Pick, Request, Selection, Selector, Stream, resample};

/// Draws a set S of a pool of draws with the probability ∝ det K(S)·Π wᵢ, exactly, and given any fixed nodes.
///
/// That is itself a Gibbs measure, with the energy −ln det K.
#[derive(Clone, Copy)]
pub struct VolumeSampling<'a> {
    /// A positive definite kernel on whitened coordinates.
    pub kernel: &'a dyn Kernel,
    /// The most draws in the pool.
    pub pool: usize,
}

impl Selector for VolumeSampling<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let Operator { rows, matrix, .. } = Operator::new(self.kernel, self.pool, request, rng)?;
        if request.count > rows.len() {
            return Err(Error::Settings(format!("a pool of {} draws cannot give {} nodes", rows.len(), request.count)));
        }
        monitor.advance(0)?;
        let Eigen { values, vectors } = Eigen::of(matrix.as_ref())?;
        let chosen = choose_eigenvalues(&values, request.count, rng);
        let features = (0..rows.len()).map(|row| chosen.iter().map(|&k| vectors[(row, k)]).collect()).collect();
        Ok(span(features, rng).into_iter().map(|place| Pick::Draw(rows[place])).collect())
    }
}

/// `count` of the rising `values`, with a probability ∝ their product.
fn choose_eigenvalues(values: &[f64], count: usize, rng: &mut Stream) -> Vec<usize> {
    // Rounding leaves the smallest ones about this large, and of either sign.
    let floor = (1e-16 * values[values.len() - 1]).max(f64::MIN_POSITIVE);
    let logs: Vec<f64> = values.iter().map(|value| libm::log(value.max(floor))).collect();
    // `sums[m][k]` is the log of the sum over all products of k of the first m.
    let mut sums = vec![vec![f64::NEG_INFINITY; count + 1]; values.len() + 1];
    sums[0][0] = 0.0;
    for (m, log) in logs.iter().enumerate() {
        sums[m + 1][0] = 0.0;
        for k in 1..=count.min(m + 1) {
            let without = sums[m][k];
            let with = log + sums[m][k - 1];
            sums[m + 1][k] = with.max(without) + libm::log1p(libm::exp(-(with - without).abs()));
        }
    }
    let mut chosen = Vec::new();
    for m in (0..values.len()).rev() {
        let left = count - chosen.len();
        if left > 0 && rng.random::<f64>() < libm::exp(logs[m] + sums[m][left - 1] - sums[m + 1][left]) {
            chosen.push(m);
        }
    }
    chosen
}

/// As many rows as there are orthonormal columns: each by its squared distance from the span of the earlier ones.
fn span(mut rows: Vec<Vec<f64>>, rng: &mut Stream) -> Vec<usize> {
    let mut chosen = Vec::new();
    for _ in 0..rows[0].len() {
        let squares: Vec<f64> = rows.iter().map(|row| dot(row, row)).collect();
        let next = resample(&squares, 1, rng)[0];
        let direction = rows[next].clone();
        for row in &mut rows {
            let share = dot(row, &direction) / squares[next];
            add_scaled(row, -share, &direction);
        }
        chosen.push(next);
    }
    chosen
}
