//! The two files of a node set: the table that users read, and its record.

use std::path::{Path, PathBuf};

use gibbsquad_io::{Table, check_unchanged, write_all, write_pair};

use super::Nodes;
use super::matching::each_node_once;
use crate::{Error, Result, saved};

const RECORD_ENDING: &str = "quadrature.json";

impl Nodes {
    /// Where the record of a nodes file is written: `nodes.quadrature.json` for `nodes.csv`, and
    /// `set.1.quadrature.json` for `set.1`.
    pub fn record_path(csv: &Path) -> PathBuf {
        if ends_in_csv(csv) { csv.with_extension(RECORD_ENDING) } else { csv.with_added_extension(RECORD_ENDING) }
    }

    /// Every place where the record of a nodes file may be, the likeliest first.
    pub fn record_places(csv: &Path) -> Vec<PathBuf> {
        let record = Self::record_path(csv);
        // Release 0.1.0 replaced any extension.
        let mut places = vec![record.clone(), csv.with_extension(RECORD_ENDING), pending_path(&record)];
        places.dedup();
        places
    }

    /// Writes the CSV file and the record beside it. Saving the same nodes again changes nothing.
    ///
    /// # Errors
    ///
    /// If one exists with other content, or cannot be written.
    pub fn save(&self, csv: &Path) -> Result<()> {
        self.write(csv, false)
    }

    /// As [`save`](Self::save), but replaces what is there. If it is stopped, the old or the new nodes still load.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn overwrite(&self, csv: &Path) -> Result<()> {
        self.write(csv, true)
    }

    fn write(&self, csv: &Path, may_replace: bool) -> Result<()> {
        let record = Self::record_path(csv);
        let pending = pending_path(&record);
        let table = self.rows.to_csv();
        let json = self.to_json();
        let namesake = namesake_of(csv);
        if Self::belong_together(&namesake, &record) && check_unchanged(&[(&record, &json)]).is_err() {
            let record = record.display();
            let namesake = namesake.display();
            return Err(Error::Input(format!("{record} is the record of {namesake}; choose another name")));
        }
        if !may_replace {
            check_unchanged(&[(csv, &table)])?;
        }
        // After an interrupted write, the table's only record may be the pending one, which is about to be replaced.
        if Self::belong_together(csv, &pending) && !Self::belong_together(csv, &record) {
            write_all(&[(&record, &saved::load(&pending, saved::read_nodes)?.to_json())])?;
        }
        if !may_replace {
            check_unchanged(&[(&record, &json)])?;
        }
        Ok(write_pair((csv, &table), (&record, &json), &pending)?)
    }

    /// Reads a CSV file and its `record`. The CSV file may have been sorted or saved again by a spreadsheet.
    ///
    /// If `record` is the usual [path](Self::record_path), the [other places](Self::record_places) are tried too.
    ///
    /// # Errors
    ///
    /// If one cannot be read, or they do not belong together.
    pub fn load(csv: &Path, record: &Path) -> Result<Self> {
        let table = Table::read(csv)?;
        let mut places = if record == Self::record_path(csv) { Self::record_places(csv) } else { Vec::new() };
        places.retain(|place| place.exists());
        let first = Self::of_table(&table, places.first().map_or(record, PathBuf::as_path));
        first.or_else(|error| places.iter().skip(1).find_map(|place| Self::of_table(&table, place).ok()).ok_or(error))
    }

    fn belong_together(csv: &Path, record: &Path) -> bool {
        csv.is_file() && record.is_file() && Table::read(csv).is_ok_and(|table| Self::of_table(&table, record).is_ok())
    }

    fn of_table(table: &Table, record: &Path) -> Result<Self> {
        let nodes = saved::load(record, saved::read_nodes).map_err(|error| match error {
            Error::Os(cause) => {
                Error::Os(format!("{cause}. It is written beside the nodes, and must be kept with them"))
            }
            other => other,
        })?;
        let fault = format!("these nodes do not belong to {}", record.display());
        let count = nodes.points().len();
        if table.rows() != count {
            let message = format!("{fault}, which has {count} nodes, not {}", table.rows());
            return Err(table.error_at(None, None, message).into());
        }
        let keyed = each_node_once(table)?;
        nodes.rows.check_draws(table, &keyed, &fault)?;
        for (k, name) in nodes.rows.names.iter().enumerate() {
            let column = table.require(name).map_err(|error| Error::Input(format!("{error}; {fault}")))?;
            nodes.rows.check_column(k, table, column, &keyed, &fault)?;
        }
        Ok(nodes)
    }
}

fn pending_path(record: &Path) -> PathBuf {
    record.with_added_extension("new")
}

fn ends_in_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "csv")
}

/// The one other name that has the same record: `nodes` for `nodes.csv`, and the other way round.
fn namesake_of(csv: &Path) -> PathBuf {
    if ends_in_csv(csv) { csv.with_extension("") } else { csv.with_added_extension("csv") }
}
