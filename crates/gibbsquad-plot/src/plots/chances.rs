//! The chances of events along a curve.

use std::collections::HashMap;

use gibbsquad_quadrature::{Estimates, EventProbability, Output};

use super::arrangement::Curves;
use super::error_label;
use crate::figure::{Colour, Panel, Series};

/// The events that were asked of every point of a curve.
pub(super) fn events_along<'a>(outputs: &[&Output], estimates: &'a Estimates) -> Vec<Vec<&'a EventProbability>> {
    let by_name: HashMap<&str, _> = estimates.probabilities.iter().map(|event| (event.event.as_str(), event)).collect();
    let along = |first: &EventProbability| {
        let at = |output: &&Output| by_name.get(format!("{}{}", output.name, first.condition()).as_str()).copied();
        outputs.iter().map(at).collect()
    };
    estimates.probabilities.iter().filter(|event| event.output == outputs[0].name).filter_map(along).collect()
}

/// The names of the events that [`panel`] draws.
pub(super) fn drawn_events<'a>(curves: &Curves<'_>, estimates: &'a Estimates) -> Vec<&'a str> {
    let events = curves.scenarios.iter().flat_map(|(_, outputs)| events_along(outputs, estimates)).flatten();
    events.map(|event| event.event.as_str()).collect()
}

/// The chances of those events, if there are any.
pub(super) fn panel(curves: &Curves<'_>, estimates: &Estimates) -> Option<Panel> {
    let mut panel = curves.places.panel(&curves.x_label, "probability").title(&curves.variable).y_range(0.0, f64::NAN);
    let all = curves.scenarios.iter().enumerate().flat_map(|(place, (name, outputs))| {
        // A scenario's first event has the colour of its fan.
        let colours = (place..).step_by(curves.scenarios.len());
        events_along(outputs, estimates).into_iter().zip(colours).map(move |(events, k)| (k, name, events))
    });
    for (k, name, events) in all {
        let along = |number: fn(&EventProbability) -> f64| events.iter().map(|event| number(event)).collect::<Vec<_>>();
        let x = &curves.places.x;
        let colour = Colour::Palette(k);
        let label = format!("{name} {}", events[0].condition());
        let band = Series::band(x, &along(|event| event.probability.lower), &along(|event| event.probability.upper));
        panel = panel
            .with(band.colour(colour).name(format!("error of {}", label.trim())))
            .with(Series::line(x, &along(|event| event.probability.estimate)).colour(colour).label(label.trim()));
    }
    let key = Series::band(&[], &[], &[]).colour(Colour::Grey).label(error_label(estimates.level));
    (!panel.series.is_empty()).then(|| panel.with(key))
}
