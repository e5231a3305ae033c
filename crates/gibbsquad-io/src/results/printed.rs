//! The outputs of one run, in whatever form they came.

use crate::array::{Array, Cells};
use crate::error::{Error, Result};

pub(crate) const UNNAMED: &str = "value";

/// The name of the axis along a table's rows, if no column is seen to be their key.
pub const ROW_AXIS: &str = "row";

/// A name, and a cell for each row.
pub type TableColumn = (String, Cells);

/// The outputs of one run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Printed {
    /// Those that are numbers, or true and false. NaN stands for one that is marked as missing.
    pub arrays: Vec<Array>,
    /// The names of those that are text.
    pub left_out: Vec<String>,
    /// What was passed over as a log, although it might be meant as a result.
    pub doubts: Vec<String>,
    /// The names of those that were printed with a unit, and that unit.
    pub units: Vec<(String, String)>,
}

impl Printed {
    pub(super) fn has_values(&self) -> bool {
        self.arrays.iter().any(|array| array.cells.numbers().is_some_and(|values| !values.is_empty()))
    }

    pub(super) fn checked(self, source: &str) -> Result<Self> {
        if self.has_values() { Ok(self) } else { Err(Error::in_file(source, "it holds no number")) }
    }
}
