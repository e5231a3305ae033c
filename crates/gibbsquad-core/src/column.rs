//! What one column of draws or results is.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::subscripts;

/// A scalar, or one element of an array. It displays as ArviZ spells it: `mu`, `beta[Eton]`, `S[0, 1]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// The variable's name, without subscripts.
    pub variable: String,
    /// One label for each of the variable's axes.
    pub index: Vec<Label>,
    /// Whether it holds integers.
    pub is_whole: bool,
    /// If it is a category, its texts in sorted order. Its values are then positions among those.
    pub levels: Option<Arc<[String]>>,
}

/// A place along one axis of an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// What users call it, such as `3`, `Eton` or `(0, 40]`.
    pub text: String,
    /// How far along the axis it is, from 0.
    pub position: usize,
}

impl Column {
    /// A column of real numbers that is a variable of its own.
    pub fn scalar(variable: impl Into<String>) -> Self {
        Self { variable: variable.into(), index: Vec::new(), is_whole: false, levels: None }
    }

    /// The text that a `value` stands for, if this is a category.
    pub fn level(&self, value: f64) -> Option<&str> {
        let position = (value >= 0.0 && value.fract() == 0.0).then_some(value as usize)?;
        self.levels.as_ref()?.get(position).map(String::as_str)
    }

    /// The value that stands for a `level`, if this is a category that has it.
    pub fn value_of(&self, level: &str) -> Option<f64> {
        let position = self.levels.as_ref()?.binary_search_by(|own| own.as_str().cmp(level)).ok()?;
        Some(position as f64)
    }

    /// Whether a `value` can stand in it.
    pub fn admits(&self, value: f64) -> bool {
        self.levels.is_none() || self.level(value).is_some()
    }

    /// The columns of a table that gives only their names, such as `mu`, `beta[2]`, `r[A,Intercept]` or Stan's `S.1.2`.
    ///
    /// Labels that are all integers are in numerical order, and others in the order in which they first appear.
    pub fn parse_all(names: &[impl AsRef<str>]) -> Vec<Self> {
        subscripts::parse_all(&names.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    /// One column for each name: the one that is `known`, or else what the names show.
    pub fn complete(names: &[impl AsRef<str>], known: impl Fn(usize) -> Option<Self>) -> Vec<Self> {
        let known: Vec<Option<Self>> = (0..names.len()).map(known).collect();
        let unknown = names.iter().zip(&known).filter(|(_, known)| known.is_none());
        let unknown: Vec<&str> = unknown.map(|(name, _)| name.as_ref()).collect();
        let mut parsed = subscripts::parse_all(&unknown).into_iter();
        known.into_iter().filter_map(|known| known.or_else(|| parsed.next())).collect()
    }

    /// Whether `value` is an integer that a double holds exactly, along with its neighbours.
    pub fn is_whole_number(value: f64) -> bool {
        value.fract() == 0.0 && value.abs() < (1_u64 << f64::MANTISSA_DIGITS) as f64
    }
}

impl Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.variable)?;
        for (axis, label) in self.index.iter().enumerate() {
            formatter.write_str(if axis == 0 { "[" } else { ", " })?;
            formatter.write_str(&label.text)?;
        }
        if self.index.is_empty() { Ok(()) } else { formatter.write_str("]") }
    }
}
