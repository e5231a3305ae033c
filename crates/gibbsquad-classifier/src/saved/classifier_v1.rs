//! A classifier's model file, in format version 1.

use serde::Deserialize;

use super::classifier_v2;

#[derive(Deserialize)]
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
#[derive(Deserialize)]
struct Scale {
    unit: f64,
    mean: f64,
    sd: f64,
}

#[derive(Deserialize)]
struct Background {
    kind: String,
    size: usize,
    effective_draws: f64,
    efficiency: Option<f64>,
    rhat: Option<f64>,
    divergences: usize,
}

impl From<Model> for classifier_v2::Model {
    fn from(model: Model) -> Self {
        let Background { kind, size, effective_draws, efficiency, rhat, divergences } = model.background;
        let standardised = model.scaling.is_some();
        let scales = model.scaling.unwrap_or_default();
        let feature = |(k, name): (usize, String)| classifier_v2::Feature {
            name,
            categories: Vec::new(),
            scale: scales.get(k).map(|&Scale { unit, mean, sd }| [unit, mean, sd]),
            has_gaps: false,
        };
        Self {
            label: model.label,
            classes: model.classes,
            features: model.features.into_iter().enumerate().map(feature).collect(),
            standardised,
            method: model.method,
            prior_sd: model.prior_sd,
            radius: model.radius,
            acceptance_rate: model.acceptance_rate,
            background: classifier_v2::Background {
                kind,
                size,
                effective_draws,
                efficiency,
                rhat,
                divergences,
                deepest_trees: 0,
                controls: 0,
            },
            nodes: model.nodes,
            check: model.check,
        }
    }
}
