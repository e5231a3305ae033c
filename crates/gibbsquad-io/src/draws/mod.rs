//! Posterior draws, from files or from memory.

mod arrays;
#[cfg(feature = "parquet")]
mod arrow_schema;
mod delimited;
mod dropped;
mod getdist;
mod gradients;
mod header;
mod kept;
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
mod purpose;
mod roles;
mod rows;
mod sequence;
mod source;
mod stan;
mod tools;
mod weights;
mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use gibbsquad_core::{Monitor, Silent};

use self::arrays::ArrayDraws;
pub use self::arrays::Layout;
pub use self::dropped::Dropped;
pub use self::gradients::{NUTPIE_VARIABLES, with_gradients};
pub use self::kept::{Draws, ToSample};
pub use self::options::{BurnIn, ReadOptions};
use self::part::Part;
use self::purpose::Purpose;
use self::source::Source;
use crate::array::{Array, Cells};
use crate::error::{Error, Result, printable};
use crate::input::{Decoded, Format, Input};
use crate::watch::Watch;

impl Draws {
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
        merge::merge(vec![Part::read(Box::new(source), options, Purpose::Draws, true)?])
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
    read_files(paths, options, Purpose::Draws, monitor)
}

/// Reads files for [`with_gradients`]: tables of scores, CmdStan's diagnostic files, or nutpie's netCDF. The `options`
/// are those of the draws.
///
/// # Errors
///
/// As [`read_draws_with`].
pub fn read_gradients(paths: &[impl AsRef<Path>], options: &ReadOptions, monitor: &dyn Monitor) -> Result<Draws> {
    read_files(paths, &options.for_gradients(), Purpose::Gradients, monitor)
}

fn read_files(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    purpose: Purpose,
    monitor: &dyn Monitor,
) -> Result<Draws> {
    let mut parts = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.canonicalize().is_ok_and(|path| !seen.insert(path)) {
            return Err(Error::in_file(path.display(), "the file is given twice"));
        }
        let is_alone = paths.len() == 1;
        parts.push(Watch::over(monitor, |watch| {
            Part::read(open(Input::open(path, watch)?, options, purpose)?, options, purpose, is_alone)
        })?);
    }
    merge::merge(parts)
}

type Decoder = fn(Input, &ReadOptions, Purpose) -> Decoded<Vec<Array>>;

fn open<'a>(input: Input<'a>, options: &ReadOptions, purpose: Purpose) -> Result<Box<dyn Source + 'a>> {
    let name = input.name.clone();
    let layout = match input.format {
        Format::Text if options.chain_axis.is_some() => return Err(arrays::no_chain_axis(&name)),
        Format::Text => return Ok(Box::new(delimited::TextDraws::parse(input)?)),
        Format::Npy => Layout::Matrix,
        Format::Npz => Layout::Archive,
        Format::Parquet => Layout::Table(0),
        Format::Netcdf => Layout::Posterior,
    };
    Ok(Box::new(ArrayDraws::new(&name, decode(input, options, purpose)?, layout, options.chain_axis)?))
}

/// Every array in a binary file that holds one run's result.
pub(crate) fn decode_result(input: Input) -> Result<Vec<Array>> {
    decode(input, &ReadOptions::default(), Purpose::Result)
}

/// Reads the arrays that the options need, and lists the others.
fn decode(input: Input, options: &ReadOptions, purpose: Purpose) -> Result<Vec<Array>> {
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
    let decoded = catch_unwind(AssertUnwindSafe(|| decode(input, options, purpose)))
        .unwrap_or_else(|_| Err("invalid data".into()));
    decoded.map_err(|cause| match cause.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => {
            let cause = printable(&theirs.to_string());
            Error::in_file(&name, format!("this {format} file is damaged, cut short or unsupported ({cause})"))
        }
    })
}
