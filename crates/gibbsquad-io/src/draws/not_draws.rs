//! Tables that are not one draw in each row, refused by what they are.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::gradients::stan_coordinates;
use super::header::Header;
use super::purpose::Purpose;
use super::roles::Roles;
use super::source::{Content, Origin};
use crate::error::{Error, Result, quoted};
use crate::names::IndexName;
use crate::reason::Reason;

const PIVOT: &str = "pivot it to one row for each draw and one column for each parameter";

/// Refuses what the names alone give away.
pub(super) fn check_header(header: &Header, purpose: Purpose) -> Result<()> {
    let of_tool = header.tools.refusal().filter(|_| header.source.origin() == Origin::Table);
    let refusal = of_tool.map(str::to_owned).or_else(|| names_in_a_column(header)).or_else(|| draws_array(header));
    match refusal.or_else(|| stan_diagnostics(header).filter(|_| purpose == Purpose::Draws)) {
        Some(message) => Err(Error::in_file(header.source.file(), message)),
        None => Ok(()),
    }
}

/// What `melt`, `pivot_longer`, `gather_draws` and ggmcmc make.
fn names_in_a_column(header: &Header) -> Option<String> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| header.position(key));
    let names = first(&[".variable", "variable", "parameter", "param", "name", "term", "key"])?;
    let values = first(&[".value", "value"])?;
    let varies = || header.source.labels(names).is_ok_and(|labels| labels.iter().any(|label| *label != labels[0]));
    (header.source.content(names) == Content::Text && varies()).then(|| long_table(header, names, values))
}

/// Refuses a long table whatever its columns are called: one of measurements, and one of text that shares it out evenly.
pub(super) fn check_model(header: &Header, roles: &Roles) -> Result<()> {
    let source = header.source;
    let measured: Vec<&usize> = roles.model.iter().filter(|&&k| IndexName::of(&header.names[k]).is_none()).collect();
    // Where draws are numbered, their repeats tell.
    let (&[&values], None) = (&measured[..], roles.iteration) else { return Ok(()) };
    let shares_evenly = |column: usize| {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for label in source.labels(column).unwrap_or_default() {
            *counts.entry(label).or_default() += 1;
        }
        let sizes: HashSet<usize> = counts.values().copied().collect();
        counts.len() > 1 && sizes.len() == 1 && !sizes.contains(&1)
    };
    let is_text = |&column: &usize| source.content(column) == Content::Text && Some(column) != roles.chain;
    match (0..header.names.len()).filter(is_text).find(|&column| shares_evenly(column)) {
        Some(names) => {
            let message = format!("{}, or if it is not, select the columns to use", long_table(header, names, values));
            Err(Error::in_file(source.file(), message))
        }
        None => Ok(()),
    }
}

fn long_table(header: &Header, names: usize, values: usize) -> String {
    let [names, values] = [names, values].map(|column| quoted(&header.names[column]));
    format!("this is a long table, with the parameters' names in {names} and their values in {values}; {PIVOT}")
}

/// `write.csv` spreads R's iteration × chain × variable array into `1.mu`, `2.mu`, …, and RStan's into `chain:1.mu`.
fn draws_array(header: &Header) -> Option<String> {
    let mut chains = BTreeSet::new();
    let mut variables = BTreeSet::new();
    let columns = || header.keys.iter().filter(|key| !matches!(key.as_str(), "" | "x"));
    for key in columns() {
        let key = ["chain:", "chain.", "x"].iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(key);
        let (chain, variable) = key.split_once('.').filter(|(_, rest)| rest.starts_with(char::is_alphabetic))?;
        chains.insert(chain.parse::<usize>().ok()?);
        variables.insert(variable);
    }
    (chains.len() > 1 && chains.len() * variables.len() == columns().count()).then(|| {
        let what = format!("this is an R draws array, with {} chains side by side", chains.len());
        format!("{what}; save it with write.csv(posterior::as_draws_df(draws))")
    })
}

fn stan_diagnostics(header: &Header) -> Option<String> {
    let statistics = header.names.iter().take_while(|name| name.ends_with("__")).count();
    stan_coordinates(&header.names[statistics..]).filter(|_| statistics > 0).map(|_| {
        "this is Stan's diagnostic file, with unconstrained parameters, momenta and gradients; give its output file \
         as the draws, and this as their gradients"
            .to_owned()
    })
}

/// Refuses a table in which rows that differ claim to be the same draw, unless they are only chains with no labels.
///
/// `repeats` are the rows of one such draw, and `iteration` is the column that numbers it.
pub(super) fn check_repeats(header: &Header, repeats: &[usize], iteration: usize, has_chains: bool) -> Result<()> {
    /// A long table has few columns, and each that is tried costs a pass over the file.
    const TRIED: usize = 30;
    let tells_them_apart = |&column: &usize| {
        header.source.labels(column).is_ok_and(|labels| {
            let within: HashSet<&String> = repeats.iter().map(|&row| &labels[row]).collect();
            let overall: HashSet<&String> = labels.iter().collect();
            within.len() > 1 && 2 * overall.len() <= labels.len() && overall.len() <= 2 * within.len()
        })
    };
    let label = (0..header.names.len().min(TRIED)).find(tells_them_apart).map(|column| quoted(&header.names[column]));
    let is_unread = |column| header.source.content(column) == Content::LeftOut(Reason::Unselected);
    let remedy = match label {
        Some(label) if has_chains => format!(", one for each {label}; {PIVOT}"),
        Some(label) => format!(", one for each {label}; {PIVOT}, or if those are chains, name that column \"chain\""),
        None if has_chains => format!("; {PIVOT}, or if it joins several fits, give each as its own file"),
        None if (0..header.names.len()).any(is_unread) => format!("; {PIVOT}, or give those rows different chains"),
        None => return Ok(()),
    };
    let message = format!("this is a long table, in which the same draw takes {} rows{remedy}", repeats.len());
    Err(header.source.error_at(repeats[1], iteration, &message))
}
