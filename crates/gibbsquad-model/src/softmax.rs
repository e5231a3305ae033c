//! The likelihood for three classes or more.

use crate::design::{Design, LogProduct, logit};
use crate::{Likelihood, ModelError};

/// Turns logits into probabilities in place, without overflow.
pub fn softmax(logits: &mut [f64]) {
    let (_, sum) = exponentiate(logits);
    logits.iter_mut().for_each(|value| *value /= sum);
}

/// Replaces each logit by exp(logit − largest). Returns the largest logit and the sum.
fn exponentiate(logits: &mut [f64]) -> (f64, f64) {
    let largest = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logits.iter_mut().for_each(|value| *value = libm::exp(*value - largest));
    (largest, logits.iter().sum())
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
    pub fn new(features: &[f64], labels: &[usize], classes: usize, coding: Coding) -> Result<Self, ModelError> {
        if classes < 2 || labels.iter().any(|&label| label >= classes) {
            return Err(ModelError::Settings(format!(
                "labels must be below the number of classes ({classes}, at least 2)"
            )));
        }
        Ok(Self { design: Design::new(features, labels.len())?, labels: labels.to_vec(), classes, coding })
    }

    /// The classes' coefficient vectors, one after another.
    pub fn class_coefficients(&self, parameters: &[f64]) -> Vec<f64> {
        if self.coding == Coding::PerClass {
            return parameters.to_vec();
        }
        let width = self.design.width();
        let mut coefficients = vec![0.0; self.classes * width];
        for (contrast, class, weight) in self.helmert() {
            for column in 0..width {
                coefficients[class * width + column] += weight * parameters[contrast * width + column];
            }
        }
        coefficients
    }

    /// Row by row, how much of each block of parameters (column) is in each class's coefficients (row).
    pub fn coding_matrix(&self) -> Vec<f64> {
        let blocks = self.dim() / self.design.width();
        let mut matrix = vec![0.0; self.classes * blocks];
        match self.coding {
            Coding::PerClass => matrix.iter_mut().step_by(blocks + 1).for_each(|slot| *slot = 1.0),
            Coding::Contrasts => {
                self.helmert().for_each(|(block, class, weight)| matrix[class * blocks + block] = weight)
            }
        }
        matrix
    }

    /// Fills `probabilities`, one per class, for one row of features and per-class coefficients.
    pub fn probabilities(class_coefficients: &[f64], features: &[f64], probabilities: &mut [f64]) {
        for (slot, coefficients) in probabilities.iter_mut().zip(class_coefficients.chunks_exact(features.len() + 1)) {
            *slot = logit(coefficients, features);
        }
        softmax(probabilities);
    }

    /// The non-zero entries of the contrasts: number j compares class j + 1 with the mean of those before it.
    fn helmert(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (1..self.classes).flat_map(|last| {
            let unit = 1.0 / ((last * (last + 1)) as f64).sqrt();
            (0..=last).map(move |class| (last - 1, class, if class == last { last as f64 * unit } else { -unit }))
        })
    }

    fn fill_gradient(&self, residuals: &[f64], gradient: &mut [f64]) {
        let width = self.design.width();
        let mut per_class = vec![0.0; self.classes * width];
        for (residuals, slots) in residuals.chunks_exact(self.labels.len()).zip(per_class.chunks_exact_mut(width)) {
            self.design.pull_back(residuals, slots);
        }
        if self.coding == Coding::PerClass {
            return gradient.copy_from_slice(&per_class);
        }
        gradient.fill(0.0);
        for (contrast, class, weight) in self.helmert() {
            for column in 0..width {
                gradient[contrast * width + column] += weight * per_class[class * width + column];
            }
        }
    }
}

impl Likelihood for Softmax {
    fn dim(&self) -> usize {
        self.design.width() * (self.classes - usize::from(self.coding == Coding::Contrasts))
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn log_likelihood(&self, parameters: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let rows = self.labels.len();
        let coefficients = self.class_coefficients(parameters);
        let mut logits = vec![0.0; self.classes * rows];
        for (coefficients, logits) in coefficients.chunks_exact(self.design.width()).zip(logits.chunks_exact_mut(rows))
        {
            self.design.add_logits(coefficients, logits);
        }
        let (mut linear, mut normaliser) = (0.0, LogProduct::new());
        let mut shares = vec![0.0; self.classes];
        for (row, &label) in self.labels.iter().enumerate() {
            shares.iter_mut().enumerate().for_each(|(class, share)| *share = logits[class * rows + row]);
            let (largest, sum) = exponentiate(&mut shares);
            linear += logits[label * rows + row] - largest;
            normaliser.include(sum);
            for (class, share) in shares.iter().enumerate() {
                logits[class * rows + row] = f64::from(class == label) - share / sum;
            }
        }
        if let Some(gradient) = gradient {
            self.fill_gradient(&logits, gradient);
        }
        linear - normaliser.total()
    }
}
