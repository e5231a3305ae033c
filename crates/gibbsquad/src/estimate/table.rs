//! Estimates as a table.

use gibbsquad_io::CsvWriter;

use super::{Estimates, EventProbability};

impl Estimates {
    /// One row for each output, with three more columns for each quantile, and then one for each event.
    /// An unbounded end is `inf` or `-inf`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut csv = CsvWriter::new();
        for name in ["output", "estimate", "lower", "upper", "node_se", "draws_se", "fit", "noise"] {
            csv.text(name);
        }
        for quantile in self.outputs.iter().take(1).flat_map(|output| &output.interval.quantiles) {
            for ending in ["", "_lower", "_upper"] {
                csv.text(&format!("q{}{ending}", quantile.p));
            }
        }
        csv.end_row();
        for output in &self.outputs {
            let interval = &output.interval;
            csv.text(&output.name);
            for value in [interval.estimate, interval.lower, interval.upper, interval.node_se, interval.draws_se] {
                csv.number(value);
            }
            for share in [interval.fit, interval.noise] {
                match share {
                    Some(share) => csv.number(share),
                    None => csv.text(""),
                };
            }
            for quantile in &interval.quantiles {
                csv.number(quantile.estimate);
                csv.number(quantile.lower.unwrap_or(f64::NEG_INFINITY)).number(quantile.upper.unwrap_or(f64::INFINITY));
            }
            csv.end_row();
        }
        let blanks = 4 + 3 * self.outputs.first().map_or(0, |output| output.interval.quantiles.len());
        for EventProbability { event, probability, .. } in &self.probabilities {
            csv.text(&format!("P({event})"))
                .number(probability.estimate)
                .number(probability.lower)
                .number(probability.upper);
            (0..blanks).fold(&mut csv, |csv, _| csv.text("")).end_row();
        }
        csv.finish()
    }
}
