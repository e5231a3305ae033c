//! All estimates in one figure.

use super::arrangement::{Arrangement, Curves};
use super::{drivers, fans, scalars};
use crate::Estimates;
use crate::figure::{Figure, Panel};

const MOST_PANELS: usize = 18;
/// More outputs than this share a panel, unless they are on curves.
const MOST_DISTRIBUTIONS: usize = 9;

/// A fan chart for each curve, shades for each matrix, and the distribution of each other output; then any chances
/// along the curves, and any drivers.
pub fn estimates(estimates: &Estimates) -> Figure {
    let Arrangement { curves, matrices, others } = Arrangement::of(&estimates.outputs);
    let curves = with_compared_overlaid(curves);
    let mut panels: Vec<Panel> = curves.iter().flat_map(|curves| fans::panels(curves, estimates)).collect();
    fans::share_y_axes(&mut panels);
    panels.extend(matrices.iter().map(scalars::matrix));
    if others.len() <= MOST_DISTRIBUTIONS {
        panels.extend(others.iter().map(|output| scalars::distribution(output, estimates)));
    } else {
        panels.push(scalars::ranges(&others, estimates));
    }
    panels.extend(curves.iter().filter_map(|curves| fans::chances(curves, estimates)));
    panels.extend(others.iter().filter_map(|output| drivers::bars(output)));
    panels.extend(curves.iter().flat_map(drivers::lines));

    let count = panels.len();
    panels.truncate(MOST_PANELS);
    let title = if count > MOST_PANELS { format!("The first {MOST_PANELS} of {count} panels") } else { String::new() };
    Figure::new(panels, if count == 4 { 2 } else { 3 }).title(title)
}

/// Two curves whose difference is there too are scenarios of one thing.
fn with_compared_overlaid(mut all: Vec<Curves<'_>>) -> Vec<Curves<'_>> {
    let compared = |all: &[Curves<'_>]| {
        let single = |name: &str| all.iter().position(|it| it.variable == name && it.scenarios.len() == 1);
        let halves = all.iter().flat_map(|it| it.variable.match_indices('-').map(|(at, _)| it.variable.split_at(at)));
        let mut pairs = halves.filter_map(|(first, rest)| single(first).zip(single(&rest[1..])));
        pairs.find(|&(first, second)| first != second && all[first].places == all[second].places)
    };
    while let Some((first, second)) = compared(&all) {
        let mut later = all.remove(first.max(second));
        let earlier = &mut all[first.min(second)];
        earlier.scenarios[0].0.clone_from(&earlier.variable);
        earlier.scenarios.push((later.variable.clone(), later.scenarios.remove(0).1));
        earlier.has_full_names = true;
        earlier.variable = format!("{} and {}", earlier.variable, later.variable);
    }
    all
}
