//! One run's result: what a simulator printed, or a file that it wrote.

mod blocks;
mod curves;
mod file;
mod grid;
mod json;
pub(crate) mod keys;
mod lines;
mod printed;
mod text;

use std::collections::HashSet;
use std::path::Path;

pub use self::keys::{has_keys, has_text_key};
pub(crate) use self::printed::UNNAMED;
pub use self::printed::{Printed, ROW_AXIS, TableColumn};
use crate::error::Result;

impl Printed {
    /// Reads the end of what a run printed. `source` is what messages call it.
    ///
    /// # Errors
    ///
    /// If it holds no number, or [could mean two things](crate::Error::is_ambiguous).
    pub fn parse(source: &str, bytes: &[u8]) -> Result<Self> {
        text::read(source, bytes, text::Origin::Printed)
    }

    /// Reads the file that holds what a run printed.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if it cannot be read.
    pub fn read_printed(source: &str, path: &Path) -> Result<Self> {
        file::read(source, path, text::Origin::Printed)
    }

    /// Reads a run's files of results, each with the name that messages call it: text, `.npy`, `.npz`, Parquet or
    /// netCDF. Among several, outputs that have no name or the same one take their file's too.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if one cannot be read or is beyond the limits of size.
    pub fn read_files(files: &[(&str, &Path)]) -> Result<Self> {
        let read = |&(source, path): &(&str, &Path)| file::read(source, path, text::Origin::File);
        let parts = files.iter().map(read).collect::<Result<Vec<Self>>>()?;
        let names_of = |part: &Self| part.arrays.iter().map(|array| array.name.clone()).collect::<HashSet<_>>();
        let names: Vec<HashSet<String>> = parts.iter().map(names_of).collect();
        let stems: Vec<&str> = files.iter().map(|(source, _)| stem_of(source)).collect();
        let mut all = Self::default();
        for ((mut part, &(source, _)), stem) in parts.into_iter().zip(files).zip(&stems) {
            let label = if stems.iter().filter(|other| *other == stem).count() > 1 { source } else { stem };
            for array in part.arrays.iter_mut().filter(|_| files.len() > 1) {
                if array.name == UNNAMED {
                    array.name = label.to_owned();
                } else if names.iter().filter(|names| names.contains(&array.name)).count() > 1 {
                    array.name = format!("{label}.{}", array.name);
                }
            }
            all.arrays.append(&mut part.arrays);
            all.left_out.append(&mut part.left_out);
            all.units.append(&mut part.units);
            all.doubts.append(&mut part.doubts);
        }
        Ok(all)
    }
}

fn stem_of(source: &str) -> &str {
    Path::new(source).file_stem().and_then(|stem| stem.to_str()).unwrap_or(source)
}
