//! Progress reports and cancellation.

use crate::Error;

/// Follows a long computation, from any of its threads.
pub trait Monitor: Sync {
    /// A stage of about this many steps begins.
    fn begin(&self, _stage: &str, _steps: usize) {}

    /// Some more steps are done.
    ///
    /// # Errors
    ///
    /// Return [`Error::Cancelled`] to stop the computation.
    fn advance(&self, _steps: usize) -> Result<(), Error> {
        Ok(())
    }
}

/// Reports nothing and never stops.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Monitor for Silent {}

/// Passes on cancellation alone, for work that is not counted in the stage's steps.
pub struct Uncounted<'a>(pub &'a dyn Monitor);

impl Monitor for Uncounted<'_> {
    fn advance(&self, _: usize) -> Result<(), Error> {
        self.0.advance(0)
    }
}
