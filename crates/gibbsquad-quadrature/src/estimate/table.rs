//! Estimates as a table.

use gibbsquad_eval::{Interval, Probability, Quantile};
use gibbsquad_io::{CsvWriter, spell_number};

use super::{Estimates, EventProbability, Output};

impl Estimates {
    /// One row for each output, with three more columns for each quantile, and then one for each event.
    /// An unbounded end is `inf` or `-inf`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut header =
            ["output", "estimate", "lower", "upper", "node_se", "draws_se", "fit", "noise"].map(String::from).to_vec();
        for Quantile { p, .. } in self.outputs.iter().take(1).flat_map(|output| &output.interval.quantiles) {
            header.extend([format!("q{p}"), format!("q{p}_lower"), format!("q{p}_upper")]);
        }
        let mut csv = CsvWriter::new();
        csv.texts(&header).end_row();
        for Output { name, interval, .. } in &self.outputs {
            let Interval { estimate, lower, upper, node_se, draws_se, fit, noise, .. } = *interval;
            csv.text(name).numbers(&[estimate, lower, upper, node_se, draws_se]);
            csv.texts([fit, noise].map(|share| share.map(spell_number).unwrap_or_default()));
            for quantile in &interval.quantiles {
                csv.numbers(&quantile.with_ends());
            }
            csv.end_row();
        }
        for EventProbability { event, probability, .. } in &self.probabilities {
            let Probability { estimate, lower, upper } = *probability;
            csv.text(&format!("P({event})")).numbers(&[estimate, lower, upper]);
            csv.texts(header[4..].iter().map(|_| "")).end_row();
        }
        csv.finish()
    }
}
