//! `inspect` and `thin`.

use gibbsquad::io::split_patterns;
use gibbsquad::{Draws, NodeRows, Nodes, ReadOptions, Result, ThinSettings, plots, read_draws};

use crate::args::{DrawFiles, Inspect, Thin};
use crate::console::{Console, printable};
use crate::outputs::Outputs;
use crate::table::{json, number, optional, render};

fn read(files: &DrawFiles) -> Result<Draws> {
    let columns = files.columns.iter().flat_map(|patterns| split_patterns(patterns)).collect();
    // A decoder that panics on a corrupt file becomes an error, so its own message would only confuse.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let draws =
        read_draws(&files.files, &ReadOptions { columns, weights: files.weights.clone(), burn_in: files.burn_in });
    std::panic::set_hook(report_panic);
    Ok(draws?)
}

pub fn inspect(command: &Inspect, console: &Console) -> Result<()> {
    let draws = read(&command.draws)?;
    let inspection = gibbsquad::inspect(&draws)?;
    let text = if command.json {
        json(serde_json::to_string_pretty(&inspection))
    } else {
        let mut rows = vec![["column", "mean", "sd", "ess", "r-hat"].map(String::from).to_vec()];
        for column in &inspection.columns {
            let (ess, rhat) =
                (optional(column.ess, |ess| format!("{ess:.0}")), optional(column.rhat, |rhat| format!("{rhat:.3}")));
            rows.push(vec![
                column.name.clone(),
                number(column.mean, column.sd),
                number(column.sd, column.sd),
                ess,
                rhat,
            ]);
        }
        let dropped: String = inspection.dropped.iter().map(|what| format!("dropped {}\n", printable(what))).collect();
        let weighted = if draws.weights.is_some() { "weighted " } else { "" };
        let chains =
            if inspection.chains == 1 { "1 chain".to_owned() } else { format!("{} chains", inspection.chains) };
        format!("{} {weighted}draws in {chains}\n{dropped}\n{}", inspection.draws, render(&rows))
    };
    console.print(text.as_bytes())?;
    console.notes(&inspection.notes);
    Ok(())
}

pub fn thin(command: &Thin, console: &Console) -> Result<()> {
    let record = Nodes::record_path(&command.output);
    let old_record = command.extend.as_deref().map(Nodes::record_path);
    let inputs = command.draws.files.iter().chain(&command.extend).chain(&old_record);
    let outputs = Outputs::check(vec![&command.output, &record], command.plot.as_deref(), inputs)?;
    let draws = read(&command.draws)?;
    let earlier = command.extend.as_deref().map(|path| NodeRows::read(path, &draws)).transpose()?;
    let kept = earlier
        .as_ref()
        .map_or(String::new(), |rows| format!(" (nodes 1 to {} are the earlier ones)", rows.points.len()));
    let settings = ThinSettings { nodes: command.nodes, seed: command.seed, free: command.free, earlier };
    let thinned = gibbsquad::thin(&draws, &settings, console)?;
    outputs
        .write(&[thinned.nodes.rows().to_csv(), thinned.nodes.to_json()], || plots::nodes(&draws, &thinned.nodes))?;

    draws.dropped.iter().for_each(|what| console.summary(format!("dropped {what}")));
    let (count, rows, dim) = (command.nodes, draws.rows(), draws.dim());
    let columns = if dim == 1 { "1 column".to_owned() } else { format!("{dim} columns") };
    console.summary(format!("{count} nodes from {rows} draws of {columns}{kept}"));
    match thinned.gain {
        Some(gain) if gain * (count as f64) < rows as f64 => console.summary(format!(
            "gain over a random subset: {gain:.1}× on smooth test functions, so worth about {:.0} random draws",
            gain * count as f64
        )),
        Some(gain) => console.summary(format!(
            "gain over a random subset: {}× on smooth test functions, so the draws' own error is now the larger",
            if gain < 1e6 { format!("{gain:.0}") } else { "over 1000000".into() }
        )),
        None => {}
    }
    console.summary(format!("wrote {} and {}", command.output.display(), record.display()));
    console.notes(&thinned.notes);
    Ok(())
}
