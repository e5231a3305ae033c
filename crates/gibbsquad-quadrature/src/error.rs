//! What can go wrong, sorted by what the user can do about it.

use gibbsquad_core::Remedy;

/// A failure, worded for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data or the settings are wrong.
    #[error("{0}")]
    Input(String),
    /// The data leave something open that only the user can settle, with the setting that does so.
    #[error("{0}")]
    Undecided(String, Remedy),
    /// A file could not be read or written.
    #[error("{0}")]
    Os(String),
    /// Sampling ended in something that cannot be trusted.
    #[error("{0}")]
    Unreliable(String),
    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("stopped")]
    Cancelled,
}

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl From<gibbsquad_io::Error> for Error {
    fn from(error: gibbsquad_io::Error) -> Self {
        match error.remedy() {
            Some(remedy) => Self::Undecided(error.to_string(), remedy.clone()),
            None if error.is_cancelled() => Self::Cancelled,
            None if error.is_os() => Self::Os(error.to_string()),
            None => Self::Input(error.to_string()),
        }
    }
}

impl From<gibbsquad_core::Error> for Error {
    fn from(error: gibbsquad_core::Error) -> Self {
        match error {
            gibbsquad_core::Error::Settings(message) => Self::Input(message),
            gibbsquad_core::Error::Unreliable(message) => Self::Unreliable(message),
            gibbsquad_core::Error::Cancelled => Self::Cancelled,
        }
    }
}
