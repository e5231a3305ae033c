//! The studies of `cargo xtask reproduce`.

mod baselines;
mod chains;
mod cited;
mod coverage;
mod emulator;
mod equal_cost;
mod figure1;
mod gibbs_chain;
mod gradients;
mod hammersley;
mod intervals;
mod normal;
mod potential;
mod problem;
mod rates;
mod summary;

use anyhow::Result;
use clap::ValueEnum;

use crate::context::Context;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Study {
    /// The paper's experiment
    Figure1,
    /// Coverage and width of the node average's simultaneous intervals
    Intervals,
    /// The emulator's accuracy, coverage and calibrated constants
    Emulator,
    /// What the draws' scores add, against exact integrals
    Gradients,
    /// Stein nodes, volume sampling and leverage scores beside Gibbs nodes
    Cited,
    /// The three theorems: error against n, and its tail against β
    Rates,
    /// Error against the background's size and kind
    Potential,
    /// Error against total time, beside Metropolis, NUTS and RQMC
    EqualCost,
}

impl Study {
    /// Writes the study's files, and returns its section of the report.
    pub fn run(self, context: &Context<'_>) -> Result<String> {
        match self {
            Self::Figure1 => figure1::run(context),
            Self::Intervals => intervals::run(context),
            Self::Emulator => emulator::run(context),
            Self::Gradients => gradients::run(context),
            Self::Cited => cited::run(context),
            Self::Rates => rates::run(context),
            Self::Potential => potential::run(context),
            Self::EqualCost => equal_cost::run(context),
        }
    }
}
