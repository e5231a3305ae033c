//! The plot of the error against the background.

use gibbsquad::figure::{Colour, Figure, Panel, Series};

use super::{Comparison, Plan};
use crate::studies::summary::with_means;

pub fn errors(plan: &Plan, comparisons: &[Comparison]) -> Figure {
    let sizes = plan.axis();
    let panel = |comparison: &Comparison| {
        let mut panel =
            Panel::new("background points", comparison.error_name).title(comparison.problem).log_x().log_y();
        for (index, curve) in comparison.curves.iter().enumerate() {
            let colour = Colour::Palette(index);
            let own = curve.background.iter().map(|mean| mean.value);
            panel = with_means(panel, curve.kind, colour, &sizes, &curve.nodes)
                .with(Series::line(&sizes, &own.collect::<Vec<_>>()).colour(colour).dashed());
        }
        let Some(exact) = comparison.exact else { return panel };
        with_means(panel, "exact potential", Colour::Black, &sizes, &vec![exact; sizes.len()])
    };
    Figure::new(comparisons.iter().map(panel).collect(), 2)
        .title(format!("Mean error of {} nodes, with 95% intervals. Dashed: the background's own", plan.nodes))
}
