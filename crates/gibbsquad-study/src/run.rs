//! One finished run.

use std::borrow::Cow;

use gibbsquad_io::{Array, layout_digest};

use crate::saved::checkpoint_v1::Outputs;
use gibbsquad_quadrature::{Error, Result};

/// A run's outputs, which are all finite.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    json: String,
    pub(super) arrays: Vec<Array>,
    pub(super) layout: u64,
    /// Release 0.1.0 kept none.
    pub(super) has_labels: bool,
}

impl Run {
    /// From its outputs.
    ///
    /// # Errors
    ///
    /// If one is text, is not finite or does not fit its shape.
    pub fn of(arrays: &[Array]) -> Result<Self> {
        let is_finite = |array: &&Array| array.cells.numbers().is_some_and(|all| all.iter().all(|x| x.is_finite()));
        if let Some(array) = arrays.iter().find(|array| !is_finite(array)) {
            return Err(Error::Input(format!("output {:?} is not finite", array.name)));
        }
        Self::from_json(serde_json::to_string(&Outputs::of(arrays)).expect("outputs hold only numbers and text"))
    }

    /// From an object with the fields `outputs`, `shapes` and `logical` of a journal's line.
    ///
    /// # Errors
    ///
    /// If it is anything else.
    pub fn from_json(json: String) -> Result<Self> {
        let unsound = || Error::Input("the outputs are not finite numbers that fit their shapes".into());
        let outputs: Outputs = serde_json::from_str(&json).map_err(|_| unsound())?;
        let arrays = outputs.arrays().ok_or_else(unsound)?;
        Ok(Self { json, layout: layout_digest(&arrays), has_labels: outputs.has_labels(), arrays })
    }

    /// What [`from_json`](Self::from_json) takes.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Its first few outputs, such as `peak = 2.5, path (12 values)`.
    pub(super) fn glimpse(&self) -> String {
        const SHOWN: usize = 4;
        let show = |array: &Array| match array.cells.numbers().unwrap_or_default() {
            [value] => format!("{} = {value}", array.element(&array.axes, 0)),
            values => format!("{} ({} values)", array.name, values.len()),
        };
        let shown = self.arrays.iter().take(SHOWN).map(show).collect::<Vec<_>>().join(", ");
        if self.arrays.len() > SHOWN { format!("{shown} and {} more", self.arrays.len() - SHOWN) } else { shown }
    }

    /// Gives a run without labels those of another, wherever their names and shapes agree.
    pub(super) fn labelled_like(&self, other: Option<&Self>) -> Cow<'_, Self> {
        let Some(other) = other.filter(|_| !self.has_labels) else { return Cow::Borrowed(self) };
        let mut arrays = self.arrays.clone();
        for array in &mut arrays {
            if let Some(like) =
                other.arrays.iter().find(|like| like.name == array.name && like.shape() == array.shape())
            {
                array.axes.clone_from(&like.axes);
            }
        }
        Cow::Owned(Self { json: String::new(), layout: layout_digest(&arrays), has_labels: true, arrays })
    }
}
