//! Finding a density's modes, and the Gaussian that fits each (Laplace's approximation).

use gibbsquad_core::{Uncounted, median};
use gibbsquad_kernel::Whitening;
use gibbsquad_kernel::linalg::{Eigen, Mat, dot};
use gibbsquad_model::LogDensity;
use rayon::prelude::*;

use crate::{Monitor, SamplerError, Stream, fill_normal, maximise};

/// For one climb. L-BFGS stops sooner once nothing is gained.
const EVALUATIONS: usize = 300;
/// The search for other modes starts this many climbs at each distance.
const STARTS_PER_SPREAD: usize = 6;
/// Each evaluation of the folded density costs one for each mode.
const MAX_MODES: usize = 16;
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
    pub fn climb(target: &dyn LogDensity, start: &[f64], monitor: &dyn Monitor) -> Result<Self, SamplerError> {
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

    /// The modes that matter among those that dispersed starts lead to, heaviest first. Each that is found is
    /// searched from in turn.
    pub(crate) fn search(
        self,
        target: &dyn LogDensity,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Self>, SamplerError> {
        let (mut modes, mut searched) = (vec![self], 0);
        let least = |modes: &[Self]| modes.iter().map(|mode| mode.log_mass).fold(f64::MIN, f64::max) - 12.0;
        while let Some(from) = modes.get(searched) {
            let matters = from.log_mass >= least(&modes);
            let tops = if matters { from.tops_around(target, rng, monitor)? } else { Vec::new() };
            let is_new = |modes: &[Self], top: &[f64]| modes.iter().all(|mode| mode.is_apart_from(target, top));
            let mut tries = 0;
            for top in tops {
                if tries < 2 * MAX_MODES && is_new(&modes, &top) {
                    tries += 1;
                    match Self::climb(target, &top, monitor) {
                        Ok(mode) if is_new(&modes, &mode.point) => modes.push(mode),
                        Err(SamplerError::Cancelled) => return Err(SamplerError::Cancelled),
                        // A climb that stalls far out on a plateau has found no mode.
                        Ok(_) | Err(_) => {}
                    }
                }
            }
            if modes.iter().filter(|mode| mode.log_mass >= least(&modes)).count() > MAX_MODES {
                return Err(SamplerError::Unreliable(format!(
                    "the density has more than {MAX_MODES} separate modes: remove any symmetry, such as the order of \
                     a mixture's components, or thin the draws of a sampler that suits this target"
                )));
            }
            searched += 1;
        }
        let least = least(&modes);
        modes.retain(|mode| mode.log_mass >= least);
        modes.sort_by(|a, b| b.log_mass.total_cmp(&a.log_mass));
        Ok(modes)
    }

    /// Where climbs end that start around the origin and around this mode, from the highest down.
    fn tops_around(
        &self,
        target: &dyn LogDensity,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<f64>>, SamplerError> {
        let plain = Whitening::diagonal(vec![0.0; self.point.len()], vec![1.0; self.point.len()]);
        let spreads =
            [1.0, 5.0, 25.0].map(|s| (&plain, s)).into_iter().chain([4.0, 20.0, 150.0].map(|s| (&self.frame, s)));
        let mut starts = Vec::new();
        for (frame, spread) in spreads {
            for _ in 0..STARTS_PER_SPREAD {
                let mut offset = vec![0.0; self.point.len()];
                fill_normal(rng, &mut offset);
                // Opposite pairs, so that no side of any direction is left out.
                starts
                    .extend([spread, -spread].map(|s| frame.colour(&offset.iter().map(|x| s * x).collect::<Vec<_>>())));
            }
        }
        let climb = |start: &Vec<f64>| {
            self.climb_in_frame(target, self.approach(target, self.frame.whiten(start), f64::MAX), monitor)
        };
        let mut tops = starts.par_iter().map(climb).collect::<Result<Vec<_>, _>>()?;
        tops.retain(|(_, log_density)| log_density.is_finite());
        tops.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(tops.into_iter().map(|(top, _)| top).collect())
    }

    /// Compares the gradient with finite differences at a few points around the mode.
    ///
    /// A wrong gradient would otherwise show only as NUTS chains that crawl. Kinks and noise spoil a probe now and
    /// then, so most of them must fail.
    pub(crate) fn check_gradient(&self, target: &dyn LogDensity, rng: &mut Stream) -> Result<(), SamplerError> {
        const STEP: f64 = 0.01;
        let (whitened, dim) = (Whitened { target, frame: &self.frame }, self.point.len());
        let mut is_wrong = || {
            let (mut point, mut gradient) = (vec![0.0; dim], vec![0.0; dim]);
            fill_normal(rng, &mut point);
            whitened.log_density_and_gradient(&point, &mut gradient);
            let at = |factor: f64| whitened.log_density(&point.iter().map(|x| factor * x).collect::<Vec<_>>());
            let (claimed, measured) = (dot(&gradient, &point), (at(1.0 + STEP) - at(1.0 - STEP)) / (2.0 * STEP));
            (claimed - measured).abs() > 0.25 * measured.abs() + 0.01
        };
        if (0..9).filter(|_| is_wrong()).count() < 6 {
            return Ok(());
        }
        Err(SamplerError::Settings("the gradient does not match the log density: check its sign and its terms".into()))
    }

    /// Halves a whitened point until its log density is within `drop` of the mode's.
    pub(crate) fn approach(&self, target: &dyn LogDensity, mut whitened: Vec<f64>, drop: f64) -> Vec<f64> {
        for _ in 0..60 {
            if self.log_density - target.log_density(&self.frame.colour(&whitened)) < drop {
                break;
            }
            whitened.iter_mut().for_each(|x| *x *= 0.5);
        }
        whitened
    }

    fn climb_in_frame(
        &self,
        target: &dyn LogDensity,
        mut whitened: Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<f64>, f64), SamplerError> {
        let whitened_target = Whitened { target, frame: &self.frame };
        let log_density = maximise(&whitened_target, &mut whitened, EVALUATIONS, &Uncounted(monitor))?;
        Ok((self.frame.colour(&whitened), log_density))
    }

    /// Whether a valley lies on the line between this mode and `other`.
    fn is_apart_from(&self, target: &dyn LogDensity, other: &[f64]) -> bool {
        let floor = self.log_density.min(target.log_density(other)) - 0.5;
        [0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98].into_iter().any(|share| {
            let between: Vec<f64> = self.point.iter().zip(other).map(|(a, b)| a + share * (b - a)).collect();
            target.log_density(&between).partial_cmp(&floor).is_none_or(std::cmp::Ordering::is_lt)
        })
    }

    fn at(target: &dyn LogDensity, point: Vec<f64>) -> Result<Self, SamplerError> {
        let log_density = target.log_density(&point);
        let step = if target.is_log_concave() && point.len() > MOST_WIDTHS { point.len() / 32 } else { 1 };
        let scales = (0..point.len()).into_par_iter().step_by(step).map(|k| width(target, &point, log_density, k));
        let scales = scales.collect::<Result<Vec<f64>, _>>()?;
        let scales = if step > 1 { vec![median(&scales); point.len()] } else { scales };
        let mut log_mass = log_density + scales.iter().map(|&scale| libm::log(scale)).sum::<f64>();
        let mut frame = Whitening::diagonal(point.clone(), scales);
        if let Some(curvature) = curvature(&Whitened { target, frame: &frame }) {
            log_mass -= 0.5 * curvature.values.iter().map(|&value| libm::log(value)).sum::<f64>();
            frame = frame.with_covariance(curvature.apply(|value| 1.0 / value).as_ref())?;
        }
        Ok(Self { point, log_density, frame, log_mass })
    }
}

/// About how far coordinate `k` can move, on its gentler side, before the log density falls by ½.
fn width(target: &dyn LogDensity, point: &[f64], top: f64, k: usize) -> Result<f64, SamplerError> {
    let mut moved = point.to_vec();
    let mut is_within = |step: f64| {
        [step, -step].into_iter().any(|step| {
            moved[k] = point[k] + step;
            target.log_density(&moved) > top - 0.5
        })
    };
    let (mut step, grows) = (1.0, is_within(1.0));
    let factor = if grows { 2.0 } else { 0.5 };
    while is_within(step * factor) == grows {
        step *= factor;
        if !(1e-150..1e150).contains(&step) {
            let fault = if grows { "does not fall off along" } else { "has no width in" };
            return Err(SamplerError::Unreliable(format!("the density {fault} parameter {}: is it proper?", k + 1)));
        }
    }
    Ok(step * factor.sqrt())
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
            let (mut point, mut gradient) = (vec![0.0; dim], vec![0.0; dim]);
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
