//! Constants that expressions use, such as `wtp=0:50000:1000`.

use std::str::FromStr;

use gibbsquad_eval::Quantity;

use super::{Array, Axis};
use crate::{Error, Result};

const MOST_VALUES: usize = 1001;

/// A name with one value, or with several, which add an axis to whatever uses it. It is parsed from text such as
/// `wtp=30000`, `wtp=20000,30000` or `wtp=0:50000:1000`.
#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    name: String,
    values: Vec<f64>,
}

impl Constant {
    /// With these `values`.
    ///
    /// # Errors
    ///
    /// Unless they are from 1 to 1,001 different finite numbers.
    pub fn new(name: &str, values: Vec<f64>) -> Result<Self> {
        let is_new = |(place, value): (usize, &f64)| value.is_finite() && !values[..place].contains(value);
        if !(1..=MOST_VALUES).contains(&values.len()) || !values.iter().enumerate().all(is_new) {
            return Err(Error::Input(format!("{name:?} must have from 1 to {MOST_VALUES} different finite values")));
        }
        Ok(Self { name: name.into(), values })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn array(&self) -> Array {
        let labels = self.values.iter().map(|value| (value + 0.0).to_string()).collect();
        let axis = Axis { name: Some(self.name.clone()), labels, is_swept: true };
        Array {
            axes: Vec::from_iter((self.values.len() > 1).then_some(axis)),
            elements: self.values.iter().map(|&value| Quantity::Constant(value).into()).collect(),
        }
    }
}

impl FromStr for Constant {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let unclear = || {
            Error::Input(format!(
                "give a name and plain numbers, as in wtp=30000, wtp=20000,30000 or wtp=FROM:TO:STEP; not {given:?}"
            ))
        };
        let (name, values) = given.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(unclear)?;
        // The `000` of `30,000` is no value of its own.
        let number =
            |text: &str| text.trim().parse().ok().filter(|_| !matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]));
        let numbers = |separator: char| values.split(separator).map(number).collect::<Option<Vec<f64>>>();
        let values = match numbers(':').as_deref() {
            Some(&[from, to, step]) => steps(from, to, step).ok_or_else(|| {
                Error::Input(format!("{given:?} is FROM:TO:STEP, so the step must lead from the first to the second"))
            })?,
            _ => numbers(',').ok_or_else(unclear)?,
        };
        Self::new(name.trim(), values)
    }
}

/// Each is rounded, so that 0.1·3 is 0.3. One too many stands for any more.
fn steps(from: f64, to: f64, step: f64) -> Option<Vec<f64>> {
    let count = Some((to - from) / step + 1e-9).filter(|count| *count >= 1.0)?.min(MOST_VALUES as f64) as usize;
    let decimals = (9.0 - step.abs().log10()).clamp(0.0, 300.0) as usize;
    (0..=count).map(|k| format!("{:.decimals$}", from + k as f64 * step).parse().ok()).collect()
}
