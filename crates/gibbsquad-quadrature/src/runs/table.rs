//! Results as a table that reads back.

use gibbsquad_io::{CsvWriter, Lookup};

use super::Runs;
use crate::NodeRows;
use crate::nodes::{DRAW, NODE};

impl Runs {
    /// A row for each node that has a result: its numbers, a model column that ties it to these nodes, and the outputs.
    pub fn to_csv(&self, rows: &NodeRows) -> Vec<u8> {
        let parameters = Lookup::new(&rows.names);
        let outputs = Lookup::new(&self.names);
        let tie = (0..rows.names.len()).find(|&k| rows.varies(k) && outputs.find(&rows.names[k]).is_none());
        let mut csv = CsvWriter::new();
        csv.texts([NODE, DRAW]).texts(tie.map(|k| &rows.names[k]));
        for name in &self.names {
            // Under a parameter's name, it would be read as a copy of that.
            csv.text(&parameters.find(name).map_or(name.clone(), |_| format!("output {name}")));
        }
        csv.end_row();
        for node in (0..rows.points.len()).filter(|&node| self.has_result(node)) {
            csv.texts(rows.ids(node).into_iter().take(2).map(Option::unwrap_or_default));
            if let Some(k) = tie {
                match rows.text(node, k) {
                    Some(text) => csv.text(text),
                    None => csv.number(rows.points.row(node)[k]),
                };
            }
            for (k, values) in self.values.iter().enumerate() {
                let value = values[node];
                if self.is_logical.get(k) == Some(&true) && value.is_finite() {
                    csv.text(&(value != 0.0).to_string());
                } else {
                    csv.number(value);
                }
            }
            csv.end_row();
        }
        csv.finish()
    }
}
