//! `run`.

use gibbsquad::study::{Program, StudySettings, folder_files, run_program};
use gibbsquad::{Error, Result};

use crate::args::Run;
use crate::console::Console;
use crate::extras;
use crate::report::table;
use crate::table::json;

pub fn run(command: &Run, console: &Console) -> Result<()> {
    let program = Program {
        command: command.command.clone(),
        template: command.template.clone(),
        result: command.result.clone(),
        timeout: command.timeout,
        jobs: command.jobs.into(),
    };
    let settings = StudySettings {
        budget: command.nodes,
        rounds: command.rounds,
        tolerance: command.tolerance,
        seed: command.seed,
        estimate: command.estimating.settings(),
    };
    let draws = crate::draws::read(&command.draws.files, &command.draws.reading, console)?;
    crate::draws::tell_dropped(&draws, console);
    let folder = &command.output;
    let inputs = [command.draws.inputs().cloned().collect(), program.inputs()].concat();
    // The plot may be meant to lie in it.
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::Os(format!("{}: cannot create it: {cause}", folder.display())))?;
    extras::check(&command.estimating, &folder_files(folder), &inputs)?;

    console.catch_interrupts()?;
    let report = run_program(&draws, &program, &settings, folder, command.resume, console).inspect_err(|error| {
        if *error == Error::Cancelled {
            console.summary(format!("the finished runs are in {}; the same command does the rest", folder.display()));
        }
    })?;
    extras::write(&command.estimating, &report.nodes, &report.results, Some(&draws), &report.estimates, console)?;
    let text =
        if command.estimating.json { json(serde_json::to_string_pretty(&report)) } else { table(&report.estimates) };
    console.print(text.as_bytes())?;
    console.summary(format!(
        "{} runs; the nodes, results, estimates and logs are in {}",
        report.runs,
        folder.display()
    ));
    console.notes(&report.estimates.notes);
    Ok(())
}
