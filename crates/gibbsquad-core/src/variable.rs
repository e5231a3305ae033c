//! Gathering columns into the arrays that they came from.

use std::collections::{BTreeMap, HashSet};

use crate::Column;

/// The columns that are elements of one array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// The elements' positions among all columns, in row-major order.
    pub columns: Vec<usize>,
    /// The length of each axis, unless the elements leave holes, as a triangle does.
    pub shape: Option<Vec<usize>>,
}

impl Variable {
    /// The arrays among `columns`, by name. Scalars are left out.
    pub fn all_of(columns: &[Column]) -> Vec<Self> {
        let mut arrays: BTreeMap<&str, Vec<(Vec<usize>, usize)>> = BTreeMap::new();
        for (at, column) in columns.iter().enumerate().filter(|(_, column)| !column.index.is_empty()) {
            let place = column.index.iter().map(|label| label.position).collect();
            arrays.entry(&column.variable).or_default().push((place, at));
        }
        let gather = |(name, mut elements): (&str, Vec<(Vec<usize>, usize)>)| {
            elements.sort_unstable();
            let (places, columns): (Vec<_>, Vec<_>) = elements.into_iter().unzip();
            Self { name: name.to_owned(), columns, shape: shape_of(&places) }
        };
        arrays.into_iter().map(gather).collect()
    }
}

/// The shape of the grid that these sorted places fill, each exactly once.
fn shape_of(places: &[Vec<usize>]) -> Option<Vec<usize>> {
    let rank = places.first()?.len();
    if places.iter().any(|place| place.len() != rank) || places.windows(2).any(|pair| pair[0] == pair[1]) {
        return None;
    }
    let length = |axis: usize| places.iter().map(|place| place[axis]).collect::<HashSet<_>>().len();
    let shape: Vec<usize> = (0..rank).map(length).collect();
    let cells = shape.iter().try_fold(1_usize, |cells, &length| cells.checked_mul(length));
    (cells == Some(places.len())).then_some(shape)
}
