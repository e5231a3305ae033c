//! netCDF: the `posterior` group of an ArviZ file, nutpie's gradients in its `sample_stats`, or one run's result.

use std::collections::HashSet;

use netcdf_reader::cf::time::{decode_time, decode_time_exact, time_ref_from_variable};
use netcdf_reader::{NcDimension, NcFile, NcGroup, NcType, NcVariable};

use super::arrays::{Layout, chains_as_rows};
use super::gradients::NUTPIE_VARIABLES;
use super::options::ReadOptions;
use super::purpose::Purpose;
use crate::array::{Array, Axis, Cells};
use crate::dates::spell_date;
use crate::error::{Error, listed};
use crate::input::{Decoded, Input, check_shape};
use crate::reason::Reason;
use crate::watch::Watch;

/// The dimension into which ArviZ's `extract` stacks chains and draws.
const SAMPLE: &str = "sample";

pub(super) fn decode(input: Input, options: &ReadOptions, purpose: Purpose) -> Decoded<Vec<Array>> {
    let file = input.name.clone();
    let watch = input.watch;
    let data = if input.is_seekable() { NcFile::open(&input.path)? } else { NcFile::from_vec(input.bytes()?)? };
    let root = Group { file: &file, data: &data, content: data.root_group()?, prefix: String::new(), purpose };
    let name = match purpose {
        Purpose::Result => return root.result(),
        Purpose::Draws => "posterior",
        Purpose::Gradients => "sample_stats",
    };
    let groups = &root.content.groups;
    if let Some(content) = groups.iter().find(|group| group.name == name) {
        return Group { content, prefix: format!("{name}/"), ..root }.draws(options, watch);
    }
    // A dataset that was saved by itself has no groups.
    if purpose == Purpose::Draws && root.content.variables.iter().any(|variable| Variable::new(variable).is_some()) {
        return root.draws(options, watch);
    }
    let names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
    let others = if names.is_empty() { String::new() } else { format!(", only {}", listed(&names)) };
    Err(Error::in_file(&file, format!("there is no {name} group{others}; save the draws with ArviZ's to_netcdf"))
        .into())
}

struct Group<'a> {
    file: &'a str,
    data: &'a NcFile,
    content: &'a NcGroup,
    /// What its variables' paths start with.
    prefix: String,
    purpose: Purpose,
}

impl Group<'_> {
    /// Every variable but the coordinates, which label the others.
    fn result(&self) -> Decoded<Vec<Array>> {
        let is_coordinate = |it: &NcVariable| it.dimensions.first().is_some_and(|dimension| dimension.name == it.name);
        let variables = || self.content.variables.iter().filter(|variable| !is_coordinate(variable));
        check_shape(self.file, 1, variables().map(|it| elements(it, |_| true)).fold(0, usize::saturating_add))?;
        let read = |variable: &NcVariable| {
            if is_text(variable) {
                return Ok(Array::left_out(&variable.name, Reason::Text));
            }
            let mut array = self.read(variable, |_| true)?;
            for (axis, dimension) in array.axes.iter_mut().zip(&variable.dimensions) {
                axis.name = Some(dimension.name.clone());
            }
            Ok(array)
        };
        variables().map(read).collect()
    }

    fn draws(&self, options: &ReadOptions, watch: &Watch) -> Decoded<Vec<Array>> {
        let refuse = |message: &str| Err(Error::in_file(self.file, message).into());
        let mut variables: Vec<Variable> = self.content.variables.iter().filter_map(Variable::new).collect();
        if self.purpose == Purpose::Gradients {
            variables.retain(|variable| NUTPIE_VARIABLES.contains(&variable.source.name.as_str()));
            if variables.len() < NUTPIE_VARIABLES.len() {
                return refuse("it has no gradients; sample with nutpie's store_gradient and store_unconstrained");
            }
        }
        // With one chain selected, no variable has that dimension. Beside draws, `sample` is one of the model's.
        let rank = |variable: &Variable| (variable.chain.is_some(), !variable.is_stacked());
        let best = variables.iter().map(rank).max();
        variables.retain(|variable| Some(rank(variable)) == best);
        let Some(first) = variables.first() else {
            return refuse("its posterior group has no numeric variable with a draw or sample dimension");
        };
        let chain = first.chain.map(|axis| &first.source.dimensions[axis]);
        let draws = first.source.dimensions[first.draw].size as usize;

        let names: Vec<String> = variables.iter().map(|variable| variable.source.name.clone()).collect();
        let reasons = Layout::Posterior.unneeded(&names, options);
        let needed = variables.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
        let width = needed.map(|(variable, _)| variable.elements()).fold(0, usize::saturating_add);
        check_shape(self.file, chain.map_or(1, |chain| chain.size as usize).saturating_mul(draws), width)?;

        watch.begin("reading", variables.len());
        let mut arrays = if first.is_stacked() { self.stacked_labels()? } else { Vec::new() };
        if let Some(chain) = chain {
            let labels = self.labels(chain).unwrap_or_else(|| (0..chain.size).map(|at| at.to_string()).collect());
            let of_rows = labels.into_iter().flat_map(|label| std::iter::repeat_n(label, draws));
            arrays.push(Array::column(".chain", Cells::Text(of_rows.collect())));
        }
        for ((variable, name), reason) in variables.iter().zip(names).zip(reasons) {
            match reason {
                Some(reason) => arrays.push(Array::left_out(name, reason)),
                None if variable.elements() > 0 => {
                    let array = self.read(variable.source, |axis| !variable.is_row_axis(axis))?;
                    arrays.push(match variable.chain {
                        Some(chain) => chains_as_rows(array, chain, variable.draw),
                        None => array.with_first(&[variable.draw]),
                    });
                }
                None => {}
            }
            watch.advance(1)?;
        }
        Ok(arrays)
    }

    /// Each stacked draw's chain and number, which `extract` shuffles.
    fn stacked_labels(&self) -> Decoded<Vec<Array>> {
        let is_label = |variable: &&NcVariable| {
            let is_along_samples = matches!(&variable.dimensions[..], [dimension] if dimension.name == SAMPLE);
            is_along_samples && ["chain", "draw"].contains(&variable.name.as_str()) && !is_text(variable)
        };
        let read = |it: &NcVariable| Ok(Array { name: format!(".{}", it.name), ..self.read(it, |_| false)? });
        self.content.variables.iter().filter(is_label).map(read).collect()
    }

    fn read(&self, variable: &NcVariable, is_labelled: impl Fn(usize) -> bool) -> Decoded<Array> {
        let data = self.data;
        let path = format!("{}{}", self.prefix, variable.name);
        let cells = match variable.dtype {
            // h5py stores booleans as a one-byte enumeration.
            NcType::Enum { .. } => {
                Cells::Whole(data.read_variable_raw_bytes(&path)?.into_iter().map(f64::from).collect())
            }
            _ => {
                let values: Vec<f64> = data.read_variable_unpacked_masked(&path)?.iter().copied().collect();
                let is_long = || values.iter().any(|value| value.abs() >= (1_u64 << f64::MANTISSA_DIGITS) as f64);
                match variable.dtype {
                    NcType::Float | NcType::Double => Cells::Numbers(values),
                    NcType::Int64 if is_long() => {
                        self.purpose.integers(data.read_variable::<i64>(&path)?.into_iter().collect())
                    }
                    NcType::UInt64 if is_long() => {
                        self.purpose.integers(data.read_variable::<u64>(&path)?.into_iter().collect())
                    }
                    _ => Cells::Whole(values),
                }
            }
        };
        let axis = |(axis, dimension): (usize, &NcDimension)| Axis {
            labels: is_labelled(axis).then(|| self.labels(dimension)).flatten(),
            ..Axis::plain(dimension.size as usize)
        };
        let axes = variable.dimensions.iter().enumerate().map(axis).collect();
        let array = Array { name: variable.name.clone(), axes, cells };
        array.check(self.file)?;
        Ok(array)
    }

    /// A dimension's coordinates, if it has different ones for all its places.
    fn labels(&self, dimension: &NcDimension) -> Option<Vec<String>> {
        let path = format!("{}{}", self.prefix, dimension.name);
        let variable = self.content.variables.iter().find(|variable| variable.name == dimension.name);
        let epoch = variable.and_then(|variable| time_ref_from_variable(variable).ok().flatten());
        let spell = |&value: &f64| {
            let date = epoch.as_ref().and_then(|epoch| match decode_time(value, epoch) {
                Ok(time) => Some(spell_date(time.naive_utc())),
                // A model's calendar has days such as 30 February.
                Err(_) => decode_time_exact(value, epoch)
                    .ok()
                    .map(|it| format!("{:04}-{:02}-{:02}", it.year, it.month, it.day)),
            });
            date.unwrap_or_else(|| value.to_string())
        };
        let numbers = || self.data.read_variable_as_f64(&path).map(|values| values.iter().map(spell).collect());
        let stored: Vec<String> = self.data.read_variable_as_strings(&path).or_else(|_| numbers()).ok()?;
        (stored.iter().collect::<HashSet<_>>().len() as u64 == dimension.size).then_some(stored)
    }
}

fn is_text(variable: &NcVariable) -> bool {
    matches!(variable.dtype, NcType::String | NcType::Char)
}

/// The number of places along the axes that `count`.
fn elements(variable: &NcVariable, count: impl Fn(usize) -> bool) -> usize {
    let counted = variable.dimensions.iter().enumerate().filter(|&(axis, _)| count(axis));
    counted.fold(1, |elements, (_, dimension)| elements.saturating_mul(dimension.size as usize))
}

/// A numeric variable that has a value, or an array of them, for each draw.
struct Variable<'a> {
    source: &'a NcVariable,
    chain: Option<usize>,
    draw: usize,
}

impl<'a> Variable<'a> {
    fn new(source: &'a NcVariable) -> Option<Self> {
        let axis = |name| source.dimensions.iter().position(|dimension| dimension.name == name);
        let is_coordinate =
            ["chain", "draw"].contains(&source.name.as_str()) || (source.name == SAMPLE && axis(SAMPLE).is_some());
        if is_text(source) || is_coordinate {
            return None;
        }
        Some(Self { source, chain: axis("chain"), draw: axis("draw").or_else(|| axis(SAMPLE))? })
    }

    fn is_stacked(&self) -> bool {
        self.source.dimensions[self.draw].name == SAMPLE
    }

    fn is_row_axis(&self, axis: usize) -> bool {
        axis == self.draw || Some(axis) == self.chain
    }

    /// Its values in each draw.
    fn elements(&self) -> usize {
        elements(self.source, |axis| !self.is_row_axis(axis))
    }
}
