//! GetDist's layout: `ROOT_1.txt` has a weight, −log L and the parameters, which `ROOT.paramnames` names.

use std::path::{Path, PathBuf};

use super::tools::GETDIST_COLUMNS;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::text::decode;
use crate::watch::Watch;

/// The names of all `width` columns of a file with no header, if a `.paramnames` file lies beside it.
pub(super) fn names(chain: &Path, width: usize, watch: &Watch) -> Result<Option<Vec<String>>> {
    let refuse = |message: String| Err(Error::in_file(chain.display(), message));
    let Some(stem) = stem_of(chain) else { return Ok(None) };
    if ["dead", "dead-birth", "phys_live", "phys_live-birth"].iter().any(|end| stem.ends_with(&format!("_{end}"))) {
        return refuse("these are PolyChord's dead or live points, which have no weights; give ROOT.txt".to_owned());
    }
    let Some(path) = paramnames_beside(chain, stem) else { return Ok(None) };
    if let Some(temperature) = temperature_in(&path.with_extension("properties.ini"), watch)? {
        return refuse(format!(
            "it was sampled at temperature {temperature}; call cool() in GetDist, and save it again"
        ));
    }
    let text = text_of(&path, watch)?;
    // A label follows each name, and a star marks a derived parameter.
    let parameters =
        text.split(['\n', '\r']).filter_map(|line| line.split_whitespace().next()).map(|name| name.trim_matches('*'));
    let names: Vec<String> = GETDIST_COLUMNS.into_iter().chain(parameters).map(str::to_owned).collect();
    if names.len() != width {
        let expected = format!("a weight, −log L and the {} parameters in {}", names.len() - 2, path.display());
        return refuse(format!("it has {width} columns, where GetDist's layout has {expected}"));
    }
    Ok(Some(names))
}

/// The temperature that GetDist's properties give, unless it is 1.
fn temperature_in(properties: &Path, watch: &Watch) -> Result<Option<f64>> {
    if !properties.is_file() {
        return Ok(None);
    }
    let text = text_of(properties, watch)?;
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    let temperature = settings.find(|(name, _)| name.trim() == "temperature");
    Ok(temperature.and_then(|(_, value)| value.trim().parse().ok()).filter(|&temperature| temperature != 1.0))
}

fn text_of(path: &Path, watch: &Watch) -> Result<String> {
    let input = Input::open(path, watch)?;
    decode(&input.name.clone(), input.bytes()?)
}

/// The name of a chain file without its `.txt`.
pub(super) fn stem_of(chain: &Path) -> Option<&str> {
    let name = chain.file_name()?.to_str()?;
    name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".txt")
}

fn paramnames_beside(chain: &Path, stem: &str) -> Option<PathBuf> {
    let numbered = stem.rsplit_once(['_', '.']).filter(|(_, number)| number.parse::<usize>().is_ok());
    let roots = [Some(stem), numbered.map(|(root, _)| root), stem.strip_suffix("_equal_weights")];
    roots
        .into_iter()
        .flatten()
        .map(|root| chain.with_file_name(format!("{root}.paramnames")))
        .find(|path| path.is_file())
}
