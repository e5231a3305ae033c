//! Tables, MCMC draw files and atomic writes.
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
//! Text, `.npy` and `.npz` are always read, and so is any gzipped file.
//! The features `parquet` and `netcdf` add those formats.

mod array;
mod categories;
mod csv_writer;
mod dates;
mod draws;
mod error;
mod frame;
mod gather;
mod input;
mod names;
mod output;
mod patterns;
mod reason;
mod results;
mod table;
mod tabular;
mod text;
mod watch;

pub use array::{Array, Axis, Cells};
pub use categories::are_categories;
pub use csv_writer::{CsvWriter, spell_number, unguarded};
pub use dates::{seconds_of_date, spell_time};
pub use draws::{
    BurnIn, Draws, Dropped, Layout, NUTPIE_VARIABLES, ReadOptions, ToSample, read_draws, read_draws_with,
    read_gradients, with_gradients,
};
pub use error::{Error, Result};
pub use frame::Frame;
pub use gather::{Gathered, GatheredOutput, align, gather, layout_difference, stack};
pub use input::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_VALUES};
pub use names::{IndexName, Lookup};
pub use output::{check_outputs, check_unchanged, write_all, write_pair};
pub use patterns::{select_columns, split_patterns};
pub use reason::Reason;
pub use results::{Printed, ROW_AXIS, TableColumn, has_keys, has_text_key};
pub use table::Table;
pub use tabular::Tabular;
pub use text::number::is_missing_label;
