//! A simulator that is a program.

mod attempt;
mod claim;
mod dry_run;
mod folder;
mod input;
mod keeper;
mod queue;
mod result_file;
mod shared_files;
mod sources;
mod tree;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gibbsquad_quadrature::{Monitor, Result, Silent};

pub use self::dry_run::dry_run;
pub use self::folder::{folder_files, read_folder, run_program};
pub use self::keeper::keep_run;
use crate::Tally;

/// A program that is started once for each node, without a shell.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// The program and its arguments, in which `{name}` stands for a column, and `{.dir}` for the run's own folder.
    pub command: Vec<String>,
    /// Files that are filled in likewise in that folder, and folders whose whole content is. The command then runs there.
    pub templates: Vec<PathBuf>,
    /// The files in which a run leaves its result, if it does not print it. They may hold `{name}` too.
    pub results: Vec<String>,
    /// A run has failed if its logs or its results hold one of these texts.
    pub fail_on: Vec<String>,
    /// Ends a run, and all that it started, after so long.
    pub timeout: Option<Duration>,
    /// The most runs at a time.
    pub jobs: usize,
    /// A command that calls [`keep_run`] on the folder that is added as its last argument. Each run is then watched by
    /// a process of its own, and is recovered if it outlives this one. If it is empty, threads do that.
    pub keeper: Vec<OsString>,
}

impl Program {
    /// One run at a time, for as long as it takes.
    pub fn new(command: Vec<String>) -> Self {
        Self {
            command,
            templates: Vec::new(),
            results: Vec::new(),
            fail_on: Vec::new(),
            timeout: None,
            jobs: 1,
            keeper: Vec::new(),
        }
    }

    /// Every file that it is seen to need.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let named = sources::mentions(&self.command).map(PathBuf::from);
        named.chain(self.templates.iter().cloned()).filter(|path| path.is_file()).collect()
    }

    /// The names that it asks for, which make [categories](gibbsquad_io::ReadOptions::categories) of text columns.
    /// `folder` is the study's.
    ///
    /// # Errors
    ///
    /// If a template cannot be read.
    pub fn names(&self, folder: &Path) -> Result<Vec<String>> {
        input::names_in(self, folder)
    }
}

/// Follows a study of a program. Its monitor can cancel, which ends the runs that are under way.
pub trait Watcher: Monitor {
    /// A run has ended, or some are about to start.
    fn tally(&self, _tally: Tally) {}

    /// What is going well, and may be passed over.
    fn summary(&self, _summary: &str) {}

    /// Something that the user should know now, and not hours later.
    fn note(&self, _note: &str) {}

    /// Whether what cancelled the study may have reached its runs too, as when a batch queue ends the whole job.
    fn is_terminated(&self) -> bool {
        false
    }
}

impl Watcher for Silent {}
