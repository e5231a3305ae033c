//! Selecting columns by pattern.

use wildmatch::WildMatch;

use crate::error::{Error, Result, listed, quoted};
use crate::names::{Lookup, folded, mangled};

/// Splits a comma list of patterns, but not inside `[]` or `()`.
///
/// ```
/// assert_eq!(gibbsquad_io::split_patterns("mu, S[1,2]"), ["mu", "S[1,2]"]);
/// ```
pub fn split_patterns(list: &str) -> Vec<String> {
    gibbsquad_core::split_at_outer_commas(list).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect()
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
    select_among(names, patterns, |_| false)
}

/// As [`select_columns`], where some names stand for whole variables that were not read.
pub(crate) fn select_among(
    names: &[String],
    patterns: &[String],
    is_unread: impl Fn(usize) -> bool,
) -> Result<Vec<usize>> {
    let mut included: Option<Vec<bool>> = None;
    let mut excluded = vec![false; names.len()];
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let negated = negation(pattern).filter(|_| names.iter().all(|name| name != pattern));
        let body = negated.unwrap_or(pattern);
        let found = find_all(names, body);
        let is_within_unread = || find_all(names, stem(body)).into_iter().any(&is_unread);
        if found.is_empty() && !(negated.is_some() && is_within_unread()) {
            return Err(Error::new(format!("no column matches {}; the columns are {}", quoted(body), listed(names))));
        }
        let marks = match negated {
            Some(_) => &mut excluded,
            None => included.get_or_insert_with(|| vec![false; names.len()]),
        };
        for column in found {
            marks[column] = true;
        }
    }
    let is_kept = |&column: &usize| !excluded[column] && included.as_ref().is_none_or(|marks| marks[column]);
    let kept: Vec<usize> = (0..names.len()).filter(is_kept).collect();
    if kept.is_empty() && !patterns.is_empty() {
        return Err(Error::new("the column patterns exclude every column"));
    }
    Ok(kept)
}

/// Whether the patterns might select this variable or one of its elements, whatever their labels.
pub(crate) fn may_select(patterns: &[String], name: &str) -> bool {
    let patterns = || patterns.iter().map(|pattern| pattern.trim());
    if patterns().filter_map(negation).any(|body| matcher(body)(name)) {
        return false;
    }
    let reaches = |pattern: &str| {
        let may_match_labels = pattern.starts_with('*') && pattern.ends_with(['*', ']']) && stem(name) == name;
        let is_element = stem(name) == name && matcher(&loose(stem(pattern)))(&loose(name));
        may_match_labels || is_element || matcher(&loose(pattern))(&loose(name)) || mangled(pattern) == mangled(name)
    };
    patterns().all(|pattern| negation(pattern).is_some()) || patterns().any(reaches)
}

/// Whether a pattern with no wildcard names this column, its variable or one of its elements.
pub(crate) fn is_named(patterns: &[String], name: &str) -> bool {
    let names_it = |pattern: &String| {
        let pattern = loose(pattern);
        let name = loose(name);
        pattern == name || pattern == stem(&name) || stem(&pattern) == name
    };
    patterns.iter().any(names_it)
}

pub(crate) fn negation(pattern: &str) -> Option<&str> {
    pattern.strip_prefix(['!', '-'])
}

fn find_all(names: &[String], pattern: &str) -> Vec<usize> {
    let matches = matcher(pattern);
    let found: Vec<usize> = (0..names.len()).filter(|&column| matches(&names[column])).collect();
    if !found.is_empty() {
        return found;
    }
    let matches = matcher(&loose(pattern));
    (0..names.len()).filter(|&column| matches(&loose(&names[column]))).chain(Lookup::new(names).find(pattern)).collect()
}

fn loose(text: &str) -> String {
    folded(text).replace(", ", ",")
}

fn matcher(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    let wildcards = pattern.contains(['*', '?']).then(|| WildMatch::new(pattern));
    let pattern = pattern.to_owned();
    move |name| match &wildcards {
        Some(wildcards) => wildcards.matches(name) || wildcards.matches(stem(name)),
        None => name.strip_prefix(&pattern).is_some_and(|rest| rest.is_empty() || is_subscript(rest)),
    }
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

/// A name or pattern up to its subscripts.
pub(crate) fn stem(name: &str) -> &str {
    &name[..name.char_indices().find(|&(at, _)| is_subscript(&name[at..])).map_or(name.len(), |(at, _)| at)]
}
