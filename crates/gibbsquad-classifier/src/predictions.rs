//! Predictions, and their table.

use gibbsquad_core::Points;
use gibbsquad_io::CsvWriter;

/// For each test row, one value for each class in every table.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The classes.
    pub classes: Vec<String>,
    /// The posterior predictive probabilities, averaged over the nodes.
    pub probabilities: Points,
    /// The lower ends of intervals that all hold at once. They bound the integration error, not the posterior's spread.
    pub lower: Points,
    /// Their upper ends.
    pub upper: Points,
    /// The most probable class.
    pub predicted: Vec<usize>,
    /// Whether that class's interval lies above all the others.
    pub decided: Vec<bool>,
    /// The lower and upper ends of [credible intervals](crate::Classifier::credible_intervals), if the caller adds them.
    pub credible: Option<[Points; 2]>,
}

impl Predictions {
    /// `predicted`, then `p_`, `lower_` and `upper_` for each class, then `decided`, and then any `credible_lower_` and
    /// `credible_upper_`.
    pub fn to_csv(&self) -> Vec<u8> {
        self.to_csv_beside(&[])
    }

    /// The same after some named columns of text, which have a cell for each row.
    pub fn to_csv_beside(&self, kept: &[(String, Vec<String>)]) -> Vec<u8> {
        let mut csv = CsvWriter::new();
        csv.texts(kept.iter().map(|(name, _)| name));
        csv.text("predicted").texts(self.for_each_class(&["p", "lower", "upper"])).text("decided");
        if self.credible.is_some() {
            csv.texts(self.for_each_class(&["credible_lower", "credible_upper"]));
        }
        csv.end_row();
        for (row, (&predicted, decided)) in self.predicted.iter().zip(&self.decided).enumerate() {
            csv.texts(kept.iter().map(|(_, cells)| cells.get(row).map_or("", String::as_str)));
            csv.text(&self.classes[predicted]);
            for table in [&self.probabilities, &self.lower, &self.upper] {
                csv.numbers(table.row(row));
            }
            csv.text(&decided.to_string());
            for table in self.credible.iter().flatten() {
                csv.numbers(table.row(row));
            }
            csv.end_row();
        }
        csv.finish()
    }

    fn for_each_class(&self, prefixes: &[&str]) -> impl Iterator<Item = String> {
        prefixes.iter().flat_map(|prefix| self.classes.iter().map(move |class| format!("{prefix}_{class}")))
    }
}
