//! From a table's columns to the terms that have coefficients.

use gibbsquad_core::{Points, Standardiser};

use crate::scaling::standardiser;

/// What a category has in place of its position, if training never saw it.
pub const UNSEEN: f64 = -1.0;

/// How one feature becomes terms. A missing value is a category of its own, also in a column of numbers.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Feature {
    /// A term for each. A number has none, and one term for itself.
    pub categories: Vec<String>,
    /// A number's mean and sd in training, where known. One that is missing takes that mean.
    pub scale: Option<Standardiser>,
    /// Whether training had a missing value, which then has a last term.
    pub has_gaps: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Encoding {
    pub features: Vec<Feature>,
    pub is_standardised: bool,
}

impl Feature {
    fn terms(&self) -> usize {
        self.categories.len().max(1) + usize::from(self.has_gaps)
    }
}

impl Encoding {
    pub fn fit(rows: &Points, weights: &[f64], categories: &[Vec<String>], is_standardised: bool) -> Self {
        let feature = |k: usize| {
            let column = rows.column(k);
            let categories = categories.get(k).cloned().unwrap_or_default();
            let known: Vec<(f64, f64)> =
                column.iter().copied().zip(weights.iter().copied()).filter(|(x, _)| !x.is_nan()).collect();
            let scale = categories.is_empty().then(|| standardiser(&known));
            Feature { categories, scale, has_gaps: known.len() < column.len() }
        };
        Self { features: (0..rows.dim()).map(feature).collect(), is_standardised }
    }

    /// The number of terms, without the intercept.
    pub fn terms(&self) -> usize {
        self.features.iter().map(Feature::terms).sum()
    }

    /// Such as `mass`, `mass: missing` and `island: Dream`.
    pub fn names(&self, features: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        for (feature, name) in self.features.iter().zip(features) {
            names.extend(feature.categories.is_empty().then(|| name.clone()));
            names.extend(feature.categories.iter().map(|category| format!("{name}: {category}")));
            names.extend(feature.has_gaps.then(|| format!("{name}: missing")));
        }
        names
    }

    /// Whether each value is a finite number, the position of a category, or missing where it can be filled in.
    pub fn admits(&self, row: &[f64]) -> bool {
        let admits = |(feature, &value): (&Feature, &f64)| match feature.categories.len() {
            0 => value.is_finite() || (value.is_nan() && feature.scale.is_some()),
            count => value.is_nan() || (value.fract() == 0.0 && (UNSEEN..count as f64).contains(&value)),
        };
        row.len() == self.features.len() && self.features.iter().zip(row).all(admits)
    }

    /// A row's terms, and how many of its values are of a kind that training never saw.
    pub fn encode(&self, row: &[f64]) -> (Vec<f64>, usize) {
        let mut terms = Vec::with_capacity(row.len());
        let mut unseen = 0;
        for (feature, &value) in self.features.iter().zip(row) {
            if feature.categories.is_empty() {
                terms.push(self.number(feature, value));
            } else {
                terms.extend((0..feature.categories.len()).map(|position| f64::from(position as f64 == value)));
                unseen += usize::from(value == UNSEEN);
            }
            terms.extend(feature.has_gaps.then_some(f64::from(value.is_nan())));
            unseen += usize::from(value.is_nan() && !feature.has_gaps);
        }
        (terms, unseen)
    }

    fn number(&self, feature: &Feature, value: f64) -> f64 {
        let term = match feature.scale {
            Some(_) if value.is_nan() && self.is_standardised => 0.0,
            Some(scale) if value.is_nan() => scale.mean(),
            Some(scale) if self.is_standardised => scale.score(value),
            _ => value,
        };
        // Far beyond where every probability is 0 or 1, and still short of overflow.
        term.clamp(-1e150, 1e150)
    }

    /// One vector of coefficients, which ends in its intercept, for the features in their own units.
    pub fn in_own_units(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut own = coefficients.to_vec();
        let mut term = 0;
        for feature in &self.features {
            if let Some(scale) = feature.scale.filter(|_| self.is_standardised) {
                own[coefficients.len() - 1] += coefficients[term] * scale.score(0.0);
                own[term] = if scale.is_constant() { 0.0 } else { coefficients[term] / scale.sd() };
            }
            term += feature.terms();
        }
        own
    }
}
