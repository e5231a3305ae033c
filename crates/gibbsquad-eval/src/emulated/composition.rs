//! From the outputs in simulated runs to any quantity in them.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::{Error, Points};
use gibbsquad_emulator::{Noise, Samples, Simulation};

use super::atoms::Lattice;
use super::{Emulated, VALUES_AT_ONCE};
use crate::Quantity;
use crate::quantity::Batch;

/// Which simulated values a quantity is worked out from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    /// As they are for sums, so that the means add up, and as real results are written for the rest. Otherwise a count
    /// would never equal 3.
    WhereCurved,
    /// As real results are written.
    Always,
}

impl Emulated {
    /// Each quantity in a simulation's runs on its first grids, which have these `points`.
    pub(super) fn sample(
        &self,
        simulation: &Simulation,
        points: &[&Points],
        quantities: &[&Quantity],
        rounding: Rounding,
    ) -> Result<Vec<Samples>, Error> {
        let is_rounded = |place: &usize| rounding == Rounding::Always || !quantities[*place].is_linear();
        let (rounded, plain): (Vec<usize>, Vec<usize>) = (0..quantities.len()).partition(is_rounded);
        let mut all = vec![Samples::new(); quantities.len()];
        for (places, is_rounded) in [(plain, false), (rounded, true)] {
            let own: Vec<&Quantity> = places.iter().map(|&place| quantities[place]).collect();
            let needed = Quantity::outputs_of(&own);
            let mut outputs = if is_rounded && self.noise == Noise::Include {
                self.rounded_outputs(simulation, &needed, points.len())?
            } else {
                self.outputs(simulation, &needed, points.len())?
            };
            for (grid, points) in points.iter().enumerate().filter(|_| !own.is_empty()) {
                let on_grid = outputs.iter_mut().map(|(&output, all)| (output, std::mem::take(&mut all[grid])));
                let batch = Batch::new(points, simulation.runs_on(grid), on_grid);
                for (&place, values) in places.iter().zip(batch.into_values(&own)?) {
                    all[place].push(values);
                }
            }
        }
        Ok(all)
    }

    fn outputs(
        &self,
        simulation: &Simulation,
        outputs: &BTreeSet<usize>,
        grids: usize,
    ) -> Result<BTreeMap<usize, Samples>, Error> {
        // Without noise, each is the average of many that are held only until then.
        let at_once = (4 * VALUES_AT_ONCE / (simulation.runs_on(grids - 1).max(1) * self.noise.repeats())).max(1);
        let mut all = BTreeMap::new();
        for part in Vec::from_iter(outputs.iter().copied()).chunks(at_once) {
            all.extend(part.iter().copied().zip(simulation.samples(part, grids)?));
        }
        Ok(all)
    }

    /// Within their bounds, and on any lattice that their real results keep to. A sum stays that of its terms.
    fn rounded_outputs(
        &self,
        simulation: &Simulation,
        outputs: &BTreeSet<usize>,
        grids: usize,
    ) -> Result<BTreeMap<usize, Samples>, Error> {
        let outcomes = &self.runs.outcomes;
        let terms = |output: usize| self.emulator.terms_of(output).into_iter().filter(move |term| term.0 != output);
        let with_terms = outputs.iter().flat_map(|&output| terms(output).map(|term| term.0).chain([output])).collect();
        let plain = self.outputs(simulation, &with_terms, grids)?;
        let round = |output: usize, mut samples: Samples| {
            let (lattice, bounds) = (Lattice::of_results(&outcomes[output].all()), outcomes[output].known_bounds());
            for value in samples.iter_mut().flatten() {
                *value = bounds.clamp(lattice.as_ref().map_or(*value, |lattice| lattice.nearest(*value)));
            }
            samples
        };
        let rounded = |&output: &usize| {
            let mut samples = plain[&output].clone();
            for (term, coefficient) in terms(output) {
                for ((sums, after), before) in
                    samples.iter_mut().zip(round(term, plain[&term].clone())).zip(&plain[&term])
                {
                    add_scaled(sums, coefficient, &crate::Operation::Difference.apply(&[&after, before]));
                }
            }
            (output, round(output, samples))
        };
        Ok(outputs.iter().map(rounded).collect())
    }
}
