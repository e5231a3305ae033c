//! The files that `estimate` and `run` write only if asked.

use std::path::{Path, PathBuf};

use gibbsquad::core::Uncounted;
use gibbsquad::figure::{Figure, check_format};
use gibbsquad::io::write_all;
use gibbsquad::{Analysis, Estimates, Monitor, Output, Result, Sample, plots};

use crate::estimating::Estimating;
use crate::outputs::Outputs;

/// Checks them before the work, together with the command's `other` outputs.
pub fn check<'a>(options: &Estimating, other: &[PathBuf], inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Estimating { plot, plot_checks, predictions, samples, .. } = options;
    for (answers, _) in [("predictions", predictions), ("samples", samples)].into_iter().filter(|it| it.1.is_some()) {
        options.settings().check_emulator(answers)?;
    }
    plot_checks.as_deref().map(check_format).transpose()?;
    let files = other.iter().chain(plot_checks).chain(predictions).chain(samples).map(PathBuf::as_path).collect();
    Outputs::check(files, plot.as_deref(), inputs).map(drop)
}

pub fn write(
    options: &Estimating,
    analysis: &Analysis,
    draws: Option<&Sample>,
    estimates: &Estimates,
    monitor: &dyn Monitor,
) -> Result<()> {
    let save = |figure: Figure, path: &Path| -> Result<()> { Ok(write_all(&[(path, &figure.render(path)?)])?) };
    let figures = || -> Result<()> {
        if let Some(path) = &options.plot {
            save(plots::estimates(estimates), path)?;
        }
        if let Some(path) = &options.plot_checks {
            let check = |shown: &[Output]| analysis.checks(shown, &Uncounted(monitor));
            save(plots::checks(&estimates.outputs, estimates.level, check)?, path)?;
        }
        Ok(())
    };
    let tables = || -> Result<()> {
        if let Some(path) = &options.predictions {
            write_all(&[(path, &analysis.predictions(draws, monitor)?.to_csv())])?;
        }
        if let Some(path) = &options.samples {
            write_all(&[(path, &analysis.samples(draws, monitor)?.to_csv())])?;
        }
        Ok(())
    };
    let (figures, tables) = rayon::join(figures, tables);
    figures.and(tables)
}
