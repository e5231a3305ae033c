//! Nodes for any differentiable log density.

use gibbsquad_core::Sample;
use gibbsquad_model::LogDensity;
use gibbsquad_sampler::{
    Background, BackgroundSettings, FreeNodes, FreeReport, FreeSettings, Pick, Request, Selector, stream,
};

use crate::nodes::check_count;
use crate::{DEFAULT_SEED, Monitor, Nodes, Result};

/// How to sample. Only the number of nodes needs a value.
#[derive(Debug, Clone, PartialEq)]
pub struct SampleSettings {
    /// The number of nodes.
    pub nodes: usize,
    /// The seed.
    pub seed: u64,
    /// The parameters' names. By default `x1`, `x2`, ….
    pub names: Option<Vec<String>>,
    /// The background's kind, size and start.
    pub background: BackgroundSettings,
    /// The kernel, β and steps.
    pub gibbs: FreeSettings,
}

impl SampleSettings {
    /// The defaults for this many nodes.
    pub fn new(nodes: usize) -> Self {
        Self {
            nodes,
            seed: DEFAULT_SEED,
            names: None,
            background: BackgroundSettings::default(),
            gibbs: FreeSettings::default(),
        }
    }
}

/// What [`sample`] returns.
#[derive(Debug, Clone)]
pub struct Sampled {
    /// The nodes.
    pub nodes: Nodes,
    /// The sample that they stand for, with how it was made and how accurate it is.
    pub background: Background,
    /// How the Gibbs measure was sampled.
    pub report: FreeReport,
}

/// Draws equally weighted nodes for `target`, all inside its support.
///
/// # Errors
///
/// If the settings are invalid, no trustworthy [background](Background::build) can be made, or `monitor` cancels.
pub fn sample(target: &dyn LogDensity, settings: &SampleSettings, monitor: &dyn Monitor) -> Result<Sampled> {
    sample_with(target, settings, &FreeNodes { settings: settings.gibbs, ..FreeNodes::default() }, monitor)
}

/// As [`sample`], with any `selector` in place of the one that `settings.gibbs` describes.
///
/// # Errors
///
/// As [`sample`], and if the selector fails.
pub fn sample_with(
    target: &dyn LogDensity,
    settings: &SampleSettings,
    selector: &dyn Selector,
    monitor: &dyn Monitor,
) -> Result<Sampled> {
    check_count(settings.nodes)?;
    if let Some(names) = &settings.names {
        Sample::check_names(names, target.dim())?;
    }
    let rng = &mut stream(settings.seed, 0);
    let mut background = Background::build(target, &settings.background, rng, monitor)?;
    if let Some(names) = &settings.names {
        background.sample = background.sample.with_columns(names.clone(), &[])?;
    }

    let request = Request::new(&background.sample, settings.nodes).of_density(target);
    let selection = request.ask(selector, rng, monitor)?;
    // Users never see the background, so its row numbers would mean nothing to them.
    let points: Vec<Pick> = request.points_of(&selection.picks).rows().map(|node| Pick::Point(node.to_vec())).collect();
    let mut nodes = Nodes::new(&request, &points, monitor)?;
    nodes.warnings.extend(background.report.warning());
    Ok(Sampled { nodes, background, report: selection.report })
}
