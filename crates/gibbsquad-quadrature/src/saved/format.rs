//! What all saved JSON files share: a format's name and its version.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Reads a file, and names it in any error.
///
/// # Errors
///
/// If it cannot be read, or `read` refuses it.
pub fn load<T>(path: &Path, read: fn(&[u8]) -> Result<T>) -> Result<T> {
    let json = std::fs::read(path).map_err(|cause| Error::Os(format!("{}: cannot read: {cause}", path.display())))?;
    read(&json).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

/// A kind of saved file.
pub struct Format {
    /// Its `format` field.
    pub name: &'static str,
    /// The last version that this release knows.
    pub newest: u64,
}

/// Every file starts with its format and version.
#[derive(Serialize, Deserialize)]
struct Tag {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Tagged<T> {
    #[serde(flatten)]
    tag: Tag,
    #[serde(flatten)]
    body: T,
}

impl Format {
    /// A file of this version.
    pub fn write(&self, version: u64, body: impl Serialize) -> Vec<u8> {
        let tagged = Tagged { tag: Tag { format: self.name.into(), version }, body };
        let mut json = serde_json::to_vec(&tagged).expect("saved files hold only lists, numbers and text");
        json.push(b'\n');
        json
    }

    /// A file's version.
    ///
    /// # Errors
    ///
    /// If it is damaged, or of another format.
    pub fn version_of(&self, json: &[u8]) -> Result<u64> {
        match self.parse(json)? {
            Tag { format, version } if format == self.name => Ok(version),
            Tag { format, .. } => Err(Error::Input(format!("this is a {format:?} file, not a {:?} file", self.name))),
        }
    }

    /// A file's content.
    ///
    /// # Errors
    ///
    /// If it does not have that form.
    pub fn parse<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T> {
        // Some editors add a byte-order mark.
        serde_json::from_slice(json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json)).map_err(|cause| self.damaged(cause))
    }

    /// The error for a version from a later release.
    pub fn unknown(&self, version: u64) -> Error {
        Error::Input(format!(
            "format version {version} is unknown; the newest that this release reads is {}",
            self.newest
        ))
    }

    /// The error for a file that parses, but contradicts itself.
    pub fn inconsistent(&self) -> Error {
        self.damaged("its parts do not fit together")
    }

    fn damaged(&self, cause: impl Display) -> Error {
        Error::Input(format!("not a whole {} file ({cause})", self.name))
    }
}
