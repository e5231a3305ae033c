//! The plots of the theorems' study.

use gibbsquad::eval::Coverage;
use gibbsquad::figure::{Colour, Figure, Panel, Series};

use super::{Comparison, Curve, Plan, Setting, ball};
use crate::studies::summary::{LEVEL, with_means};

fn coloured(comparison: &Comparison) -> impl Iterator<Item = (&Curve, Colour)> {
    comparison.curves().zip([Colour::Black, Colour::Grey].into_iter().chain((0..).map(Colour::Palette)))
}

pub fn rates(plan: &Plan, comparisons: &[Comparison]) -> Figure {
    let sizes = plan.sizes();
    let panel = |comparison: &Comparison| {
        let setting = comparison.setting;
        let panel = Panel::new("nodes n", setting.error_name()).title(setting.name()).log_x().log_y();
        let panel = coloured(comparison).fold(panel, |panel, (curve, colour)| {
            with_means(panel, &curve.method.name(), colour, &sizes, &curve.errors)
        });
        let Setting::Lipschitz = setting else { return panel };
        let least: Vec<f64> = sizes.iter().map(|&size| ball::least_wasserstein(size)).collect();
        panel.with(Series::line(&sizes, &least).colour(Colour::Black).dashed().label("lower bound"))
    };
    Figure::new(comparisons.iter().map(panel).collect(), 2).title("Mean worst-case error, with 95% intervals")
}

/// The share of seeds whose error exceeds ε.
pub fn tails(plan: &Plan, comparisons: &[Comparison]) -> Figure {
    let with_tail = |panel: Panel, (curve, colour): (&Curve, Colour)| {
        let mut errors = curve.tail.clone();
        let runs = curve.tail.len();
        errors.sort_by(f64::total_cmp);
        let reaching = || (1..=runs).rev().map(|hits| Coverage { hits, runs });
        let shares: Vec<f64> = reaching().map(|share| share.proportion()).collect();
        let (lower, upper): (Vec<f64>, Vec<f64>) = reaching().map(|share| share.wilson_band(LEVEL, 1)).unzip();
        panel
            .with(Series::band(&errors, &lower, &upper).colour(colour))
            .with(Series::line(&errors, &shares).colour(colour).label(curve.method.name()))
    };
    let panel = |comparison: &Comparison| {
        let setting = comparison.setting;
        let panel = Panel::new(format!("ε ({})", setting.error_name()), "P(error > ε)").title(setting.name());
        coloured(comparison).fold(panel.log_x().log_y().y_range(1.0 / plan.tail_seeds as f64, 1.1), with_tail)
    };
    Figure::new(comparisons.iter().map(panel).collect(), 2)
        .title(format!("The tail at n = {}, with 95% bands", plan.tail_count))
}
