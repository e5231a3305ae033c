//! Column names: finding one, and knowing a row index.

use std::collections::{HashMap, HashSet};

use crate::error::{Error, Result, listed, quoted};

/// Finds columns by name in constant time, so that matching two wide tables is linear.
#[derive(Debug, Clone)]
pub struct Lookup {
    /// For each of `SPELLINGS`, the one column with that key, or `None` if several share it.
    by_spelling: [HashMap<String, Option<usize>>; 3],
}

/// From strict to loose.
const SPELLINGS: [fn(&str) -> String; 3] = [str::to_owned, folded, mangled];

pub(crate) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The name as R's `make.names` leaves it, folded.
pub(crate) fn mangled(name: &str) -> String {
    let dotted = folded(name).replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
    let is_valid = match name.trim().strip_prefix('.') {
        Some(rest) => !rest.starts_with(|c: char| c.is_ascii_digit()),
        None => dotted.starts_with(char::is_alphabetic),
    };
    if is_valid || dotted.is_empty() { dotted } else { format!("x{dotted}") }
}

impl Lookup {
    /// For columns with these names.
    pub fn new(names: &[String]) -> Self {
        let by_spelling = SPELLINGS.map(|spell| {
            let mut columns = HashMap::with_capacity(names.len());
            for (column, name) in names.iter().enumerate() {
                columns.entry(spell(name)).and_modify(|found| *found = None).or_insert(Some(column));
            }
            columns
        });
        Self { by_spelling }
    }

    /// As [`Tabular::find`](crate::Tabular::find).
    pub fn find(&self, name: &str) -> Option<usize> {
        SPELLINGS.iter().zip(&self.by_spelling).find_map(|(spell, columns)| *columns.get(&spell(name))?)
    }
}

pub(crate) fn no_such_column(name: &str, names: &[String]) -> String {
    format!("there is no column {}; the columns are {}", quoted(name), listed(names))
}

/// Refuses two columns of one name, as there is no telling which is meant.
pub(crate) fn check_distinct(file: &str, names: &[String]) -> Result<()> {
    let mut seen = HashSet::with_capacity(names.len());
    match names.iter().find(|name| !name.is_empty() && !seen.insert(name.as_str())) {
        Some(name) => Err(Error::in_file(file, format!("two columns are named {}; rename one", quoted(name)))),
        None => Ok(()),
    }
}

/// The names of columns that have none.
pub(crate) fn numbered_names(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("x{number}")).collect()
}

/// Opening brackets minus closing ones.
pub(crate) fn bracket_balance(text: &str) -> isize {
    text.matches(['[', '(']).count() as isize - text.matches([']', ')']).count() as isize
}

/// What a column's name says about its being a pandas or R row index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IndexName {
    /// Only an index is named so, or not named at all.
    Certain,
    /// A name such as `index`, which real columns have too.
    Likely,
    /// R's `X`, which real columns often have.
    Possible,
}

impl IndexName {
    /// `None` for a name that no index has.
    pub fn of(name: &str) -> Option<Self> {
        let is_numbered = |prefix: &str, name: &str| {
            name.strip_prefix(prefix)
                .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit() || b == b'.'))
        };
        let lower = name.to_lowercase();
        let is_unnamed = ["unnamed: ", "unnamed..", "..."].iter().any(|prefix| is_numbered(prefix, &lower));
        if name.is_empty() || is_unnamed || lower.starts_with("__index_level_") {
            Some(Self::Certain)
        } else if matches!(lower.as_str(), "index" | "level_0" | "rownames" | "row.names") {
            Some(Self::Likely)
        } else {
            (name == "X" || is_numbered("X.", name)).then_some(Self::Possible)
        }
    }
}

/// Whether a column is a pandas or R row index. `values` is called only for names that real columns have too.
pub(crate) fn is_index(name: &str, values: impl FnOnce() -> Option<Vec<f64>>) -> bool {
    let named_index = match IndexName::of(name) {
        None => return false,
        Some(IndexName::Certain) => return true,
        Some(kind) => kind == IndexName::Likely,
    };
    values().is_some_and(|mut values| {
        // Joined frames count up again and again; shuffled or split ones keep distinct numbers.
        let first = values.first().copied().filter(|&first| first == 0.0 || first == 1.0);
        let restarts = values.windows(2).filter(|pair| Some(pair[1]) == first).count();
        let steps = values.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
        let counts_up = first.is_some() && restarts + steps + 1 == values.len() && steps >= 10 * restarts;
        let largest = if named_index { f64::MAX } else { 10.0 * values.len() as f64 };
        values.sort_by(f64::total_cmp);
        let are_distinct = values.windows(2).all(|pair| pair[0] < pair[1]) && (named_index || values.len() >= 20);
        counts_up || are_distinct && values.iter().all(|n| n.fract() == 0.0 && (0.0..=largest).contains(n))
    })
}
