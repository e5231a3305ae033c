//! Why reading leaves something out.

use std::fmt::{self, Display};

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
    pub(crate) const OF_COLUMNS: [Self; 6] =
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
