//! The library's errors as Python exceptions.

use gibbsquad::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(gibbsquad, UnreliableError, PyRuntimeError, "Sampling ended in something that cannot be trusted.");

/// Keeps the binary's message, with its flags spelled as keywords.
pub fn exception(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Input(message) => PyValueError::new_err(
            message.replace("--allow-missing", "allow_missing=True").replace("--burn-in", "burn_in"),
        ),
        Error::Os(message) => PyOSError::new_err(message),
        Error::Unreliable(message) => UnreliableError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
    }
}
