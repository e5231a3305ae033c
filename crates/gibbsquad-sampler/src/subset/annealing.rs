//! Cooling a heat bath, from herding to a local minimum.

use gibbsquad_core::{Error, Monitor};

use super::HeatBath;
use crate::{Stream, SubsetTuning};

const SWEEPS_PER_REFRESH: usize = 16;

impl HeatBath<'_> {
    /// `count` positions in the pool. `scale` is the unit of the temperature.
    pub(crate) fn anneal(
        mut self,
        count: usize,
        scale: f32,
        tuning: &SubsetTuning,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Vec<usize>, Error> {
        for _ in 0..count {
            self.add_best();
        }
        let affordable = (tuning.work / self.sweep_cost() as f64) as usize;
        let sweeps = affordable.clamp(tuning.fewest_sweeps, tuning.most_sweeps);
        monitor.begin("choosing nodes", sweeps);
        let mut temperature = tuning.first_temperature;
        for sweep in 0..sweeps {
            // The scale of the energy depends on the draws, so the temperature follows the share of nodes that move.
            let wanted = tuning.mobility_fall * (1.0 - sweep as f32 / sweeps as f32) + tuning.last_mobility;
            let mobility = self.sweep(scale * temperature, rng);
            temperature = (temperature * libm::expf(wanted - mobility)).clamp(tuning.coldest, tuning.hottest);
            if (sweep + 1).is_multiple_of(SWEEPS_PER_REFRESH) {
                self.refresh();
            }
            monitor.advance(1)?;
        }
        for _ in 0..tuning.quench_sweeps {
            temperature *= tuning.quench_cooling;
            self.sweep(scale * temperature, rng);
        }
        Ok(self.nodes())
    }
}
