//! What a name in braces can stand for.

use std::collections::HashMap;
use std::path::Path;

use gibbsquad_core::{Column, Sample, Variable};
use gibbsquad_quadrature::{CHAIN, DRAW, NODE, NodeRows};

use super::numbers::Given;

pub(super) const DIR: &str = ".dir";
pub(super) const LEFT_BRACE: &str = ".lbrace";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Meaning {
    Column(usize),
    Array(Variable),
    /// A place among the [`NodeRows::ids`].
    Id(usize),
    Folder,
    LeftBrace,
}

pub(super) struct Names {
    exact: HashMap<String, Meaning>,
    arrays: HashMap<String, Variable>,
    /// By variable and labels.
    elements: HashMap<(String, Vec<String>), usize>,
}

impl Meaning {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Column(column) => std::slice::from_ref(column),
            Self::Array(array) => &array.columns,
            Self::Id(_) | Self::Folder | Self::LeftBrace => &[],
        }
    }
}

impl Names {
    pub fn of(sample: &Sample) -> Self {
        let ids = [NODE, DRAW, CHAIN].into_iter().take(2 + usize::from(sample.chain_of(0).is_some()));
        let mut exact: HashMap<String, Meaning> =
            sample.names().iter().cloned().zip((0..).map(Meaning::Column)).collect();
        exact.extend(ids.map(String::from).zip((0..).map(Meaning::Id)));
        exact.extend([(DIR.into(), Meaning::Folder), (LEFT_BRACE.into(), Meaning::LeftBrace)]);
        let arrays = Variable::all_of(sample.columns()).into_iter().map(|array| (array.name.clone(), array)).collect();
        let elements =
            sample.columns().iter().map(key).zip(0..).filter(|((_, labels), _)| !labels.is_empty()).collect();
        Self { exact, arrays, elements }
    }

    /// Only under the draws' own spelling.
    pub fn exactly(&self, name: &str) -> Option<&Meaning> {
        self.exact.get(name)
    }

    /// Also a whole array, or an element under another spelling.
    pub fn find(&self, name: &str) -> Option<Meaning> {
        let array = || self.arrays.get(name).cloned().map(Meaning::Array);
        let element = || self.elements.get(&key(&Column::parse_all(&[name]).pop()?)).copied().map(Meaning::Column);
        self.exactly(name).cloned().or_else(array).or_else(element)
    }

    pub fn array(&self, name: &str) -> Option<&Variable> {
        self.arrays.get(name)
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.exact.keys().chain(self.arrays.keys()).map(String::as_str)
    }
}

fn key(column: &Column) -> (String, Vec<String>) {
    (column.variable.clone(), column.index.iter().map(|label| label.text.clone()).collect())
}

/// What one run is started with.
#[derive(Clone, Copy)]
pub(in crate::program) struct Values<'a> {
    pub rows: &'a NodeRows,
    pub node: usize,
    /// The run's own, in full.
    pub folder: &'a Path,
}

impl<'a> Values<'a> {
    pub(super) fn given(self, column: usize) -> Given<'a> {
        match self.rows.text(self.node, column) {
            Some(level) if self.rows.columns[column].levels.is_some() => Given::Text(level),
            Some(digits) => Given::Digits(digits),
            None => Given::Number(self.rows.points.row(self.node)[column]),
        }
    }
}
