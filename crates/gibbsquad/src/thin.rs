//! The best n of anyone's draws.

use std::collections::BTreeSet;

use gibbsquad_core::{Column, Remedy};
use gibbsquad_eval::gain_over_random;
use gibbsquad_kernel::{Points, WeightedPoints, Whitening};
use gibbsquad_model::Support;
use gibbsquad_sampler::{FreeProblem, FreeSettings, Stream, resample, stream};
use rand::seq::SliceRandom;

use crate::draws::{batches, checked_weights, disagreement, rhats};
use crate::error::listed;
use crate::nodes::{Embedded, check_count};
use crate::{DEFAULT_SEED, Draws, Error, Monitor, NodeRows, Nodes, Result};

/// The batches whose means give the draws' own error.
const BATCHES: usize = 256;

/// The most draws that free nodes take their potential from.
const FREE_BACKGROUND: usize = 65_536;

/// How to thin.
#[derive(Debug, Clone, PartialEq)]
pub struct ThinSettings {
    /// The number of nodes, earlier ones included.
    pub nodes: usize,
    /// The seed.
    pub seed: u64,
    /// Lets nodes leave the draws. They stay within each column's range, but may break other constraints.
    pub free: bool,
    /// Nodes from the same draws, which keep their numbers.
    pub earlier: Option<NodeRows>,
}

impl ThinSettings {
    /// The defaults for this many nodes.
    pub fn new(nodes: usize) -> Self {
        Self { nodes, seed: DEFAULT_SEED, free: false, earlier: None }
    }
}

/// What [`thin`] returns.
#[derive(Debug, Clone)]
pub struct Thinned {
    /// The nodes.
    pub nodes: Nodes,
    /// Their [gain over random draws](gain_over_random).
    pub gain: Option<f64>,
    /// What the user should know, such as that the chains disagree or that rows repeat.
    pub notes: Vec<String>,
}

/// Chooses equally weighted nodes that stand for all the `draws`.
///
/// ```
/// use gibbsquad::{Draws, Silent, ThinSettings, thin};
///
/// let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
/// let nodes = thin(&draws, &ThinSettings::new(10), &Silent)?.nodes;
/// assert!((nodes.points().average(|x| x[0]) - 500.0).abs() < 2.0);
/// # Ok::<(), gibbsquad::Error>(())
/// ```
///
/// # Errors
///
/// If the draws are unsound, have an unmarked burn-in or are fewer than the nodes; if the earlier nodes are not from
/// these draws or are already enough; or if `monitor` cancels.
pub fn thin(draws: &Draws, settings: &ThinSettings, monitor: &dyn Monitor) -> Result<Thinned> {
    let weights = checked_weights(draws)?;
    let mut rows = starting_rows(draws, settings)?;
    let (rng, count, old) = (&mut stream(settings.seed, 0), draws.rows(), rows.points.len());
    let mut extra = rows.points.values().to_vec();
    if settings.free {
        extra.extend(free_nodes(draws, &weights, &extra, settings.nodes - old, rng, monitor)?.values());
    }
    let embedded = Embedded::new(&draws.values, &weights, &extra)?;
    let problem = embedded.problem(&rows.draws);
    let new = if settings.free {
        problem.spread_order(&(count + old..count + settings.nodes).collect::<Vec<_>>(), monitor)?
    } else {
        problem.choose(settings.nodes, rng, monitor)?
    };
    new.iter().for_each(|&row| rows.push(embedded.row(row), (row < count).then_some(row), draws));
    rows.columns = Column::complete(&draws.names, |k| draws.columns.get(k).cloned());
    for k in 0..draws.dim() {
        rows.columns[k].is_whole &= rows.has_whole_values(k);
    }

    let all: Vec<usize> = (count..count + old).chain(new).collect();
    let batches = batches(draws, &weights, BATCHES);
    let quadrature = embedded.quadrature(&all, &batches, rows.draws.iter().all(Option::is_some));
    let gain = gain_over_random(&draws.values, &weights, rows.points.values(), draws.dim(), rng);
    let warnings: Vec<String> = disagreement(draws, &rhats(draws, &weights)).into_iter().collect();
    let notes =
        draws.notes.iter().chain(&warnings).cloned().chain(repeats(&rows)).chain(fractions(draws, &rows)).collect();
    Ok(Thinned { nodes: Nodes { rows, quadrature, warnings }, gain, notes })
}

/// The earlier nodes, or none, once the settings are seen to fit the draws.
fn starting_rows(draws: &Draws, settings: &ThinSettings) -> Result<NodeRows> {
    let (wanted, available) = (settings.nodes, draws.rows());
    let refuse = |message: String| Err(Error::Input(message));
    if draws.unmarked_burn_in {
        return Err(Error::Undecided("this format does not mark its burn-in".into(), Remedy::BurnIn));
    }
    if wanted > available {
        return refuse(format!("cannot choose {wanted} nodes from only {available} draws"));
    }
    check_count(wanted)?;
    let Some(earlier) = &settings.earlier else {
        return Ok(NodeRows::free(draws.names.clone(), Points::new(draws.dim(), Vec::new())?));
    };
    let is_its_draw =
        |(node, draw): (&[f64], &Option<usize>)| draw.is_none_or(|row| row < available && draws.row(row) == node);
    if earlier.names != draws.names {
        let columns = listed(&earlier.names.iter().map(|name| name.escape_debug()).collect::<Vec<_>>());
        return refuse(format!("the earlier nodes were not chosen from these draws: their columns are {columns}"));
    }
    if !earlier.is_consistent() || !earlier.points.rows().zip(&earlier.draws).all(is_its_draw) {
        return refuse("the earlier nodes were not chosen from these draws".into());
    }
    if wanted <= earlier.points.len() {
        return refuse(format!(
            "there are {} nodes already: ask for a total above that, not {wanted}",
            earlier.points.len()
        ));
    }
    Ok(earlier.clone())
}

fn free_nodes(
    draws: &Draws,
    weights: &[f64],
    fixed: &[f64],
    count: usize,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Points> {
    let mut picks: Vec<(usize, f64)> = if draws.rows() > FREE_BACKGROUND {
        resample(weights, FREE_BACKGROUND, rng).into_iter().map(|row| (row, 1.0)).collect()
    } else {
        weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0).collect()
    };
    picks.shuffle(rng);
    let points = Points::from_rows(draws.dim(), picks.iter().map(|&(row, _)| draws.row(row)));
    let range =
        |k: usize| points.rows().fold((f64::MAX, f64::MIN), |(low, high), row| (low.min(row[k]), high.max(row[k])));
    let ranges: Vec<(f64, f64)> = (0..draws.dim()).map(range).collect();
    // The margin lets a node sit on an extreme draw despite rounding; the clamp below removes it.
    let is_within =
        |(x, &(low, high)): (&f64, &(f64, f64))| low == high || (x - x.clamp(low, high)).abs() <= 1e-4 * (high - low);
    let background = WeightedPoints::new(points, picks.iter().map(|&(_, weight)| weight).collect())?;
    let problem = FreeProblem {
        background: &background,
        frame: &Whitening::of(&background)?,
        support: &Support::Everywhere,
        is_allowed: &|point| point.iter().zip(&ranges).all(is_within),
        fixed,
        balance: None,
    };
    let (nodes, _) = problem.draw(count, &FreeSettings::default(), rng, monitor)?;
    Ok(nodes.map(|node| node.iter().zip(&ranges).map(|(x, &(low, high))| x.clamp(low, high)).collect()))
}

fn repeats(rows: &NodeRows) -> Option<String> {
    let used = rows.draws.iter().flatten();
    let repeats = used.clone().count() - used.collect::<BTreeSet<_>>().len();
    let count = rows.points.len();
    (repeats > 0)
        .then(|| format!("rows whose weight is above 1/{count} repeat: {repeats} of the {count} nodes are copies"))
}

fn fractions(draws: &Draws, rows: &NodeRows) -> Option<String> {
    let is_whole = |values: &[f64], k: usize| values[k..].iter().step_by(draws.dim()).all(|value| value.fract() == 0.0);
    let broken = (0..draws.dim()).filter(|&k| !is_whole(rows.points.values(), k) && is_whole(&draws.values, k));
    let names: Vec<_> = broken.map(|k| draws.names[k].escape_debug()).collect();
    (!names.is_empty()).then(|| format!("{}: whole numbers in the draws, but not in the free nodes", listed(&names)))
}
