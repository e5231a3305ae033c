//! Which node each row of results belongs to, and checking that against what the table copied from the nodes.

use std::collections::HashMap;

use gibbsquad_core::Column;
use gibbsquad_io::Tabular;

use crate::nodes::{CHAIN, DRAW, NODE, REPLICATE, node_of};
use crate::{Error, NodeRows, Result};

const STALE: &str = "these results are stale: they come from other nodes";

pub(super) struct Keys {
    /// Each row with its node.
    pub nodes: Vec<(usize, usize)>,
    /// For each column, whether it identifies the node and so is no output.
    pub is_key: Vec<bool>,
    /// Whether only numbers tie the rows to the nodes, with no model column to confirm them.
    pub is_unconfirmed: bool,
}

impl Keys {
    pub fn require(table: &dyn Tabular, rows: &NodeRows) -> Result<Self> {
        let nodes = match (table.find(NODE), table.find(DRAW)) {
            (None, Some(column)) => by_draw(table, column, rows)?,
            _ => by_number(table, table.require(NODE)?, rows)?,
        };
        rows.check_draws(table, &nodes, STALE)?;
        let mut keys = Self { nodes, is_key: vec![false; table.names().len()], is_unconfirmed: true };
        for column in [NODE, DRAW, CHAIN, REPLICATE].into_iter().filter_map(|name| table.find(name)) {
            keys.is_key[column] = true;
        }
        for (k, column) in model_columns(table, rows) {
            let ours = &rows.names[k];
            let theirs = &table.names()[column];
            match rows.check_column(k, table, column, &keys.nodes, STALE) {
                Ok(confirms) => {
                    keys.is_key[column] = true;
                    keys.is_unconfirmed &= !confirms;
                }
                // An output `R` is not the parameter `r`.
                Err(_) if theirs != ours && theirs.eq_ignore_ascii_case(ours) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(keys)
    }

    /// In node order every column is an output, also one that is named like a parameter.
    pub fn or_node_order(table: &dyn Tabular, rows: &NodeRows) -> Result<Self> {
        if [NODE, DRAW, REPLICATE].into_iter().any(|name| table.find(name).is_some()) {
            return Self::require(table, rows);
        }
        let count = rows.points.len();
        if table.rows() != count {
            let message =
                format!("each of the {count} nodes needs one value along the first axis, not {}", table.rows());
            return Err(table.error(None, None, &message).into());
        }
        for (k, column) in model_columns(table, rows) {
            if table.numbers_with_gaps(column).is_ok_and(|values| is_shuffled(values, rows.points.column(k))) {
                let message = format!("the rows are not in node order; sort them, or add the column {NODE}");
                return Err(table.error(None, Some(column), &message).into());
            }
        }
        let nodes = (0..count).zip(0..).collect();
        Ok(Self { nodes, is_key: vec![false; table.names().len()], is_unconfirmed: false })
    }
}

/// Each row with its key. A row that is blank throughout is a failed run that lost its key too.
fn keyed_rows(table: &dyn Tabular, column: usize) -> Result<Vec<(usize, f64)>> {
    let is_blank = |row| (0..table.names().len()).all(|column| matches!(&*table.spelling(row, column), "" | "NaN"));
    let mut keyed = Vec::new();
    for (row, key) in table.numbers_with_gaps(column)?.into_iter().enumerate() {
        if !key.is_nan() {
            keyed.push((row, key));
        } else if !is_blank(row) {
            return Err(table.error(Some(row), Some(column), "it is missing, so the row's node is unknown").into());
        }
    }
    Ok(keyed)
}

fn by_number(table: &dyn Tabular, column: usize, rows: &NodeRows) -> Result<Vec<(usize, usize)>> {
    let with_node = |(row, number)| Ok((row, node_of(table, row, column, number, rows.points.len())?));
    keyed_rows(table, column)?.into_iter().map(with_node).collect()
}

/// What tells a row apart from other runs of its node: nothing, unless the table has a column for that.
pub(super) fn replicate_of(table: &dyn Tabular, row: usize) -> String {
    let label = table.find(REPLICATE).map(|column| table.spelling(row, column)).unwrap_or_default();
    // 1 and 1.0 are the same run.
    label.parse::<f64>().map_or_else(|_| label.into_owned(), |number| number.to_string())
}

/// Nodes that are copies of one draw take its rows in turn.
fn by_draw(table: &dyn Tabular, column: usize, rows: &NodeRows) -> Result<Vec<(usize, usize)>> {
    let mut copies: HashMap<u64, Vec<usize>> = HashMap::new();
    for (node, draw) in rows.draws.iter().enumerate() {
        if let Some(draw) = draw {
            copies.entry((*draw as f64 + 1.0).to_bits()).or_default().push(node);
        }
    }
    let mut turns: HashMap<(u64, String), usize> = HashMap::new();
    let with_node = |(row, draw): (usize, f64)| {
        let unknown = || table.error(Some(row), Some(column), &format!("no node is draw {draw}; {STALE}"));
        let nodes = copies.get(&draw.to_bits()).ok_or_else(unknown)?;
        let turn = turns.entry((draw.to_bits(), replicate_of(table, row))).or_default();
        *turn += 1;
        Ok::<_, Error>((row, nodes[(*turn - 1) % nodes.len()]))
    };
    keyed_rows(table, column)?.into_iter().map(with_node).collect()
}

/// Each model column that the table has, with its place there.
///
/// A plain array's elements are numbered from 0, whatever the nodes call them, so they go by their places.
fn model_columns(table: &dyn Tabular, rows: &NodeRows) -> Vec<(usize, usize)> {
    let place = |column: &Column| -> (String, Vec<usize>) {
        (column.variable.clone(), column.index.iter().map(|label| label.position).collect())
    };
    let is_plain = |element: &Column| element.index.iter().all(|label| label.text == label.position.to_string());
    let plain_element = |column: usize| table.element(column).filter(is_plain);
    let by_place: HashMap<_, usize> =
        (0..table.names().len()).filter_map(|column| Some((place(&plain_element(column)?), column))).collect();
    let find = |(k, (name, column)): (usize, (&String, &Column))| {
        let by_name = || table.find(name).filter(|&found| plain_element(found).is_none());
        Some((k, by_place.get(&place(column)).copied().or_else(by_name)?))
    };
    rows.names.iter().zip(&rows.columns).enumerate().filter_map(find).collect()
}

/// Whether they are ours in another order, be they rounded: sorting both then takes nearly all of the gap away.
fn is_shuffled(mut values: Vec<f64>, mut ours: Vec<f64>) -> bool {
    let gap = |values: &[f64], ours: &[f64]| values.iter().zip(ours).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let as_given = gap(&values, &ours);
    values.sort_by(f64::total_cmp);
    ours.sort_by(f64::total_cmp);
    gap(&values, &ours) < 0.01 * as_given
}
