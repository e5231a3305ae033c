//! Nodes anywhere in the support: a warm start by L-BFGS, then a short cold run of MALA on their Gibbs measure.

use gibbsquad_kernel::linalg::dot;
use gibbsquad_kernel::{
    BackgroundPotential, Balance, Energy, MomentBalance, Points, RadialKernel, WeightedPoints, Whitening,
};
use gibbsquad_model::{FnDensity, LogDensity, Support};
use serde::{Deserialize, Serialize};

use crate::monitor::Uncounted;
use crate::{
    Drift, GibbsMeasure, Mala, Monitor, SamplerError, Schedule, Stream, Transition, fill_normal, maximise, resample,
    run,
};

/// Most of the warm start uses only this many background points.
const COARSE_SIZE: usize = 4096;

/// How to draw free nodes. `None` picks a value from the problem's size.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FreeSettings {
    /// The kernel, on whitened coordinates. By default −√(r² + d/2) plus a [balance](FreeProblem::balance).
    pub kernel: Option<RadialKernel>,
    /// The inverse temperature. By default 10⁶·n².
    pub beta: Option<f64>,
    /// The L-BFGS evaluations of the warm start, on the whole background. 0 leaves the start as it is drawn.
    pub warm_start: Option<usize>,
    /// The MALA steps, of which the first half tunes the step size. At least 20.
    pub steps: Option<usize>,
}

/// How free nodes were drawn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FreeReport {
    /// The kernel.
    pub kernel: RadialKernel,
    /// The inverse temperature.
    pub beta: f64,
    /// MALA's acceptance rate after tuning.
    pub acceptance_rate: f64,
    /// H along those steps.
    pub energies: Vec<f64>,
}

/// What free nodes should stand for.
#[derive(Clone, Copy)]
pub struct FreeProblem<'a> {
    /// A sample of the distribution, whose first part is itself a fair sample.
    pub background: &'a WeightedPoints,
    /// The coordinates in which the kernel measures distance, such as [`Whitening::of`] the background.
    pub frame: &'a Whitening,
    /// The declared support.
    pub support: &'a Support,
    /// Whether a node may be at a point. It catches limits that `support` does not declare.
    pub is_allowed: &'a (dyn Fn(&[f64]) -> bool + Sync),
    /// Nodes that are there already and stay, row by row.
    pub fixed: &'a [f64],
    /// Features of the whitened nodes, whose kernel is added to the default one. `None` takes the first two moments.
    pub balance: Option<&'a dyn Balance>,
}

impl FreeProblem<'_> {
    /// Draws `count` nodes to go with the fixed ones. A short cold run is a heuristic, not an exact Gibbs draw.
    ///
    /// # Errors
    ///
    /// If the settings are invalid, MALA never moves, or `monitor` cancels.
    pub fn draw(
        &self,
        count: usize,
        settings: &FreeSettings,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<(Points, FreeReport), SamplerError> {
        let (dim, size) = (self.background.points().dim(), self.background.weights().len());
        let kernel = settings.kernel.unwrap_or(RadialKernel::SmoothedDistance { offset: 0.5 * dim as f64 });
        let (beta, steps) = (settings.beta.unwrap_or(1e6 * (count * count) as f64), settings.steps.unwrap_or(24));
        kernel.validate(dim)?;
        if count == 0 || !(beta.is_finite() && beta > 0.0) || steps < 20 {
            return Err(SamplerError::Settings("free nodes need a count, a positive β and at least 20 steps".into()));
        }
        let whitened = self.background.map(|point| self.frame.whiten(point));
        let reach = whitened.iter().filter(|&(_, weight)| weight > 0.0).map(|(z, _)| dot(z, z)).fold(1.0, f64::max);
        // The distance kernel's own variance grows as √d.
        let balance_weight = if settings.kernel.is_none() { 2.0 * (dim as f64).sqrt() } else { 0.0 };
        let field = Surroundings { problem: self, kernel, balance_weight, beta, radius: reach.sqrt(), whitened };
        // In low dimensions the coarse stage does nearly all the work; in high ones it overfits its few points.
        let affordable = (2e11 / (count * size * (dim + 8)) as f64).max(30.0) as usize;
        let fine = settings.warm_start.unwrap_or((6 * dim).clamp(50, 120).min(affordable));
        let coarse = (4 * fine).min(if dim <= 16 { 150 } else { 20 });
        monitor.begin("placing nodes", fine + steps);

        let mut nodes = field.scatter(count, rng);
        nodes = field.descend(&nodes, self.fixed, COARSE_SIZE, coarse, &Uncounted(monitor))?;
        nodes = field.descend(&nodes, self.fixed, size, fine, monitor)?;
        let nodes = field.bring_inside(nodes, fine.min(50), monitor)?;
        field.cool(&nodes, steps, rng, monitor)
    }
}

/// Everything that acts on the nodes. Nodes are passed around in whitened coordinates.
struct Surroundings<'a> {
    problem: &'a FreeProblem<'a>,
    whitened: WeightedPoints,
    kernel: RadialKernel,
    balance_weight: f64,
    beta: f64,
    /// Confinement beyond the background makes the Gibbs measure of a bounded kernel proper.
    radius: f64,
}

impl Surroundings<'_> {
    fn is_inside(&self, node: &[f64]) -> bool {
        let point = self.problem.frame.colour(node);
        self.problem.support.contains(&point) && (self.problem.is_allowed)(&point)
    }

    /// Random background points, jittered because nodes that coincide feel the same force and never part.
    fn scatter(&self, count: usize, rng: &mut Stream) -> Points {
        let points = self.whitened.points();
        let (rows, mut noise) = (resample(self.whitened.weights(), count, rng), vec![0.0; points.dim()]);
        let jitter = |row: usize| {
            fill_normal(rng, &mut noise);
            let moved = |size: f64| points.row(row).iter().zip(&noise).map(|(z, e)| z + size * e).collect::<Vec<_>>();
            let mut tries = [1e-2, -1e-2, 1e-5, -1e-5].into_iter().map(moved);
            tries.find(|node| self.is_inside(node)).unwrap_or_else(|| moved(0.0))
        };
        Points::from_rows(points.dim(), rows.into_iter().map(jitter))
    }

    /// The first `size` background points, less the `fixed` nodes: what the `moving` ones must make up.
    fn sources(&self, moving: usize, fixed: &[f64], size: usize) -> Result<WeightedPoints, SamplerError> {
        let (all, size) = (self.whitened.points(), size.min(self.whitened.weights().len()));
        let (mut points, mut weights) = (all.select(0..size), self.whitened.weights()[..size].to_vec());
        let nodes = moving + fixed.len() / all.dim();
        let scale = nodes as f64 / moving as f64 / weights.iter().sum::<f64>();
        weights.iter_mut().for_each(|weight| *weight *= scale);
        for node in fixed.chunks_exact(all.dim()) {
            points.push(&self.problem.frame.whiten(node));
            weights.push(-1.0 / moving as f64);
        }
        Ok(WeightedPoints::signed(points, weights)?)
    }

    /// The Gibbs measure of `nodes` beside the `fixed` ones, with the potential of the first `size` background points.
    fn with_measure<T>(
        &self,
        nodes: &Points,
        fixed: &[f64],
        size: usize,
        then: impl FnOnce(GibbsMeasure<'_>) -> Result<T, SamplerError>,
    ) -> Result<T, SamplerError> {
        let (count, dim) = (nodes.len(), nodes.dim());
        let potential = BackgroundPotential { kernel: &self.kernel, background: &self.sources(count, fixed, size)? };
        let mut energy = Energy::new(&self.kernel, &potential).confined_to(self.radius);
        // Too few nodes cannot match a covariance, and would shrink in the attempt.
        let wants_moments = self.problem.balance.is_none() && count >= 2 * dim && dim <= 100;
        let moments = wants_moments
            .then(|| self.sources(count, fixed, usize::MAX).map(|all| MomentBalance::of(&all)))
            .transpose()?;
        let balance = self.problem.balance.or(moments.as_ref().map(|moments| moments as &dyn Balance));
        if let Some(balance) = balance.filter(|_| self.balance_weight > 0.0) {
            energy = energy.with_balance(self.balance_weight, balance);
        }
        then(GibbsMeasure { energy, beta: self.beta, nodes: count, node_dim: dim })
    }

    fn descend(
        &self,
        nodes: &Points,
        fixed: &[f64],
        size: usize,
        evaluations: usize,
        monitor: &dyn Monitor,
    ) -> Result<Points, SamplerError> {
        let mut moved = nodes.values().to_vec();
        self.with_measure(nodes, fixed, size, |measure| maximise(&measure, &mut moved, evaluations, monitor))?;
        let moved = Points::new(nodes.dim(), moved)?;
        let FreeProblem { frame, support, background, .. } = *self.problem;
        if moved.rows().all(|node| support.contains(&frame.colour(node))) {
            return Ok(moved);
        }
        // The declared support binds, so start again in coordinates that cannot leave it.
        let inner = WeightedPoints::uniform(background.points().select(resample(
            background.weights(),
            COARSE_SIZE,
            &mut crate::stream(0, 0),
        )));
        let chart = Chart { frame, support, inner: Whitening::of(&inner.map(|point| support.unconstrain(point)))? };
        let mut free =
            nodes.map(|node| chart.inner.whiten(&support.unconstrain(&frame.colour(node)))).values().to_vec();
        self.with_measure(nodes, fixed, size, |measure| {
            maximise(&chart.pull_back(measure), &mut free, 2 * evaluations, &Uncounted(monitor))
        })?;
        Ok(Points::new(nodes.dim(), free)?.map(|free| chart.node(free).0))
    }

    /// Pins each node that crossed an undeclared limit to the nearest background point, and lets the rest adjust.
    fn bring_inside(
        &self,
        mut nodes: Points,
        evaluations: usize,
        monitor: &dyn Monitor,
    ) -> Result<Points, SamplerError> {
        let (dim, mut pinned) = (nodes.dim(), Points::new(nodes.dim(), Vec::new())?);
        for rounds_left in (0..8).rev() {
            let (inside, outside): (Vec<usize>, Vec<usize>) =
                (0..nodes.len()).partition(|&i| self.is_inside(nodes.row(i)));
            for &index in &outside {
                pinned.push(self.nearest_unused(nodes.row(index), &pinned)?);
            }
            nodes = nodes.select(inside);
            if outside.is_empty() || nodes.is_empty() || rounds_left == 0 {
                break;
            }
            let fixed = [self.problem.fixed, pinned.map(|node| self.problem.frame.colour(node)).values()].concat();
            nodes = self.descend(&nodes, &fixed, usize::MAX, evaluations, &Uncounted(monitor))?;
        }
        Ok(Points::from_rows(dim, nodes.rows().chain(pinned.rows())))
    }

    fn nearest_unused(&self, node: &[f64], used: &Points) -> Result<&[f64], SamplerError> {
        let distance = |point: &[f64]| point.iter().zip(node).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let mut near: Vec<_> =
            self.whitened.iter().filter(|&(_, w)| w > 0.0).map(|(point, _)| (distance(point), point)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let inside = || near.iter().map(|&(_, point)| point).filter(|point| self.is_inside(point));
        let nearest = inside().find(|point| used.rows().all(|other| other != *point)).or_else(|| inside().next());
        nearest.ok_or_else(|| SamplerError::Unreliable("no background point is inside the support".into()))
    }

    fn cool(
        &self,
        nodes: &Points,
        steps: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<(Points, FreeReport), SamplerError> {
        self.with_measure(nodes, self.problem.fixed, usize::MAX, |measure| {
            let walled = FnDensity::new(measure.dim(), |all: &[f64], gradient: &mut [f64]| {
                if all.chunks_exact(nodes.dim()).all(|node| self.is_inside(node)) {
                    measure.log_density_and_gradient(all, gradient)
                } else {
                    f64::NEG_INFINITY
                }
            });
            // The stiffest direction of βH has a curvature of about β/n.
            let step = 0.1 * nodes.len() as f64 / self.beta;
            let mut mala = Mala::new(&walled, nodes.values().to_vec(), step, Drift::Plain)?;
            let schedule = Schedule { tune: steps / 2, acceptance: 0.7, steps: steps.div_ceil(2), keep_every: 0 };
            // Nodes against a wall can stall a short run, which then goes on with the smaller steps that it has learnt.
            let mut chain = run(&mut mala, &schedule, rng, monitor);
            for _ in 0..10 {
                if matches!(chain, Err(SamplerError::Unreliable(_))) {
                    mala.set_step(0.01 * mala.state().step);
                    chain = run(&mut mala, &schedule, rng, &Uncounted(monitor));
                }
            }
            let chain = chain?;
            let energies = chain.energies.iter().map(|energy| energy / self.beta).collect();
            let report =
                FreeReport { kernel: self.kernel, beta: self.beta, acceptance_rate: chain.acceptance_rate, energies };
            Ok((
                Points::new(nodes.dim(), mala.state().position.clone())?.map(|node| self.problem.frame.colour(node)),
                report,
            ))
        })
    }
}

/// Round coordinates on all of ℝᵈ for the nodes in a support.
struct Chart<'a> {
    frame: &'a Whitening,
    support: &'a Support,
    inner: Whitening,
}

impl Chart<'_> {
    /// The whitened node, and the log Jacobian, which keeps nodes off the boundary.
    fn node(&self, free: &[f64]) -> (Vec<f64>, f64) {
        let mut point = vec![0.0; free.len()];
        let log_jacobian = self.support.constrain(&self.inner.colour(free), &mut point);
        (self.frame.whiten(&point), log_jacobian)
    }

    fn pull_back(&self, measure: GibbsMeasure<'_>) -> impl LogDensity {
        FnDensity::new(measure.dim(), move |free: &[f64], gradient: &mut [f64]| {
            let (nodes, jacobians): (Vec<_>, Vec<_>) =
                free.chunks_exact(measure.node_dim).map(|free| self.node(free)).unzip();
            if !nodes.iter().all(|node| self.support.contains(&self.frame.colour(node))) {
                return f64::NEG_INFINITY;
            }
            let log_density = measure.log_density_and_gradient(&nodes.concat(), gradient);
            for (slot, free) in gradient.chunks_exact_mut(measure.node_dim).zip(free.chunks_exact(measure.node_dim)) {
                let mut slope = self.frame.colour_gradient(slot);
                self.support.pull_back(&self.inner.colour(free), &mut slope);
                slot.copy_from_slice(&self.inner.whiten_gradient(&slope));
            }
            log_density + jacobians.iter().sum::<f64>()
        })
    }
}
