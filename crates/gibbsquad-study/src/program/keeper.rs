//! Watching over one run: starting it, ending all of it, and writing down how it ended.
//!
//! The keeper and the study share only the run's order. The keeper holds a lock on that file while it lives, and stops
//! the run if the file is deleted. So a later study can take over a run that an earlier one left.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::attempt::{ERRORS, INPUT, PRINTED};
use super::result_file;
use super::tree::Tree;
use crate::saved::order_v1::{ORDER, Order, Outcome};

/// How long a run has to tidy up once it is asked to end, and then to be gone once it is killed.
const GRACE: Duration = Duration::from_secs(3);

/// Open MPI kills its ranks so many seconds after it is asked to end, and by default one.
const MPI_GRACE: &str = "OMPI_MCA_odls_base_sigkill_timeout";

const PAUSE: Duration = Duration::from_millis(50);

/// What the first process of a run has done.
enum Event {
    Succeeded,
    Failed(String),
    WantsTerminal,
}

/// Makes the run that is ordered in this `folder`, from a process that does nothing else. See
/// [`Program::keeper`](super::Program::keeper). `is_signalled` says that the process was asked to end.
///
/// # Errors
///
/// If the order cannot be read, or the outcome cannot be written.
pub fn keep_run(folder: &Path, is_signalled: &AtomicBool) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    keep(folder, is_signalled, Some(std::process::id()))
}

/// `adopter` is as in [`Tree::of`].
pub(super) fn keep(folder: &Path, is_signalled: &AtomicBool, adopter: Option<u32>) -> io::Result<()> {
    let path = folder.join(ORDER);
    let text = std::fs::read_to_string(&path)?;
    let first_line = text.lines().next().unwrap_or_default();
    let order: Order = serde_json::from_str(first_line)?;
    let is_stopped = || is_signalled.load(Ordering::Relaxed) || path.try_exists().is_ok_and(|exists| !exists);
    let outcome = match start(&order, folder) {
        Ok(child) => match watch(child, &order, adopter, &is_stopped) {
            Ok(()) => result_file::collect(&order, folder, &is_stopped),
            Err(cause) => Outcome::Failed(cause),
        },
        Err(cause) => Outcome::Failed(format!("it cannot start: {cause}")),
    };
    // The line was left blank at its full length, so a full disk cannot refuse it.
    let mut file = OpenOptions::new().write(true).open(&path)?;
    file.seek(SeekFrom::Start(first_line.len() as u64 + 1))?;
    file.write_all(&serde_json::to_vec(&outcome)?)
}

fn start(order: &Order, folder: &Path) -> io::Result<Child> {
    let (program, arguments) = order.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(File::open(folder.join(INPUT))?);
    command.stdout(File::create(folder.join(PRINTED))?).stderr(File::create(folder.join(ERRORS))?);
    if std::env::var_os(MPI_GRACE).is_none() {
        command.env(MPI_GRACE, GRACE.as_secs().to_string());
    }
    if order.runs_in_folder {
        command.current_dir(folder);
    }
    in_own_group(&mut command).spawn()
}

/// So that a terminal's Ctrl-C reaches only the study, which then ends its runs in good order.
pub(super) fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

/// Returns once the run has ended. The error says why it has no result.
fn watch(child: Child, order: &Order, adopter: Option<u32>, is_stopped: &dyn Fn() -> bool) -> Result<(), String> {
    let started = Instant::now();
    let mut tree = Tree::of(child.id(), adopter);
    let events = events_of(child);
    let cause = loop {
        let event = events.recv_timeout(PAUSE);
        // Whatever it printed on being stopped is not a finished result.
        if is_stopped() {
            break "it was stopped".to_owned();
        }
        match (event, order.timeout.filter(|&timeout| started.elapsed() > timeout)) {
            (Ok(Event::Succeeded), _) => return Ok(()),
            (Ok(Event::Failed(cause)), _) => break cause,
            (Ok(Event::WantsTerminal), _) => {
                break "it stopped to ask something at the terminal, such as a password; runs must not need one"
                    .to_owned();
            }
            (Err(_), Some(timeout)) => break format!("it reached the timeout of {} s", timeout.as_secs_f64()),
            (Err(_), None) => {}
        }
    };
    tree.signal(false);
    let asked = Instant::now();
    while asked.elapsed() < 2 * GRACE && !tree.members().is_empty() {
        if asked.elapsed() > GRACE {
            tree.signal(true);
        }
        std::thread::sleep(PAUSE);
    }
    // Where the system does not list its processes, the group is all that can be reached.
    let _ = events.recv_timeout(GRACE.saturating_sub(asked.elapsed()));
    tree.signal(true);
    Err(cause)
}

fn events_of(mut child: Child) -> Receiver<Event> {
    let (sender, events) = channel();
    std::thread::spawn(move || {
        #[cfg(unix)]
        while let Some(is_for_terminal) = next_stop(&child) {
            if is_for_terminal {
                let _ = sender.send(Event::WantsTerminal);
            }
        }
        let _ = sender.send(match child.wait() {
            Ok(status) if status.success() => Event::Succeeded,
            Ok(status) => Event::Failed(format!("it ended with {status}")),
            Err(cause) => Event::Failed(format!("it was lost: {cause}")),
        });
    });
    events
}

/// Waits until it is stopped, and says whether that was for using the terminal. `None` once it has ended.
#[cfg(unix)]
fn next_stop(child: &Child) -> Option<bool> {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
    let wait =
        |options| rustix::io::retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(child)), options)).ok().flatten();
    // An ending is left for the caller to collect, and a stop is taken off so that it is seen only once.
    let signal = wait(WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT)?.stopping_signal()?;
    wait(WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
    Some([Signal::TTIN, Signal::TTOU].iter().any(|known| known.as_raw() == signal))
}
