//! Nodes for any differentiable log density.

use gibbsquad_kernel::Whitening;
use gibbsquad_model::LogDensity;
use gibbsquad_sampler::{Background, BackgroundSettings, FreeProblem, FreeReport, FreeSettings, stream};

use crate::nodes::{Embedded, check_count};
use crate::{DEFAULT_SEED, Error, Monitor, NodeRows, Nodes, Result};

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

/// Draws equally weighted nodes for `target`, all inside its support. The [crate's example](crate) shows it in use.
///
/// # Errors
///
/// If the settings are invalid, no trustworthy [background](Background::build) can be made, or `monitor` cancels.
pub fn sample(target: &dyn LogDensity, settings: &SampleSettings, monitor: &dyn Monitor) -> Result<Sampled> {
    check_count(settings.nodes)?;
    let names = settings.names.clone().unwrap_or_else(|| (1..=target.dim()).map(|k| format!("x{k}")).collect());
    if names.len() != target.dim() || names.iter().collect::<std::collections::HashSet<_>>().len() != names.len() {
        return Err(Error::Input(format!("{} parameters need as many different names", target.dim())));
    }
    let rng = &mut stream(settings.seed, 0);
    let background = Background::build(target, &settings.background, rng, monitor)?;
    let problem = FreeProblem {
        background: &background.sample,
        frame: &Whitening::of(&background.sample)?,
        support: &target.support(),
        is_allowed: &|point| target.log_density(point).is_finite(),
        fixed: &[],
        balance: None,
    };
    let (points, report) = problem.draw(settings.nodes, &settings.gibbs, rng, monitor)?;

    let (sample, size) = (&background.sample, background.report.size);
    let embedded = Embedded::new(sample.points().values(), sample.weights(), points.values())?;
    let order = embedded.problem(&[]).spread_order(&(size..size + points.len()).collect::<Vec<_>>(), monitor)?;
    let rows = NodeRows::free(names, points.select(order.iter().map(|row| row - size)));
    let nodes =
        Nodes { rows, quadrature: embedded.quadrature(&order, &background.batches, false), warnings: Vec::new() };
    Ok(Sampled { nodes, background, report })
}
