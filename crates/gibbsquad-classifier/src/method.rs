//! The ways to draw a classifier's nodes.

use std::str::FromStr;

use gibbsquad_quadrature::{Error, Result};

/// A way to draw a classifier's nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// As [`sample`](gibbsquad_quadrature::sample) does: by far the most accurate.
    Gibbs,
    /// The [paper's recipe](crate::paper::Recipe::PAPER).
    Paper,
    /// Consecutive [Metropolis states](crate::paper::metropolis).
    Metropolis,
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "gibbs" => Ok(Self::Gibbs),
            "paper" => Ok(Self::Paper),
            "metropolis" => Ok(Self::Metropolis),
            _ => Err(Error::Input(format!("the method is gibbs, paper or metropolis, not {name:?}"))),
        }
    }
}
