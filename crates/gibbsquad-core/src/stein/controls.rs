//! The control variates at some draws, and the weights under which they have their true means.

use super::Scores;
use crate::linalg::{Eigen, Mat, MatRef, add_scaled, dot, product, second_moments};
use crate::{Error, Standardiser};

/// Each control needs so many effective draws, or fitting it adds more error than it takes away.
const DRAWS_FOR_A_CONTROL: f64 = 10.0;
/// Beyond the scores themselves, the most controls. It bounds the time.
const MOST_CONTROLS: usize = 600;
const MOST_VALUES: usize = 1 << 23;
const HIGHEST_DEGREE: usize = 4;
/// The weights must keep this share of their effective number, or the controls are too wild for the draws.
const LEAST_EFFICIENCY: f64 = 0.7;

/// As many control variates as some draws can support.
#[derive(Debug, Clone)]
pub struct Controls {
    /// A column for each: centred and orthonormal under the draws' first weights.
    functions: Mat<f64>,
    first_weights: Vec<f64>,
    /// For each draw, 1/(1 − its leverage).
    inflations: Vec<f64>,
    /// The weights nearest to those, in entropy, under which each control has the mean zero.
    pub weights: Vec<f64>,
}

/// A product of coordinates, listed in order.
type Monomial = Vec<usize>;

impl Controls {
    /// The most coordinates whose scores so many `effective` draws can use.
    pub fn most_coordinates(effective: f64) -> usize {
        ((effective / DRAWS_FOR_A_CONTROL) as usize).min(2 * MOST_CONTROLS)
    }

    /// For draws whose `weights` sum to 1, and which are worth so many `effective` ones. `None` if they are too few.
    pub fn new(scores: &Scores, weights: &[f64], effective: f64) -> Option<Self> {
        let dim = scores.gradients.dim();
        let effective = effective.min(1.0 / dot(weights, weights));
        let most = (MOST_VALUES / weights.len()).min(MOST_CONTROLS).max(dim).min(Self::most_coordinates(effective));
        let families = families(dim, most);
        let values = values(scores, weights, families.last()?);
        families
            .iter()
            .rev()
            .find_map(|family| Self::of(values.subcols(0, family.len()), weights, effective).ok().flatten())
    }

    fn of(values: MatRef<'_, f64>, weights: &[f64], effective: f64) -> Result<Option<Self>, Error> {
        let (draws, count) = values.shape();
        let scales: Vec<Standardiser> =
            (0..count).map(|k| Standardiser::of((0..draws).map(|row| (values[(row, k)], weights[row])))).collect();
        let centred = Mat::from_fn(draws, count, |row, k| scales[k].score(values[(row, k)]));
        let Eigen { values: variances, vectors } = Eigen::of(second_moments(&centred, weights).as_ref())?;
        let kept: Vec<usize> = (0..count).filter(|&k| variances[k] > 1e-10).collect();
        let rotation = Mat::from_fn(count, kept.len(), |k, j| vectors[(k, kept[j])] / variances[kept[j]].sqrt());
        let functions = product(centred.as_ref(), rotation.as_ref());
        let zeros: Vec<f64> = scales.iter().map(|scale| scale.score(0.0)).collect();
        let targets: Vec<f64> = (0..kept.len()).map(|j| dot(rotation.col_as_slice(j), &zeros)).collect();

        let is_efficient = |tilted: &Vec<f64>| dot(weights, weights) >= LEAST_EFFICIENCY * dot(tilted, tilted);
        let Some(tilted) = tilt(&functions, &targets, weights)?.filter(is_efficient) else { return Ok(None) };
        let leverage = |row: usize| weights[row] * (1.0 + functions.row(row).iter().map(|q| q * q).sum::<f64>());
        // A draw's neighbours in its chain fit it too.
        let shared = 1.0 - kept.len() as f64 * (1.0 / effective - dot(weights, weights));
        let inflations = (0..draws).map(|row| 1.0 / (shared * (1.0 - leverage(row)).max(0.02))).collect();
        Ok(Some(Self { functions, first_weights: weights.to_vec(), inflations, weights: tilted }))
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.functions.ncols()
    }

    /// What the controls leave of a function's `values` at the draws, each as if that draw had had no part in the fit.
    pub fn residuals(&self, values: &[f64]) -> Vec<f64> {
        let mean = dot(values, &self.first_weights);
        let mut residuals: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let weighted: Vec<f64> = residuals.iter().zip(&self.first_weights).map(|(value, w)| value * w).collect();
        crate::vectorised!(for k in 0..self.count() {
            let function = self.functions.col_as_slice(k);
            add_scaled(&mut residuals, -dot(function, &weighted), function);
        });
        residuals.iter().zip(&self.inflations).map(|(residual, inflation)| residual * inflation).collect()
    }
}

/// Ever larger sets of at most `most` monomials, each of which begins with the one before: for each degree the pure
/// powers, and then all.
fn families(dim: usize, most: usize) -> Vec<Vec<Monomial>> {
    let mut families = Vec::new();
    let mut all = Vec::new();
    let mut highest = vec![Monomial::new()];
    for degree in 1..=HIGHEST_DEGREE {
        let raised = |lower: &Monomial| {
            let lower = lower.clone();
            (lower.last().copied().unwrap_or(0)..dim).map(move |k| [&lower[..], &[k]].concat())
        };
        highest = highest.iter().flat_map(raised).take(most + dim + 1).collect();
        let mixed = highest.iter().filter(|monomial| monomial[0] != monomial[degree - 1]).cloned().collect();
        for part in [(0..dim).map(|k| vec![k; degree]).collect::<Vec<_>>(), mixed] {
            if all.len() + part.len() > most {
                return families;
            }
            all.extend(part.iter().cloned());
            families.extend((!part.is_empty()).then(|| all.clone()));
        }
    }
    families
}

/// ΔP + ∇P·g at each draw for each monomial P, in standardised coordinates z.
fn values(scores: &Scores, weights: &[f64], monomials: &[Monomial]) -> Mat<f64> {
    let scale = |k: usize| Standardiser::weighted(&scores.coordinates.column(k), weights);
    let scales: Vec<Standardiser> = (0..scores.coordinates.dim()).map(scale).collect();
    let standard = scores.coordinates.map(|x| x.iter().zip(&scales).map(|(&x, scale)| scale.score(x)).collect());
    Mat::from_fn(weights.len(), monomials.len(), |row, column| {
        let z = standard.row(row);
        let g = scores.gradients.row(row);
        let factors = &monomials[column];
        let without = |a: usize, b: usize| {
            factors.iter().enumerate().filter(|&(at, _)| at != a && at != b).map(|(_, &k)| z[k]).product::<f64>()
        };
        let mut sum = 0.0;
        for (a, &k) in factors.iter().enumerate() {
            sum += without(a, a) * g[k] * scales[k].sd();
            sum += (0..factors.len()).filter(|&b| b != a && factors[b] == k).map(|b| without(a, b)).sum::<f64>();
        }
        sum
    })
}

/// The weights wᵢ·exp(λ·qᵢ) under which the `functions` q have the means `targets`, if there are any.
///
/// λ maximises λ·targets − ln Σ wᵢ·exp(λ·qᵢ), whose curvature at zero is the identity.
fn tilt(functions: &Mat<f64>, targets: &[f64], weights: &[f64]) -> Result<Option<Vec<f64>>, Error> {
    let mut tilted = Vec::new();
    let mut misses = vec![0.0; targets.len()];
    let mut objective = |slopes: &[f64], gradient: &mut [f64]| {
        let exponents = product(functions.as_ref(), MatRef::from_column_major_slice(slopes, slopes.len(), 1));
        tilted = exponents.col_as_slice(0).iter().zip(weights).map(|(x, w)| w * libm::exp(x.max(-30.0))).collect();
        let total: f64 = tilted.iter().sum();
        for weight in &mut tilted {
            *weight /= total;
        }
        for (k, slot) in gradient.iter_mut().enumerate() {
            *slot = targets[k] - dot(functions.col_as_slice(k), &tilted);
        }
        dot(slopes, targets) - libm::log(total)
    };
    let mut slopes = vec![0.0; targets.len()];
    crate::lbfgs::maximise(&mut objective, &mut slopes, 100, &crate::Silent)?;
    objective(&slopes, &mut misses);
    Ok((dot(&misses, &misses) < 1e-8).then_some(tilted))
}
