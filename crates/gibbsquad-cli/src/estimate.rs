//! `estimate`.

use gibbsquad::io::write_all;
use gibbsquad::{Error, Nodes, Result, Runs, estimate_with};

use crate::args::{Estimate, Reading};
use crate::console::Console;
use crate::extras;
use crate::report::table;
use crate::table::json;

pub fn run(command: &Estimate, console: &Console) -> Result<()> {
    let record = command.record.clone().unwrap_or_else(|| Nodes::record_path(&command.nodes));
    let inputs = [&command.nodes, &record]
        .into_iter()
        .chain(&command.results)
        .chain(&command.draws)
        .chain(&command.reading.gradients);
    extras::check(&command.estimating, command.output.as_slice(), inputs)?;
    let mut nodes = Nodes::load(&command.nodes, &record)?;
    let has_draws = !command.draws.is_empty();
    let draws = has_draws.then(|| crate::draws::read(&command.draws, &command.reading, console)).transpose()?;
    if let Some(draws) = &draws {
        nodes = nodes.with_draws(draws)?;
    } else if command.reading != Reading::default() {
        return Err(Error::Input("the options for reading draws apply only to those given with --draws".into()));
    }
    let settings = command.estimating.settings();
    settings.check(&nodes)?;
    let runs = Runs::read_all(&command.results, &nodes, console)?;
    let estimates = estimate_with(&nodes, &runs, &settings, console)?;
    extras::write(&command.estimating, &nodes, &runs, draws.as_ref(), &estimates, console)?;
    if let Some(path) = &command.output {
        write_all(&[(path, &estimates.to_csv())])?;
    }
    let text = if command.estimating.json { json(serde_json::to_string_pretty(&estimates)) } else { table(&estimates) };
    console.print(text.as_bytes())?;
    console.notes(&estimates.notes);
    Ok(())
}
