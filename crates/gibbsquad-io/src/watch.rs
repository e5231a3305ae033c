//! Reporting the progress of reading, and stopping it.

use std::io::{self, Read};
use std::sync::OnceLock;

use gibbsquad_core::Monitor;

use crate::error::{Error, Result};

/// Passes progress on, and remembers being stopped.
pub(crate) struct Watch<'a> {
    monitor: &'a dyn Monitor,
    stop: OnceLock<Error>,
}

impl<'a> Watch<'a> {
    /// Runs `read`. Once it has been stopped, that is its outcome, whatever a decoder made of it.
    pub fn over<T>(monitor: &'a dyn Monitor, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let watch = Self { monitor, stop: OnceLock::new() };
        let outcome = read(&watch);
        watch.stop.into_inner().map_or(outcome, Err)
    }

    pub fn begin(&self, stage: &str, steps: usize) {
        self.monitor.begin(stage, steps);
    }

    pub fn advance(&self, steps: usize) -> Result<()> {
        self.monitor.advance(steps).map_err(|cause| self.stop.get_or_init(|| cause.into()).clone())
    }

    /// A reader that counts its bytes as steps.
    pub fn reader<R: Read>(&'a self, inner: R) -> Watched<'a, R> {
        Watched { watch: self, inner }
    }
}

pub(crate) struct Watched<'a, R> {
    watch: &'a Watch<'a>,
    inner: R,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const MOST_AT_ONCE: usize = 1 << 22;
        let length = buffer.len().min(MOST_AT_ONCE);
        let count = self.inner.read(&mut buffer[..length])?;
        self.watch.advance(count).map_err(io::Error::other)?;
        Ok(count)
    }
}
