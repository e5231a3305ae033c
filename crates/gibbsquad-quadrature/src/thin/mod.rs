//! The best n of anyone's draws.

mod learnt;
mod round;

use std::collections::BTreeSet;

use gibbsquad_core::{Column, Sample};
use gibbsquad_eval::{Gain, gain_over_random};
use gibbsquad_sampler::{FreeNodes, Selector, Subset, stream};

pub use self::learnt::{LearntRound, steer};
use self::round::Round;
use crate::mixing::{check_burn_in, disagreement, rhats};
use crate::nodes::check_count;
use crate::wording::named;
use crate::{DEFAULT_SEED, Error, Monitor, NodeRows, Nodes, Result, ToSample};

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

    /// Checks that the draws could give such nodes.
    ///
    /// # Errors
    ///
    /// If they have an unmarked burn-in or are too few, or the earlier nodes are already enough.
    pub fn check(&self, sample: &Sample) -> Result<()> {
        let wanted = self.nodes;
        let available = sample.points().len();
        let earlier = self.earlier.as_ref().map_or(0, |rows| rows.points.len());
        check_burn_in(sample)?;
        if wanted > available {
            return Err(Error::Input(format!("cannot choose {wanted} nodes from only {available} draws")));
        }
        check_count(wanted)?;
        if let Some(category) = sample.columns().iter().find(|column| self.free && column.levels.is_some()) {
            let name = category.to_string();
            return Err(Error::Input(format!("free nodes cannot lie between the levels of the category {name:?}")));
        }
        if wanted <= earlier {
            return Err(Error::Input(format!(
                "there are {earlier} nodes already: ask for a total above that, not {wanted}"
            )));
        }
        Ok(())
    }

    /// The selector of the Gibbs measure, on the draws or off them.
    fn selector(&self) -> Box<dyn Selector> {
        if self.free { Box::new(FreeNodes::default()) } else { Box::new(Subset::default()) }
    }
}

/// What [`thin`] returns.
#[derive(Debug, Clone)]
pub struct Thinned {
    /// The nodes.
    pub nodes: Nodes,
    /// The [gain over random draws](gain_over_random) of those that are equally weighted.
    pub gain: Option<Gain>,
    /// What the user should know, such as that the chains disagree or that rows repeat.
    pub notes: Vec<String>,
}

/// Chooses equally weighted nodes that stand for all the `draws`.
///
/// ```
/// use gibbsquad_quadrature::{Draws, Silent, ThinSettings, thin};
///
/// let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
/// let nodes = thin(&draws, &ThinSettings::new(10), &Silent)?.nodes;
/// assert!((nodes.points().average(|x| x[0]) - 500.0).abs() < 2.0);
/// # Ok::<(), gibbsquad_quadrature::Error>(())
/// ```
///
/// # Errors
///
/// If the draws are unsound, have an unmarked burn-in or are fewer than the nodes; if the earlier nodes are not from
/// these draws or are already enough; or if `monitor` cancels.
pub fn thin(draws: &impl ToSample, settings: &ThinSettings, monitor: &dyn Monitor) -> Result<Thinned> {
    thin_with(draws, settings, &*settings.selector(), monitor)
}

/// As [`thin`], with any `selector` in place of the one that `settings.free` picks.
///
/// # Errors
///
/// As [`thin`], and if the selector fails.
pub fn thin_with(
    draws: &impl ToSample,
    settings: &ThinSettings,
    selector: &dyn Selector,
    monitor: &dyn Monitor,
) -> Result<Thinned> {
    let sample = &*draws.to_sample()?;
    settings.check(sample)?;
    let rng = &mut stream(settings.seed, 0);
    let mut nodes = Round::new(sample, settings)?.choose(selector, rng, monitor)?;

    let gain = gain_over_random(sample, &nodes.points().select(nodes.rows.balanced()), rng);
    nodes.warnings.extend(disagreement(sample, &rhats(sample)));
    if settings.earlier.as_ref().is_some_and(|rows| !rows.stand_for(sample, rng)) {
        let misfit = "the earlier nodes do not stand for these draws, as if chosen under other weights";
        nodes.warnings.push(format!("{misfit}; new ones would do better"));
    }
    let mut notes = [&sample.remarks.notes[..], &nodes.warnings].concat();
    notes.extend(repeats(nodes.rows()));
    notes.extend(fractions(sample, nodes.rows()));
    Ok(Thinned { nodes, gain, notes })
}

fn repeats(rows: &NodeRows) -> Option<String> {
    let used = rows.draws.iter().flatten();
    let repeats = used.clone().count() - used.collect::<BTreeSet<_>>().len();
    let count = rows.points.len();
    (repeats > 0)
        .then(|| format!("rows whose weight is above 1/{count} repeat: {repeats} of the {count} nodes are copies"))
}

fn fractions(sample: &Sample, rows: &NodeRows) -> Option<String> {
    let was_whole = |k: usize| sample.points().rows().all(|draw| Column::is_whole_number(draw[k]));
    let broken = (0..rows.points.dim()).filter(|&k| !rows.has_whole_values(k) && was_whole(k));
    let names: Vec<_> = broken.map(|k| &rows.names[k]).collect();
    (!names.is_empty()).then(|| format!("{}: whole numbers in the draws, but not in the free nodes", named(names)))
}
