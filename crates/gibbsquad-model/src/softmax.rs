//! The likelihood for three classes or more.

use std::cmp::Ordering;

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::simd::{exponentiate, logarithms};
use gibbsquad_core::{Error, vectorised};

use crate::Likelihood;
use crate::design::{Design, Line, ROWS, logit};

/// Turns logits into probabilities in place, without overflow.
pub fn softmax(logits: &mut [f64]) {
    let largest = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    for value in logits.iter_mut() {
        *value = libm::exp(*value - largest);
    }
    let sum: f64 = logits.iter().sum();
    for value in logits.iter_mut() {
        *value /= sum;
    }
}

/// The same for many cases at once, whose logits are given class after class. Each case's `log_sums` gets ln Σ exp.
pub fn softmax_by_class(logits: &mut [f64], log_sums: &mut [f64]) {
    let cases = log_sums.len();
    let mut sums = vec![0.0; cases];
    let largest = log_sums;
    vectorised!({
        largest.fill(f64::MIN);
        for class in logits.chunks_exact(cases) {
            for (top, &logit) in largest.iter_mut().zip(class) {
                *top = if logit > *top { logit } else { *top };
            }
        }
        for class in logits.chunks_exact_mut(cases) {
            add_scaled(class, -1.0, largest);
        }
    });
    exponentiate(logits);
    vectorised!({
        for class in logits.chunks_exact(cases) {
            add_scaled(&mut sums, 1.0, class);
        }
        for sum in &mut sums {
            *sum = 1.0 / *sum;
        }
        for class in logits.chunks_exact_mut(cases) {
            for (odds, inverse) in class.iter_mut().zip(&sums) {
                *odds *= inverse;
            }
        }
    });
    logarithms(&mut sums);
    add_scaled(largest, -1.0, &sums);
}

/// How parameters give the classes' coefficient vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    /// One vector per class, one after another.
    PerClass,
    /// One vector per orthonormal (Helmert) contrast between classes, so one fewer than there are classes.
    ///
    /// Adding a vector to every class changes no probability. Under an uncut isotropic Gaussian prior this coding
    /// therefore gives exactly the same predictions, from fewer dimensions.
    Contrasts,
}

/// p(y = k | x, θ) ∝ exp(θₖ·[x, 1]).
#[derive(Debug, Clone)]
pub struct Softmax {
    design: Design,
    labels: Vec<usize>,
    classes: usize,
    coding: Coding,
}

impl Softmax {
    /// `features` is row-major, with one row for each label and no intercept column. Labels count from 0.
    ///
    /// # Errors
    ///
    /// If there are no rows, the lengths don't match, a feature is not finite, or a label is not below `classes`.
    pub fn new(features: &[f64], labels: &[usize], classes: usize, coding: Coding) -> Result<Self, Error> {
        if classes < 2 || labels.iter().any(|&label| label >= classes) {
            return Err(Error::Settings(format!("labels must be below the number of classes ({classes}, at least 2)")));
        }
        Ok(Self { design: Design::new(features, labels.len())?, labels: labels.to_vec(), classes, coding })
    }

    /// Counts each row so many times.
    ///
    /// # Errors
    ///
    /// Unless each row has a finite weight that is not negative.
    pub fn weighted(self, weights: &[f64]) -> Result<Self, Error> {
        Ok(Self { design: self.design.weighted(weights)?, ..self })
    }

    /// The classes' coefficient vectors, one after another.
    pub fn class_coefficients(&self, parameters: &[f64]) -> Vec<f64> {
        if self.coding == Coding::PerClass {
            return parameters.to_vec();
        }
        let width = self.design.width();
        let mut coefficients = vec![0.0; self.classes * width];
        // Each class has a share of all later contrasts.
        let mut later = vec![0.0; width];
        for class in (1..self.classes).rev() {
            let unit = helmert_unit(class);
            let contrast = &parameters[(class - 1) * width..];
            for (column, later) in later.iter_mut().enumerate() {
                coefficients[class * width + column] = class as f64 * unit * contrast[column] - *later;
                *later += unit * contrast[column];
            }
        }
        for (slot, later) in coefficients.iter_mut().zip(&later) {
            *slot = -later;
        }
        coefficients
    }

    /// Row by row, how much of each block of parameters (column) is in each class's coefficients (row).
    pub fn coding_matrix(&self) -> Vec<f64> {
        let blocks = self.dim() / self.design.width();
        // Contrast j compares class j + 1 with the mean of those before it.
        let entry = |class: usize, block: usize| match (self.coding, class.cmp(&(block + 1))) {
            (Coding::PerClass, _) => f64::from(class == block),
            (Coding::Contrasts, Ordering::Less) => -helmert_unit(block + 1),
            (Coding::Contrasts, Ordering::Equal) => class as f64 * helmert_unit(class),
            (Coding::Contrasts, Ordering::Greater) => 0.0,
        };
        (0..self.classes * blocks).map(|at| entry(at / blocks, at % blocks)).collect()
    }

    /// Fills `probabilities`, one per class, for one row of features and per-class coefficients.
    pub fn probabilities(class_coefficients: &[f64], features: &[f64], probabilities: &mut [f64]) {
        for (slot, coefficients) in probabilities.iter_mut().zip(class_coefficients.chunks_exact(features.len() + 1)) {
            *slot = logit(coefficients, features);
        }
        softmax(probabilities);
    }

    /// The gradient in the parameters, from that in the classes' coefficients.
    fn pull_back(&self, per_class: &[f64], gradient: &mut [f64]) {
        if self.coding == Coding::PerClass {
            return gradient.copy_from_slice(per_class);
        }
        let width = self.design.width();
        let mut earlier = per_class[..width].to_vec();
        for class in 1..self.classes {
            let unit = helmert_unit(class);
            let own = &per_class[class * width..];
            for (column, earlier) in earlier.iter_mut().enumerate() {
                gradient[(class - 1) * width + column] = unit * (class as f64 * own[column] - *earlier);
                *earlier += own[column];
            }
        }
    }

    /// Each row's log likelihood. Its slope in a logit is that class's indicator less its probability.
    fn link(&self, block: usize, logits: &mut [Line]) -> Line {
        let labels = || self.labels[block * ROWS..].iter().take(ROWS).enumerate();
        let mut terms = [0.0; ROWS];
        let mut log_sums = [0.0; ROWS];
        for (row, &label) in labels() {
            terms[row] = logits[label][row];
        }
        softmax_by_class(logits.as_flattened_mut(), &mut log_sums);
        vectorised!(for probability in logits.as_flattened_mut().iter_mut() {
            *probability = -*probability;
        });
        for (row, &label) in labels() {
            logits[label][row] += 1.0;
        }
        std::array::from_fn(|row| terms[row] - log_sums[row])
    }
}

/// What each earlier class has, negated, in the contrast with this one.
fn helmert_unit(class: usize) -> f64 {
    1.0 / ((class * (class + 1)) as f64).sqrt()
}

impl Likelihood for Softmax {
    fn dim(&self) -> usize {
        self.design.width() * (self.classes - usize::from(self.coding == Coding::Contrasts))
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn log_likelihood(&self, parameters: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let coefficients = self.class_coefficients(parameters);
        let mut per_class = gradient.as_ref().map(|_| vec![0.0; coefficients.len()]);
        let link = |block: usize, logits: &mut [Line]| self.link(block, logits);
        let value = self.design.log_likelihood(&coefficients, per_class.as_deref_mut(), link);
        if let Some((per_class, gradient)) = per_class.zip(gradient) {
            self.pull_back(&per_class, gradient);
        }
        value
    }
}
