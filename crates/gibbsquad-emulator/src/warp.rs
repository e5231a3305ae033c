//! The map between an output and the latent scale on which the process lives.

use gibbsquad_core::{Standardiser, extent};

use crate::simd::{away_from_zero, box_cox_of_logs, undo_box_cox, vectorised};
use crate::{Limits, Observations};

/// Predictions stop this far past the runs: in their ranges, or in logarithms if the output has a power.
const FARTHEST: f64 = 3.0;

/// The warps that some runs allow: one for each power if they have one sign, else only standardising.
pub(crate) struct Warps<'a> {
    runs: &'a Observations,
    limits: Limits,
    origin: Option<Origin>,
    /// With an origin, the logarithm of each run's distance from it. Otherwise its standard score.
    bases: Vec<f64>,
    scale: Standardiser,
    range: (f64, f64),
    /// The runs that lie on no limit, and the sum of their bases.
    free: (f64, f64),
}

/// A value is `zero + unit·u` for a positive u, whose logarithms average 0.
#[derive(Debug, Clone, Copy)]
struct Origin {
    zero: f64,
    unit: f64,
}

/// A rising map from an output to about zero mean and unit variance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Warp {
    power: Option<(Origin, f64)>,
    scale: Standardiser,
    /// What predictions cannot leave.
    range: (f64, f64),
    pub limits: Limits,
}

/// Runs on the latent scale.
pub(crate) struct Latent {
    pub warp: Warp,
    /// The mean at each site.
    pub means: Vec<f64>,
    /// The variance between replicates, or 0 if there are none.
    pub noise: f64,
    /// The terms of the log likelihood that the kernel plays no part in: the Jacobian, and the replicates' scatter.
    pub log_rest: f64,
}

impl<'a> Warps<'a> {
    pub fn new(runs: &'a Observations, limits: Limits) -> Self {
        let scale = Standardiser::uniform(&runs.values);
        let origin = Origin::of(runs, &limits, &scale);
        let base = |&value: &f64| origin.map_or_else(|| scale.score(value), |origin| origin.log_of(value));
        let bases: Vec<f64> = runs.values.iter().map(base).collect();
        let is_free = |&(&value, _): &(&f64, &f64)| runs.has_replicates() || limits.side_of(value).is_none();
        let free = runs.values.iter().zip(&bases).filter(is_free);
        let free = free.fold((0.0, 0.0), |(count, sum), (_, base)| (count + 1.0, sum + base));

        let (least, most) = extent(&bases);
        let ends = match origin {
            Some(origin) => {
                let farthest_log = most + (most - least).min(FARTHEST) + 0.1;
                [origin.zero, origin.zero + origin.unit * farthest_log.exp()]
            }
            None => [scale.value(least - FARTHEST * (most - least)), scale.value(most + FARTHEST * (most - least))],
        };
        let lowest = limits.floor.unwrap_or(ends[0].min(ends[1]).max(f64::MIN));
        let highest = limits.ceiling.unwrap_or(ends[0].max(ends[1]).min(f64::MAX));
        let range = (lowest, highest);
        Self { runs, limits, origin, bases, scale, range, free }
    }

    pub fn has_power(&self) -> bool {
        self.origin.is_some()
    }

    pub fn latent(&self, power: f64) -> Latent {
        let mut values = self.bases.clone();
        let mut warp = Warp { power: None, scale: self.scale, range: self.range, limits: self.limits };
        let mut log_rest = 0.0;
        if let Some(origin) = self.origin {
            box_cox_of_logs(&mut values, power);
            warp.power = Some((origin, power));
            warp.scale = Standardiser::uniform(&values);
            for value in &mut values {
                *value = origin.unit.signum() * warp.scale.score(*value);
            }
            let (count, log_sum) = self.free;
            log_rest = (power - 1.0) * log_sum - (count - 1.0) * warp.scale.sd().ln();
        }
        if !self.runs.has_replicates() {
            return Latent { warp, means: values, noise: 0.0, log_rest };
        }
        let mut rest = &values[..];
        let mut squares = 0.0;
        let mut means = Vec::new();
        for replicates in self.runs.counts.iter().filter_map(|&count| rest.split_off(..count)) {
            let mean = replicates.iter().sum::<f64>() / replicates.len() as f64;
            squares += replicates.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
            means.push(mean);
        }
        let freedom = (values.len() - means.len()) as f64;
        let noise = (squares / freedom).max(1e-12);
        Latent { warp, means, noise, log_rest: log_rest - 0.5 * freedom * noise.ln() }
    }
}

impl Origin {
    fn of(runs: &Observations, limits: &Limits, scale: &Standardiser) -> Option<Self> {
        /// Values that vary by less than this share are linear under any power.
        const LEAST_VARIATION: f64 = 1e-3;
        let values = &runs.values;
        let sign = scale.mean().signum();
        let has_one_sign = values.iter().all(|value| sign * value >= 0.0);
        if !has_one_sign || limits.is_two_valued || scale.sd() <= LEAST_VARIATION * scale.mean().abs() {
            return None;
        }
        // Zeros have no logarithm, so the origin steps back from them, and further where the output may cross zero.
        let step = if runs.may_change_sign { 1.0 } else { 0.3 * f64::from(values.contains(&0.0)) };
        let zero = 0.0 - step * scale.mean();
        let mean_log = values.iter().map(|value| (value - zero).abs().ln()).sum::<f64>() / values.len() as f64;
        Some(Self { zero, unit: sign * mean_log.exp() })
    }

    fn log_of(&self, value: f64) -> f64 {
        ((value - self.zero) * self.unit.signum()).max(0.0).ln() - self.unit.abs().ln()
    }
}

impl Warp {
    /// 1 if the output grows no faster than the latent value towards this `side`, and 0 if it grows exponentially.
    pub fn straightness(&self, side: f64) -> f64 {
        match self.power {
            None => 1.0,
            Some((origin, power)) if side * origin.unit > 0.0 => power.min(1.0),
            Some((_, power)) => (2.0 - power).min(1.0),
        }
    }

    /// The latent value of an output's.
    pub fn forward(&self, value: f64) -> f64 {
        let Some((origin, power)) = self.power else { return self.scale.score(value) };
        let power = away_from_zero(power);
        origin.unit.signum() * self.scale.score((power * origin.log_of(value)).exp_m1() / power)
    }

    /// The latent value at which the floor (side −1) or the ceiling (side 1) begins.
    pub fn edge(&self, side: f64) -> f64 {
        let (floor, ceiling) = self.range;
        let limit = if side < 0.0 { floor } else { ceiling };
        self.forward(if self.limits.is_two_valued { floor.midpoint(ceiling) } else { limit })
    }

    /// The latent value up to which the output is at most `value`.
    pub fn threshold(&self, value: f64) -> f64 {
        match value {
            _ if value < self.range.0 => f64::NEG_INFINITY,
            _ if value >= self.range.1 => f64::INFINITY,
            _ if self.limits.is_two_valued => self.edge(1.0),
            _ => self.forward(value),
        }
    }

    /// Replaces latent values by the output's.
    pub fn undo(&self, values: &mut [f64]) {
        let (floor, ceiling) = self.range;
        if self.limits.is_two_valued {
            let edge = self.edge(1.0);
            for value in values {
                *value = if *value <= edge { floor } else { ceiling };
            }
            return;
        }
        let stretch = |values: &mut [f64], from: f64, by: f64| {
            vectorised!(for value in values.iter_mut() {
                *value = from + by * *value;
            });
        };
        match self.power {
            Some((origin, power)) => {
                stretch(values, self.scale.mean(), origin.unit.signum() * self.scale.sd());
                undo_box_cox(values, power);
                stretch(values, origin.zero, origin.unit);
            }
            None => stretch(values, self.scale.mean(), self.scale.sd()),
        }
        vectorised!(for value in values.iter_mut() {
            *value = value.max(floor).min(ceiling);
        });
    }
}
