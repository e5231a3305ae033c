//! `estimate`.

use gibbsquad::io::write_all;
use gibbsquad::study::{folder_files, read_folder};
use gibbsquad::{Analysis, Error, Nodes, Result, Runs};

use crate::args::{Estimate, Reading};
use crate::console::Console;
use crate::extras;
use crate::report::table;
use crate::table::json;

pub fn run(command: &Estimate, console: &Console) -> Result<()> {
    let is_study = command.nodes.is_dir();
    if is_study != command.results.is_empty() || (is_study && command.record.is_some()) {
        return Err(Error::Input("give the nodes and their results, or else the folder of a study alone".into()));
    }
    let record = command.record.clone().unwrap_or_else(|| Nodes::record_path(&command.nodes));
    let own = if is_study { folder_files(&command.nodes) } else { vec![command.nodes.clone(), record.clone()] };
    let inputs = own.iter().chain(&command.results).chain(&command.draws).chain(&command.reading.gradients);
    extras::check(&command.estimating, command.output.as_slice(), inputs)?;
    let mut settings = command.estimating.settings();
    let (mut nodes, of_study) = if is_study {
        read_folder(&command.nodes, &mut settings).map(|(nodes, runs)| (nodes, Some(runs)))?
    } else {
        (Nodes::load(&command.nodes, &record)?, None)
    };
    let read_draws = || crate::draws::read(&command.draws, &command.reading, nodes.rows().names.clone(), console);
    let draws = (!command.draws.is_empty()).then(read_draws).transpose()?;
    if let Some(draws) = &draws {
        nodes = nodes.with_draws(draws)?;
    } else if command.reading != Reading::default() {
        return Err(Error::Input("the options for reading draws apply only to those given with --draws".into()));
    }
    settings.check(&nodes)?;
    let runs = of_study.map_or_else(|| Runs::read_all(&command.results, &nodes, console), Ok)?;
    let analysis = Analysis::new(&nodes, &runs, &settings, console)?;
    let estimates = analysis.estimates(console)?;
    extras::write(&command.estimating, &analysis, draws.as_ref(), &estimates, console)?;
    if let Some(path) = &command.output {
        write_all(&[(path, &estimates.to_csv())])?;
    }
    let text = if command.estimating.json { json(serde_json::to_string_pretty(&estimates)) } else { table(&estimates) };
    console.print(text.as_bytes())?;
    console.notes(&estimates.notes);
    Ok(())
}
