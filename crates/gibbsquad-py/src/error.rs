//! The library's errors as Python exceptions.

use gibbsquad::{Error, Remedy};
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(gibbsquad, UnreliableError, PyRuntimeError, "Sampling ended in something that cannot be trusted.");

/// The binary's message, with a keyword where that has a flag.
pub fn exception(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Input(message) => PyValueError::new_err(message),
        Error::Undecided(cause, remedy) => {
            let message = format!("{cause}; {}", advice(&remedy));
            if remedy == Remedy::Overwrite {
                PyFileExistsError::new_err(message)
            } else {
                PyValueError::new_err(message)
            }
        }
        Error::Os(message) => PyOSError::new_err(message),
        Error::Unreliable(message) => UnreliableError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
    }
}

fn advice(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Weights(name) => format!("give weights={name:?} or weights=\"none\""),
        Remedy::ChainAxis => "give chain_axis: 0 for chains × draws, or 1 for emcee's steps × walkers".into(),
        Remedy::BurnIn => "give burn_in, such as 0.3, or 0 to keep every row".into(),
        Remedy::AllowMissing => "run them again, or go on without them with allow_missing=True".into(),
        Remedy::Overwrite => "choose another name, or replace it with overwrite=True".into(),
        Remedy::Categories => "mend it, or give the column the type \"category\"".into(),
        Remedy::AllDraws => "give them, as in result.predictions(draws)".into(),
        Remedy::Draws => "give them with nodes.with_draws(draws), or use estimator=\"average\"".into(),
        Remedy::Resume => {
            "restore the simulator, start afresh with another checkpoint, or keep the old runs by giving this one as resume".into()
        }
        Remedy::AllowGaps => "estimate from the other runs with allow_missing=True".into(),
        Remedy::NoData(code) => format!("give missing={code} if it marks a gap, or missing=\"none\" if it is a result"),
        Remedy::Select(name) => format!("to keep it, give columns=[\"*\", {name:?}]"),
        Remedy::Template(file) => format!("have {file} filled in"),
        Remedy::OneAtATime => "have each run keep its files in a folder of its own, or give no executor".into(),
        Remedy::Elsewhere => "choose another checkpoint, or delete it to start again".into(),
        Remedy::Columns => "columns=\"!NAME\" leaves one out".into(),
    }
}
