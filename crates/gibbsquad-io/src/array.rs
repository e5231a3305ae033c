//! A named array with labelled axes: what binary files and Python objects hold.

use gibbsquad_core::{Column, Label};

use crate::error::{Error, Result};
use crate::reason::Reason;

/// A variable of any shape.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    /// Its name.
    pub name: String,
    /// Its axes, of which a single value has none.
    pub axes: Vec<Axis>,
    /// Its values, with the last axis varying fastest.
    pub cells: Cells,
}

/// One axis of an [`Array`].
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    /// Its length.
    pub length: usize,
    /// The dimension's name, if it has one.
    pub name: Option<String>,
    /// A different label for each place. Without them, the places are numbered from 0.
    pub labels: Option<Vec<String>>,
}

/// The values of an [`Array`] or of one column.
#[derive(Debug, Clone, PartialEq)]
pub enum Cells {
    /// Real numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Numbers of an integer or Boolean type, with NaN for a missing one.
    Whole(Vec<f64>),
    /// Results that are true (1) or false (0), with NaN for a missing one.
    Logical(Vec<f64>),
    /// Text. As in a file, it is read as numbers if that is what it holds.
    Text(Vec<String>),
    /// Nothing, as the values were not read.
    LeftOut(Reason),
}

impl Axis {
    /// An axis with no name or labels.
    pub fn plain(length: usize) -> Self {
        Self { length, name: None, labels: None }
    }

    /// An axis of one place, as a key within a dict is.
    pub(crate) fn single(label: &str) -> Self {
        Self { length: 1, name: None, labels: Some(vec![label.to_owned()]) }
    }

    fn label(&self, position: usize) -> Label {
        let text = self.labels.as_ref().map_or_else(|| position.to_string(), |labels| labels[position].clone());
        Label { text, position }
    }
}

impl Cells {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Whole(values) | Self::Logical(values) => values.len(),
            Self::Text(cells) => cells.len(),
            Self::LeftOut(_) => 0,
        }
    }

    /// The values, unless they are text or were not read.
    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(values) | Self::Whole(values) | Self::Logical(values) => Some(values),
            Self::Text(_) | Self::LeftOut(_) => None,
        }
    }

    pub(crate) fn select(&self, positions: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(positions.map(|at| values[at]).collect()),
            Self::Whole(values) => Self::Whole(positions.map(|at| values[at]).collect()),
            Self::Logical(values) => Self::Logical(positions.map(|at| values[at]).collect()),
            Self::Text(cells) => Self::Text(positions.map(|at| cells[at].clone()).collect()),
            Self::LeftOut(reason) => Self::LeftOut(*reason),
        }
    }
}

impl Array {
    /// One column of a table.
    pub fn column(name: impl Into<String>, cells: Cells) -> Self {
        Self { name: name.into(), axes: vec![Axis::plain(cells.len())], cells }
    }

    /// A variable that is listed among those left out, and is not read.
    pub fn left_out(name: impl Into<String>, reason: Reason) -> Self {
        Self::column(name, Cells::LeftOut(reason))
    }

    pub(crate) fn is_left_out(&self) -> bool {
        matches!(self.cells, Cells::LeftOut(_))
    }

    /// The length of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.length).collect()
    }

    /// Refuses an array whose parts do not fit together, so that nothing later can panic on it.
    ///
    /// # Errors
    ///
    /// If they do not. `file` is what the message calls its source.
    pub fn check(&self, file: &str) -> Result<()> {
        let is_labelled_once = |axis: &Axis| axis.labels.as_ref().is_none_or(|labels| labels.len() == axis.length);
        if size(&self.axes) == self.cells.len() && self.axes.iter().all(is_labelled_once) {
            Ok(())
        } else {
            Err(Error::at(file, None, Some(&self.name), "its values or labels do not fit its shape"))
        }
    }

    /// The same array with these axes first, and the others after them in their order.
    pub(crate) fn with_first(self, first: &[usize]) -> Self {
        if first.iter().copied().eq(0..first.len()) {
            return self;
        }
        let others = (0..self.axes.len()).filter(|axis| !first.contains(axis));
        let order: Vec<usize> = first.iter().copied().chain(others).collect();
        let steps: Vec<usize> = order.iter().map(|&axis| size(&self.axes[axis + 1..])).collect();
        let axes: Vec<Axis> = order.iter().map(|&axis| self.axes[axis].clone()).collect();
        let source_of = |mut position: usize| {
            let mut source = 0;
            for (axis, step) in axes.iter().zip(&steps).rev() {
                source += position % axis.length * step;
                position /= axis.length;
            }
            source
        };
        let cells = self.cells.select((0..size(&axes)).map(source_of));
        Self { name: self.name, axes, cells }
    }

    /// The column for one element, counted in row-major order over `axes`, which are this array's last ones.
    ///
    /// # Panics
    ///
    /// If it has no such element.
    pub fn element(&self, axes: &[Axis], mut element: usize) -> Column {
        let mut index = Vec::with_capacity(axes.len());
        for axis in axes.iter().rev() {
            index.push(axis.label(element % axis.length));
            element /= axis.length;
        }
        index.reverse();
        Column { index, is_whole: matches!(self.cells, Cells::Whole(_)), ..Column::scalar(self.name.trim()) }
    }
}

/// The number of elements, or `usize::MAX` if there are more.
pub(crate) fn size(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |size, axis| size.saturating_mul(axis.length))
}
