//! A simulator's results, joined to the nodes.

use std::path::Path;

use gibbsquad_io::Table;

use crate::nodes::{CHAIN, DRAW, NODE, node_indices};
use crate::{Nodes, Result};

/// Each output's value at each node.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Results {
    /// The outputs' names.
    pub names: Vec<String>,
    /// For each output, its values in node order. A value that is not finite marks a failed or missing run.
    pub values: Vec<Vec<f64>>,
    /// What the user should know about how they were read.
    pub notes: Vec<String>,
}

impl Results {
    /// Named outputs, each with its values in node order.
    pub fn new(outputs: Vec<(String, Vec<f64>)>) -> Self {
        let (names, values) = outputs.into_iter().unzip();
        Self { names, values, notes: Vec::new() }
    }

    /// Reads a table with a `.node` column and one column for each output, with its rows in any order.
    ///
    /// # Errors
    ///
    /// If the file cannot be read; if a node is unknown or repeated; if a `.draw` or model column does not match the
    /// nodes; or if a column mixes numbers with text.
    pub fn read(path: &Path, nodes: &Nodes) -> Result<Self> {
        let (table, rows) = (Table::read(path)?, nodes.rows());
        let indices = node_indices(&table, rows.points.len())?;
        let fault = "these results are stale: they come from other nodes";
        rows.check_draws(&table, &indices, fault)?;
        let mut is_output: Vec<bool> = (0..table.names().len()).map(|column| !table.is_index(column)).collect();
        [NODE, DRAW, CHAIN]
            .into_iter()
            .filter_map(|name| table.find(name))
            .for_each(|column| is_output[column] = false);
        for (k, name) in rows.names.iter().enumerate() {
            let Some(column) = table.find(name) else { continue };
            match rows.check_column(k, &table, column, &indices, fault) {
                Ok(()) => is_output[column] = false,
                // An output `R` is not the parameter `r`.
                Err(_) if table.names()[column] != *name && table.names()[column].eq_ignore_ascii_case(name) => {}
                Err(error) => return Err(error),
            }
        }
        let mut results = Self::default();
        for (column, name) in table.names().iter().enumerate().filter(|&(column, _)| is_output[column]) {
            let numbers = match table.numbers_with_gaps(column) {
                Ok(numbers) => numbers,
                Err(_) if !(0..table.rows()).any(|row| is_number(table.text(row, column))) => {
                    results.notes.push(format!("column {name:?} is text, so it is no output"));
                    continue;
                }
                Err(error) => {
                    return Err(crate::Error::Input(format!("{error}; mark a failed run with NA or an empty cell")));
                }
            };
            let mut values = vec![f64::NAN; rows.points.len()];
            indices.iter().zip(numbers).for_each(|(&index, number)| values[index] = number);
            results.names.push(name.clone());
            results.values.push(values);
        }
        if results.names.is_empty() {
            return Err(table.error_at(None, None, "there is no output: add a column of numbers for each").into());
        }
        Ok(results)
    }
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite)
}
