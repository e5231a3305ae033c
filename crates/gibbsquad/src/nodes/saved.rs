//! The record's JSON, in format version 1.

use gibbsquad_core::{Column, Label};
use serde::{Deserialize, Serialize};

use super::{NodeRows, Nodes, Quadrature};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedNodes {
    rows: NodeRows,
    quadrature: Quadrature,
    warnings: Vec<String>,
    /// Only where the names and the nodes' values do not show them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    columns: Option<Vec<SavedColumn>>,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    variable: String,
    /// For each axis, a label and its position.
    index: Vec<(String, usize)>,
    whole: bool,
}

impl From<Nodes> for SavedNodes {
    fn from(Nodes { rows, quadrature, warnings }: Nodes) -> Self {
        let save = |column: &Column| SavedColumn {
            variable: column.variable.clone(),
            index: column.index.iter().map(|label| (label.text.clone(), label.position)).collect(),
            whole: column.is_whole,
        };
        let columns = (rows.columns != evident_columns(&rows)).then(|| rows.columns.iter().map(save).collect());
        Self { rows, quadrature, warnings, columns }
    }
}

impl From<SavedNodes> for Nodes {
    fn from(SavedNodes { mut rows, quadrature, warnings, columns }: SavedNodes) -> Self {
        let restore = |SavedColumn { variable, index, whole }| Column {
            variable,
            index: index.into_iter().map(|(text, position)| Label { text, position }).collect(),
            is_whole: whole,
        };
        rows.columns = match columns {
            Some(columns) => columns.into_iter().map(restore).collect(),
            None => evident_columns(&rows),
        };
        Self { rows, quadrature, warnings }
    }
}

fn evident_columns(rows: &NodeRows) -> Vec<Column> {
    let mut columns = Column::parse_all(&rows.names);
    for (k, column) in columns.iter_mut().enumerate().take(rows.points.dim()) {
        column.is_whole = rows.has_whole_values(k);
    }
    columns
}
