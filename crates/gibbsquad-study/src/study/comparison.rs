//! Whether repeats of a run agree with it, differ by noise, or show another simulator. The limits are heuristic; the
//! test `noise_is_seldom_taken_for_a_change` measures them.

use std::collections::HashMap;

use gibbsquad_core::{Standardiser, extent};
use gibbsquad_io::{Gathered, layout_difference};

use crate::Run;
use crate::ledger::gathered_rows;

/// Two results agree within this share of the output's sd, plus this share of their size.
const SHARE_OF_SD: f64 = 1e-6;
const SHARE_OF_SIZE: f64 = 1e-12;

/// Noise does not give the same number twice if it has so many digits.
const PRECISE_DIGITS: usize = 5;

/// A run is beyond the noise of its repeats at so many of their standard errors. Or at so many sds of all runs, which
/// include the noise.
const STANDARD_ERRORS: f64 = 8.0;
const SDS: f64 = 3.0;

/// A run strays if this share of the outputs that differ are beyond their noise.
const SHARE_OF_OUTPUTS: f64 = 1.0 / 3.0;

/// A number with few digits shows a change once so many repeats have given it.
const MOST_REPEATS: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Finding {
    Agrees,
    /// Another repeat must tell. The number says how far apart they are, in sds.
    Unsure(f64),
    /// Each has what the first repeat gave, such as `gives peak = 3, not 2`.
    Noise(String),
    /// The repeats differ from each other, but the run is far from them all. An extreme run often is, by chance.
    Strays(String),
    Differs(String),
}

/// Each output's scale over the earlier runs, by name.
pub(super) struct Spreads(HashMap<String, Spread>);

#[derive(Clone, Copy)]
struct Spread {
    sd: f64,
    low: f64,
    high: f64,
}

/// One output in which a repeat differs.
struct Difference<'a> {
    name: String,
    old: f64,
    new: &'a [f64],
    spread: Spread,
}

impl Spreads {
    pub fn of(runs: &Gathered) -> Self {
        let spread = |values: &[f64]| {
            let values: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
            let (low, high) = extent(&values);
            Spread { sd: Standardiser::uniform(&values).sd(), low, high }
        };
        Self(runs.outputs.iter().map(|output| (output.column.to_string(), spread(&output.values))).collect())
    }

    /// Outputs that only the repeats have are no difference, as a simulator may gain some.
    pub fn compare(&self, earlier: &Run, repeats: &[Run]) -> Finding {
        let rows: Vec<Option<&Run>> = [earlier].into_iter().chain(repeats).map(Some).collect();
        let all = match gathered_rows(&rows) {
            Ok(all) if all.misfits.is_empty() => all,
            _ => return unlike(earlier, repeats),
        };
        let mut differences = Vec::new();
        for output in all.outputs.iter().filter(|output| output.values[0].is_finite()) {
            let name = output.column.to_string();
            let old = output.values[0];
            // A curve's common times depend on the runs that are gathered, so it may have no known spread.
            let spread = self.0.get(&name).copied().unwrap_or(Spread { sd: 0.0, low: f64::MIN, high: f64::MAX });
            let difference = Difference { name, old, new: &output.values[1..], spread };
            differences.extend(difference.new.iter().any(|&new| !difference.agree(old, new)).then_some(difference));
        }
        let Some(largest) = differences.iter().max_by(|a, b| a.size().total_cmp(&b.size())) else {
            return Finding::Agrees;
        };
        if repeats.len() == 1 {
            return Finding::Unsure(largest.size());
        }
        let (steady, noisy): (Vec<&Difference>, Vec<&Difference>) = differences.iter().partition(|it| it.is_steady());
        if let Some(changed) = steady.iter().find(|it| is_precise(it.new[0]) && (noisy.is_empty() || it.is_no_atom())) {
            return Finding::Differs(changed.to_string());
        }
        // Counts and events repeat by chance, so they must do so often.
        if noisy.is_empty() && repeats.len() < MOST_REPEATS {
            return Finding::Unsure(largest.size());
        } else if noisy.is_empty() {
            return Finding::Differs(largest.to_string());
        }
        let strays: Vec<&Difference> = differences.iter().filter(|it| it.is_beyond_noise()).collect();
        match strays.first() {
            Some(stray) if strays.len() as f64 >= SHARE_OF_OUTPUTS * differences.len() as f64 => {
                Finding::Strays(stray.to_string())
            }
            _ => Finding::Noise(largest.to_string()),
        }
    }
}

/// Runs that cannot be matched. Noise can do that too, as by ending a curve early.
fn unlike(earlier: &Run, repeats: &[Run]) -> Finding {
    let how = |one: &Run, other: &Run| layout_difference(&one.arrays, &other.arrays);
    let first = repeats.iter().find_map(|repeat| how(earlier, repeat)).unwrap_or_default();
    match repeats {
        [one, other, ..] if how(one, other).is_some() => Finding::Noise(first),
        [_, _, ..] => Finding::Differs(first),
        _ => Finding::Unsure(f64::INFINITY),
    }
}

impl Difference<'_> {
    fn agree(&self, a: f64, b: f64) -> bool {
        (a - b).abs() <= SHARE_OF_SD * self.spread.sd + SHARE_OF_SIZE * a.abs() || (a.is_nan() && b.is_nan())
    }

    fn size(&self) -> f64 {
        ((self.new[0] - self.old).abs() / self.spread.sd).min(f64::MAX)
    }

    fn is_steady(&self) -> bool {
        self.new.iter().all(|&new| self.agree(self.new[0], new))
    }

    /// A share of a small count, such as 1/3, has many digits too, and yet comes again by chance.
    fn is_no_atom(&self) -> bool {
        let is_ratio =
            |whole: u32| ((self.new[0] * f64::from(whole)).round() / f64::from(whole) / self.new[0] - 1.0).abs() < 1e-6;
        is_precise(self.old) && !(1..=1000).any(|whole| is_ratio(whole) && (self.new[0] * f64::from(whole)).abs() < 1e3)
    }

    fn is_beyond_noise(&self) -> bool {
        let Spread { sd, low, high } = self.spread;
        if self.new.iter().any(|new| new.is_nan()) {
            return false;
        } else if self.is_steady() {
            return !(low..=high).contains(&self.new[0]);
        }
        let count = self.new.len() as f64;
        let repeats = Standardiser::uniform(self.new);
        // t = (old − mean)/(s·√(1 + 1/k)), where s² = k/(k − 1) times the repeats' mean square.
        let standard_error = repeats.sd() * ((count + 1.0) / (count - 1.0)).sqrt();
        let gap = (self.old - repeats.mean()).abs();
        gap > STANDARD_ERRORS * standard_error || gap > SDS * sd
    }
}

impl std::fmt::Display for Difference<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let new = self.new.iter().find(|&&new| !self.agree(self.old, new)).unwrap_or(&self.new[0]);
        write!(formatter, "gives {} = {new}, not {}", self.name.escape_debug(), self.old)
    }
}

pub(super) fn is_precise(value: f64) -> bool {
    let spelled = format!("{value:e}");
    spelled.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count() >= PRECISE_DIGITS
}
