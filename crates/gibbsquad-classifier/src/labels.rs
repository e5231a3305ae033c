//! What makes two labels the same class, or the same category.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_quadrature::wording::listed;
use unicode_normalization::UnicodeNormalization;

/// The most classes. A label with more values is a measurement or an identifier.
pub(crate) const MAX_CLASSES: usize = 200;

/// A column of labels.
pub(crate) struct Classes {
    /// In their commonest spelling, in numerical or else alphabetical order.
    pub names: Vec<String>,
    /// Each row's position in `names`, unless its label is missing.
    pub of_rows: Vec<Option<usize>>,
    /// Which different spellings were taken for one class.
    pub note: Option<String>,
    /// Two names that may be one.
    ambiguity: Option<[String; 2]>,
}

/// How often each spelling of one class occurs.
type Spellings<'a> = BTreeMap<&'a str, usize>;

impl Classes {
    /// Spellings whose letter case may carry meaning are kept apart.
    pub fn of(texts: &[Option<String>]) -> Self {
        let mut counts = Spellings::new();
        for text in texts.iter().flatten() {
            *counts.entry(text).or_default() += 1;
        }
        let mut classes: BTreeMap<String, Spellings> = BTreeMap::new();
        for (text, count) in counts {
            classes.entry(class_key(text)).or_default().insert(text, count);
        }
        let ambiguity = classes.values().find_map(telling_case);
        let kept_apart: Vec<_> = classes.extract_if(.., |_, spellings| telling_case(spellings).is_some()).collect();
        for (text, count) in kept_apart.into_iter().flat_map(|(_, spellings)| spellings) {
            classes.entry(tidied(text)).or_default().insert(text, count);
        }
        let mut names: Vec<String> = classes.values().map(class_name).collect();
        names.sort_by_cached_key(|name| tidied(name).to_lowercase());
        names.sort_by(|a, b| as_number(a).unwrap_or(f64::MAX).total_cmp(&as_number(b).unwrap_or(f64::MAX)));

        let is_merged =
            |spellings: &&Spellings| spellings.len() > 1 && spellings.keys().any(|s| as_number(s).is_none());
        let joined = |spellings: &Spellings| spellings.keys().map(|s| format!("{s:?}")).collect::<Vec<_>>().join(" = ");
        let merged: Vec<String> = classes.values().filter(is_merged).map(joined).collect();
        Self {
            ambiguity,
            of_rows: positions_among(&names, texts),
            names,
            note: (!merged.is_empty()).then(|| format!("these spellings are taken for one class: {}", listed(&merged))),
        }
    }

    /// Checks that they could be a classifier's.
    pub fn check(&self) -> Result<(), String> {
        let count = self.names.len();
        let rows = self.of_rows.iter().flatten().count();
        let is_measurement = count > 20 && self.names.iter().all(|name| as_number(name).is_some()) && 2 * count > rows;
        if let Some([one, other]) = &self.ambiguity {
            return Err(format!("{one:?} and {other:?} may be one class or two: spell them alike, or rename one"));
        }
        match &self.names[..] {
            [] => Err("no row has a label".into()),
            [only] => Err(format!("there is only one class, {only:?}; a classifier needs at least two")),
            _ if count > MAX_CLASSES || is_measurement => {
                Err(format!("{count} different values in {rows} rows are no classes (the limit is {MAX_CLASSES})"))
            }
            _ => Ok(()),
        }
    }
}

/// `None` for a text that is missing, or is none of the `names` in any spelling.
pub(crate) fn positions_among(names: &[String], texts: &[Option<String>]) -> Vec<Option<usize>> {
    let [exact, alike]: [BTreeMap<String, usize>; 2] =
        [tidied, class_key].map(|key| names.iter().map(|name| key(name)).zip(0..).collect());
    let mut known: BTreeMap<&str, Option<usize>> = BTreeMap::new();
    let mut position =
        |text| *known.entry(text).or_insert_with(|| exact.get(&tidied(text)).or(alike.get(&class_key(text))).copied());
    texts.iter().map(|text| position(text.as_deref()?)).collect()
}

/// What all spellings of a label share: `1` for `1.0`, `1,00` and `TRUE`, and `yes` for `Yes` and `yes.`.
pub(crate) fn class_key(label: &str) -> String {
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
    if !cases.iter().any(is_symbol) {
        return None;
    }
    let mut different = cases.into_iter();
    Some([different.next()?, different.next()?])
}
