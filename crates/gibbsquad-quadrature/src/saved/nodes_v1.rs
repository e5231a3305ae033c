//! A node set's record, in format version 1.

use std::collections::HashMap;

use gibbsquad_core::{BatchLayout, Column, Label, Variable};
use gibbsquad_eval::{KernelSums, Summary};
use gibbsquad_kernel::{DrawKernel, Embedding};
use serde::{Deserialize, Serialize};

use crate::{NodeRows, Nodes};

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    rows: Rows,
    quadrature: Quadrature,
    warnings: Vec<String>,
    /// Only where they are not [`evident_columns`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    columns: Option<Vec<SavedColumn>>,
}

#[derive(Serialize, Deserialize)]
struct Rows {
    names: Vec<String>,
    points: Vec<Vec<f64>>,
    draws: Vec<Option<usize>>,
    chains: Vec<Option<i64>>,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    variable: String,
    /// For each axis, a label and its position.
    index: Vec<(String, usize)>,
    whole: bool,
}

#[derive(Serialize, Deserialize)]
struct Quadrature {
    coordinates: Coordinates,
    smooth: Part,
    marginal: Part,
    batches: Batches,
    subset_of: Option<usize>,
    effective_draws: f64,
}

/// Each node's y and then its u.
#[derive(Serialize, Deserialize)]
struct Coordinates {
    axes: usize,
    ranks: usize,
    coordinates: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Part {
    kernel: Coefficients,
    batch_sums: Vec<Vec<f32>>,
}

#[derive(Serialize, Deserialize)]
struct Coefficients {
    distance: f32,
    offset: f32,
    moments: f32,
    marginals: f32,
}

#[derive(Serialize, Deserialize)]
struct Batches {
    weights: Vec<f64>,
    per_chain: Vec<usize>,
}

impl From<&Nodes> for Record {
    fn from(nodes: &Nodes) -> Self {
        let Nodes { rows, summary, warnings, .. } = nodes.clone();
        let columns =
            (rows.columns != evident_columns(&rows)).then(|| rows.columns.iter().map(SavedColumn::of).collect());
        let axes = summary.smooth.kernel.axes;
        let quadrature = Quadrature {
            coordinates: Coordinates {
                axes,
                ranks: summary.nodes.width() - axes,
                coordinates: summary.nodes.coordinates().to_vec(),
            },
            smooth: Part::of(summary.smooth),
            marginal: Part::of(summary.marginal),
            batches: Batches { weights: summary.batches.weights, per_chain: summary.batches.per_chain },
            subset_of: summary.subset_of,
            effective_draws: summary.effective_draws,
        };
        let rows = Rows { names: rows.names, points: rows.points.into(), draws: rows.draws, chains: rows.chains };
        Self { rows, quadrature, warnings, columns }
    }
}

impl Record {
    /// `None` if a table in it is ragged.
    pub fn restore(self) -> Option<Nodes> {
        let Rows { names, points, draws, chains } = self.rows;
        let mut rows = NodeRows {
            names,
            columns: Vec::new(),
            points: points.try_into().ok()?,
            long_integers: Default::default(),
            draws,
            chains,
            steered: Vec::new(),
        };
        rows.columns = match self.columns {
            Some(columns) => columns.into_iter().map(SavedColumn::restore).collect(),
            None => evident_columns(&rows),
        };
        let Quadrature { coordinates, smooth, marginal, batches, subset_of, effective_draws } = self.quadrature;
        let Coordinates { axes, ranks, coordinates } = coordinates;
        let summary = Summary {
            nodes: Embedding::new(axes.checked_add(ranks)?, coordinates).ok()?,
            smooth: smooth.restore(axes),
            marginal: marginal.restore(axes),
            batches: BatchLayout { weights: batches.weights, per_chain: batches.per_chain },
            subset_of,
            effective_draws,
        };
        Some(Nodes { rows, summary, population: None, warnings: self.warnings })
    }
}

impl Part {
    fn of(KernelSums { kernel, batch_sums }: KernelSums) -> Self {
        let DrawKernel { distance, offset, moments, marginals, .. } = kernel;
        Self { kernel: Coefficients { distance, offset, moments, marginals }, batch_sums }
    }

    fn restore(self, axes: usize) -> KernelSums {
        let Coefficients { distance, offset, moments, marginals } = self.kernel;
        KernelSums { kernel: DrawKernel { axes, distance, offset, moments, marginals }, batch_sums: self.batch_sums }
    }
}

impl SavedColumn {
    fn of(column: &Column) -> Self {
        let index = column.index.iter().map(|label| (label.text.clone(), label.position)).collect();
        Self { variable: column.variable.clone(), index, whole: column.is_whole }
    }

    fn restore(self) -> Column {
        let index = self.index.into_iter().map(|(text, position)| Label { text, position }).collect();
        Column { index, is_whole: self.whole, ..Column::scalar(self.variable) }
    }
}

/// The columns of a record that lists none.
///
/// Labels such as 30, 10, 20 are an array's coordinates in their own order, unless something sorted them as text.
fn evident_columns(rows: &NodeRows) -> Vec<Column> {
    let mut columns = Column::parse_all(&rows.names);
    for Variable { columns: mut elements, .. } in Variable::all_of(&columns) {
        elements.sort_unstable();
        let labels = |&at: &usize| columns[at].index.iter().map(|label| label.text.clone()).collect::<Vec<_>>();
        if !elements.is_sorted_by_key(|&at| &rows.names[at]) && !elements.is_sorted_by_key(labels) {
            number_as_they_come(&mut columns, &elements);
        }
    }
    for (k, column) in columns.iter_mut().enumerate().take(rows.points.dim()) {
        column.is_whole = rows.has_whole_values(k);
    }
    columns
}

fn number_as_they_come(columns: &mut [Column], elements: &[usize]) {
    let mut axes: HashMap<usize, HashMap<String, usize>> = HashMap::new();
    for &element in elements {
        for (axis, label) in columns[element].index.iter_mut().enumerate() {
            let positions = axes.entry(axis).or_default();
            let next = positions.len();
            label.position = *positions.entry(label.text.clone()).or_insert(next);
        }
    }
}
