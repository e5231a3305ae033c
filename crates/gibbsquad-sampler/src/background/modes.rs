//! Climbing to a density's mode, and the Gaussian that fits it (Laplace's approximation).

use gibbsquad_core::linalg::{Eigen, Mat, dot};
use gibbsquad_core::{Error, Monitor, Uncounted, median};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::LogDensity;
use rayon::prelude::*;

use crate::{Stream, fill_normal, maximise};

/// For one climb. L-BFGS stops sooner once nothing is gained.
const EVALUATIONS: usize = 300;
/// Beyond this many coordinates of a log-concave density, all get the typical width of a few. NUTS learns the rest.
const MOST_WIDTHS: usize = Whitening::MAX_DENSE;

/// A density in whitened coordinates.
pub struct Whitened<'a> {
    /// The density.
    pub target: &'a dyn LogDensity,
    /// The coordinates.
    pub frame: &'a Whitening,
}

impl LogDensity for Whitened<'_> {
    fn dim(&self) -> usize {
        self.target.dim()
    }

    fn log_density_and_gradient(&self, whitened: &[f64], gradient: &mut [f64]) -> f64 {
        let log_density = self.target.log_density_and_gradient(&self.frame.colour(whitened), gradient);
        gradient.copy_from_slice(&self.frame.whiten_gradient(gradient));
        log_density
    }

    fn log_density(&self, whitened: &[f64]) -> f64 {
        self.target.log_density(&self.frame.colour(whitened))
    }
}

/// A local maximum of a density.
#[derive(Debug, Clone)]
pub struct Mode {
    /// Where it is.
    pub point: Vec<f64>,
    /// The log density there.
    pub log_density: f64,
    /// Makes the density round near the mode.
    pub frame: Whitening,
    /// Laplace's estimate of the log of the mass around it.
    pub log_mass: f64,
}

impl Mode {
    /// Climbs from `start`, which must have a finite log density.
    ///
    /// # Errors
    ///
    /// If the density does not fall off in some direction, or `monitor` cancels.
    pub fn climb(target: &dyn LogDensity, start: &[f64], monitor: &dyn Monitor) -> Result<Self, Error> {
        let mut point = start.to_vec();
        maximise(target, &mut point, EVALUATIONS, &Uncounted(monitor))?;
        let mut mode = Self::at(target, point)?;
        // Each fit rescales the problem, which lets the next climb finish what bad scaling stopped.
        for _ in 0..8 {
            let (point, log_density) = mode.climb_in_frame(target, vec![0.0; start.len()], monitor)?;
            if log_density < mode.log_density + 1e-3 {
                break;
            }
            mode = Self::at(target, point)?;
        }
        Ok(mode)
    }

    /// The log density that its Gaussian gives a point.
    pub(super) fn log_gaussian(&self, point: &[f64]) -> f64 {
        let whitened = self.frame.whiten(point);
        self.log_density - 0.5 * dot(&whitened, &whitened)
    }

    /// Compares the gradient with finite differences at a few points around the mode.
    ///
    /// A wrong gradient would otherwise show only as NUTS chains that crawl. Kinks and noise spoil a probe now and
    /// then, so most of them must fail.
    pub(crate) fn check_gradient(&self, target: &dyn LogDensity, rng: &mut Stream) -> Result<(), Error> {
        const STEP: f64 = 0.01;
        let whitened = Whitened { target, frame: &self.frame };
        let dim = self.point.len();
        let mut is_wrong = || {
            let mut point = vec![0.0; dim];
            let mut gradient = vec![0.0; dim];
            fill_normal(rng, &mut point);
            whitened.log_density_and_gradient(&point, &mut gradient);
            let at = |factor: f64| whitened.log_density(&point.iter().map(|x| factor * x).collect::<Vec<_>>());
            let claimed = dot(&gradient, &point);
            let measured = (at(1.0 + STEP) - at(1.0 - STEP)) / (2.0 * STEP);
            (claimed - measured).abs() > 0.25 * measured.abs() + 0.01
        };
        if (0..9).filter(|_| is_wrong()).count() < 6 {
            return Ok(());
        }
        Err(Error::Settings("the gradient does not match the log density: check its sign and its terms".into()))
    }

    /// Halves a whitened point until its log density is within `drop` of the mode's.
    pub(crate) fn approach(&self, target: &dyn LogDensity, mut whitened: Vec<f64>, drop: f64) -> Vec<f64> {
        for _ in 0..60 {
            if self.log_density - target.log_density(&self.frame.colour(&whitened)) < drop {
                break;
            }
            for x in &mut whitened {
                *x *= 0.5;
            }
        }
        whitened
    }

    pub(super) fn climb_in_frame(
        &self,
        target: &dyn LogDensity,
        mut whitened: Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<f64>, f64), Error> {
        let whitened_target = Whitened { target, frame: &self.frame };
        let log_density = maximise(&whitened_target, &mut whitened, EVALUATIONS, &Uncounted(monitor))?;
        Ok((self.frame.colour(&whitened), log_density))
    }

    fn at(target: &dyn LogDensity, point: Vec<f64>) -> Result<Self, Error> {
        let log_density = target.log_density(&point);
        let step = if target.is_log_concave() && point.len() > MOST_WIDTHS { point.len() / 32 } else { 1 };
        let scales = (0..point.len()).into_par_iter().step_by(step).map(|k| width(target, &point, log_density, k));
        let scales = scales.collect::<Result<Vec<f64>, _>>()?;
        let scales = if step > 1 { vec![median(&scales); point.len()] } else { scales };
        let mut log_mass = log_density + scales.iter().map(|&scale| libm::log(scale)).sum::<f64>();
        let mut frame = Whitening::diagonal(point.clone(), scales);
        let whitened = Whitened { target, frame: &frame };
        if let Some(curvature) = curvature(&whitened).map(|curvature| no_wider_than_seen(&whitened, curvature)) {
            log_mass -= 0.5 * curvature.values.iter().map(|&value| libm::log(value)).sum::<f64>();
            frame = frame.with_covariance(curvature.apply(|value| 1.0 / value).as_ref())?;
        }
        Ok(Self { point, log_density, frame, log_mass })
    }
}

/// About how far coordinate `k` can move, on its gentler side, before the log density falls by ½.
fn width(target: &dyn LogDensity, point: &[f64], top: f64, k: usize) -> Result<f64, Error> {
    let mut moved = point.to_vec();
    let mut is_within = |step: f64| {
        [step, -step].into_iter().any(|step| {
            moved[k] = point[k] + step;
            target.log_density(&moved) > top - 0.5
        })
    };
    let mut step = 1.0;
    let grows = is_within(1.0);
    let factor = if grows { 2.0 } else { 0.5 };
    while is_within(step * factor) == grows {
        step *= factor;
        if !(1e-150..1e150).contains(&step) {
            let fault = if grows { "does not fall off along" } else { "has no width in" };
            return Err(Error::Unreliable(format!("the density {fault} parameter {}: is it proper?", k + 1)));
        }
    }
    Ok(step * factor.sqrt())
}

/// Along a curved ridge the curvature is about zero, although a straight line soon leaves it.
fn no_wider_than_seen(target: &dyn LogDensity, mut curvature: Eigen) -> Eigen {
    let top = target.log_density(&vec![0.0; target.dim()]);
    for (k, value) in curvature.values.iter_mut().enumerate().filter(|(_, value)| **value < 0.01) {
        let at = |step: f64| target.log_density(&curvature.vectors.col(k).iter().map(|x| step * x).collect::<Vec<_>>());
        // A Gaussian falls by ½ in one sd.
        while *value < 0.01 && at(value.sqrt().recip()).max(at(-value.sqrt().recip())) < top - 4.0 {
            *value *= 4.0;
        }
    }
    curvature
}

/// Minus the Hessian at the origin, from differences of the gradient, if it is clearly positive definite.
fn curvature(target: &dyn LogDensity) -> Option<Eigen> {
    const STEP: f64 = 0.05;
    let dim = target.dim();
    if dim > Whitening::MAX_DENSE {
        return None;
    }
    let column = |k: usize| {
        let [up, down] = [STEP, -STEP].map(|step| {
            let mut point = vec![0.0; dim];
            let mut gradient = vec![0.0; dim];
            point[k] = step;
            target.log_density_and_gradient(&point, &mut gradient).is_finite().then_some(gradient)
        });
        Some(down?.iter().zip(up?).map(|(down, up)| (down - up) / (2.0 * STEP)).collect())
    };
    let columns: Vec<Vec<f64>> = (0..dim).into_par_iter().map(column).collect::<Option<_>>()?;
    let eigen = Eigen::of(Mat::from_fn(dim, dim, |i, j| columns[i][j].midpoint(columns[j][i])).as_ref()).ok()?;
    // A flat top says nothing about the width.
    let is_curved = (0..dim).all(|k| columns[k][k] > 0.02);
    (is_curved && eigen.values[0] > 1e-13).then_some(eigen)
}
