//! Two quantities against each other in some joint runs, as in a cost-effectiveness plane.

use gibbsquad_eval::{Emulated, Quantity};

use super::asked::Asking;
use crate::language::Array;
use crate::{Error, Expression, Monitor, Result};

const POINTS: usize = 512;
const MOST_CLOUDS: usize = 16;

/// Joint runs at a balanced part of the draws.
#[derive(Debug, Clone, PartialEq)]
pub struct Scatter {
    /// What runs across, and what runs up.
    pub names: [String; 2],
    /// One for each element, if those are arrays.
    pub clouds: Vec<Cloud>,
}

/// One element of a [`Scatter`].
#[derive(Debug, Clone, PartialEq)]
pub struct Cloud {
    /// Its labels, if it has any.
    pub label: String,
    /// Each run's value across.
    pub x: Vec<f64>,
    /// Each run's value up.
    pub y: Vec<f64>,
}

pub(super) struct AskedScatter {
    names: [String; 2],
    labels: Vec<String>,
    /// Two for each cloud.
    quantities: Vec<Quantity>,
}

impl AskedScatter {
    pub fn new(pair: &[Expression; 2], asking: &mut Asking<'_>) -> Result<Self> {
        let names = pair.each_ref().map(ToString::to_string);
        let refuse = |cause: String| Error::Input(format!("{} against {}: {cause}", names[1], names[0]));
        let arrays = [asking.scope.resolve(&pair[0])?, asking.scope.resolve(&pair[1])?];
        let mut quantities = Vec::new();
        let both = Array::zip(&arrays, |values| {
            for value in values {
                quantities.push(asking.under_condition(value.per_run()?));
            }
            Ok(values[0].clone())
        });
        let spelled =
            |index: Vec<gibbsquad_core::Label>| index.into_iter().map(|it| it.text).collect::<Vec<_>>().join(", ");
        let labels: Vec<String> = both.map_err(refuse)?.indices().map(spelled).collect();
        if labels.len() > MOST_CLOUDS {
            return Err(refuse(format!(
                "{} elements are too many to draw; choose {MOST_CLOUDS} at most",
                labels.len()
            )));
        }
        Ok(Self { names, labels, quantities })
    }

    pub fn sample(&self, emulator: &Emulated, monitor: &dyn Monitor) -> Result<Scatter> {
        let values = emulator.samples(&self.quantities, &emulator.typical_draws(POINTS), monitor)?;
        let cloud = |(label, pair): (&String, &[Vec<f64>])| {
            let points = pair[0].iter().zip(&pair[1]).filter(|(x, y)| x.is_finite() && y.is_finite());
            let (x, y) = points.unzip();
            Cloud { label: label.clone(), x, y }
        };
        Ok(Scatter { names: self.names.clone(), clouds: self.labels.iter().zip(values.chunks(2)).map(cloud).collect() })
    }
}
