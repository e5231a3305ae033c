//! A classifier's model file, in format version 2: that of version 1, with categories and missing values.

use gibbsquad_core::Standardiser;
use gibbsquad_sampler::{BackgroundKind, BackgroundReport};
use serde::{Deserialize, Serialize};

use crate::features::{self, Encoding};
use crate::{Classifier, Method};

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    pub label: String,
    pub classes: Vec<String>,
    pub features: Vec<Feature>,
    pub standardised: bool,
    pub method: String,
    pub prior_sd: f64,
    pub radius: Option<f64>,
    pub acceptance_rate: f64,
    pub background: Background,
    pub nodes: Vec<Vec<f64>>,
    pub check: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Feature {
    pub name: String,
    pub categories: Vec<String>,
    /// A unit, and the mean and the sd in it.
    pub scale: Option<[f64; 3]>,
    pub has_gaps: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Background {
    pub kind: String,
    pub size: usize,
    pub effective_draws: f64,
    pub efficiency: Option<f64>,
    pub rhat: Option<f64>,
    pub divergences: usize,
    pub deepest_trees: usize,
    pub controls: usize,
}

const METHODS: [(Method, &str); 3] =
    [(Method::Gibbs, "gibbs"), (Method::Paper, "paper"), (Method::Metropolis, "metropolis")];
const KINDS: [(BackgroundKind, &str); 2] = [(BackgroundKind::Nuts, "nuts"), (BackgroundKind::Rqmc, "rqmc")];

fn name_of<T: PartialEq>(names: &[(T, &str)], value: T) -> String {
    names.iter().filter(|(other, _)| *other == value).map(|(_, name)| *name).collect()
}

fn named<T: Copy>(names: &[(T, &str)], name: &str) -> Option<T> {
    names.iter().find(|(_, other)| *other == name).map(|&(value, _)| value)
}

impl From<&Classifier> for Model {
    fn from(classifier: &Classifier) -> Self {
        let classifier = classifier.clone();
        let BackgroundReport {
            kind,
            size,
            effective_draws,
            efficiency,
            rhat,
            divergences,
            deepest_trees,
            controls,
            ..
        } = classifier.background;
        let feature = |(name, features::Feature { categories, scale, has_gaps })| Feature {
            name,
            categories,
            scale: scale.as_ref().map(Standardiser::parts),
            has_gaps,
        };
        Self {
            label: classifier.label,
            classes: classifier.classes,
            features: classifier.features.into_iter().zip(classifier.encoding.features).map(feature).collect(),
            standardised: classifier.encoding.is_standardised,
            method: name_of(&METHODS, classifier.method),
            prior_sd: classifier.prior_sd,
            radius: classifier.radius,
            acceptance_rate: classifier.acceptance_rate,
            background: Background {
                kind: name_of(&KINDS, kind),
                size,
                effective_draws,
                efficiency,
                rhat,
                divergences,
                deepest_trees,
                controls,
            },
            nodes: classifier.nodes.into(),
            check: classifier.check.into(),
        }
    }
}

impl Model {
    /// `None` if a name in it is unknown, a scale is missing, or a table is ragged.
    pub fn restore(self) -> Option<Classifier> {
        let Background { kind, size, effective_draws, efficiency, rhat, divergences, deepest_trees, controls } =
            self.background;
        let kind = named(&KINDS, &kind)?;
        let feature = |Feature { name, categories, scale, has_gaps }| {
            (name, features::Feature { categories, scale: scale.map(Standardiser::from_parts), has_gaps })
        };
        let (names, features): (_, Vec<features::Feature>) = self.features.into_iter().map(feature).unzip();
        if self.standardised && features.iter().any(|feature| feature.categories.is_empty() && feature.scale.is_none())
        {
            return None;
        }
        Some(Classifier {
            label: self.label,
            classes: self.classes,
            features: names,
            encoding: Encoding { features, is_standardised: self.standardised },
            method: named(&METHODS, &self.method)?,
            prior_sd: self.prior_sd,
            radius: self.radius,
            acceptance_rate: self.acceptance_rate,
            background: BackgroundReport {
                kind,
                size,
                effective_draws,
                efficiency,
                rhat,
                divergences,
                deepest_trees,
                modes: 1,
                controls,
            },
            nodes: self.nodes.try_into().ok()?,
            check: self.check.try_into().ok()?,
        })
    }
}
