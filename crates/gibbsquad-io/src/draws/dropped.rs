//! The account of what reading left out.

use std::collections::HashSet;
use std::fmt::{self, Display};

use crate::error::{counted, listed};

/// Rows or columns that are not among the draws. It displays as one short line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Dropped {
    /// This many rows, over all files.
    Rows(Reason, usize),
    /// The columns with these names.
    Columns(Reason, Vec<String>),
}

/// Why rows or columns were left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// Lines above the header.
    Title,
    /// Warm-up that the sampler saved and marked.
    WarmUp,
    /// The first row of variational output, which is a mean.
    VariationalMean,
    /// The burn-in that was asked for.
    BurnIn,
    /// A row index, or a count of chains, iterations or draws.
    Index,
    /// The sampler's own statistics.
    Diagnostic,
    /// Weights, which are applied and are no parameter.
    Weight,
    /// Anything but numbers.
    Text,
    /// One value, where draws have one for each row.
    SingleValue,
    /// Not among the columns that were asked for.
    Unselected,
}

impl Reason {
    /// Those that apply to columns, in the order in which they are listed.
    pub(super) const OF_COLUMNS: [Self; 6] =
        [Self::Index, Self::Diagnostic, Self::Weight, Self::Text, Self::SingleValue, Self::Unselected];
}

impl Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Title => "title",
            Self::WarmUp => "warm-up",
            Self::VariationalMean => "variational mean",
            Self::BurnIn => "burn-in",
            Self::Index => "index",
            Self::Diagnostic => "diagnostic",
            Self::Weight => "weight",
            Self::Text => "text",
            Self::SingleValue => "single-valued",
            Self::Unselected => "unselected",
        })
    }
}

impl Dropped {
    fn reason(&self) -> Reason {
        let (Self::Rows(reason, _) | Self::Columns(reason, _)) = self;
        *reason
    }

    /// Each column's name, with the reason.
    pub(super) fn columns(&self) -> Vec<(String, String)> {
        match self {
            Self::Rows(..) => Vec::new(),
            Self::Columns(reason, names) => names.iter().map(|name| (name.clone(), reason.to_string())).collect(),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Rows(_, rows) => *rows == 0,
            Self::Columns(_, names) => names.is_empty(),
        }
    }
}

impl Display for Dropped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows(reason, rows) => formatter.write_str(&counted(*rows, &format!("{reason} row"))),
            Self::Columns(reason, names) => {
                write!(formatter, "{}: {}", counted(names.len(), &format!("{reason} column")), listed(names))
            }
        }
    }
}

/// Adds to the account, which has one entry for each reason.
pub(super) fn record(account: &mut Vec<Dropped>, new: Dropped) {
    let has_its_reason = |entry: &&mut Dropped| entry.reason() == new.reason();
    match (account.iter_mut().find(has_its_reason), new) {
        (Some(Dropped::Rows(_, rows)), Dropped::Rows(_, more)) => *rows += more,
        (Some(Dropped::Columns(_, names)), Dropped::Columns(_, more)) => {
            let known: HashSet<String> = names.iter().cloned().collect();
            names.extend(more.into_iter().filter(|name| !known.contains(name)));
        }
        (_, new) if new.is_empty() => {}
        (_, new) => account.push(new),
    }
}
