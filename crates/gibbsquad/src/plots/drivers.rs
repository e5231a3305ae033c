//! The shares of variance that the parameters explain.

use std::collections::HashMap;

use super::arrangement::Curves;
use crate::figure::{Colour, Panel, Series};
use crate::{Driver, Drivers, Output};

const SHARE: &str = "share of the variance explained";
const BARS: usize = 8;
const LINES: usize = 5;

/// Columns and whole arrays together.
fn shares(drivers: &Drivers) -> impl Iterator<Item = (String, f64)> {
    let arrays = drivers.arrays().map(|Driver { name, share }| (format!("{name} (all)"), *share));
    arrays.chain(drivers.columns.iter().map(|Driver { name, share }| (name.clone(), *share)))
}

fn title(name: &str, are_reliable: bool) -> String {
    format!("Drivers of {name}{}", if are_reliable { "" } else { " (unreliable: poor fit)" })
}

pub(super) fn bars(output: &Output) -> Option<Panel> {
    let drivers = output.drivers.as_ref().filter(|drivers| !drivers.columns.is_empty())?;
    let mut largest: Vec<(String, f64)> = shares(drivers).collect();
    largest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (names, lengths): (Vec<String>, Vec<f64>) = largest.into_iter().take(BARS).rev().unzip();
    let panel = Panel::new(SHARE, "").title(title(&output.name, drivers.are_reliable)).x_range(0.0, 1.0);
    Some(panel.y_categories(names).with(Series::bars(&lengths).name("share")))
}

/// For each scenario, those that matter most at some point of it.
pub(super) fn lines(all: &[Curves<'_>]) -> Vec<Panel> {
    // A parameter has the same colour in every panel.
    let mut colours: HashMap<String, usize> = HashMap::new();
    let panel = |(curves, (scenario, outputs)): (&Curves<'_>, &(String, Vec<&Output>))| {
        let mut along: HashMap<String, Vec<f64>> = HashMap::new();
        let mut doubtful = 0;
        for (point, output) in outputs.iter().enumerate() {
            let drivers = output.drivers.as_ref()?;
            doubtful += usize::from(!drivers.are_reliable && !drivers.columns.is_empty());
            for (name, share) in shares(drivers) {
                along.entry(name).or_insert_with(|| vec![f64::NAN; outputs.len()])[point] = share;
            }
        }
        let peak = |shares: &[f64]| shares.iter().copied().fold(0.0, f64::max);
        let mut along: Vec<(String, Vec<f64>)> = along.into_iter().collect();
        along.sort_by(|a, b| peak(&b.1).total_cmp(&peak(&a.1)).then_with(|| a.0.cmp(&b.0)));
        let mut title = title(&curves.title(scenario), doubtful < outputs.len());
        if (1..outputs.len()).contains(&doubtful) {
            title += &format!(" (unreliable at {doubtful} of {} points)", outputs.len());
        }
        let empty = curves.places.panel(&curves.x_label, SHARE).title(title).y_range(0.0, 1.02);
        Some(along.into_iter().take(LINES).fold(empty, |panel, (name, shares)| {
            let next = colours.len();
            let colour = Colour::Palette(*colours.entry(name.clone()).or_insert(next));
            panel.with(Series::line(&curves.places.x, &shares).colour(colour).label(name))
        }))
    };
    let scenarios = all.iter().flat_map(|curves| curves.scenarios.iter().map(move |scenario| (curves, scenario)));
    scenarios.filter_map(panel).filter(|panel| !panel.series.is_empty()).collect()
}
