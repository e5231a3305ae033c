//! What outputs are known never to leave, such as `cases=0:2000`.

use std::str::FromStr;

use gibbsquad_core::Standardiser;
use gibbsquad_eval::{Bounds, Outcome};

use crate::{Error, Result};

/// A result that passes a bound by less than this share of its output's sd lies on it, as solvers round.
const ROUNDING: f64 = 1e-5;

/// The bounds of an output or an array. They are parsed from text such as `share=0:1` or `cases=0:`.
#[derive(Debug, Clone, PartialEq)]
pub struct OutputBounds {
    pub(super) output: String,
    bounds: Bounds,
}

impl OutputBounds {
    /// Either end may be infinite.
    ///
    /// # Errors
    ///
    /// Unless the lower is below the upper.
    pub fn new(output: &str, lower: f64, upper: f64) -> Result<Self> {
        if lower < upper {
            Ok(Self { output: output.into(), bounds: Bounds { lower, upper } })
        } else {
            Err(Error::Input(format!("the lower bound of {output:?} must be below the upper, not {lower} and {upper}")))
        }
    }

    /// Gives them to the `outcome` of the output with this `name`.
    pub(super) fn apply(&self, name: &str, outcome: &mut Outcome) -> Result<()> {
        let all = outcome.all();
        let slack = ROUNDING * Standardiser::uniform(&all).sd();
        let Outcome { values, replicates, bounds, .. } = outcome;
        *bounds = Bounds { lower: bounds.lower.max(self.bounds.lower), upper: bounds.upper.min(self.bounds.upper) };
        let runs = values.iter_mut().enumerate().chain(replicates.iter_mut().map(|(node, value)| (*node, value)));
        for (node, value) in runs.filter(|(_, value)| value.is_finite()) {
            if (self.bounds.clamp(*value) - *value).abs() > slack {
                let Bounds { lower, upper } = self.bounds;
                let run = format!("node {} has {name:?} = {value}", node + 1);
                return Err(Error::Input(format!(
                    "{run}, which is outside its bounds of {lower} to {upper}: widen those"
                )));
            }
            *value = self.bounds.clamp(*value);
        }
        Ok(())
    }
}

impl FromStr for OutputBounds {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let end =
            |text: &str, if_empty: f64| if text.trim().is_empty() { Some(if_empty) } else { text.trim().parse().ok() };
        let parts = || {
            let (output, range) =
                given.rsplit_once('=').filter(|(output, _)| !output.trim().is_empty() && !is_list(output))?;
            let (lower, upper) = range.split_once(':')?;
            Some((output.trim(), end(lower, f64::NEG_INFINITY)?, end(upper, f64::INFINITY)?))
        };
        let unclear =
            || Error::Input(format!("bounds are one output and its range, as in share=0:1 or cases=0:; not {given:?}"));
        let (output, lower, upper) = parts().ok_or_else(unclear)?;
        Self::new(output, lower, upper)
    }
}

/// As in `a=0:1,b`, which is a list and no name.
fn is_list(output: &str) -> bool {
    output.split_once('=').is_some_and(|(_, rest)| rest.contains(':'))
}
