//! Nodes anywhere in the support: a warm start by L-BFGS, then a short cold run of MALA on their Gibbs measure.

mod chart;
mod forces;
mod placement;
mod region;

use gibbsquad_core::{Dependence, Error, Monitor, Points, Uncounted, WeightedPoints};
use gibbsquad_kernel::{Balance, Kernel, RadialKernel, Whitening};
use rand::seq::SliceRandom;

use self::forces::Forces;
use self::placement::Placement;
use self::region::Region;
use crate::{FreeTuning, Pick, Request, Selection, Selector, Stream, resample};

/// How to draw free nodes. `None` picks a value from the problem's size.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FreeSettings {
    /// A built-in kernel on whitened coordinates, which is then used alone. By default −√(r² + d/2), plus kernels that
    /// balance moments and totals.
    pub kernel: Option<RadialKernel>,
    /// The inverse temperature. By default 10⁶·n².
    pub beta: Option<f64>,
    /// The L-BFGS evaluations of the warm start, on the whole background. 0 leaves the start as it is drawn.
    pub warm_start: Option<usize>,
    /// The MALA steps, of which the first half tunes the step size. At least 20.
    pub steps: Option<usize>,
}

/// Draws nodes that need not be draws. A short cold run is a heuristic, not an exact Gibbs draw.
#[derive(Clone, Copy, Default)]
pub struct FreeNodes<'a> {
    /// β and the steps.
    pub settings: FreeSettings,
    /// Any kernel, in place of the settings'.
    pub kernel: Option<&'a dyn Kernel>,
    /// The coordinates in which the kernel measures distance. By default they whiten the sample.
    pub space: Option<&'a Whitening>,
    /// Features of the whitened nodes for the default kernel to balance, and the share of the moments' weight that
    /// they take.
    pub balance: Option<(f64, &'a dyn Balance)>,
    /// The remaining constants.
    pub tuning: FreeTuning,
}

impl<'a> FreeNodes<'a> {
    /// With your own kernel, on whitened coordinates.
    pub fn with_kernel(kernel: &'a dyn Kernel) -> Self {
        Self { kernel: Some(kernel), ..Self::default() }
    }

    /// Unless the sample is a Sobol sequence, a shuffled copy, so that its first part is a fair sample too.
    fn shuffled_sample(&self, request: &Request<'_>, rng: &mut Stream) -> Result<Option<WeightedPoints>, Error> {
        let sample = request.sample;
        if sample.dependence() == Dependence::Sobol {
            return Ok(None);
        }
        let most = self.tuning.most_draws;
        let mut rows: Vec<(usize, f64)> = if request.density.is_none() && sample.points().len() > most {
            resample(sample.weights(), most, rng).into_iter().map(|row| (row, 1.0)).collect()
        } else {
            sample.weights().iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0).collect()
        };
        rows.shuffle(rng);
        let (rows, weights): (Vec<usize>, Vec<f64>) = rows.into_iter().unzip();
        WeightedPoints::new(sample.points().select(rows), weights).map(Some)
    }
}

impl Selector for FreeNodes<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let count = request.count;
        let dim = request.sample.points().dim();
        let beta = self.settings.beta.unwrap_or(self.tuning.beta * (count * count) as f64);
        let steps = self.settings.steps.unwrap_or(self.tuning.steps);
        if count == 0 || !(beta.is_finite() && beta > 0.0) || steps < 20 {
            return Err(Error::Settings("free nodes need a count, a positive β and at least 20 steps".into()));
        }
        let radial =
            self.settings.kernel.unwrap_or(RadialKernel::SmoothedDistance { offset: self.tuning.offset * dim as f64 });
        radial.validate(dim)?;

        let shuffled = self.shuffled_sample(request, rng)?;
        let sample = shuffled.as_ref().unwrap_or(request.sample);
        let space = match self.space {
            Some(space) => space.clone(),
            None => Whitening::of(sample)?,
        };
        let mut forces = Forces::new(self.kernel.unwrap_or(&radial), sample.map(|point| space.whiten(point)), beta);
        if self.kernel.is_none() && self.settings.kernel.is_none() {
            forces.add_balances(self.balance, request.fixed.len() + count, &self.tuning);
        }
        let region = Region::new(request.density, sample.points());
        let fixed = request.points_of(request.fixed).map(|node| space.whiten(node));
        let placement = Placement { sample, space: &space, region: &region, forces: &forces };

        let size = sample.points().len();
        let fine = self.settings.warm_start.unwrap_or(self.tuning.fine_evaluations(count, size, dim));
        let coarse = self.tuning.coarse_evaluations(dim).min(4 * fine);
        monitor.begin("placing nodes", fine + steps);
        let nodes: Points = placement.scatter(count, rng);
        let nodes = placement.descend(&nodes, &fixed, self.tuning.coarse_points, coarse, &Uncounted(monitor))?;
        let nodes = placement.descend(&nodes, &fixed, size, fine, monitor)?;
        let nodes = placement.bring_inside(nodes, &fixed, fine, monitor)?;
        let (nodes, report) = placement.cool(&nodes, &fixed, steps, rng, monitor)?;
        let picks = nodes.rows().map(|node| Pick::Point(region.trimmed(space.colour(node)))).collect();
        Ok(Selection { picks, report, ..Selection::default() })
    }
}
