//! What the emulator says of one output at some points.

use std::sync::LazyLock;

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::normal_quantile;

use crate::Limits;
use crate::simd::{normal_cdf, vectorised};
use crate::warp::Warp;

/// Eight equally likely deviations, with a variance of exactly 1.
static EIGHTHS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let middles: Vec<f64> = (0..8).map(|k| normal_quantile((f64::from(k) + 0.5) / 8.0)).collect();
    let sd = (middles.iter().map(|middle| middle * middle).sum::<f64>() / 8.0).sqrt();
    middles.iter().map(|middle| middle / sd).collect()
});

/// For each point, the distribution of one more run there.
#[derive(Debug, Clone)]
pub struct Forecast {
    pub(crate) warp: Warp,
    pub(crate) means: Vec<f64>,
    pub(crate) sds: Vec<f64>,
    /// The points that were [restrained](Self::restrain), each with its mean from before.
    pub(crate) restrained: Vec<(usize, f64)>,
}

impl Forecast {
    /// The number of points.
    pub fn points(&self) -> usize {
        self.means.len()
    }

    /// The output at each point, so many of its sds from its middle as `deviation` says for that point.
    pub fn values(&self, deviation: impl Fn(usize) -> f64) -> Vec<f64> {
        let at = |(point, (mean, sd)): (usize, (&f64, &f64))| mean + sd * deviation(point);
        let mut values: Vec<f64> = vectorised!(self.means.iter().zip(&self.sds).enumerate().map(at).collect());
        self.warp.undo(&mut values);
        values
    }

    /// The expected output at each point.
    ///
    /// It averages over one sd either way. That is exact for a quadratic warp, and keeps a doubtful tail from ruling
    /// the mean. A kink at a limit takes more points.
    pub fn expected(&self) -> Vec<f64> {
        let deviations: &[f64] = match (self.warp.limits.floor, self.warp.limits.ceiling) {
            (Some(floor), Some(ceiling)) if self.warp.limits.is_two_valued => {
                return self.at_most(floor).iter().map(|low| low * floor + (1.0 - low) * ceiling).collect();
            }
            (None, None) => &[-1.0, 1.0],
            _ => &EIGHTHS,
        };
        let mut means = vec![0.0; self.points()];
        let share = 1.0 / deviations.len() as f64;
        for &deviation in deviations {
            add_scaled(&mut means, share, &self.values(|_| deviation));
        }
        means
    }

    /// The output's sd at each point, about the `means` that are [expected](Self::expected) there.
    pub fn spreads(&self, means: &[f64]) -> Vec<f64> {
        if let Limits { floor: Some(floor), ceiling: Some(ceiling), is_two_valued: true, .. } = self.warp.limits {
            return means
                .iter()
                .map(|mean| (mean - floor).max(0.0).sqrt() * (ceiling - mean).max(0.0).sqrt())
                .collect();
        }
        // Squares in the output's own unit could overflow.
        let unit = means.iter().fold(f64::MIN_POSITIVE, |largest, mean| largest.max(mean.abs()));
        let mut squares = vec![0.0; self.points()];
        for &deviation in EIGHTHS.iter() {
            for ((square, value), mean) in squares.iter_mut().zip(self.values(|_| deviation)).zip(means) {
                *square += ((value - mean) / unit).powi(2);
            }
        }
        squares.into_iter().map(|square| unit * (square / EIGHTHS.len() as f64).sqrt()).collect()
    }

    /// The chance at each point that the output is at most `value`.
    pub fn at_most(&self, value: f64) -> Vec<f64> {
        let threshold = self.warp.threshold(value);
        let score = |(mean, sd): (&f64, &f64)| ((threshold - mean) / sd).clamp(-10.0, 10.0);
        let mut chances: Vec<f64> = vectorised!(self.means.iter().zip(&self.sds).map(score).collect());
        normal_cdf(&mut chances);
        chances
    }

    /// By how many sds a `value` at a point lies from the middle there. `None` on a limit, which hides that.
    pub fn surprise(&self, point: usize, value: f64) -> Option<f64> {
        let score = (self.warp.forward(value) - self.means[point]) / self.sds[point];
        (self.warp.limits.side_of(value).is_none() && score.is_finite()).then_some(score)
    }

    /// The sd at each point, on the latent scale, where the runs have an sd of 1.
    pub fn sds(&self) -> &[f64] {
        &self.sds
    }

    /// A polynomial can say anything at an outlying draw. So a prediction leaves the latent range that was `seen` only
    /// as far as it is sure, by [`reach`](crate::ProcessTuning::reach), and no sd exceeds the output's own.
    pub(crate) fn restrain(&mut self, seen: (f64, f64), (if_steep, if_straight): (f64, f64)) {
        let Limits { floor, ceiling, is_two_valued, .. } = self.warp.limits;
        // Beyond a limit, the latent value only says how surely the output lies on it.
        let least = floor.map_or(seen.0, |_| f64::MIN);
        let most = ceiling.map_or(seen.1, |_| f64::MAX);
        let [down, up] = [-1.0, 1.0].map(|side| if_steep + (if_straight - if_steep) * self.warp.straightness(side));
        for (point, (mean, sd)) in self.means.iter_mut().zip(&mut self.sds).enumerate() {
            if *mean < least || *mean > most {
                let (edge, reach) = if *mean < least { (least, down) } else { (most, up) };
                self.restrained.push((point, *mean));
                let excess = *mean - edge;
                *mean = edge + excess / (1.0 + (excess * *sd / reach).powi(2)).sqrt();
            }
            if !is_two_valued {
                *sd = sd.min(1.0);
            }
        }
    }

    /// The points where the process went further beyond the runs than is trusted, each with the output that is
    /// predicted there and the one that the process alone would give.
    pub fn held_back(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let mut values: Vec<f64> =
            self.restrained.iter().flat_map(|&(point, free)| [self.means[point], free]).collect();
        self.warp.undo(&mut values);
        self.restrained.iter().enumerate().map(move |(k, &(point, _))| (point, values[2 * k], values[2 * k + 1]))
    }

    /// Raises each sd to at least this, on the latent scale.
    pub fn widen_to(&mut self, least: f64) {
        for sd in &mut self.sds {
            *sd = sd.max(least);
        }
    }

    /// Multiplies each sd.
    pub fn widen(&mut self, factor: f64) {
        for sd in &mut self.sds {
            *sd *= factor;
        }
    }
}
