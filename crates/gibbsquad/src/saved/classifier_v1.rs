//! A classifier's model file, in format version 1.

use gibbsquad_core::Standardiser;
use gibbsquad_sampler::{BackgroundKind, BackgroundReport};
use serde::{Deserialize, Serialize};

use crate::{Classifier, Method};

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    label: String,
    classes: Vec<String>,
    features: Vec<String>,
    scaling: Option<Vec<Scale>>,
    method: String,
    prior_sd: f64,
    radius: Option<f64>,
    acceptance_rate: f64,
    background: Background,
    nodes: Vec<Vec<f64>>,
    check: Vec<Vec<f64>>,
}

/// The mean and the sd are in this unit.
#[derive(Serialize, Deserialize)]
struct Scale {
    unit: f64,
    mean: f64,
    sd: f64,
}

#[derive(Serialize, Deserialize)]
struct Background {
    kind: String,
    size: usize,
    effective_draws: f64,
    efficiency: Option<f64>,
    rhat: Option<f64>,
    divergences: usize,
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
        let BackgroundReport { kind, size, effective_draws, efficiency, rhat, divergences } = classifier.background;
        let scale = |standardiser: &Standardiser| {
            let [unit, mean, sd] = standardiser.parts();
            Scale { unit, mean, sd }
        };
        Self {
            label: classifier.label,
            classes: classifier.classes,
            features: classifier.features,
            scaling: classifier.scaling.map(|scaling| scaling.iter().map(scale).collect()),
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
            },
            nodes: classifier.nodes.into(),
            check: classifier.check.into(),
        }
    }
}

impl Model {
    /// `None` if a name in it is unknown, or a table is ragged.
    pub fn restore(self) -> Option<Classifier> {
        let Background { kind, size, effective_draws, efficiency, rhat, divergences } = self.background;
        let kind = named(&KINDS, &kind)?;
        let standardiser = |Scale { unit, mean, sd }| Standardiser::from_parts([unit, mean, sd]);
        Some(Classifier {
            label: self.label,
            classes: self.classes,
            features: self.features,
            scaling: self.scaling.map(|scaling| scaling.into_iter().map(standardiser).collect()),
            method: named(&METHODS, &self.method)?,
            prior_sd: self.prior_sd,
            radius: self.radius,
            acceptance_rate: self.acceptance_rate,
            background: BackgroundReport { kind, size, effective_draws, efficiency, rhat, divergences },
            nodes: self.nodes.try_into().ok()?,
            check: self.check.try_into().ok()?,
        })
    }
}
