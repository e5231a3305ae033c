//! A node set with all that `estimate` needs, and its two files.

mod quadrature;
mod rows;

use std::path::{Path, PathBuf};

use gibbsquad_io::{Table, write_all};
use gibbsquad_kernel::Points;
use serde::{Deserialize, Serialize};

pub(crate) use self::quadrature::{Embedded, Quadrature};
pub use self::rows::NodeRows;
pub(crate) use self::rows::{CHAIN, DRAW, NODE, node_indices};
use crate::record::{self, Record};
use crate::{Error, Result};

/// The most nodes in a set. Intervals take time cubic in their number.
pub const MAX_NODES: usize = 5000;

pub(crate) fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_NODES).contains(&count) {
        Ok(())
    } else {
        Err(Error::Input(format!("the number of nodes must be from 1 to {MAX_NODES}, not {count}")))
    }
}

/// Equally weighted nodes, in an order in which any first part is itself well spread.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Nodes {
    pub(crate) rows: NodeRows,
    pub(crate) quadrature: Quadrature,
    /// Doubts about the draws, which every estimate repeats.
    pub(crate) warnings: Vec<String>,
}

impl Record for Nodes {
    const FORMAT: &'static str = "gibbsquad-nodes";
    const VERSION: u64 = 1;

    fn is_consistent(&self) -> bool {
        let count = self.points().len();
        check_count(count).is_ok() && self.rows.is_consistent() && self.quadrature.is_consistent(count)
    }
}

impl Nodes {
    /// The nodes with their names and origins.
    pub fn rows(&self) -> &NodeRows {
        &self.rows
    }

    /// The nodes.
    pub fn points(&self) -> &Points {
        &self.rows.points
    }

    /// Where the record of a nodes file lives: `nodes.quadrature.json` for `nodes.csv`.
    pub fn record_path(csv: &Path) -> PathBuf {
        csv.with_extension("quadrature.json")
    }

    /// The record, which holds everything.
    pub fn to_json(&self) -> Vec<u8> {
        record::to_json(self)
    }

    /// Reads a record.
    ///
    /// # Errors
    ///
    /// If it is damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        record::from_json(json)
    }

    /// Writes the CSV file and the record beside it, both or neither.
    ///
    /// # Errors
    ///
    /// If one cannot be written.
    pub fn save(&self, csv: &Path) -> Result<()> {
        Ok(write_all(&[(csv, &self.rows.to_csv()), (&Self::record_path(csv), &self.to_json())])?)
    }

    /// Reads a CSV file and its `record`. The CSV file may have been sorted or saved again by a spreadsheet.
    ///
    /// # Errors
    ///
    /// If one cannot be read, or they do not belong together.
    pub fn load(csv: &Path, record: &Path) -> Result<Self> {
        let table = Table::read(csv)?;
        let nodes: Self = record::load(record).map_err(|error| match error {
            Error::Os(cause) => {
                Error::Os(format!("{cause}. It is written beside the nodes, and must be kept with them"))
            }
            other => other,
        })?;
        let fault = format!("these nodes do not belong to {}", record.display());
        let count = nodes.points().len();
        if table.rows() != count {
            return Err(table
                .error_at(None, None, format!("{fault}, which has {count} nodes, not {}", table.rows()))
                .into());
        }
        let indices = node_indices(&table, count)?;
        nodes.rows.check_draws(&table, &indices, &fault)?;
        for (k, name) in nodes.rows.names.iter().enumerate() {
            let column = table.require(name).map_err(|error| Error::Input(format!("{error}; {fault}")))?;
            nodes.rows.check_column(k, &table, column, &indices, &fault)?;
        }
        Ok(nodes)
    }
}
