//! The terminal: results on standard output, and progress and notes on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gibbsquad::core;
use gibbsquad::study::{Tally, Watcher};
use gibbsquad::wording::shell_word;
use gibbsquad::{Error, Monitor, Remedy, Result};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

pub struct Console {
    quiet: bool,
    bar: ProgressBar,
    is_interrupted: Arc<AtomicBool>,
    /// By a signal that a batch queue sends to every process of a job.
    is_terminated: Arc<AtomicBool>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{msg:20} {wide_bar} {elapsed}").expect("the template is valid");
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(0).with_style(style) };
        Self { quiet, bar, is_interrupted: Arc::default(), is_terminated: Arc::default() }
    }

    /// From now on Ctrl-C and `kill` cancel the work, so that it can end its children. The clock runs between events.
    pub fn catch_interrupts(&self) -> Result<()> {
        catch(&[SIGTERM], &self.is_terminated)?;
        catch(&[SIGINT, SIGTERM], &self.is_interrupted)?;
        // So does closing the terminal, but not under `nohup`.
        #[cfg(unix)]
        if !is_hangup_ignored() {
            catch(&[signal_hook::consts::SIGHUP], &self.is_interrupted)?;
        }
        self.bar.enable_steady_tick(std::time::Duration::from_secs(1));
        Ok(())
    }

    /// A result. A reader that has stopped listening is no error.
    pub fn print(&self, bytes: &[u8]) -> Result<()> {
        self.bar.finish_and_clear();
        match std::io::stdout().write_all(bytes) {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::Os(format!("cannot print: {cause}"))),
            _ => Ok(()),
        }
    }

    pub fn summary(&self, text: impl Display) {
        if !self.quiet {
            self.tell(&text.to_string());
        }
    }

    /// Doubts about a result are shown even when quiet.
    pub fn notes(&self, notes: &[String]) {
        for note in notes {
            self.tell(&format!("note: {note}"));
        }
    }

    pub fn error(&self, error: &Error) {
        self.bar.finish_and_clear();
        match error {
            Error::Undecided(cause, remedy) => self.tell(&format!("error: {cause}; {}", advice(remedy))),
            _ => self.tell(&format!("error: {error}")),
        }
    }

    fn tell(&self, text: &str) {
        // There is nowhere left to report a failure of standard error.
        let _ =
            self.bar.suspend(|| text.lines().try_for_each(|line| writeln!(std::io::stderr(), "{}", printable(line))));
    }
}

/// Has these signals raise a flag, in place of ending the process.
pub fn catch(signals: &[i32], flag: &Arc<AtomicBool>) -> Result<()> {
    for &signal in signals {
        signal_hook::flag::register(signal, Arc::clone(flag))
            .map_err(|cause| Error::Os(format!("cannot listen for Ctrl-C: {cause}")))?;
    }
    Ok(())
}

/// Linux lists the ignored signals. Elsewhere the sign of `nohup` is that it leaves no output on the terminal.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let has_terminal = || std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
    mask.map_or_else(|| !has_terminal(), |mask| mask >> (signal_hook::consts::SIGHUP - 1) & 1 == 1)
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Watcher for Console {
    fn tally(&self, Tally { done, failed, left }: Tally) {
        self.bar.set_message(format!("{done} done, {failed} failed, {left} left"));
        self.bar.set_length((done + failed + left) as u64);
        self.bar.set_position((done + failed) as u64);
    }

    fn summary(&self, summary: &str) {
        Console::summary(self, summary);
    }

    fn note(&self, note: &str) {
        self.notes(&[note.to_owned()]);
    }

    fn is_terminated(&self) -> bool {
        self.is_terminated.load(Ordering::Relaxed)
    }
}

impl Monitor for Console {
    fn begin(&self, stage: &str, steps: usize) {
        self.bar.set_message(stage.to_owned());
        self.bar.set_position(0);
        self.bar.set_length(steps.max(1) as u64);
    }

    fn advance(&self, steps: usize) -> std::result::Result<(), core::Error> {
        if !self.bar.is_hidden() {
            self.bar.inc(steps as u64);
        }
        if self.is_interrupted.load(Ordering::Relaxed) { Err(core::Error::Cancelled) } else { Ok(()) }
    }
}

fn advice(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Weights(name) => format!("give --weights {} or --weights none", shell_word(name)),
        Remedy::ChainAxis => "give --chain-axis: 0 for chains × draws, or 1 for emcee's steps × walkers".into(),
        Remedy::BurnIn => "give --burn-in, such as 0.3, or 0 to keep every row".into(),
        Remedy::AllowMissing => "run them again, or go on without them with --allow-missing".into(),
        Remedy::Overwrite => "choose another name, or replace it with --force".into(),
        Remedy::Categories => "mend it, name the column in --categories, or leave it out with --columns".into(),
        Remedy::AllDraws => "give them with --draws".into(),
        Remedy::Draws => "give them with --draws, or use --estimator average".into(),
        Remedy::Resume => {
            "restore the simulator, start afresh in another folder, or keep the old runs with --resume".into()
        }
        Remedy::AllowGaps => "estimate from the other runs with --allow-missing".into(),
        Remedy::NoData(code) => format!("give --missing={code} if it marks a gap, or --missing none if it is a result"),
        Remedy::Select(name) => {
            format!("to keep it, name it in --columns, as in --columns {}", shell_word(&format!("*,{name}")))
        }
        Remedy::Template(file) => format!("add --template {}", shell_word(file)),
        Remedy::OneAtATime => "have each run keep its files in {.dir}, give them as a --template, or use -j 1".into(),
        Remedy::Elsewhere => "choose another folder".into(),
        Remedy::Columns => "--columns '!NAME' leaves one out".into(),
    }
}

/// Keeps a name from a file from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
