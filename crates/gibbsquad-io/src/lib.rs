//! Tables, MCMC draw files, atomic writes and plots.
//!
//! [`read_draws`] reads what samplers write, [`Table`] reads any delimited text, and [`CsvWriter`] and [`write_all`]
//! write results without leaving half a file behind.
//!
//! ```
//! use gibbsquad_io::{ReadOptions, read_draws, write_all};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("draws.csv");
//! write_all(&[(&path, b"lp__;mu;.chain\n-7,1;0,25;1\n-6,9;0,5;2\n")])?;
//!
//! let draws = read_draws(&[&path], &ReadOptions::default())?;
//! assert_eq!(draws.names, ["mu"]);
//! assert_eq!(draws.values, [0.25, 0.5]);
//! assert_eq!(draws.chains, Some(vec![1, 2]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Text and `.npy` are always read. The features `parquet` and `netcdf` add those formats, and `plot` adds SVG and
//! PNG figures.

mod csv_writer;
mod draws;
mod error;
mod input;
mod names;
mod output;
#[cfg(feature = "plot")]
pub mod plot;
mod table;
mod text;

pub use csv_writer::CsvWriter;
pub use draws::{BurnIn, Column, Draws, Dropped, ReadOptions, Reason, read_draws};
pub use error::{Error, Result};
pub use input::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_VALUES};
pub use names::{select_columns, split_patterns};
pub use output::{check_outputs, write_all};
pub use table::Table;
