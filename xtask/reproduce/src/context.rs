//! What a study is given to run its jobs, and to write its tables and plots.

use std::path::Path;

use anyhow::Result;
use gibbsquad::figure::Figure;
use gibbsquad::io::{CsvWriter, write_all};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

/// Where a study writes, and at what size it runs.
pub struct Context<'a> {
    pub folder: &'a Path,
    pub quick: bool,
}

impl Context<'_> {
    pub fn pick<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    /// Runs `count` jobs on all cores, with a progress bar. Results are in the jobs' order.
    pub fn each<T: Send>(&self, name: &str, count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let style = ProgressStyle::with_template("{msg:36} {wide_bar} {pos}/{len} {elapsed}")?;
        let bar = ProgressBar::new(count as u64).with_style(style).with_message(name.to_owned());
        if bar.is_hidden() {
            eprintln!("{name}: {count} runs");
        }
        let results = (0..count).into_par_iter().map(|index| job(index).inspect(|_| bar.inc(1))).collect();
        bar.finish_and_clear();
        results
    }

    /// `header` has commas between its names.
    pub fn save_csv(&self, name: &str, header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
        let mut csv = CsvWriter::new();
        csv.texts(header.split(',')).end_row();
        for row in rows {
            csv.texts(row).end_row();
        }
        Ok(write_all(&[(&self.folder.join(name), &csv.finish())])?)
    }

    /// Saves a plot, and returns the Markdown that shows it.
    pub fn save_plot(&self, name: &str, figure: &Figure) -> Result<String> {
        let path = self.folder.join(name);
        write_all(&[(&path, &figure.render(&path)?)])?;
        Ok(format!("![{name}]({name})"))
    }
}

/// A Markdown table. `header` has ` | ` between its names.
pub fn table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(header.split(" | ").count());
    rows.into_iter().fold(format!("| {header} |\n{rule}|"), |text, row| format!("{text}\n| {} |", row.join(" | ")))
}

/// A row of cells from values of any displayable types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;
