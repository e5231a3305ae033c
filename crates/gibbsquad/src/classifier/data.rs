//! Training data, and what makes two labels the same class.

use std::collections::BTreeMap;
use std::path::Path;

use gibbsquad_io::{Table, select_columns};
use gibbsquad_kernel::Points;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// The most classes. A label with more values is a measurement or an identifier.
const MAX_CLASSES: usize = 200;

/// Labelled rows.
#[derive(Debug, Clone, PartialEq)]
pub struct TrainingData {
    /// The name of the label column.
    pub label: String,
    /// The classes.
    pub classes: Vec<String>,
    /// Each row's position in `classes`.
    pub labels: Vec<usize>,
    /// The features' names.
    pub names: Vec<String>,
    /// Each row's features.
    pub features: Points,
}

impl TrainingData {
    /// Reads a table. The features are those that the `columns` [patterns](select_columns) select, or by default all
    /// but the label and any row index. Labels that differ only in letter case or as `1` and `1.0` are one class.
    ///
    /// # Errors
    ///
    /// If the file cannot be read; if the label column is missing or has one class or more than 200; or if a feature
    /// is missing, text or not finite.
    pub fn read(path: &Path, label: &str, columns: &[String]) -> Result<Self> {
        let table = Table::read(path)?;
        let label_column = table.require(label)?;
        let (classes, labels) = read_classes(&table, label_column)?;
        let is_named = |column: usize| columns.contains(&table.names()[column]);
        let is_candidate = |&column: &usize| column != label_column && (is_named(column) || !table.is_index(column));
        let candidates: Vec<usize> = (0..table.names().len()).filter(is_candidate).collect();
        if candidates.is_empty() {
            return Err(table.error_at(None, None, "there is no feature beside the label").into());
        }
        let names: Vec<String> = candidates.iter().map(|&column| table.names()[column].clone()).collect();
        let chosen = select_columns(&names, columns).map_err(|error| table.error_at(None, None, error))?;
        let features =
            read_features(&table, &chosen.iter().map(|&k| candidates[k]).collect::<Vec<_>>()).map_err(|error| {
                Error::Input(format!("{error}; features must be numbers, and --columns '!NAME' leaves one out"))
            })?;
        let names = chosen.iter().map(|&k| names[k].clone()).collect();
        Ok(Self { label: table.names()[label_column].clone(), classes, labels, names, features })
    }

    pub(super) fn check(&self) -> Result<()> {
        let fits = self.labels.len() == self.features.len() && self.names.len() == self.features.dim();
        let has_classes = (2..=MAX_CLASSES).contains(&self.classes.len())
            && self.labels.iter().all(|&label| label < self.classes.len());
        if fits && has_classes && self.features.values().iter().all(|value| value.is_finite()) {
            Ok(())
        } else {
            Err(Error::Input(format!(
                "training data need finite features, one label for each row, and 2 to {MAX_CLASSES} classes"
            )))
        }
    }
}

pub(super) fn read_features(table: &Table, columns: &[usize]) -> Result<Points> {
    let columns = columns.iter().map(|&column| table.numbers(column)).collect::<gibbsquad_io::Result<Vec<_>>>()?;
    let values = (0..table.rows()).flat_map(|row| columns.iter().map(move |column| column[row]));
    Ok(Points::new(columns.len(), values.collect())?)
}

fn as_number(label: &str) -> Option<f64> {
    label.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// What all spellings of a label share: `1` for `1.0` and `1,00`, and `yes` for `Yes` and `yes.`.
pub(super) fn class_key(label: &str) -> String {
    let normalised: String = label.nfkc().collect();
    let label = normalised.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&normalised);
    let whole = label
        .split_once(['.', ','])
        .filter(|(_, decimals)| decimals.len() != 3 && decimals.bytes().all(|digit| digit == b'0'));
    whole.filter(|_| as_number(label).is_some()).map_or(label, |(whole, _)| whole).to_lowercase()
}

/// The classes in their commonest spelling, in numerical or else alphabetical order, and each row's.
fn read_classes(table: &Table, column: usize) -> Result<(Vec<String>, Vec<usize>)> {
    let refuse = |message: String| Err(table.error_at(None, Some(column), message).into());
    let texts = table.texts(column)?;
    let mut spellings: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
    texts.iter().for_each(|text| *spellings.entry(class_key(text)).or_default().entry(text).or_default() += 1);
    let is_letter = |key: &str| key.chars().count() == 1 && key.chars().all(char::is_alphabetic);
    if let Some((key, _)) = spellings.iter().find(|(key, spellings)| is_letter(key) && spellings.len() > 1) {
        return refuse(format!(
            "{key:?} and {:?} may be one class or two: spell them alike, or rename one",
            key.to_uppercase()
        ));
    }
    let commonest = |(key, spellings): (&String, &BTreeMap<&str, usize>)| {
        let spelling = spellings.iter().max_by_key(|&(_, count)| count).map(|(spelling, _)| spelling.to_string());
        if as_number(key).is_some() { key.clone() } else { spelling.unwrap_or_default() }
    };
    let mut classes: Vec<String> = spellings.iter().map(commonest).collect();
    let is_measurement =
        classes.len() > 20 && classes.iter().all(|class| as_number(class).is_some()) && 2 * classes.len() > texts.len();
    match classes.len() {
        1 => return refuse(format!("there is only one class, {:?}; a classifier needs at least two", classes[0])),
        count if count > MAX_CLASSES || is_measurement => {
            return refuse(format!(
                "{count} different values in {} rows are no classes (the limit is {MAX_CLASSES})",
                texts.len()
            ));
        }
        _ => {}
    }
    classes.sort_by(|a, b| as_number(a).unwrap_or(f64::MAX).total_cmp(&as_number(b).unwrap_or(f64::MAX)));
    let positions: BTreeMap<String, usize> = classes.iter().map(|class| class_key(class)).zip(0..).collect();
    Ok((classes, texts.iter().map(|text| positions[&class_key(text)]).collect()))
}
