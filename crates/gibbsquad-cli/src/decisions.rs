//! Decisions as people read them.

use gibbsquad::{Alternative, Decision, Estimate, Information};

use crate::console::printable;
use crate::table::{number, render};

/// The parameters and groups that are printed for one decision.
const INFORMATION: usize = 8;

pub fn tables(decisions: &[Decision]) -> String {
    let Some(first) = decisions.first() else { return String::new() };
    let goal = if first.is_loss { "least" } else { "greatest" };
    let given = first.given.as_ref().map_or(String::new(), |given| format!(", given {given}"));
    let title = printable(&format!("The best option has the {goal} mean of {}{given}.", first.objective));
    let key = "EVPI is the gain from knowing every parameter before choosing, and EVPPI from knowing one.";
    match decisions {
        [only] if only.at.is_empty() => format!("\n{title}\n{}\n{key}\n{}", options(only), information(only)),
        all => format!("\n{title} {key}\n{}", along(all)),
    }
}

fn cells(Estimate { estimate, lower, upper }: Estimate) -> [String; 3] {
    [estimate, lower, upper].map(|value| number(value, 0.5 * (upper - lower)))
}

fn with_ends(value: Estimate) -> String {
    let [estimate, lower, upper] = cells(value);
    format!("{estimate} [{lower}, {upper}]")
}

fn chance(option: &Alternative) -> String {
    format!("{:.3} [{:.3}, {:.3}]", option.chance.estimate, option.chance.lower, option.chance.upper)
}

fn options(decision: &Decision) -> String {
    let mut rows = vec![["option", "mean", "gap to the best", "chance of being best"].map(String::from).to_vec()];
    for option in &decision.options {
        let verdict = if decision.is_decided { "best" } else { "seems best" };
        let gap = if option.label == decision.best { verdict.into() } else { with_ends(option.gap) };
        rows.push(vec![option.label.clone(), with_ends(option.mean), gap, chance(option)]);
    }
    render(&rows)
}

fn information(decision: &Decision) -> String {
    // One scale for all, so that they can be compared at a glance.
    let scale = if decision.evpi.upper.is_finite() { decision.evpi.upper } else { decision.evpi.estimate };
    let row = |name: String, Estimate { estimate, lower, upper }: Estimate| {
        [name].into_iter().chain([estimate, lower, upper].map(|value| number(value, scale))).collect()
    };
    let mut rows = vec![["value of information", "estimate", "lower", "upper"].map(String::from).to_vec()];
    rows.push(row("EVPI".into(), decision.evpi));
    let largest = decision.evppi.iter().take(INFORMATION);
    rows.extend(largest.map(|Information { name, value }| row(format!("EVPPI of {name}"), *value)));
    match decision.evppi.len().saturating_sub(INFORMATION) {
        0 => render(&rows),
        others => format!("{}{others} smaller ones are in --json and in the table of -o.\n", render(&rows)),
    }
}

/// A row for each place.
fn along(decisions: &[Decision]) -> String {
    let axes = decisions[0].at.iter().map(|(axis, _)| axis.clone());
    let header = ["best", "settled", "its chance of being best", "EVPI", "largest EVPPI"].map(String::from);
    let mut rows = vec![axes.chain(header).collect()];
    for decision in decisions {
        let largest = decision.evppi.first().filter(|largest| largest.value.estimate > 0.0);
        let cells = [
            decision.best.clone(),
            if decision.is_decided { "yes" } else { "no" }.into(),
            decision.best_option().map(chance).unwrap_or_default(),
            with_ends(decision.evpi),
            largest.map_or("-".into(), |Information { name, value }| format!("{name} {}", with_ends(*value))),
        ];
        rows.push(decision.at.iter().map(|(_, label)| label.clone()).chain(cells).collect());
    }
    render(&rows)
}
