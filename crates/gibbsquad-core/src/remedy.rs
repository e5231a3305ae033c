//! What a user can say to get past a refusal.

/// The setting that settles an error. The command line and Python each spell it in their own way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    /// Say whether this column holds the weights.
    Weights(String),
    /// Say which axis is the chain.
    ChainAxis,
    /// Give a burn-in.
    BurnIn,
    /// Allow missing runs.
    AllowMissing,
    /// Allow gaps in the outputs of runs that finished.
    AllowGaps,
    /// Allow a file to be replaced.
    Overwrite,
    /// Leave a column out.
    Columns,
    /// Mend a cell, say that its column holds categories, or leave it out.
    Categories,
    /// Give the draws again, or do without the emulator.
    Draws,
    /// Give the draws to predict at.
    AllDraws,
    /// Start afresh, or vouch for the runs of a simulator that has changed.
    Resume,
    /// Say whether this value marks a missing result.
    NoData(String),
    /// Select this column of the draws.
    Select(String),
    /// Have this file filled in.
    Template(String),
    /// Make one run at a time, or give each its own files.
    OneAtATime,
    /// Keep the runs somewhere else.
    Elsewhere,
}
