//! The account of what reading left out.

use std::collections::HashSet;
use std::fmt::{self, Display};

use crate::error::{counted, listed};
use crate::reason::Reason;

/// Rows or columns that are not among the draws. It displays as one short line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Dropped {
    /// This many rows, over all files.
    Rows(Reason, usize),
    /// The columns with these names.
    Columns(Reason, Vec<String>),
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
