//! The studies behind `cargo xtask reproduce`.

mod context;
mod report;
mod studies;

use std::path::PathBuf;

use clap::Parser;

use crate::studies::Study;

/// Reproduce the paper and the further studies, and write a report with its tables and plots.
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Arguments {
    /// Run only this study; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<Study>,
    /// The report's folder
    #[arg(long, value_name = "DIR", default_value = "report")]
    out: PathBuf,
    /// Take seconds, at sizes too small to draw conclusions from
    #[arg(long)]
    quick: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { only, out, quick } = Arguments::parse();
    report::write(&only, &out, quick)
}
