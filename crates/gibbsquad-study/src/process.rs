//! One run of a program, in a folder of its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf, absolute};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant, SystemTime};

use gibbsquad_io::Printed;

use super::Run;
use super::program::{Blanks, Prepared};
use super::sources::modified;
use gibbsquad_quadrature::NodeRows;
use gibbsquad_quadrature::{CHAIN, DRAW, NODE, REPLICATE};

const INPUT: &str = "stdin.csv";
const PRINTED: &str = "stdout.log";
const ERRORS: &str = "stderr.log";

/// How long a run has to tidy up once it is asked to end.
const GRACE: Duration = Duration::from_secs(2);

/// So much of the end of a result is read, and of a log that is shown.
const RESULT_BYTES: u64 = 1 << 26;
const SHOWN_BYTES: u64 = 1 << 10;
const SHOWN_LINES: usize = 5;

/// Why a run has no result.
#[derive(Debug, Clone)]
pub(super) struct Failure {
    pub cause: String,
    /// Whether it ended well, but left nothing that can be read as numbers.
    pub is_unusable: bool,
}

/// A run, with the names of the outputs that were left out as text.
pub(super) type Ending = Result<(Run, Vec<String>), Failure>;

pub(super) struct Process {
    child: Child,
    /// As the user would write it.
    folder: PathBuf,
    result: Option<ResultFile>,
    timeout: Option<Duration>,
    started: Instant,
    asked_to_end: Option<Instant>,
    has_ended: bool,
}

/// Where a run may leave its result.
struct ResultFile {
    /// Within its folder, if the name is relative.
    path: PathBuf,
    /// From the working directory, with the time of any file that was there before.
    outside: PathBuf,
    before: Option<SystemTime>,
    /// Whether all runs have the same `outside`, and whether they can be under way together.
    is_common: bool,
    is_contested: bool,
}

impl Process {
    /// In a new folder within `runs`, so that no attempt sees or harms the files of another.
    pub fn start(prepared: &Prepared<'_>, rows: &NodeRows, node: usize, runs: &Path) -> io::Result<Self> {
        let folder = new_folder(runs, node + 1)?;
        let blanks = Blanks::of(rows, node, &absolute(&folder)?);
        fs::write(folder.join(INPUT), rows.csv_of([node]))?;
        let mut command = Command::new(blanks.fill(&prepared.command[0]));
        command.args(prepared.command[1..].iter().map(|argument| blanks.fill(argument)));
        command.stdin(File::open(folder.join(INPUT))?);
        command.stdout(File::create(folder.join(PRINTED))?).stderr(File::create(folder.join(ERRORS))?);
        if let Some(template) = &prepared.template {
            fs::write(folder.join(&template.name), blanks.fill_bytes(&template.text))?;
            fs::set_permissions(folder.join(&template.name), template.permissions.clone())?;
            command.current_dir(&folder);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let result = prepared.program.result.as_ref().map(|name| {
            let outside = PathBuf::from(blanks.fill(name));
            let is_common = outside == Path::new(name);
            let is_contested = is_common && prepared.program.jobs > 1;
            ResultFile { path: folder.join(&outside), before: modified(&outside), outside, is_common, is_contested }
        });
        let timeout = prepared.program.timeout;
        let started = Instant::now();
        Ok(Self { child: command.spawn()?, folder, result, timeout, started, asked_to_end: None, has_ended: false })
    }

    /// How it ended, if it has.
    pub fn poll(&mut self) -> Option<Ending> {
        let status = match self.child.try_wait() {
            Ok(Some(status)) => Ok(status),
            Ok(None) => {
                if self.timeout.is_some_and(|timeout| self.started.elapsed() > timeout) {
                    self.ask_to_end();
                }
                if self.asked_to_end.is_some_and(|asked| asked.elapsed() > GRACE) {
                    self.signal(true);
                }
                return None;
            }
            Err(cause) => Err(cause),
        };
        self.has_ended = true;
        Some(self.ending(status))
    }

    pub fn ask_to_end(&mut self) {
        if self.asked_to_end.is_none() {
            self.asked_to_end = Some(Instant::now());
            self.signal(false);
        }
    }

    fn ending(&mut self, status: io::Result<ExitStatus>) -> Ending {
        // Whatever it printed on being stopped is not a finished result.
        if self.asked_to_end.is_some() {
            self.signal(true);
            let seconds = self.timeout.unwrap_or_default().as_secs_f64();
            return Err(self.failure(&format!("it reached the timeout of {seconds} s"), false));
        }
        match status {
            Ok(status) if status.success() => {}
            Ok(status) => return Err(self.failure(&format!("it ended with {status}"), false)),
            Err(cause) => return Err(self.failure(&format!("it was lost: {cause}"), false)),
        }
        let Printed { mut arrays, left_out } = self.read().map_err(|cause| self.failure(&cause, true))?;
        arrays.retain(|array| ![NODE, DRAW, CHAIN, REPLICATE].contains(&array.name.as_str()));
        Ok((Run::of(&arrays).map_err(|cause| self.failure(&cause.to_string(), false))?, left_out))
    }

    fn read(&self) -> Result<Printed, String> {
        let (path, source) = match &self.result {
            Some(result) => (result.find(&self.folder)?, result.outside.display().to_string()),
            None => (self.folder.join(PRINTED), "what it printed".into()),
        };
        let bytes = tail(&path, RESULT_BYTES).map_err(|cause| format!("{source}: cannot read: {cause}"))?;
        Printed::parse(&source, &bytes).map_err(|cause| cause.to_string())
    }

    fn failure(&self, cause: &str, is_unusable: bool) -> Failure {
        let log = tail(&self.folder.join(ERRORS), SHOWN_BYTES).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let shown: String =
            lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(|line| format!("\n  | {line}")).collect();
        Failure { cause: format!("{cause} (logs in {}){shown}", self.folder.display()), is_unusable }
    }

    /// Reaches all that the run started.
    #[cfg(unix)]
    fn signal(&mut self, is_final: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // It fails only if they have all ended.
        let _ = kill_process_group(Pid::from_child(&self.child), if is_final { Signal::KILL } else { Signal::TERM });
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _: bool) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_ended {
            self.signal(true);
            let _ = self.child.wait();
        }
    }
}

impl ResultFile {
    fn find(&self, folder: &Path) -> Result<PathBuf, String> {
        let name = self.outside.display();
        if self.outside.is_relative() && self.path.is_file() {
            return Ok(self.path.clone());
        }
        if modified(&self.outside).is_none_or(|now| Some(now) == self.before) {
            return Err(format!("it did not write {name}"));
        }
        if self.is_contested {
            return Err(format!("runs side by side would all write {name}; have each write into {{.dir}}"));
        }
        if !self.is_common {
            return Ok(self.outside.clone());
        }
        // The next run would write over it.
        let kept = folder.join(self.outside.file_name().unwrap_or_default());
        let moved = fs::copy(&self.outside, &kept).and_then(|_| fs::remove_file(&self.outside));
        moved.map(|()| kept).map_err(|cause| format!("{name}: cannot move it into the run's folder: {cause}"))
    }
}

/// `7`, or else `7.2`, `7.3`, ….
fn new_folder(runs: &Path, number: usize) -> io::Result<PathBuf> {
    fs::create_dir_all(runs)?;
    let mut folder = runs.join(number.to_string());
    for attempt in 2.. {
        match fs::create_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => folder = runs.join(format!("{number}.{attempt}")),
            created => return created.map(|()| folder),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

fn tail(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
