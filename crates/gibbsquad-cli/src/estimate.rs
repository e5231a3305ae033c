//! `estimate`.

use gibbsquad::{EstimateSettings, Estimates, Nodes, Result, Runs, estimate_with, plots};

use crate::args::Estimate;
use crate::console::Console;
use crate::outputs::Outputs;
use crate::table::{json, number, optional, render};

pub fn run(command: &Estimate, console: &Console) -> Result<()> {
    let record = command.record.clone().unwrap_or_else(|| Nodes::record_path(&command.nodes));
    let inputs = [&command.nodes, &record].into_iter().chain(&command.results);
    let outputs = Outputs::check(Vec::new(), command.plot.as_deref(), inputs)?;
    let nodes = Nodes::load(&command.nodes, &record)?;
    let settings = EstimateSettings {
        level: command.level,
        quantiles: command.quantiles.clone(),
        allow_missing: command.allow_missing,
    };
    settings.check(&nodes)?;
    let runs = Runs::read_all(&command.results, &nodes, console)?;
    let estimates = estimate_with(&nodes, &runs, &settings, console)?;
    outputs.write(&[], || Ok(plots::estimates(&estimates)))?;
    let text = if command.json { json(serde_json::to_string_pretty(&estimates)) } else { table(&estimates) };
    console.print(text.as_bytes())?;
    console.notes(&estimates.notes);
    Ok(())
}

fn table(estimates: &Estimates) -> String {
    let mut rows = vec![["output", "estimate", "lower", "upper", "node se", "draws se"].map(String::from).to_vec()];
    for output in &estimates.outputs {
        let interval = &output.interval;
        let show = |value: f64| number(value, 0.5 * (interval.upper - interval.lower));
        let values = [interval.estimate, interval.lower, interval.upper, interval.node_se, interval.draws_se];
        rows.push([output.name.clone()].into_iter().chain(values.map(show)).collect());
        for quantile in &interval.quantiles {
            let ends = [quantile.lower, quantile.upper].map(|end| optional(end, show));
            rows.push(
                [format!("  quantile {}", quantile.p), show(quantile.estimate)].into_iter().chain(ends).collect(),
            );
        }
    }
    let level = (100.0 * estimates.level) as f32;
    format!("{}\nThe intervals hold all at once, at the {level}% level.\n{}\n", render(&rows), estimates.advice)
}
