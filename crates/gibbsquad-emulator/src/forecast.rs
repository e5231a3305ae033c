//! What a process says of one output at some points, given its parents there.

use gibbsquad_core::linalg::add_scaled;

use crate::Limits;
use crate::simd::vectorised;
use crate::warp::Warp;

/// What becomes of a trend beyond the results that the runs have had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trends {
    /// It goes on only as far as it is sure, by [`reach`](crate::ProcessTuning::reach). That is the more accurate.
    Damped,
    /// It goes on. That shows what the damping may hide.
    Undamped,
}

/// What one output adds to a process. Its latent value is Σ ρⱼ·parentⱼ + unit·δ.
pub(crate) struct Solution {
    pub warp: Warp,
    /// ρ.
    pub slopes: Vec<f64>,
    pub unit: f64,
    /// The least and the largest δ in the runs, and the sd that no forecast's exceeds.
    pub seen: (f64, f64),
    pub spread: f64,
    /// C⁻¹·δ.
    pub coefficients: Vec<f64>,
    /// What the kernel's sds are multiplied by.
    pub widening: f64,
}

/// For each point, the distribution of δ in one more run there.
pub(crate) struct Forecast {
    warp: Warp,
    slopes: Vec<f64>,
    unit: f64,
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
    /// The sd of the simulator's own noise, which is a part of those.
    pub noise: f64,
}

impl Forecast {
    /// From the process's own `means`, `sds` and `noise`.
    ///
    /// A polynomial can say anything at an outlying draw. So a prediction leaves the range that was seen only as far
    /// as it is sure, by [`reach`](crate::ProcessTuning::reach).
    pub fn new(solution: &Solution, mut means: Vec<f64>, sds: &[f64], noise: f64, reach: (f64, f64)) -> Self {
        let Solution { warp, unit, seen, spread, widening, .. } = *solution;
        let Limits { floor, ceiling, is_two_valued, .. } = warp.limits;
        // Beyond a limit, the latent value only says how surely the output lies on it.
        let least = floor.map_or(seen.0, |_| f64::MIN);
        let most = ceiling.map_or(seen.1, |_| f64::MAX);
        let (if_steep, if_straight) = reach;
        let [down, up] = [-1.0, 1.0].map(|side| if_steep + (if_straight - if_steep) * warp.straightness(side));
        let [down, up] = [down, up].map(|reach| reach * (spread / (unit * widening)).powi(2));
        for (mean, sd) in means.iter_mut().zip(sds) {
            if *mean < least || *mean > most {
                let (edge, reach) = if *mean < least { (least, down) } else { (most, up) };
                let excess = *mean - edge;
                *mean = edge + excess / (1.0 + (excess * sd * sd / reach).powi(2)).sqrt();
            }
        }
        let widest = if is_two_valued { f64::MAX } else { spread };
        let sds = vectorised!(sds.iter().map(|sd| (sd * widening).min(widest)).collect());
        Self { warp, slopes: solution.slopes.clone(), unit, means, sds, noise: (noise * widening).min(widest) }
    }

    /// The output, from some values of δ and the `parents`' latent values that go with them.
    pub fn values(&self, mut deltas: Vec<f64>, parents: &[Vec<f64>]) -> Vec<f64> {
        if !parents.is_empty() {
            vectorised!({
                for delta in &mut deltas {
                    *delta *= self.unit;
                }
                for (&slope, parent) in self.slopes.iter().zip(parents) {
                    add_scaled(&mut deltas, slope, parent);
                }
            });
        }
        self.warp.undo(&mut deltas);
        deltas
    }

    /// The output at each point, with δ one sd below its mean and one above.
    pub fn one_sd_either_way(&self, parents: &[Vec<f64>]) -> [Vec<f64>; 2] {
        let deltas = |side: f64| self.means.iter().zip(&self.sds).map(|(mean, sd)| mean + side * sd).collect();
        [-1.0, 1.0].map(|side| self.values(deltas(side), parents))
    }

    /// By how much δ lies above its mean, where the output has these `values`.
    pub fn errors(&self, values: &[f64], parents: &[Vec<f64>]) -> Vec<f64> {
        let mut latent = self.warp.forward(values.to_vec());
        for (&slope, parent) in self.slopes.iter().zip(parents) {
            add_scaled(&mut latent, -slope, parent);
        }
        latent.iter().zip(&self.means).map(|(latent, mean)| latent / self.unit - mean).collect()
    }
}
