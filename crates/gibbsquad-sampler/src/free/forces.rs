//! Everything that acts on free nodes, in whitened coordinates.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Error, Points, WeightedPoints};
use gibbsquad_kernel::{BackgroundPotential, Balance, Energy, Kernel, MomentBalance, TotalsBalance};

use crate::{FreeTuning, GibbsMeasure};

pub struct Forces<'a> {
    pub sample: WeightedPoints,
    pub beta: f64,
    kernel: &'a dyn Kernel,
    /// Confinement beyond the sample makes the Gibbs measure of a bounded kernel proper.
    radius: f64,
    /// Each balance with its weight.
    given: Option<(f64, &'a dyn Balance)>,
    moments: Option<(f64, MomentBalance)>,
    totals: Option<(f64, TotalsBalance)>,
}

impl<'a> Forces<'a> {
    pub fn new(kernel: &'a dyn Kernel, sample: WeightedPoints, beta: f64) -> Self {
        let squared_norms = sample.iter().filter(|&(_, weight)| weight > 0.0).map(|(z, _)| dot(z, z));
        let radius = squared_norms.fold(1.0, f64::max).sqrt();
        Self { sample, beta, kernel, radius, given: None, moments: None, totals: None }
    }

    /// Adds to the kernel those that balance the moments and the totals of this many `nodes`, and any that is `given`.
    pub fn add_balances(&mut self, given: Option<(f64, &'a dyn Balance)>, nodes: usize, tuning: &FreeTuning) {
        /// Beyond this, the d² moments of the sample cost more than they bring.
        const MOST_MOMENT_DIMENSIONS: usize = 100;
        let dim = self.sample.points().dim();
        let weight = tuning.balance * (dim as f64).sqrt();
        self.given = given.map(|(share, balance)| (share * weight, balance));

        let rest = weight * given.map_or(1.0, |(share, _)| 1.0 - share);
        // Too few nodes cannot match a covariance, and would shrink in the attempt.
        let has_moments = rest > 0.0 && nodes >= 2 * dim && dim <= MOST_MOMENT_DIMENSIONS;
        self.moments = has_moments.then(|| (rest, MomentBalance::of(&self.sample)));
        // Whitening puts a few rows of many columns on a sphere, so that their totals say nothing of the draws.
        let trust = 1.0 - 2.0 * dim as f64 / self.sample.points().len() as f64;
        // Free nodes form layers, and so bias the quantiles of a distance, from three dimensions on. In two, the
        // rings are thin enough for the intervals to hold.
        let has_totals = rest > 0.0 && trust > 0.0 && dim > 2;
        self.totals = has_totals.then(|| (rest * trust * tuning.totals, TotalsBalance::of(&self.sample, nodes)));
    }

    /// The Gibbs measure of `count` nodes beside the `fixed` ones, with the potential of the first `size` points.
    pub fn with_measure<T>(
        &self,
        count: usize,
        fixed: &Points,
        size: usize,
        then: impl FnOnce(GibbsMeasure<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let moments = self.moments.as_ref().map(|(weight, moments)| (*weight, moments.beside(fixed, count)));
        let totals = self.totals.as_ref().map(|(weight, totals)| (*weight, totals.beside(fixed, count)));
        let mut balances: Vec<(f64, &dyn Balance)> = self.given.into_iter().collect();
        balances.extend(moments.as_ref().map(|(weight, moments)| (*weight, moments as &dyn Balance)));
        balances.extend(totals.as_ref().map(|(weight, totals)| (*weight, totals as &dyn Balance)));

        let is_whole = fixed.is_empty() && size >= self.sample.points().len();
        let part = (!is_whole).then(|| self.sources(count, fixed, size)).transpose()?;
        let potential = BackgroundPotential { kernel: self.kernel, background: part.as_ref().unwrap_or(&self.sample) };
        let energy = Energy::new(self.kernel, &potential).confined_to(self.radius).with_balances(&balances);
        then(GibbsMeasure { energy, beta: self.beta, nodes: count, node_dim: fixed.dim() })
    }

    /// The first `size` points, less the `fixed` nodes: what the `moving` ones must make up.
    fn sources(&self, moving: usize, fixed: &Points, size: usize) -> Result<WeightedPoints, Error> {
        let size = size.min(self.sample.points().len());
        let mut points = self.sample.points().select(0..size);
        let weights = &self.sample.weights()[..size];
        let scale = (moving + fixed.len()) as f64 / moving as f64 / weights.iter().sum::<f64>();
        let mut weights: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        for node in fixed.rows() {
            points.push(node);
            weights.push(-1.0 / moving as f64);
        }
        WeightedPoints::signed(points, weights)
    }
}
