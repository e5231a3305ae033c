//! The `posterior` group of an ArviZ netCDF-4 file, or nutpie's gradients in its `sample_stats`.

use std::collections::HashSet;

use netcdf_reader::{NcDimension, NcFile, NcType, NcVariable};

use super::arrays::{Layout, chains_as_rows};
use super::{Decoded, NUTPIE_VARIABLES, ReadOptions};
use crate::array::{Array, Axis, Cells};
use crate::error::{Error, listed};
use crate::input::{Input, check_shape};

pub(super) fn decode(input: Input, options: &ReadOptions) -> Decoded<Vec<Array>> {
    decode_group(input, options, "posterior", &[])
}

pub(super) fn decode_gradients(input: Input, options: &ReadOptions) -> Decoded<Vec<Array>> {
    decode_group(input, options, "sample_stats", &NUTPIE_VARIABLES)
}

/// All of a group's variables, or the `only` ones if there are any.
fn decode_group(input: Input, options: &ReadOptions, group_name: &str, only: &[&str]) -> Decoded<Vec<Array>> {
    let file = input.name.clone();
    let watch = input.watch;
    let refuse = |message: String| Err(Error::in_file(&file, message).into());
    let data = if input.is_seekable() { NcFile::open(&input.path)? } else { NcFile::from_vec(input.bytes()?)? };
    let groups = &data.root_group()?.groups;
    let Some(group) = groups.iter().find(|group| group.name == group_name) else {
        let names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
        let others = if names.is_empty() { String::new() } else { format!(", only {}", listed(&names)) };
        return refuse(format!("there is no {group_name} group{others}; save the draws with ArviZ's to_netcdf"));
    };
    let mut variables: Vec<Variable> = group.variables.iter().filter_map(Variable::new).collect();
    variables.retain(|variable| only.is_empty() || only.contains(&variable.source.name.as_str()));
    if variables.len() < only.len() {
        return refuse("it has no gradients; sample with nutpie's store_gradient and store_unconstrained".to_owned());
    }
    // With one chain selected, no variable has that dimension.
    if variables.iter().any(|variable| variable.chain.is_some()) {
        variables.retain(|variable| variable.chain.is_some());
    }
    let Some(first) = variables.first() else {
        return refuse("its posterior group has no numeric variable with a draw dimension".to_owned());
    };
    let chain = first.chain.map(|axis| &first.source.dimensions[axis]);
    let draws = first.source.dimensions[first.draw].size as usize;

    let names: Vec<String> = variables.iter().map(|variable| variable.source.name.clone()).collect();
    let reasons = Layout::Posterior.unneeded(&names, options);
    let needed = variables.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
    let width = needed.map(|(variable, _)| variable.elements()).fold(0, usize::saturating_add);
    check_shape(&file, chain.map_or(1, |chain| chain.size as usize).saturating_mul(draws), width)?;

    watch.begin("reading", variables.len());
    let mut arrays = Vec::new();
    if let Some(chain) = chain {
        let labels =
            labels(&data, group_name, chain).unwrap_or_else(|| (0..chain.size).map(|at| at.to_string()).collect());
        let of_rows = labels.into_iter().flat_map(|label| std::iter::repeat_n(label, draws));
        arrays.push(Array::column(".chain", Cells::Text(of_rows.collect())));
    }
    for ((variable, name), reason) in variables.iter().zip(names).zip(reasons) {
        match reason {
            Some(reason) => arrays.push(Array::left_out(name, reason)),
            None if variable.elements() > 0 => arrays.push(variable.read(&file, &data, group_name)?),
            None => {}
        }
        watch.advance(1)?;
    }
    Ok(arrays)
}

/// A dimension's coordinates, if it has different ones for all its places.
fn labels(data: &NcFile, group: &str, dimension: &NcDimension) -> Option<Vec<String>> {
    let path = format!("{group}/{}", dimension.name);
    let numbers = || data.read_variable_as_f64(&path).map(|values| values.iter().map(f64::to_string).collect());
    let stored: Vec<String> = data.read_variable_as_strings(&path).or_else(|_| numbers()).ok()?;
    (stored.iter().collect::<HashSet<_>>().len() as u64 == dimension.size).then_some(stored)
}

/// A numeric variable that has a value, or an array of them, for each draw.
struct Variable<'a> {
    source: &'a NcVariable,
    chain: Option<usize>,
    draw: usize,
}

impl<'a> Variable<'a> {
    fn new(source: &'a NcVariable) -> Option<Self> {
        if matches!(source.dtype, NcType::String | NcType::Char) || source.name == "draw" {
            return None;
        }
        let axis = |name| source.dimensions.iter().position(|dimension| dimension.name == name);
        Some(Self { source, chain: axis("chain"), draw: axis("draw")? })
    }

    fn is_row_axis(&self, axis: usize) -> bool {
        axis == self.draw || Some(axis) == self.chain
    }

    /// Its values in each draw.
    fn elements(&self) -> usize {
        let others = self.source.dimensions.iter().enumerate().filter(|&(axis, _)| !self.is_row_axis(axis));
        others.fold(1, |elements, (_, dimension)| elements.saturating_mul(dimension.size as usize))
    }

    fn read(&self, file: &str, data: &NcFile, group: &str) -> Decoded<Array> {
        let path = format!("{group}/{}", self.source.name);
        let unpacked = || data.read_variable_unpacked_masked(&path).map(|values| values.iter().copied().collect());
        let cells = match self.source.dtype {
            // h5py stores booleans as a one-byte enumeration.
            NcType::Enum { .. } => {
                Cells::Whole(data.read_variable_raw_bytes(&path)?.into_iter().map(f64::from).collect())
            }
            NcType::Float | NcType::Double => Cells::Numbers(unpacked()?),
            _ => Cells::Whole(unpacked()?),
        };
        let axis = |(axis, dimension): (usize, &NcDimension)| Axis {
            labels: if self.is_row_axis(axis) { None } else { labels(data, group, dimension) },
            ..Axis::plain(dimension.size as usize)
        };
        let axes = self.source.dimensions.iter().enumerate().map(axis).collect();
        let array = Array { name: self.source.name.clone(), axes, cells };
        array.check(file)?;
        Ok(match self.chain {
            Some(chain) => chains_as_rows(array, chain, self.draw),
            None => array.with_first(&[self.draw]),
        })
    }
}
