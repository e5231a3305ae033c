//! Draws held as arrays: in memory, or decoded from a binary file.

use gibbsquad_core::{Column, Remedy};

use super::header::arviz_name;
use super::options::ReadOptions;
use super::source::{Block, Content, Origin, PREVIEW_ROWS, Source, Tally};
use super::tools::{self, Tools};
use super::weights::Naming;
use crate::array::{Array, Axis, Cells};
use crate::error::{Error, Result, quoted};
use crate::frame::Frame;
use crate::names::{IndexName, mangled, numbered_names};
use crate::patterns::{is_named, may_select};
use crate::reason::Reason;
use crate::tabular::Tabular;
use crate::text::number::is_spelled_whole;

/// What some arrays are, which decides the rules for their axes and for a column named `weight`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A table's columns, of which this many first ones are the levels of its index.
    Table(usize),
    /// One array of draws × parameters, whose columns are `x1`, `x2`, ….
    Matrix,
    /// A model's variables, as NumPyro gives them.
    Dict,
    /// The arrays of an `.npz` file, which may be anything.
    Archive,
    /// ArviZ's posterior group, with its chains and draws joined into rows.
    Posterior,
}

impl Layout {
    /// For each of these variables, why it need not be read at all under `options`, if so.
    pub fn unneeded(self, names: &[String], options: &ReadOptions) -> Vec<Option<Reason>> {
        let plain: Vec<String> = names.iter().map(|name| arviz_name(name).0).collect();
        let keys: Vec<String> = plain.iter().map(|name| tools::key(name)).collect();
        let tools = Tools::matching(if self == Self::Posterior { &[] } else { &keys });
        let has_log_weights = plain.iter().any(|name| Naming::of(name) == Some(Naming::LogWeights));
        let reason = |(name, key): (&String, &String)| {
            let is_weights = options.weights.as_deref().is_some_and(|weights| mangled(weights) == mangled(name));
            let may_be_weights = Naming::of(name).is_some() && (has_log_weights || !self.is_model());
            if is_weights || may_be_weights || tools::describes_rows(key) || IndexName::of(name).is_some() {
                None
            } else if tools.is_statistic(key) && !is_named(&options.columns, name) {
                Some(Reason::Diagnostic)
            } else {
                (!may_select(&options.columns, name)).then_some(Reason::Unselected)
            }
        };
        plain.iter().zip(&keys).map(reason).collect()
    }

    fn is_model(self) -> bool {
        matches!(self, Self::Dict | Self::Posterior)
    }
}

pub(super) struct ArrayDraws {
    frame: Frame,
    layout: Layout,
    /// A matrix's own, in place of its elements'.
    numbered: Option<Vec<String>>,
}

impl ArrayDraws {
    pub fn new(file: &str, mut arrays: Vec<Array>, layout: Layout, chain_axis: Option<usize>) -> Result<Self> {
        for array in &arrays {
            array.check(file)?;
            if layout == Layout::Matrix {
                check_matrix(file, &array.shape(), chain_axis)?;
            }
        }
        match (chain_axis, layout) {
            (Some(_), Layout::Table(_) | Layout::Posterior) => return Err(no_chain_axis(file)),
            (Some(axis), _) => arrays = join_chains(file, arrays, axis)?,
            (None, Layout::Dict | Layout::Archive) => check_not_grouped(file, &arrays)?,
            (None, _) => {}
        }
        for array in &mut arrays {
            flatten_weights(array, layout);
        }
        let frame = Frame::new(file, arrays)?;
        let numbered = (layout == Layout::Matrix).then(|| {
            let chain = &frame.names()[..usize::from(chain_axis.is_some())];
            [chain, &numbered_names(frame.names().len() - chain.len())].concat()
        });
        if frame.names().is_empty() {
            return Err(Error::empty(file, "there are no rows"));
        }
        Ok(Self { frame, layout, numbered })
    }
}

/// Weights of the shape draws × 1 are a column, and not the one element of an array.
fn flatten_weights(array: &mut Array, layout: Layout) {
    let is_weights = match Naming::of(&array.name) {
        Some(Naming::LogWeights) => true,
        Some(Naming::Weights) => !layout.is_model(),
        Some(Naming::Mention) | None => false,
    };
    if is_weights && array.axes.iter().skip(1).all(|axis| axis.length == 1) {
        array.axes.truncate(1);
    }
}

pub(super) fn no_chain_axis(file: &str) -> Error {
    Error::in_file(file, "a chain axis is only for an array or a dict of arrays, and these draws have named columns")
}

/// Refuses a shape that is not draws × parameters, with a chain axis if one is given.
pub(super) fn check_matrix(file: &str, shape: &[usize], chain_axis: Option<usize>) -> Result<()> {
    let has = format!("the array has {} axes {shape:?}", shape.len());
    match (shape.len(), chain_axis) {
        (0, _) => Err(Error::in_file(file, "it holds a single value, not an array of draws")),
        (3, None) => {
            let error = Error::in_file(file, format!("{has}, and which is the chain is ambiguous"));
            Err(error.settled_by(Remedy::ChainAxis))
        }
        (4.., _) => Err(Error::in_file(file, format!("{has}, but draws have at most chains, steps and parameters"))),
        _ => Ok(()),
    }
}

/// Refuses what can only be chains × draws: a handful of rows, and in every array the same long second axis.
fn check_not_grouped(file: &str, arrays: &[Array]) -> Result<()> {
    const MOST_CHAINS: usize = 16;
    const FEWEST_DRAWS: usize = 50;
    let shapes: Vec<Vec<usize>> = arrays.iter().filter(|array| !array.is_left_out()).map(Array::shape).collect();
    let Some(&[rows, second, ..]) = shapes.first().map(Vec::as_slice) else { return Ok(()) };
    let all_alike = shapes.iter().all(|shape| shape.starts_with(&[rows, second]));
    if all_alike && rows <= MOST_CHAINS && second >= FEWEST_DRAWS {
        let message = format!("every array starts with the shape [{rows}, {second}], which looks like chains × draws");
        return Err(Error::in_file(file, message).settled_by(Remedy::ChainAxis));
    }
    Ok(())
}

/// Makes rows of the chain axis and the first other one, chain after chain, and puts the chains' numbers first.
fn join_chains(file: &str, arrays: Vec<Array>, chain_axis: usize) -> Result<Vec<Array>> {
    let mut joined = Vec::with_capacity(arrays.len() + 1);
    let mut first: Option<(String, [usize; 2])> = None;
    for array in arrays {
        if array.is_left_out() {
            joined.push(array);
            continue;
        }
        let name = array.name.clone();
        let shape = array.shape();
        let refuse = |fault: String| {
            let which = if name.is_empty() { "the array".to_owned() } else { quoted(&name) };
            Err(Error::in_file(file, format!("{which} has the shape {shape:?}, {fault}")))
        };
        if shape.len() < 2 || chain_axis >= shape.len() {
            return refuse(format!("so it cannot have both draws and chains along axis {chain_axis}"));
        }
        let draw_axis = usize::from(chain_axis == 0);
        let lengths = [shape[chain_axis], shape[draw_axis]];
        let (other, [chains, draws]) = first.get_or_insert((name.clone(), lengths)).clone();
        if lengths != [chains, draws] {
            return refuse(format!("but {} has {chains} chains of {draws} draws", quoted(&other)));
        }
        joined.push(chains_as_rows(array, chain_axis, draw_axis));
    }
    if let Some((_, [chains, draws])) = first {
        let numbers = (0..chains * draws).map(|row| (row / draws) as f64).collect();
        joined.insert(0, Array::column(".chain", Cells::Whole(numbers)));
    }
    Ok(joined)
}

/// The array with one first axis in place of these two, chain after chain.
pub(super) fn chains_as_rows(array: Array, chain_axis: usize, draw_axis: usize) -> Array {
    let mut array = array.with_first(&[chain_axis, draw_axis]);
    let rows = array.axes[0].length * array.axes[1].length;
    array.axes.splice(..2, [Axis::plain(rows)]);
    array
}

impl Source for ArrayDraws {
    fn file(&self) -> &str {
        self.frame.file()
    }

    fn names(&self) -> &[String] {
        self.numbered.as_deref().unwrap_or(self.frame.names())
    }

    fn origin(&self) -> Origin {
        match self.layout {
            Layout::Table(_) | Layout::Matrix | Layout::Archive => Origin::Table,
            Layout::Dict => Origin::Dict,
            Layout::Posterior => Origin::Model,
        }
    }

    fn element(&self, column: usize) -> Option<Column> {
        self.frame.element(column).filter(|_| self.numbered.is_none())
    }

    fn is_index_level(&self, column: usize) -> bool {
        matches!(self.layout, Layout::Table(levels) if column < levels)
    }

    fn is_typed_text(&self, column: usize) -> bool {
        matches!(self.frame.cells(column), Cells::Text(_))
    }

    fn content(&self, column: usize) -> Content {
        let cells = self.frame.cells(column);
        if let Cells::LeftOut(reason) = cells {
            return Content::LeftOut(*reason);
        }
        let mut tally = Tally::default();
        for row in 0..self.frame.rows().min(PREVIEW_ROWS) {
            if matches!(cells, Cells::Text(_)) {
                tally.add_cell(&self.frame.spelling(row, column));
            } else if let Ok(value) = self.frame.number(row, column) {
                tally.add_number(value);
            }
        }
        tally.content()
    }

    fn numbers(&self, columns: &[usize]) -> Result<Block<'_>> {
        let rows = self.frame.rows();
        let values = match self.frame.matrix().filter(|_| columns.iter().copied().eq(0..self.names().len())) {
            Some(matrix) => matrix.into(),
            None => self.frame.numbers_by_row(columns)?.into(),
        };
        let may_be_whole = |&column: &usize| match self.frame.cells(column) {
            Cells::Numbers(_) => false,
            Cells::Text(_) => (0..rows).all(|row| is_spelled_whole(self.frame.spelling(row, column).as_bytes())),
            Cells::Whole(_) | Cells::Logical(_) | Cells::LeftOut(_) => true,
        };
        Ok(Block { values, may_be_whole: columns.iter().map(may_be_whole).collect() })
    }

    fn into_lent(self: Box<Self>) -> Vec<f64> {
        self.frame.into_matrix()
    }

    fn labels(&self, column: usize) -> Result<Vec<String>> {
        Ok((0..self.frame.rows()).map(|row| self.frame.spelling(row, column).into_owned()).collect())
    }

    fn error_at(&self, row: usize, column: usize, message: &str) -> Error {
        Error::at(self.file(), Some(crate::error::Place::Row(row + 1)), Some(&self.names()[column]), message)
    }
}
