//! A file of lines that only grows, so that adding one cannot harm the rest. One process holds it at a time.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::saved::checkpoint_v1::{FORMAT, HEADER};
use gibbsquad_quadrature::{Error, Result};

#[derive(Debug)]
pub(super) struct Journal {
    /// As it was given, and in a form that outlasts a change of the working directory.
    pub name: String,
    path: PathBuf,
    held: Option<File>,
}

impl Journal {
    /// Creates the file if need be, and gives its lines after the header. One that is refused is left as it was.
    pub fn open(path: &Path) -> Result<(Self, Vec<String>)> {
        let name = path.display().to_string();
        let failed = |cause: io::Error| Error::Os(format!("{name}: cannot open it: {cause}"));
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(path).map_err(failed)?;
        if !file.metadata().map_err(failed)?.is_file() {
            return Err(Error::Input(format!("{name}: this is not a file; choose another name")));
        }
        if is_held_elsewhere(&file) {
            return Err(Error::Os(format!("{name} is in use by another process; wait for it, or choose another name")));
        }
        let mut content = Vec::new();
        file.read_to_end(&mut content).map_err(failed)?;
        let text = String::from_utf8_lossy(&content);
        let journal = Self { path: std::path::absolute(path).map_err(failed)?, name, held: Some(file) };
        // A full disk may have cut even the header short.
        if let Some(rest) = HEADER.strip_prefix(&*text).filter(|rest| !rest.is_empty()) {
            journal.write(rest)?;
            // Makes the new name outlast a power cut, on the systems that can.
            let _ = File::open(journal.path.with_file_name(".")).and_then(|folder| folder.sync_all());
            return Ok((journal, Vec::new()));
        }
        let lines = lines_after_header(&journal.name, &text)?;
        Ok((journal, lines))
    }

    /// The lines after the header, also of a file that another process holds.
    pub fn read(path: &Path) -> Result<Vec<String>> {
        let name = path.display().to_string();
        let content = std::fs::read(path).map_err(|cause| Error::Os(format!("{name}: cannot read it: {cause}")))?;
        lines_after_header(&name, &String::from_utf8_lossy(&content))
    }

    /// Returns once the line is on the disk.
    pub fn append(&self, line: &str) -> Result<()> {
        // Starting with the line break keeps this line apart from one that a crash cut short.
        self.write(&format!("\n{line}"))
    }

    /// Lets other processes in. Lines can still be added.
    pub fn release(&mut self) {
        self.held = None;
    }

    fn write(&self, text: &str) -> Result<()> {
        let write = |mut file: &File| file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
        let written = match &self.held {
            // Writing to a file that was deleted would succeed, and save nothing.
            Some(file) => self.path.metadata().and_then(|_| write(file)),
            None => OpenOptions::new().append(true).open(&self.path).and_then(|file| write(&file)),
        };
        written.map_err(|cause| Error::Os(format!("{}: cannot write it: {cause}", self.name)))
    }
}

fn lines_after_header(name: &str, text: &str) -> Result<Vec<String>> {
    let mut lines = text.lines();
    let header: Value = serde_json::from_str(lines.next().unwrap_or_default()).unwrap_or_default();
    let version = &header["version"];
    if header["format"] != FORMAT {
        Err(Error::Input(format!("{name}: this is not a {FORMAT} file; choose another name")))
    } else if version != 1 {
        Err(Error::Input(format!("{name}: format version {version} is unknown; this release reads version 1")))
    } else {
        Ok(lines.map(String::from).collect())
    }
}

/// Takes the lock, unless it is held or the file system has none.
///
/// The standard library's lock would pass to forked workers, which can outlive a killed parent and shut out its rerun.
#[cfg(unix)]
fn is_held_elsewhere(file: &File) -> bool {
    let locked = rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive);
    locked.is_err_and(|cause| matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::PermissionDenied))
}

#[cfg(not(unix))]
fn is_held_elsewhere(file: &File) -> bool {
    file.try_lock().is_err_and(|cause| io::Error::from(cause).kind() == ErrorKind::WouldBlock)
}
