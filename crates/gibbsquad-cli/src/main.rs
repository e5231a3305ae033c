//! The `gibbsquad` command.

mod args;
mod classify;
mod console;
mod decisions;
mod draws;
mod estimate;
mod estimating;
mod extras;
mod outputs;
mod report;
mod run;
mod table;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use gibbsquad::{Error, Result};

use crate::args::{Arguments, Command};
use crate::console::Console;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let console = Console::new(arguments.quiet);
    match run(&arguments, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            // As a shell reports Ctrl-C.
            if error == Error::Cancelled { ExitCode::from(130) } else { ExitCode::FAILURE }
        }
    }
}

fn run(arguments: &Arguments, console: &Console) -> Result<()> {
    if let Command::Keep { folder } = &arguments.command {
        return run::keep(folder);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0).into()).build();
    let pool = pool.map_err(|cause| Error::Os(format!("cannot start the threads: {cause}")))?;
    // Working from inside the pool spares each parallel loop a hand-over between threads.
    pool.install(|| match &arguments.command {
        Command::Run(command) => run::run(command, console),
        Command::Inspect(command) => draws::inspect(command, console),
        Command::Thin(command) => draws::thin(command, console),
        Command::Estimate(command) => estimate::run(command, console),
        Command::Fit(command) => classify::fit(command, console),
        Command::Predict(command) => classify::predict(command, console),
        Command::Keep { .. } => unreachable!("a keeper needs no threads"),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "gibbsquad", &mut script);
            console.print(&script)
        }
    })
}
