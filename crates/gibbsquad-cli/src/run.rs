//! `run`.

use std::path::Path;
use std::sync::Arc;

use gibbsquad::study::{Program, StudySettings, dry_run, folder_files, keep_run, run_program};
use gibbsquad::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::args::{KEEP, Run};
use crate::console::{Console, catch, printable};
use crate::extras;
use crate::report::table;
use crate::table::json;

pub fn run(command: &Run, console: &Console) -> Result<()> {
    let program = Program {
        command: command.command.clone(),
        templates: command.template.clone(),
        results: command.result.clone(),
        fail_on: command.fail_on.clone(),
        keeper: std::env::current_exe().map_or(Vec::new(), |binary| vec![binary.into(), KEEP.into()]),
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
    let folder = &command.output;
    let draws = crate::draws::read(&command.draws.files, &command.draws.reading, program.names(folder)?, console)?;
    crate::draws::tell_dropped(&draws, console);
    if command.dry_run {
        let text = dry_run(&draws, &program, &settings, folder, console)?.replace('\t', "    ");
        return console.print(text.lines().map(|line| printable(line) + "\n").collect::<String>().as_bytes());
    }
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
    extras::write(&command.estimating, &report.analysis, Some(&draws), &report.estimates, console)?;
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

/// The process that `run` starts for each run.
pub fn keep(folder: &Path) -> Result<()> {
    let is_signalled = Arc::default();
    catch(&[SIGINT, SIGTERM], &is_signalled)?;
    keep_run(folder, &is_signalled).map_err(|cause| Error::Os(format!("{}: {cause}", folder.display())))
}
