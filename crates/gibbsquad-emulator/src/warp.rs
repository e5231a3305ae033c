//! The map between an output and the latent scale on which the process lives.

use gibbsquad_core::{Standardiser, extent};

use crate::simd::{box_cox_of_logs, logarithms, undo_box_cox, vectorised};
use crate::{Bounds, Limits, Observations};

/// Predictions stop this far past the runs: in their ranges, or in logarithms if the output has a power.
const FARTHEST: f64 = 3.0;

/// Values that vary by less than this share are linear under any power.
const LEAST_VARIATION: f64 = 1e-3;

/// A run on an origin has no logarithm, so the origin steps back by this share of its distance from the mean.
const STEP_BACK: f64 = 0.3;

/// What an output's power is taken of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Base {
    /// Its distance from zero, if it has one sign.
    Magnitude,
    /// Its odds between two bounds, which the power 0 turns into logits.
    Odds,
}

/// The warps that some runs allow: one for each power if they have a [`Base`], else only standardising.
pub(crate) struct Warps {
    limits: Limits,
    origin: Option<Origin>,
    /// With an origin, the logarithm of each run's base. Otherwise its standard score.
    logs: Vec<f64>,
    scale: Standardiser,
    range: (f64, f64),
    uncensored: Uncensored,
}

/// Sums over the runs that lie on no limit.
#[derive(Default)]
struct Uncensored {
    count: f64,
    logs: f64,
    /// Of the logarithm of the slope of each of those in the output.
    log_slopes: f64,
}

#[derive(Debug, Clone, Copy)]
enum Origin {
    /// A value is `zero + unit·u` for a positive u, whose logarithms average 0.
    Magnitude { zero: f64, unit: f64 },
    /// It is `(lower + upper·u)/(1 + u)`.
    Odds(Bounds),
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

/// Some runs under one warp.
pub(crate) struct Warped {
    pub warp: Warp,
    pub values: Vec<f64>,
    /// The number of runs on no limit, and the logarithm of the warp's Jacobian at them.
    pub uncensored: f64,
    pub log_jacobian: f64,
}

impl Base {
    /// The two bounds between which some runs would have odds: those that are known, or else those of a share. The
    /// runs must reach into the upper half, as odds are otherwise no more than a power.
    pub fn odds_between(runs: &Observations) -> Option<Bounds> {
        let (least, most) = extent(runs.values());
        let bounds = if runs.bounds.width().is_finite() { runs.bounds } else { Bounds::UNIT };
        let are_within = bounds.lower <= least && most <= bounds.upper;
        let are_spread = most >= bounds.lower.midpoint(bounds.upper) && most - least > LEAST_VARIATION * bounds.width();
        (are_within && are_spread).then_some(bounds)
    }
}

impl Warps {
    pub fn new(runs: &Observations, limits: Limits, base: Base) -> Self {
        let scale = runs.scale();
        let origin = Origin::of(runs, &scale, base).filter(|_| !limits.is_two_valued);
        let mut logs = runs.values.clone();
        let mut uncensored = Uncensored::default();
        match origin {
            Some(origin) => origin.to_logs(&mut logs),
            None => logs = scale.scores(logs),
        }
        for (&value, log) in runs.values.iter().zip(&logs) {
            if runs.has_replicates() || limits.side_of(value).is_none() {
                uncensored.count += 1.0;
                uncensored.logs += log;
                uncensored.log_slopes += origin.map_or(0.0, |origin| origin.log_slope(value, *log));
            }
        }

        let (least, most) = extent(&logs);
        let ends = match origin {
            Some(Origin::Magnitude { zero, unit }) => {
                let farthest_log = most + (most - least).min(FARTHEST) + 0.1;
                [zero, zero + unit * farthest_log.exp()]
            }
            Some(Origin::Odds(Bounds { lower, upper })) => [lower, upper],
            None => [scale.value(least - FARTHEST * (most - least)), scale.value(most + FARTHEST * (most - least))],
        };
        let lowest = limits.floor.unwrap_or(ends[0].min(ends[1]).max(f64::MIN));
        let highest = limits.ceiling.unwrap_or(ends[0].max(ends[1]).min(f64::MAX));
        let range = (runs.bounds.clamp(lowest), runs.bounds.clamp(highest));
        Self { limits, origin, logs, scale, range, uncensored }
    }

    pub fn has_power(&self) -> bool {
        self.origin.is_some()
    }

    pub fn under(&self, power: f64) -> Warped {
        let mut values = self.logs.clone();
        let mut warp = Warp { power: None, scale: self.scale, range: self.range, limits: self.limits };
        let Uncensored { count, logs, log_slopes } = self.uncensored;
        let mut log_jacobian = 0.0;
        if let Some(origin) = self.origin {
            box_cox_of_logs(&mut values, power);
            warp.power = Some((origin, power));
            warp.scale = Standardiser::uniform(&values);
            for value in &mut values {
                *value = origin.sign() * warp.scale.score(*value);
            }
            log_jacobian = power * logs + log_slopes - (count - 1.0) * warp.scale.sd().ln();
        }
        Warped { warp, values, uncensored: count, log_jacobian }
    }
}

impl Origin {
    fn of(runs: &Observations, scale: &Standardiser, base: Base) -> Option<Self> {
        let values = &runs.values;
        let stepped_back = |end: f64| end + STEP_BACK * f64::from(values.contains(&end)) * (end - scale.mean());
        if let (Base::Odds, Some(Bounds { lower, upper })) = (base, Base::odds_between(runs)) {
            let between = Bounds { lower: stepped_back(lower), upper: stepped_back(upper) };
            return (!scale.is_constant()).then_some(Self::Odds(between));
        }
        let sign = scale.mean().signum();
        let has_one_sign = values.iter().all(|value| sign * value >= 0.0);
        if !has_one_sign || scale.sd() <= LEAST_VARIATION * scale.mean().abs() {
            return None;
        }
        let zero = stepped_back(0.0);
        let mean_log = values.iter().map(|value| (value - zero).abs().ln()).sum::<f64>() / values.len() as f64;
        Some(Self::Magnitude { zero, unit: sign * mean_log.exp() })
    }

    /// −1 if u falls as the output rises.
    fn sign(self) -> f64 {
        match self {
            Self::Magnitude { unit, .. } => unit.signum(),
            Self::Odds(_) => 1.0,
        }
    }

    /// Replaces each value by ln u.
    fn to_logs(self, values: &mut [f64]) {
        vectorised!(for value in values.iter_mut() {
            let base = match self {
                Self::Magnitude { zero, unit } => (*value - zero) / unit,
                Self::Odds(Bounds { lower, upper }) => (*value - lower) / (upper - *value).max(0.0),
            };
            *value = base.clamp(1e-300, 1e300);
        });
        logarithms(values);
    }

    /// Replaces each u by the output's value.
    fn to_values(self, bases: &mut [f64]) {
        vectorised!(for base in bases.iter_mut() {
            *base = match self {
                Self::Magnitude { zero, unit } => zero + unit * *base,
                Self::Odds(Bounds { lower, upper }) => lower + (upper - lower) * (*base / (1.0 + *base)),
            };
        });
    }

    /// ln |d ln u/dy| at a `value` with this `log` of u.
    fn log_slope(self, value: f64, log: f64) -> f64 {
        match self {
            Self::Magnitude { unit, .. } => -log - unit.abs().ln(),
            Self::Odds(Bounds { lower, upper }) => (1.0 / (value - lower) + 1.0 / (upper - value)).ln(),
        }
    }
}

impl Warp {
    /// 1 if the output grows no faster than the latent value towards this `side`, and 0 if it grows exponentially.
    pub fn straightness(&self, side: f64) -> f64 {
        match self.power {
            None | Some((Origin::Odds(_), _)) => 1.0,
            Some((origin, power)) if side * origin.sign() > 0.0 => power.min(1.0),
            Some((_, power)) => (2.0 - power).min(1.0),
        }
    }

    /// The latent values of the output's.
    pub fn forward(&self, mut values: Vec<f64>) -> Vec<f64> {
        let Some((origin, power)) = self.power else { return self.scale.scores(values) };
        origin.to_logs(&mut values);
        box_cox_of_logs(&mut values, power);
        let mut scores = self.scale.scores(values);
        if origin.sign() < 0.0 {
            stretch(&mut scores, 0.0, -1.0);
        }
        scores
    }

    /// The latent values at which the floor and the ceiling begin.
    pub fn edges(&self) -> Vec<f64> {
        let (floor, ceiling) = self.range;
        self.forward(if self.limits.is_two_valued { vec![floor.midpoint(ceiling); 2] } else { vec![floor, ceiling] })
    }

    /// Replaces latent values by the output's.
    pub fn undo(&self, values: &mut [f64]) {
        let (floor, ceiling) = self.range;
        if self.limits.is_two_valued {
            let edge = self.edges()[0];
            for value in values {
                *value = if *value <= edge { floor } else { ceiling };
            }
            return;
        }
        match self.power {
            Some((origin, power)) => {
                stretch(values, self.scale.mean(), origin.sign() * self.scale.sd());
                undo_box_cox(values, power);
                origin.to_values(values);
            }
            None => stretch(values, self.scale.mean(), self.scale.sd()),
        }
        vectorised!(for value in values.iter_mut() {
            *value = value.max(floor).min(ceiling);
        });
    }
}

fn stretch(values: &mut [f64], from: f64, by: f64) {
    vectorised!(for value in values.iter_mut() {
        *value = from + by * *value;
    });
}
