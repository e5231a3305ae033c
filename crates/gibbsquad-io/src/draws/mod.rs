//! Posterior draws, from files or from memory.

mod cmdstan;
mod delimited;
mod dropped;
mod frame;
mod merge;
#[cfg(feature = "netcdf")]
mod netcdf;
mod npy;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod roles;
mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub use dropped::{Dropped, Reason};
pub use frame::Column;
pub use options::{BurnIn, ReadOptions};

use crate::error::{Error, Result, printable};
use crate::input::{Format, Input};
use frame::Frame;
use part::Part;
use source::Source;

/// The kept draws of all files, in file order.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Draws {
    /// The model columns.
    pub names: Vec<String>,
    /// Row-major and finite, exactly as in the file.
    pub values: Vec<f64>,
    /// Each row's chain, where known: a chain column's own values, or the file's number from 1. No two files share a
    /// label. Chains may be interleaved.
    pub chains: Option<Vec<i64>>,
    /// Each row's weight: non-negative, with a finite and positive sum, and not normalised.
    pub weights: Option<Vec<f64>>,
    /// What was left out, and why.
    pub dropped: Vec<Dropped>,
    /// What else the user should know, such as that the draws are an approximation.
    pub notes: Vec<String>,
    /// Whether the format keeps its burn-in without marking it (Cobaya), and none was given.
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

    /// Reads a frame that is in memory, by the same rules as a file.
    ///
    /// # Errors
    ///
    /// If the columns differ in length, and as [`read_draws`].
    pub fn from_columns(columns: Vec<(String, Column)>, options: &ReadOptions) -> Result<Self> {
        merge::merge(vec![Part::read(&Frame::new("the draws", columns)?, options)?])
    }
}

/// Reads and joins draw files: delimited text (CmdStan, Cobaya, R, pandas), `.npy`, Parquet or ArviZ netCDF.
///
/// # Errors
///
/// If a file cannot be read or holds no draws; if a used value is missing, infinite or text; if the files' model
/// columns differ; if the weights are negative or all zero; or if `options` do not fit the files.
pub fn read_draws(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Draws> {
    let mut parts = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.canonicalize().is_ok_and(|path| !seen.insert(path)) {
            return Err(Error::in_file(path.display(), "the file is given twice"));
        }
        parts.push(Part::read(open(Input::read(path)?)?.as_ref(), options)?);
    }
    merge::merge(parts)
}

/// A binary format's columns, or what its library found wrong.
type Decoded = std::result::Result<Vec<(String, Column)>, Box<dyn std::error::Error>>;

/// Takes the file's name, for messages, and its bytes.
type Decoder = fn(&str, Vec<u8>) -> Decoded;

fn open(input: Input) -> Result<Box<dyn Source>> {
    let Input { name, format, bytes } = input;
    let (format, decode): (&str, Decoder) = match format {
        Format::Text => return Ok(Box::new(delimited::TextDraws::parse(name, bytes)?)),
        Format::Npy => (".npy", npy::decode),
        #[cfg(feature = "parquet")]
        Format::Parquet => ("Parquet", parquet::decode),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => {
            return Err(Error::in_file(name, "this build lacks the `parquet` feature; export it as CSV"));
        }
        #[cfg(feature = "netcdf")]
        Format::Netcdf => ("netCDF", netcdf::decode),
        #[cfg(not(feature = "netcdf"))]
        Format::Netcdf => return Err(Error::in_file(name, "this build lacks the `netcdf` feature; export it as CSV")),
    };
    // The decoding libraries panic on some corrupt files.
    let decoded =
        catch_unwind(AssertUnwindSafe(|| decode(&name, bytes))).unwrap_or_else(|_| Err("invalid data".into()));
    let columns = decoded.map_err(|cause| match cause.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => {
            let cause = printable(&theirs.to_string());
            Error::in_file(&name, format!("this {format} file is damaged, cut short or unsupported ({cause})"))
        }
    })?;
    Ok(Box::new(Frame::new(&name, columns)?))
}
