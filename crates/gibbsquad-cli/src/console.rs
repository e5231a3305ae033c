//! The terminal: results on standard output, and progress and notes on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use gibbsquad::sampler::SamplerError;
use gibbsquad::{Error, Monitor, Remedy, Result};
use indicatif::{ProgressBar, ProgressStyle};

pub struct Console {
    quiet: bool,
    bar: ProgressBar,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{msg:20} {wide_bar} {elapsed}").expect("the template is valid");
        Self { quiet, bar: if quiet { ProgressBar::hidden() } else { ProgressBar::new(0).with_style(style) } }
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
        notes.iter().for_each(|note| self.tell(&format!("note: {note}")));
    }

    pub fn error(&self, error: &Error) {
        match error {
            Error::Undecided(cause, remedy) => self.tell(&format!("error: {cause}; {}", advice(remedy))),
            _ => self.tell(&format!("error: {error}")),
        }
    }

    fn tell(&self, text: &str) {
        self.bar.finish_and_clear();
        // There is nowhere left to report a failure of standard error.
        let _ = text.lines().try_for_each(|line| writeln!(std::io::stderr(), "{}", printable(line)));
    }
}

impl Monitor for Console {
    fn begin(&self, stage: &str, steps: usize) {
        self.bar.set_message(stage.to_owned());
        self.bar.set_position(0);
        self.bar.set_length(steps.max(1) as u64);
    }

    fn advance(&self, steps: usize) -> std::result::Result<(), SamplerError> {
        if !self.bar.is_hidden() {
            self.bar.inc(steps as u64);
        }
        Ok(())
    }
}

fn advice(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Weights(name) => format!("give --weights {} or --weights none", shell_word(name)),
        Remedy::ChainAxis => "give --chain-axis: 0 for chains × draws, or 1 for emcee's steps × walkers".into(),
        Remedy::BurnIn => "give --burn-in, such as 0.3, or 0 to keep every row".into(),
        Remedy::AllowMissing => "run them again, or go on without them with --allow-missing".into(),
        Remedy::Overwrite => "choose another name, or replace it with --force".into(),
        Remedy::Draws => "give them with --draws, or use --estimator average".into(),
        Remedy::Columns => "--columns '!NAME' leaves one out".into(),
    }
}

/// A name from a file, safe to paste into a shell.
fn shell_word(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

/// Keeps a name from a file from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
