//! The plots of error against total time.

use gibbsquad::figure::{Colour, Figure, Panel};

use super::{COSTS, Comparison, METHODS, duration, frontier};
use crate::studies::summary::with_means;

/// One panel for each cost of the integrand.
pub fn frontiers(comparison: &Comparison) -> Figure {
    let panel = |cost: f64| {
        let empty = Panel::new("total seconds", "worst of the ten errors").log_x().log_y();
        let panel = METHODS.into_iter().enumerate().fold(empty, |panel, (index, method)| {
            let best = frontier(comparison.of(method), cost);
            let (times, errors): (Vec<_>, Vec<_>) =
                best.iter().map(|(_, at)| (at.total_seconds(cost), at.error)).unzip();
            with_means(panel, method, Colour::Palette(index), &times, &errors)
        });
        panel.title(format!("{} per evaluation", duration(cost)))
    };
    Figure::new(COSTS.map(panel).into(), 3)
        .title(format!("{}: mean error at each method's best tuning, with 95% intervals", comparison.title()))
}
