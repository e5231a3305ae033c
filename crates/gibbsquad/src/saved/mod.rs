//! Saved JSON. Each format version is a module with structs of its own, so no change in memory can alter a file.
//!
//! To change a format, add a module for its next version with a `From` that migrates the last one, chain it into the
//! `match` here, and write the new version.

pub(crate) mod checkpoint_v1;
mod classifier_v1;
mod classifier_v2;
mod nodes_v1;
mod nodes_v2;

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Error, Nodes, Result};

const NODES: Format = Format { name: "gibbsquad-nodes", newest: 2 };
const CLASSIFIER: Format = Format { name: "gibbsquad-classifier", newest: 2 };

/// Nodes without their draws are all that version 1 holds, so they stay in it.
pub(crate) fn write_nodes(nodes: &Nodes) -> Vec<u8> {
    match &nodes.population {
        Some(population) => NODES.write(2, nodes_v2::Record::new(nodes, population)),
        None => NODES.write(1, nodes_v1::Record::from(nodes)),
    }
}

pub(crate) fn read_nodes(json: &[u8]) -> Result<Nodes> {
    let nodes = match NODES.version_of(json)? {
        1 => NODES.parse::<nodes_v1::Record>(json)?.restore(),
        2 => NODES.parse::<nodes_v2::Record>(json)?.restore(),
        version => return Err(NODES.unknown(version)),
    };
    nodes.filter(Nodes::is_consistent).ok_or_else(|| NODES.inconsistent())
}

pub(crate) fn write_classifier(classifier: &Classifier) -> Vec<u8> {
    CLASSIFIER.write(2, classifier_v2::Model::from(classifier))
}

pub(crate) fn read_classifier(json: &[u8]) -> Result<Classifier> {
    let model: classifier_v2::Model = match CLASSIFIER.version_of(json)? {
        1 => CLASSIFIER.parse::<classifier_v1::Model>(json)?.into(),
        2 => CLASSIFIER.parse(json)?,
        version => return Err(CLASSIFIER.unknown(version)),
    };
    model.restore().filter(Classifier::is_consistent).ok_or_else(|| CLASSIFIER.inconsistent())
}

/// Reads a file with one of the functions above, and names it in any error.
pub(crate) fn load<T>(path: &Path, read: fn(&[u8]) -> Result<T>) -> Result<T> {
    let json = std::fs::read(path).map_err(|cause| Error::Os(format!("{}: cannot read: {cause}", path.display())))?;
    read(&json).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

struct Format {
    name: &'static str,
    newest: u64,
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
    fn write(&self, version: u64, body: impl Serialize) -> Vec<u8> {
        let tagged = Tagged { tag: Tag { format: self.name.into(), version }, body };
        let mut json = serde_json::to_vec(&tagged).expect("saved files hold only lists, numbers and text");
        json.push(b'\n');
        json
    }

    fn version_of(&self, json: &[u8]) -> Result<u64> {
        match self.parse(json)? {
            Tag { format, version } if format == self.name => Ok(version),
            Tag { format, .. } => Err(Error::Input(format!("this is a {format:?} file, not a {:?} file", self.name))),
        }
    }

    fn parse<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T> {
        // Some editors add a byte-order mark.
        serde_json::from_slice(json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json)).map_err(|cause| self.damaged(cause))
    }

    fn unknown(&self, version: u64) -> Error {
        Error::Input(format!(
            "format version {version} is unknown; the newest that this release reads is {}",
            self.newest
        ))
    }

    fn inconsistent(&self) -> Error {
        self.damaged("its parts do not fit together")
    }

    fn damaged(&self, cause: impl Display) -> Error {
        Error::Input(format!("not a whole {} file ({cause})", self.name))
    }
}
