//! The account of what reading left out.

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
    for entry in account.iter_mut() {
        match (entry, &new) {
            (Dropped::Rows(reason, rows), Dropped::Rows(same, more)) if reason == same => return *rows += more,
            (Dropped::Columns(reason, names), Dropped::Columns(same, more)) if reason == same => {
                let known: std::collections::HashSet<String> = names.iter().cloned().collect();
                return names.extend(more.iter().filter(|name| !known.contains(*name)).cloned());
            }
            _ => {}
        }
    }
    if !matches!(&new, Dropped::Rows(_, 0)) && !matches!(&new, Dropped::Columns(_, names) if names.is_empty()) {
        account.push(new);
    }
}
