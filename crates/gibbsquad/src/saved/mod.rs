//! A saved classifier. Each format version is a module with structs of its own, as for [nodes](gibbsquad_quadrature::saved).

mod classifier_v1;
mod classifier_v2;

use gibbsquad_quadrature::saved::Format;
pub(crate) use gibbsquad_quadrature::saved::load;

use crate::{Classifier, Result};

const CLASSIFIER: Format = Format { name: "gibbsquad-classifier", newest: 2 };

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
