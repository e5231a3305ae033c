//! How one run ended.

use std::borrow::Cow;

use gibbsquad_io::{Array, Printed};
use gibbsquad_quadrature::{CHAIN, DRAW, Error, NODE, REPLICATE, Result};

use crate::saved::checkpoint_v1::Outputs;

/// A run, or why there is none.
pub type Ending = std::result::Result<Run, Failure>;

/// A run's outputs, among which is at least one finite number.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    json: String,
    pub(crate) arrays: Vec<Array>,
    /// Release 0.1.0 kept none.
    pub(crate) has_labels: bool,
    /// What the user should know of how it was read. They are not saved.
    pub notes: Vec<String>,
    /// Nor are the units that some outputs were printed with.
    pub(crate) units: Vec<(String, String)>,
}

/// Why a run has no result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// For the user.
    pub cause: String,
    /// What it says about the other runs.
    pub kind: FailureKind,
}

/// What a failure says about the other runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// Nothing: it may be this node's alone.
    Crashed,
    /// It ended well, but left nothing that can be read. If the very first run does so, all will.
    Unusable,
    /// Its result could mean two things, so others may have been misread.
    Ambiguous,
}

impl Failure {
    /// One that may be this node's alone.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), kind: FailureKind::Crashed }
    }
}

impl Run {
    /// From its outputs. A value that is not finite is a gap.
    ///
    /// # Errors
    ///
    /// If one is text or does not fit its shape, or no value is finite.
    pub fn of(arrays: &[Array]) -> Result<Self> {
        Self::from_json(serde_json::to_string(&Outputs::of(arrays)).expect("outputs hold only numbers and text"))
    }

    /// As [`of`](Self::of), with notes on what was left out.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn of_printed(Printed { arrays, left_out, doubts, units }: Printed) -> Result<Self> {
        let notes = left_out.iter().map(|name| format!("{name:?} holds no number, so it is no output"));
        Ok(Self { notes: notes.chain(doubts).collect(), units, ..Self::of(&arrays)? })
    }

    /// From an object with the fields `outputs`, `shapes` and `logical` of a journal's line.
    ///
    /// # Errors
    ///
    /// If it is anything else, or no value is finite.
    pub fn from_json(json: String) -> Result<Self> {
        let unsound = || Error::Input("the outputs are not numbers that fit their shapes".into());
        let outputs: Outputs = serde_json::from_str(&json).map_err(|_| unsound())?;
        let mut arrays = outputs.arrays().ok_or_else(unsound)?;
        arrays.retain(|array| ![NODE, DRAW, CHAIN, REPLICATE].contains(&array.name.as_str()));
        let run = Self { json, has_labels: outputs.has_labels(), arrays, notes: Vec::new(), units: Vec::new() };
        if !run.values().any(f64::is_finite) {
            return Err(Error::Input("no output is a finite number".into()));
        }
        Ok(run)
    }

    /// What [`from_json`](Self::from_json) takes.
    pub fn json(&self) -> &str {
        &self.json
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f64> {
        self.arrays.iter().flat_map(|array| array.cells.numbers().unwrap_or_default()).copied()
    }

    /// Its first few outputs, such as `peak = 2.5, level (12 values by time)`.
    pub(crate) fn glimpse(&self) -> String {
        const SHOWN: usize = 6;
        let show = |array: &Array| match array.cells.numbers().unwrap_or_default() {
            [value] => format!("{} = {value}", array.element(&array.axes, 0)),
            values => {
                let outer = array.axes.iter().take_while(|axis| axis.length == 1).count();
                let along = array.axes.last().and_then(|axis| axis.name.as_ref());
                let along = along.map_or(String::new(), |name| format!(" by {name}"));
                format!("{} ({} values{along})", array.element(&array.axes[..outer], 0), values.len())
            }
        };
        let shown = self.arrays.iter().take(SHOWN).map(show).collect::<Vec<_>>().join(", ");
        if self.arrays.len() > SHOWN { format!("{shown} and {} more", self.arrays.len() - SHOWN) } else { shown }
    }

    /// Its arrays. If it has no labels it takes those of another run, wherever their names and shapes agree.
    pub(crate) fn labelled_like(&self, other: Option<&Self>) -> Cow<'_, [Array]> {
        let Some(other) = other.filter(|_| !self.has_labels) else { return Cow::Borrowed(&self.arrays) };
        let mut arrays = self.arrays.clone();
        for array in &mut arrays {
            if let Some(like) =
                other.arrays.iter().find(|like| like.name == array.name && like.shape() == array.shape())
            {
                array.axes.clone_from(&like.axes);
            }
        }
        Cow::Owned(arrays)
    }
}
