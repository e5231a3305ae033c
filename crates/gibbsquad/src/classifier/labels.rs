//! What makes two labels the same class.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_io::Table;
use unicode_normalization::UnicodeNormalization;

use crate::Result;
use crate::error::listed;

/// The most classes. A label with more values is a measurement or an identifier.
pub(super) const MAX_CLASSES: usize = 200;

/// A column of labels.
pub(super) struct Classes {
    /// In their commonest spelling, in numerical or else alphabetical order.
    pub names: Vec<String>,
    /// Each row's position in `names`.
    pub of_rows: Vec<usize>,
    /// Which different spellings were taken for one class.
    pub note: Option<String>,
}

/// How often each spelling of one class occurs.
type Spellings<'a> = BTreeMap<&'a str, usize>;

impl Classes {
    pub fn read(table: &Table, column: usize) -> Result<Self> {
        let refuse = |message: String| Err(table.error_at(None, Some(column), message).into());
        let texts = table.texts(column)?;
        let mut classes: BTreeMap<String, Spellings> = BTreeMap::new();
        for text in &texts {
            *classes.entry(class_key(text)).or_default().entry(text).or_default() += 1;
        }
        if let Some([one, other]) = classes.values().find_map(telling_case) {
            return refuse(format!("{one:?} and {other:?} may be one class or two: spell them alike, or rename one"));
        }
        let mut names: Vec<String> = classes.values().map(class_name).collect();
        let count = names.len();
        let is_measurement =
            count > 20 && names.iter().all(|name| as_number(name).is_some()) && 2 * count > texts.len();
        if count == 1 {
            return refuse(format!("there is only one class, {:?}; a classifier needs at least two", names[0]));
        } else if count > MAX_CLASSES || is_measurement {
            let rows = texts.len();
            return refuse(format!(
                "{count} different values in {rows} rows are no classes (the limit is {MAX_CLASSES})"
            ));
        }
        names.sort_by_cached_key(|name| tidied(name).to_lowercase());
        names.sort_by(|a, b| as_number(a).unwrap_or(f64::MAX).total_cmp(&as_number(b).unwrap_or(f64::MAX)));
        let positions: BTreeMap<String, usize> = names.iter().map(|name| class_key(name)).zip(0..).collect();

        let is_merged =
            |spellings: &&Spellings| spellings.len() > 1 && spellings.keys().any(|s| as_number(s).is_none());
        let joined = |spellings: &Spellings| spellings.keys().map(|s| format!("{s:?}")).collect::<Vec<_>>().join(" = ");
        let merged: Vec<String> = classes.values().filter(is_merged).map(joined).collect();
        Ok(Self {
            names,
            of_rows: texts.iter().map(|text| positions[&class_key(text)]).collect(),
            note: (!merged.is_empty()).then(|| format!("these spellings are taken for one class: {}", listed(&merged))),
        })
    }
}

/// What all spellings of a label share: `1` for `1.0`, `1,00` and `TRUE`, and `yes` for `Yes` and `yes.`.
pub(super) fn class_key(label: &str) -> String {
    let key = tidied(label).to_lowercase();
    match key.as_str() {
        "true" => "1".to_owned(),
        "false" => "0".to_owned(),
        _ => key,
    }
}

/// The label in one Unicode form, with no full stop after it, and no decimals if it is a whole number.
fn tidied(label: &str) -> String {
    let normalised: String = label.nfkc().collect();
    let label = normalised.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&normalised);
    let whole = label
        .split_once(['.', ','])
        .filter(|(_, decimals)| decimals.len() != 3 && decimals.bytes().all(|digit| digit == b'0'));
    whole.filter(|_| as_number(label).is_some()).map_or(label, |(whole, _)| whole).to_owned()
}

fn as_number(label: &str) -> Option<f64> {
    label.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

fn class_name(spellings: &Spellings) -> String {
    let commonest = spellings.iter().max_by_key(|&(_, count)| count).map_or("", |(spelling, _)| spelling);
    if as_number(&tidied(commonest)).is_some() { class_key(commonest) } else { commonest.to_owned() }
}

/// Two spellings whose letter case may carry meaning: short symbols such as `CO` and `Co`, or codes such as `AaBb`.
fn telling_case(spellings: &Spellings) -> Option<[String; 2]> {
    let cases: BTreeSet<String> = spellings.keys().map(|spelling| tidied(spelling)).collect();
    let is_symbol = |label: &String| {
        let is_short = label.chars().filter(|c| c.is_alphabetic()).count() <= 2;
        let has_inner_capital =
            label.chars().zip(label.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        let is_word = ["no", "ok"].iter().any(|word| label.eq_ignore_ascii_case(word));
        (is_short && !is_word || has_inner_capital) && as_number(label).is_none()
    };
    let mut different = cases.iter().cloned();
    cases.iter().any(is_symbol).then(|| Some([different.next()?, different.next()?])).flatten()
}
