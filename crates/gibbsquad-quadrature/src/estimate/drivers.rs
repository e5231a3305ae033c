//! The parameters that an output's variance comes from, by name.

use gibbsquad_core::Variable;
use gibbsquad_eval::{Explained, Interval};
use serde::Serialize;

use super::Output;
use crate::NodeRows;
use crate::wording::named;

/// The most variance that the emulator may leave unexplained, noise apart. Calibrated: see `benches/drivers.py`.
const MOST_UNEXPLAINED: f64 = 0.1;

/// A parameter, and the share Var(E[y | x])/Var(y) of an output's variance that it explains.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Driver {
    /// A column or a whole array.
    pub name: String,
    /// From 0 to 1.
    pub share: f64,
}

/// One output's drivers, the largest first. Dependent parameters explain the same part, so the sum may exceed 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Drivers {
    /// Every column. An output that never varied has none.
    #[serde(rename = "drivers")]
    pub columns: Vec<Driver>,
    /// Every variable, with the elements of an array taken together.
    #[serde(rename = "variable_drivers")]
    pub variables: Vec<Driver>,
    /// Whether the emulator fits well enough for the shares to be trusted.
    #[serde(rename = "drivers_reliable")]
    pub are_reliable: bool,
}

impl Drivers {
    pub(super) fn add_to(outputs: &mut [Output], shares: Vec<Option<Explained>>, rows: &NodeRows) {
        let arrays = Variable::all_of(&rows.columns);
        let name = |explained: Option<Explained>, interval: &Interval| {
            let Some(Explained { by_column, by_array }) = explained else { return Self::default() };
            let columns = rows.names.iter().zip(by_column);
            let scalars = columns.clone().zip(&rows.columns).filter(|(_, column)| column.index.is_empty());
            let variables = arrays.iter().map(|array| &array.name).zip(by_array).chain(scalars.map(|(one, _)| one));
            let unexplained = 1.0 - interval.fit.unwrap_or(0.0) - interval.noise.unwrap_or(0.0);
            Self {
                variables: ranked(variables),
                columns: ranked(columns),
                are_reliable: unexplained <= MOST_UNEXPLAINED,
            }
        };
        for (output, explained) in outputs.iter_mut().zip(shares) {
            output.drivers = Some(name(explained, &output.interval));
        }
    }

    /// Whether there are shares that should not be trusted.
    pub fn are_doubtful(&self) -> bool {
        !self.are_reliable && !self.columns.is_empty()
    }

    /// The whole arrays, which are not among the columns.
    pub fn arrays(&self) -> impl Iterator<Item = &Driver> {
        self.variables.iter().filter(|variable| self.columns.iter().all(|column| column.name != variable.name))
    }
}

fn ranked<'a>(shares: impl Iterator<Item = (&'a String, f64)>) -> Vec<Driver> {
    let mut drivers: Vec<Driver> = shares.map(|(name, share)| Driver { name: name.clone(), share }).collect();
    drivers.sort_by(|a, b| b.share.total_cmp(&a.share));
    drivers
}

pub(super) fn caveat(outputs: &[Output]) -> Option<String> {
    let doubtful = outputs.iter().filter(|output| output.drivers.as_ref().is_some_and(Drivers::are_doubtful));
    let names: Vec<_> = doubtful.map(|output| &output.name).collect();
    let cause = "the drivers' shares are unreliable, as the fit is poor; the true ones are often larger";
    (!names.is_empty()).then(|| format!("{}: {cause}", named(names)))
}
