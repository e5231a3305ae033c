//! Whether repeats of a run agree with it, differ by noise, or show another simulator. The limits are heuristic; the
//! test `noise_is_seldom_taken_for_a_change` measures them.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use gibbsquad_core::{Standardiser, extent};
use gibbsquad_io::{Gathered, GatheredOutput, layout_difference};
use regex::Regex;

use crate::Run;
use crate::ledger::gathered_rows;

/// Two results agree within this share of the output's sd, plus this share of their size.
const SHARE_OF_SD: f64 = 1e-6;
const SHARE_OF_SIZE: f64 = 1e-12;

/// Noise does not give the same number twice if it has so many digits.
const PRECISE_DIGITS: usize = 5;

/// A run strays from its repeats at so many of their standard errors, or at so many sds of all runs, which include the
/// noise. It is far at the third.
const STANDARD_ERRORS: f64 = 4.0;
const SDS: f64 = 3.0;
const FAR: f64 = 16.0;

/// Unless this share of the outputs that differ stray together, the standard errors are multiplied by their number.
const SHARE_OF_OUTPUTS: f64 = 0.5;

/// Outputs that tell how long a run took, which is no part of what it computes.
static TIMING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(time.?)?(elapsed|wall|cpu|run.?time|seconds|timestamp)(.?(time|clock|s|secs?|seconds|ms))?$")
        .expect("the pattern is valid")
});

/// A number with few digits shows a change once so many repeats have given it.
const MOST_REPEATS: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Finding {
    Agrees,
    /// Another repeat must tell. The number says how far apart they are, in sds.
    Unsure(f64),
    /// Each has what the first repeat gave, such as `gives peak = 3, not 2`.
    Noise(String),
    /// The repeats differ from each other, but in some outputs the run is far from them all.
    Strays(Vec<Stray>),
    Differs(String),
}

/// One output in which a run lies outside its repeats' noise. An extreme run often does, by chance.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Stray {
    name: String,
    has_risen: bool,
    is_far: bool,
    pub how: String,
}

impl Stray {
    /// Whether one change would explain it and another node's.
    pub fn goes_with(&self, other: &Self) -> bool {
        self.name == other.name && (self.has_risen == other.has_risen || (self.is_far && other.is_far))
    }
}

/// Each output's scale over the earlier runs, by name.
pub(super) struct Spreads(HashMap<String, Spread>);

#[derive(Clone, Copy)]
struct Spread {
    sd: f64,
    low: f64,
    high: f64,
    is_fine: bool,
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
            Spread { sd: Standardiser::uniform(&values).sd(), low, high, is_fine: is_fine(&values) }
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
        let is_timing = |output: &GatheredOutput| TIMING.is_match(&output.column.variable);
        let has_others = !all.outputs.iter().all(is_timing);
        for output in all.outputs.iter().filter(|it| it.values[0].is_finite() && !(has_others && is_timing(it))) {
            let name = output.column.to_string();
            let old = output.values[0];
            // A curve's common times depend on the runs that are gathered, so it may have no known spread.
            let spread =
                self.0.get(&name).copied().unwrap_or(Spread { sd: 0.0, low: f64::MIN, high: f64::MAX, is_fine: false });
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
        let beyond = |factor: f64| Vec::from_iter(differences.iter().filter_map(|it| it.stray(factor)));
        let count = differences.len() as f64;
        let together = Some(beyond(1.0)).filter(|strays| strays.len() as f64 >= SHARE_OF_OUTPUTS * count);
        let strays = together.unwrap_or_else(|| beyond(count));
        if strays.is_empty() { Finding::Noise(largest.to_string()) } else { Finding::Strays(strays) }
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

    /// If the run lies outside the repeats' noise, by this `factor` more than usual.
    fn stray(&self, factor: f64) -> Option<Stray> {
        let count = self.new.len() as f64;
        let repeats = Standardiser::uniform(self.new);
        let gap = repeats.mean() - self.old;
        // t = (old − mean)/(s·√(1 + 1/k)), where s² = k/(k − 1) times the repeats' mean square.
        let t = gap.abs() / (repeats.sd() * ((count + 1.0) / (count - 1.0)).sqrt());
        let is_outside = if self.is_steady() {
            // A value with few rivals comes twice by chance.
            self.spread.is_fine || !(self.spread.low..=self.spread.high).contains(&self.new[0])
        } else {
            t > STANDARD_ERRORS * factor || (factor == 1.0 && gap.abs() > SDS * self.spread.sd)
        };
        let is_far = self.is_steady() || t > FAR * factor;
        (is_outside && gap.is_finite()).then(|| Stray {
            name: self.name.clone(),
            has_risen: gap > 0.0,
            is_far,
            how: self.to_string(),
        })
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

/// Whether most runs have a value of their own, as they do not for events and small counts.
pub(super) fn is_fine(values: &[f64]) -> bool {
    let distinct: HashSet<u64> = values.iter().filter(|value| value.is_finite()).map(|value| value.to_bits()).collect();
    4 * distinct.len() > 3 * values.len()
}
