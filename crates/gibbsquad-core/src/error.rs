//! The one error of all the numerical crates.

/// Why a computation gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The settings or the inputs make no sense.
    #[error("{0}")]
    Settings(String),
    /// The run ended in something that cannot be trusted.
    #[error("{0}")]
    Unreliable(String),
    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("stopped")]
    Cancelled,
}
