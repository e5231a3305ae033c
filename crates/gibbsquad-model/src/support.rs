//! Supports, and smooth maps from all of ℝᵈ onto them.

use gibbsquad_core::Error;
use gibbsquad_core::linalg::dot;

use crate::{LogDensity, sigmoid};

/// The set on which a density is positive.
#[derive(Debug, Clone, PartialEq)]
pub enum Support {
    /// All of ℝᵈ.
    Everywhere,
    /// An open interval (lower, upper) for each coordinate. Either end may be infinite.
    Bounds(Vec<(f64, f64)>),
    /// The ball of this radius about the origin.
    Ball(f64),
}

impl Support {
    /// Checks that this is a non-empty set in `dim` dimensions.
    ///
    /// # Errors
    ///
    /// If it is not.
    pub fn validate(&self, dim: usize) -> Result<(), Error> {
        let is_interval = |&(lower, upper): &(f64, f64)| lower < upper;
        match self {
            Self::Bounds(bounds) if bounds.len() != dim => {
                Err(Error::Settings(format!("there are {} pairs of bounds for {dim} parameters", bounds.len())))
            }
            Self::Bounds(bounds) if !bounds.iter().all(is_interval) => {
                Err(Error::Settings("each lower bound must be below its upper bound".into()))
            }
            Self::Ball(radius) if !(radius.is_finite() && *radius > 0.0) => {
                Err(Error::Settings(format!("the radius must be positive and finite, not {radius}")))
            }
            _ => Ok(()),
        }
    }

    /// Whether `point` is in the set.
    pub fn contains(&self, point: &[f64]) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Bounds(bounds) => point.iter().zip(bounds).all(|(x, (lower, upper))| lower < x && x < upper),
            Self::Ball(radius) => dot(point, point) <= radius * radius,
        }
    }

    /// Maps `free`, anywhere in ℝᵈ, to `point` in the set, and returns the log of the map's Jacobian determinant.
    ///
    /// Half-lines use `exp`, intervals the sigmoid, and the ball u ↦ R·tanh(‖u‖)·u/‖u‖.
    pub fn constrain(&self, free: &[f64], point: &mut [f64]) -> f64 {
        match self {
            Self::Everywhere => {
                point.copy_from_slice(free);
                0.0
            }
            Self::Bounds(bounds) => {
                let mut log_jacobian = 0.0;
                for ((slot, &u), &bounds) in point.iter_mut().zip(free).zip(bounds) {
                    let map = IntervalMap::at(u, bounds);
                    *slot = map.value;
                    log_jacobian += libm::log(map.slope.abs());
                }
                log_jacobian
            }
            Self::Ball(radius) => {
                let map = BallMap::at(free);
                for (slot, u) in point.iter_mut().zip(free) {
                    *slot = radius * map.shrink * u;
                }
                let dim = free.len() as f64;
                dim * libm::log(*radius) + (dim - 1.0) * libm::log(map.shrink) + map.log_radial_slope
            }
        }
    }

    /// The inverse of [`constrain`](Self::constrain), for a point inside the set.
    pub fn unconstrain(&self, point: &[f64]) -> Vec<f64> {
        match self {
            Self::Everywhere => point.to_vec(),
            Self::Bounds(bounds) => {
                let free = |(&x, &(lower, upper)): (&f64, &(f64, f64))| match (lower.is_finite(), upper.is_finite()) {
                    (false, false) => x,
                    (true, false) => libm::log(x - lower),
                    (false, true) => libm::log(upper - x),
                    (true, true) => libm::log((x - lower) / (upper - x)),
                };
                point.iter().zip(bounds).map(free).collect()
            }
            Self::Ball(radius) => {
                let share = (dot(point, point).sqrt() / radius).clamp(1e-150, 1.0 - f64::EPSILON);
                point.iter().map(|x| x / radius * libm::atanh(share) / share).collect()
            }
        }
    }

    /// Turns the gradient of a log density at `constrain(free)` into that of the density of `free`, Jacobian included.
    pub fn pull_back(&self, free: &[f64], gradient: &mut [f64]) {
        match self {
            Self::Everywhere => {}
            Self::Bounds(bounds) => {
                for ((slot, &u), &bounds) in gradient.iter_mut().zip(free).zip(bounds) {
                    let map = IntervalMap::at(u, bounds);
                    *slot = *slot * map.slope + map.log_slope_derivative;
                }
            }
            Self::Ball(radius) => {
                let BallMap { shrink, shrink_slope_over_norm, .. } = BallMap::at(free);
                let jacobian = (free.len() - 1) as f64 * shrink_slope_over_norm / shrink - 2.0 * shrink;
                let radial = radius * shrink_slope_over_norm * dot(gradient, free) + jacobian;
                for (slot, u) in gradient.iter_mut().zip(free) {
                    *slot = radius * shrink * *slot + radial * u;
                }
            }
        }
    }
}

struct IntervalMap {
    value: f64,
    slope: f64,
    log_slope_derivative: f64,
}

impl IntervalMap {
    fn at(free: f64, (lower, upper): (f64, f64)) -> Self {
        let (value, slope, log_slope_derivative) = match (lower.is_finite(), upper.is_finite()) {
            (false, false) => (free, 1.0, 0.0),
            (true, false) => (lower + libm::exp(free), libm::exp(free), 1.0),
            (false, true) => (upper - libm::exp(free), -libm::exp(free), 1.0),
            (true, true) => {
                let above = sigmoid(free);
                let below = sigmoid(-free);
                (lower * below + upper * above, (upper - lower) * above * below, below - above)
            }
        };
        Self { value, slope, log_slope_derivative }
    }
}

/// With r = ‖u‖ and s(r) = tanh(r)/r: s, s′/r and log tanh′(r).
struct BallMap {
    shrink: f64,
    shrink_slope_over_norm: f64,
    log_radial_slope: f64,
}

impl BallMap {
    fn at(free: &[f64]) -> Self {
        let squared = dot(free, free);
        if squared < 1e-8 {
            // The closed forms cancel near the origin.
            return Self {
                shrink: 1.0 - squared / 3.0,
                shrink_slope_over_norm: -2.0 / 3.0,
                log_radial_slope: -squared,
            };
        }
        let norm = squared.sqrt();
        let shrink = libm::tanh(norm) / norm;
        let log_radial_slope = 2.0 * (std::f64::consts::LN_2 - norm - libm::log1p(libm::exp(-2.0 * norm)));
        Self { shrink, shrink_slope_over_norm: (libm::exp(log_radial_slope) - shrink) / squared, log_radial_slope }
    }
}

/// A density carried to all of ℝᵈ by the inverse of [`Support::constrain`].
pub struct Unconstrained<'a> {
    target: &'a dyn LogDensity,
    support: Support,
}

impl<'a> Unconstrained<'a> {
    /// Uses the support that `target` declares.
    pub fn new(target: &'a dyn LogDensity) -> Self {
        Self { target, support: target.support() }
    }
}

impl LogDensity for Unconstrained<'_> {
    fn dim(&self) -> usize {
        self.target.dim()
    }

    fn log_density_and_gradient(&self, free: &[f64], gradient: &mut [f64]) -> f64 {
        let mut point = vec![0.0; free.len()];
        let log_jacobian = self.support.constrain(free, &mut point);
        // Rounding can put the point on the boundary.
        if !self.support.contains(&point) {
            return f64::NEG_INFINITY;
        }
        let log_density = self.target.log_density_and_gradient(&point, gradient);
        self.support.pull_back(free, gradient);
        log_density + log_jacobian
    }

    fn log_density(&self, free: &[f64]) -> f64 {
        let mut point = vec![0.0; free.len()];
        let log_jacobian = self.support.constrain(free, &mut point);
        if self.support.contains(&point) { self.target.log_density(&point) + log_jacobian } else { f64::NEG_INFINITY }
    }

    /// Only where there is no change of coordinates.
    fn is_log_concave(&self) -> bool {
        self.support == Support::Everywhere && self.target.is_log_concave()
    }
}
