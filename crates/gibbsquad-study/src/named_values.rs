//! One of a run's outputs, as its simulator gave it.

use std::collections::HashSet;

use gibbsquad_io::{Array, Axis, Cells};

/// One output of a [`Run`](crate::Run), in the shape in which it was given and is given back.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedValues {
    /// What tells it from the run's others, such as `peak` or `cost[drug]`.
    pub name: String,
    /// The length of each of its own axes.
    pub shape: Vec<usize>,
    /// With the last axis varying fastest. One that is not finite is a gap.
    pub values: Vec<f64>,
    /// If it has labels, its variable and that one's axes, among which may be further ones of one place.
    pub labels: Option<(String, Vec<Axis>)>,
    /// Whether the values are true (1) and false (0).
    pub is_logical: bool,
}

impl NamedValues {
    /// Each array as a flat list or a single value, under a name of its own.
    pub(crate) fn all_of(arrays: &[Array]) -> Vec<Self> {
        let mut names = HashSet::new();
        let mut all = Vec::new();
        for Array { name: variable, axes, cells } in arrays {
            let outer = axes.iter().filter(|axis| axis.length == 1).flat_map(|axis| &axis.labels).flatten();
            let outer: Vec<&str> = outer.map(String::as_str).collect();
            let mut name =
                if outer.is_empty() { variable.clone() } else { format!("{variable}[{}]", outer.join(", ")) };
            while !names.insert(name.clone()) {
                name.push('\'');
            }
            let numbers = cells.numbers().unwrap_or_default();
            let (shape, values, labels) = if axes.is_empty() {
                (Vec::new(), vec![numbers.first().copied().unwrap_or(f64::NAN)], None)
            } else {
                (vec![numbers.len()], numbers.to_vec(), Some((variable.clone(), axes.clone())))
            };
            all.push(Self { name, shape, values, labels, is_logical: matches!(cells, Cells::Logical(_)) });
        }
        all
    }

    /// Forgets what a journal cannot hold, so that a run is the same before and after it is read back.
    pub(crate) fn normalise(&mut self) {
        for value in self.values.iter_mut().filter(|value| !value.is_finite()) {
            *value = f64::NAN;
        }
        if let Some(empty) = self.shape.iter().position(|&length| length == 0) {
            self.shape.truncate(empty + 1);
        }
    }

    /// `None` unless the values fit both the shape and the labels.
    pub(crate) fn to_array(&self) -> Option<Array> {
        let values = self.values.clone();
        let cells = if self.is_logical { Cells::Logical(values) } else { Cells::Numbers(values) };
        let axes = self.shape.iter().copied().map(Axis::plain).collect();
        let mut array = Array { name: self.name.clone(), axes, cells };
        array.check("").ok()?;
        if let Some(labels) = &self.labels {
            (array.name, array.axes) = labels.clone();
            array.check("").ok()?;
        }
        Some(array)
    }
}
