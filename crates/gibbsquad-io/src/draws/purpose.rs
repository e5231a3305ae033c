//! What files are read for, and what that changes in decoding them.

use gibbsquad_core::Column;

use super::arrays::Layout;
use super::options::ReadOptions;
use crate::array::Cells;
use crate::reason::Reason;

/// What some files are to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Draws,
    Gradients,
    /// One run's outputs, of any shape and name.
    Result,
}

impl Purpose {
    /// Draws keep the digits of integers that a double would round.
    pub fn integers<T: Copy + Into<i128>>(self, values: Vec<T>) -> Cells {
        let double = |&value: &T| value.into() as f64;
        if self == Self::Result || values.iter().map(double).all(Column::is_whole_number) {
            Cells::Whole(values.into_iter().map(|value| double(&value)).collect())
        } else {
            Cells::Text(values.into_iter().map(|value| value.into().to_string()).collect())
        }
    }

    /// As [`Layout::unneeded`].
    pub fn unneeded(self, layout: Layout, names: &[String], options: &ReadOptions) -> Vec<Option<Reason>> {
        if self == Self::Result { vec![None; names.len()] } else { layout.unneeded(names, options) }
    }
}
