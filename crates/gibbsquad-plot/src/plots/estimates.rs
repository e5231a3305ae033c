//! All estimates in one figure.

use std::collections::HashSet;

use gibbsquad_quadrature::{Estimates, Output};

use super::arrangement::{Arrangement, Curves};
use super::shared_axes::share_y_axes;
use super::{chances, decisions, drivers, fans, scalars, scatters};
use crate::figure::{Figure, Panel};

const MOST_PANELS: usize = 18;
/// More outputs than this share panels, unless they are on curves.
const MOST_DISTRIBUTIONS: usize = 9;

/// A fan chart for each curve, shades for each matrix, and the distribution of each other output; then any chances
/// along the curves, and any drivers. A decision takes the place of all those but the drivers. Any pairs come last.
pub fn estimates(estimates: &Estimates) -> Figure {
    let mut arrangement = Arrangement::of(&estimates.outputs);
    arrangement.curves = with_compared_overlaid(arrangement.curves);
    let mut panels =
        if estimates.decisions.is_empty() { of_outputs(estimates, &arrangement) } else { decisions::panels(estimates) };
    panels.extend(of_drivers(&arrangement));

    let count = panels.len() + estimates.scatters.len();
    panels.truncate(MOST_PANELS.saturating_sub(estimates.scatters.len()));
    panels.extend(estimates.scatters.iter().map(scatters::panel));
    let mut title =
        Vec::from_iter((count > panels.len()).then(|| format!("The first {} of {count} panels", panels.len())));
    let given = estimates.outputs.iter().map(|output| output.given.as_ref()).min_by_key(|given| given.map(String::len));
    let given = estimates.decisions.first().map_or(given.flatten(), |decision| decision.given.as_ref());
    title.extend(given.map(|given| format!("Given {given}")));
    Figure::new(panels, if count == 4 { 2 } else { 3 }).title(title.join(". "))
}

fn of_drivers(Arrangement { curves, matrices, others }: &Arrangement<'_>) -> Vec<Panel> {
    let mut panels: Vec<Panel> = others.iter().filter_map(|output| drivers::bars(output)).collect();
    panels.extend(drivers::lines(curves));
    panels.extend(matrices.iter().flat_map(|matrix| &matrix.cells).filter_map(|output| drivers::bars(output)));
    panels
}

fn of_outputs(estimates: &Estimates, Arrangement { curves, matrices, others }: &Arrangement<'_>) -> Vec<Panel> {
    let mut panels: Vec<Panel> = curves.iter().flat_map(|curves| fans::panels(curves, estimates)).collect();
    share_y_axes(&mut panels);
    panels.extend(matrices.iter().map(scalars::matrix));
    let along_curves: HashSet<&str> = curves.iter().flat_map(|it| chances::drawn_events(it, estimates)).collect();
    let events = estimates.probabilities.iter().filter(|event| !along_curves.contains(event.event.as_str()));
    let asked_of: HashSet<&str> = events.map(|event| event.output.as_str()).collect();
    // An event is drawn on its output's distribution, wherever else that output is shown.
    let mut alone: Vec<&Output> = estimates.outputs.iter().filter(|it| asked_of.contains(it.name.as_str())).collect();
    let mut rest = others.clone();
    rest.retain(|output| !asked_of.contains(output.name.as_str()));
    if rest.len() <= MOST_DISTRIBUTIONS {
        alone.append(&mut rest);
    }
    panels.extend(scalars::by_size(rest).iter().map(|outputs| scalars::ranges(outputs, estimates)));
    panels.extend(alone.iter().map(|output| scalars::distribution(output, estimates)));
    panels.extend(curves.iter().filter_map(|curves| chances::panel(curves, estimates)));
    panels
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
