//! Opening an input file: its format, told by its first bytes, and the limits of size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

/// The largest input file, in bytes.
pub const MAX_FILE_BYTES: u64 = 4_000_000_000;
/// The most columns in one input.
pub const MAX_COLUMNS: usize = 1_000_000;
/// The most values (rows × columns) held from one input.
pub const MAX_VALUES: usize = 500_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Npy,
    Parquet,
    Netcdf,
}

pub(crate) struct Input {
    /// The path as messages show it.
    pub name: String,
    pub format: Format,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads in one pass without seeking, so that pipes work too.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let failed = |cause| Error::os(path, "read it", &cause);
        let too_large =
            || Error::in_file(&name, format!("larger than the limit of {} GB", MAX_FILE_BYTES / 1_000_000_000));

        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        if size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        (&file).take(512).read_to_end(&mut bytes).map_err(failed)?;
        let format = format_of(&bytes).map_err(|message| Error::in_file(&name, message))?;
        bytes.try_reserve_exact(size as usize).map_err(|cause| failed(cause.into()))?;
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(Self { name, format, bytes })
    }
}

fn format_of(start: &[u8]) -> std::result::Result<Format, &'static str> {
    match start {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok(Format::Npy),
        // A text header may start with PAR1 too, but no control byte follows it there.
        [b'P', b'A', b'R', b'1', 0x10..0x20, ..] => Ok(Format::Parquet),
        [0x89, b'H', b'D', b'F', ..] => Ok(Format::Netcdf),
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => {
            Err("classic netCDF has no posterior group; save it with ArviZ's to_netcdf")
        }
        [b'P', b'K', 3, 4, ..] => {
            Err("this is a zip archive (.xlsx, .ods, .npz or .zip); save or unpack it as CSV or .npy")
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Err("this is an Excel workbook; save the sheet as CSV"),
        [0x1f, 0x8b, ..] => Err("this is gzip data (.gz, .rds or .RData); unpack it, or export it as CSV"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Ok(Format::Text),
        _ if start.contains(&0) => Err("not a text file, or UTF-16 with no byte-order mark; save it as UTF-8 CSV"),
        _ => Ok(Format::Text),
    }
}

/// Refuses a shape beyond the limits, before anything that size is allocated.
pub(crate) fn check_shape(file: &str, rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        Err(Error::in_file(file, format!("more than the limit of {MAX_COLUMNS} columns")))
    } else if rows.saturating_mul(columns.max(1)) > MAX_VALUES {
        Err(Error::in_file(file, format!("more than the limit of {MAX_VALUES} values")))
    } else {
        Ok(())
    }
}
