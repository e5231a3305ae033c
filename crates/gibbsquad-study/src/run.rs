//! How one run ended.

use std::borrow::Cow;
use std::collections::HashSet;

use gibbsquad_io::{Array, Printed};
use gibbsquad_quadrature::{CHAIN, DRAW, Error, NODE, REPLICATE, Result};

use crate::named_values::NamedValues;

/// A run, or why there is none.
pub type Ending = std::result::Result<Run, Failure>;

/// A run's outputs, among which is at least one finite number.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    given: Vec<NamedValues>,
    pub(crate) arrays: Vec<Array>,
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
        Self::of_values(NamedValues::all_of(arrays), true)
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

    /// From outputs that keep their own names and shapes. Unless it `has_labels`, it takes those of other runs.
    ///
    /// # Errors
    ///
    /// If two share a name, one does not fit its shape, or no value is finite.
    pub fn of_values(mut given: Vec<NamedValues>, has_labels: bool) -> Result<Self> {
        let mut names = HashSet::new();
        if let Some(repeated) = given.iter().find(|output| !names.insert(&output.name)) {
            return Err(Error::Input(format!("two outputs are named {:?}", repeated.name)));
        }
        given.iter_mut().for_each(NamedValues::normalise);
        let arrays: Option<Vec<Array>> = given.iter().map(NamedValues::to_array).collect();
        let mut arrays =
            arrays.ok_or_else(|| Error::Input("the outputs are not numbers that fit their shapes".into()))?;
        arrays.retain(|array| ![NODE, DRAW, CHAIN, REPLICATE].contains(&array.name.as_str()));
        let run = Self { given, arrays, has_labels, notes: Vec::new(), units: Vec::new() };
        if !run.values().any(f64::is_finite) {
            return Err(Error::Input("no output is a finite number".into()));
        }
        Ok(run)
    }

    /// Its outputs as [`of_values`](Self::of_values) takes them, with NaN for each gap.
    pub fn named_values(&self) -> &[NamedValues] {
        &self.given
    }

    /// False for a run from release 0.1.0, which kept none.
    pub fn has_labels(&self) -> bool {
        self.has_labels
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
