//! The `posterior` group of an ArviZ netCDF-4 file.

use netcdf_reader::{NcDimension, NcFile, NcType, NcVariable};

use super::{Column, Decoded};
use crate::error::{Error, listed};
use crate::input::check_shape;

const GROUP: &str = "posterior";

pub(super) fn decode(file: &str, bytes: Vec<u8>) -> Decoded {
    let refuse = |message: String| -> Decoded { Err(Error::in_file(file, message).into()) };
    let data = NcFile::from_vec(bytes)?;
    let groups = &data.root_group()?.groups;
    let Some(group) = groups.iter().find(|group| group.name == GROUP) else {
        let names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
        let others = if names.is_empty() { String::new() } else { format!(", only {}", listed(&names)) };
        return refuse(format!("there is no posterior group{others}; save the draws with ArviZ's to_netcdf"));
    };
    let variables: Vec<Variable> = group.variables.iter().filter_map(Variable::new).collect();
    let Some(first) = variables.first() else {
        return refuse("its posterior group has no numeric variable with chain and draw dimensions".to_owned());
    };
    let (chains, draws) = (first.chain.length, first.draw.length);
    let width = variables.iter().fold(0_usize, |width, variable| width.saturating_add(variable.elements()));
    check_shape(file, chains.saturating_mul(draws), width)?;

    let chain_labels = labels(&data, first.chain.dimension);
    let chain_of_rows = chain_labels.iter().flat_map(|label| std::iter::repeat_n(label.clone(), draws));
    let mut columns = vec![(".chain".to_owned(), Column::Text(chain_of_rows.collect()))];
    for variable in variables.iter().filter(|variable| variable.elements() > 0) {
        let values: Vec<f64> = read(&data, variable.source)?;
        if values.len() != chains * draws * variable.elements() {
            return Err("a variable's size differs from its dimensions".into());
        }
        let (chain, draw) = (variable.chain.step, variable.draw.step);
        for (name, offset) in variable.flattened(&data) {
            let column = (0..chains * draws).map(|row| values[offset + row / draws * chain + row % draws * draw]);
            columns.push((name, Column::Numbers(column.collect())));
        }
    }
    Ok(columns)
}

/// A variable's values in row-major order, with NaN for those marked as missing.
fn read(data: &NcFile, variable: &NcVariable) -> netcdf_reader::Result<Vec<f64>> {
    let path = format!("{GROUP}/{}", variable.name);
    Ok(match variable.dtype {
        // h5py stores booleans as a one-byte enumeration.
        NcType::Enum { .. } => data.read_variable_raw_bytes(&path)?.into_iter().map(f64::from).collect(),
        _ => data.read_variable_unpacked_masked(&path)?.iter().copied().collect(),
    })
}

/// A dimension's coordinates, or its positions from 0 if it has none.
fn labels(data: &NcFile, dimension: &NcDimension) -> Vec<String> {
    let path = format!("{GROUP}/{}", dimension.name);
    let numbers = || data.read_variable_as_f64(&path).map(|values| values.iter().map(f64::to_string).collect());
    let stored: Option<Vec<String>> = data.read_variable_as_strings(&path).or_else(|_| numbers()).ok();
    let is_usable =
        |labels: &Vec<String>| labels.iter().collect::<std::collections::HashSet<_>>().len() as u64 == dimension.size;
    stored.filter(is_usable).unwrap_or_else(|| (0..dimension.size).map(|position| position.to_string()).collect())
}

struct Axis<'a> {
    dimension: &'a NcDimension,
    length: usize,
    /// How far apart its neighbours are in the variable's values.
    step: usize,
}

/// A numeric variable that has a value, or an array of them, for each chain and draw.
struct Variable<'a> {
    source: &'a NcVariable,
    chain: Axis<'a>,
    draw: Axis<'a>,
    others: Vec<Axis<'a>>,
}

impl<'a> Variable<'a> {
    fn new(source: &'a NcVariable) -> Option<Self> {
        if matches!(source.dtype, NcType::String | NcType::Char) {
            return None;
        }
        let mut others = Vec::new();
        let mut step = 1_usize;
        for dimension in source.dimensions.iter().rev() {
            let length = dimension.size as usize;
            others.insert(0, Axis { dimension, length, step });
            step = step.saturating_mul(length);
        }
        let mut take = |name| Some(others.remove(others.iter().position(|axis| axis.dimension.name == name)?));
        Some(Self { source, chain: take("chain")?, draw: take("draw")?, others })
    }

    fn elements(&self) -> usize {
        self.others.iter().fold(1, |elements, axis| elements.saturating_mul(axis.length))
    }

    /// Each element's name as ArviZ shows it, and its offset within a draw.
    fn flattened(&self, data: &NcFile) -> Vec<(String, usize)> {
        let mut elements = vec![(self.source.name.clone(), 0)];
        for (position, axis) in self.others.iter().enumerate() {
            let labels = labels(data, axis.dimension);
            let before = if position == 0 { "[" } else { ", " };
            let after = if position + 1 == self.others.len() { "]" } else { "" };
            let mut longer = Vec::with_capacity(elements.len() * labels.len());
            for (name, offset) in &elements {
                for (index, label) in labels.iter().enumerate() {
                    longer.push((format!("{name}{before}{label}{after}"), offset + index * axis.step));
                }
            }
            elements = longer;
        }
        elements
    }
}
