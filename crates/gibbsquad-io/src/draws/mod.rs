//! Posterior draws, from files or from memory.

mod arrays;
#[cfg(feature = "parquet")]
mod arrow_schema;
mod delimited;
mod dropped;
mod getdist;
mod gradients;
mod header;
mod merge;
#[cfg(feature = "netcdf")]
mod netcdf;
mod not_draws;
mod npy;
mod options;
mod ordering;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod roles;
mod rows;
mod sequence;
mod source;
mod stan;
mod tools;
mod weights;
mod words;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub use arrays::Layout;
pub use dropped::{Dropped, Reason};
use gibbsquad_core::{Column, Dependence, LongIntegers, Monitor, Points, Remarks, Sample, Silent, WeightedPoints};
pub use gradients::{NUTPIE_VARIABLES, with_gradients};
pub use options::{BurnIn, ReadOptions};

use crate::array::{Array, Cells};
use crate::error::{Error, Result, printable};
use crate::input::{Format, Input};
use crate::watch::Watch;
use arrays::ArrayDraws;
use part::Part;
use source::Source;

/// The kept draws of all files, in file order: the parts of a [`Sample`], open to change and not yet checked.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Draws {
    /// The model columns, as the input spells them.
    pub names: Vec<String>,
    /// What each name stands for. Draws that are made by hand may leave it empty.
    pub columns: Vec<Column>,
    /// Row-major and finite, exactly as in the file.
    pub values: Vec<f64>,
    /// The digits that those values have lost.
    pub long_integers: LongIntegers,
    /// Each row's chain, where known: a chain column's own values, or the file's number from 1. No two files share a
    /// label. Chains may be interleaved.
    pub chains: Option<Vec<i64>>,
    /// Each row's place in its chain, if the rows are not in that order.
    pub iterations: Option<Vec<i64>>,
    /// How the rows depend on each other.
    pub dependence: Dependence,
    /// Each row's weight: non-negative, with a finite and positive sum, and not normalised.
    pub weights: Option<Vec<f64>>,
    /// What was left out, and why.
    pub dropped: Vec<Dropped>,
    /// What else the user should know, such as that the draws are an approximation.
    pub notes: Vec<String>,
    /// Whether the format keeps its burn-in without marking it, and none was given.
    pub unmarked_burn_in: bool,
}

impl Draws {
    /// The number of draws.
    pub fn rows(&self) -> usize {
        self.values.len().checked_div(self.dim()).unwrap_or(0)
    }

    /// The number of model columns.
    pub fn dim(&self) -> usize {
        self.names.len()
    }

    /// One draw, counted from 0. Panics if there is no such row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim()..][..self.dim()]
    }

    /// The rows of each chain or walker, in the order in which they were drawn.
    ///
    /// # Panics
    ///
    /// If there are chains or iterations for fewer than all rows.
    pub fn chain_rows(&self) -> Vec<Vec<usize>> {
        self.dependence.chain_rows(self.chains.as_deref(), self.iterations.as_deref(), self.rows())
    }

    /// Checks the draws, which anyone may have built by hand, and keeps their memory.
    ///
    /// # Errors
    ///
    /// If they are empty or not finite, or their names, weights or chains do not fit them.
    pub fn into_sample(self) -> Result<Sample> {
        let weights = self.weights.clone().unwrap_or_else(|| vec![1.0; self.rows()]);
        let points = WeightedPoints::new(Points::new(self.names.len(), self.values)?, weights)?;
        let sample = Sample::named(points, self.names, &self.columns)?.with_long_integers(self.long_integers)?;
        let mut sample = sample.with_order(self.chains, self.iterations, self.dependence)?;
        let dropped = self.dropped.iter().map(ToString::to_string).collect();
        let left_out = self.dropped.iter().flat_map(Dropped::columns).collect();
        sample.remarks = Remarks { dropped, left_out, notes: self.notes, unmarked_burn_in: self.unmarked_burn_in };
        Ok(sample)
    }

    /// Reads a table that is in memory, by the same rules as a file.
    ///
    /// # Errors
    ///
    /// As [`from_arrays`](Self::from_arrays).
    pub fn from_columns(columns: Vec<(String, Cells)>, options: &ReadOptions) -> Result<Self> {
        let arrays = columns.into_iter().map(|(name, cells)| Array::column(name, cells)).collect();
        Self::from_arrays(arrays, Layout::Table(0), options)
    }

    /// Reads arrays whose first axis is the draws, unless `options` give a chain axis.
    ///
    /// # Errors
    ///
    /// If they differ in length, and as [`read_draws`].
    pub fn from_arrays(arrays: Vec<Array>, layout: Layout, options: &ReadOptions) -> Result<Self> {
        let source = ArrayDraws::new("the draws", arrays, layout, options.chain_axis)?;
        merge::merge(vec![Part::read(Box::new(source), options, Role::Draws, true)?])
    }
}

/// A [`Sample`], or [`Draws`] that are copied into one.
pub trait ToSample {
    /// The checked sample.
    ///
    /// # Errors
    ///
    /// As [`Draws::into_sample`].
    fn to_sample(&self) -> Result<Cow<'_, Sample>>;
}

impl ToSample for Sample {
    fn to_sample(&self) -> Result<Cow<'_, Sample>> {
        Ok(Cow::Borrowed(self))
    }
}

impl ToSample for Draws {
    fn to_sample(&self) -> Result<Cow<'_, Sample>> {
        self.clone().into_sample().map(Cow::Owned)
    }
}

/// Reads and joins draw files: delimited text, `.npy`, `.npz`, Parquet or ArviZ netCDF.
///
/// # Errors
///
/// If a file cannot be read or holds no draws; if a used value is missing, infinite or text; if the files' model
/// columns differ; if the weights are negative, all zero or in doubt; or if `options` do not fit the files.
pub fn read_draws(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Draws> {
    read_draws_with(paths, options, &Silent)
}

/// As [`read_draws`], reporting to a `monitor`.
///
/// # Errors
///
/// As [`read_draws`], and if `monitor` cancels.
pub fn read_draws_with(paths: &[impl AsRef<Path>], options: &ReadOptions, monitor: &dyn Monitor) -> Result<Draws> {
    read_files(paths, options, Role::Draws, monitor)
}

/// Reads files for [`with_gradients`]: tables of scores, CmdStan's diagnostic files, or nutpie's netCDF. The `options`
/// are those of the draws.
///
/// # Errors
///
/// As [`read_draws_with`].
pub fn read_gradients(paths: &[impl AsRef<Path>], options: &ReadOptions, monitor: &dyn Monitor) -> Result<Draws> {
    read_files(paths, &options.for_gradients(), Role::Gradients, monitor)
}

/// What some files are to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Draws,
    Gradients,
    /// One run's outputs, of any shape and name.
    Result,
}

impl Role {
    /// Draws keep the digits of integers that a double would round.
    fn integers<T: Copy + Into<i128>>(self, values: Vec<T>) -> Cells {
        let double = |&value: &T| value.into() as f64;
        if self == Self::Result || values.iter().map(double).all(Column::is_whole_number) {
            Cells::Whole(values.into_iter().map(|value| double(&value)).collect())
        } else {
            Cells::Text(values.into_iter().map(|value| value.into().to_string()).collect())
        }
    }

    /// As [`Layout::unneeded`].
    fn unneeded(self, layout: Layout, names: &[String], options: &ReadOptions) -> Vec<Option<Reason>> {
        if self == Self::Result { vec![None; names.len()] } else { layout.unneeded(names, options) }
    }
}

fn read_files(paths: &[impl AsRef<Path>], options: &ReadOptions, role: Role, monitor: &dyn Monitor) -> Result<Draws> {
    let mut parts = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.canonicalize().is_ok_and(|path| !seen.insert(path)) {
            return Err(Error::in_file(path.display(), "the file is given twice"));
        }
        let is_alone = paths.len() == 1;
        parts.push(Watch::over(monitor, |watch| {
            Part::read(open(Input::open(path, watch)?, options, role)?, options, role, is_alone)
        })?);
    }
    merge::merge(parts)
}

/// What a binary format's library decoded, or what it found wrong.
type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Decoder = fn(Input, &ReadOptions, Role) -> Decoded<Vec<Array>>;

fn open<'a>(input: Input<'a>, options: &ReadOptions, role: Role) -> Result<Box<dyn Source + 'a>> {
    let name = input.name.clone();
    let layout = match input.format {
        Format::Text if options.chain_axis.is_some() => return Err(arrays::no_chain_axis(&name)),
        Format::Text => return Ok(Box::new(delimited::TextDraws::parse(input)?)),
        Format::Npy => Layout::Matrix,
        Format::Npz => Layout::Archive,
        Format::Parquet => Layout::Table(0),
        Format::Netcdf => Layout::Posterior,
    };
    Ok(Box::new(ArrayDraws::new(&name, decode(input, options, role)?, layout, options.chain_axis)?))
}

/// Every array in a binary file that holds one run's result.
pub(crate) fn decode_result(input: Input) -> Result<Vec<Array>> {
    decode(input, &ReadOptions::default(), Role::Result)
}

/// Reads the arrays that the options need, and lists the others.
fn decode(input: Input, options: &ReadOptions, role: Role) -> Result<Vec<Array>> {
    let name = input.name.clone();
    let lacks =
        |feature: &str| Error::in_file(&name, format!("this build lacks the `{feature}` feature; export it as CSV"));
    let (format, decode): (&str, Decoder) = match input.format {
        Format::Npy => (".npy", npy::decode_npy),
        Format::Npz => ("zip", npy::decode_npz),
        #[cfg(feature = "parquet")]
        Format::Parquet => ("Parquet", parquet::decode),
        #[cfg(feature = "netcdf")]
        Format::Netcdf => ("netCDF", netcdf::decode),
        other => return Err(lacks(if other == Format::Parquet { "parquet" } else { "netcdf" })),
    };
    // The decoding libraries panic on some corrupt files.
    let decoded =
        catch_unwind(AssertUnwindSafe(|| decode(input, options, role))).unwrap_or_else(|_| Err("invalid data".into()));
    decoded.map_err(|cause| match cause.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => {
            let cause = printable(&theirs.to_string());
            Error::in_file(&name, format!("this {format} file is damaged, cut short or unsupported ({cause})"))
        }
    })
}
