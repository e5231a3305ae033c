//! The report: one section for each study, beside its tables and plots.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use gibbsquad::io::write_all;

use crate::context::Context;
use crate::studies::Study;

const INTRODUCTION: &str = "# gibbsquad: reproduction and studies

The method is from *Intégrer plusieurs fonctions simultanément avec des mesures de Gibbs*, which applies Rouault,
Bardenet and Maïda, *Monte Carlo with kernel-based Gibbs measures* (arXiv:2402.11736). Every figure below was
measured by `cargo xtask reproduce`.
";

/// Runs the studies, or all of them if none is named.
pub fn write(only: &[Study], folder: &Path, quick: bool) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut text = INTRODUCTION.to_owned();
    if quick {
        text +=
            "\n**This is a `--quick` run. Its sizes are too small for its figures or verdicts to mean anything.**\n";
    }
    for study in Study::value_variants().iter().filter(|study| only.is_empty() || only.contains(study)) {
        let start = Instant::now();
        let name = study.to_possible_value().context("a hidden study")?;
        text = text + "\n" + &study.run(&Context { folder, quick })?;
        eprintln!("{} took {:.0} s", name.get_name(), start.elapsed().as_secs_f64());
    }
    let path = folder.join("report.md");
    write_all(&[(&path, text.as_bytes())])?;
    println!("wrote {}", path.display());
    Ok(())
}
