//! A node set with all that `estimate` needs.

mod files;
mod held;
mod matching;
mod rows;

use std::sync::Arc;

use gibbsquad_core::{Points, Remedy};
use gibbsquad_eval::{Outcome, Population, RunSet, Summary, Target};
use gibbsquad_sampler::{Pick, Request, spread_order, stream};

pub(crate) use self::matching::node_of;
pub use self::rows::NodeRows;
pub use self::rows::{CHAIN, DRAW, NODE, REPLICATE};
use crate::mixing::{check_burn_in, disagreement, rhats};
use crate::{DEFAULT_SEED, Error, Monitor, Result, Sample, ToSample, saved};

/// The most nodes in a set. The average's intervals take time cubic in their number.
pub const MAX_NODES: usize = 5000;

/// Checks a number of nodes.
///
/// # Errors
///
/// Unless it is from 1 to [`MAX_NODES`].
pub fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_NODES).contains(&count) {
        Ok(())
    } else {
        Err(Error::Input(format!("the number of nodes must be from 1 to {MAX_NODES}, not {count}")))
    }
}

/// Nodes, in an order in which any first part is itself well spread. Unless [steered](NodeRows::steered), they are
/// equally weighted.
#[derive(Debug, Clone, PartialEq)]
pub struct Nodes {
    pub(crate) rows: NodeRows,
    pub(crate) summary: Summary,
    /// The draws that the emulator is averaged over. A record of version 1 has none.
    pub(crate) population: Option<Arc<Population>>,
    /// Doubts about the draws, which every estimate repeats.
    pub(crate) warnings: Vec<String>,
}

impl Nodes {
    /// The request's fixed nodes, and then the `new` ones in a well-spread order.
    pub(crate) fn new(request: &Request<'_>, new: &[Pick], monitor: &dyn Monitor) -> Result<Self> {
        Self::of_picks(request, &[request.fixed, &spread_order(request, new, monitor)?].concat(), Vec::new())
    }

    /// These `picks` from the request's sample, of which some may be `steered`.
    pub(crate) fn of_picks(request: &Request<'_>, picks: &[Pick], steered: Vec<usize>) -> Result<Self> {
        let rows = NodeRows::of(request.sample, request.points_of(picks), picks.iter().map(Pick::draw).collect());
        let subset_of = rows.draws.iter().all(Option::is_some).then_some(request.sample.points().len());
        let summary = Summary::new(request.measure()?, request.space()?, &rows.points, subset_of);
        let population = Some(Population::of(request.sample).into());
        Ok(Self { rows: NodeRows { steered, ..rows }, summary, population, warnings: Vec::new() })
    }

    /// The nodes that are these `rows` of a sample, of which some may be `steered`. Both count from 0.
    ///
    /// # Errors
    ///
    /// If those are out of range.
    pub fn of_rows(sample: &Sample, rows: &[usize], steered: Vec<usize>) -> Result<Self> {
        let damaged = || Error::Input("its list of nodes is damaged".into());
        if rows.is_empty() || rows.iter().any(|&row| row >= sample.points().len()) {
            return Err(damaged());
        }
        let picks: Vec<Pick> = rows.iter().map(|&row| Pick::Draw(row)).collect();
        let mut nodes = Self::of_picks(&Request::new(sample, 0), &picks, steered)?;
        if !nodes.is_consistent() {
            return Err(damaged());
        }
        nodes.warnings.extend(disagreement(sample, &rhats(sample)));
        Ok(nodes)
    }

    /// The same nodes, holding the `draws` that they were chosen from. Those of a version 1 record need this for the
    /// emulator.
    ///
    /// # Errors
    ///
    /// If the draws are unsound, or the nodes were not chosen from them.
    pub fn with_draws(&self, draws: &impl ToSample) -> Result<Self> {
        let sample = &*draws.to_sample()?;
        check_burn_in(sample)?;
        self.rows.picks_in(sample, "the nodes")?;
        let mut nodes = Self { population: Some(Population::of(sample).into()), ..self.clone() };
        if !self.rows.stand_for(sample, &mut stream(DEFAULT_SEED, 0)) {
            nodes.warnings.push("the nodes do not stand for these draws, as if chosen under other weights".into());
        }
        Ok(nodes)
    }

    /// The first `count` nodes, which are a design in their own right.
    ///
    /// # Errors
    ///
    /// Unless that is from 1 to all of them.
    pub fn first(&self, count: usize) -> Result<Self> {
        let NodeRows { names, columns, points, long_integers, draws, chains, steered } = &self.rows;
        if !(1..=points.len()).contains(&count) {
            return Err(Error::Input(format!("cannot take the first {count} of {} nodes", points.len())));
        }
        let rows = NodeRows {
            names: names.clone(),
            columns: columns.clone(),
            points: points.select(0..count),
            long_integers: long_integers.iter().map(|(&k, digits)| (k, digits[..count].to_vec())).collect(),
            draws: draws[..count].to_vec(),
            chains: chains[..count].to_vec(),
            steered: steered.iter().copied().filter(|&node| node < count).collect(),
        };
        let population = self.population.clone();
        let warnings = self.warnings.clone();
        Ok(Self { rows, summary: self.summary.first(count), population, warnings })
    }

    /// Whether the parts fit together, so that using them cannot panic.
    pub(crate) fn is_consistent(&self) -> bool {
        let count = self.points().len();
        let has_summary = self.summary.nodes.len() == count && self.summary.is_consistent();
        let admits = |draw: &[f64]| self.rows.columns.iter().zip(draw).all(|(column, &value)| column.admits(value));
        let has_draws = self.population.as_deref().is_none_or(|it| it.is_consistent() && it.points.rows().all(admits));
        check_count(count).is_ok() && self.rows.is_consistent() && has_summary && has_draws
    }

    /// The nodes with their names and origins.
    pub fn rows(&self) -> &NodeRows {
        &self.rows
    }

    /// The nodes.
    pub fn points(&self) -> &Points {
        &self.rows.points
    }

    /// The draws that they stand for, as the emulator takes them.
    ///
    /// # Errors
    ///
    /// If they hold none, as those of a version 1 record.
    pub fn target(&self) -> Result<Target> {
        let lacking =
            || Error::Undecided("the emulator needs the draws, which this record lacks".into(), Remedy::Draws);
        let population = self.population.clone().ok_or_else(lacking)?;
        Ok(Target { population, effective_draws: self.summary.effective_draws })
    }

    /// Themselves with these `outcomes`, as estimators take them.
    pub fn run_set(&self, outcomes: Vec<Outcome>) -> RunSet {
        let NodeRows { points, columns, steered, .. } = &self.rows;
        RunSet { points: points.clone(), columns: columns.clone(), steered: steered.clone(), outcomes }
    }

    /// The record, which holds everything.
    pub fn to_json(&self) -> Vec<u8> {
        saved::write_nodes(self)
    }

    /// Reads a record.
    ///
    /// # Errors
    ///
    /// If it is damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        saved::read_nodes(json)
    }
}
