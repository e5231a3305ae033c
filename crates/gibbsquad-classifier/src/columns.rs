//! Features as tables and frames hold them: numbers, categories and gaps.

use std::collections::HashSet;

use gibbsquad_core::Points;
use gibbsquad_io::Table;
use gibbsquad_quadrature::wording::{listed, named};
use gibbsquad_quadrature::{Error, Result};

use crate::Classifier;
use crate::features::UNSEEN;
use crate::labels::{Classes, positions_among};

/// Text is no category if it has more different values than this share of its cells; or more than half, and many.
const IDENTIFIER_SHARE: f64 = 0.9;
const MANY_VALUES: usize = 20;

/// One feature's values.
#[derive(Debug, Clone, PartialEq)]
pub enum FeatureColumn {
    /// With NaN for a missing one.
    Numbers(Vec<f64>),
    /// Categories, unless they seldom repeat.
    Texts(Vec<Option<String>>),
    /// Categories in any case.
    Categories(Vec<Option<String>>),
}

/// Rows of features, as [`Classifier::predict`] takes them.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureRows {
    /// A category is its position among the feature's, or −1 if training never saw it. A missing value is NaN.
    pub rows: Points,
    /// What the user should know of missing and unseen values.
    pub notes: Vec<String>,
}

impl FeatureColumn {
    pub(crate) fn read(table: &Table, column: usize, is_text: bool) -> gibbsquad_io::Result<Self> {
        if is_text {
            return Ok(Self::Texts(table.texts_with_gaps(column)));
        }
        let numbers = table.numbers_with_gaps(column)?;
        match numbers.iter().position(|number| number.is_infinite()) {
            Some(row) => Err(table.error_at(Some(row), Some(column), "the number is not finite")),
            None => Ok(Self::Numbers(numbers)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) | Self::Categories(texts) => texts.len(),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let of_rows = |texts: &[Option<String>]| rows.iter().map(|&row| texts[row].clone()).collect();
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Self::Texts(texts) => Self::Texts(of_rows(texts)),
            Self::Categories(texts) => Self::Categories(of_rows(texts)),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
            Self::Texts(texts) | Self::Categories(texts) => texts.iter().all(Option::is_none),
        }
    }

    pub(crate) fn is_identifier(&self) -> bool {
        let Self::Texts(texts) = self else { return false };
        let different = texts.iter().flatten().collect::<HashSet<_>>().len();
        let cells = texts.iter().flatten().count();
        (different > 1 && different as f64 > IDENTIFIER_SHARE * cells as f64) || different > MANY_VALUES.max(cells / 2)
    }

    /// Its values as numbers, and its categories. Any spellings that were merged are added to the `notes`.
    pub(crate) fn learn(self, name: &str, notes: &mut Vec<String>) -> (Vec<f64>, Vec<String>) {
        match self {
            Self::Numbers(numbers) => (numbers, Vec::new()),
            Self::Texts(texts) | Self::Categories(texts) => {
                let Classes { names, of_rows, note, .. } = Classes::of(&texts);
                notes.extend(note.map(|note| format!("{}: {note}", name.escape_debug())));
                (of_rows.into_iter().map(|at| at.map_or(f64::NAN, |at| at as f64)).collect(), names)
            }
        }
    }
}

/// Of columns with equally many values.
pub(crate) fn rows_of(columns: &[Vec<f64>]) -> Result<Points> {
    let rows = 0..columns.first().map_or(0, Vec::len);
    Ok(Points::new(columns.len(), rows.flat_map(|row| columns.iter().map(move |column| column[row])).collect())?)
}

/// How many of the rows have a missing value, if any has.
pub(crate) fn gap_note(rows: &Points, names: &[String]) -> Option<String> {
    let count = rows.rows().filter(|row| row.iter().any(|value| value.is_nan())).count();
    let has_gap = |&k: &usize| rows.rows().any(|row| row[k].is_nan());
    let names = (0..rows.dim()).filter(has_gap).map(|k| &names[k]);
    let rule = "being missing has an effect of its own, and a missing number takes the training mean";
    (count > 0).then(|| format!("{count} of {} rows lack a value of {}: {rule}", rows.len(), named(names)))
}

impl Classifier {
    /// The features of a table, matched by name. Other columns are ignored.
    ///
    /// # Errors
    ///
    /// As [`read_features`](Self::read_features).
    pub fn features_in(&self, table: &Table) -> Result<Points> {
        Ok(self.read_features(table)?.rows)
    }

    /// As [`features_in`](Self::features_in), with notes.
    ///
    /// # Errors
    ///
    /// If a feature is not there, or a number is text or infinite.
    pub fn read_features(&self, table: &Table) -> Result<FeatureRows> {
        let read = |(k, name): (usize, &String)| {
            FeatureColumn::read(table, table.require(name)?, !self.categories(k).is_empty())
        };
        self.features_of(self.features.iter().enumerate().map(read).collect::<gibbsquad_io::Result<_>>()?)
    }

    /// From one column for each of the [`features`](Self::features).
    ///
    /// # Errors
    ///
    /// If they differ in number or length, or are numbers in place of categories or the reverse.
    pub fn features_of(&self, columns: Vec<FeatureColumn>) -> Result<FeatureRows> {
        if columns.len() != self.features.len() || columns.iter().any(|column| column.len() != columns[0].len()) {
            return Err(Error::Input(format!("each row needs {} features", self.features.len())));
        }
        let mut all = Vec::new();
        let mut notes = Vec::new();
        for (k, (column, name)) in columns.into_iter().zip(&self.features).enumerate() {
            all.push(match (column, self.categories(k)) {
                (FeatureColumn::Numbers(numbers), []) => numbers,
                (FeatureColumn::Texts(texts) | FeatureColumn::Categories(texts), categories @ [_, ..]) => {
                    let (codes, note) = codes(&texts, categories);
                    notes.extend(note.map(|note| format!("{}: {note}", name.escape_debug())));
                    codes
                }
                _ => return Err(Error::Input(format!("{name:?} must be numbers or categories, as in training"))),
            });
        }
        let rows = rows_of(&all)?;
        notes.extend(gap_note(&rows, &self.features));
        Ok(FeatureRows { rows, notes })
    }
}

fn codes(texts: &[Option<String>], categories: &[String]) -> (Vec<f64>, Option<String>) {
    let mut unseen = Vec::new();
    let mut codes = Vec::with_capacity(texts.len());
    for (text, position) in texts.iter().zip(positions_among(categories, texts)) {
        unseen.extend(text.as_ref().filter(|_| position.is_none()));
        codes.push(position.map_or(if text.is_some() { UNSEEN } else { f64::NAN }, |position| position as f64));
    }
    let count = unseen.len();
    unseen.sort_unstable();
    unseen.dedup();
    let names = listed(&unseen.iter().map(|text| format!("{text:?}")).collect::<Vec<_>>());
    (codes, (count > 0).then(|| format!("training never saw {names}, so {count} rows get the prior's effect")))
}
