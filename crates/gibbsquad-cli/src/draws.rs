//! `inspect` and `thin`.

use std::path::PathBuf;

use gibbsquad::io::{Table, check_unchanged, split_patterns, write_all};
use gibbsquad::{
    ColumnSummary, Dependence, Gain, Inspection, NodeRows, Nodes, ReadOptions, Result, Runs, Sample, ThinSettings,
    Thinned, plots, read_draws_with, read_gradients, with_gradients, wording,
};

use crate::args::{Inspect, Reading, Thin};
use crate::console::{Console, printable};
use crate::outputs::Outputs;
use crate::table::{json, number, optional, render};

/// Text columns with the names in `categories` are kept.
pub fn read(files: &[PathBuf], reading: &Reading, categories: Vec<String>, console: &Console) -> Result<Sample> {
    let columns = reading.columns.iter().flat_map(|patterns| split_patterns(patterns)).collect();
    let Reading { burn_in, independent, chain_axis, .. } = *reading;
    let options =
        ReadOptions { columns, categories, weights: reading.weights.clone(), burn_in, independent, chain_axis };
    // A decoder that panics on a corrupt file becomes an error, so its own message would only confuse.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let draws = read_draws_with(files, &options, console);
    let has_gradients = draws.is_ok() && !reading.gradients.is_empty();
    let gradients = has_gradients.then(|| read_gradients(&reading.gradients, &options, console));
    std::panic::set_hook(report_panic);
    let draws = draws?.into_sample()?;
    Ok(match gradients {
        Some(gradients) => with_gradients(draws, &gradients?.into_sample()?)?,
        None => draws,
    })
}

pub fn inspect(command: &Inspect, console: &Console) -> Result<()> {
    let draws = read(&command.draws.files, &command.draws.reading, Vec::new(), console)?;
    let inspection = gibbsquad::inspect(&draws)?;
    let text = if command.json { json(serde_json::to_string_pretty(&inspection)) } else { report(&draws, &inspection) };
    console.print(text.as_bytes())?;
    console.notes(&inspection.notes);
    Ok(())
}

fn report(draws: &Sample, inspection: &Inspection) -> String {
    let header = ["column", "mean", "sd", "ess", "ess bulk ", "ess tail ", "r-hat "].map(String::from).to_vec();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(inspection.columns.iter().map(report_row)).collect();
    let grouping = match (draws.dependence(), inspection.chains) {
        (Dependence::Chains, 1) => " in 1 chain".to_owned(),
        (Dependence::Chains, chains) => format!(" in {chains} chains"),
        _ => String::new(),
    };
    let dropped: String = inspection.dropped.iter().map(|what| format!("dropped {}\n", printable(what))).collect();
    let legend = if inspection.columns.iter().any(|column| !column.attention.is_empty()) {
        "\n* needs attention: an effective size below 400, or an R-hat above 1.01. More draws would help.\n"
    } else {
        ""
    };
    format!("{}{grouping}\n{dropped}\n{}{legend}", description(draws), render(&rows))
}

fn report_row(column: &ColumnSummary) -> Vec<String> {
    let size = |size: Option<f64>| optional(size, |size| format!("{size:.0}"));
    let marked = |cell: String, field: &str| cell + if column.attention.contains(&field) { "*" } else { " " };
    vec![
        column.name.clone(),
        number(column.mean, column.sd),
        number(column.sd, column.sd),
        size(column.ess),
        marked(size(column.ess_bulk), "ess_bulk"),
        marked(size(column.ess_tail), "ess_tail"),
        marked(optional(column.rhat, |rhat| format!("{rhat:.3}")), "rhat"),
    ]
}

/// `3000 independent weighted draws`.
fn description(draws: &Sample) -> String {
    let rows = draws.points().len();
    let weighted = if draws.weights().iter().all(|&weight| weight == draws.weights()[0]) { "" } else { "weighted " };
    let draws_noun = if draws.scores().is_some() { "draws (with gradients)" } else { "draws" };
    match draws.dependence() {
        Dependence::Chains | Dependence::Sobol => format!("{rows} {weighted}{draws_noun}"),
        Dependence::Independent => format!("{rows} independent {weighted}{draws_noun}"),
        Dependence::Walkers(walkers) => format!("{rows} {weighted}{draws_noun} ({walkers} interleaved walkers)"),
    }
}

pub fn thin(command: &Thin, console: &Console) -> Result<()> {
    let record = Nodes::record_path(&command.output);
    let old_records: Vec<_> = command.extend.iter().flat_map(|old| Nodes::record_places(old)).collect();
    let inputs = command.draws.inputs().chain(&command.extend).chain(&command.results).chain(&old_records);
    let outputs = Outputs::check(vec![&command.output, &record], command.plot.as_deref(), inputs)?;
    let earlier_table = command.extend.as_deref().map(Table::read).transpose()?;
    let categories = earlier_table.map_or(Vec::new(), |table| table.names().to_vec());
    let draws = read(&command.draws.files, &command.draws.reading, categories, console)?;
    let earlier = command.extend.as_deref().map(|path| NodeRows::read(path, &draws)).transpose()?;
    let steered = earlier.as_ref().map_or(0, |rows| rows.steered.len());
    if steered > 0 && !old_records.iter().any(|place| place.exists()) {
        let guess = format!("it is a guess that {steered} of them went where the emulator was unsure");
        console.notes(&[format!("the earlier nodes have no record, so {guess}")]);
    }
    let runs = match &earlier {
        Some(rows) if !command.results.is_empty() => {
            let runs = Runs::read_for(&command.results, rows, console)?;
            console.notes(&runs.notes);
            Some(runs)
        }
        _ => None,
    };
    let settings = ThinSettings { nodes: command.nodes, seed: command.seed, free: command.free, earlier };
    let thinned = match &runs {
        Some(runs) => gibbsquad::steer(&draws, &settings, runs, console)?,
        None => gibbsquad::thin(&draws, &settings, console)?,
    };
    let image = outputs.render(|| plots::nodes(&draws, &thinned.nodes))?;
    let plot: Vec<_> = image.iter().map(|(path, bytes)| (*path, bytes.as_slice())).collect();
    if command.force {
        thinned.nodes.overwrite(&command.output)?;
    } else {
        check_unchanged(&plot)?;
        thinned.nodes.save(&command.output)?;
    }
    write_all(&plot)?;

    summarise(&draws, &settings, &thinned, console);
    console.summary(format!("wrote {} and {}", command.output.display(), record.display()));
    console.notes(&thinned.notes);
    Ok(())
}

pub fn tell_dropped(draws: &Sample, console: &Console) {
    for what in &draws.remarks.dropped {
        console.summary(format!("dropped {what}"));
    }
    for (name, levels) in
        draws.names().iter().zip(draws.columns()).filter_map(|(name, it)| Some((name, it.levels.as_ref()?)))
    {
        console.summary(format!("{name} is a category: {}", wording::named(levels.iter())));
    }
}

fn summarise(draws: &Sample, settings: &ThinSettings, thinned: &Thinned, console: &Console) {
    tell_dropped(draws, console);
    let columns = match draws.points().dim() {
        1 => "1 column".to_owned(),
        dim => format!("{dim} columns"),
    };
    let kept = match &settings.earlier {
        Some(rows) => format!(" (nodes 1 to {} are the earlier ones)", rows.points.len()),
        None => String::new(),
    };
    console.summary(format!("{} nodes from {} of {columns}{kept}", settings.nodes, description(draws)));
    let steered = thinned.nodes.rows().steered.len();
    if steered > 0 {
        let advice = "so do not take their plain average";
        console.summary(format!("{steered} of them went where the emulator was unsure, {advice}"));
    }
    let Some(Gain { on_smooth, on_jumps }) = thinned.gain else { return };
    let factor = |gain: f64| match gain {
        ..10.0 => format!("{gain:.1}×"),
        ..1e4 => format!("{gain:.0}×"),
        _ => "over 10000×".into(),
    };
    console.summary(format!(
        "gain over a random subset: {} on test functions with a jump, {} on smooth ones; `estimate` shows yours",
        factor(on_jumps),
        factor(on_smooth)
    ));
}
