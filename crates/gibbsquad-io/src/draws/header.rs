//! An input's column names, and the tools that they point to.

use super::source::{Origin, Source};
use super::tools::{self, Tool, Tools};

pub(super) struct Header<'a> {
    pub source: &'a dyn Source,
    /// Without ArviZ's tuples around them.
    pub names: Vec<String>,
    pub in_posterior: Vec<bool>,
    /// The names as the [tools](tools::key) spell them.
    pub keys: Vec<String>,
    pub tools: Tools,
}

impl<'a> Header<'a> {
    pub fn of(source: &'a dyn Source) -> Self {
        let (names, in_posterior): (Vec<String>, _) = source.names().iter().map(|name| arviz_name(name)).unzip();
        let keys: Vec<String> = names.iter().map(|name| tools::key(name)).collect();
        // In Stan's and ArviZ's own files, `prior` or `walker` is just a variable.
        let tools = Tools::matching(if source.origin() == Origin::Model { &[] } else { &keys });
        Self { source, names, in_posterior, keys, tools }
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|other| other == key)
    }

    /// The first fitting column that a tool names in this field.
    pub fn first_of(&self, field: fn(&Tool) -> &'static [&'static str], fits: impl Fn(usize) -> bool) -> Option<usize> {
        self.tools.names(field).filter_map(|key| self.position(key)).find(|&column| fits(column))
    }

    /// A column's numbers, unless it holds anything else.
    pub fn values(&self, column: usize) -> Option<Vec<f64>> {
        self.source.numbers(&[column]).ok().map(|block| block.values.into_owned())
    }
}

/// The plain name within ArviZ's `('beta[0]', 0)` or `('posterior', 'mu')`, and whether it is in the posterior group.
pub(super) fn arviz_name(name: &str) -> (String, bool) {
    const OTHER_GROUPS: [&str; 7] = [
        "prior_predictive",
        "sample_stats",
        "log_likelihood",
        "log_prior",
        "prior",
        "posterior_predictive",
        "predictions",
    ];
    let Some((first, rest)) =
        name.strip_prefix("('").filter(|_| name.ends_with(')')).and_then(|tuple| tuple.split_once("', "))
    else {
        return (name.to_owned(), true);
    };
    let second = rest.strip_prefix('\'').and_then(|rest| rest.split_once('\'')).map(|(second, _)| second);
    let (plain, index) = match second {
        Some(second) if first == "posterior" => (second, rest.split_once("', ").map(|(_, index)| index)),
        Some(_) if OTHER_GROUPS.contains(&first) || first.starts_with("warmup_") => return (name.to_owned(), false),
        _ if first.ends_with(']') => (first, Some(rest)),
        _ => return (name.to_owned(), true),
    };
    match index.filter(|_| !plain.ends_with(']')) {
        Some(index) => (format!("{plain}[{}]", index.trim_end_matches(')').replace('\'', "")), true),
        None => (plain.to_owned(), true),
    }
}
