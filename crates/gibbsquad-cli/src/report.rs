//! Estimates as people read them.

use gibbsquad::{Driver, Estimates, EstimatorKind, Output};

use crate::table::{number, optional, render};

/// The drivers that are printed of each output, if they explain at least so much.
const DRIVERS: usize = 5;
const LEAST_SHARE: f64 = 0.02;

pub fn table(estimates: &Estimates) -> String {
    let has_fit = estimates.estimator == EstimatorKind::Emulator;
    let has_noise = estimates.outputs.iter().any(|output| output.interval.noise.is_some());
    let shares =
        [("fit", has_fit), ("noise", has_noise)].into_iter().filter_map(|(name, is_shown)| is_shown.then_some(name));
    let header: Vec<String> = ["output", "estimate", "lower", "upper", "node se", "draws se"]
        .into_iter()
        .chain(shares)
        .map(String::from)
        .collect();
    let columns = header.len();
    let mut rows = vec![header];
    for output in &estimates.outputs {
        let interval = &output.interval;
        let half_width = 0.5 * (interval.upper - interval.lower);
        let precision =
            if half_width.is_finite() { half_width } else { 2.0 * interval.node_se.hypot(interval.draws_se) };
        let show = |value: f64| number(value, precision);
        let values = [interval.estimate, interval.lower, interval.upper, interval.node_se, interval.draws_se];
        let shares = [interval.fit, interval.noise].map(|share| optional(share, |share| format!("{share:.3}")));
        rows.push([output.label()].into_iter().chain(values.map(show)).chain(shares).take(columns).collect());
        for quantile in &interval.quantiles {
            rows.push(
                [format!("  quantile {}", quantile.p)].into_iter().chain(quantile.with_ends().map(show)).collect(),
            );
        }
    }
    for event in &estimates.probabilities {
        let probability = event.probability;
        let values = [probability.estimate, probability.lower, probability.upper];
        let shown = values.map(|value| number(value, probability.upper - probability.lower));
        rows.push([event.label()].into_iter().chain(shown).collect());
    }
    let hold = if estimates.pointwise { "Each interval holds by itself" } else { "The intervals hold all at once" };
    let level = (100.0 * estimates.level) as f32;
    let fit =
        if has_fit { " Fit is the share of the variance that the emulator explains on held-out runs." } else { "" };
    format!(
        "{}{}{}\n{hold}, at the {level}% level.{fit}\n{}\n",
        render(&rows),
        drivers(&estimates.outputs),
        crate::decisions::tables(&estimates.decisions),
        estimates.advice
    )
}

fn drivers(outputs: &[Output]) -> String {
    let mut lines = String::new();
    for output in outputs {
        let Some(drivers) = output.drivers.as_ref().filter(|_| !output.is_of_means()) else { continue };
        let mut shares = spelled(drivers.columns.iter(), "");
        shares.extend(spelled(drivers.arrays(), "all of "));
        let verdict = match (drivers.columns.is_empty(), drivers.are_reliable) {
            (true, _) => "it never varied",
            (false, false) if shares.is_empty() => "no parameter by itself (unreliable)",
            (false, false) => "(unreliable)",
            (false, true) if shares.is_empty() => "no parameter by itself",
            (false, true) => "",
        };
        let line = format!("{}: {}", output.name, format!("{} {verdict}", shares.join(", ")).trim());
        lines += &(crate::console::printable(&line) + "\n");
    }
    if lines.is_empty() { lines } else { format!("\nThe share of the variance that each parameter explains:\n{lines}") }
}

fn spelled<'a>(drivers: impl Iterator<Item = &'a Driver>, prefix: &str) -> Vec<String> {
    let largest = drivers.take(DRIVERS).filter(|driver| driver.share >= LEAST_SHARE);
    largest.map(|Driver { name, share }| format!("{prefix}{name} {share:.2}")).collect()
}
