//! Opening an input file: its format, told by its first bytes, and the limits of size.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::watch::Watch;

/// What a binary format's library decoded, or what it found wrong.
pub(crate) type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The most bytes that are read into memory from one file, after any gzip is unpacked.
pub const MAX_FILE_BYTES: u64 = 4_000_000_000;
/// The most columns in one input.
pub const MAX_COLUMNS: usize = 1_000_000;
/// The most values (rows × columns) held from one input.
pub const MAX_VALUES: usize = 500_000_000;

const GZIP: &[u8] = &[0x1f, 0x8b];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Npy,
    Npz,
    Parquet,
    Netcdf,
}

/// A file of which only the first bytes have been read.
pub(crate) struct Input<'a> {
    /// The path as messages show it.
    pub name: String,
    pub path: PathBuf,
    pub format: Format,
    /// All its bytes in one pass, so that pipes work too.
    pub stream: Box<dyn Read + 'a>,
    pub watch: &'a Watch<'a>,
    /// Known for a plain file, which can also be opened again and read in parts.
    pub size: Option<u64>,
}

impl<'a> Input<'a> {
    pub fn open(path: &Path, watch: &'a Watch<'a>) -> Result<Self> {
        let failed = |cause| unreadable(path, &cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let mut size = metadata.is_file().then_some(metadata.len());
        watch.begin("reading", size.unwrap_or(0) as usize);
        let (mut start, mut stream) = peek(watch.reader(file)).map_err(failed)?;
        if start.starts_with(GZIP) {
            (start, stream) = peek(MultiGzDecoder::new(stream)).map_err(failed)?;
            size = None;
        }
        let name = path.display().to_string();
        let format = format_of(&start).map_err(|message| match size {
            Some(size) if size > MAX_FILE_BYTES => too_large(&name),
            _ => Error::in_file(&name, message),
        })?;
        Ok(Self { name, path: path.to_owned(), format, stream, watch, size })
    }

    pub fn is_seekable(&self) -> bool {
        self.size.is_some()
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let failed = |cause| unreadable(&self.path, &cause);
        let size = self.size.unwrap_or(0);
        if size > MAX_FILE_BYTES {
            return Err(too_large(&self.name));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize).map_err(|cause| failed(cause.into()))?;
        self.stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large(&self.name)) } else { Ok(bytes) }
    }
}

/// The first bytes, and a stream that still has them.
fn peek<'a>(mut reader: impl Read + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    (&mut reader).take(512).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
            Error::in_file(path.display(), format!("the file is damaged or cut short ({cause})"))
        }
        _ => Error::os(path, "read it", cause),
    }
}

fn too_large(name: &str) -> Error {
    Error::in_file(name, format!("larger than the limit of {} GB", MAX_FILE_BYTES / 1_000_000_000))
}

fn format_of(start: &[u8]) -> std::result::Result<Format, &'static str> {
    match start {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok(Format::Npy),
        [b'P', b'K', 3, 4, ..] => Ok(Format::Npz),
        // A text header may start with PAR1 too, but no control byte follows it there.
        [b'P', b'A', b'R', b'1', 0x10..0x20, ..] => Ok(Format::Parquet),
        [0x89, b'H', b'D', b'F', ..] | [b'C', b'D', b'F', 1 | 2 | 5, ..] => Ok(Format::Netcdf),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Err("this is an Excel workbook; save the sheet as CSV"),
        [b'X', b'\n', 0, ..] | [b'R', b'D', b'X', _, b'\n', b'X', ..] => {
            Err("this is R's own format (.rds or .RData); export it with write.csv")
        }
        [0x80, 2..=5, ..] => Err("this is a Python pickle; load it in Python, or export it as CSV"),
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
