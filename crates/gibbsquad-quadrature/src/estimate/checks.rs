//! Evidence by which to judge an estimate: held-out predictions, and the estimate from fewer runs.

use gibbsquad_eval::{HeldOutRun, Inquiry, Interval, Quantity, Question};
use rayon::prelude::*;

use super::analysis::Fitted;
use super::{Analysis, Output};
use crate::{Error, Monitor, Result};

/// The shares of the runs from which the earlier estimates are made, if that leaves the fewest.
const EARLIER: [f64; 3] = [0.25, 0.5, 0.75];
const FEWEST_RUNS: usize = 8;

/// How one output's estimate came about.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// The output.
    pub name: String,
    /// Its runs as the emulator predicts them without having seen them. The plain average has none.
    pub held_out: Vec<HeldOutRun>,
    /// The estimate from the first so many nodes, ending with all of them. The emulator keeps the kernels that
    /// all runs taught it, so the earlier ones are somewhat better than they would have been at the time.
    pub by_runs: Vec<(usize, Interval)>,
}

impl Analysis {
    /// Each output's runs, as the emulator predicts them without having seen them. The plain average has none.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn held_out(&self, monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>> {
        self.held_out_of(&self.quantities(), monitor)
    }

    fn held_out_of(&self, quantities: &[Quantity], monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>> {
        let Fitted::Emulator(emulated) = &self.fitted else { return Ok(vec![Vec::new(); quantities.len()]) };
        Ok(emulated.held_out(quantities, monitor)?)
    }

    /// A check for each of some `outputs` of its [estimates](Self::estimates), other than functions of means.
    ///
    /// # Errors
    ///
    /// If it has no such output, or `monitor` cancels.
    pub fn checks(&self, outputs: &[Output], monitor: &dyn Monitor) -> Result<Vec<Check>> {
        let per_run = outputs.iter().zip(self.quantities_of(outputs)?).filter_map(|(output, it)| Some((output, it?)));
        let (outputs, quantities): (Vec<&Output>, Vec<Quantity>) = per_run.unzip();
        let questions = quantities.iter().cloned().map(|quantity| Question::new(quantity, &[])).collect();
        let inquiry = Inquiry { questions, ..Inquiry::default() };
        let all = self.fitted.runs().outcomes.iter().map(|outcome| outcome.design_size()).max().unwrap_or(0);
        let counts = EARLIER.map(|share| (share * all as f64).round() as usize);
        let from_first = |count: usize| Ok((count, self.answer_from_first(count, &inquiry, monitor)?));
        let earlier = counts.into_par_iter().filter(|&count| count >= FEWEST_RUNS).map(from_first);
        let earlier: Vec<(usize, Vec<Interval>)> = earlier.collect::<Result<_>>()?;
        // The outputs' own intervals share their risk with other questions, so they would look wider.
        let steps = [earlier, vec![(all, self.answer(&self.fitted, &inquiry, monitor)?.intervals)]].concat();
        let check = |(k, (output, held_out)): (usize, (&Output, Vec<HeldOutRun>))| {
            let by_runs = steps.iter().filter_map(|(count, intervals)| Some((*count, intervals.get(k)?.clone())));
            Check { name: output.name.clone(), held_out, by_runs: by_runs.collect() }
        };
        Ok(outputs.into_iter().zip(self.held_out_of(&quantities, monitor)?).enumerate().map(check).collect())
    }

    /// Empty if the first runs alone have too many gaps.
    fn answer_from_first(&self, count: usize, inquiry: &Inquiry, monitor: &dyn Monitor) -> Result<Vec<Interval>> {
        let first = match &self.fitted {
            Fitted::Emulator(emulated) => emulated.first(count)?.map(|first| Fitted::Emulator(first.into())),
            Fitted::Average(runs) => Some(Fitted::Average(runs.first(count))),
        };
        match first.map(|first| self.answer(&first, inquiry, monitor)) {
            Some(Err(Error::Cancelled)) => Err(Error::Cancelled),
            answers => Ok(answers.and_then(Result::ok).map_or(Vec::new(), |answers| answers.intervals)),
        }
    }
}
