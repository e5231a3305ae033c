//! How often intervals hold at each nominal level, as a plot.

use gibbsquad::eval::Coverage;
use gibbsquad::figure::{Colour, Panel, Series};

pub const LEVELS: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 0.99];

/// The share that held, and the ends of its 95% Wilson interval.
pub fn share_with_ends(coverage: Coverage) -> [f64; 3] {
    let (lower, upper) = coverage.wilson_band(0.95, 1);
    [coverage.proportion(), lower, upper]
}

/// A line with its band for each named method, over the diagonal on which exact intervals would lie.
pub fn panel(y_label: &str, methods: &[(String, [Coverage; LEVELS.len()])]) -> Panel {
    let diagonal = Series::line(&LEVELS, &LEVELS).colour(Colour::Grey).dashed();
    let mut panel = Panel::new("nominal level", y_label).with(diagonal);
    for (place, (name, coverages)) in methods.iter().enumerate() {
        let [shares, lower, upper] = [0, 1, 2].map(|k| coverages.map(|coverage| share_with_ends(coverage)[k]));
        let colour = Colour::Palette(place);
        panel = panel.with(Series::band(&LEVELS, &lower, &upper).opacity(0.12).colour(colour));
        panel = panel.with(Series::line_with_markers(&LEVELS, &shares).colour(colour).label(name));
    }
    panel
}
