//! Nodes that are some of the draws: an annealed Gibbs measure on subsets.

mod annealing;
mod heat_bath;
mod states;

use std::collections::BTreeMap;

use gibbsquad_core::{Error, Monitor, Points};
use gibbsquad_kernel::{Kernel, Placed, Space, Whitening};
use rand::{RngExt, distr::Open01};

pub use self::heat_bath::HeatBath;
use self::states::States;
use crate::{Pick, Request, Selection, Selector, Stream, SubsetTuning};

/// Chooses draws with a [heat bath](HeatBath) that cools.
///
/// Equal rows of summed weight w take ⌊n·w⌋ or ⌈n·w⌉ nodes, on different rows as far as there are any.
#[derive(Clone, Copy, Default)]
pub struct Subset<'a> {
    /// A finite kernel on whitened coordinates. By default, that of the [request's space](Request::space).
    pub kernel: Option<&'a dyn Kernel>,
    /// The size of the pool, and how it cools.
    pub tuning: SubsetTuning,
}

impl<'a> Subset<'a> {
    /// With your own kernel.
    pub fn with_kernel(kernel: &'a dyn Kernel) -> Self {
        Self { kernel: Some(kernel), ..Self::default() }
    }
}

impl Selector for Subset<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let states = States::new(request)?;
        let (mut chosen, open) = states.forced_and_open()?;
        if chosen.len() < request.count {
            let size = self.tuning.pool.max(4 * request.count);
            let open = weighted_sample(open, size, |state| states.weight(state), rng);
            let mut fixed = request.measure()?.points().select(states.first_rows(&chosen));
            for point in request.points_of(request.fixed).rows() {
                fixed.push(point);
            }
            let count = request.count - chosen.len();
            let places = self.choose_among(request, &states.first_rows(&open), &fixed, count, rng, monitor)?;
            chosen.extend(places.into_iter().map(|place| open[place]));
        }
        let mut counts = BTreeMap::new();
        for state in chosen {
            *counts.entry(state).or_insert(0) += 1;
        }
        let rows = counts.into_iter().flat_map(|(state, count)| states.spread(state, count));
        let part = request.condensed()?;
        Ok(rows.map(|row| Pick::Draw(part.map_or(row, |part| part.rows[row]))).collect())
    }
}

impl Subset<'_> {
    /// `count` positions in the `pool` of the measure's rows.
    fn choose_among(
        &self,
        request: &Request<'_>,
        pool: &[usize],
        fixed: &Points,
        count: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Vec<usize>, Error> {
        let sample = request.measure()?;
        let Some(kernel) = self.kernel else {
            let space = request.space()?;
            let kernel = space.kernel();
            let Placed { points, potential } = space.draws_with_potential(pool, sample.weights(), monitor)?;
            let bath = HeatBath::new(&kernel, points, &potential, &space.embed(fixed));
            return bath.anneal(count, 1.0, &self.tuning, rng, monitor);
        };
        let space = Whitening::of(sample)?;
        let draws = space.embed(sample.points());
        let candidates = draws.select(pool);
        let means = kernel.pool(candidates.clone()).means(&draws, sample.weights(), monitor)?;
        // K(x, x) − μ(x) says by how much this kernel's values differ.
        let own = |(point, mean): (&[f64], &f64)| (kernel.value(point, point) - mean).abs();
        let scale = (candidates.to_points().rows().zip(&means).map(own).sum::<f64>() / pool.len() as f64) as f32;
        if !scale.is_finite() {
            return Err(Error::Settings("nodes that are draws need a kernel that is finite, also at K(x, x)".into()));
        }
        let bath = HeatBath::new(kernel, candidates, &means, &space.embed(fixed));
        bath.anneal(count, scale.max(1e-20), &self.tuning, rng, monitor)
    }
}

/// Up to `count` different items, drawn in proportion to their weights (Efraimidis and Spirakis).
fn weighted_sample(items: Vec<usize>, count: usize, weight: impl Fn(usize) -> f64, rng: &mut Stream) -> Vec<usize> {
    if items.len() <= count {
        return items;
    }
    let mut keyed: Vec<_> =
        items.into_iter().map(|item| (-libm::log(rng.sample(Open01)) / weight(item), item)).collect();
    keyed.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
    keyed[..count].iter().map(|&(_, item)| item).collect()
}
