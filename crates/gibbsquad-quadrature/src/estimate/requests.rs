//! Definitions, choices and groups of parameters, as users write them.

use std::str::FromStr;

use gibbsquad_io::{select_columns, split_patterns};

use crate::{Error, Expression, NodeRows, Result};

/// A further output. It is parsed from text such as `net = 30000*effect - cost`.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    /// Its name, which later expressions can use.
    pub name: String,
    /// Its value in a run, or a function of means.
    pub expression: Expression,
}

/// The options to choose among, along the last axis of an array. It is parsed from text such as `net`, `min loss` or
/// `policy, base`.
#[derive(Debug, Clone, PartialEq)]
pub struct Objective {
    /// Their values in a run.
    pub expression: Expression,
    /// Whether the least mean is best, and not the greatest.
    pub is_loss: bool,
}

/// Parameters that would be learnt together. It is parsed from text such as `efficacy=hr,wane` or `beta`.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// Columns, whole arrays, or patterns with `*`.
    pub patterns: Vec<String>,
}

impl FromStr for Definition {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let is_name = |name: &str| {
            let is_word = name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
            is_word && name.starts_with(|first: char| !first.is_ascii_digit())
        };
        match given.split_once('=') {
            Some((name, rest)) if is_name(name.trim()) && !rest.starts_with('=') => {
                Ok(Self { name: name.trim().into(), expression: rest.parse()? })
            }
            _ => Err(Error::Input(format!(
                "a definition is a name of letters, digits and _, then = and an expression, as in \
                 net = 30000*effect - cost; not {given:?}"
            ))),
        }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let (first, rest) = given.trim().split_once(' ').unwrap_or_default();
        let (text, is_loss) = match first.to_lowercase().as_str() {
            "min" | "minimise" | "minimize" => (rest, true),
            "max" | "maximise" | "maximize" => (rest, false),
            _ => (given, false),
        };
        Ok(Self { expression: text.parse()?, is_loss })
    }
}

impl FromStr for Group {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let (name, list) = given.split_once('=').unwrap_or((given, given));
        let patterns = split_patterns(list);
        if name.trim().is_empty() || list.trim().is_empty() {
            return Err(Error::Input(format!("a group is a name and parameters, as in eff=hr,wane; not {given:?}")));
        }
        Ok(Self { name: name.trim().into(), patterns })
    }
}

/// Each parameter and each of some `groups`, with its columns.
pub(super) fn sets_of_parameters(groups: &[Group], rows: &NodeRows) -> Result<Vec<(String, Vec<usize>)>> {
    let mut sets: Vec<(String, Vec<usize>)> =
        rows.names.iter().cloned().zip((0..).map(|column| vec![column])).collect();
    for Group { name, patterns } in groups {
        let refuse = |cause: String| Error::Input(format!("the group {name:?}: {cause}"));
        let columns = select_columns(&rows.names, patterns).map_err(|cause| refuse(cause.to_string()))?;
        match sets.iter().find(|(own, _)| own == name) {
            Some((_, own)) if *own == columns => {}
            Some(_) => return Err(refuse("a parameter or another group has this name".into())),
            None => sets.push((name.clone(), columns)),
        }
    }
    Ok(sets)
}
