//! Column names: finding one, selecting many, and knowing a row index.

use std::collections::{HashMap, HashSet};

use crate::error::{Error, Result, listed, quoted};

/// Finds columns by name in constant time, so that matching two wide tables is linear.
#[derive(Debug, Clone)]
pub(crate) struct Lookup {
    /// For each of `SPELLINGS`, the one column with that key, or `None` if several share it.
    by_spelling: [HashMap<String, Option<usize>>; 3],
}

/// From strict to loose.
const SPELLINGS: [fn(&str) -> String; 3] = [str::to_owned, folded, mangled];

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The name as R's `make.names` leaves it, folded.
fn mangled(name: &str) -> String {
    let dotted = folded(name).replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
    let is_valid = match name.trim().strip_prefix('.') {
        Some(rest) => !rest.starts_with(|c: char| c.is_ascii_digit()),
        None => dotted.starts_with(char::is_alphabetic),
    };
    if is_valid || dotted.is_empty() { dotted } else { format!("x{dotted}") }
}

impl Lookup {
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

/// Whether a column is a pandas or R row index. `values` is called only for names that real columns have too.
pub(crate) fn is_index(name: &str, values: impl FnOnce() -> Option<Vec<f64>>) -> bool {
    let is_numbered = |prefix: &str, name: &str| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit() || b == b'.'))
    };
    let lower = name.to_lowercase();
    if name.is_empty()
        || lower.starts_with("__index_level_")
        || ["unnamed: ", "unnamed..", "..."].iter().any(|p| is_numbered(p, &lower))
    {
        return true;
    }
    let named_index = matches!(lower.as_str(), "index" | "level_0" | "rownames" | "row.names");
    if !named_index && name != "X" && !is_numbered("X.", name) {
        return false;
    }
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

/// Splits a comma list of patterns, but not inside `[]` or `()`.
///
/// ```
/// assert_eq!(gibbsquad_io::split_patterns("mu, S[1,2]"), ["mu", "S[1,2]"]);
/// ```
pub fn split_patterns(list: &str) -> Vec<String> {
    let mut open = 0_usize;
    let at_outer_comma = |character| {
        match character {
            '[' | '(' => open += 1,
            ']' | ')' => open = open.saturating_sub(1),
            _ => {}
        }
        character == ',' && open == 0
    };
    list.split(at_outer_comma).map(str::trim).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect()
}

/// The positions, in column order, of the names that `patterns` select.
///
/// `theta` also selects `theta[1]`, `theta.1` and `theta[1,2]`. `*` and `?` are wildcards. A leading `!` or `-`
/// excludes. With no patterns, or only exclusions, the selection starts from every column. Letter case matters only
/// if the pattern matches something as it is written.
///
/// # Errors
///
/// If a pattern matches no name, or the exclusions leave nothing.
pub fn select_columns(names: &[String], patterns: &[String]) -> Result<Vec<usize>> {
    if patterns.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let lookup = Lookup::new(names);
    let mut included: Option<Vec<bool>> = None;
    let mut excluded = vec![false; names.len()];
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let negated = pattern.strip_prefix(['!', '-']).filter(|_| names.iter().all(|name| name != pattern));
        let body = negated.unwrap_or(pattern);
        let mut found = matching(names, body, |text| text.to_owned());
        if found.is_empty() {
            found = matching(names, body, |text| folded(text).replace(", ", ","));
            found.extend(lookup.find(body));
        }
        if found.is_empty() {
            return Err(Error::new(format!("no column matches {}; the columns are {}", quoted(body), listed(names))));
        }
        let marks = match negated {
            Some(_) => &mut excluded,
            None => included.get_or_insert_with(|| vec![false; names.len()]),
        };
        found.into_iter().for_each(|column| marks[column] = true);
    }
    let is_kept = |&column: &usize| !excluded[column] && included.as_ref().is_none_or(|marks| marks[column]);
    let kept: Vec<usize> = (0..names.len()).filter(is_kept).collect();
    if kept.is_empty() { Err(Error::new("the column patterns exclude every column")) } else { Ok(kept) }
}

fn matching(names: &[String], pattern: &str, spell: impl Fn(&str) -> String) -> Vec<usize> {
    let pattern = spell(pattern);
    let wildcards: Option<Vec<char>> = pattern.contains(['*', '?']).then(|| pattern.chars().collect());
    let matches = |name: &str| match &wildcards {
        Some(wildcards) => glob(wildcards, name) || glob(wildcards, variable(name)),
        None => name.strip_prefix(&pattern).is_some_and(|rest| rest.is_empty() || is_subscript(rest)),
    };
    (0..names.len()).filter(|&column| matches(&spell(&names[column]))).collect()
}

/// `[1,2]`, `(1,2)` or `.1.2`, but not the `.raw` of another variable.
fn is_subscript(text: &str) -> bool {
    let mut characters = text.chars();
    match characters.next() {
        Some('[' | '(') => true,
        Some('.' | ':') => characters.next().is_some_and(|c| c.is_ascii_digit()),
        _ => false,
    }
}

/// The name without its subscripts.
fn variable(name: &str) -> &str {
    &name[..name.char_indices().find(|&(at, _)| is_subscript(&name[at..])).map_or(name.len(), |(at, _)| at)]
}

fn glob(pattern: &[char], name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    let (mut in_pattern, mut in_name) = (0, 0);
    // Retrying only the latest star is enough, and keeps the time quadratic at worst.
    let mut star = None;
    while in_name < name.len() {
        match (pattern.get(in_pattern), star) {
            (Some('*'), _) => {
                in_pattern += 1;
                star = Some((in_pattern, in_name));
            }
            (Some(&wanted), _) if wanted == '?' || wanted == name[in_name] => {
                in_pattern += 1;
                in_name += 1;
            }
            (_, Some((after_star, covered))) => {
                (in_pattern, in_name) = (after_star, covered + 1);
                star = Some((in_pattern, in_name));
            }
            (_, None) => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&wanted| wanted == '*')
}
