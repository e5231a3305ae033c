//! The runs that are being gathered, and how their arrays are told apart.

use std::borrow::Cow;

use crate::array::Array;

/// Each node's arrays, if it has a run.
pub(super) type Rows<'a> = [Option<Cow<'a, [Array]>>];

pub(super) fn present<'a>(runs: &'a Rows<'_>) -> impl Iterator<Item = (usize, &'a [Array])> {
    runs.iter().enumerate().filter_map(|(row, arrays)| Some((row, arrays.as_deref()?)))
}

/// What tells an array from the others of its run: its name, and its labels on axes of one place.
pub(super) type Identity<'a> = (&'a str, Vec<&'a str>);

pub(super) fn identity(array: &Array) -> Identity<'_> {
    let single = array.axes.iter().filter(|axis| axis.length == 1).flat_map(|axis| axis.labels.iter().flatten());
    (&array.name, single.map(String::as_str).collect())
}
