//! `estimate`.

use gibbsquad::{Error, Estimates, EstimatorKind, EventProbability, Nodes, Result, Runs, estimate_with, plots};

use crate::args::{Estimate, Reading};
use crate::console::Console;
use crate::outputs::Outputs;
use crate::table::{json, number, optional, render};

pub fn run(command: &Estimate, console: &Console) -> Result<()> {
    let record = command.record.clone().unwrap_or_else(|| Nodes::record_path(&command.nodes));
    let inputs = [&command.nodes, &record].into_iter().chain(&command.results).chain(&command.draws);
    let outputs =
        Outputs::check(Vec::from_iter(command.output.as_deref()), command.estimating.plot.as_deref(), inputs)?;
    let mut nodes = Nodes::load(&command.nodes, &record)?;
    if !command.draws.is_empty() {
        nodes = nodes.with_draws(&crate::draws::read(&command.draws, &command.reading, console)?)?;
    } else if command.reading != Reading::default() {
        return Err(Error::Input("the options for reading draws apply only to those given with --draws".into()));
    }
    let settings = command.estimating.settings();
    settings.check(&nodes)?;
    let runs = Runs::read_all(&command.results, &nodes, console)?;
    let estimates = estimate_with(&nodes, &runs, &settings, console)?;
    outputs.write(&[estimates.to_csv()], || Ok(plots::estimates(&estimates)))?;
    let text = if command.estimating.json { json(serde_json::to_string_pretty(&estimates)) } else { table(&estimates) };
    console.print(text.as_bytes())?;
    console.notes(&estimates.notes);
    Ok(())
}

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
        rows.push([output.name.clone()].into_iter().chain(values.map(show)).chain(shares).take(columns).collect());
        for quantile in &interval.quantiles {
            let ends = [quantile.lower.unwrap_or(f64::NEG_INFINITY), quantile.upper.unwrap_or(f64::INFINITY)].map(show);
            rows.push(
                [format!("  quantile {}", quantile.p), show(quantile.estimate)].into_iter().chain(ends).collect(),
            );
        }
    }
    for EventProbability { event, probability } in &estimates.probabilities {
        let values = [probability.estimate, probability.lower, probability.upper];
        let shown = values.map(|value| number(value, probability.upper - probability.lower));
        rows.push([format!("P({event})")].into_iter().chain(shown).collect());
    }
    let hold = if estimates.pointwise { "Each interval holds by itself" } else { "The intervals hold all at once" };
    let level = (100.0 * estimates.level) as f32;
    let fit =
        if has_fit { " Fit is the share of the variance that the emulator explains on held-out runs." } else { "" };
    format!("{}\n{hold}, at the {level}% level.{fit}\n{}\n", render(&rows), estimates.advice)
}
