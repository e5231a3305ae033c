//! One simulated run at each of some points, for other tools to take as real.

use std::sync::Arc;

use gibbsquad_core::{Error, Monitor, Points};
use gibbsquad_emulator::{Grid, Noise, Simulation, Split, Trends};

use super::Emulated;
use super::composition::Rounding;
use crate::estimator::each_question;
use crate::sites::Sites;
use crate::{Quantity, RealRuns, Sorted};

const POINTS_AT_ONCE: usize = 1 << 14;

impl Emulated {
    /// So many draws that stand for all with equal weights.
    pub fn typical_draws(&self, count: usize) -> Points {
        let part = self.draws.compressed_to(count);
        let rows = Sorted::of_weighted((0..).map(f64::from).zip(part.weights).collect(), part.points.len());
        part.points.select(rows.values().iter().map(|&row| row as usize))
    }

    /// Each quantity in one joint run at each of the `points`, with NaN where it is undefined. A point that was run
    /// keeps its first result, unless the noise is left out.
    ///
    /// # Errors
    ///
    /// As [`predict`](Self::predict).
    pub fn samples(
        &self,
        quantities: &[Quantity],
        points: &Points,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<f64>>, Error> {
        self.check_points(points)?;
        let mut all = vec![Vec::new(); quantities.len()];
        for start in (0..points.len()).step_by(POINTS_AT_ONCE) {
            let chunk = points.select(start..points.len().min(start + POINTS_AT_ONCE));
            for (all, more) in all.iter_mut().zip(self.samples_at_once(quantities, &chunk, monitor)?) {
                all.extend(more);
            }
        }
        Ok(all)
    }

    fn samples_at_once(
        &self,
        quantities: &[Quantity],
        points: &Points,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let grid = Arc::new(Grid::scattered(self.emulator.inputs().features_of(points), 0));
        let blocks = self.blocks_of(quantities.iter(), grid.values());
        let simulation = Simulation::new(&self.emulator, Split::Whole, vec![grid], self.noise, Trends::Damped)?;
        let mut were_run = Sites::new(&self.sites.points, points).among_draws;
        were_run.retain(|_| self.noise == Noise::Include);
        each_question(&blocks, "sampling", monitor, |block| {
            let own: Vec<&Quantity> = block.iter().map(|&place| &quantities[place]).collect();
            let samples = self.sample(&simulation, &[points], &own, Rounding::Always)?;
            let finish = |(quantity, samples): (&&Quantity, Vec<Vec<f64>>)| {
                let mut values = samples[0][..points.len()].to_vec();
                let real = RealRuns::of(&[quantity], &self.runs.outcomes, &self.runs.points)?;
                let mut first_results = vec![None; self.sites.points.len()];
                for (&node, &result) in real.nodes.iter().zip(&real.values[0]) {
                    first_results[self.sites.of_nodes[node]].get_or_insert(result);
                }
                for &(point, site) in &were_run {
                    values[point] = first_results[site].unwrap_or(values[point]);
                }
                Ok(values)
            };
            own.iter().zip(samples).map(finish).collect()
        })
    }
}
