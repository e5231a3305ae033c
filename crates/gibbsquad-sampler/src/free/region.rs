//! Where a free node may be.

use gibbsquad_core::{Points, extent};
use gibbsquad_model::{LogDensity, Support};

pub enum Region<'a> {
    /// Where a density is positive, within the support that it declares.
    Density(&'a dyn LogDensity, Support),
    /// Within the lowest and the highest value of each column.
    Ranges(Vec<(f64, f64)>),
}

impl<'a> Region<'a> {
    pub fn new(density: Option<&'a dyn LogDensity>, points: &Points) -> Self {
        match density {
            Some(density) => Self::Density(density, density.support()),
            None => Self::Ranges((0..points.dim()).map(|k| extent(&points.column(k))).collect()),
        }
    }

    /// The part that is known in advance, and can be mapped onto all of ℝᵈ.
    pub fn declared(&self) -> &Support {
        match self {
            Self::Density(_, support) => support,
            Self::Ranges(_) => &Support::Everywhere,
        }
    }

    pub fn contains(&self, point: &[f64]) -> bool {
        // The margin lets a node sit on an extreme draw despite rounding; `trimmed` removes it.
        let is_within = |(x, &(low, high)): (&f64, &(f64, f64))| {
            low == high || (x - x.clamp(low, high)).abs() <= 1e-4 * (high - low)
        };
        match self {
            Self::Density(density, support) => support.contains(point) && density.is_positive(point),
            Self::Ranges(ranges) => point.iter().zip(ranges).all(is_within),
        }
    }

    pub fn trimmed(&self, mut point: Vec<f64>) -> Vec<f64> {
        if let Self::Ranges(ranges) = self {
            for (x, &(low, high)) in point.iter_mut().zip(ranges) {
                *x = x.clamp(low, high);
            }
        }
        point
    }
}
