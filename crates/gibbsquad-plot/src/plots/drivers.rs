//! The shares of variance that the parameters explain.

use std::collections::HashMap;

use gibbsquad_quadrature::{Driver, Drivers, Output};

use super::arrangement::Curves;
use crate::figure::{Colour, Panel, Series};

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
    let mut panels = Vec::new();
    for curves in all {
        for (scenario, outputs) in &curves.scenarios {
            let drivers: Option<Vec<&Drivers>> = outputs.iter().map(|output| output.drivers.as_ref()).collect();
            let Some(drivers) = drivers else { continue };
            let title = title_along(&curves.title(scenario), &drivers);
            let mut panel = curves.places.panel(&curves.x_label, SHARE).title(title).y_range(0.0, 1.02);
            for (name, shares) in largest_along(&drivers) {
                let next = colours.len();
                let colour = Colour::Palette(*colours.entry(name.clone()).or_insert(next));
                panel = panel.with(Series::line(&curves.places.x, &shares).colour(colour).label(name));
            }
            if !panel.series.is_empty() {
                panels.push(panel);
            }
        }
    }
    panels
}

fn title_along(name: &str, points: &[&Drivers]) -> String {
    let doubtful = points.iter().filter(|drivers| drivers.are_doubtful()).count();
    let mut title = title(name, doubtful < points.len());
    if (1..points.len()).contains(&doubtful) {
        title += &format!(" (unreliable at {doubtful} of {} points)", points.len());
    }
    title
}

/// The parameters with the highest peaks, each with its share at every point.
fn largest_along(points: &[&Drivers]) -> Vec<(String, Vec<f64>)> {
    let mut along: HashMap<String, Vec<f64>> = HashMap::new();
    for (point, drivers) in points.iter().enumerate() {
        for (name, share) in shares(drivers) {
            along.entry(name).or_insert_with(|| vec![f64::NAN; points.len()])[point] = share;
        }
    }
    let peak = |shares: &[f64]| shares.iter().copied().fold(0.0, f64::max);
    let mut along = Vec::from_iter(along);
    along.sort_by(|a, b| peak(&b.1).total_cmp(&peak(&a.1)).then_with(|| a.0.cmp(&b.0)));
    along.truncate(LINES);
    along
}
