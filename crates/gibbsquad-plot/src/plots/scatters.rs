//! Two quantities against each other, as in a cost-effectiveness plane.

use gibbsquad_quadrature::{Cloud, Scatter};

use crate::figure::{Colour, Panel, Series};

pub(super) fn panel(Scatter { names: [across, up], clouds }: &Scatter) -> Panel {
    let mut panel = Panel::new(across, up).title("Joint samples");
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    for (place, Cloud { label, x, y }) in clouds.iter().enumerate() {
        panel = panel.with(Series::points(x, y).colour(Colour::Palette(place)).size(1.6).opacity(0.45).name(label));
        // The legend's dot is opaque.
        panel = panel.with(Series::points(&[], &[]).colour(Colour::Palette(place)).label(label));
    }
    let (x, y): (Vec<f64>, Vec<f64>) = clouds.iter().map(|cloud| (mean(&cloud.x), mean(&cloud.y))).unzip();
    panel.with(Series::points(&x, &y).colour(Colour::Black).label("their mean"))
}
