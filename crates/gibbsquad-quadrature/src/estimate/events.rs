//! Events such as `peak>5000`, and their chances.

use std::str::FromStr;

use gibbsquad_eval::Probability;
use serde::Serialize;

use crate::{Error, Expression, Result};

/// Something that is true or false of a run. It is parsed from text such as `peak>5000` or `a > b and cost[drug] <= 1e6`.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// By default its text.
    pub(super) name: Option<String>,
    /// If it has that form. The name may be none that an expression could spell, such as `policy-base`.
    pub(super) threshold: Option<Threshold>,
    pub(super) expression: Result<Expression>,
}

/// An output's passing a number.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Threshold {
    /// An output, or an array of them.
    pub output: String,
    /// Such as `>5000`.
    pub condition: String,
    /// The event is being at most this, or else its opposite.
    pub at_most: f64,
    pub is_opposite: bool,
}

/// The chance of one event.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EventProbability {
    /// Such as `peak>5000`.
    pub event: String,
    /// The output that it is about. It is empty unless the event is that output's passing a threshold.
    #[serde(skip)]
    pub output: String,
    /// Such as 5000.
    #[serde(skip)]
    pub threshold: f64,
    /// The conditions under which the chance is taken, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
    /// Its estimate and interval.
    #[serde(flatten)]
    pub probability: Probability,
    /// As [that of an output](gibbsquad_eval::Interval::imprecision).
    #[serde(skip)]
    pub imprecision: Option<f64>,
}

impl EventProbability {
    /// Such as `>5000`.
    pub fn condition(&self) -> &str {
        self.event.strip_prefix(&self.output).unwrap_or(&self.event)
    }

    /// Such as `P(day>50 | peak>30)`.
    pub fn label(&self) -> String {
        let given = self.given.as_ref().map_or(String::new(), |given| format!(" | {given}"));
        format!("P({}{given})", self.event)
    }
}

impl Event {
    /// An `expression` that tables call by this `name`.
    pub fn named(name: &str, expression: Expression) -> Self {
        Self { name: Some(name.into()), ..expression.into() }
    }
}

impl From<Expression> for Event {
    fn from(expression: Expression) -> Self {
        Self { name: None, threshold: None, expression: Ok(expression) }
    }
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        match (Threshold::of(given), given.parse()) {
            (None, Err(error)) => Err(error),
            (threshold, expression) => Ok(Self { name: None, threshold, expression }),
        }
    }
}

impl Threshold {
    fn of(given: &str) -> Option<Self> {
        let text = given.replace('≥', ">=").replace('≤', "<=");
        let (output, rest) = text.split_at(text.rfind(['<', '>'])?);
        let (sign, number) = rest.split_at(if rest[1..].starts_with('=') { 2 } else { 1 });
        let (output, number) = (output.trim(), number.trim());
        let value = number.parse::<f64>().ok().filter(|value| value.is_finite() && !output.is_empty())?;
        Some(Self {
            output: output.into(),
            condition: format!("{sign}{number}"),
            at_most: if matches!(sign, "<" | ">=") { value.next_down() } else { value },
            is_opposite: sign.starts_with('>'),
        })
    }
}
