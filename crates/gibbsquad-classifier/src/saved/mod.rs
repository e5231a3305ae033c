//! A saved classifier. Each format version is a module with structs of its own, as for [nodes](gibbsquad_quadrature::saved).

mod classifier_v1;
mod classifier_v2;

use std::path::Path;

use gibbsquad_quadrature::Result;
use gibbsquad_quadrature::saved::{Format, load};

use crate::Classifier;

const CLASSIFIER: Format = Format { name: "gibbsquad-classifier", newest: 2 };

impl Classifier {
    /// The model file.
    pub fn to_json(&self) -> Vec<u8> {
        CLASSIFIER.write(2, classifier_v2::Model::from(self))
    }

    /// Reads a model file's contents.
    ///
    /// # Errors
    ///
    /// If they are damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let model: classifier_v2::Model = match CLASSIFIER.version_of(json)? {
            1 => CLASSIFIER.parse::<classifier_v1::Model>(json)?.into(),
            2 => CLASSIFIER.parse(json)?,
            version => return Err(CLASSIFIER.unknown(version)),
        };
        model.restore().filter(Classifier::is_consistent).ok_or_else(|| CLASSIFIER.inconsistent())
    }

    /// Reads a model file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, and as [`from_json`](Self::from_json).
    pub fn load(path: &Path) -> Result<Self> {
        load(path, Self::from_json)
    }
}
