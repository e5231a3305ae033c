//! A simulator's results, by node and output.

mod join;
mod keys;
mod no_data;
mod output;
mod partial;
mod table;

use std::collections::BTreeMap;
use std::path::Path;

use gibbsquad_core::Column;
use gibbsquad_eval::Outcome;
use gibbsquad_io::{Frame, Gathered, Table};

use self::join::Join;
use self::keys::Keys;
pub use self::no_data::NoData;
use crate::wording::listed;
use crate::{Error, Monitor, NodeRows, Nodes, Result, Silent};

/// Each output's value at each node.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Runs {
    /// The outputs' names.
    pub names: Vec<String>,
    /// What each name stands for. Runs that are made by hand may leave it empty.
    pub columns: Vec<Column>,
    /// For each array that names some of its axes, those names.
    pub axis_names: BTreeMap<String, Vec<Option<String>>>,
    /// For each output, its values in node order. A value that is not finite marks a failed or missing run.
    pub values: Vec<Vec<f64>>,
    /// For each output, further values at nodes that were run again: each with its node from 0, in node order. May be
    /// empty.
    pub replicates: Vec<Vec<(usize, f64)>>,
    /// For each output, how many replicates failed at nodes that have a value. May be empty.
    pub failed_replicates: Vec<usize>,
    /// For each output, whether a gap in a finished run is known to be a failure: its row was absent, or its value
    /// infinite. May be empty.
    pub has_failures: Vec<bool>,
    /// For each output, whether it was given as true and false. May be empty.
    pub is_logical: Vec<bool>,
    /// What the user should know about how they were read.
    pub notes: Vec<String>,
}

impl From<Gathered> for Runs {
    fn from(Gathered { outputs, axis_names, notes, .. }: Gathered) -> Self {
        let names: Vec<String> = outputs.iter().map(|output| output.column.to_string()).collect();
        // A name such as `y.1` says by itself that it is an element.
        let known = |k: usize| Some(outputs[k].column.clone()).filter(|column| !column.index.is_empty());
        let columns = Column::complete(&names, known);
        let is_logical = outputs.iter().map(|output| output.is_logical).collect();
        let values = outputs.into_iter().map(|output| output.values).collect();
        Self { names, columns, axis_names, values, is_logical, notes, ..Self::default() }
    }
}

impl Runs {
    /// Named outputs, each with its values in node order.
    pub fn new(outputs: Vec<(String, Vec<f64>)>) -> Self {
        let (names, values) = outputs.into_iter().unzip();
        Self { names, values, ..Self::default() }
    }

    /// Reads one table.
    ///
    /// # Errors
    ///
    /// As [`read_all`](Self::read_all).
    pub fn read(path: &Path, nodes: &Nodes) -> Result<Self> {
        Self::read_all(&[path], nodes, &Silent)
    }

    /// Reads tables with a `.node` or `.draw` column and one column for each output. They may share out the nodes,
    /// the outputs or both, in any order. A `.replicate` column tells apart several runs of one node.
    ///
    /// # Errors
    ///
    /// If a file cannot be read; if a node is unknown, or has two values for one output; if a `.draw` or model column
    /// does not match the nodes; if a column mixes numbers with text; or if `monitor` cancels.
    pub fn read_all(paths: &[impl AsRef<Path>], nodes: &Nodes, monitor: &dyn Monitor) -> Result<Self> {
        Self::read_for(paths, nodes.rows(), monitor)
    }

    /// As [`read_all`](Self::read_all), from the nodes' table alone.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn read_for(paths: &[impl AsRef<Path>], rows: &NodeRows, monitor: &dyn Monitor) -> Result<Self> {
        let mut join = Join::new(rows);
        let mut empty = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            match Table::read_with(path, monitor) {
                Ok(table) => join.add(&table, &Keys::require(&table, rows)?)?,
                // A task that was killed leaves such a file, and its node then counts as missing.
                Err(error) if error.is_empty() && empty.len() + 1 < paths.len() => empty.push(path.display()),
                Err(error) => return Err(error.into()),
            }
        }
        let mut runs = join.finish()?;
        runs.notes.extend((!empty.is_empty()).then(|| format!("no results in {}", listed(&empty))));
        Ok(runs)
    }

    /// Joins frames as [`read_all`](Self::read_all) does files. One with no `.node` or `.draw` is in node order.
    ///
    /// # Errors
    ///
    /// As for files, and if a frame in node order has another number of rows or is seen to be in another order.
    pub fn from_frames(frames: &[Frame], nodes: &Nodes) -> Result<Self> {
        let mut join = Join::new(nodes.rows());
        for frame in frames {
            join.add(frame, &Keys::or_node_order(frame, nodes.rows())?)?;
        }
        Ok(Self { axis_names: frames.iter().flat_map(Frame::axis_names).collect(), ..join.finish()? })
    }

    /// Checks runs that anyone may have built by hand.
    pub(crate) fn check(&self, nodes: usize, allow_missing: bool) -> Result<()> {
        let is_whole = self.names.len() == self.values.len() && self.values.iter().all(|values| values.len() == nodes);
        if self.names.is_empty() || !is_whole {
            return Err(Error::Input(format!(
                "the results need an output, with one value for each of the {nodes} nodes"
            )));
        }
        match self.names.iter().zip(self.counts()).find(|&(_, count)| count == 0) {
            Some((name, _)) if !allow_missing => Err(Error::Input(format!("output {name:?} has no value at any node"))),
            _ => Ok(()),
        }
    }

    /// What each name stands for, also where that was not given.
    pub(crate) fn all_columns(&self) -> Vec<Column> {
        Column::complete(&self.names, |k| self.columns.get(k).cloned())
    }

    /// The output of this name, or else the elements of that array.
    pub(crate) fn select(&self, name: &str) -> Result<Vec<usize>> {
        crate::estimate::select(&self.names, &self.all_columns().iter().collect::<Vec<_>>(), name)
    }

    /// Whether some output has enough values for an interval.
    pub fn are_enough(&self) -> bool {
        self.counts().any(|count| gibbsquad_eval::check_nodes(count).is_ok())
    }

    /// Whether any output has a value at this node.
    pub(crate) fn has_result(&self, node: usize) -> bool {
        self.values.iter().any(|values| values[node].is_finite())
    }

    /// For each output, the number of nodes at which it has a value.
    pub(crate) fn counts(&self) -> impl Iterator<Item = usize> {
        self.values.iter().map(|values| values.iter().filter(|value| value.is_finite()).count())
    }

    /// Each output as estimators take it.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let outcome = |k: usize| Outcome {
            replicates: self.replicates.get(k).cloned().unwrap_or_default(),
            lacks_replicates: self.failed_replicates.get(k).is_some_and(|&failed| failed > 0),
            is_logical: self.is_logical.get(k) == Some(&true),
            ..Outcome::of(&self.values[k])
        };
        (0..self.values.len()).map(outcome).collect()
    }
}
