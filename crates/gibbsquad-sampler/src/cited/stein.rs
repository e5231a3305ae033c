//! Gibbs nodes under the Stein kernel. Its potential is zero, so they need scores and no background.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Error, Monitor, Points, WeightedPoints};
use gibbsquad_kernel::{Embedding, Kernel, Pairs, SteinKernel, Whitening};
use gibbsquad_model::LogDensity;

use crate::{
    Drift, HeatBath, Mala, Mode, Pick, Request, Schedule, Selection, Selector, Stream, SubsetTuning, Transition,
    Whitened, fill_normal, maximise, run,
};

/// β/n², and the MALA steps at it, as for the default free nodes.
const BETA: f64 = 1e6;
const STEPS: usize = 12;

/// Nodes of low Stein discrepancy: free ones if the request has a density, and otherwise draws that have scores.
#[derive(Debug, Clone, Copy)]
pub struct SteinNodes<'a> {
    /// The kernel.
    pub kernel: SteinKernel,
    /// The coordinates in which it acts. By default they whiten the draws, or the density at its mode.
    pub space: Option<&'a Whitening>,
    /// The L-BFGS evaluations for free nodes, and a tenth as many sweeps for draws.
    pub effort: usize,
}

impl Default for SteinNodes<'_> {
    fn default() -> Self {
        Self { kernel: SteinKernel { length: 2.0 }, space: None, effort: 300 }
    }
}

impl SteinNodes<'_> {
    /// `count` free nodes beside the `fixed` ones, from the density alone. Its mode is sought from `start`.
    ///
    /// # Errors
    ///
    /// If the density is not finite at a node or has no mode, or `monitor` cancels.
    pub fn of_density(
        &self,
        target: &dyn LogDensity,
        start: &[f64],
        count: usize,
        fixed: &Points,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Points, Error> {
        let dim = target.dim();
        let mode = Mode::climb(target, start, monitor)?;
        let frame = self.space.unwrap_or(&mode.frame);
        let target = Whitened { target, frame };
        let beta = BETA * (count * count) as f64;
        let measure =
            SteinMeasure { kernel: self.kernel, target: &target, count, fixed: fixed.map(|x| frame.whiten(x)), beta };

        let mut nodes = Vec::new();
        for _ in 0..count {
            let mut offset = vec![0.0; dim];
            fill_normal(rng, &mut offset);
            let near = mode.approach(target.target, offset, 2.0 * dim as f64 + 10.0);
            nodes.extend(frame.whiten(&mode.frame.colour(&near)));
        }
        monitor.begin("placing nodes", self.effort + 2 * STEPS);
        maximise(&measure, &mut nodes, self.effort, monitor)?;
        let mut mala = Mala::new(&measure, nodes, 0.01 * count as f64 / beta, Drift::Plain)?;
        match run(&mut mala, &Schedule { tune: STEPS, acceptance: 0.7, steps: STEPS, keep_every: 0 }, rng, monitor) {
            // So cold a chain may refuse every move, and is then at the minimum.
            Ok(_) | Err(Error::Unreliable(_)) => {
                Ok(Points::new(dim, mala.state().position.clone())?.map(|z| frame.colour(z)))
            }
            Err(other) => Err(other),
        }
    }

    /// The `points`, each followed by its score, in the kernel's coordinates.
    pub fn with_scores(target: &dyn LogDensity, frame: &Whitening, points: &Points) -> Points {
        let whitened = points.map(|point| frame.whiten(point));
        stacked(&Whitened { target, frame }, &whitened).0
    }

    fn of_draws(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Vec<usize>, Error> {
        let lacking = || Error::Settings("Stein nodes need a density, or draws with scores and no free nodes".into());
        let scores = request.sample.scores().ok_or_else(lacking)?;
        let fixed: Vec<usize> = request.fixed.iter().map(Pick::draw).collect::<Option<_>>().ok_or_else(lacking)?;
        let frame = match self.space {
            Some(space) => space.clone(),
            None => {
                Whitening::of(&WeightedPoints::new(scores.coordinates.clone(), request.sample.weights().to_vec())?)?
            }
        };
        let pairs = scores.coordinates.rows().zip(scores.gradients.rows());
        let values = pairs.flat_map(|(x, g)| [frame.whiten(x), frame.whiten_gradient(g)].concat());
        let all = Embedding::new(2 * scores.gradients.dim(), values.map(|value| value as f32).collect())?;

        let open: Vec<usize> = (0..all.len()).filter(|row| !fixed.contains(row)).collect();
        if open.len() < request.count {
            return Err(Error::Settings(format!("{} draws cannot give {} nodes", open.len(), request.count)));
        }
        let bath = HeatBath::new(&self.kernel, all.select(&open), &vec![0.0; open.len()], &all.select(&fixed));
        let sweeps = (self.effort / 10).max(1);
        let tuning = SubsetTuning { fewest_sweeps: sweeps, most_sweeps: sweeps, ..SubsetTuning::default() };
        let scale = (scores.gradients.dim() as f64 / self.kernel.length) as f32;
        let places = bath.anneal(request.count, scale, &tuning, rng, monitor)?;
        Ok(places.into_iter().map(|place| open[place]).collect())
    }
}

impl Selector for SteinNodes<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let Some(density) = request.density else {
            return Ok(self.of_draws(request, rng, monitor)?.into_iter().map(Pick::Draw).collect());
        };
        let start = request.sample.points().row(0);
        let fixed = request.points_of(request.fixed);
        let nodes = self.of_density(density, start, request.count, &fixed, rng, monitor)?;
        Ok(nodes.rows().map(|node| Pick::Point(node.to_vec())).collect())
    }
}

/// Each point followed by its score, and whether the density is positive at all of them.
fn stacked(target: &dyn LogDensity, points: &Points) -> (Points, bool) {
    let mut stacked = Points::empty(2 * points.dim());
    let mut are_inside = true;
    for point in points.rows() {
        let mut score = vec![0.0; point.len()];
        are_inside &= target.log_density_and_gradient(point, &mut score).is_finite();
        stacked.push(&[point, &score].concat());
    }
    (stacked, are_inside)
}

/// exp(−β·H) on all moving nodes' coordinates, where H = Σᵢⱼ K(xᵢ, xⱼ)/(2n²) is half the squared discrepancy.
struct SteinMeasure<'a> {
    kernel: SteinKernel,
    target: &'a dyn LogDensity,
    count: usize,
    fixed: Points,
    beta: f64,
}

impl SteinMeasure<'_> {
    /// The Hessian of the log density times a vector, from a difference of scores.
    fn curvature(&self, point: &[f64], vector: &[f64]) -> Vec<f64> {
        let step = 1e-5 / dot(vector, vector).sqrt().max(f64::MIN_POSITIVE.sqrt());
        let [ahead, behind] = [step, -step].map(|step| {
            let moved: Vec<f64> = point.iter().zip(vector).map(|(x, v)| x + step * v).collect();
            let mut score = vec![0.0; point.len()];
            self.target.log_density_and_gradient(&moved, &mut score);
            score
        });
        ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / (2.0 * step)).collect()
    }
}

impl LogDensity for SteinMeasure<'_> {
    fn dim(&self) -> usize {
        self.count * self.target.dim()
    }

    fn log_density_and_gradient(&self, moving: &[f64], gradient: &mut [f64]) -> f64 {
        let dim = self.target.dim();
        let (all, are_inside) =
            stacked(self.target, &Points::from_rows(dim, moving.chunks(dim).chain(self.fixed.rows())));
        if !are_inside {
            return f64::NEG_INFINITY;
        }
        let field = self.kernel.field(&all, &WeightedPoints::uniform(all.clone()), Pairs::All);
        let factor = -self.beta / all.len() as f64;
        for (index, node) in moving.chunks(dim).enumerate() {
            let (in_point, in_score) = field.gradients[2 * dim * index..][..2 * dim].split_at(dim);
            let through_score = self.curvature(node, in_score);
            for k in 0..dim {
                gradient[dim * index + k] = factor * (in_point[k] + through_score[k]);
            }
        }
        0.5 * factor * field.values.iter().sum::<f64>()
    }
}
