//! Events such as `peak>5000`.

use std::str::FromStr;

use gibbsquad_eval::Probability;
use serde::Serialize;

use crate::{Error, Result};

/// An output's passing a threshold. It is parsed from text such as `peak>5000` or `cost[drug] <= 1e6`.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// An output, or an array of them.
    output: String,
    /// Such as `>5000`.
    condition: String,
    /// The event is being at most this, or else its opposite.
    threshold: f64,
    is_opposite: bool,
}

/// The chance of one event.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EventProbability {
    /// Such as `peak>5000`.
    pub event: String,
    /// The output that it is about.
    #[serde(skip)]
    pub output: String,
    /// Such as 5000.
    #[serde(skip)]
    pub threshold: f64,
    /// Its estimate and interval.
    #[serde(flatten)]
    pub probability: Probability,
}

impl EventProbability {
    /// Such as `>5000`.
    pub fn condition(&self) -> &str {
        self.event.strip_prefix(&self.output).unwrap_or(&self.event)
    }
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let unclear = || {
            Error::Input(format!("an event is an output, a sign and a plain number, as in peak>5000; not {given:?}"))
        };
        let text = given.replace('≥', ">=").replace('≤', "<=");
        let (output, rest) = text.split_at(text.rfind(['<', '>']).ok_or_else(unclear)?);
        let (sign, number) = rest.split_at(if rest[1..].starts_with('=') { 2 } else { 1 });
        let output = output.trim();
        let number = number.trim();
        let value =
            number.parse::<f64>().ok().filter(|value| value.is_finite() && !output.is_empty()).ok_or_else(unclear)?;
        Ok(Self {
            output: output.into(),
            condition: format!("{sign}{number}"),
            threshold: if matches!(sign, "<" | ">=") { value.next_down() } else { value },
            is_opposite: sign.starts_with('>'),
        })
    }
}

impl Event {
    pub(super) fn output(&self) -> &str {
        &self.output
    }

    pub(super) fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Its chance for one `output`, from the chance that this is `at_most` the threshold.
    pub(super) fn of(&self, output: &str, at_most: Probability) -> EventProbability {
        EventProbability {
            event: format!("{output}{}", self.condition),
            output: output.into(),
            threshold: self.threshold,
            probability: if self.is_opposite { at_most.complement() } else { at_most },
        }
    }
}
