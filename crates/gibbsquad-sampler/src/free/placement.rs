//! The steps that take free nodes from a random start to a low energy. Nodes are in whitened coordinates throughout.

use gibbsquad_core::{Error, Monitor, Points, Uncounted, WeightedPoints};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{FnDensity, LogDensity};

use super::chart::Chart;
use super::forces::Forces;
use super::region::Region;
use crate::{Drift, FreeReport, Mala, Run, Schedule, Stream, Transition, fill_normal, maximise, resample, run};

pub struct Placement<'a> {
    /// In its own coordinates.
    pub sample: &'a WeightedPoints,
    pub space: &'a Whitening,
    pub region: &'a Region<'a>,
    pub forces: &'a Forces<'a>,
}

impl Placement<'_> {
    fn is_inside(&self, node: &[f64]) -> bool {
        self.region.contains(&self.space.colour(node))
    }

    /// Random points of the sample, jittered because nodes that coincide feel the same force and never part.
    pub fn scatter(&self, count: usize, rng: &mut Stream) -> Points {
        let points = self.forces.sample.points();
        let rows = resample(self.forces.sample.weights(), count, rng);
        let mut noise = vec![0.0; points.dim()];
        let jitter = |row: usize| {
            fill_normal(rng, &mut noise);
            let moved = |size: f64| points.row(row).iter().zip(&noise).map(|(z, e)| z + size * e).collect::<Vec<_>>();
            let mut tries = [1e-2, -1e-2, 1e-5, -1e-5].into_iter().map(moved);
            tries.find(|node| self.is_inside(node)).unwrap_or_else(|| moved(0.0))
        };
        Points::from_rows(points.dim(), rows.into_iter().map(jitter))
    }

    /// Lowers the energy under the potential of the sample's first `size` points.
    pub fn descend(
        &self,
        nodes: &Points,
        fixed: &Points,
        size: usize,
        evaluations: usize,
        monitor: &dyn Monitor,
    ) -> Result<Points, Error> {
        let support = self.region.declared();
        self.forces.with_measure(nodes.len(), fixed, size, |measure| {
            let mut moved = nodes.values().to_vec();
            maximise(&measure, &mut moved, evaluations, monitor)?;
            let moved = Points::new(nodes.dim(), moved)?;
            if moved.rows().all(|node| support.contains(&self.space.colour(node))) {
                return Ok(moved);
            }
            // The declared support binds, so start again in coordinates that cannot leave it.
            let chart = Chart::new(self.space, support, self.sample)?;
            let mut free = nodes.map(|node| chart.free(node)).values().to_vec();
            maximise(&chart.pull_back(measure), &mut free, 2 * evaluations, &Uncounted(monitor))?;
            Ok(Points::new(nodes.dim(), free)?.map(|free| chart.node(free).0))
        })
    }

    /// Pins each node that crossed an undeclared limit to the nearest point of the sample, and lets the rest adjust.
    pub fn bring_inside(
        &self,
        mut nodes: Points,
        fixed: &Points,
        evaluations: usize,
        monitor: &dyn Monitor,
    ) -> Result<Points, Error> {
        const ROUNDS: usize = 8;
        const MOST_EVALUATIONS: usize = 50;
        let dim = nodes.dim();
        let mut pinned = Points::empty(dim);
        for rounds_left in (0..ROUNDS).rev() {
            let (inside, outside): (Vec<usize>, Vec<usize>) =
                (0..nodes.len()).partition(|&i| self.is_inside(nodes.row(i)));
            for &index in &outside {
                pinned.push(self.nearest_unused(nodes.row(index), &pinned)?);
            }
            nodes = nodes.select(inside);
            if outside.is_empty() || nodes.is_empty() || rounds_left == 0 {
                break;
            }
            let held = Points::from_rows(dim, fixed.rows().chain(pinned.rows()));
            nodes = self.descend(&nodes, &held, usize::MAX, evaluations.min(MOST_EVALUATIONS), &Uncounted(monitor))?;
        }
        Ok(Points::from_rows(dim, nodes.rows().chain(pinned.rows())))
    }

    fn nearest_unused(&self, node: &[f64], used: &Points) -> Result<&[f64], Error> {
        let distance = |point: &[f64]| point.iter().zip(node).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let weighted = self.forces.sample.iter().filter(|&(_, weight)| weight > 0.0);
        let mut near: Vec<_> = weighted.map(|(point, _)| (distance(point), point)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let inside = || near.iter().map(|&(_, point)| point).filter(|point| self.is_inside(point));
        let nearest = inside().find(|point| used.rows().all(|other| other != *point)).or_else(|| inside().next());
        nearest.ok_or_else(|| Error::Unreliable("no background point is inside the support".into()))
    }

    /// A short run of MALA on the Gibbs measure, within the region.
    pub fn cool(
        &self,
        nodes: &Points,
        fixed: &Points,
        steps: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<(Points, FreeReport), Error> {
        let beta = self.forces.beta;
        self.forces.with_measure(nodes.len(), fixed, usize::MAX, |measure| {
            let walled = FnDensity::new(measure.dim(), |all: &[f64], gradient: &mut [f64]| {
                if all.chunks_exact(nodes.dim()).all(|node| self.is_inside(node)) {
                    measure.log_density_and_gradient(all, gradient)
                } else {
                    f64::NEG_INFINITY
                }
            });
            // The stiffest direction of βH has a curvature of about β/n.
            let step = 0.1 * nodes.len() as f64 / beta;
            let mut mala = Mala::new(&walled, nodes.values().to_vec(), step, Drift::Plain)?;
            let chain = run_until_it_moves(&mut mala, steps, rng, monitor)?;
            let energies = chain.energies.iter().map(|energy| energy / beta).collect();
            let report = FreeReport { beta, acceptance_rate: chain.acceptance_rate, energies };
            Ok((Points::new(nodes.dim(), mala.state().position.clone())?, report))
        })
    }
}

/// Nodes against a wall can stall a short run, which then goes on with smaller steps.
fn run_until_it_moves(
    mala: &mut dyn Transition,
    steps: usize,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Run, Error> {
    const RETRIES: usize = 10;
    let schedule = Schedule { tune: steps / 2, acceptance: 0.7, steps: steps.div_ceil(2), keep_every: 0 };
    let mut chain = run(mala, &schedule, rng, monitor);
    for _ in 0..RETRIES {
        if matches!(chain, Err(Error::Unreliable(_))) {
            mala.set_step(0.01 * mala.state().step);
            chain = run(mala, &schedule, rng, &Uncounted(monitor));
        }
    }
    chain
}
