//! A result's file, in any format.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use gibbsquad_core::Silent;

use super::printed::{Printed, UNNAMED};
use super::text::{self, Origin};
use crate::array::{Array, Cells};
use crate::draws::decode_result;
use crate::error::{Error, Result};
use crate::input::{Format, Input};
use crate::watch::Watch;

/// So much of the end of a text is read.
const MOST_BYTES: u64 = 1 << 26;

pub(super) fn read(source: &str, path: &Path, origin: Origin) -> Result<Printed> {
    let unreadable = |cause| Error::os(Path::new(source), "read it", &cause);
    Watch::over(&Silent, |watch| match Input::open(path, watch) {
        Ok(input) if input.format != Format::Text => {
            let is_table = input.format == Format::Parquet;
            of_arrays(source, decode_result(Input { name: source.into(), ..input })?, is_table)
        }
        Ok(input) if !input.is_seekable() => text::read(source, &input.bytes()?, origin),
        // A log may hold any bytes.
        Err(error) if origin == Origin::File => Err(error),
        _ => {
            let (bytes, is_whole) = tail(path).map_err(unreadable)?;
            text::read(source, &bytes, if is_whole { origin } else { Origin::Printed }).map_err(|error| {
                let limit = format!("{error}; only the last {} MB of a text are read", MOST_BYTES >> 20);
                if is_whole { error } else { Error::new(limit) }
            })
        }
    })
}

fn tail(path: &Path) -> io::Result<(Vec<u8>, bool)> {
    let mut file = File::open(path)?;
    let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok((bytes, start == 0))
}

fn of_arrays(source: &str, arrays: Vec<Array>, is_table: bool) -> Result<Printed> {
    let has_key = |arrays: &[Array]| {
        let is_column = |array: &Array| array.axes.len() == 1 && array.axes == arrays[0].axes;
        arrays.iter().all(is_column) && arrays.iter().any(|array| matches!(array.cells, Cells::Text(_)))
    };
    if is_table || has_key(&arrays) {
        let columns = arrays.into_iter().map(|array| (array.name, array.cells)).collect();
        return Printed::of_table(source, columns)?.checked(source);
    }
    let mut printed = Printed::default();
    for mut array in arrays {
        if array.name.is_empty() {
            array.name = UNNAMED.into();
        }
        match array.cells.numbers() {
            Some(_) => printed.arrays.push(array),
            None => printed.left_out.push(array.name),
        }
    }
    printed.checked(source)
}
