//! Decisions: the options side by side, their chances and the value of information, also along a sweep.

use gibbsquad_quadrature::{Alternative, Decision, Estimate, Estimates};

use super::error_label;
use super::places::Places;
use crate::figure::{Colour, Panel, Series};

const BARS: usize = 10;
const LINES: usize = 4;
const CHANCE: &str = "chance of being best";

/// The panels of one decision, or those along the last axis that the decisions lie on.
pub(super) fn panels(estimates: &Estimates) -> Vec<Panel> {
    let but_last = |decision: &Decision| decision.at.split_last().map(|(_, others)| others.to_vec());
    let mut panels = Vec::new();
    for decisions in estimates.decisions.chunk_by(|a, b| but_last(a) == but_last(b)) {
        match Sweep::of(decisions, estimates.level) {
            Some(sweep) => panels.extend([sweep.gaps(), sweep.chances(), sweep.information()]),
            None => panels.extend(decisions.iter().flat_map(|decision| single(decision, estimates.level))),
        }
    }
    panels
}

fn single(decision: &Decision, level: f64) -> [Panel; 4] {
    let titled = |title: &str| [title, &decision.place()].join(if decision.at.is_empty() { "" } else { " at " });
    let by_option = |x_label: &str, of: fn(&Alternative) -> Estimate| {
        let rows = decision.options.iter().map(|option| (option.label.clone(), of(option)));
        Rows::new(x_label, rows.collect(), level)
    };
    let verdict = format!("{} {}", decision.best, if decision.is_decided { "is best" } else { "seems best" });
    let parts = decision.evppi.iter().take(BARS).map(|part| (part.name.clone(), part.value));
    let information = [("all (EVPI)".into(), decision.evpi)].into_iter().chain(parts).collect();
    [
        by_option(&format!("mean of {}", decision.objective), |option| option.mean).dots().title(titled(&verdict)),
        by_option("gap to the best", |option| option.gap).bars().title(titled("What the others lose")),
        by_option(CHANCE, |option| option.chance.into()).bars().x_range(0.0, 1.0).title(titled("Best at a draw")),
        Rows::new("gain from knowing it (EVPPI)", information, level).bars().title(titled("Value of information")),
    ]
}

/// Named numbers with their intervals, from the top down.
struct Rows {
    panel: Panel,
    errors: Series,
}

impl Rows {
    fn new(x_label: &str, rows: Vec<(String, Estimate)>, level: f64) -> Self {
        let (names, values): (Vec<String>, Vec<Estimate>) = rows.into_iter().rev().unzip();
        let [x, lower, upper] = parts_of(values.iter().copied());
        let places: Vec<f64> = (0..names.len()).map(|row| row as f64).collect();
        let errors = Series::horizontal_bars(&places, &x, &lower, &upper).colour(Colour::Black).size(0.0);
        Self { panel: Panel::new(x_label, "").y_categories(names), errors: errors.label(error_label(level)) }
    }

    fn dots(self) -> Panel {
        let means = Series::points(&self.errors.x, &self.errors.y).colour(Colour::Black).name("estimate");
        self.panel.with(means).with(self.errors)
    }

    fn bars(self) -> Panel {
        let least = self.errors.lower.iter().copied().filter(|end| end.is_finite()).fold(0.0, f64::min);
        let bars = Series::bars(&self.errors.x).name("estimate");
        self.panel.x_range(if least < 0.0 { f64::NAN } else { 0.0 }, f64::NAN).with(bars).with(self.errors)
    }
}

/// The estimates, the lower ends and the upper ends.
fn parts_of(values: impl Iterator<Item = Estimate> + Clone) -> [Vec<f64>; 3] {
    let parts: [fn(Estimate) -> f64; 3] = [|it| it.estimate, |it| it.lower, |it| it.upper];
    parts.map(|part| values.clone().map(part).collect())
}

/// Decisions in the order of their places along one axis.
struct Sweep<'a> {
    decisions: Vec<&'a Decision>,
    places: Places,
    level: f64,
}

impl<'a> Sweep<'a> {
    /// `None` if they are too few for curves, or their labels have no order.
    fn of(decisions: &'a [Decision], level: f64) -> Option<Self> {
        let labels = decisions.iter().map(|decision| Some(decision.at.last()?.1.as_str()));
        let mut places = Places::of(&labels.collect::<Option<Vec<_>>>()?).filter(|_| decisions.len() > 2)?;
        let decisions = places.sort().into_iter().map(|place| &decisions[place]).collect();
        Some(Self { decisions, places, level })
    }

    fn empty(&self, title: &str, y_label: &str) -> Panel {
        let at = &self.decisions[0].at;
        let others = at[..at.len() - 1].iter().map(|(axis, label)| format!(", {axis} = {label}"));
        self.places.panel(&at[at.len() - 1].0, y_label).title(format!("{title}{}", others.collect::<String>()))
    }

    fn with_curve(&self, panel: Panel, label: &str, colour: Colour, of: impl Fn(&Decision) -> Estimate) -> Panel {
        let [y, lower, upper] = parts_of(self.decisions.iter().map(|decision| of(decision)));
        let band = Series::band(&self.places.x, &lower, &upper).colour(colour).name(format!("error of {label}"));
        panel.with(band.opacity(0.15)).with(Series::line(&self.places.x, &y).colour(colour).label(label))
    }

    fn by_option(&self, mut panel: Panel, of: fn(&Alternative) -> Estimate) -> Panel {
        for (place, option) in self.decisions[0].options.iter().enumerate() {
            panel = self.with_curve(panel, &option.label, Colour::Palette(place), |it| of(&it.options[place]));
        }
        panel
    }

    fn key(&self) -> Series {
        Series::band(&[], &[], &[]).colour(Colour::Grey).label(error_label(self.level))
    }

    fn gaps(&self) -> Panel {
        self.by_option(self.empty("What each option loses", "gap to the best"), |option| option.gap).with(self.key())
    }

    /// The option with the best mean need not have the greatest chance, so it is marked.
    fn chances(&self) -> Panel {
        let panel = self.by_option(self.empty("Best at a draw", CHANCE), |option| option.chance.into());
        let of_best = |it: &&Decision| it.best_option().map_or(f64::NAN, |option| option.chance.estimate);
        let marks = Series::points(&self.places.x, &self.decisions.iter().map(of_best).collect::<Vec<_>>());
        panel.y_range(0.0, 1.02).with(marks.colour(Colour::Black).size(2.0).label("has the best mean")).with(self.key())
    }

    /// With the parameters whose EVPPI peaks highest.
    fn information(&self) -> Panel {
        let panel = self.empty("Value of information", "gain from knowing").y_range(0.0, f64::NAN);
        let mut panel = self.with_curve(panel, "all (EVPI)", Colour::Black, |decision| decision.evpi);
        let mut all: Vec<_> = self.decisions.iter().flat_map(|decision| decision.evppi.iter().take(LINES)).collect();
        all.sort_by(|a, b| b.value.estimate.total_cmp(&a.value.estimate));
        let mut names: Vec<&String> = Vec::new();
        for part in all {
            if names.len() < LINES && !names.contains(&&part.name) {
                names.push(&part.name);
            }
        }
        // Their colours follow those of the options, so that they are not taken for those.
        for (name, colour) in names.into_iter().zip(self.decisions[0].options.len()..) {
            let value =
                |it: &Decision| it.evppi.iter().find(|part| part.name == *name).map_or(it.evpi, |part| part.value);
            panel = self.with_curve(panel, name, Colour::Palette(colour), value);
        }
        panel.with(self.key())
    }
}
