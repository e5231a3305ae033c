//! Numbers such as −9999, by which programs say that they have no result.

use std::borrow::Cow;
use std::collections::HashMap;
use std::str::FromStr;

use gibbsquad_core::{Remedy, extent};
use gibbsquad_io::spell_number;

use super::Runs;
use crate::{Error, Result};

/// Of either sign: the customs of climate, water and well-log files, netCDF's fill value, and the ends of number types.
#[rustfmt::skip]
const CODES: [f64; 31] = [
    99.9, 99.99, 999.0, 999.9, 999.99, 999.25, 999.999, 7777.0, 8888.0, 9999.0, 9999.9, 9999.99, 9999.999, 99_999.0,
    999_999.0, 9_999_999.0, 99_999_999.0, 32_767.0, 32_768.0, 2_147_483_647.0, 1e20, 1e30, 2e30, 1e34, 1e35, 1e36,
    9.969_21e36, 1e38, f32::MAX as f64, 1e99, f64::MAX,
];
/// A positive 99 is an ordinary number.
const NEGATIVE_CODE: f64 = -99.0;

/// A code may have passed through single precision, or been printed with six digits if it is huge.
const ROUNDING: f64 = 1e-7;
const PRINTED_ROUNDING: f64 = 2e-6;

/// Which numbers stand for a missing result.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum NoData {
    /// The user has not said, so a well-known code that lies far from the other results is an error.
    #[default]
    Undecided,
    /// These and no others.
    Codes(Vec<f64>),
}

impl FromStr for NoData {
    type Err = Error;

    /// Reads `none`, `-9999` or `-9999,1e30`.
    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::Codes(Vec::new()));
        }
        let codes = text.split(',').map(|code| code.trim().parse().ok().filter(|code: &f64| code.is_finite()));
        let unclear = || Error::Input(format!("a no-data code is a number such as -9999, or none; not {text:?}"));
        codes.collect::<Option<_>>().map(Self::Codes).ok_or_else(unclear)
    }
}

impl NoData {
    /// Whether a value is one of the well-known codes.
    pub fn is_known(value: f64) -> bool {
        value == NEGATIVE_CODE || (value.abs() > 99.0 && CODES.iter().any(|&code| is_code(value.abs(), code)))
    }

    /// Whether the user has said that this value is missing.
    pub fn marks(&self, value: f64) -> bool {
        matches!(self, Self::Codes(codes) if codes.iter().any(|&code| is_code(value, code)))
    }
}

fn is_code(value: f64, code: f64) -> bool {
    (value - code).abs() <= code.abs() * if code.abs() > 1e19 { PRINTED_ROUNDING } else { ROUNDING }
}

impl Runs {
    /// The runs with a gap in place of each code.
    ///
    /// # Errors
    ///
    /// With [`Remedy::NoData`], if that is undecided and a well-known code is further from an output's other results
    /// than those are from each other.
    pub fn without_codes(&self, no_data: &NoData) -> Result<Cow<'_, Self>> {
        if *no_data == NoData::Undecided {
            self.check_codes()?;
        }
        if !(0..self.values.len()).flat_map(|k| self.results_of(k)).any(|(_, value)| no_data.marks(value)) {
            return Ok(Cow::Borrowed(self));
        }
        let mut runs = self.clone();
        runs.failed_replicates.resize(runs.values.len(), 0);
        for value in runs.values.iter_mut().flatten().filter(|value| no_data.marks(**value)) {
            *value = f64::NAN;
        }
        let outputs = runs.values.iter_mut().zip(&mut runs.replicates).zip(&mut runs.failed_replicates);
        for ((values, replicates), failed) in outputs {
            let count = replicates.len();
            // A node whose first run had a code takes its next.
            replicates.retain(|&(node, value)| match values.get_mut(node).filter(|first| first.is_nan()) {
                _ if no_data.marks(value) => false,
                Some(first) => {
                    *first = value;
                    false
                }
                None => true,
            });
            *failed += count - replicates.len();
        }
        Ok(Cow::Owned(runs))
    }

    /// An output's finite values, each with its node.
    fn results_of(&self, output: usize) -> impl Iterator<Item = (usize, f64)> {
        let replicates = self.replicates.get(output).into_iter().flatten().copied();
        self.values[output].iter().copied().enumerate().chain(replicates).filter(|(_, value)| value.is_finite())
    }

    fn check_codes(&self) -> Result<()> {
        let code_in = |k: usize| self.results_of(k).filter(|&(_, value)| NoData::is_known(value));
        let suspects: Vec<usize> = (0..self.values.len()).filter(|&k| code_in(k).next().is_some()).collect();
        if suspects.is_empty() {
            return Ok(());
        }
        let others_of = |k: usize| self.results_of(k).map(|(_, value)| value).filter(|&x| !NoData::is_known(x));
        let columns = self.all_columns();
        // A masked cell of a field has the code in every run, so the rest of its array must tell.
        let mut of_arrays: HashMap<&str, Vec<f64>> = HashMap::new();
        for output in suspects {
            let variable = &columns[output].variable;
            let mut others: Vec<f64> = others_of(output).collect();
            if others.is_empty() {
                let elements = (0..columns.len()).filter(|&k| columns[k].variable == *variable);
                others = of_arrays.entry(variable).or_insert_with(|| ends(elements.flat_map(others_of))).clone();
            }
            let [low, high] = ends(others.into_iter())[..] else { continue };
            let is_far = |&(_, code): &(usize, f64)| (code - high).max(low - code) > high - low;
            if let Some((node, code)) = code_in(output).find(is_far) {
                let code = spell_number(code);
                let cause = format!(
                    "output {:?} is {code} at node {}, far from its other results ({low} to {high}), and that is a \
                     common code for no data",
                    self.names[output],
                    node + 1
                );
                return Err(Error::Undecided(cause, Remedy::NoData(code)));
            }
        }
        Ok(())
    }
}

/// The least and the greatest, if there are any.
fn ends(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let values: Vec<f64> = values.collect();
    let (low, high) = extent(&values);
    if values.is_empty() { values } else { vec![low, high] }
}
