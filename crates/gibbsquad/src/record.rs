//! Saved JSON, which names its format and version.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Something that users save.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const FORMAT: &'static str;
    const VERSION: u64;

    /// Whether the parts fit together, so that using them cannot panic.
    fn is_consistent(&self) -> bool;
}

#[derive(Serialize)]
struct Tagged<T> {
    format: String,
    version: u64,
    #[serde(flatten)]
    body: T,
}

#[derive(Deserialize)]
struct Tag {
    format: String,
    version: serde_json::Value,
}

pub(crate) fn to_json<T: Record>(body: &T) -> Vec<u8> {
    let tagged = Tagged { format: T::FORMAT.into(), version: T::VERSION, body };
    let mut json = serde_json::to_vec(&tagged).expect("records hold only lists, numbers and text");
    json.push(b'\n');
    json
}

pub(crate) fn from_json<T: Record>(json: &[u8]) -> Result<T> {
    let damaged = |cause: &dyn std::fmt::Display| Error::Input(format!("not a whole {} file ({cause})", T::FORMAT));
    // Some editors add a byte-order mark.
    let json = json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json);
    let Tag { format, version } = serde_json::from_slice(json).map_err(|error| damaged(&error))?;
    if format != T::FORMAT {
        return Err(Error::Input(format!("this is a {format:?} file, not a {:?} file", T::FORMAT)));
    }
    if version != T::VERSION {
        let known = T::VERSION;
        return Err(Error::Input(format!("format version {version} is unknown; this release reads version {known}")));
    }
    let body: T = serde_json::from_slice(json).map_err(|error| damaged(&error))?;
    if body.is_consistent() { Ok(body) } else { Err(damaged(&"its parts do not fit together")) }
}

pub(crate) fn load<T: Record>(path: &Path) -> Result<T> {
    let json = std::fs::read(path).map_err(|cause| Error::Os(format!("{}: cannot read: {cause}", path.display())))?;
    from_json(&json).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}
