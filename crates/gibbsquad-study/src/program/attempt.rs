//! One attempt at a node, in a folder of its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;

use gibbsquad_io::Printed;
use gibbsquad_quadrature::{Error, NodeRows, Result};

use super::input::{Input, Values};
use super::{Program, keeper};
use crate::saved::order_v1::{ORDER, Order, Outcome, ResultFile};
use crate::{Ending, Failure, FailureKind, Run, Task};

pub(super) const INPUT: &str = "stdin.csv";
pub(super) const PRINTED: &str = "stdout.log";
pub(super) const ERRORS: &str = "stderr.log";

/// So much of the end of a log is shown.
const SHOWN_BYTES: u64 = 1 << 10;
const SHOWN_LINES: usize = 5;

#[derive(Debug, Clone)]
pub(super) struct Attempt {
    /// As the user would write it.
    pub folder: PathBuf,
}

/// A run that is under way: its keeper's process, if it has one, and a wait for its end.
pub(super) struct Started {
    pub keeper: Option<u32>,
    pub wait: Box<dyn FnOnce() + Send>,
}

impl Attempt {
    /// In a new folder within `runs`, so that no attempt sees or harms the files of another: `7`, `7.2`, `7.3`, …, or
    /// for a repeat `7.check`, `7.check.2`, ….
    pub fn create(runs: &Path, task: &Task) -> Result<Self> {
        let name = format!("{}{}", task.node + 1, if task.ticket.is_some() { "" } else { ".check" });
        fs::create_dir_all(runs).map_err(|cause| unwritable(runs, &cause))?;
        let mut folder = runs.join(&name);
        for count in 2.. {
            match fs::create_dir(&folder) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => folder = runs.join(format!("{name}.{count}")),
                Err(cause) => return Err(unwritable(&folder, &cause)),
                Ok(()) => break,
            }
        }
        Ok(Self { folder })
    }

    /// The last attempt at a node, repeats apart.
    pub fn latest(runs: &Path, node: usize) -> Self {
        let later = (2..).map(|count| runs.join(format!("{}.{count}", node + 1))).take_while(|folder| folder.is_dir());
        Self { folder: later.last().unwrap_or_else(|| runs.join((node + 1).to_string())) }
    }

    /// Those that an earlier study left without seeing them end.
    pub fn left_in(runs: &Path) -> Vec<Self> {
        let mut folders: Vec<PathBuf> =
            runs.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.retain(|folder| folder.join(ORDER).is_file());
        folders.sort_by_cached_key(|folder| folder.join(ORDER).metadata().and_then(|it| it.modified()).ok());
        folders.into_iter().map(|folder| Self { folder }).collect()
    }

    pub fn start(&self, program: &Program, input: &Input, rows: &NodeRows, task: &Task) -> Result<Started> {
        let failed = |cause: io::Error| unwritable(&self.folder, &cause);
        let folder = absolute(&self.folder).map_err(failed)?;
        let values = Values { rows, node: task.node, folder: &folder };
        for entry in &input.templates {
            entry
                .write(&folder, entry.fill(values)?)
                .map_err(|cause| unwritable(&self.folder.join(&entry.target), &cause))?;
        }
        for (name, stand_in) in &input.stand_ins {
            stand_in.make(&folder.join(name)).map_err(|cause| unwritable(&self.folder.join(name), &cause))?;
        }
        if !folder.join(INPUT).exists() {
            fs::write(folder.join(INPUT), rows.csv_of(task.node)).map_err(failed)?;
        }
        let result = |(name, given): (String, &String)| {
            let is_common = name == *given;
            ResultFile::before_run(name, &folder, is_common, program.jobs)
        };
        let order = Order {
            ticket: task.ticket.clone(),
            command: input.command(values)?,
            runs_in_folder: input.runs_in_folder(),
            timeout: program.timeout,
            results: input.results(values)?.into_iter().zip(&program.results).map(result).collect(),
        };
        hand_over(&order, folder, &program.keeper).map_err(|cause| {
            self.dismiss();
            Error::Os(format!("{}: cannot start the run: {cause}", self.folder.display()))
        })
    }

    /// Whether its keeper is alive, and otherwise a wait until it no longer is.
    pub fn still_going(&self) -> Option<Started> {
        let order = File::options().read(true).write(true).open(self.folder.join(ORDER)).ok()?;
        let is_held = matches!(order.try_lock(), Err(fs::TryLockError::WouldBlock));
        is_held.then(|| Started { keeper: None, wait: Box::new(move || drop(order.lock())) })
    }

    /// Stops the run if it is under way, and keeps any later study from recovering it.
    pub fn dismiss(&self) {
        let _ = fs::remove_file(self.folder.join(ORDER));
    }

    pub fn order(&self) -> Option<Order> {
        self.order_line(0)
    }

    /// Whether it has finished with a result that is not from its own folder.
    pub fn has_written_outside(&self) -> bool {
        matches!(self.order_line(1), Some(Outcome::Finished(files)) if files.iter().any(|file| file.was_outside))
    }

    fn order_line<T: serde::de::DeserializeOwned>(&self, line: usize) -> Option<T> {
        serde_json::from_str(fs::read_to_string(self.folder.join(ORDER)).ok()?.lines().nth(line)?).ok()
    }

    /// Once its keeper has gone.
    pub fn ending(&self, fail_on: &[String]) -> Ending {
        let files = match self.order_line(1) {
            Some(Outcome::Finished(files)) => files,
            Some(Outcome::Unwritten(cause)) => {
                let failure = self.marked_failure(fail_on, &[]);
                return Err(failure.unwrap_or_else(|| self.failure(&cause, FailureKind::Unusable)));
            }
            Some(Outcome::Failed(cause)) => return Err(self.failure(&cause, FailureKind::Crashed)),
            None => return Err(self.failure("the process that watched over it was killed", FailureKind::Crashed)),
        };
        let paths: Vec<PathBuf> = files.iter().map(|file| self.folder.join(&file.path)).collect();
        if let Some(failure) = self.marked_failure(fail_on, &paths) {
            return Err(failure);
        }
        let named: Vec<(&str, &Path)> =
            files.iter().zip(&paths).map(|(file, path)| (file.name.as_str(), path.as_path())).collect();
        let printed = match named[..] {
            [] => Printed::read_printed("what it printed", &self.folder.join(PRINTED)),
            _ => Printed::read_files(&named),
        };
        let printed = printed.map_err(|cause| {
            let kind = if cause.is_ambiguous() { FailureKind::Ambiguous } else { FailureKind::Unusable };
            let text = paths.first().filter(|_| paths.len() == 1).cloned().unwrap_or_else(|| self.folder.join(PRINTED));
            let mut failure = self.failure(&cause.to_string(), kind);
            if kind == FailureKind::Ambiguous {
                failure.cause = format!("{cause} (logs in {}){}", self.folder.display(), last_lines(&text));
            }
            failure
        })?;
        Run::of_printed(printed).map_err(|cause| self.failure(&cause.to_string(), FailureKind::Crashed))
    }

    /// If its logs or these `results` have a line with one of the `marks`.
    pub fn marked_failure(&self, marks: &[String], results: &[PathBuf]) -> Option<Failure> {
        let entries = self.folder.read_dir().ok().filter(|_| !marks.is_empty())?;
        let mut logs: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        logs.retain(|path| path.extension().is_some_and(|ending| ending == "log") && !path.is_symlink());
        logs.sort();
        let is_marked = |line: &Vec<u8>| marks.iter().any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some());
        logs.iter().chain(results).find_map(|path| {
            let line = BufReader::new(File::open(path).ok()?).split(b'\n').map_while(io::Result::ok).find(is_marked)?;
            let line: String = String::from_utf8_lossy(&line).trim().chars().take(200).collect();
            Some(Failure::new(format!("{} has the line {line:?}", path.display())))
        })
    }

    fn failure(&self, cause: &str, kind: FailureKind) -> Failure {
        // Programs in Fortran often have only one stream.
        let is_silent = kind == FailureKind::Crashed && last_lines(&self.folder.join(ERRORS)).is_empty();
        let shown = last_lines(&self.folder.join(if is_silent { PRINTED } else { ERRORS }));
        Failure { cause: format!("{cause} (logs in {}){shown}", self.folder.display()), kind }
    }
}

/// Writes the order, and has a `keeper` carry it out.
fn hand_over(order: &Order, folder: PathBuf, keeper: &[OsString]) -> io::Result<Started> {
    let room =
        1000 + 3 * (serde_json::to_string(&order.results)?.len() + order.results.len() * folder.as_os_str().len());
    fs::write(folder.join(ORDER), format!("{}\n{}\n", serde_json::to_string(order)?, " ".repeat(room)))?;
    let lock = File::options().read(true).write(true).open(folder.join(ORDER))?;
    // Some file systems have no locks.
    let _ = lock.try_lock();
    let Some((program, arguments)) = keeper.split_first() else {
        let wait = move || {
            let _lock = lock;
            let _ = keeper::keep(&folder, &AtomicBool::new(false), None);
        };
        return Ok(Started { keeper: None, wait: Box::new(wait) });
    };
    // As its standard input, the lock passes to the keeper with no moment between, and goes no further.
    let mut command = Command::new(program);
    command.args(arguments).arg(&folder).stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = keeper::in_own_group(&mut command).spawn()?;
    Ok(Started { keeper: Some(child.id()), wait: Box::new(move || drop(child.wait())) })
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::Os(format!("{}: cannot write it: {cause}", path.display()))
}

/// Each on a line of its own, after a bar.
fn last_lines(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
        file.take(SHOWN_BYTES).read_to_end(&mut bytes)
    });
    let text = String::from_utf8_lossy(&bytes).replace('\t', "  ");
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(|line| format!("\n  | {line}")).collect()
}
