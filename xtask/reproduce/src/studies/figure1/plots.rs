//! The plots of Figure 1.

use gibbsquad::core::Points;
use gibbsquad::figure::{Colour, Figure, Panel, Series};

use super::{Curve, DELTAS, LEVEL, Published};

const SHARE: &str = "share of runs with all errors within δ";

/// Metropolis and the other methods side by side, with their bands, and the authors' curves dashed.
pub fn coverage(curves: &[Curve], published: &[Published]) -> Figure {
    let mut panels = ["Metropolis", "100 Gibbs or independent nodes"]
        .map(|title| Panel::new("δ", SHARE).title(title).y_range(0.0, 1.02));
    for (index, curve) in curves.iter().enumerate() {
        let (lower, upper): (Vec<f64>, Vec<f64>) =
            DELTAS.iter().map(|&delta| curve.coverage(delta).gaussian_band(LEVEL, DELTAS.len())).unzip();
        let shares = DELTAS.map(|delta| curve.coverage(delta).proportion());
        let mut series = vec![
            Series::band(&DELTAS, &lower, &upper).opacity(0.12),
            Series::line_with_markers(&DELTAS, &shares).label(curve.label()),
        ];
        let theirs: Vec<f64> =
            Published::of(published, "authors", curve).iter().map(|point| point.coverage.proportion()).collect();
        series.extend((!theirs.is_empty()).then(|| Series::line(&DELTAS, &theirs).dashed()));
        let panel = &mut panels[usize::from(curve.method != "metropolis")];
        *panel =
            series.into_iter().fold(panel.clone(), |panel, series| panel.with(series.colour(Colour::Palette(index))));
    }
    Figure::new(panels.into(), 2).title("Figure 1, with 95% bands. Dashed: the authors' curves")
}

/// Every realisation's error, as a distribution function.
pub fn log_coverage(curves: &[Curve]) -> Figure {
    let panel = curves.iter().enumerate().fold(Panel::new("δ", SHARE).log_x(), |panel, (index, curve)| {
        let mut errors = curve.errors.clone();
        errors.sort_by(f64::total_cmp);
        let corners = errors
            .iter()
            .enumerate()
            .flat_map(|(k, &error)| [k, k + 1].map(|k| (error, k as f64 / errors.len() as f64)));
        let (x, y): (Vec<f64>, Vec<f64>) = corners.unzip();
        panel.with(Series::line(&x, &y).colour(Colour::Palette(index)).label(curve.label()))
    });
    Figure::new(vec![panel], 1).title("Figure 1 on a log axis")
}

pub fn nodes(curves: &[Curve], long_chain: &Points) -> Figure {
    let cloud = long_chain.select((0..long_chain.len()).step_by(long_chain.len() / 4000));
    let is_shown = |(_, curve): &(usize, &Curve)| {
        curve.count == 100 && ["metropolis", "gibbs-paper", "gibbs"].contains(&curve.method)
    };
    let panel = |(index, curve): (usize, &Curve)| {
        Panel::new("θ₁", "θ₂")
            .title(curve.label())
            .with(Series::points(&cloud.column(0), &cloud.column(1)).colour(Colour::Grey).size(1.5).opacity(0.3))
            .with(Series::points(&curve.example.column(0), &curve.example.column(1)).colour(Colour::Palette(index)))
    };
    Figure::new(curves.iter().enumerate().filter(is_shown).map(panel).collect(), 3).title("Nodes over the posterior")
}
