//! Control variates from the score g = ∇ log π, which lower the draws' own error.
//!
//! For a polynomial P, the function ΔP + ∇P·g has the mean zero under π, if π fades at every edge of its support.
//! What an output shares with such functions is therefore known exactly, and only the rest is left to the draws.

mod controls;
mod identities;

pub use self::controls::Controls;
use crate::{Error, Points};

/// The score at each of some draws, in coordinates that range over all of ℝᵈ.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores {
    /// The draws in those coordinates.
    pub coordinates: Points,
    /// ∂ log π/∂x there, with the Jacobian of any change of coordinates included in π.
    pub gradients: Points,
}

impl Scores {
    /// Those of some rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        let [coordinates, gradients] = [&self.coordinates, &self.gradients].map(|all| all.select(rows.iter().copied()));
        Self { coordinates, gradients }
    }

    /// Checks that they are finite, with a row for each of so many `draws`.
    ///
    /// # Errors
    ///
    /// If not.
    pub fn check_shape(&self, draws: usize) -> Result<(), Error> {
        let Self { coordinates, gradients } = self;
        if (coordinates.len(), gradients.len(), coordinates.dim()) != (draws, draws, gradients.dim()) {
            let rows = gradients.len();
            let columns = gradients.dim();
            let wanted = format!("{draws} draws of {} coordinates", coordinates.dim());
            return Err(Error::Settings(format!("there are {rows} rows of {columns} gradients, but {wanted}")));
        }
        let unsound = |all: &Points| all.rows().position(|row| !row.iter().all(|value| value.is_finite()));
        match unsound(gradients).or(unsound(coordinates)) {
            Some(row) => Err(Error::Settings(format!("the gradient at draw {} is not finite", row + 1))),
            None => Ok(()),
        }
    }
}
