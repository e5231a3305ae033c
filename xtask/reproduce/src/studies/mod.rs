//! The studies of `cargo xtask reproduce`.

mod figure1;
mod problem;

use anyhow::Result;
use clap::ValueEnum;

use crate::report::Context;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Study {
    /// The paper's experiment
    Figure1,
}

impl Study {
    /// Writes the study's files, and returns its section of the report.
    pub fn run(self, context: &Context<'_>) -> Result<String> {
        match self {
            Self::Figure1 => figure1::run(context),
        }
    }
}
